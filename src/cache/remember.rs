//! Read-through, for one key or many: serve what is cached, load what is missing, refresh what is due.

use super::hit::Source;
use super::lease::{self, Leases, OnFailure, Waiter};
use super::levels::StoreRole;
use super::policy::is_refresh_due;
use super::read::Lookup;
use super::store::{LeaseReply, LeaseRequest, LeaseTerms};
use super::{Cache, Context, Hit, Key, LoadOptions, Loaded, Loader, entry};
use crate::clock::{self, FOREVER, Millis};
use crate::error::{Error, Result, quoted};
use crate::metrics::{Counter, Read};

/// After a loader has failed, its stale value is served this long before it is tried again.
const PAUSE_AFTER_ERROR: Millis = 1000;

/// The application's side of a `remember`. Keys start out as null, and a load makes its values their answers.
pub trait Caller: Loader {
    /// Makes the entry's value the key's answer. False if it cannot be decoded.
    fn accept(&mut self, index: usize, hit: &Hit) -> Result<bool>;
    /// Comes before each pause for another caller's load of the key.
    fn waits_for(&mut self, index: usize) -> Result<()>;
    /// Logs the loader's exception instead of throwing it. False if it cannot be caught.
    fn log_exception(&mut self) -> bool;
    /// Answers with the result of the `fallback` option. False if there is none.
    fn fall_back(&mut self, index: usize) -> Result<bool>;
    /// Arranges for [`Cache::refresh`] to run where nobody waits for it. False if there is no such place.
    fn refresh_later(&mut self, indices: &[usize], min_fresh: Millis) -> Result<bool>;
}

/// A key that has no answer yet.
struct MissingKey {
    index: usize,
    /// See [`LeaseRequest::unusable`].
    unusable: Vec<u8>,
}

impl Cache {
    /// `keys` must be distinct.
    pub fn remember(&self, keys: &[&Key], options: &LoadOptions, caller: &mut impl Caller) -> Result<()> {
        let lookups = self.look_up(keys, false)?;
        let (now, stale_ttl) = (clock::now(), options.stale_ttl.unwrap_or(self.policy.stale_ttl));
        let (mut missing, mut due, mut min_fresh) = (Vec::new(), Vec::new(), 0);
        for (index, lookup) in lookups.into_iter().enumerate() {
            match lookup {
                Lookup::RuledOut => self.count_miss(),
                Lookup::Hit(hit) if hit.is_within(stale_ttl, now) && caller.accept(index, &hit)? => {
                    self.count_hit(keys[index], &hit);
                    let fresh_left = hit.fresh_left(now);
                    if fresh_left == 0 {
                        self.reads.count(Read::StaleServe);
                    }
                    if (fresh_left == 0 || is_refresh_due(hit.timing(), fresh_left))
                        && self.levels.take_turn(keys[index], now)
                    {
                        due.push(index);
                        min_fresh = min_fresh.max(hit.timing().refresh_window);
                    }
                }
                _ if self.policy.is_complete => {
                    self.count_miss();
                    caller.fall_back(index)?;
                }
                _ => {
                    self.count_miss();
                    missing.push(MissingKey { index, unusable: Vec::new() });
                }
            }
        }
        self.load_missing(keys, missing, options, caller)?;
        if !due.is_empty() && !caller.refresh_later(&due, min_fresh)? {
            self.refresh(keys, &due, min_fresh, options, caller)?;
        }
        Ok(())
    }

    /// Reloads those of the keys that still need it and that nobody else is reloading. The caller has
    /// their old values, which the new ones replace, so a failure is only logged.
    pub fn refresh(
        &self,
        keys: &[&Key],
        indices: &[usize],
        min_fresh: Millis,
        options: &LoadOptions,
        caller: &mut impl Caller,
    ) -> Result<()> {
        let context = caller.context();
        let is_free = |index: &usize| lease::blocked_holder(&self.levels, keys[*index], context).is_none();
        let indices: Vec<usize> = indices.iter().copied().filter(is_free).collect();
        let request = |&index: &usize| LeaseRequest { key: keys[index], unusable: &[], takes_over: false };
        let requests: Vec<_> = indices.iter().map(request).collect();
        let terms = LeaseTerms {
            min_fresh,
            stale_allowance: FOREVER,
            wants_payload: false,
            ..self.lease_terms(options)
        };
        let (replies, mut leases) = self.acquire(&requests, options, terms, OnFailure::FallBack)?;
        let granted = indices
            .iter()
            .zip(replies)
            .filter(|(_, reply)| matches!(reply, Ok((LeaseReply::Granted(..), _))));
        let granted: Vec<usize> = granted.map(|(index, _)| *index).collect();
        if granted.is_empty() || !self.may_load()? {
            return Ok(());
        }
        match leases.load(caller, &granted) {
            Ok(loaded) => commit(leases, loaded),
            Err(error) => {
                leases.release(PAUSE_AFTER_ERROR);
                if error == Error::Thrown && caller.log_exception() { Ok(()) } else { Err(error) }
            }
        }
    }

    /// The indices of the keys that still have an entry, fresh or stale. A refresh that was left for
    /// later must not follow a delete: its loader may hold data from before it.
    pub fn still_cached(&self, keys: &[&Key]) -> Result<Vec<usize>> {
        let lookups = self.look_up(keys, false)?;
        Ok((0..keys.len()).filter(|&index| matches!(lookups[index], Lookup::Hit(_))).collect())
    }

    /// Each round asks for the leases of the keys that are left, loads those that it gets, and waits only
    /// if all were busy. It never waits while it holds a lease, so two batches cannot block each other.
    fn load_missing(
        &self,
        keys: &[&Key],
        mut missing: Vec<MissingKey>,
        options: &LoadOptions,
        caller: &mut impl Caller,
    ) -> Result<()> {
        if missing.is_empty() {
            return Ok(());
        }
        self.load_reentered(keys, &mut missing, options, caller)?;
        let mut waiter = Waiter::new(self, options);
        while let Some(first) = missing.first().map(|first| first.index) {
            let (seen, context) = (waiter.changes_of(keys[first]), caller.context());
            let requests =
                missing.iter().map(|key| self.lease_request(keys[key.index], &key.unusable, context));
            let terms =
                LeaseTerms { stale_allowance: self.policy.stale_if_error, ..self.lease_terms(options) };
            let (replies, leases) =
                self.acquire(&requests.collect::<Result<Vec<_>>>()?, options, terms, OnFailure::FallBack)?;
            let first_leased_in = match replies[0] {
                Ok((LeaseReply::Busy | LeaseReply::Granted(..), role)) => Some(role),
                _ => None,
            };
            let (mut granted, mut hits, mut busy) = (Vec::new(), Vec::new(), Vec::new());
            for (key, reply) in missing.into_iter().zip(replies) {
                match reply {
                    Ok((LeaseReply::Granted(..), _)) => granted.push(key.index),
                    Ok((LeaseReply::Hit(raw), role)) => {
                        // This caller may have polled for all the host's waiters, so it wakes the others.
                        if waiter.has_waited() && role == StoreRole::Main {
                            self.levels.table.wake(&self.levels.wait_key(keys[key.index], role));
                        }
                        let unusable = entry::fingerprint(raw.bytes()).to_vec();
                        let source = if role == StoreRole::Main { Source::Remote } else { Source::Outage };
                        hits.push((MissingKey { unusable, ..key }, Hit::parse(raw, source, None)));
                    }
                    Ok((LeaseReply::Busy, _)) | Err(_) => busy.push(key),
                }
            }
            let are_all_busy = granted.is_empty() && hits.is_empty();
            if !are_all_busy {
                waiter.leave_queue(first_leased_in)?;
            }
            if !granted.is_empty() {
                self.load_leased(keys, &granted, leases, caller)?;
            }
            missing = self.accept_hits(hits, caller)?;
            missing.append(&mut busy);
            if let Some(role) = first_leased_in.filter(|_| are_all_busy) {
                caller.waits_for(first)?;
                waiter.wait(keys[first], seen, role)?;
            }
        }
        Ok(())
    }

    /// Takes out and loads the keys that a reentrant outer load has leased. That one stores its own values.
    #[inline(never)]
    fn load_reentered(
        &self,
        keys: &[&Key],
        missing: &mut Vec<MissingKey>,
        options: &LoadOptions,
        caller: &mut impl Caller,
    ) -> Result<()> {
        let context = caller.context();
        let reentered =
            missing.extract_if(.., |key| lease::is_reentry(&self.levels, keys[key.index], context));
        let indices: Vec<usize> = reentered.map(|key| key.index).collect();
        if indices.is_empty() {
            return Ok(());
        }
        let leases = self.without_leases(indices.iter().map(|&index| keys[index]), options);
        self.load_leased(keys, &indices, leases, caller)
    }

    fn lease_request<'a>(
        &self,
        key: &'a Key,
        unusable: &'a [u8],
        context: Context,
    ) -> Result<LeaseRequest<'a>> {
        match lease::blocked_holder(&self.levels, key, context) {
            Some(holder) if holder == context => {
                Err(Error::Recursion(format!("The loader of {} asked for that same key", quoted(key.name()))))
            }
            // A suspended Fiber cannot finish its load while this thread waits for it.
            holder => Ok(LeaseRequest { key, unusable, takes_over: holder.is_some() }),
        }
    }

    /// Returns the keys whose entries have an invalidated tag or cannot be decoded.
    #[inline(never)]
    fn accept_hits(
        &self,
        mut hits: Vec<(MissingKey, Option<Hit>)>,
        caller: &mut impl Caller,
    ) -> Result<Vec<MissingKey>> {
        let parsed = hits.iter_mut().enumerate().filter_map(|(at, (_, hit))| Some((at, hit.as_mut()?)));
        for at in self.find_invalidated(parsed)? {
            hits[at].1 = None;
        }
        let (now, mut missing) = (clock::now(), Vec::new());
        for (key, hit) in hits {
            match hit {
                Some(hit) if caller.accept(key.index, &hit)? => self.count_late_hit(&hit, now),
                _ => missing.push(key),
            }
        }
        Ok(missing)
    }

    fn load_leased(
        &self,
        keys: &[&Key],
        granted: &[usize],
        mut leases: Leases,
        caller: &mut impl Caller,
    ) -> Result<()> {
        if !self.may_load()? {
            leases.release(0);
            for index in self.serve_stale(keys, granted, FOREVER, caller)? {
                if !caller.fall_back(index)? {
                    let key = quoted(keys[index].name());
                    return Err(Error::Overload(format!("Loading {key} would exceed maxLoadsPerSecond")));
                }
            }
            return Ok(());
        }
        match leases.load(caller, granted) {
            Ok(loaded) => commit(leases, loaded),
            Err(Error::Thrown) if self.policy.stale_if_error > 0 => {
                leases.release(PAUSE_AFTER_ERROR);
                let allowance = self.policy.stale_if_error;
                let are_all_served = self.serve_stale(keys, granted, allowance, caller)?.is_empty();
                if are_all_served && caller.log_exception() { Ok(()) } else { Err(Error::Thrown) }
            }
            Err(error) => Err(error),
        }
    }

    /// Reads the entries again, as they may have been deleted since. Returns the keys that have none.
    #[inline(never)]
    fn serve_stale(
        &self,
        keys: &[&Key],
        indices: &[usize],
        allowance: Millis,
        caller: &mut impl Caller,
    ) -> Result<Vec<usize>> {
        let lookups = self.look_up(&indices.iter().map(|&index| keys[index]).collect::<Vec<_>>(), false)?;
        let (now, mut unanswered) = (clock::now(), Vec::new());
        for (&index, lookup) in indices.iter().zip(lookups) {
            match lookup {
                Lookup::Hit(hit) if hit.is_within(allowance, now) && caller.accept(index, &hit)? => {
                    self.count_late_hit(&hit, now);
                }
                _ => unanswered.push(index),
            }
        }
        Ok(unanswered)
    }

    /// Counts an entry that was served to a read which has already been counted as a miss.
    fn count_late_hit(&self, hit: &Hit, now: Millis) {
        self.count_if_warmed(hit);
        if !hit.is_within(0, now) {
            self.reads.count(Read::StaleServe);
        }
        if hit.is_outage_serve() {
            self.reads.count(Read::OutageServe);
        }
    }

    fn may_load(&self) -> Result<bool> {
        let may_load =
            self.max_loads_per_second.map_or(Ok(true), |rate| self.levels.load_limiter(rate)?.try_take(1))?;
        self.levels.metrics.count(Counter::LoadsShed, usize::from(!may_load));
        Ok(may_load)
    }
}

/// Not inlined, like the other steps around a load: their locals would be on the stack once for each nested loader.
#[inline(never)]
fn commit(leases: Leases, loaded: Vec<Loaded>) -> Result<()> {
    leases.prepare(loaded).run().map(drop)
}
