//! The places where one address and prefix keep their entries, and how a read goes down them.

use std::sync::atomic::{AtomicU64, Ordering};

use super::Key;
use super::found::{Found, Level, Validator};
use super::mirror::Mirror;
use super::store::{BareStore, RedisStore, SharedStore, Store};
use crate::clock::{self, Millis};
use crate::coherence::Watch;
use crate::error::{Error, Result};
use crate::log;
use crate::metrics::{CacheMetrics, Counter};
use crate::remote::Client;
use crate::shm::{self, Segment, Table, VersionStamp};

/// How long a load is kept on this host when Redis answers but will not store it. Other hosts can
/// still delete, unseen, so this is the coherence bound.
const LIFE_WHEN_REFUSED: Millis = 1000;

pub struct Levels {
    pub prefix: Vec<u8>,
    pub metrics: &'static CacheMetrics,
    pub(super) table: &'static Table,
    /// The truth with no address. With one, it stands in for Redis during an outage.
    pub(super) shared: SharedStore,
    pub(super) remote: Option<Remote>,
    pub(super) is_bare: bool,
}

pub(super) struct Remote {
    pub client: &'static Client,
    pub store: Box<dyn Store>,
    pub mirror: Mirror,
    /// Whether this host has ever used the stand-in. Until then, writes need not void it.
    stood_in: &'static AtomicU64,
}

/// The indices of keys whose value in Redis this host has failed to replace, in order.
pub(super) struct Outdated(Vec<usize>);

impl Outdated {
    pub fn check(&self, index: usize) -> Result<()> {
        match self.0.binary_search(&index) {
            Ok(_) => Err(Error::Unreachable("a failed write has not been replayed yet".into())),
            Err(_) => Ok(()),
        }
    }
}

impl Levels {
    pub fn open(
        segment: &'static Segment,
        table: &'static Table,
        client: Option<&'static Client>,
        prefix: &[u8],
        is_bare: bool,
    ) -> Result<Self> {
        let identity = client.map_or(&[][..], |client| client.address().identity());
        let stood_in: &AtomicU64 = segment.region("cache store", identity)?;
        let remote = client.map(|client| {
            let store: Box<dyn Store> =
                if is_bare { Box::new(BareStore::new(client)) } else { Box::new(RedisStore::new(client)) };
            Ok(Remote {
                client,
                store,
                mirror: Mirror::new(table, Watch::get(client, table, prefix)?),
                stood_in,
            })
        });
        Ok(Self {
            prefix: prefix.to_vec(),
            metrics: CacheMetrics::open(segment, identity, prefix)?,
            table,
            shared: SharedStore::new(table, segment.id_of(stood_in)),
            remote: remote.transpose()?,
            is_bare,
        })
    }

    pub fn client(&self) -> Option<&'static Client> {
        self.remote.as_ref().map(|remote| remote.client)
    }

    pub fn watch(&self) -> Option<&'static Watch> {
        self.remote.as_ref().map(|remote| remote.mirror.watch)
    }

    /// Where the table keeps this address's entries.
    pub fn space(&self) -> u32 {
        self.watch().map_or(self.shared.space(), Watch::space)
    }

    pub(super) fn store(&self) -> &dyn Store {
        self.remote.as_ref().map_or(&self.shared, |remote| &*remote.store)
    }

    pub(super) fn store_or_stand_in(&self, stands_in: bool) -> &dyn Store {
        if stands_in { &self.shared } else { self.store() }
    }

    /// The entry if this host has it. No network.
    #[inline]
    pub(super) fn local(&self, key: &Key, now: Millis) -> Option<Found> {
        let (stored, validator) = match &self.remote {
            None => self.shared.peek(key, now)?,
            Some(remote) if key.is_local => remote.mirror.read(key, now)?,
            Some(_) => return None,
        };
        Found::parse(stored, Level::Shared, Some(validator))
    }

    /// Asks Redis, and keeps its answers. What it cannot answer comes from this host, if from anywhere.
    pub(super) fn fetch(
        &self,
        keys: &[&Key],
        with_deadline: bool,
        mut answer: impl FnMut(Option<Found>),
    ) -> Result<()> {
        let Some(remote) = self.remote.as_ref().filter(|_| !keys.is_empty()) else {
            keys.iter().for_each(|key| answer(self.local(key, clock::now())));
            return Ok(());
        };
        let permits = remote.mirror.permits(keys);
        let outdated = self.awaiting_replay(keys.iter().copied());
        let replies = remote.store.read(keys, with_deadline || !permits.is_empty());
        for (index, (key, reply)) in keys.iter().zip(replies).enumerate() {
            answer(match outdated.check(index).and(reply) {
                Ok(stored) => stored.and_then(|stored| {
                    let permit = permits.get(index).and_then(Option::as_ref);
                    let validator = permit.and_then(|permit| remote.mirror.keep(key, permit, &stored));
                    Found::parse(stored, Level::Remote, validator)
                }),
                Err(error) => self.survive(error).map(|_| self.read_in_outage(key))?,
            });
        }
        Ok(())
    }

    fn read_in_outage(&self, key: &Key) -> Option<Found> {
        self.read_stand_in(key).or_else(|| self.read_last_known(key))
    }

    pub(super) fn read_stand_in(&self, key: &Key) -> Option<Found> {
        Found::parse(self.shared.peek(key, clock::now())?.0, Level::StandIn, None)
    }

    /// Only for a key that Redis has just failed to answer for.
    pub(super) fn read_last_known(&self, key: &Key) -> Option<Found> {
        let mirror = &self.remote.as_ref().filter(|_| key.is_local)?.mirror;
        Found::parse(mirror.read_in_outage(key, clock::now())?, Level::StandIn, None)
    }

    /// To be asked before Redis is: the replay may end while an old value is on its way here.
    pub(super) fn awaiting_replay<'a>(&self, keys: impl IntoIterator<Item = &'a Key>) -> Outdated {
        let awaits = |key: &Key| self.watch().is_some_and(|watch| watch.awaits_replay(&key.full));
        Outdated(keys.into_iter().zip(0..).filter(|(key, _)| awaits(key)).map(|(_, index)| index).collect())
    }

    /// Counts and logs trouble with the store, and returns it. Any other error is passed on.
    pub(super) fn survive(&self, error: Error) -> Result<Error> {
        if !error.is_store_trouble() {
            return Err(error);
        }
        self.metrics.count(Counter::Errors, 1);
        log::warn("cache", || error.to_string());
        Ok(error)
    }

    /// Readies shared memory to stand in for Redis, and says how long it may keep a value.
    pub(super) fn stand_in(&self, trouble: &Error) -> Option<Millis> {
        let remote = self.remote.as_ref()?;
        remote.stood_in.store(1, Ordering::SeqCst);
        let limit = remote.client.address().outage_grace();
        Some(if matches!(trouble, Error::Refused(_)) { limit.min(LIFE_WHEN_REFUSED) } else { limit })
    }

    /// Follows each write to the store, so that this host reads its own writes.
    pub(super) fn wrote(&self, keys: &[&Key]) {
        let Some(remote) = &self.remote else { return };
        remote.mirror.invalidate(keys);
        if remote.stood_in.load(Ordering::SeqCst) != 0 {
            self.shared.delete(keys);
        }
    }

    pub(super) fn cleared(&self, prefix: &[u8]) {
        if let Some(remote) = &self.remote {
            remote.mirror.invalidate_prefix(prefix);
            let _ = self.shared.clear(prefix);
        }
    }

    /// Makes sure that the old values of failed writes go, now or once Redis is back.
    pub(super) fn forget_later(&self, keys: &[&Key]) {
        let Some(Remote { client, mirror, .. }) = &self.remote else { return drop(self.shared.delete(keys)) };
        for key in keys {
            if self.is_bare {
                mirror.watch.replay_later(&BareStore::lease_key(client, key));
            }
            mirror.watch.replay_later(&key.full);
        }
    }

    /// What waiters on this host sleep on.
    pub(super) fn signal_key<'a>(&self, key: &'a Key, stands_in: bool) -> shm::Key<'a> {
        match &self.remote {
            Some(remote) if !stands_in => remote.mirror.table_key(key),
            _ => self.shared.table_key(key),
        }
    }
}

/// The whole cost of keeping a decoded value true. `watch` is the levels' own.
#[inline]
pub fn confirms(watch: Option<&Watch>, validator: &Validator) -> bool {
    is_current(watch, validator.until, validator.epoch)
        && holds(&validator.version_stamp)
        && validator.others.iter().all(holds)
}

/// The same for the result of [`Validator::export`].
#[inline(always)]
pub fn confirms_exported(watch: Option<&Watch>, segment: &Segment, validator: &[u64]) -> bool {
    let [[until, epoch], version_stamps @ ..] = validator.as_chunks().0 else { return false };
    version_stamps.iter().all(|version_stamp| holds(&segment.import(*version_stamp)))
        && is_current(watch, *until, *epoch as u32)
}

#[inline(always)]
fn is_current(watch: Option<&Watch>, until: Millis, epoch: u32) -> bool {
    let now = clock::coarse_now();
    now < until && watch.is_none_or(|watch| watch.current_epoch(now) == Some(epoch))
}

/// Also counts as a read of the entry.
#[inline(always)]
fn holds(version_stamp: &VersionStamp) -> bool {
    version_stamp.touch();
    version_stamp.holds()
}
