//! Loads ahead of demand. They never wait for another load, and never use the fallback store.

use super::hit::Source;
use super::lease::OnFailure;
use super::store::{LeaseReply, LeaseRequest, LeaseTerms};
use super::{Cache, Context, Hit, Key, LoadOptions, Loaded, Outcome, payload};
use crate::clock::Millis;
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

impl Cache {
    /// Loads those of `keys` that need it, which `load` is given by index. `keys` must be distinct.
    ///
    /// An error from `load` is that of each key that it was given.
    pub fn warm(
        &self,
        keys: &[&Key],
        WarmOptions { min_fresh, is_forced, takes_over }: WarmOptions,
        options: &LoadOptions,
        context: Context,
        mut load: impl FnMut(&[usize]) -> Result<Vec<Loaded>>,
    ) -> Result<Vec<Warmed>> {
        let mut results = vec![Warmed { outcome: Outcome::Skipped, is_null: false }; keys.len()];
        let mut pending: Vec<(usize, Vec<u8>)> = (0..keys.len()).map(|index| (index, Vec::new())).collect();
        // The second pass is for entries that looked fresh to the store, but have an invalidated tag.
        for _ in 0..2 {
            let requests = pending.iter().map(|(index, unusable)| LeaseRequest {
                key: keys[*index],
                unusable,
                takes_over,
            });
            let terms = LeaseTerms { min_fresh, is_forced, wants_payload: false, ..self.lease_terms() };
            let (replies, mut leases) =
                self.acquire(&requests.collect::<Vec<_>>(), terms, OnFailure::Report)?;
            let (mut granted, mut tagged) = (Vec::with_capacity(pending.len()), Vec::new());
            for (&(index, _), reply) in pending.iter().zip(replies) {
                match reply {
                    Ok((LeaseReply::Granted(_), _)) => granted.push(index),
                    Ok((LeaseReply::Hit(raw), _)) => {
                        let hit = Hit::parse(raw, Source::Remote, None);
                        tagged.extend(hit.filter(Hit::has_tags).map(|hit| (index, hit)));
                    }
                    Ok((LeaseReply::Busy, _)) => {}
                    Err(error) => results[index].outcome = Outcome::Failed(error),
                }
            }
            if !granted.is_empty() {
                let outcomes = leases.load(options, context, || load(&granted)).and_then(|loaded| {
                    for (&index, loaded) in granted.iter().zip(&loaded) {
                        results[index].is_null = payload::is_null(&loaded.payload);
                    }
                    if self.filter.is_some() {
                        let existing = granted.iter().filter(|index| !results[**index].is_null);
                        self.add_to_filter(&existing.map(|index| keys[*index]).collect::<Vec<_>>())?;
                    }
                    leases.commit(options, loaded)
                });
                let outcomes = outcomes.unwrap_or_else(|error| vec![Outcome::Failed(error); granted.len()]);
                granted.iter().zip(outcomes).for_each(|(&index, outcome)| results[index].outcome = outcome);
            }
            let invalidated = self.find_invalidated(tagged.iter_mut().map(|(_, hit)| hit).enumerate())?;
            let invalidated = invalidated.into_iter().map(|at| &tagged[at]);
            pending = invalidated.map(|(index, hit)| (*index, hit.fingerprint().to_vec())).collect();
            // The loader is not called again after a failure, so the invalidated entries fail with it.
            if let Some(failed) = results.iter().find(|result| matches!(result.outcome, Outcome::Failed(_))) {
                let failure = failed.outcome.clone();
                pending.drain(..).for_each(|(index, _)| results[index].outcome = failure.clone());
            }
            if pending.is_empty() {
                break;
            }
        }
        Ok(results)
    }
}
