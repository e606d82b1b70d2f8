//! The write path. Each write beats the loads that began before it.

use super::entry::{self, Token};
use super::lease::Request;
use super::policy::Lifetime;
use super::store::{Claim, Each, Incremented, Stored, Terms, Verdict, Write};
use super::{Cache, Found, Key, Level, Loaded, Outcome, payload};
use crate::clock::Millis;
use crate::error::{Error, Result};
use crate::metrics::Counter;

impl Cache {
    /// Stores payloads for `ttl` exactly. False unless all were stored.
    pub fn set(&self, values: &[(Key, Vec<u8>)], ttl: Option<Millis>, tags: &[Vec<u8>]) -> Result<bool> {
        let Lifetime { life, timing } = self.policy.for_write(ttl);
        let keys: Vec<&Key> = values.iter().map(|(key, _)| key).collect();
        self.admit(&keys)?;
        values.iter().for_each(|(key, payload)| self.levels.metrics.weigh_value(key.name(), payload.len()));
        let names: Vec<&[u8]> = tags.iter().map(Vec::as_slice).collect();
        let tokens = self.tokens(self.levels.store(), &names, life).into_iter().zip(names);
        let tags: Result<Vec<(&[u8], Token)>> =
            tokens.map(|(state, name)| Ok((name, state?.token))).collect();
        let results = match tags {
            Ok(tags) => {
                let writes = values.iter().map(|(key, payload)| Write {
                    key,
                    entry: entry::encode(&timing, &tags, payload),
                    life,
                });
                self.levels.store().write(&writes.collect::<Vec<_>>())
            }
            Err(error) => vec![Err(error); keys.len()],
        };
        self.settle_writes(&keys, results)
    }

    pub fn delete(&self, keys: &[&Key]) -> Result<bool> {
        self.settle_writes(keys, self.levels.store().delete(keys))
    }

    pub fn add(&self, key: &Key, payload: &[u8], ttl: Option<Millis>) -> Result<bool> {
        self.admit(&[key])?;
        let write = self.untagged_write(key, payload, ttl);
        let attempt = || {
            self.levels.awaiting_replay([key]).check(0)?;
            let mut void = Vec::new();
            while let Some(existing) = self.levels.store().add(&write, &void)? {
                match self.verdict(existing)? {
                    Verdict { is_void: true, fingerprint } => void = fingerprint,
                    _ => return Ok(false),
                }
            }
            Ok(true)
        };
        let outcome = attempt();
        if outcome == Ok(true) {
            self.levels.metrics.weigh_value(key.name(), payload.len());
            self.levels.metrics.count(Counter::Writes, 1);
        }
        if outcome != Ok(false) {
            self.levels.wrote(&[key]);
        }
        outcome.or_else(|error| self.levels.survive(error).map(|_| false))
    }

    /// An absent key counts from zero, with the cache's TTL. One that is there keeps its own.
    pub fn increment(&self, key: &Key, by: i64) -> Result<i64> {
        self.admit(&[key])?;
        let zero = self.untagged_write(key, &[payload::INT, b'0'], None);
        let attempt = || {
            self.levels.awaiting_replay([key]).check(0)?;
            let mut verdict = Verdict::default();
            loop {
                match self.levels.store().increment(&zero, by, &verdict)? {
                    Incremented::To(sum) => return Ok(sum),
                    Incremented::Tagged(existing) => verdict = self.verdict(existing)?,
                }
            }
        };
        let outcome = attempt();
        self.levels.wrote(&[key]);
        self.levels.metrics.count(Counter::Writes, usize::from(outcome.is_ok()));
        outcome.map_err(|error| self.levels.survive(error).unwrap_or_else(|other| other))
    }

    pub fn clear(&self, key_prefix: &[u8]) -> Result<bool> {
        let prefix = &[&self.levels.prefix, key_prefix].concat();
        if prefix.is_empty() {
            return Err(Error::invalid("A cache with an empty prefix cannot be cleared: every key would go"));
        }
        let outcome = self.levels.store().clear(prefix);
        self.levels.cleared(prefix);
        outcome.map(|()| true).or_else(|error| self.levels.survive(error).map(|_| false))
    }

    /// Runs a database write, then deletes the entry, or with a `replacement` stores the payload
    /// that the write returns.
    ///
    /// Of two updates that overlap, either may have reached the database last. So each marks the
    /// key first, stores only if its mark is still there, and otherwise deletes.
    pub fn update(
        &self,
        key: &Key,
        replacement: Option<&Request>,
        write: impl FnOnce() -> Result<Vec<u8>>,
    ) -> Result<()> {
        let stored = match replacement {
            Some(request) => self.replace(key, request, write),
            None => write().map(|_| false),
        };
        let deleted = if stored == Ok(true) { Ok(true) } else { self.delete(&[key]) };
        // The write may have made the row, even if it then failed.
        let admitted = self.admit(&[key]);
        stored.and(deleted).and(admitted)
    }

    fn replace(&self, key: &Key, request: &Request, write: impl FnOnce() -> Result<Vec<u8>>) -> Result<bool> {
        // With a deadline that has already passed, the mark keeps no reader waiting.
        let terms = Terms { lock_ttl: 0, is_forced: true, ..self.terms() };
        let mut leases = self.begin(&[Claim { key, void: &[], is_impatient: true }], terms, false)?.1;
        leases.capture_tags(request);
        let payload = write()?;
        let exact_ttl = (!payload::is_null(&payload)).then(|| request.ttl.unwrap_or(self.policy.ttl));
        let loaded = Loaded { payload, exact_ttl, tags: Vec::new() };
        Ok(leases.commit(request, vec![loaded])? == [Outcome::Stored])
    }

    fn untagged_write<'a>(&self, key: &'a Key, payload: &[u8], ttl: Option<Millis>) -> Write<'a> {
        let Lifetime { life, timing } = self.policy.for_write(ttl);
        Write { key, entry: entry::encode(&timing, &[], payload), life }
    }

    /// Whether an entry that the store took for fresh is void after all.
    pub(super) fn verdict(&self, stored: Stored) -> Result<Verdict> {
        let fingerprint = entry::fingerprint(stored.entry()).to_vec();
        let is_void = match Found::parse(stored, Level::Remote, None) {
            Some(mut found) => self.check_tokens(vec![&mut found])? == [false],
            None => true,
        };
        Ok(Verdict { fingerprint, is_void })
    }

    /// Tells the filter that these keys exist.
    pub fn admit(&self, keys: &[&Key]) -> Result<()> {
        let Some(filter) = self.filter.filter(|_| !keys.is_empty()) else { return Ok(()) };
        let added = filter.add(&keys.iter().map(|key| key.name()).collect::<Vec<_>>());
        added.or_else(|error| self.levels.survive(error).map(drop))
    }

    /// Invalidates this host's copies, and has the writes that failed replayed as deletes.
    pub(super) fn settle_writes(&self, keys: &[&Key], results: Each<()>) -> Result<bool> {
        let failed = keys.iter().zip(results).filter_map(|(key, result)| Some((*key, result.err()?)));
        let (failed, errors): (Vec<&Key>, Vec<Error>) = failed.unzip();
        self.levels.forget_later(&failed);
        self.levels.wrote(keys);
        self.levels.metrics.count(Counter::Writes, keys.len() - failed.len());
        errors.into_iter().try_for_each(|error| self.levels.survive(error).map(drop))?;
        Ok(failed.is_empty())
    }
}
