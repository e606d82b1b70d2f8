//! The host's trackers, listed in shared memory so that any process can report on them.

use xxhash_rust::xxh3::xxh3_64;

use super::counters::Counters;
use super::policy::{Policy, Scoring};
use super::ranking::{Among, Ranked};
use crate::clock;
use crate::error::Result;
use crate::metrics::Registry;
use crate::shm::Segment;

/// The region name, and the settings. Further trackers work, but are not reported.
const TRACKERS: Registry<2, 256> = Registry("trackers");
/// The bytes that [`region_name`] adds to a name.
const SUFFIX_LENGTH: usize = 17;

/// Names a tracker's regions: its name, then a hash of all else that sets its counts apart.
pub(super) fn region_name(name: &[u8], policy: &Policy, address: &[u8], keys: usize) -> Vec<u8> {
    let rest = [format!("{} {keys} ", policy.identity()).as_bytes(), address].concat();
    [name, format!("#{:016x}", xxh3_64(&rest)).as_bytes()].concat()
}

/// One tracker as this host sees it.
#[derive(Debug)]
pub struct Summary {
    /// Not unique: trackers of one name can differ in their policy or address.
    pub name: Vec<u8>,
    #[cfg_attr(not(test), expect(dead_code, reason = "tests check that it is read back whole"))]
    pub policy: Policy,
    /// The most accessed keys. Each score is accesses a second on this host, over the policy's span.
    pub rates: Vec<Ranked>,
}

pub(super) fn add(segment: &Segment, region_name: &[u8], policy: &Policy, keys: usize) -> Result<()> {
    let (kind, cool_down) = match policy.scoring {
        Scoring::Frequency { .. } => (0, 0),
        Scoring::Decay { .. } => (1, 0),
        Scoring::Rate { cool_down, .. } => (2, cool_down),
    };
    let settings = [kind, policy.span(), cool_down, policy.threshold.to_bits(), keys as u64];
    let settings = settings.map(u64::to_le_bytes);
    TRACKERS
        .upsert(segment, region_name, [region_name, settings.as_flattened()], || None, |_, _| ())
        .map(drop)
}

/// Every tracker that a process of this host has made, with its `limit` top keys. No network.
pub fn summaries(segment: &Segment, limit: usize) -> Result<Vec<Summary>> {
    let summarize = |[mut name, settings]: [Vec<u8>; 2]| {
        let [kind, span, cool_down, threshold, keys] =
            std::array::from_fn(|index| u64::from_le_bytes(settings.as_chunks().0[index]));
        let scoring = match kind {
            0 => Scoring::Frequency { window: span },
            1 => Scoring::Decay { half_life: span },
            _ => Scoring::Rate { window: span, cool_down },
        };
        let policy = Policy { scoring, threshold: f64::from_bits(threshold) };
        let counters = Counters::open(segment, &name, policy, keys as usize)?;
        let mut rates = counters.rank(Among::All, limit, clock::now())?;
        rates.iter_mut().for_each(|ranked| ranked.score *= 1000.0 / policy.effective_window());
        name.truncate(name.len() - SUFFIX_LENGTH);
        Ok(Summary { name, policy, rates })
    };
    TRACKERS.records(segment)?.into_iter().map(summarize).collect()
}
