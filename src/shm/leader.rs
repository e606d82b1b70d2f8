//! Choosing one process of a host to do something, when any of them can die or be stopped.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::versioned::{AtomicVersioned, Versioned, next_version};
use crate::clock::Millis;
use crate::shared_struct;

shared_struct! {
    /// Picks the caller who does the next round of some periodic work.
    ///
    /// Whoever moves the due time forward leads that round, so a leader that dies only delays the next.
    #[derive(Default)]
    pub struct Periodic {
        due: AtomicU64,
    }
}

impl Periodic {
    /// Zero until a round is claimed or scheduled.
    #[inline]
    pub fn due(&self) -> Millis {
        self.due.load(Relaxed)
    }

    /// True for one caller once a round is due. The next is then due after `period`.
    #[inline]
    pub fn claim(&self, now: Millis, period: Millis) -> bool {
        self.claim_round(self.due(), now, period)
    }

    /// Like [`Self::claim`], but only for the round that the caller saw to be `due`.
    #[inline]
    pub fn claim_round(&self, due: Millis, now: Millis, period: Millis) -> bool {
        now >= due && self.due.compare_exchange(due, now + period, Relaxed, Relaxed).is_ok()
    }

    /// Returns when the next round was due before.
    pub fn schedule(&self, due: Millis) -> Millis {
        self.due.swap(due, Relaxed)
    }

    pub fn postpone_to(&self, due: Millis) {
        self.due.fetch_max(due, Relaxed);
    }
}

shared_struct! {
    /// A role that one thread keeps for as long as it renews it.
    pub struct LeaderLease {
        /// The leader's number, and when its lease expires: zero once it has resigned.
        state: AtomicVersioned,
    }
}

/// One leader's hold on a lease. Once another has taken the lease, it changes nothing.
#[derive(Clone, Copy)]
pub struct Leadership {
    lease: &'static LeaderLease,
    /// Counts the lease's leaders.
    pub number: u32,
}

impl LeaderLease {
    pub fn is_held(&self, now: Millis) -> bool {
        now < self.state.load().value
    }

    pub fn claim(&'static self, now: Millis, ttl: Millis) -> Option<Leadership> {
        let claim = |state: Versioned| {
            (state.value <= now)
                .then_some(Versioned { version: next_version(state.version), value: now + ttl })
        };
        self.state.update(claim).map(|state| Leadership { lease: self, number: state.version })
    }
}

impl Leadership {
    /// False if the lease was given up or has a new leader.
    pub fn renew(self, until: Millis) -> bool {
        let renew = |state| self.owns(state).then_some(Versioned { value: until, ..state });
        self.lease.state.update(renew).is_some()
    }

    pub fn is_ours(self) -> bool {
        self.owns(self.lease.state.load())
    }

    pub fn resign(self) {
        self.renew(0);
    }

    fn owns(self, state: Versioned) -> bool {
        state.version == self.number && state.value != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shm::Segment;

    #[test]
    fn each_round_has_one_leader() {
        let work = Periodic::default();
        assert!(work.claim(100, 50) && !work.claim(149, 50));
        work.postpone_to(120);
        assert!(!work.claim_round(100, 150, 50) && work.claim(150, 50));
        assert_eq!(work.schedule(160), 200);
        assert!(!work.claim(159, 50) && work.claim(160, 50));
    }

    #[test]
    fn a_lease_has_one_leader_until_it_expires_or_is_given_up() {
        let lease: &LeaderLease = Segment::anonymous(0).unwrap().region("lease", b"").unwrap();
        let first = lease.claim(100, 50).unwrap();
        assert!(lease.claim(149, 50).is_none());
        assert!(first.renew(200));
        assert!(lease.claim(199, 50).is_none());

        let second = lease.claim(200, 50).unwrap();
        assert!(!first.renew(900) && !first.is_ours());
        first.resign();
        assert!(lease.is_held(249) && second.is_ours());

        second.resign();
        assert!(!second.renew(900) && !lease.is_held(201));
    }
}
