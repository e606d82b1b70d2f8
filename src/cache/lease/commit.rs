//! The last step of a load: storing its entries where their leases still hold.

use std::sync::Arc;

use super::held::OpenLeases;
use crate::cache::entry;
use crate::cache::levels::StoreRole;
use crate::cache::store::{Condition, Write, Written};
use crate::clock::Millis;
use crate::earnings::{Entries, Mark, RowWriter};
use crate::error::{Error, Result};
use crate::metrics::Counter;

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

/// What to write under the lease with this index. An empty entry deletes.
pub(super) struct NewEntry {
    pub index: usize,
    pub entry: Vec<u8>,
    pub life: Millis,
    /// The part of a load that a reader of it is spared. `None` for a null or a delete.
    pub gain: Option<f64>,
}

/// Encoded entries with their leases. It needs nothing of the `Cache`, so any thread can run it.
pub struct Commit {
    pub(super) leases: OpenLeases,
    /// For each [`StoreRole`].
    pub(super) entries: [Vec<NewEntry>; 2],
    /// For each lease. Final where there is no entry.
    pub(super) outcomes: Vec<Outcome>,
    /// In microseconds, for all the leases.
    pub(super) load_time: u64,
    /// The entries' row in the ledger, and the first of their marks.
    pub(super) marks: Option<(Arc<RowWriter>, Mark)>,
}

impl Commit {
    /// Marks the entries, so that their reads are counted in `row`.
    pub fn mark(&mut self, row: Arc<RowWriter>) {
        let mut values: Vec<_> = self.entries.iter_mut().flatten().filter(|new| new.gain.is_some()).collect();
        let loads: f64 = values.iter().filter_map(|new| new.gain).sum();
        let entries = Entries {
            count: values.len() as u32,
            loads,
            seconds: loads * self.load_time as f64 / 1e6 / self.outcomes.len() as f64,
            life: values.iter().map(|new| new.life).max().unwrap_or(0),
        };
        if let Some(first) = (entries.count > 0).then(|| row.reserve(&entries)).flatten() {
            values.iter_mut().zip(0..).for_each(|(new, at)| entry::add_mark(&mut new.entry, first.plus(at)));
            self.marks = Some((row, first));
        }
    }

    /// Stores the entries, and releases the leases of the rest.
    pub fn run(self) -> Result<Vec<Outcome>> {
        let Self { leases, entries, mut outcomes, marks, .. } = self;
        let values: Vec<usize> =
            entries.iter().flatten().filter_map(|new| new.gain.and(Some(new.index))).collect();
        let (set, levels) = (&leases.set, &leases.set.levels);
        for outcome in &outcomes {
            if let Outcome::Failed(error) = outcome {
                levels.tolerate(error.clone())?;
            }
        }
        let mut needs_release = vec![true; set.leases.len()];
        for (role, entries) in StoreRole::BOTH.into_iter().zip(entries).filter(|pair| !pair.1.is_empty()) {
            let write = |NewEntry { index, entry, life, .. }| {
                (index, Write { key: &set.leases[index].key, entry, life })
            };
            let (indices, writes): (Vec<usize>, Vec<Write>) = entries.into_iter().map(write).unzip();
            let generations: Vec<_> = indices.iter().map(|&index| set.leases[index].generation).collect();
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
        leases.settle(0, |index| needs_release[index]);
        let stored = values.into_iter().filter(|index| outcomes[*index] == Outcome::Stored).count();
        if let Some((row, first)) = marks.filter(|_| stored > 0) {
            row.count_stored(first, stored);
        }
        Ok(outcomes)
    }
}
