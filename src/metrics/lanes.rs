//! Exact counts without an atomic addition, which would be a fifth of a worker hit.
//!
//! A thread claims a lane by taking a robust mutex and never letting go, so the lane is free again
//! the moment that it dies, with its counts intact.

use std::cell::Cell;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{mem, ptr};

use super::{CacheMetrics, Read};
use crate::os;
use crate::shm::RobustMutex;

pub(super) const LANES: usize = 256;
/// For all the threads that find no other, with atomic additions.
const COMMON_LANE: usize = 0;
const UNCLAIMED: u32 = u32::MAX;

/// One cache line.
pub(super) type Lane = [AtomicU64; 8];
pub(super) type Claims = [RobustMutex; LANES];

// The claims that it was made in, the forks before it, and the lane.
thread_local!(static CLAIM: Cell<Option<(&'static Claims, u32, usize)>> = const { Cell::new(None) });

/// One thread's way to count reads.
pub struct ReadCounter {
    metrics: &'static CacheMetrics,
    lane: Cell<&'static Lane>,
    /// The lane is this thread's own while the fork count equals this.
    forks: Cell<u32>,
}

impl ReadCounter {
    pub fn new(metrics: &'static CacheMetrics) -> Self {
        Self { metrics, lane: Cell::new(&metrics.figures.lanes[COMMON_LANE]), forks: Cell::new(UNCLAIMED) }
    }

    #[inline]
    pub fn count(&self, read: Read) {
        if self.forks.get() == os::fork_count() {
            let count = &self.lane.get()[read as usize];
            count.store(count.load(Relaxed) + 1, Relaxed);
        } else {
            self.claim_and_count(read);
        }
    }

    #[cold]
    fn claim_and_count(&self, read: Read) {
        let lane = claim(self.metrics.claims);
        self.lane.set(&self.metrics.figures.lanes[lane]);
        self.forks.set(if lane == COMMON_LANE { UNCLAIMED } else { os::fork_count() });
        self.lane.get()[read as usize].fetch_add(1, Relaxed);
    }
}

fn claim(claims: &'static Claims) -> usize {
    match CLAIM.get() {
        Some((known, forks, lane)) if ptr::eq(known, claims) && forks == os::fork_count() => lane,
        _ => {
            let is_ours = |lane: &usize| claims[*lane].try_lock().map(mem::forget).is_some();
            let lane = (COMMON_LANE + 1..LANES).find(is_ours).unwrap_or(COMMON_LANE);
            CLAIM.set(Some((claims, os::fork_count(), lane)));
            lane
        }
    }
}
