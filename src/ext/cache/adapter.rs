//! `Preheat\Internal\Adapter`: what a framework's store needs of a cache beyond its public methods.

use super::state::{self, DEFER_SLOT};
use crate::cache::{self, Conventions, LoadOptions};
use crate::error::Result;
use crate::ext::context;
use crate::ext::zend::{self, Arg, Class, methods};

pub static CLASS: Class<()> = Class::new("Internal\\Adapter");

methods! {
    #[static] configure(
        cache: Cache,
        readsStale: bool = false,
        throws: bool = false,
        keepsOldValue: bool = false,
        defer: ?callable = null,
    ) -> void => configure;
    #[static] allowReentry() -> void => allow_reentry;
    #[static] add(cache: Cache, key: string, value: mixed, ttl: ?float = null, tags: array = []) -> bool => add;
    #[static] increment(cache: Cache, key: string, by: int, ttl: ?float = null, tags: array = []) -> int => increment;
    #[static] remove(cache: Cache, key: string) -> bool => remove;
    #[static] rewrite(cache: Cache, key: string, ttl: ?float = null, change: ?callable = null) -> bool => rewrite;
}

fn configure(call: &args::configure) -> Result<()> {
    call.cache().state(&state::CLASS)?.core.conventions.set(Conventions {
        reads_stale: call.readsStale().bool()?,
        throws: call.throws().bool()?,
        keeps_old_value: call.keepsOldValue().bool()?,
    });
    let defer = call.defer().map(Arg::closure)?.unwrap_or_default();
    zend::set_slot(call.cache().object(&state::CLASS)?, DEFER_SLOT, defer);
    Ok(())
}

fn allow_reentry(_: &args::allowReentry) -> Result<()> {
    cache::allow_reentry(context::current());
    Ok(())
}

fn add(call: &args::add) -> Result<bool> {
    let state = call.cache().state(&state::CLASS)?;
    let key = state.core.key(call.key().bytes()?)?;
    let LoadOptions { ttl, tags, .. } = state.options(call.ttl(), call.tags())?;
    state.core.add(&key, &state.encode(call.value().value())?, ttl, &tags)
}

fn increment(call: &args::increment) -> Result<i64> {
    let state = call.cache().state(&state::CLASS)?;
    let LoadOptions { ttl, tags, .. } = state.options(call.ttl(), call.tags())?;
    state.core.increment(&state.core.key(call.key().bytes()?)?, call.by().int()?, ttl, &tags)
}

fn remove(call: &args::remove) -> Result<bool> {
    let cache = &call.cache().state(&state::CLASS)?.core;
    cache.remove(&cache.key(call.key().bytes()?)?)
}

fn rewrite(call: &args::rewrite) -> Result<bool> {
    let state = call.cache().state(&state::CLASS)?;
    let (key, ttl) = (state.core.key(call.key().bytes()?)?, call.ttl().map(Arg::duration)?);
    let change = call.change().map(Arg::callable)?;
    state.core.rewrite(&key, ttl, |payload| match change {
        Some(change) if let Some(value) = state.codec.decode(payload)? => {
            state.encode(&change.call(&[value])?)
        }
        _ => Ok(payload.to_vec()),
    })
}
