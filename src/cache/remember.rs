//! Read, and load what is missing: for one key or many.

use super::held::{self, Context};
use super::lease::{Claimed, Leases};
use super::policy::is_refresh_due;
use super::read::Lookup;
use super::store::{Claim, Terms};
use super::waiting::Wait;
use super::{Cache, Found, Key, Level, Loaded, Request, entry};
use crate::clock::{self, FOREVER, Millis};
use crate::error::{Error, Result, quoted};
use crate::metrics::{Counter, Read};

/// After a loader has failed, its stale value is served this long before it is tried again.
const PAUSE_AFTER_ERROR: Millis = 1000;

/// The application's side of a `remember`. Keys are named by their index, and start out as null.
pub trait Caller {
    fn context(&self) -> Context;
    /// Makes the entry's value the key's answer. False if it cannot be decoded.
    fn accept(&mut self, index: usize, found: &Found) -> Result<bool>;
    /// Runs the loader, and makes its values the keys' answers.
    fn load(&mut self, indices: &[usize]) -> Result<Vec<Loaded>>;
    /// Comes before each pause for another caller's load of the key.
    fn waits_for(&mut self, index: usize) -> Result<()>;
    /// Logs the loader's exception instead of throwing it. False if it cannot be caught.
    fn forgive(&mut self) -> bool;
    /// Answers with degraded data. False if there is none.
    fn fall_back(&mut self, index: usize) -> Result<bool>;
    /// Arranges for [`Cache::refresh`] to run where nobody waits for it. False if there is no such place.
    fn refresh_later(&mut self, indices: &[usize], min_fresh: Millis) -> Result<bool>;
}

/// A key that has no answer yet.
struct Wanted {
    index: usize,
    /// The fingerprint of an entry that the store would offer, but that is of no use.
    void: Vec<u8>,
}

impl Cache {
    /// `keys` must be distinct.
    pub fn remember(&self, keys: &[&Key], request: &Request, caller: &mut impl Caller) -> Result<()> {
        let lookups = self.look_up(keys, false)?;
        let now = clock::now();
        let (mut wanted, mut due, mut min_fresh) = (Vec::new(), Vec::new(), 0);
        for (index, lookup) in lookups.into_iter().enumerate() {
            match lookup {
                Lookup::RuledOut => self.count_miss(),
                Lookup::Found(found)
                    if found.is_within(self.policy.stale_ttl, now) && caller.accept(index, &found)? =>
                {
                    let fresh_left = self.count_served(keys[index], &found, now);
                    if (fresh_left == 0 || is_refresh_due(found.timing(), fresh_left))
                        && self.take_turn(keys[index], now)
                    {
                        due.push(index);
                        min_fresh = min_fresh.max(found.timing().lead);
                    }
                }
                _ if self.policy.is_complete => {
                    self.count_miss();
                    caller.fall_back(index)?;
                }
                _ => {
                    self.count_miss();
                    wanted.push(Wanted { index, void: Vec::new() });
                }
            }
        }
        self.load_missing(keys, wanted, request, caller)?;
        if !due.is_empty() && !caller.refresh_later(&due, min_fresh)? {
            self.refresh(keys, &due, min_fresh, request, caller)?;
        }
        Ok(())
    }

    /// Reloads those of the keys that still need it and that nobody else is reloading. They have
    /// answers already, so a failure is only logged.
    pub fn refresh(
        &self,
        keys: &[&Key],
        indices: &[usize],
        min_fresh: Millis,
        request: &Request,
        caller: &mut impl Caller,
    ) -> Result<()> {
        let context = caller.context();
        let is_free = |index: &usize| held::blocked_holder(self.levels, keys[*index], context).is_none();
        let indices: Vec<usize> = indices.iter().copied().filter(is_free).collect();
        let claim = |&index: &usize| Claim { key: keys[index], void: &[], is_impatient: false };
        let terms = Terms { min_fresh, stale_allowance: FOREVER, wants_payload: false, ..self.terms() };
        let (claimed, mut leases) =
            self.begin(&indices.iter().map(claim).collect::<Vec<_>>(), terms, true)?;
        let ours = indices.iter().zip(claimed).filter(|(_, claimed)| matches!(claimed, Claimed::Ours));
        let ours: Vec<usize> = ours.map(|(index, _)| *index).collect();
        if ours.is_empty() || !self.may_load()? {
            return Ok(());
        }
        match leases.load(request, context, || caller.load(&ours)) {
            Ok(loaded) => leases.commit(request, loaded).map(drop),
            Err(error) => {
                leases.abort(PAUSE_AFTER_ERROR);
                if error == Error::Thrown && caller.forgive() { Ok(()) } else { Err(error) }
            }
        }
    }

    /// The indices of the keys that still have an entry, fresh or stale. A refresh that was left for
    /// later must not follow a delete: its loader may hold data from before it.
    pub fn still_cached(&self, keys: &[&Key]) -> Result<Vec<usize>> {
        let lookups = self.look_up(keys, false)?;
        Ok((0..keys.len()).filter(|&index| matches!(lookups[index], Lookup::Found(_))).collect())
    }

    /// Never waits while it holds a lease, so two batches cannot block each other.
    fn load_missing(
        &self,
        keys: &[&Key],
        mut wanted: Vec<Wanted>,
        request: &Request,
        caller: &mut impl Caller,
    ) -> Result<()> {
        let mut wait = Wait::new(self);
        while let Some(first) = wanted.first() {
            let seen = wait.look(keys[first.index]);
            let context = caller.context();
            let claims = wanted.iter().map(|wanted| self.claim(keys[wanted.index], &wanted.void, context));
            let terms = Terms { stale_allowance: self.policy.stale_if_error, ..self.terms() };
            let (claimed, leases) = self.begin(&claims.collect::<Result<Vec<_>>>()?, terms, true)?;
            let blocker = match claimed[0] {
                Claimed::Busy { stands_in } => Some((first.index, stands_in)),
                _ => None,
            };
            let (mut ours, mut hits, mut busy) = (Vec::new(), Vec::new(), Vec::new());
            for (wanted, claimed) in wanted.into_iter().zip(claimed) {
                match claimed {
                    Claimed::Ours => ours.push(wanted.index),
                    Claimed::Hit { stored, stands_in } => {
                        if wait.has_begun() && !stands_in {
                            self.levels.table.wake(&self.levels.signal_key(keys[wanted.index], false));
                        }
                        // Bare values all have the same header, so only the whole tells them apart.
                        let whole = stored.entry();
                        let void =
                            if self.levels.is_bare { whole } else { entry::fingerprint(whole) }.to_vec();
                        let level = if stands_in { Level::StandIn } else { Level::Remote };
                        hits.push((Wanted { void, ..wanted }, Found::parse(stored, level, None)));
                    }
                    Claimed::Busy { .. } | Claimed::Failed(_) => busy.push(wanted),
                }
            }
            let is_stuck = ours.is_empty() && hits.is_empty();
            if !ours.is_empty() {
                self.load_leased(keys, &ours, leases, request, caller)?;
            }
            wanted = self.accept_hits(hits, caller)?;
            wanted.append(&mut busy);
            if let Some((index, stands_in)) = blocker.filter(|_| is_stuck) {
                caller.waits_for(index)?;
                wait.for_key(keys[index], seen, stands_in)?;
            }
        }
        Ok(())
    }

    fn claim<'a>(&self, key: &'a Key, void: &'a [u8], context: Context) -> Result<Claim<'a>> {
        match held::blocked_holder(self.levels, key, context) {
            Some(holder) if holder == context => {
                Err(Error::Recursion(format!("The loader of {} asked for that same key", quoted(key.name()))))
            }
            // A suspended Fiber cannot finish its load while this thread waits for it.
            holder => Ok(Claim { key, void, is_impatient: holder.is_some() }),
        }
    }

    /// Returns the keys whose entries turn out to be of no use.
    fn accept_hits(
        &self,
        mut hits: Vec<(Wanted, Option<Found>)>,
        caller: &mut impl Caller,
    ) -> Result<Vec<Wanted>> {
        let entries = hits.iter_mut().filter_map(|(_, found)| found.as_mut());
        let mut verdicts = self.check_tokens(entries.collect())?.into_iter();
        let (now, mut unusable) = (clock::now(), Vec::new());
        for (wanted, found) in hits {
            match found {
                Some(found) if verdicts.next() == Some(true) && caller.accept(wanted.index, &found)? => {
                    self.count_oddities(&found, now);
                }
                _ => unusable.push(wanted),
            }
        }
        Ok(unusable)
    }

    fn load_leased(
        &self,
        keys: &[&Key],
        ours: &[usize],
        mut leases: Leases,
        request: &Request,
        caller: &mut impl Caller,
    ) -> Result<()> {
        if !self.may_load()? {
            leases.abort(0);
            for index in self.serve_stale(keys, ours, FOREVER, caller)? {
                if !caller.fall_back(index)? {
                    let key = quoted(keys[index].name());
                    return Err(Error::Overload(format!("Loading {key} would exceed maxLoadsPerSecond")));
                }
            }
            return Ok(());
        }
        match leases.load(request, caller.context(), || caller.load(ours)) {
            Ok(loaded) => leases.commit(request, loaded).map(drop),
            Err(Error::Thrown) if self.policy.stale_if_error > 0 => {
                leases.abort(PAUSE_AFTER_ERROR);
                let allowance = self.policy.stale_if_error;
                let is_covered = self.serve_stale(keys, ours, allowance, caller)?.is_empty();
                if is_covered && caller.forgive() { Ok(()) } else { Err(Error::Thrown) }
            }
            Err(error) => Err(error),
        }
    }

    /// Reads the entries anew, as they may have been deleted since. Returns the keys that have none.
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
                Lookup::Found(found)
                    if found.is_within(allowance, now) && caller.accept(index, &found)? =>
                {
                    self.count_oddities(&found, now);
                }
                _ => unanswered.push(index),
            }
        }
        Ok(unanswered)
    }

    /// Returns how long the entry is still fresh.
    fn count_served(&self, key: &Key, found: &Found, now: Millis) -> Millis {
        self.count_hit(key, found);
        if !found.is_within(0, now) {
            self.reads.count(Read::StaleServe);
        }
        found.fresh_left(now)
    }

    /// For an entry that answers a read which has been counted as a miss.
    fn count_oddities(&self, found: &Found, now: Millis) {
        if !found.is_within(0, now) {
            self.reads.count(Read::StaleServe);
        }
        if found.level == Level::StandIn {
            self.reads.count(Read::OutageServe);
        }
    }

    fn may_load(&self) -> Result<bool> {
        let may_load = self.limiter.map_or(Ok(true), |limiter| limiter.try_take(1))?;
        self.levels.metrics.count(Counter::LoadsShed, usize::from(!may_load));
        Ok(may_load)
    }
}
