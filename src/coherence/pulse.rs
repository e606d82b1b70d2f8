//! The epoch and its heartbeat: the one word that a local hit checks.
//!
//! An epoch is a stretch of unbroken listening. Only the listener that began or inherited it can
//! extend it, so one that was stopped and replaced does no harm when it runs again.

use crate::clock::{COARSE_LAG, Millis};
use crate::shared_struct;
use crate::shm::versioned::{AtomicVersioned, Versioned, next_version};

/// How long local entries are trusted after a question that Redis answered. With the lag of the
/// readers' clock it stays under the documented second.
pub const TRUST: Millis = 950;

shared_struct! {
    pub struct Pulse {
        /// The epoch, and the instant until which it is trusted.
        beat: AtomicVersioned,
        /// The same for the epoch before, while a primary that it heard is still away.
        former: AtomicVersioned,
    }
}

impl Pulse {
    #[inline]
    pub fn current(&self, now: Millis) -> Option<u32> {
        let beat = self.beat.load();
        (now < beat.value).then_some(beat.version)
    }

    /// Whether `epoch` is the last or the former one, and was trusted less than `grace` ago.
    pub fn is_recent(&self, epoch: u32, now: Millis, grace: Millis) -> bool {
        let is_recent =
            |beat: Versioned| epoch != 0 && beat.version == epoch && now < beat.value.saturating_add(grace);
        is_recent(self.beat.load()) || is_recent(self.former.load())
    }

    /// Time since Redis was last known to be heard. `None` if it never was.
    pub fn age(&self, now: Millis) -> Option<Millis> {
        let beat = self.beat.load();
        (beat.version != 0).then(|| (now + TRUST).saturating_sub(beat.value))
    }

    /// Invalidates every local entry. The new epoch is not trusted until it is extended.
    pub fn begin(&self, is_outage_over: bool) -> u32 {
        self.former.store(if is_outage_over { Versioned::default() } else { self.beat.load() });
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

    /// Records that every write acknowledged before `heard` has invalidated its entry.
    /// False if `epoch` is over.
    pub fn extend(&self, epoch: u32, heard: Millis) -> bool {
        self.change(epoch, |until| until.max(heard + TRUST))
    }

    /// Ends the trust now. The epoch stays, for its entries to carry an outage.
    pub fn lapse(&self, epoch: u32, now: Millis) {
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

    fn pulse() -> &'static Pulse {
        Segment::anonymous(0).unwrap().region("pulse", b"").unwrap()
    }

    #[test]
    fn trust_runs_from_the_last_answered_question() {
        let pulse = pulse();
        assert_eq!((pulse.current(0), pulse.age(0)), (None, None));
        let epoch = pulse.begin(true);
        assert_eq!(pulse.current(5_000), None);
        assert!(pulse.extend(epoch, 5_000));
        assert_eq!(pulse.current(5_000 + TRUST - 1), Some(epoch));
        assert_eq!(pulse.current(5_000 + TRUST), None);
        assert_eq!(pulse.age(5_300), Some(300));
    }

    #[test]
    fn a_lapsed_epoch_stays_recent_for_the_grace() {
        let pulse = pulse();
        let epoch = pulse.begin(true);
        pulse.extend(epoch, 5_000);
        pulse.lapse(epoch, 5_100);
        assert_eq!(pulse.current(5_100 - COARSE_LAG), None);
        assert!(pulse.is_recent(epoch, 6_000, 1_000) && !pulse.is_recent(epoch, 6_100, 1_000));
        pulse.begin(false);
        assert!(pulse.is_recent(epoch, 6_000, 1_000) && !pulse.is_recent(epoch, 6_100, 1_000));
        pulse.begin(true);
        assert!(!pulse.is_recent(epoch, 6_000, 1_000));
    }

    #[test]
    fn a_replaced_listener_changes_nothing() {
        let pulse = pulse();
        let (old, new) = (pulse.begin(true), pulse.begin(true));
        pulse.extend(new, 5_000);
        assert!(!pulse.extend(old, 9_000));
        assert_eq!(pulse.restart(old), None);
        pulse.lapse(old, 5_000);
        assert_eq!((pulse.current(5_001), pulse.current(9_001)), (Some(new), None));
    }
}
