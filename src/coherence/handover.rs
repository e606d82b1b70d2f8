//! Passing an epoch from a process that exits to its successor, with no gap.
//!
//! The successor connects while the old leader still listens. The old leader then drains the
//! invalidations sent before that, and only then passes on its epoch. If either is late or dies, the
//! other gives up, and the successor begins a new epoch.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::thread;
use std::time::Duration;

use crate::clock::{self, Millis};
use crate::shared_struct;
use crate::shm::versioned::{AtomicVersioned, Versioned, next_version};

/// The longest that either side waits for the other. Tests expect a handover even on a machine that stalls.
pub const TIMEOUT: Millis = if cfg!(test) { 2_000 } else { 250 };
const POLL: Duration = Duration::from_micros(200);

const OFFERED: u64 = 1;
const ACCEPTED: u64 = 2;
/// Plus the epoch.
const GIVEN: u64 = 3;

shared_struct! {
    pub struct Handover {
        /// The successor's leader number, and how far the two have come.
        stage: AtomicVersioned,
        /// The fingerprint of the old leader's servers.
        servers: AtomicU64,
    }
}

/// The old leader's side. Dropping it withdraws an offer that was not completed.
pub struct Offer<'a> {
    handover: &'a Handover,
    successor: u32,
}

impl Handover {
    pub fn offer(&self, leader: u32, servers: u64) -> Offer<'_> {
        let successor = next_version(leader);
        self.servers.store(servers, SeqCst);
        self.stage.store(Versioned { version: successor, value: OFFERED });
        Offer { handover: self, successor }
    }

    /// Whether the leader of this number may inherit. Ask before connecting: earlier connections
    /// might lack a prefix that the old leader has.
    pub fn is_offered(&self, leader: u32) -> bool {
        self.stage.load() == Versioned { version: leader, value: OFFERED }
    }

    /// The old leader's epoch, for a successor that is now connected to `servers`.
    pub fn accept(&self, leader: u32, servers: u64) -> Option<u32> {
        let accepted = Versioned { version: leader, value: ACCEPTED };
        if self.servers.load(SeqCst) != servers {
            self.stage.replace(Versioned { version: leader, value: OFFERED }, Versioned::default());
        }
        if !self.stage.replace(Versioned { version: leader, value: OFFERED }, accepted) {
            return None;
        }
        wait_while(|| self.stage.load() == accepted);
        let stage = self.stage.load();
        stage.value.checked_sub(GIVEN).filter(|_| stage.version == leader).map(|epoch| epoch as u32)
    }
}

impl Offer<'_> {
    pub fn is_accepted(&self, has_candidate: impl Fn() -> bool) -> bool {
        wait_while(|| self.handover.is_offered(self.successor) && has_candidate());
        self.handover.stage.load() == self.stage(ACCEPTED)
    }

    pub fn give(&self, epoch: u32) -> bool {
        self.handover.stage.replace(self.stage(ACCEPTED), self.stage(GIVEN + u64::from(epoch)))
    }

    fn stage(&self, value: u64) -> Versioned {
        Versioned { version: self.successor, value }
    }
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        self.handover.stage.update(|stage| {
            (stage.version == self.successor && stage.value < GIVEN).then(Versioned::default)
        });
    }
}

/// Not through `wait`: this runs on helper threads and at exit, where there is no coroutine.
fn wait_while(condition: impl Fn() -> bool) {
    let deadline = clock::now() + TIMEOUT;
    while condition() && clock::now() < deadline {
        thread::sleep(POLL);
    }
}
