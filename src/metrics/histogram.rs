//! Counts in buckets with fixed bounds.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::{Value, json};

use crate::shared_struct;

const MOST_BOUNDS: usize = 17;

shared_struct! {
    pub struct Histogram {
        sum: AtomicU64,
        counts: [AtomicU64; MOST_BOUNDS + 1],
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Distribution {
    pub bounds: Vec<f64>,
    /// Not cumulative, and one more than the bounds.
    pub counts: Vec<u64>,
    pub sum: f64,
}

impl Distribution {
    pub fn to_json(&self) -> Value {
        json!({ "bounds": self.bounds, "counts": self.counts, "sum": self.sum })
    }
}

impl Histogram {
    /// `bounds` has each bucket's upper bound. One more bucket has none.
    #[inline]
    pub fn record(&self, bounds: &[u64], value: u64) {
        self.counts[bounds.partition_point(|bound| *bound < value)].fetch_add(1, Relaxed);
        self.sum.fetch_add(value, Relaxed);
    }

    /// In a unit that is `scale` times the recorded one.
    pub fn read(&self, bounds: &[u64], scale: f64) -> Distribution {
        Distribution {
            bounds: bounds.iter().map(|bound| *bound as f64 / scale).collect(),
            counts: self.counts[..=bounds.len()].iter().map(|count| count.load(Relaxed)).collect(),
            sum: self.sum.load(Relaxed) as f64 / scale,
        }
    }
}
