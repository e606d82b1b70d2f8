//! `Metrics::inspect()`.

use crate::cache::{Cache, EntryFacts, LeaseFacts};
use crate::clock::to_seconds;
use crate::error::Result;
use crate::ext::zend::{self, Array, IntoValue};

pub fn inspect(cache: &Cache, name: &[u8]) -> Result<Array> {
    let found = cache.inspect(&cache.key(name)?)?;
    let levels = [("shared", found.is_shared), ("redis", found.is_remote)];
    let levels = Array::list(levels.into_iter().filter(|(_, is_there)| *is_there).map(|(name, _)| name));
    let score = cache.tracker.map(|tracker| tracker.score(name)).transpose()?;
    Ok(Array::map([
        ("key", zend::string(name)),
        ("full_key", zend::string(&found.redis_key)),
        ("node", found.node.into_value()),
        ("levels", levels.into_value()),
        ("foreign", found.is_foreign.into_value()),
        ("awaits_replay", found.awaits_replay.into_value()),
        ("entry", found.entry.map(entry).into_value()),
        ("lease", found.lease.map(lease).into_value()),
        ("score", score.into_value()),
    ]))
}

fn entry(entry: EntryFacts) -> Array {
    let state = match entry.fresh_left {
        _ if entry.tags.iter().any(|(_, is_unchanged)| !is_unchanged) => "invalidated",
        0 => "stale",
        _ => "fresh",
    };
    let tag = |(name, is_unchanged): &(Vec<u8>, bool)| {
        Array::map([("name", zend::string(name)), ("invalidated", (!is_unchanged).into_value())])
    };
    Array::map([
        ("state", state.into_value()),
        ("bytes", entry.bytes.into_value()),
        ("null", entry.is_null.into_value()),
        ("age", entry.age.map(to_seconds).into_value()),
        ("ttl", to_seconds(entry.fresh_left).into_value()),
        ("expires_in", to_seconds(entry.life_left).into_value()),
        ("tags", Array::list(entry.tags.iter().map(tag)).into_value()),
    ])
}

fn lease(lease: LeaseFacts) -> Array {
    let state = match lease.left {
        0 => "overdue",
        _ if lease.is_pause => "paused",
        _ => "loading",
    };
    Array::map([("state", state.into_value()), ("left", to_seconds(lease.left).into_value())])
}
