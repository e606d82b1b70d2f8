//! The read path below the worker's own copies: shared memory, the filter, then Redis.

use smallvec::SmallVec;

use super::{Cache, Found, Key, Level, payload};
use crate::clock::{self, Millis};
use crate::error::Result;
use crate::metrics::Read;

/// What a read learnt about a key.
pub(super) enum Lookup {
    Absent,
    /// The filter says that it does not exist.
    RuledOut,
    /// It may be stale, and is not decoded yet.
    Found(Found),
}

impl Lookup {
    #[inline]
    fn if_fresh(self, now: Millis) -> Option<Found> {
        match self {
            Self::Found(found) if found.is_within(0, now) => Some(found),
            _ => None,
        }
    }
}

impl Cache {
    /// The fresh entry of one key. Follow it with [`Self::count_hit`] or [`Self::count_miss`].
    pub fn read(&self, key: &Key, with_deadline: bool) -> Result<Option<Found>> {
        Ok(self.look_up(&[key], with_deadline)?.pop().and_then(|lookup| lookup.if_fresh(clock::now())))
    }

    /// In two round trips at most: one for the entries, one for their tags.
    pub fn read_many(&self, keys: &[&Key], with_deadline: bool) -> Result<Vec<Option<Found>>> {
        let (lookups, now) = (self.look_up(keys, with_deadline)?, clock::now());
        Ok(lookups.into_iter().map(|lookup| lookup.if_fresh(now)).collect())
    }

    pub(super) fn look_up(&self, keys: &[&Key], with_deadline: bool) -> Result<Vec<Lookup>> {
        let now = clock::now();
        let locally = |key: &&Key| match self.levels.local(key, now) {
            Some(found) => Lookup::Found(found),
            None if self.is_ruled_out(key) => Lookup::RuledOut,
            None => Lookup::Absent,
        };
        let mut lookups: Vec<Lookup> = keys.iter().map(locally).collect();
        if self.levels.remote.is_some() {
            let is_missing = |lookup: &Lookup| matches!(lookup, Lookup::Absent);
            let missing = keys.iter().zip(&lookups).filter(|(_, lookup)| is_missing(lookup));
            let missing: SmallVec<[&Key; 1]> = missing.map(|(key, _)| *key).collect();
            let with_deadline = with_deadline || self.policy.grace() > 0 || self.policy.early_refresh > 0.0;
            let mut places = lookups.iter_mut().filter(|lookup| is_missing(lookup));
            self.levels.fetch(&missing, with_deadline, |found| {
                *places.next().expect("one for each") = found.map_or(Lookup::Absent, Lookup::Found);
            })?;
        }
        self.drop_voided(&mut lookups)?;
        Ok(lookups)
    }

    fn is_ruled_out(&self, key: &Key) -> bool {
        let is_ruled_out = self.filter.is_some_and(|filter| !filter.might_contain(key.name()));
        if is_ruled_out {
            self.reads.count(Read::FilterRejection);
        }
        is_ruled_out
    }

    /// Counts an entry that was served, and lengthens its life if it is hot.
    #[inline]
    pub fn count_hit(&self, key: &Key, found: &Found) {
        self.reads.count(if found.level == Level::Remote { Read::RemoteHit } else { Read::SharedHit });
        if found.level == Level::StandIn {
            self.reads.count(Read::OutageServe);
        }
        if payload::is_null(found.payload()) {
            self.reads.count(Read::NullHit);
        }
        if found.timing().is_extendable {
            self.extend_if_hot(key, found);
        }
    }

    #[inline]
    pub fn record(&self, name: &[u8]) {
        if let Some(tracker) = self.tracker {
            tracker.record(name, 1);
        }
    }

    pub fn count_miss(&self) {
        self.reads.count(Read::Miss);
    }

    pub(super) fn is_hot(&self, key: &Key) -> bool {
        self.policy.hot.is_some() && self.tracker.is_some_and(|tracker| tracker.is_hot_locally(key.name()))
    }

    #[cold]
    fn extend_if_hot(&self, key: &Key, found: &Found) {
        let now = clock::now();
        let left = found.fresh_left(now);
        let fresh = self.policy.extension(found.timing(), left, clock::unix_now());
        let Some(fresh) = fresh.filter(|_| left > 0 && self.is_hot(key) && self.take_turn(key, now)) else {
            return;
        };
        let life = fresh.saturating_add(found.timing().grace);
        let tags: Vec<Key> = found.tags().map(|(name, _)| self.tag_key(name)).collect();
        if !tags.is_empty() {
            self.levels.store().tokens(&tags.iter().collect::<Vec<_>>(), life);
        }
        match self.levels.store().extend(key, found.fingerprint(), life) {
            Ok(()) => self.levels.wrote(&[key]),
            Err(error) => drop(self.levels.survive(error)),
        }
    }

    /// Lets one of this host's readers at a time do a chore for a key.
    pub(super) fn take_turn(&self, key: &Key, now: Millis) -> bool {
        const TURN: Millis = 100;
        self.levels.table.take_turn(&self.levels.signal_key(key, false), now, now + TURN)
    }
}
