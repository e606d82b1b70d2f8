//! What a cache, a filter or a stock asks of coherence. Keys here are whole Redis keys.

use std::collections::HashMap;
use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};

use parking_lot::Mutex;

use super::hub::{Hub, Mode, Status};
use super::pulse::TRUST;
use super::station::Station;
use super::subscription::fingerprint;
use super::{publish, replay};
use crate::clock::{self, FOREVER, Millis};
use crate::error::Result;
use crate::os::PerProcess;
use crate::remote::Client;
use crate::shm::Table;
use crate::{log, wait};

/// The longest that a process's first read waits for the listener. It usually takes a millisecond.
const FIRST_WAIT: Millis = 250;

/// Leave to keep a value locally.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FillPermit {
    pub epoch: u32,
    /// The longest that the entry may live, from when the permit was taken.
    pub life_cap: Millis,
}

pub struct Watch {
    hub: &'static Hub,
    station: &'static Station,
    prefix: Box<[u8]>,
    /// How many of the host's prefixes a listener must have to cover this one. Zero until listed.
    needs: AtomicU32,
    has_waited: PerProcess<AtomicBool>,
}

/// By the address of the client.
type Watches = HashMap<usize, (&'static Station, HashMap<Box<[u8]>, &'static Watch>)>;
static WATCHES: PerProcess<Mutex<Watches>> = PerProcess::new();

impl Watch {
    /// Starts no listener. Where one runs, this process may stand by to take over from it.
    pub fn get(client: &'static Client, table: &'static Table, prefix: &[u8]) -> Result<&'static Self> {
        Self::intern(client, table, prefix).inspect(|watch| watch.stand_by())
    }

    /// Offers this process for the listener's job, if the host has a use for one.
    pub fn stand_by(&self) {
        let now = clock::coarse_now();
        if self.current_epoch(now).is_some() || self.hub.backlog.depth() > 0 {
            self.station.enlist(now);
        }
    }

    fn intern(client: &'static Client, table: &'static Table, prefix: &[u8]) -> Result<&'static Self> {
        use std::collections::hash_map::Entry::{Occupied, Vacant};

        let mut all = WATCHES.get().lock();
        let (station, watches) = match all.entry(ptr::from_ref(client).addr()) {
            Occupied(known) => known.into_mut(),
            Vacant(new) => new.insert((Box::leak(Box::new(Station::new(client, table)?)), HashMap::new())),
        };
        if let Some(watch) = watches.get(prefix) {
            return Ok(watch);
        }
        let watch = Box::leak(Box::new(Self::new(station, prefix)));
        watches.insert(prefix.into(), watch);
        Ok(watch)
    }

    pub(super) fn new(station: &'static Station, prefix: &[u8]) -> Self {
        let (needs, has_waited) = (AtomicU32::new(0), PerProcess::new());
        Self { hub: station.hub, station, prefix: prefix.into(), needs, has_waited }
    }

    /// The table's space for this address. Prefixes that overlap share entries, as in Redis.
    #[inline]
    pub fn space(&self) -> u32 {
        self.station.space
    }

    /// An entry is true if and only if it carries this epoch.
    #[inline]
    pub fn current_epoch(&self, now: Millis) -> Option<u32> {
        self.hub.pulse.current(now)
    }

    /// Take it before the Redis read whose reply is to be kept. `None`: keep nothing.
    pub fn permit(&self) -> Option<FillPermit> {
        let needs = self.list()?;
        self.station.enlist(clock::coarse_now());
        let permit = self.permit_for(needs).or_else(|| self.await_listener(needs))?;
        self.station.follow_routes();
        Some(permit)
    }

    /// Ask after the read: keep the reply only if the listener hears the server that has `key`.
    pub fn hears(&self, permit: FillPermit, key: &[u8]) -> bool {
        let node = self.station.client.known_node_for(key);
        node.is_some_and(|node| self.hub.hears(permit.epoch, fingerprint(node)))
    }

    /// Whether an entry of `epoch` may be served now that Redis has proved unreachable.
    pub fn serves_in_outage(&self, epoch: u32, now: Millis) -> bool {
        let grace = self.station.client.address().outage_grace();
        grace > 0 && self.hub.pulse.is_recent(epoch, now, grace)
    }

    /// Call after each write. It costs a round trip only where the server refuses tracking.
    pub fn announce(&self, keys: &[&[u8]]) {
        publish::announce(self.station, keys);
    }

    /// Has `key` deleted when Redis can be reached again.
    pub fn replay_later(&self, key: &[u8]) {
        replay::queue(self.station, key);
        self.station.enlist(clock::now());
    }

    /// Whether Redis may still hold a value for `key` that this host failed to replace.
    #[inline]
    pub fn awaits_replay(&self, key: &[u8]) -> bool {
        self.hub.backlog.depth() > 0 && self.is_queued(key)
    }

    pub fn status(&self) -> Status {
        self.hub.status(clock::now())
    }

    #[cold]
    fn is_queued(&self, key: &[u8]) -> bool {
        // The process that queued it may be gone.
        self.station.enlist(clock::now());
        replay::backlog(self.station).is_ok_and(|backlog| backlog.contains(key))
    }

    /// Puts the prefix on the host's list at its first use, so that caches with no local level
    /// cost Redis no invalidations.
    fn list(&self) -> Option<u32> {
        if let needs @ 1.. = self.needs.load(Relaxed) {
            return Some(needs);
        }
        let listed = self.hub.prefixes.add(&self.prefix);
        let needs = listed.inspect_err(|cause| log::warn("listener", || cause.to_string())).ok()?;
        self.needs.store(needs, Relaxed);
        Some(needs)
    }

    fn permit_for(&self, needs: u32) -> Option<FillPermit> {
        let (epoch, coverage) = self.hub.hearing(clock::coarse_now())?;
        let life_cap = if coverage.mode == Mode::Publishing { TRUST } else { FOREVER };
        (coverage.prefixes >= needs).then_some(FillPermit { epoch, life_cap })
    }

    #[cold]
    fn await_listener(&self, needs: u32) -> Option<FillPermit> {
        if self.has_waited.get().swap(true, Relaxed) {
            return None;
        }
        self.hub.ring();
        let deadline = clock::now() + FIRST_WAIT;
        loop {
            let bell = self.hub.bell.load(SeqCst);
            let (permit, left) = (self.permit_for(needs), deadline.saturating_sub(clock::now()));
            if permit.is_some() || left == 0 || self.hub.is_failing.load(SeqCst) != 0 {
                return permit;
            }
            wait::for_change(&self.hub.bell, bell, clock::duration(left)).ok()?;
        }
    }
}
