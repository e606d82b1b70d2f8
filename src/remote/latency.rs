//! How long a host's calls to one address take: a histogram, and the slowest recent calls.

use std::time::Duration;

use super::Batch;
use crate::clock::{self, Millis};
use crate::metrics::{Distribution, Histogram, TopKey, TopKeys};
use crate::shared_struct;

/// From 64 µs, doubling up to 4 s.
const CALL_MICROS: [u64; 17] = [
    64, 128, 256, 512, 1_024, 2_048, 4_096, 8_192, 16_384, 32_768, 65_536, 131_072, 262_144, 524_288,
    1_048_576, 2_097_152, 4_194_304,
];
const SLOW: Duration = Duration::from_millis(1);
const SLOW_CALL_LIFE: Millis = 600_000;
/// Room for a command's name, a space, and the start of its key.
const LONGEST_NAME: usize = 96;

#[derive(Debug, Clone, PartialEq)]
pub struct Latency {
    pub seconds: Distribution,
    /// Slowest first, of the last ten minutes.
    pub slowest: Vec<SlowCall>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SlowCall {
    pub seconds: f64,
    /// The batch's first command, and the start of its route key, as labels.
    pub command: String,
    pub key: String,
}

shared_struct! {
    pub struct Timings {
        histogram: Histogram,
        slowest: TopKeys,
    }
}

impl Timings {
    #[inline]
    pub fn record(&self, took: Duration, batch: &Batch) {
        let micros = took.as_micros() as u64;
        self.histogram.record(&CALL_MICROS, micros);
        if took >= SLOW {
            let name = [batch.name_of(0), b" ", batch.route_key(0)].concat();
            self.slowest.offer(&name[..name.len().min(LONGEST_NAME)], micros, clock::now(), SLOW_CALL_LIFE);
        }
    }

    pub fn read(&self) -> Latency {
        let slow_call = |TopKey { label, weight }| {
            let (command, key) = label.split_once(' ')?;
            Some(SlowCall { seconds: weight as f64 / 1e6, command: command.into(), key: key.into() })
        };
        let slowest = self.slowest.read(clock::now()).into_iter().filter_map(slow_call).collect();
        Latency { seconds: self.histogram.read(&CALL_MICROS, 1e6), slowest }
    }
}
