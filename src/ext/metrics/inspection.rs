//! `Metrics::inspect()`.

use crate::cache::entry::{LeaseMark, time_left};
use crate::cache::{Cache, Hit, Inspection, payload};
use crate::clock::{self, Millis, to_seconds};
use crate::error::Result;
use crate::ext::zend::{self, Array, IntoValue};

pub fn inspect(cache: &Cache, name: &[u8]) -> Result<Array> {
    let now = clock::now();
    let found = cache.inspect(&cache.key(name)?, now)?;
    let levels = [("shared", found.is_shared), ("redis", found.is_remote)];
    let levels = Array::list(levels.into_iter().filter(|(_, is_there)| *is_there).map(|(name, _)| name));
    let score = cache.tracker.map(|tracker| tracker.score(name)).transpose()?;
    Ok(Array::map([
        ("key", zend::string(name)),
        ("full_key", zend::string(&found.redis_key)),
        ("node", found.node.as_deref().into_value()),
        ("levels", levels.into_value()),
        ("foreign", found.is_foreign.into_value()),
        ("awaits_replay", found.awaits_replay.into_value()),
        ("entry", found.entry.as_ref().map(|hit| entry(hit, &found, now)).into_value()),
        ("lease", found.lease.map(lease).into_value()),
        ("score", score.into_value()),
    ]))
}

fn entry(hit: &Hit, found: &Inspection, now: Millis) -> Array {
    // A json value in Redis does not say when it was written.
    let written = Some(hit.timing().written).filter(|written| *written != 0);
    let state = match hit.fresh_left(now) {
        _ if found.tags.iter().any(|(_, is_invalidated)| *is_invalidated) => "invalidated",
        0 => "stale",
        _ => "fresh",
    };
    let tag = |(name, is_invalidated): &(Vec<u8>, bool)| {
        Array::map([("name", zend::string(name)), ("invalidated", is_invalidated.into_value())])
    };
    Array::map([
        ("state", state.into_value()),
        ("bytes", found.value_size.into_value()),
        ("null", payload::is_null(hit.payload()).into_value()),
        ("age", written.map(|at| to_seconds(clock::unix_now().saturating_sub(at))).into_value()),
        ("ttl", to_seconds(hit.fresh_left(now)).into_value()),
        ("expires_in", to_seconds(time_left(hit.expires(), now)).into_value()),
        ("tags", Array::list(found.tags.iter().map(tag)).into_value()),
    ])
}

fn lease((mark, store_now): (LeaseMark, Millis)) -> Array {
    let left = mark.deadline.saturating_sub(store_now);
    let state = match left {
        0 => "overdue",
        _ if mark.owner == LeaseMark::NOBODY => "paused",
        _ => "loading",
    };
    Array::map([("state", state.into_value()), ("left", to_seconds(left).into_value())])
}
