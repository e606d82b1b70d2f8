//! The cache: entries, leases, lifetimes, and the read and write paths.
//!
//! # A hit
//!
//! `ext` first looks for a decoded value whose [`Validator`] is still valid. Below that, the first
//! step that answers ends the read:
//!
//! 1. `fast_path` finds a fresh, untagged entry in shared memory.
//! 2. `read` finds any other entry there, or else asks the Bloom filter, and then Redis. `near_cache`
//!    keeps Redis's answer in shared memory. `tags` turns an entry with an invalidated tag into a miss.
//!
//! # A miss under contention
//!
//! 1. In `remember`, each caller asks the store for the key's lease. One gets it.
//! 2. That one runs the loader and commits (`lease`). The store writes the value only if the key still
//!    holds the lease, so a write or delete during the load wins.
//! 3. The others sleep (`lease::wait`) until the key changes, and ask again. They get the value, or
//!    one gets the lease if the load failed or its lease was not renewed within `lockTtl`.
//!
//! If Redis fails, the same steps run on the *fallback store*, in shared memory, so that each host
//! still loads a key once. It has nothing to do with the `fallback` option.
//!
//! # Files
//!
//! A file uses only those in the rows below its own.
//!
//! | Files | Job |
//! |---|---|
//! | `remember`, `warming`, `export`, `inspect` | Read-through; loads ahead of demand; snapshots; diagnosis |
//! | `read`, `fast_path` | The read path |
//! | `preload` | Copying keys to this host ahead of their reads, in each epoch |
//! | `write` | Set, add, increment, rewrite, delete, update and invalidate |
//! | `lease` | Acquire, renew, load, commit or release: the one path of every load |
//! | `tags` | Tags as version tokens |
//! | `levels` | The stores and the near cache of one address and prefix |
//! | `near_cache`, `preload_list`, `hit` | This host's copies of Redis entries; the keys that it preloaded; an entry that was read |
//! | `store` | The back end: Redis with its Lua, or shared memory |
//! | `definition` | How a family of keys is loaded |
//! | `policy`, `validator` | Options and lifetimes; the check that a decoded value is current |
//! | `entry`, `payload`, `key`, `pattern` | The stored format; keys and globs |

mod definition;
pub mod entry;
mod export;
mod fast_path;
mod hit;
mod inspect;
mod key;
mod lease;
mod levels;
mod near_cache;
mod pattern;
pub mod payload;
mod policy;
mod preload;
mod preload_list;
mod read;
mod remember;
mod store;
mod tags;
#[cfg(test)]
mod tests;
mod validator;
mod warming;
mod write;

pub use definition::Definition;
pub use export::{EntryLength, Import, ImportCounts};
pub use fast_path::Scratch;
pub use hit::Hit;
pub use inspect::Inspection;
pub use key::{Key, check_name};
pub use lease::{Context, Loaded, Loader, Outcome, Tags, abort_abandoned, allow_reentry};
pub use levels::Levels;
pub use pattern::Pattern;
pub use policy::{Conventions, HotLife, LoadOptions, Policy};
pub use remember::Caller;
pub use store::CodecKind;
pub use tags::{MOST_TAGS, distinct};
pub use validator::{Validator, confirms, confirms_exported};
pub use warming::{WarmBatch, WarmOptions, Warmed};

use std::cell::Cell;
use std::sync::Arc;

use crate::error::{Error, Result};
use crate::guard::BloomFilter;
use crate::hot::Tracker;
use crate::metrics::ReadCounter;

/// A call with more keys works through them this many at a time.
pub const KEYS_PER_BATCH: usize = 10_000;

/// One `Preheat\Cache`. It belongs to a thread, and holds nothing across a wait or a loader.
pub struct Cache {
    pub levels: Arc<Levels>,
    pub policy: Policy,
    pub conventions: Cell<Conventions>,
    /// Whether reads may use this host's levels.
    pub is_local: bool,
    pub tracker: Option<&'static Tracker>,
    pub filter: Option<BloomFilter>,
    pub max_loads_per_second: Option<f64>,
    pub reads: ReadCounter,
}

impl Cache {
    #[inline]
    pub fn key(&self, name: &[u8]) -> Result<Key> {
        check_name("key", name)?;
        Ok(Key::new(&self.levels.prefix, name, self.policy.priority_of(name), self.may_keep_locally(name)))
    }

    #[inline]
    pub fn may_keep_locally(&self, name: &[u8]) -> bool {
        self.is_local && !self.policy.remote_only.iter().any(|pattern| pattern.matches(name))
    }

    /// Tells the tracker of a read.
    #[inline]
    pub fn record(&self, name: &[u8]) {
        if let Some(tracker) = self.tracker {
            tracker.record(name, 1);
        }
    }

    /// Passes on a failure of Redis that has been counted and logged, if this cache throws those.
    fn report(&self, failure: Option<Error>) -> Result<()> {
        failure.filter(|_| self.conventions.get().throws).map_or(Ok(()), Err)
    }

    fn is_hot(&self, key: &Key) -> bool {
        self.policy.hot.is_some() && self.tracker.is_some_and(|tracker| tracker.is_hot_locally(key.name()))
    }

    /// Whether the filter says that the key does not exist.
    fn is_ruled_out(&self, key: &Key) -> bool {
        self.filter.as_ref().is_some_and(|filter| !filter.might_contain(key.name()))
    }
}
