//! `Cache::stats()`.

use super::state::CLASS;
use crate::clock;
use crate::error::Result;
use crate::ext::host;
use crate::ext::zend::{Array, IntoValue, methods};
use crate::shm::images::Images;

methods! {
    stats() -> array => stats;
}

fn stats(call: &args::stats) -> Result<Array> {
    let state = call.state(&CLASS)?;
    let counts =
        state.core.levels.metrics.totals().into_iter().map(|(name, count)| (name, count.into_value()));
    let (worker, shared) = (state.copies.usage(), host()?.table.usage());
    let images = Images::usage(host()?.segment)?;
    let memory = [
        ("worker_bytes", worker.bytes.into_value()),
        ("worker_entries", worker.entries.into_value()),
        ("worker_evictions", worker.evictions.into_value()),
        ("shared_bytes", shared.used.into_value()),
        ("shared_capacity", shared.capacity.into_value()),
        ("shared_entries", shared.entries.into_value()),
        ("shared_evictions", shared.evictions.into_value()),
        ("image_bytes", images.used.into_value()),
        ("image_capacity", images.capacity.into_value()),
        ("image_entries", images.entries.into_value()),
        ("image_evictions", images.evictions.into_value()),
    ];
    let coherence = state.watch.map(|watch| watch.status()).into_iter().flat_map(|status| {
        [
            ("coherence", status.mode.name().into_value()),
            ("heartbeat_age", status.heartbeat_age.map(clock::to_seconds).into_value()),
            ("listener_pid", u64::from(status.listener_pid).into_value()),
            ("gaps", status.gaps.into_value()),
            ("handovers", status.handovers.into_value()),
            ("invalidations", status.invalidations.into_value()),
            ("replay_depth", u64::from(status.replay_depth).into_value()),
            ("replay_overflows", status.replay_overflows.into_value()),
        ]
    });
    Ok(Array::map(counts.chain(memory).chain(coherence)))
}
