//! Counters in shared memory, summed over a host's processes and kept across their restarts.

mod cache;
mod gauges;
mod histogram;
mod label;
mod lanes;
mod leaders;
mod registry;
mod warming;

pub use cache::{CacheMetrics, Counter, ListedCache, Read};
pub use gauges::{Gauge, Gauges};
pub use histogram::Distribution;
pub use label::{label, whole_label};
pub use lanes::ReadCounter;
pub use leaders::Leader;
pub use registry::{Registry, dropped};
pub use warming::{KEY_OUTCOMES, WarmRun, WarmingStatus};
