//! What a cache, a filter or a stock asks of coherence. Keys here are whole Redis keys.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::connections::fingerprint;
use super::first_word::first_word;
use super::heartbeat::TRUST_PERIOD;
use super::host::{HostState, Mode, Status};
use super::process::ProcessState;
use super::supervisor::Supervisor;
use super::{publish, replay};
use crate::clock::{self, FOREVER, Millis};
use crate::error::Result;
use crate::os::{self, Interned, PerProcess};
use crate::remote::Client;
use crate::shm::Table;
use crate::{log, wait};

/// A first read waits for the listener, usually a millisecond, and at most `connect_timeout` divided by this.
const FIRST_WAIT_DIVISOR: u32 = 4;

/// Allows a reply from Redis to be kept in shared memory.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FillPermit {
    pub epoch: u32,
    /// The longest that the entry may live, from when the permit was taken.
    pub life_cap: Millis,
}

/// Keeps the local entries of one address coherent.
pub struct Watch {
    host: &'static HostState,
    process: &'static ProcessState,
    pub(super) supervisor: &'static Supervisor,
    has_waited: PerProcess<AtomicBool>,
}

/// By client.
static WATCHES: Interned<usize, Watch> = Interned::new();

impl Watch {
    /// Starts no listener. Where one runs, this process may stand by to take over from it.
    pub fn get(client: &'static Client, table: &'static Table) -> Result<&'static Self> {
        WATCHES.get(os::id(client), || Self::new(client, table)).inspect(|watch| watch.stand_by())
    }

    /// Makes this process a standby for the listener, if the host has a use for one.
    pub fn stand_by(&self) {
        let now = clock::coarse_now();
        if self.current_epoch(now).is_some() || self.host.replay_queue.depth() > 0 {
            self.supervisor.start_if_needed(now);
        }
    }

    pub(super) fn new(client: &'static Client, table: &'static Table) -> Result<Self> {
        let supervisor = &*Box::leak(Box::new(Supervisor::new(client, table)?));
        let process = &supervisor.process;
        Ok(Self { host: process.host, process, supervisor, has_waited: PerProcess::new() })
    }

    /// The table's space for this address. Prefixes that overlap share entries, as in Redis.
    #[inline]
    pub fn space(&self) -> u32 {
        self.process.space
    }

    /// An entry is valid if and only if it carries this epoch.
    #[inline]
    pub fn current_epoch(&self, now: Millis) -> Option<u32> {
        self.host.heartbeat.current(now)
    }

    /// Take it before the Redis read of `keys`, which start with `prefix`. `None`: keep nothing.
    pub fn permit<'a>(&self, prefix: &[u8], keys: impl IntoIterator<Item = &'a [u8]>) -> Option<FillPermit> {
        let needed = |key| self.host.prefixes.needed_for(key).or_else(|| self.register(prefix, key));
        let needed_prefixes = keys.into_iter().try_fold(0, |most, key| Some(needed(key)?.max(most)))?;
        self.supervisor.start_if_needed(clock::coarse_now());
        let permit = self.permit_for(needed_prefixes).or_else(|| self.await_listener(needed_prefixes))?;
        self.process.follow_routes();
        Some(permit)
    }

    /// Ask after the read: keep the reply only if the listener is connected to the server that has `key`.
    pub fn covers(&self, permit: FillPermit, key: &[u8]) -> bool {
        let node = self.process.client.known_node_for(key);
        node.is_some_and(|node| self.host.covers(permit.epoch, fingerprint(node)))
    }

    /// Whether an entry of `epoch` may be served now that Redis has proved unreachable.
    pub fn serves_in_outage(&self, epoch: u32, now: Millis) -> bool {
        let grace = self.process.client.address().outage_grace();
        grace > 0 && self.host.heartbeat.is_recent(epoch, now, grace)
    }

    /// Call after each write. It costs a round trip only where the server refuses tracking.
    pub fn announce(&self, keys: &[&[u8]]) {
        publish::announce(self.process, keys);
    }

    /// Has `key` deleted when Redis can be reached again.
    pub fn replay_later(&self, key: &[u8]) {
        replay::enqueue(self.process, key);
        self.supervisor.start_if_needed(clock::now());
    }

    /// Whether Redis may still hold a value for `key` that this host failed to replace.
    #[inline]
    pub fn awaits_replay(&self, key: &[u8]) -> bool {
        self.host.replay_queue.depth() > 0 && self.is_queued(key)
    }

    pub fn status(&self) -> Status {
        self.host.status(clock::now())
    }

    #[cold]
    fn is_queued(&self, key: &[u8]) -> bool {
        // The process that queued it may be gone.
        self.supervisor.start_if_needed(clock::now());
        replay::queue(self.process).is_ok_and(|queue| queue.contains(key))
    }

    /// Puts keys like `key` on the host's list. Only a read that may keep its reply does, so that
    /// other keys cost Redis no invalidations.
    #[cold]
    fn register(&self, prefix: &[u8], key: &[u8]) -> Option<u32> {
        let narrow = &key[..prefix.len() + first_word(&key[prefix.len()..]).len()];
        let listed = self.host.prefixes.add(narrow, prefix);
        // The listener must connect again, and this read waits for it as a first one does.
        self.has_waited.get().store(false, Relaxed);
        listed.inspect_err(|cause| log::warn("listener", || cause.to_string())).ok()
    }

    fn permit_for(&self, needed_prefixes: u32) -> Option<FillPermit> {
        let (epoch, coverage) = self.host.coverage(clock::coarse_now())?;
        let life_cap = if coverage.mode == Mode::Tracking { FOREVER } else { TRUST_PERIOD };
        (coverage.prefixes >= needed_prefixes).then_some(FillPermit { epoch, life_cap })
    }

    #[cold]
    fn await_listener(&self, needed_prefixes: u32) -> Option<FillPermit> {
        if self.has_waited.get().swap(true, Relaxed) {
            return None;
        }
        self.host.wake_all();
        let longest = self.process.client.address().options().connect_timeout / FIRST_WAIT_DIVISOR;
        let deadline = clock::now() + longest.as_millis() as Millis;
        loop {
            let wake_ups = self.host.wake_ups.load(SeqCst);
            let (permit, left) = (self.permit_for(needed_prefixes), deadline.saturating_sub(clock::now()));
            if permit.is_some() || left == 0 || self.host.is_failing.load(SeqCst) != 0 {
                return permit;
            }
            wait::for_change(&self.host.wake_ups, wake_ups, clock::duration(left)).ok()?;
        }
    }
}
