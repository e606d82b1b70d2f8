//! Loading keys before they are needed: in batches, by priority, at a pace, with retries.

mod report;
mod run;
pub mod snapshot;

pub use report::Report;
pub use run::{Loaders, Pace, Run};

use crate::cache::Pattern;
use crate::clock::Millis;

#[derive(Debug, Clone)]
pub struct WarmerConfig {
    pub batch_size: usize,
    pub keys_per_second: Option<f64>,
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
