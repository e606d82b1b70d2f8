//! A circuit breaker for one node, shared by all workers of a host.
//!
//! It opens after several failures in a row, and calls then fail at once. After each cool-down
//! one call on the host goes through as a probe, and any reply closes it.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::Options;
use crate::clock::Millis;
use crate::shared_struct;
use crate::shm::Periodic;

/// How long a probe must be overdue for an open breaker to be reported as closed.
const ABANDONED_AFTER: Millis = 60_000;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum BreakerState {
    #[default]
    Closed,
    Open,
}

#[derive(Debug, Default)]
pub struct BreakerStatus {
    /// `host:port`, or a socket's path.
    pub node: String,
    pub state: BreakerState,
    /// Exchanges with the node that got no answer.
    pub failures: u64,
    pub times_opened: u64,
    /// Calls that failed at once because the breaker was open.
    pub rejections: u64,
}

shared_struct! {
    #[derive(Default)]
    pub struct Breaker {
        /// Due at zero while the breaker is closed.
        next_probe: Periodic,
        failures_in_a_row: AtomicU64,
        failures: AtomicU64,
        times_opened: AtomicU64,
        rejections: AtomicU64,
    }
}

impl Breaker {
    /// Whether a call may go ahead. `now` is called only while the breaker is open.
    #[inline]
    pub fn allows(&self, now: impl FnOnce() -> Millis, options: &Options) -> bool {
        let next_probe = self.next_probe.due();
        next_probe == 0 || self.claim_probe(next_probe, now(), options)
    }

    /// Returns whether this closed the breaker.
    #[inline]
    pub fn succeeded(&self) -> bool {
        // Only loads while all is well, so that workers do not fight over the cache line.
        if self.failures_in_a_row.load(Relaxed) == 0 && !self.is_open() {
            return false;
        }
        self.failures_in_a_row.store(0, Relaxed);
        self.next_probe.schedule(0) != 0
    }

    /// Returns whether this opened the breaker.
    pub fn failed(&self, now: Millis, options: &Options) -> bool {
        self.failures.fetch_add(1, Relaxed);
        let in_a_row = self.failures_in_a_row.fetch_add(1, Relaxed) + 1;
        if options.breaker_failures == 0 || in_a_row < options.breaker_failures.into() {
            return false;
        }
        let opened = self.next_probe.schedule(now + options.breaker_cool_down) == 0;
        self.times_opened.fetch_add(opened.into(), Relaxed);
        opened
    }

    pub fn is_open(&self) -> bool {
        self.next_probe.due() != 0
    }

    pub fn add_to(&self, status: &mut BreakerStatus, now: Millis) {
        // It stays open for good if nobody calls the node any more, as after it left a cluster.
        if self.is_open() && now <= self.next_probe.due() + ABANDONED_AFTER {
            status.state = BreakerState::Open;
        }
        status.failures += self.failures.load(Relaxed);
        status.times_opened += self.times_opened.load(Relaxed);
        status.rejections += self.rejections.load(Relaxed);
    }

    #[cold]
    fn claim_probe(&self, due: Millis, now: Millis, options: &Options) -> bool {
        // If the probing process dies, another probes once the timeout and a cool-down have passed.
        let period = options.timeout.as_millis() as Millis + options.breaker_cool_down;
        let claimed = self.next_probe.claim_round(due, now, period);
        self.rejections.fetch_add((!claimed).into(), Relaxed);
        claimed
    }
}
