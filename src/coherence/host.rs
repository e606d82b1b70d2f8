//! What a host's processes share about one address.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::handover::Handover;
use super::heartbeat::Heartbeat;
use super::prefixes::Prefixes;
use super::replay_queue::Cursors;
use crate::clock::{self, Millis};
use crate::error::Result;
use crate::os::futex;
use crate::shared_struct;
use crate::shm::versioned::{AtomicVersioned, VALUE_MASK, Versioned};
use crate::shm::{LeaderLease, Periodic, Segment};

/// A leader that is killed or stopped is replaced this long after it last renewed its lease.
pub const LEADER_TTL: Millis = 1_000;
/// Processes that run a supervisor, the leader among them. The others run no thread.
const STANDBY_SLOTS: usize = 4;
/// As many as a cluster is meant to have. The keys of any more would not be kept locally.
const MOST_PRIMARIES: usize = 1_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// Redis reports every change.
    Tracking,
    /// The server refuses tracking, so only preheat's own writes are reported.
    Publishing,
    /// Nothing is reported, so local entries are bounded by time alone.
    Timed,
    /// Nobody listens, and reads go to Redis.
    Down,
}

impl Mode {
    /// The best first, which is also the order of their numbers.
    pub const LISTENING: [Self; 3] = [Self::Tracking, Self::Publishing, Self::Timed];

    pub fn name(self) -> &'static str {
        match self {
            Self::Tracking => "tracking",
            Self::Publishing => "publishing",
            Self::Timed => "timed",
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
    /// The process that holds the leader lease, or held it last.
    pub listener_pid: u32,
    /// Whether anything on the host has asked to keep a value locally.
    pub is_wanted: bool,
}

/// Which changes the listener is told of.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Coverage {
    /// How many of the host's prefixes.
    pub prefixes: u32,
    pub mode: Mode,
}

shared_struct! {
    pub struct HostState {
        pub heartbeat: Heartbeat,
        /// An epoch and its coverage.
        coverage: AtomicVersioned,
        /// Grows with each new epoch after a break, as the primaries may have moved.
        pub route_changes: AtomicU32,
        /// Whether the last attempt to connect the listener failed.
        pub is_failing: AtomicU32,
        /// A futex word for supervisors, and for reads that wait for the first listener.
        pub wake_ups: AtomicU32,
        pub listener_pid: AtomicU32,
        pub replay_queue: Cursors,
        /// Whether the server refuses tracking, and until when that answer stands.
        pub refusal: AtomicVersioned,
        pub prefixes: Prefixes,
        /// The epoch and the fingerprint of each server that it covers.
        servers: [AtomicVersioned; MOST_PRIMARIES],
        // Written often, so kept far from what every read loads.
        pub leader: LeaderLease,
        pub standby_slots: [LeaderLease; STANDBY_SLOTS],
        pub handover: Handover,
        pub unidentified_warning: Periodic,
        pub refusal_warning: Periodic,
        pub gaps: AtomicU64,
        pub handovers: AtomicU64,
        pub invalidations: AtomicU64,
        pub overflows: AtomicU64,
    }
}

/// For an address that this process may never have used.
pub fn status_of(segment: &Segment, identity: &[u8]) -> Result<Status> {
    Ok(HostState::of(segment, identity)?.status(clock::now()))
}

impl HostState {
    pub fn of(segment: &Segment, identity: &[u8]) -> Result<&'static Self> {
        segment.region("coherence", identity)
    }

    pub fn wake_all(&self) {
        self.wake_ups.fetch_add(1, SeqCst);
        futex::wake_all(&self.wake_ups);
    }

    /// The current epoch, and its coverage.
    pub fn coverage(&self, now: Millis) -> Option<(u32, Coverage)> {
        let epoch = self.heartbeat.current(now)?;
        let Versioned { version, value } = self.coverage.load();
        let mode = *Mode::LISTENING.get(value as usize & 3)?;
        (version == epoch).then_some((epoch, Coverage { prefixes: (value >> 2) as u32, mode }))
    }

    /// The owner of `epoch` repeats this with each heartbeat, in case a replaced listener wrote last.
    pub fn set_coverage(&self, epoch: u32, coverage: Coverage, servers: impl Iterator<Item = u64>) {
        for (slot, value) in self.servers.iter().zip(servers) {
            slot.store(Versioned { version: epoch, value });
        }
        let value = u64::from(coverage.prefixes) << 2 | coverage.mode as u64;
        self.coverage.store(Versioned { version: epoch, value });
    }

    pub fn covers(&self, epoch: u32, server: u64) -> bool {
        let mut covered =
            self.servers.iter().map(AtomicVersioned::load).take_while(|slot| slot.version == epoch);
        covered.any(|slot| slot.value == server & VALUE_MASK)
    }

    pub fn begin_epoch(&self, reaches_all: bool, is_gap: bool) -> u32 {
        self.route_changes.fetch_add(1, SeqCst);
        let epoch = self.heartbeat.begin(reaches_all);
        self.gaps.fetch_add(u64::from(is_gap && epoch > 1), Relaxed);
        epoch
    }

    pub fn status(&self, now: Millis) -> Status {
        Status {
            mode: self.coverage(now).map_or(Mode::Down, |(_, coverage)| coverage.mode),
            heartbeat_age: self.heartbeat.age(now),
            gaps: self.gaps.load(Relaxed),
            handovers: self.handovers.load(Relaxed),
            invalidations: self.invalidations.load(Relaxed),
            replay_depth: self.replay_queue.depth(),
            replay_overflows: self.overflows.load(Relaxed),
            listener_pid: self.listener_pid.load(Relaxed),
            is_wanted: self.prefixes.count() > 0,
        }
    }
}
