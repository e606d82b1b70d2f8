//! Metrics that only PHP code knows, such as the depth of a queue.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::registry::{Registry, count_drop};
use crate::clock::Millis;
use crate::error::{Error, Result};
use crate::shared_struct;
use crate::shm::Segment;

const MOST_GAUGES: usize = 256;
const LONGEST_SERIES: usize = 1024;
/// Each gauge's name and labels, as JSON.
const SERIES: Registry<1, MOST_GAUGES, LONGEST_SERIES> = Registry("gauges");

shared_struct! {
    /// By the slots of [`SERIES`].
    pub struct Gauges {
        values: [AtomicU64; MOST_GAUGES],
        expiries: [AtomicU64; MOST_GAUGES],
    }
}

#[derive(Debug, Clone, PartialEq)]
pub struct Gauge {
    pub name: String,
    pub labels: BTreeMap<String, String>,
    pub value: f64,
}

impl Gauges {
    /// With no room left, the gauge is dropped and that is counted.
    pub fn set(segment: &Segment, gauge: &Gauge, now: Millis, life: Millis) -> Result<()> {
        let series = serde_json::to_vec(&(&gauge.name, &gauge.labels)).expect("strings make JSON");
        if series.len() > LONGEST_SERIES {
            return Err(Error::Invalid(format!(
                "A gauge's name and labels can have at most {LONGEST_SERIES} bytes"
            )));
        }
        let gauges = Self::of(segment)?;
        let expired = || (0..MOST_GAUGES).find(|slot| !gauges.is_live(*slot, now));
        let store = |slot: usize, _| {
            gauges.values[slot].store(gauge.value.to_bits(), Relaxed);
            gauges.expiries[slot].store(now.saturating_add(life), Release);
        };
        if !SERIES.upsert(segment, &series, [&series], expired, store)? {
            count_drop(segment);
        }
        Ok(())
    }

    /// In the order of their names and labels.
    pub fn read(segment: &Segment, now: Millis) -> Result<Vec<Gauge>> {
        let gauges = Self::of(segment)?;
        let value =
            |slot| gauges.is_live(slot, now).then(|| f64::from_bits(gauges.values[slot].load(Relaxed)));
        let parse = |([series], value): ([Vec<u8>; 1], Option<f64>)| {
            let (name, labels) = serde_json::from_slice(&series).ok()?;
            Some(Gauge { name, labels, value: value? })
        };
        Ok(BTreeMap::from_iter(SERIES.read(segment, value)?).into_iter().filter_map(parse).collect())
    }

    fn of(segment: &Segment) -> Result<&'static Self> {
        segment.region("gauges", b"")
    }

    fn is_live(&self, slot: usize, now: Millis) -> bool {
        now < self.expiries[slot].load(Acquire)
    }
}
