//! The read path below decoded values: shared memory, the filter, Redis, and then the entry's tags.

use smallvec::SmallVec;

use super::hit::Source;
use super::{Cache, Hit, KEYS_PER_BATCH, Key, payload};
use crate::clock::{self, FOREVER, Millis};
use crate::error::Result;
use crate::metrics::Read;

/// What a read learnt about a key.
pub(super) enum Lookup {
    Miss,
    /// The filter says that it does not exist.
    RuledOut,
    Hit(Hit),
}

impl Lookup {
    #[inline]
    fn if_within(self, allowance: Millis, now: Millis) -> Option<Hit> {
        match self {
            Self::Hit(hit) if hit.is_within(allowance, now) => Some(hit),
            _ => None,
        }
    }
}

impl Cache {
    /// The whole read path. It takes one round trip for the entries that this host lacks, and one for tags.
    pub(super) fn look_up(&self, keys: &[&Key], with_deadline: bool) -> Result<Vec<Lookup>> {
        self.restore_preloaded(keys)?;
        let now = clock::now();
        let locally = |key: &&Key| match self.levels.read_local(key, now) {
            Some(hit) => Lookup::Hit(hit),
            None if self.is_ruled_out(key) => {
                self.reads.count(Read::FilterRejection);
                Lookup::RuledOut
            }
            None => Lookup::Miss,
        };
        let mut lookups: Vec<Lookup> = keys.iter().map(locally).collect();

        if self.levels.remote.is_some() {
            let is_miss = |lookup: &Lookup| matches!(lookup, Lookup::Miss);
            let missing = keys.iter().zip(&lookups).filter(|(_, lookup)| is_miss(lookup));
            let missing: SmallVec<[&Key; 1]> = missing.map(|(key, _)| *key).collect();
            let with_deadline =
                with_deadline || self.policy.stale_window() > 0 || self.policy.early_refresh > 0.0;
            let mut misses = lookups.iter_mut().filter(|lookup| is_miss(lookup));
            let failure = self.levels.fetch(&missing, with_deadline, |hit| {
                *misses.next().expect("one for each") = hit.map_or(Lookup::Miss, Lookup::Hit);
            })?;
            self.report(failure)?;
        }

        let tagged = lookups.iter_mut().enumerate().filter_map(|(index, lookup)| match lookup {
            Lookup::Hit(hit) if hit.has_tags() => Some((index, hit)),
            _ => None,
        });
        for index in self.find_invalidated(tagged)? {
            lookups[index] = Lookup::Miss;
        }
        Ok(lookups)
    }

    /// The fresh entry of one key. Follow it with [`Self::count_hit`] or [`Self::count_miss`].
    pub fn read(&self, key: &Key, with_deadline: bool) -> Result<Option<Hit>> {
        let lookup = self.look_up(&[key], with_deadline)?.pop();
        Ok(lookup.and_then(|lookup| lookup.if_within(self.stale_allowance(), clock::now())))
    }

    pub fn read_many(&self, keys: &[&Key]) -> Result<Vec<Option<Hit>>> {
        let mut hits = Vec::with_capacity(keys.len());
        for keys in keys.chunks(KEYS_PER_BATCH) {
            let (lookups, now) = (self.look_up(keys, false)?, clock::now());
            hits.extend(lookups.into_iter().map(|lookup| lookup.if_within(self.stale_allowance(), now)));
        }
        Ok(hits)
    }

    pub(super) fn stale_allowance(&self) -> Millis {
        if self.conventions.get().reads_stale { FOREVER } else { 0 }
    }

    /// Counts an entry that was served, and extends its life if it is hot.
    #[inline]
    pub fn count_hit(&self, key: &Key, hit: &Hit) {
        self.reads.count(if hit.source == Source::Remote { Read::RemoteHit } else { Read::SharedHit });
        if hit.is_outage_serve() {
            self.reads.count(Read::OutageServe);
        }
        if payload::is_null(hit.payload()) {
            self.reads.count(Read::NullHit);
        }
        self.count_if_warmed(hit);
        if hit.timing().is_extendable {
            self.extend_if_hot(key, hit);
        }
    }

    #[inline]
    pub(super) fn count_if_warmed(&self, hit: &Hit) {
        if let Some(mark) = hit.fresh_mark() {
            self.levels.earnings.count_read(mark);
        }
    }

    pub fn count_miss(&self) {
        self.reads.count(Read::Miss);
    }
}
