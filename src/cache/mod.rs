//! The cache: entries, leases, lifetimes, and the read and write paths.
//!
//! Start with `read`, then `remember`. Both go through `levels`, to a `store`. Every load, whether
//! of one key, a batch, a refresh or a warm run, begins, commits and aborts in `lease`.

pub mod entry;
mod found;
mod held;
mod inspect;
mod key;
mod lease;
mod levels;
mod mirror;
mod pattern;
pub mod payload;
mod plain;
mod policy;
mod read;
mod remember;
mod store;
mod tags;
#[cfg(test)]
mod tests;
mod transfer;
mod waiting;
mod warming;
mod write;

pub use found::{Found, Level, Validator};
pub use held::{Context, abort_abandoned};
pub use inspect::{EntryFacts, LeaseFacts};
pub use key::{Key, check_name};
pub use lease::{Loaded, Outcome, Request};
pub use levels::{Levels, confirms, confirms_exported};
pub use pattern::Pattern;
pub use plain::Scratch;
pub use policy::{HotLife, Policy};
pub use remember::Caller;
pub use store::cannot_carry;
pub use tags::MOST_TAGS;
pub use transfer::{Import, Imported};
pub use warming::{Freshness, Warmed};

use crate::guard::{BloomFilter, RateLimiter};
use crate::hot::Tracker;
use crate::metrics::ReadCounter;

/// One `Preheat\Cache`. It belongs to a thread, and holds nothing across a wait or a loader.
pub struct Cache {
    pub levels: &'static Levels,
    pub policy: Policy,
    /// Whether reads may use this host's levels.
    pub is_local: bool,
    pub tracker: Option<&'static Tracker>,
    pub filter: Option<&'static BloomFilter>,
    /// The cap on loads.
    pub limiter: Option<&'static RateLimiter>,
    pub reads: ReadCounter,
}

impl Cache {
    pub fn new(levels: &'static Levels, policy: Policy) -> Self {
        let reads = ReadCounter::new(levels.metrics);
        Self { levels, policy, is_local: true, tracker: None, filter: None, limiter: None, reads }
    }

    #[inline]
    pub fn key(&self, name: &[u8]) -> crate::error::Result<Key> {
        check_name("key", name)?;
        Ok(Key::new(&self.levels.prefix, name, self.policy.priority_of(name), self.may_keep_locally(name)))
    }

    #[inline]
    pub fn may_keep_locally(&self, name: &[u8]) -> bool {
        self.is_local && !self.policy.remote_only.iter().any(|pattern| pattern.matches(name))
    }
}
