//! The write path. Each write beats the loads that began before it.

use super::entry::{self, Timing, Token};
use super::hit::Source;
use super::lease::OnFailure;
use super::levels::StoreRole;
use super::policy::Lifetime;
use super::store::{
    Condition, Each, Incremented, LeaseRequest, LeaseTerms, RawEntry, TagCheck, TokenAction, Write, Written,
};
use super::{Cache, Hit, Key, LoadOptions, Loaded, MOST_TAGS, Outcome, payload};
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::metrics::Counter;

impl Cache {
    /// Stores payloads for `ttl` exactly. False unless all were stored.
    pub fn set(&self, values: &[(Key, Vec<u8>)], ttl: Option<Millis>, tags: &[Vec<u8>]) -> Result<bool> {
        self.set_with_lifetime(values, self.policy.for_write(ttl), tags)
    }

    pub fn set_with_lifetime(
        &self,
        values: &[(Key, Vec<u8>)],
        Lifetime { life, timing }: Lifetime,
        tags: &[Vec<u8>],
    ) -> Result<bool> {
        let keys: Vec<&Key> = values.iter().map(|(key, _)| key).collect();
        self.add_to_filter(&keys)?;
        values.iter().for_each(|(key, payload)| self.levels.metrics.weigh_value(key.name(), payload.len()));
        let results = match self.current_tags(tags, life) {
            Ok(tags) => {
                let writes = values.iter().map(|(key, payload)| Write {
                    key,
                    entry: entry::encode(&timing, &tags, payload),
                    life,
                });
                self.levels.main_store().write(&writes.collect::<Vec<_>>(), Condition::Always)
            }
            Err(error) => vec![Err(error); keys.len()],
        };
        self.finish_writes(&keys, results)
    }

    pub fn delete(&self, keys: &[&Key]) -> Result<bool> {
        self.finish_writes(keys, self.levels.main_store().delete(keys))
    }

    /// Deletes a key, and says whether it had an entry, even a stale one. Of racing callers, one hears that it had.
    pub fn remove(&self, key: &Key) -> Result<bool> {
        let removal = Write { key, entry: Vec::new(), life: 0 };
        let results = self.levels.main_store().write(&[removal], Condition::Replacing);
        let old = results[0].clone();
        self.finish_writes(&[key], results)?;
        let Ok(Written::Replaced(old)) = old else { return Ok(false) };
        self.or_false(self.check_entry_tags(old).map(|check| !check.is_invalidated))
    }

    /// Like `delete`, but an entry with tags leaves them behind for its reload, with tokens that match none.
    pub fn invalidate(&self, keys: &[&Key]) -> Result<bool> {
        let (store, now) = (self.levels.main_store(), clock::now());
        let remains = |old: Result<Option<RawEntry>>| {
            let old = old.ok().flatten().and_then(|old| Hit::parse(old, Source::Remote, None));
            let Some(old) = old.filter(|old| old.has_tags() && old.expires() > now) else {
                return (Vec::new(), 0);
            };
            let tags: Vec<_> = old.tags().map(|(name, _)| (name, Token::default())).collect();
            let timing = Timing { written: clock::unix_now(), ..Timing::default() };
            (entry::encode(&timing, &tags, &[payload::NULL]), entry::time_left(old.expires(), now))
        };
        let writes = store.read(keys, true).into_iter().map(remains).zip(keys);
        let writes: Vec<Write> = writes.map(|((entry, life), key)| Write { key, entry, life }).collect();
        self.finish_invalidations(keys, store.write(&writes, Condition::Always))
    }

    pub fn invalidate_tags(&self, tags: &[Vec<u8>]) -> Result<bool> {
        tags.chunks(MOST_TAGS).try_for_each(|tags| self.check_tags(tags))?;
        self.with_tag_keys(tags, |keys| {
            self.finish_invalidations(keys, self.levels.main_store().tokens(keys, TokenAction::Replace))
        })
    }

    /// Stores the payload unless the key has a fresh entry.
    pub fn add(&self, key: &Key, payload: &[u8], ttl: Option<Millis>, tags: &[Vec<u8>]) -> Result<bool> {
        self.add_to_filter(&[key])?;
        let attempt = || {
            self.levels.awaiting_replay([key]).check(0)?;
            let writes = [self.new_write(key, payload, ttl, tags)?];
            let mut unusable = Vec::new();
            loop {
                match self.levels.main_store().write(&writes, Condition::NotFresh(&unusable)).remove(0)? {
                    Written::Conflict(existing) => match self.check_entry_tags(existing)? {
                        TagCheck { is_invalidated: true, fingerprint } => unusable = fingerprint,
                        _ => return Ok(false),
                    },
                    written => return Ok(written.is_done()),
                }
            }
        };
        let outcome = attempt();
        if outcome == Ok(true) {
            self.levels.metrics.weigh_value(key.name(), payload.len());
            self.levels.metrics.count(Counter::Writes, 1);
        }
        if outcome != Ok(false) {
            self.levels.invalidate_local(&[key]);
        }
        self.or_false(outcome)
    }

    /// Gives an entry a new TTL, the payload that `change` makes of its own, or both. It keeps its tags, and
    /// never undoes another write. False if there is no entry.
    pub fn rewrite(
        &self,
        key: &Key,
        ttl: Option<Millis>,
        mut change: impl FnMut(&[u8]) -> Result<Vec<u8>>,
    ) -> Result<bool> {
        let store = self.levels.main_store();
        let mut attempt = || loop {
            self.levels.awaiting_replay([key]).check(0)?;
            let Some(raw) = store.read(&[key], true).remove(0)? else { return Ok(false) };
            let Some(hit) = Hit::parse(raw.clone(), Source::Remote, None) else { return Ok(false) };
            let is_invalidated = self.stored_tokens_of([&hit]).invalidate(&hit)?;
            let now = clock::now();
            if is_invalidated || !hit.is_within(self.stale_allowance(), now) {
                return Ok(false);
            }
            let payload = change(hit.payload())?;
            let Lifetime { life, timing } = match ttl {
                None if payload == hit.payload() => return Ok(true),
                None => Lifetime { life: entry::time_left(hit.expires(), now), timing: *hit.timing() },
                ttl => self.policy.for_write(ttl),
            };
            let tags: Vec<_> = hit.tags().collect();
            let names: Vec<_> = tags.iter().map(|(name, _)| name).collect();
            self.tokens(StoreRole::Main, &names, life).into_iter().try_for_each(|state| state.map(drop))?;
            let write = Write { key, entry: entry::encode(&timing, &tags, &payload), life };
            if store.write(&[write], Condition::Holds(raw.bytes())).remove(0)?.is_done() {
                return Ok(true);
            }
        };
        let outcome = attempt();
        self.levels.invalidate_local(&[key]);
        self.levels.metrics.count(Counter::Writes, usize::from(outcome == Ok(true)));
        self.or_false(outcome)
    }

    /// An absent key counts from zero, with `ttl` and `tags`. One that is there keeps its own.
    pub fn increment(&self, key: &Key, by: i64, ttl: Option<Millis>, tags: &[Vec<u8>]) -> Result<i64> {
        self.add_to_filter(&[key])?;
        let attempt = || {
            self.levels.awaiting_replay([key]).check(0)?;
            let zero = self.new_write(key, &[payload::INT, b'0'], ttl, tags)?;
            let mut checked = TagCheck::default();
            loop {
                match self.levels.main_store().increment(&zero, by, &checked)? {
                    Incremented::To(sum) => return Ok(sum),
                    Incremented::Tagged(existing) => checked = self.check_entry_tags(existing)?,
                }
            }
        };
        let outcome = attempt();
        self.levels.invalidate_local(&[key]);
        self.levels.metrics.count(Counter::Writes, usize::from(outcome.is_ok()));
        outcome.map_err(|error| self.levels.tolerate(error).unwrap_or_else(|other| other))
    }

    pub fn clear(&self, key_prefix: &[u8]) -> Result<bool> {
        let prefix = &[&self.levels.prefix, key_prefix].concat();
        if prefix.is_empty() {
            return Err(Error::invalid("A cache with an empty prefix cannot be cleared: every key would go"));
        }
        self.or_false(self.levels.clear(prefix).map(|()| true))
    }

    /// Runs a database write, then deletes the entry, or with a `replacement` stores the payload
    /// that the write returns.
    ///
    /// Of two updates that overlap, either may have reached the database last. So each takes the
    /// key's lease first, stores only if that lease is still there, and otherwise deletes.
    pub fn update(
        &self,
        key: &Key,
        replacement: Option<&LoadOptions>,
        write: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<()> {
        let stored = match replacement {
            Some(options) => self.replace(key, options, write),
            None => write().map(|_| false),
        };
        let deleted = if stored == Ok(true) { Ok(true) } else { self.delete(&[key]) };
        // The write may have made the row, even if it then failed.
        let added = self.add_to_filter(&[key]);
        stored.and(deleted).and(added)
    }

    fn replace(
        &self,
        key: &Key,
        options: &LoadOptions,
        write: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<bool> {
        // With a deadline that has already passed, the lease keeps no reader waiting.
        let terms = LeaseTerms { lock_ttl: 0, is_forced: true, ..self.lease_terms(options) };
        let request = LeaseRequest { key, unusable: &[], takes_over: true };
        let (_, mut leases) = self.acquire(&[request], options, terms, OnFailure::Report)?;
        leases.read_tokens();
        let payload = write()?;
        let exact_ttl = (!payload::is_null(&payload)).then(|| options.ttl.unwrap_or(self.policy.ttl));
        let loaded = Loaded { payload, exact_ttl, ..Loaded::default() };
        Ok(leases.prepare(vec![loaded]).run()? == [Outcome::Stored])
    }

    /// Gives an entry that has just been read a longer life, and its tags too, if `hotTtl` calls for it.
    #[cold]
    pub(super) fn extend_if_hot(&self, key: &Key, hit: &Hit) {
        let now = clock::now();
        let left = hit.fresh_left(now);
        let Some(fresh) = self.policy.extension(hit.timing(), left, clock::unix_now()) else { return };
        if left > 0 && self.is_hot(key) && self.levels.take_turn(key, now) {
            let life = fresh.saturating_add(hit.timing().stale_window);
            self.tokens(StoreRole::Main, &hit.tags().map(|(name, _)| name).collect::<Vec<_>>(), life);
            match self.levels.main_store().extend(key, hit.fingerprint(), life) {
                Ok(()) => self.levels.invalidate_local(&[key]),
                Err(error) => drop(self.levels.tolerate(error)),
            }
        }
    }

    fn new_write<'a>(
        &self,
        key: &'a Key,
        payload: &[u8],
        ttl: Option<Millis>,
        tags: &[Vec<u8>],
    ) -> Result<Write<'a>> {
        // Until such a tag is replayed, an entry would be written with a token that already counts as gone.
        let awaiting_replay = self.levels.awaiting_replay(&self.tag_keys(tags));
        (0..tags.len()).try_for_each(|index| awaiting_replay.check(index))?;
        let Lifetime { life, timing } = self.policy.for_write(ttl);
        Ok(Write { key, entry: entry::encode(&timing, &self.current_tags(tags, life)?, payload), life })
    }

    /// Each tag with its token, made to last for `life`.
    fn current_tags<'a>(&self, tags: &'a [Vec<u8>], life: Millis) -> Result<Vec<(&'a [u8], Token)>> {
        let tokens = tags.iter().zip(self.tokens(StoreRole::Main, tags, life));
        tokens.map(|(name, state)| Ok((&name[..], state?.token))).collect()
    }

    fn or_false(&self, outcome: Result<bool>) -> Result<bool> {
        outcome.or_else(|error| self.report(Some(self.levels.tolerate(error)?)).map(|()| false))
    }

    /// For an entry that the store took for fresh. One that cannot be parsed counts as invalidated.
    fn check_entry_tags(&self, raw: RawEntry) -> Result<TagCheck> {
        let fingerprint = entry::fingerprint(raw.bytes()).to_vec();
        let is_invalidated = match Hit::parse(raw, Source::Remote, None) {
            Some(hit) => self.stored_tokens_of([&hit]).invalidate(&hit)?,
            None => true,
        };
        Ok(TagCheck { fingerprint, is_invalidated })
    }

    /// Tells the filter that these keys exist.
    pub(super) fn add_to_filter(&self, keys: &[&Key]) -> Result<()> {
        let Some(filter) = self.filter.filter(|_| !keys.is_empty()) else { return Ok(()) };
        let added = filter.add(&keys.iter().map(|key| key.name()).collect::<Vec<_>>());
        added.or_else(|error| self.levels.tolerate(error).map(drop))
    }

    /// A full Redis still deletes, and a missing token invalidates its entries too. Only the refused keys go,
    /// as a delete loses an entry's tags, and the time of a tag's invalidation.
    fn finish_invalidations<T>(&self, keys: &[&Key], results: Each<T>) -> Result<bool> {
        let is_refused = |result: &Result<T>| matches!(result, Err(Error::Refused(_)));
        let refused = keys.iter().zip(&results).filter(|(_, result)| is_refused(result));
        let refused: Vec<&Key> = refused.map(|(key, _)| *key).collect();
        let mut deletes = self.levels.main_store().delete(&refused).into_iter();
        let outcome = |result: Result<T>| match is_refused(&result) {
            true => deletes.next().expect("one for each").map(drop),
            false => result.map(drop),
        };
        self.finish_writes(keys, results.into_iter().map(outcome).collect())
    }

    /// Invalidates this host's copies, and has the writes that failed replayed as deletes.
    fn finish_writes<T>(&self, keys: &[&Key], results: Each<T>) -> Result<bool> {
        let failed = keys.iter().zip(results).filter_map(|(key, result)| Some((*key, result.err()?)));
        let (failed, errors): (Vec<&Key>, Vec<Error>) = failed.unzip();
        if !self.conventions.get().keeps_old_value {
            self.levels.delete_eventually(&failed);
        }
        self.levels.invalidate_local(keys);
        self.levels.metrics.count(Counter::Writes, keys.len() - failed.len());
        errors.into_iter().try_for_each(|error| self.or_false(Err(error)).map(drop))?;
        Ok(failed.is_empty())
    }
}
