//! `Preheat\Snapshot`.

use std::path::PathBuf;

use super::zend::{self, Arg, Array, Call, Callable, Class, IntoValue, methods};
use super::{allowed_path, cache};
use crate::clock::{self, FOREVER};
use crate::error::Result;
use crate::warm::snapshot::{SnapshotWriter, VerifiedSnapshot};

static CLASS: Class<PathBuf> = Class::new("Snapshot");
const CACHE_SLOT: usize = 0;

methods! {
    __construct(cache: Cache, path: string) => construct;
    save(keys: ?iterable = null, progress: ?callable = null, dryRun: bool = false) -> array => save;
    verify(maxAge: ?float = null) -> array => verify;
    load(maxAge: ?float = null, trustTags: bool = false, progress: ?callable = null) -> array => load;
}

pub fn register() {
    CLASS.register(METHODS).add_private_slots(&["cache"]);
}

fn construct(call: &args::__construct) -> Result<()> {
    let cache = call.cache().object(&cache::CLASS)?;
    call.construct(&CLASS, allowed_path(call.path())?)?;
    zend::set_slot(&call.this(), CACHE_SLOT, cache.shallow_clone());
    Ok(())
}

fn save(call: &args::save) -> Result<Array> {
    let (path, cache) = (call.state(&CLASS)?, zend::slot(&call.this(), CACHE_SLOT));
    let cache = &cache::CLASS.state(&cache)?.core;
    let (keys, progress) = (call.keys().map(Arg::iterable)?, call.progress().map(Arg::callable)?);
    let mut saving = SnapshotWriter::begin(cache, path, call.dryRun().bool()?)?;
    let mut push = |key| if saving.push(key)? { report(progress, saving.entries, None) } else { Ok(()) };
    match keys {
        Some(keys) => zend::for_each_key(keys, |name| push(cache.key(name)?))?,
        None => cache.scan(push)?,
    }
    let (entries, bytes) = saving.finish()?;
    Ok(Array::map([("entries", entries), ("bytes", bytes)]))
}

fn verify(call: &args::verify) -> Result<Array> {
    with_verified(call, call.maxAge(), |file| Ok(summary(&file, [("expired", file.expired)])))
}

fn load(call: &args::load) -> Result<Array> {
    let trusts_tags = call.trustTags().bool()?;
    let progress = call.progress().map(Arg::callable)?;
    with_verified(call, call.maxAge(), |file| {
        let done = file.load(trusts_tags, |done| report(progress, done, Some(file.entries)))?;
        let counts = [
            ("stored", done.stored),
            ("kept", done.kept),
            ("expired", done.expired),
            ("void", done.invalidated),
        ];
        Ok(summary(&file, counts))
    })
}

fn with_verified(
    call: &Call,
    max_age: Arg<Option<f64>>,
    work: impl FnOnce(VerifiedSnapshot) -> Result<Array>,
) -> Result<Array> {
    let (path, cache) = (call.state(&CLASS)?, zend::slot(&call.this(), CACHE_SLOT));
    let max_age = max_age.map(Arg::duration)?.unwrap_or(FOREVER);
    work(VerifiedSnapshot::open(&cache::CLASS.state(&cache)?.core, path, max_age)?)
}

fn summary<const N: usize>(file: &VerifiedSnapshot, counts: [(&str, u64); N]) -> Array {
    let about =
        [("savedAt", clock::to_seconds(file.saved_at).into_value()), ("entries", file.entries.into_value())];
    Array::map(about.into_iter().chain(counts.map(|(name, count)| (name, count.into_value()))))
}

fn report(progress: Option<Callable>, done: u64, total: Option<u64>) -> Result<()> {
    progress.map_or(Ok(()), |progress| progress.call(&[done.into_value(), total.into_value()]).map(drop))
}
