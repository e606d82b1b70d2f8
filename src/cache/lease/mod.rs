//! The one path of every load: acquire the keys' leases, run the loader, then commit or release.
//!
//! A lease is a mark in the key itself. Any write or delete replaces it, and a commit needs it, so a
//! slow load can never overwrite something newer.

mod commit;
mod held;
mod load;
mod renew;
mod wait;

pub(super) use commit::Commit;
pub use commit::Outcome;
pub use held::{Context, abort_abandoned, allow_reentry};
pub(super) use held::{blocked_holder, is_reentry};
pub(super) use load::Leases;
pub use load::{Loaded, Loader, Tags};
pub(super) use wait::Waiter;

use std::sync::Arc;

use self::held::{Lease, OpenLeases};
use self::load::LEAST_FALLBACK_LIFE;
use super::entry::{self, Header};
use super::hit::Source;
use super::levels::StoreRole;
use super::store::{Each, LeaseReply, LeaseRequest, LeaseTerms, RawEntry};
use super::{Cache, Hit, Key, LoadOptions};
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::metrics::Counter;

/// What acquiring does about a key that the main store fails.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum OnFailure {
    /// Uses the fallback store, or else grants the load without a lease.
    FallBack,
    Report,
}

impl Cache {
    pub(super) fn lease_terms(&self, options: &LoadOptions) -> LeaseTerms {
        LeaseTerms {
            owner: entry::random_token(),
            lock_ttl: self.policy.with(options).lease_time(),
            min_fresh: 0,
            stale_allowance: 0,
            is_forced: false,
            wants_payload: true,
        }
    }

    /// Returns each request's reply with the store that gave it, and the leases that were granted, in order.
    pub(super) fn acquire<'a>(
        &'a self,
        requests: &[LeaseRequest],
        options: &'a LoadOptions,
        terms: LeaseTerms,
        on_failure: OnFailure,
    ) -> Result<(Each<(LeaseReply, StoreRole)>, Leases<'a>)> {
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
                        None => (LeaseReply::Granted(terms.owner, None), None, None),
                    },
                },
            };
            if let LeaseReply::Granted(generation, ref old) = reply {
                let old = old.clone().and_then(|old| Hit::parse(old, Source::Remote, None));
                let old_tags = old.iter().flat_map(Hit::tags).map(|(name, _)| name.to_vec()).collect();
                let usable = old.filter(|_| request.unusable.is_empty());
                let old_fresh_left = usable.map_or(0, |old| old.fresh_left(clock::now()));
                leases.push(Lease {
                    key: request.key.clone(),
                    generation,
                    store,
                    max_life,
                    old_tags,
                    old_fresh_left,
                });
            }
            Ok(Ok((reply, store.unwrap_or(StoreRole::Fallback))))
        };
        // Every reply is resolved before an error returns, so that the guard releases all that was granted.
        let resolved: Vec<Result<_>> = requests.iter().enumerate().map(resolve).collect();
        let takeovers = leases.iter().filter(|lease| lease.generation != terms.owner).count();
        self.levels.metrics.count(Counter::LeaseTakeovers, takeovers);
        let leases =
            Leases::new(self, options, OpenLeases::new(Arc::clone(&self.levels), terms.owner, leases));
        Ok((resolved.into_iter().collect::<Result<_>>()?, leases))
    }

    /// For a load that nobody waits for, and whose values are not kept.
    pub(super) fn without_leases<'a, 'k>(
        &'a self,
        keys: impl Iterator<Item = &'k Key>,
        options: &'a LoadOptions,
    ) -> Leases<'a> {
        let owner = entry::random_token();
        let unleased = |key: &Key| Lease {
            key: key.clone(),
            generation: owner,
            store: None,
            max_life: None,
            old_tags: Vec::new(),
            old_fresh_left: 0,
        };
        Leases::new(
            self,
            options,
            OpenLeases::new(Arc::clone(&self.levels), owner, keys.map(unleased).collect()),
        )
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
