//! Loading keys before they are needed: in batches, by priority, at a pace, with retries.

mod report;
mod run;
pub mod snapshot;

use std::cell::Cell;
use std::rc::Rc;
use std::time::Instant;

pub use report::Report;
pub use run::{Loaders, Run};

use crate::cache::Pattern;
use crate::clock::Millis;

#[derive(Debug, Clone)]
pub struct WarmerConfig {
    pub batch_size: usize,
    pub keys_per_second: Option<f64>,
    /// When `keys_per_second` next allows a batch. Clones share it, so the pace holds from run to run.
    pub next_batch_at: Rc<Cell<Instant>>,
    pub retries: u32,
    /// The first that matches serves a key.
    pub routes: Vec<LoaderRoute>,
}

/// The keys that one registered loader serves.
#[derive(Debug, Clone)]
pub struct LoaderRoute {
    pub pattern: Pattern,
    pub ttl: Option<Millis>,
    /// Higher goes first.
    pub priority: i64,
}
