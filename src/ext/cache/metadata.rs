//! `Preheat\Internal\ItemMetadata`: an entry's tags, expiry and load time, in the shape that Symfony gives them.
//!
//! The metadata is kept decoded beside the value, under the same validator, so a hot key needs neither its
//! entry nor its tags' tokens read.

use ext_php_rs::types::{ZendStr, Zval};

use super::entry;
use super::state::{self, State};
use crate::cache::{Hit, Key, LoadOptions};
use crate::clock::{self, Millis};
use crate::error::Result;
use crate::ext::zend::{self, Array, Class, IntoValue, layout, methods, zend_str};

pub static CLASS: Class<()> = Class::new("Internal\\ItemMetadata");

methods! {
    #[static] get(cache: Cache, key: string) -> ?array => get;
    #[static] getMany(cache: Cache, keys: array) -> array => get_many;
    #[static] of(cache: Cache, key: string) -> ?array => of;
    #[static] set(cache: Cache, key: string, value: mixed, ttl: ?float, tags: array, loadTime: int)
        -> bool => set;
    #[static] setLoadTime(entry: Entry, loadTime: int) -> void => set_load_time;
}

fn get(call: &args::get) -> Result<Option<Array>> {
    let (state, name) = (call.cache().state(&state::CLASS)?, call.key().string()?);
    if let Some(item) = state.decoded_item(name)? {
        return Ok(Some(item));
    }
    let key = state.key_to_read(name)?;
    state.item(name, &key, state.core.read(&key, false)?)
}

fn get_many(call: &args::getMany) -> Result<Array> {
    let (state, names) = (call.cache().state(&state::CLASS)?, zend::keys_of(call.keys().array()?)?);
    let (mut items, mut missing) = (Array::with_capacity(names.len()), Vec::new());
    for name in &names {
        match state.decoded_item(zend_str(name))? {
            Some(item) => items.set(name, item),
            None => missing.push((name, state.key_to_read(zend_str(name))?)),
        }
    }
    let hits = state.core.read_many(&missing.iter().map(|(_, key)| key).collect::<Vec<_>>())?;
    for ((name, key), hit) in missing.iter().zip(hits) {
        state.item(zend_str(name), key, hit)?.into_iter().for_each(|item| items.set(name, item));
    }
    Ok(items)
}

fn of(call: &args::of) -> Result<Option<Zval>> {
    let (state, name) = (call.cache().state(&state::CLASS)?, call.key().string()?);
    if let Some((metadata, ())) = state.decoded_metadata(name, || Ok(Some(())))? {
        return Ok(Some(metadata));
    }
    let hit = state.core.read(&state.core.key(layout::text(name))?, false)?;
    hit.map(|hit| state.metadata(name, &hit, clock::now())).transpose()
}

fn set(call: &args::set) -> Result<bool> {
    let state = call.cache().state(&state::CLASS)?;
    let key = state.core.key(call.key().bytes()?)?;
    let LoadOptions { ttl, tags, .. } = state.options(call.ttl(), call.tags())?;
    let lifetime = state.core.policy.for_timed_write(ttl, call.loadTime().at_least(1)?);
    state.core.set_with_lifetime(&[(key, state.encode(call.value().value())?)], lifetime, &tags)
}

fn set_load_time(call: &args::setLoadTime) -> Result<()> {
    call.entry().state(&entry::CLASS)?.state_load_time(call.loadTime().at_least(1)?);
    Ok(())
}

impl State {
    fn decoded_item(&self, name: &ZendStr) -> Result<Option<Array>> {
        let found = self.decoded_metadata(name, || self.decoded(name))?;
        Ok(found.map(|(metadata, value)| Array::list([value, metadata])))
    }

    /// The value and the metadata of what a read found.
    fn item(&self, name: &ZendStr, key: &Key, hit: Option<Hit>) -> Result<Option<Array>> {
        let now = clock::now();
        let metadata = hit.as_ref().map(|hit| self.metadata(name, hit, now)).transpose()?;
        let value = self.serve_or_miss(name, key, hit, now)?;
        Ok(value.zip(metadata).map(|(value, metadata)| Array::list([value, metadata])))
    }

    fn metadata(&self, name: &ZendStr, hit: &Hit, now: Millis) -> Result<Zval> {
        let metadata = zend::guarded(|| {
            let mut fields = Vec::new();
            if hit.has_tags() {
                let tags = Array::map(hit.tags().map(|(tag, _)| (tag, zend::string(tag))));
                fields.push(("tags", tags.into_value()));
            }
            if let Some(load_time) = self.core.policy.load_time_in(hit.timing()) {
                let expiry = clock::to_seconds(clock::unix_now().saturating_add(hit.fresh_left(now)));
                fields.extend([("expiry", expiry.into_value()), ("ctime", load_time.into_value())]);
            }
            Array::map(fields).into_value()
        })?;
        Ok(self.keep_metadata(name, metadata, hit.validator(now)))
    }
}
