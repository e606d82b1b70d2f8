//! What a host's processes share about one address.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::backlog::Ends;
use super::handover::Handover;
use super::prefixes::Prefixes;
use super::pulse::Pulse;
use crate::clock::{self, Millis};
use crate::error::Result;
use crate::os::futex;
use crate::shared_struct;
use crate::shm::LeaderLease;
use crate::shm::Segment;
use crate::shm::versioned::{AtomicVersioned, VALUE_MASK, Versioned};

/// The listener's process and those that stand by. The others run no thread.
const SEATS: usize = 4;
/// As many as a cluster is meant to have. The keys of any more would not be kept locally.
const MOST_PRIMARIES: usize = 1_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Redis reports every change.
    Tracking,
    /// The server refuses tracking, so only preheat's own writes are heard.
    Publishing,
    /// Nobody listens, and reads go to Redis.
    Down,
}

impl Mode {
    pub fn name(self) -> &'static str {
        match self {
            Self::Tracking => "tracking",
            Self::Publishing => "publishing",
            Self::Down => "down",
        }
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Status {
    pub mode: Mode,
    /// `None` if nobody has listened yet.
    pub heartbeat_age: Option<Millis>,
    /// Times that all local entries were invalidated: by a break in listening, a flush or a failover.
    pub gaps: u64,
    pub handovers: u64,
    pub invalidations: u64,
    pub replay_depth: u32,
    pub replay_overflows: u64,
    /// The process that holds the office, or held it last.
    pub listener_pid: u32,
    /// Whether anything on the host has asked to keep a value locally.
    pub is_wanted: bool,
}

/// What a subscription hears.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Coverage {
    /// How many of the host's prefixes.
    pub prefixes: u32,
    pub mode: Mode,
}

shared_struct! {
    pub struct Hub {
        pub pulse: Pulse,
        /// An epoch and its coverage.
        coverage: AtomicVersioned,
        /// Moves with each new subscription: the primaries may no longer be where workers think.
        pub routes: AtomicU32,
        /// Whether the last attempt to subscribe failed.
        pub is_failing: AtomicU32,
        /// Moves when there is news for stewards, or for those who wait for one.
        pub bell: AtomicU32,
        pub listener_pid: AtomicU32,
        pub backlog: Ends,
        /// Whether the server refuses tracking, and until when that answer stands.
        pub refusal: AtomicVersioned,
        pub prefixes: Prefixes,
        /// The epoch and the fingerprint of each server that is heard in it.
        servers: [AtomicVersioned; MOST_PRIMARIES],
        // Written often, so kept far from what every read loads.
        pub office: LeaderLease,
        pub seats: [LeaderLease; SEATS],
        pub handover: Handover,
        pub gaps: AtomicU64,
        pub handovers: AtomicU64,
        pub invalidations: AtomicU64,
        pub overflows: AtomicU64,
    }
}

/// For an address that this process may never have used.
pub fn status_of(segment: &Segment, identity: &[u8]) -> Result<Status> {
    Ok(Hub::of(segment, identity)?.status(clock::now()))
}

impl Hub {
    pub fn of(segment: &Segment, identity: &[u8]) -> Result<&'static Self> {
        segment.region("listener", identity)
    }

    pub fn ring(&self) {
        self.bell.fetch_add(1, SeqCst);
        futex::wake_all(&self.bell);
    }

    /// The current epoch, and what is heard in it.
    pub fn hearing(&self, now: Millis) -> Option<(u32, Coverage)> {
        let epoch = self.pulse.current(now)?;
        let Versioned { version, value } = self.coverage.load();
        let mode = if value & 1 == 0 { Mode::Tracking } else { Mode::Publishing };
        (version == epoch).then_some((epoch, Coverage { prefixes: (value >> 1) as u32, mode }))
    }

    /// The owner of `epoch` repeats this with each beat, in case a replaced listener wrote last.
    pub fn declare(&self, epoch: u32, coverage: Coverage, servers: impl Iterator<Item = u64>) {
        self.servers
            .iter()
            .zip(servers)
            .for_each(|(slot, value)| slot.store(Versioned { version: epoch, value }));
        let value = u64::from(coverage.prefixes) << 1 | u64::from(coverage.mode == Mode::Publishing);
        self.coverage.store(Versioned { version: epoch, value });
    }

    pub fn hears(&self, epoch: u32, server: u64) -> bool {
        let mut heard =
            self.servers.iter().map(AtomicVersioned::load).take_while(|slot| slot.version == epoch);
        heard.any(|slot| slot.value == server & VALUE_MASK)
    }

    pub fn begin_epoch(&self, hears_all: bool) -> u32 {
        self.routes.fetch_add(1, SeqCst);
        let epoch = self.pulse.begin(hears_all);
        self.gaps.fetch_add(u64::from(epoch > 1), Relaxed);
        epoch
    }

    pub fn has_steward(&self, now: Millis) -> bool {
        self.seats.iter().any(|seat| seat.is_held(now))
    }

    pub fn status(&self, now: Millis) -> Status {
        Status {
            mode: self.hearing(now).map_or(Mode::Down, |(_, coverage)| coverage.mode),
            heartbeat_age: self.pulse.age(now),
            gaps: self.gaps.load(Relaxed),
            handovers: self.handovers.load(Relaxed),
            invalidations: self.invalidations.load(Relaxed),
            replay_depth: self.backlog.depth(),
            replay_overflows: self.overflows.load(Relaxed),
            listener_pid: self.listener_pid.load(Relaxed),
            is_wanted: self.prefixes.count() > 0,
        }
    }
}
