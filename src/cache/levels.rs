//! The places where one address and prefix keep their entries, and how a read goes down them.
//!
//! | | Main store | Fallback store | Near cache |
//! |---|---|---|---|
//! | With an address | Redis | Shared memory | Shared memory |
//! | Without | Shared memory | None | None |

use std::sync::atomic::{AtomicU64, Ordering};

use super::Key;
use super::hit::{Hit, Source};
use super::near_cache::NearCache;
use super::preload_list::PreloadList;
use super::store::{CodecKind, Each, RedisStore, SharedStore, Store};
use crate::clock::{self, Millis};
use crate::coherence::Watch;
use crate::earnings::Ledger;
use crate::error::{Error, Result};
use crate::guard::RateLimiter;
use crate::log;
use crate::metrics::{CacheMetrics, Counter};
use crate::remote::Client;
use crate::shm::{self, Segment, Table};

/// How long the fallback store keeps a load when Redis answers but will not store it. Other hosts
/// can still delete the key without this host hearing of it, so this is the coherence bound.
const LIFE_WHEN_REFUSED: Millis = 1000;

pub struct Levels {
    pub prefix: Vec<u8>,
    pub codec: CodecKind,
    pub metrics: CacheMetrics,
    pub earnings: Ledger,
    segment: &'static Segment,
    pub(super) table: &'static Table,
    pub(super) shared: SharedStore,
    pub(super) remote: Option<Remote>,
}

pub(super) struct Remote {
    pub store: RedisStore,
    pub near_cache: NearCache,
    pub preload_list: PreloadList,
    /// Whether this host has ever used the fallback store. Until then, writes need not delete from it.
    has_fallen_back: &'static AtomicU64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum StoreRole {
    Main,
    Fallback,
}

impl StoreRole {
    pub const BOTH: [Self; 2] = [Self::Main, Self::Fallback];
}

/// The indices, in order, of keys that this host has failed to write: Redis still has their old values.
pub(super) struct AwaitingReplay(Vec<usize>);

impl AwaitingReplay {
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
        codec: CodecKind,
    ) -> Result<Self> {
        let identity = client.map_or(&[][..], |client| client.address().identity());
        let has_fallen_back: &AtomicU64 = segment.region("cache store", identity)?;
        let remote = client.map(|client| {
            let near_cache = NearCache::new(table, Watch::get(client, table)?, prefix);
            let preload_list = PreloadList::open(segment, table, identity, prefix, codec)?;
            Ok(Remote { store: RedisStore::new(client, codec), near_cache, preload_list, has_fallen_back })
        });
        Ok(Self {
            prefix: prefix.to_vec(),
            codec,
            metrics: CacheMetrics::open(segment, identity, prefix)?,
            earnings: Ledger::new(segment, client),
            segment,
            table,
            shared: SharedStore::new(table, segment.id_of(has_fallen_back)),
            remote: remote.transpose()?,
        })
    }

    pub fn client(&self) -> Option<&'static Client> {
        self.remote.as_ref().map(|remote| remote.store.client)
    }

    pub fn watch(&self) -> Option<&'static Watch> {
        self.remote.as_ref().map(|remote| remote.near_cache.watch)
    }

    /// The cap on loads. Its bucket is in Redis or the table, so nothing is lost by making one for each load.
    pub(super) fn load_limiter(&self, per_second: f64) -> Result<RateLimiter> {
        let (name, burst) = ([b"loads of ", &self.prefix[..]].concat(), per_second.ceil() as u64);
        RateLimiter::new(self.segment, self.table, self.client(), &name, per_second, burst)
    }

    /// Where the table keeps this address's entries.
    pub fn space(&self) -> u32 {
        self.watch().map_or(self.shared.space, Watch::space)
    }

    pub(super) fn main_store(&self) -> &(dyn Store + 'static) {
        self.store(StoreRole::Main)
    }

    pub(super) fn store(&self, role: StoreRole) -> &(dyn Store + 'static) {
        match (&self.remote, role) {
            (Some(remote), StoreRole::Main) => &remote.store,
            _ => &self.shared,
        }
    }

    /// The entry if this host has it. No network.
    #[inline]
    pub(super) fn read_local(&self, key: &Key, now: Millis) -> Option<Hit> {
        let (raw, validator) = match &self.remote {
            None => self.shared.get(key, now)?,
            Some(remote) if key.is_local => remote.near_cache.read(key, now)?,
            Some(_) => return None,
        };
        Hit::parse(raw, Source::Shared, Some(validator))
    }

    /// Asks the main store, and fills the near cache. Where Redis fails, this host answers if it can,
    /// and the failure is returned as `Ok`.
    pub(super) fn fetch(
        &self,
        keys: &[&Key],
        with_deadline: bool,
        mut answer: impl FnMut(Option<Hit>),
    ) -> Result<Option<Error>> {
        let Some(remote) = self.remote.as_ref().filter(|_| !keys.is_empty()) else {
            keys.iter().for_each(|key| answer(self.read_local(key, clock::now())));
            return Ok(None);
        };
        let fills = remote.near_cache.begin_fills(keys);
        let awaiting_replay = self.awaiting_replay(keys.iter().copied());
        let replies = remote.store.read(keys, with_deadline || !fills.is_empty());
        let mut failure = None;
        for (index, (key, reply)) in keys.iter().zip(replies).enumerate() {
            answer(match awaiting_replay.check(index).and(reply) {
                Ok(raw) => raw.and_then(|raw| {
                    let fill = fills.get(index).and_then(Option::as_ref);
                    let validator = fill.and_then(|fill| remote.near_cache.fill(key, fill, &raw));
                    Hit::parse(raw, Source::Remote, validator)
                }),
                Err(error) => {
                    failure = Some(self.tolerate(error)?);
                    self.read_fallback(key).or_else(|| self.read_last_known(key))
                }
            });
        }
        Ok(failure)
    }

    /// Asks the main store alone, and keeps nothing. A key that awaits its replay is absent.
    pub(super) fn read_main(&self, keys: &[&Key]) -> Each<Option<Hit>> {
        if keys.is_empty() {
            return Vec::new();
        }
        let awaiting_replay = self.awaiting_replay(keys.iter().copied());
        let replies = self.main_store().read(keys, true).into_iter().enumerate();
        let parse = |raw| Hit::parse(raw, Source::Remote, None);
        replies
            .map(|(index, reply)| Ok(reply?.filter(|_| awaiting_replay.check(index).is_ok()).and_then(parse)))
            .collect()
    }

    pub(super) fn read_fallback(&self, key: &Key) -> Option<Hit> {
        Hit::parse(self.shared.get(key, clock::now())?.0, Source::Outage, None)
    }

    /// Only for a key that Redis has just failed to answer for.
    pub(super) fn read_last_known(&self, key: &Key) -> Option<Hit> {
        let near_cache = &self.remote.as_ref().filter(|_| key.is_local)?.near_cache;
        Hit::parse(near_cache.read_in_outage(key, clock::now())?, Source::Outage, None)
    }

    /// Call it before asking Redis: the replay may end while an old value is on its way here.
    pub(super) fn awaiting_replay<'a>(&self, keys: impl IntoIterator<Item = &'a Key>) -> AwaitingReplay {
        let awaits = |key: &Key| self.watch().is_some_and(|watch| watch.awaits_replay(&key.full));
        let awaiting = keys.into_iter().zip(0..).filter(|(key, _)| awaits(key));
        AwaitingReplay(awaiting.map(|(_, index)| index).collect())
    }

    /// Counts and logs a failure of the store, and returns it as `Ok`. Any other error is passed on.
    pub(super) fn tolerate(&self, error: Error) -> Result<Error> {
        if !error.is_backend_failure() {
            return Err(error);
        }
        self.metrics.count(Counter::Errors, 1);
        log::warn("cache", || error.to_string());
        Ok(error)
    }

    /// Marks the fallback store as used, and says how long it may keep a value after this failure.
    pub(super) fn enable_fallback(&self, failure: &Error) -> Option<Millis> {
        let remote = self.remote.as_ref()?;
        remote.has_fallen_back.store(1, Ordering::SeqCst);
        let limit = remote.store.client.address().outage_grace();
        Some(if matches!(failure, Error::Refused(_)) { limit.min(LIFE_WHEN_REFUSED) } else { limit })
    }

    /// Follows each write to the main store, so that this host reads its own writes.
    pub(super) fn invalidate_local(&self, keys: &[&Key]) {
        let Some(remote) = &self.remote else { return };
        remote.near_cache.invalidate(keys);
        if remote.has_fallen_back.load(Ordering::SeqCst) != 0 {
            self.store(StoreRole::Fallback).delete(keys);
        }
    }

    /// Deletes the old values of keys whose writes failed: now, or once Redis is back.
    pub(super) fn delete_eventually(&self, keys: &[&Key]) {
        let Some(remote) = &self.remote else { return drop(self.main_store().delete(keys)) };
        for key in keys {
            remote.near_cache.watch.replay_later(&key.full);
        }
    }

    /// Visits each key of the main store that starts with `prefix`, some perhaps twice.
    pub(super) fn scan(&self, prefix: &[u8], mut visit: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        match self.client() {
            Some(client) => client.scan(prefix, |keys| keys.iter().try_for_each(|key| visit(key))),
            None => self.table.keys(self.shared.space, prefix).iter().try_for_each(|key| visit(key)),
        }
    }

    /// Deletes the keys that start with `prefix`, at every level.
    pub(super) fn clear(&self, prefix: &[u8]) -> Result<()> {
        let Some(remote) = &self.remote else { return self.shared.clear(prefix) };
        let outcome = remote.store.client.delete_prefix(prefix);
        remote.near_cache.invalidate_prefix(prefix);
        let _ = self.shared.clear(prefix);
        outcome
    }

    /// The key in the table that this host's waiters sleep on, for a lease in that store.
    pub(super) fn wait_key<'a>(&self, key: &'a Key, role: StoreRole) -> shm::Key<'a> {
        match (&self.remote, role) {
            (Some(remote), StoreRole::Main) => remote.near_cache.table_key(key),
            _ => self.shared.table_key(key),
        }
    }

    /// True for one of this host's readers at a time, which may then refresh or extend the key.
    pub(super) fn take_turn(&self, key: &Key, now: Millis) -> bool {
        const TURN: Millis = 100;
        self.table.take_turn(&self.wait_key(key, StoreRole::Main), now, now + TURN)
    }
}
