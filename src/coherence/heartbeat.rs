//! The epoch and its heartbeat: the one word that a local hit checks.
//!
//! An epoch is a stretch of unbroken listening. Only the listener that began or inherited it can
//! extend it, so one that was stopped and replaced does no harm when it runs again.

use crate::clock::{COARSE_LAG, Millis};
use crate::shared_struct;
use crate::shm::versioned::{AtomicVersioned, Versioned, next_version};

/// How long local entries are trusted after a ping that Redis answered. With the lag of the
/// readers' clock it stays under the documented second.
pub const TRUST_PERIOD: Millis = 950;

shared_struct! {
    pub struct Heartbeat {
        /// The epoch, and the instant until which it is trusted.
        beat: AtomicVersioned,
        /// The same for the epoch before, while one of its primaries is still unreachable.
        previous: AtomicVersioned,
    }
}

impl Heartbeat {
    #[inline]
    pub fn current(&self, now: Millis) -> Option<u32> {
        let beat = self.beat.load();
        (now < beat.value).then_some(beat.version)
    }

    /// Whether `epoch` is the latest or the previous one, and was trusted less than `grace` ago.
    pub fn is_recent(&self, epoch: u32, now: Millis, grace: Millis) -> bool {
        let is_recent =
            |beat: Versioned| epoch != 0 && beat.version == epoch && now < beat.value.saturating_add(grace);
        is_recent(self.beat.load()) || is_recent(self.previous.load())
    }

    /// Time since the last answered ping was sent. `None` if there was none.
    pub fn age(&self, now: Millis) -> Option<Millis> {
        let beat = self.beat.load();
        (beat.version != 0).then(|| (now + TRUST_PERIOD).saturating_sub(beat.value))
    }

    /// Invalidates every local entry. The new epoch is not trusted until it is extended.
    pub fn begin(&self, is_outage_over: bool) -> u32 {
        self.previous.store(if is_outage_over { Versioned::default() } else { self.beat.load() });
        let next = |beat: Versioned| Some(Versioned { version: next_version(beat.version), value: 0 });
        self.beat.update(next).map_or(0, |beat| beat.version)
    }

    /// Like [`Self::begin`], for the owner of `epoch`, whose listening goes on.
    pub fn restart(&self, epoch: u32) -> Option<u32> {
        let next = |beat: Versioned| {
            (beat.version == epoch).then_some(Versioned { version: next_version(epoch), ..beat })
        };
        self.beat.update(next).map(|beat| beat.version)
    }

    /// Records that every write acknowledged before `synced_at` has invalidated its entry.
    /// False if `epoch` is over.
    pub fn extend(&self, epoch: u32, synced_at: Millis) -> bool {
        self.change(epoch, |until| until.max(synced_at + TRUST_PERIOD))
    }

    /// Ends the trust now. The epoch stays, so that its entries can be served during an outage.
    pub fn expire(&self, epoch: u32, now: Millis) {
        self.change(epoch, |until| until.min(now.saturating_sub(2 * COARSE_LAG)));
    }

    fn change(&self, epoch: u32, until: impl Fn(Millis) -> Millis) -> bool {
        self.beat
            .update(|beat| (beat.version == epoch).then(|| Versioned { value: until(beat.value), ..beat }))
            .is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shm::Segment;

    fn heartbeat() -> &'static Heartbeat {
        Segment::anonymous(0).unwrap().region("heartbeat", b"").unwrap()
    }

    #[test]
    fn trust_runs_from_the_last_answered_ping() {
        let heartbeat = heartbeat();
        assert_eq!((heartbeat.current(0), heartbeat.age(0)), (None, None));
        let epoch = heartbeat.begin(true);
        assert_eq!(heartbeat.current(5_000), None);
        assert!(heartbeat.extend(epoch, 5_000));
        assert_eq!(heartbeat.current(5_000 + TRUST_PERIOD - 1), Some(epoch));
        assert_eq!(heartbeat.current(5_000 + TRUST_PERIOD), None);
        assert_eq!(heartbeat.age(5_300), Some(300));
    }

    #[test]
    fn an_expired_epoch_stays_recent_for_the_grace() {
        let heartbeat = heartbeat();
        let epoch = heartbeat.begin(true);
        heartbeat.extend(epoch, 5_000);
        heartbeat.expire(epoch, 5_100);
        assert_eq!(heartbeat.current(5_100 - COARSE_LAG), None);
        assert!(heartbeat.is_recent(epoch, 6_000, 1_000) && !heartbeat.is_recent(epoch, 6_100, 1_000));
        heartbeat.begin(false);
        assert!(heartbeat.is_recent(epoch, 6_000, 1_000) && !heartbeat.is_recent(epoch, 6_100, 1_000));
        heartbeat.begin(true);
        assert!(!heartbeat.is_recent(epoch, 6_000, 1_000));
    }

    #[test]
    fn a_replaced_listener_changes_nothing() {
        let heartbeat = heartbeat();
        let (old, new) = (heartbeat.begin(true), heartbeat.begin(true));
        heartbeat.extend(new, 5_000);
        assert!(!heartbeat.extend(old, 9_000));
        assert_eq!(heartbeat.restart(old), None);
        heartbeat.expire(old, 5_000);
        assert_eq!((heartbeat.current(5_001), heartbeat.current(9_001)), (Some(new), None));
    }
}
