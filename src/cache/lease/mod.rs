//! The one path of every load: acquire the keys' leases, run the loader, then commit or release.
//!
//! A lease is a mark in the key itself. Any write or delete replaces it, and a commit needs it, so a
//! slow load can never overwrite something newer.

mod held;
mod wait;

use std::rc::Rc;

pub(super) use held::blocked_holder;
pub use held::{Context, abort_abandoned};
pub(super) use wait::Waiter;

use self::held::{Lease, LeaseSet};
use super::entry::{self, Header};
use super::levels::StoreRole;
use super::policy::{Lifetime, LoadFacts};
use super::store::{Condition, Each, LeaseReply, LeaseRequest, LeaseTerms, RawEntry, Write, Written};
use super::tags::{self, TagTokens};
use super::{Cache, payload};
use crate::clock::{self, LONGEST, Millis};
use crate::error::{Error, Result};
use crate::metrics::Counter;
use crate::os;

/// However slow a load was, its waiters need this long to read it from the fallback store.
const LEAST_FALLBACK_LIFE: Millis = 50;

/// What a caller asks for all the keys of a load.
#[derive(Debug, Clone, Default)]
pub struct LoadOptions {
    pub ttl: Option<Millis>,
    pub tags: Vec<Vec<u8>>,
}

/// What a loader made of one key.
#[derive(Debug, Clone, Default)]
pub struct Loaded {
    /// Empty if nothing is to be stored.
    pub payload: Vec<u8>,
    pub exact_ttl: Option<Millis>,
    /// In addition to those of the [`LoadOptions`].
    pub tags: Vec<Vec<u8>>,
}

/// Of committing one key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Outcome {
    Stored,
    /// There was nothing to store.
    Skipped,
    /// A newer write, delete or invalidation won.
    Refused,
    Failed(Error),
}

/// What acquiring does about a key that the main store fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnFailure {
    /// Uses the fallback store, or else grants the load without a lease.
    FallBack,
    Report,
}

/// The leases of one load. Dropping them releases them.
pub(super) struct Leases<'a> {
    cache: &'a Cache,
    set: Rc<LeaseSet>,
    /// From before the load, for each [`StoreRole`].
    tokens: [TagTokens; 2],
    /// In microseconds.
    began: u64,
    is_open: bool,
}

impl Cache {
    pub(super) fn lease_terms(&self) -> LeaseTerms {
        LeaseTerms {
            owner: entry::random_token(),
            lock_ttl: self.policy.lock_ttl.min(LONGEST),
            min_fresh: 0,
            stale_allowance: 0,
            is_forced: false,
            wants_payload: true,
        }
    }

    /// Returns each request's reply with the store that gave it, and the leases that were granted, in order.
    pub(super) fn acquire(
        &self,
        requests: &[LeaseRequest],
        terms: LeaseTerms,
        on_failure: OnFailure,
    ) -> Result<(Each<(LeaseReply, StoreRole)>, Leases<'_>)> {
        let awaiting_replay = self.levels.awaiting_replay(requests.iter().map(|request| request.key));
        let sendable = requests.iter().enumerate().filter(|(index, _)| awaiting_replay.check(*index).is_ok());
        let sendable: Vec<LeaseRequest> = sendable.map(|(_, request)| *request).collect();
        let mut replies = self.levels.main_store().acquire(&sendable, &terms).into_iter();

        let mut leases = Vec::new();
        let resolve = |(index, request): (usize, &LeaseRequest)| {
            let reply = awaiting_replay.check(index).and_then(|()| replies.next().expect("one for each"));
            let (reply, store, max_life) = match reply {
                Ok(reply) => (reply, Some(StoreRole::Main), None),
                Err(error) => match self.levels.tolerate(error)? {
                    failure if on_failure == OnFailure::Report => return Ok(Err(failure)),
                    failure => match self.acquire_in_fallback(request, &terms, &failure) {
                        Some((reply, max_life)) => (reply, Some(StoreRole::Fallback), Some(max_life)),
                        None => (LeaseReply::Granted(terms.owner), None, None),
                    },
                },
            };
            if let LeaseReply::Granted(generation) = reply {
                leases.push(Lease { key: request.key.clone(), generation, store, max_life });
            }
            Ok(Ok((reply, store.unwrap_or(StoreRole::Fallback))))
        };
        // Every reply is resolved before an error returns, so that the guard releases all that was granted.
        let resolved: Vec<Result<_>> = requests.iter().enumerate().map(resolve).collect();
        let takeovers = leases.iter().filter(|lease| lease.generation != terms.owner).count();
        self.levels.metrics.count(Counter::LeaseTakeovers, takeovers);
        let (set, began) = (LeaseSet::new(self.levels, terms.owner, leases), os::monotonic_micros());
        let leases = Leases { cache: self, set, tokens: Default::default(), began, is_open: true };
        Ok((resolved.into_iter().collect::<Result<_>>()?, leases))
    }

    /// Also returns how long the fallback store may keep the value.
    fn acquire_in_fallback(
        &self,
        request: &LeaseRequest,
        terms: &LeaseTerms,
        failure: &Error,
    ) -> Option<(LeaseReply, Millis)> {
        let max_life = self.levels.enable_fallback(failure).filter(|max_life| *max_life > 0)?;
        let acquire = |request| self.levels.store(StoreRole::Fallback).acquire(&[request], terms).pop()?.ok();
        let reply = match acquire(*request)? {
            LeaseReply::Hit(raw) if outlasts(&raw, max_life) => {
                acquire(LeaseRequest { unusable: entry::fingerprint(raw.bytes()), ..*request })?
            }
            reply => reply,
        };
        Some((reply, max_life))
    }
}

/// Whether the fallback store's entry is from an earlier failure, which allowed a longer life than `limit`.
fn outlasts(raw: &RawEntry, limit: Millis) -> bool {
    let written = Header::parse(raw.bytes()).map_or(0, |header| header.timing.written);
    let (age, limit) = (clock::unix_now().saturating_sub(written), limit.max(LEAST_FALLBACK_LIFE));
    age > limit || raw.expires.saturating_sub(clock::now()) > limit
}

impl Leases<'_> {
    /// Reads the tags' tokens, and then runs the loader with the leases registered as `context`'s.
    pub fn load<T>(
        &mut self,
        options: &LoadOptions,
        context: Context,
        loader: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let metrics = self.cache.levels.metrics;
        self.read_tokens(options);
        metrics.count(Counter::Loads, 1);
        let loaded = self.set.register(context).and_then(|()| loader());
        let first = self.set.leases.first().map_or(&[][..], |lease| lease.key.name());
        metrics.time_load(first, os::monotonic_micros() - self.began);
        self.set.unregister();
        loaded.inspect_err(|_| metrics.count(Counter::LoadErrors, 1))
    }

    /// Starts the load: a tag that is invalidated from now on makes the commit fail.
    pub fn read_tokens(&mut self, options: &LoadOptions) {
        let policy = &self.cache.policy;
        let life = policy.longest_life(options.ttl.unwrap_or(policy.ttl));
        let life = life.saturating_add(policy.lock_ttl.min(LONGEST));
        for role in StoreRole::BOTH {
            if !options.tags.is_empty() && self.set.in_store(role).next().is_some() {
                self.tokens[role as usize] = TagTokens::before_load(self.cache, role, &options.tags, life);
            }
        }
        self.began = os::monotonic_micros();
    }

    /// Stores what was loaded for each lease, in order, and releases the leases of the rest.
    pub fn commit(mut self, options: &LoadOptions, mut loaded: Vec<Loaded>) -> Result<Vec<Outcome>> {
        for loaded in loaded.iter_mut().filter(|loaded| !loaded.tags.is_empty() || !options.tags.is_empty()) {
            loaded.tags = tags::distinct(loaded.tags.drain(..).chain(options.tags.iter().cloned()));
        }
        let levels = self.cache.levels;
        let mut outcomes = vec![Outcome::Skipped; loaded.len()];
        let mut needs_release = vec![true; self.set.leases.len()];
        for role in StoreRole::BOTH {
            let (indices, writes) = self.writes(role, options, &loaded, &mut outcomes);
            if writes.is_empty() {
                continue;
            }
            let generations: Vec<_> =
                indices.iter().map(|&index| self.set.leases[index].generation).collect();
            let results = levels.store(role).write(&writes, Condition::Leased(&generations));
            if role == StoreRole::Main {
                levels.invalidate_local(&writes.iter().map(|write| write.key).collect::<Vec<_>>());
            }
            for (index, result) in indices.into_iter().zip(results) {
                // After no answer, a release would only wait for the same dead server again.
                needs_release[index] = !matches!(result, Ok(_) | Err(Error::Unreachable(_)));
                outcomes[index] = match result {
                    Ok(Written::Done) => Outcome::Stored,
                    Ok(_) => Outcome::Refused,
                    Err(error) => Outcome::Failed(levels.tolerate(error)?),
                };
            }
        }
        let refused = outcomes.iter().filter(|outcome| **outcome == Outcome::Refused).count();
        levels.metrics.count(Counter::RefusedWrites, refused);
        self.is_open = false;
        self.set.release(0, |index| needs_release[index]);
        Ok(outcomes)
    }

    /// A key that has an old entry is then paused: callers that accept that entry do not load for `pause`.
    pub fn release(mut self, pause: Millis) {
        self.is_open = false;
        self.set.release(pause, |_| true);
    }

    /// The writes for the leases in one store, with their indices. A value with an invalidated tag has
    /// none, and its outcome is set here.
    fn writes(
        &self,
        role: StoreRole,
        options: &LoadOptions,
        loaded: &[Loaded],
        outcomes: &mut [Outcome],
    ) -> (Vec<usize>, Vec<Write<'_>>) {
        let (load_time, written) = ((os::monotonic_micros() - self.began).div_ceil(1000), clock::unix_now());
        let lifetime = |lease: &Lease, loaded: &Loaded| {
            let lifetime = self.cache.policy.for_load(&LoadFacts {
                ttl: options.ttl.unwrap_or(self.cache.policy.ttl),
                exact_ttl: loaded.exact_ttl,
                is_null: payload::is_null(&loaded.payload),
                is_hot: self.cache.is_hot(&lease.key),
                load_time,
                written,
            })?;
            let limit = lease.max_life.map(|limit| limit.saturating_sub(load_time).max(LEAST_FALLBACK_LIFE));
            Some(limit.map_or(lifetime, |limit| lifetime.for_fallback_store(limit)))
        };
        let storable = self.set.in_store(role).filter(|(index, _)| !loaded[*index].payload.is_empty());
        let storable: Vec<_> =
            storable.map(|(index, lease)| (index, lifetime(lease, &loaded[index]))).collect();

        let kept = storable.iter().filter_map(|&(index, lifetime)| Some((&loaded[index], lifetime?.life)));
        let tagged = kept.filter(|(loaded, _)| !loaded.tags.is_empty());
        let tags = tagged.clone().flat_map(|(loaded, _)| loaded.tags.iter().map(Vec::as_slice)).collect();
        let life = tagged.map(|(_, life)| life).max().unwrap_or(0);
        let tokens = self.tokens[role as usize].after_load(self.cache, role, tags, life, self.began);

        let write = |(index, lifetime): (usize, Option<Lifetime>)| {
            let (key, Loaded { payload, tags, .. }) = (&self.set.leases[index].key, &loaded[index]);
            let (entry, life) = match (lifetime, tokens.of(tags)) {
                // A null that is not remembered: the row is gone, so its old value must go too.
                (None, _) => (Vec::new(), 0),
                (Some(Lifetime { life, timing }), Some(tags)) => {
                    self.cache.levels.metrics.weigh_value(key.name(), payload.len());
                    (entry::encode(&timing, &tags, payload), life)
                }
                (Some(_), None) => {
                    outcomes[index] = Outcome::Refused;
                    return None;
                }
            };
            Some((index, Write { key, entry, life }))
        };
        storable.into_iter().filter_map(write).unzip()
    }
}

impl Drop for Leases<'_> {
    fn drop(&mut self) {
        self.set.unregister();
        if self.is_open {
            self.set.release(0, |_| true);
        }
    }
}
