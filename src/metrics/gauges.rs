//! Figures that only PHP code knows, such as the depth of a queue.

use std::collections::BTreeMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use xxhash_rust::xxh3::xxh3_64;

use super::registry::count_drop;
use crate::clock::Millis;
use crate::error::{Error, Result};
use crate::shared_struct;
use crate::shm::{RobustMutex, Segment, words};

const MOST_GAUGES: usize = 256;
/// The name and the labels, as JSON.
const LONGEST_SERIES: usize = 1024;

shared_struct! {
    struct Place {
        /// Zero while the series is being written.
        until: AtomicU64,
        value: AtomicU64,
        hash: AtomicU64,
        length: AtomicU64,
        series: [AtomicU64; LONGEST_SERIES / 8],
    }
}

shared_struct! {
    pub struct Gauges {
        lock: RobustMutex,
        places: [Place; MOST_GAUGES],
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
        let (gauges, hash) = (Self::of(segment)?, xxh3_64(&series));
        let guard = gauges.lock.lock(|| ())?;
        let own = gauges.places.iter().find(|place| place.hash.load(Relaxed) == hash);
        let Some(place) = own.or_else(|| gauges.places.iter().find(|place| !place.is_live(now))) else {
            drop(guard);
            count_drop(segment);
            return Ok(());
        };
        if !place.is_live(now) {
            place.until.store(0, SeqCst);
            place.hash.store(hash, SeqCst);
            place.length.store(series.len() as u64, Relaxed);
            words::store(&place.series, &series);
        }
        place.value.store(gauge.value.to_bits(), Relaxed);
        place.until.store(now.saturating_add(life), SeqCst);
        Ok(())
    }

    /// In the order of their names and labels.
    pub fn read(segment: &Segment, now: Millis) -> Result<Vec<Gauge>> {
        let gauges = Self::of(segment)?;
        let copy = |place: &Place| {
            let series = words::load(&place.series, place.length.load(Relaxed) as usize);
            (series, f64::from_bits(place.value.load(Relaxed)))
        };
        let guard = gauges.lock.lock(|| ())?;
        let live: BTreeMap<_, _> =
            gauges.places.iter().filter(|place| place.is_live(now)).map(copy).collect();
        drop(guard);
        let parse = |(series, value): (Vec<u8>, f64)| {
            serde_json::from_slice(&series).ok().map(|(name, labels)| Gauge { name, labels, value })
        };
        Ok(live.into_iter().filter_map(parse).collect())
    }

    fn of(segment: &Segment) -> Result<&'static Self> {
        segment.region("gauges", b"")
    }
}

impl Place {
    fn is_live(&self, now: Millis) -> bool {
        now < self.until.load(Relaxed)
    }
}
