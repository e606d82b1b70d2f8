//! Loads ahead of demand. They never wait for another load, and never use the fallback store.

use std::sync::Arc;

use super::hit::Source;
use super::lease::{Commit, Leases, OnFailure};
use super::store::{LeaseReply, LeaseRequest, LeaseTerms};
use super::{Cache, Hit, Key, LoadOptions, Loader, Outcome, payload};
use crate::clock::Millis;
use crate::earnings::RowWriter;
use crate::error::Result;

/// Which keys to load.
#[derive(Debug, Clone, Copy, Default)]
pub struct WarmOptions {
    /// Skip the keys that are fresh for longer than this.
    pub min_fresh: Millis,
    /// Load every key, even one that is fresh or being loaded.
    pub is_forced: bool,
    /// Also load the keys that another caller is loading. The first to finish stores.
    pub takes_over: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Warmed {
    pub outcome: Outcome,
    pub is_null: bool,
}

/// A batch that has been loaded, and still has to be committed. Any thread can do that.
pub struct WarmBatch {
    results: Vec<Warmed>,
    /// With the indices of its keys.
    commit: Option<(Commit, Vec<usize>)>,
    row: Option<Arc<RowWriter>>,
}

impl WarmBatch {
    /// How many of its keys hold a lease.
    pub fn leased(&self) -> usize {
        self.commit.as_ref().map_or(0, |(_, indices)| indices.len())
    }

    /// Calls `before_write` when all else is ready.
    pub fn commit(mut self, before_write: impl FnOnce()) -> Vec<Warmed> {
        self.run_commit(before_write);
        self.results
    }

    pub fn failure(&self) -> Option<&Outcome> {
        self.results
            .iter()
            .map(|result| &result.outcome)
            .find(|outcome| matches!(outcome, Outcome::Failed(_)))
    }

    fn run_commit(&mut self, before_write: impl FnOnce()) {
        if let Some((mut commit, indices)) = self.commit.take() {
            self.row.iter().for_each(|row| commit.mark(Arc::clone(row)));
            before_write();
            let outcomes = commit.run().unwrap_or_else(|error| vec![Outcome::Failed(error); indices.len()]);
            indices.iter().zip(outcomes).for_each(|(&index, outcome)| self.results[index].outcome = outcome);
        }
    }

    fn set_outcome(&mut self, indices: impl IntoIterator<Item = usize>, outcome: &Outcome) {
        indices.into_iter().for_each(|index| self.results[index].outcome = outcome.clone());
    }
}

impl Cache {
    /// Loads those of `keys` that need it. `keys` must be distinct. What they earn is counted in `row`.
    ///
    /// An error from the loader is that of each key that it was given.
    pub fn warm(
        &self,
        keys: &[&Key],
        WarmOptions { min_fresh, is_forced, takes_over }: WarmOptions,
        options: &LoadOptions,
        loader: &mut impl Loader,
        row: Option<Arc<RowWriter>>,
    ) -> Result<WarmBatch> {
        let results = vec![Warmed { outcome: Outcome::Skipped, is_null: false }; keys.len()];
        let mut batch = WarmBatch { results, commit: None, row };
        let mut pending: Vec<(usize, Vec<u8>)> = (0..keys.len()).map(|index| (index, Vec::new())).collect();
        // The second pass is for entries that looked fresh to the store, but have an invalidated tag.
        for _ in 0..2 {
            let requests = pending.iter().map(|(index, unusable)| LeaseRequest {
                key: keys[*index],
                unusable,
                takes_over,
            });
            let terms =
                LeaseTerms { min_fresh, is_forced, wants_payload: false, ..self.lease_terms(options) };
            let (replies, leases) =
                self.acquire(&requests.collect::<Vec<_>>(), options, terms, OnFailure::Report)?;
            let (mut granted, mut tagged) = (Vec::with_capacity(pending.len()), Vec::new());
            for (&(index, _), reply) in pending.iter().zip(replies) {
                match reply {
                    Ok((LeaseReply::Granted(..), _)) => granted.push(index),
                    Ok((LeaseReply::Hit(raw), _)) => {
                        let hit = Hit::parse(raw, Source::Remote, None);
                        tagged.extend(hit.filter(Hit::has_tags).map(|hit| (index, hit)));
                    }
                    Ok((LeaseReply::Busy, _)) => {}
                    Err(error) => batch.results[index].outcome = Outcome::Failed(error),
                }
            }
            if !granted.is_empty() {
                match self.load_ahead(keys, &granted, leases, loader, &mut batch.results) {
                    Ok(commit) => batch.commit = Some((commit, granted)),
                    Err(error) => batch.set_outcome(granted, &Outcome::Failed(error)),
                }
            }
            if tagged.is_empty() {
                break;
            }
            batch.run_commit(|| ());
            let tokens = self.stored_tokens_of(tagged.iter().map(|(_, hit)| hit));
            pending.clear();
            for (index, hit) in tagged {
                match tokens.invalidate(&hit) {
                    Ok(true) => pending.push((index, hit.fingerprint().to_vec())),
                    Ok(false) => {}
                    Err(error) => {
                        batch.results[index].outcome = Outcome::Failed(self.levels.tolerate(error)?)
                    }
                }
            }
            // The loader is not called again after it has failed, so the invalidated entries fail with it.
            let is_of_loader =
                |outcome: &&Outcome| matches!(outcome, Outcome::Failed(it) if !it.is_backend_failure());
            let failure = batch.results.iter().map(|result| &result.outcome).find(is_of_loader).cloned();
            if let Some(failure) = failure {
                batch.set_outcome(pending.drain(..).map(|(index, _)| index), &failure);
            }
            if pending.is_empty() {
                break;
            }
        }
        Ok(batch)
    }

    fn load_ahead(
        &self,
        keys: &[&Key],
        granted: &[usize],
        mut leases: Leases,
        loader: &mut impl Loader,
        results: &mut [Warmed],
    ) -> Result<Commit> {
        let loaded = leases.load_storable(loader, granted)?;
        for (&index, loaded) in granted.iter().zip(&loaded) {
            results[index].is_null = payload::is_null(&loaded.payload);
        }
        if self.filter.is_some() {
            let existing = granted.iter().filter(|index| !results[**index].is_null);
            self.add_to_filter(&existing.map(|index| keys[*index]).collect::<Vec<_>>())?;
        }
        Ok(leases.prepare(loaded))
    }
}
