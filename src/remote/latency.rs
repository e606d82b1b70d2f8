//! How long a host's calls to one address take: a histogram, and the slowest few of late.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use xxhash_rust::xxh3::xxh3_64;

use super::Batch;
use crate::clock::{self, Millis};
use crate::shared_struct;

/// The first bucket ends at 2^6 µs and each next at twice that, up to 4 s. One more has no end.
const FIRST_BOUND_LOG: u32 = 6;
const BUCKETS: usize = 18;
const SLOW: Duration = Duration::from_millis(1);
const SLOWEST_KEPT: usize = 8;
/// After this long, a slow call gives its slot to any other.
const SLOW_CALL_LIFE: Millis = 600_000;
/// Room for a command's name, a space, and the start of its key.
const LABEL_WORDS: usize = 12;

#[derive(Debug, Clone, PartialEq)]
pub struct Latency {
    /// Each bucket's upper bound in seconds, and the calls that took longer than the bound before.
    pub buckets: Vec<(f64, u64)>,
    pub calls: u64,
    pub seconds: f64,
    /// Slowest first, of the last ten minutes.
    pub slowest: Vec<SlowCall>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct SlowCall {
    pub seconds: f64,
    /// Milliseconds since 1970.
    pub ended_at: Millis,
    /// The batch's first command, and the start of its route key.
    pub command: String,
    pub key: Vec<u8>,
    pub commands: u64,
}

shared_struct! {
    /// Written without a lock. The checksum exposes a write that was torn or cut short.
    struct SlowCallSlot {
        micros: AtomicU64,
        ended_at: AtomicU64,
        commands: AtomicU64,
        label_length: AtomicU64,
        label: [AtomicU64; LABEL_WORDS],
        checksum: AtomicU64,
    }
}

shared_struct! {
    pub struct Timings {
        micros: AtomicU64,
        buckets: [AtomicU64; BUCKETS],
        slowest: [SlowCallSlot; SLOWEST_KEPT],
    }
}

impl Timings {
    #[inline]
    pub fn record(&self, took: Duration, batch: &Batch) {
        let micros = took.as_micros() as u64;
        let bucket = u64::BITS - (micros.saturating_sub(1) >> FIRST_BOUND_LOG).leading_zeros();
        self.buckets[(bucket as usize).min(BUCKETS - 1)].fetch_add(1, Relaxed);
        self.micros.fetch_add(micros, Relaxed);
        if took >= SLOW {
            self.record_slow(micros, batch);
        }
    }

    pub fn read(&self) -> Latency {
        let bound = |bucket| match bucket + 1 {
            BUCKETS => f64::INFINITY,
            _ => (1u64 << FIRST_BOUND_LOG << bucket) as f64 / 1e6,
        };
        let buckets: Vec<_> =
            (0..BUCKETS).map(|bucket| (bound(bucket), self.buckets[bucket].load(Relaxed))).collect();
        let now = clock::unix_now();
        let mut slowest: Vec<_> = self
            .slowest
            .iter()
            .filter(|slot| slot.recent_micros(now) > 0)
            .filter_map(SlowCallSlot::read)
            .collect();
        slowest.sort_by(|one, other| other.seconds.total_cmp(&one.seconds));
        let calls = buckets.iter().map(|(_, count)| count).sum();
        Latency { buckets, calls, seconds: self.micros.load(Relaxed) as f64 / 1e6, slowest }
    }

    #[cold]
    fn record_slow(&self, micros: u64, batch: &Batch) {
        let now = clock::unix_now();
        let least = self.slowest.iter().min_by_key(|slot| slot.recent_micros(now)).expect("there are slots");
        if micros <= least.recent_micros(now) {
            return;
        }
        let mut label = [batch.name_of(0), b" ", batch.route_key(0)].concat();
        let length = label.len().min(LABEL_WORDS * 8) as u64;
        label.resize(LABEL_WORDS * 8, 0);
        let mut bytes = [micros, now, batch.len() as u64, length].map(u64::to_le_bytes).concat();
        bytes.extend(label);
        least
            .words()
            .zip(bytes.as_chunks().0)
            .for_each(|(word, &bytes)| word.store(u64::from_le_bytes(bytes), Relaxed));
        least.checksum.store(xxh3_64(&bytes), Relaxed);
    }
}

impl SlowCallSlot {
    fn recent_micros(&self, now: Millis) -> u64 {
        if now.abs_diff(self.ended_at.load(Relaxed)) < SLOW_CALL_LIFE { self.micros.load(Relaxed) } else { 0 }
    }

    fn words(&self) -> impl Iterator<Item = &AtomicU64> {
        [&self.micros, &self.ended_at, &self.commands, &self.label_length].into_iter().chain(&self.label)
    }

    fn read(&self) -> Option<SlowCall> {
        let words: Vec<_> = self.words().map(|word| word.load(Relaxed)).collect();
        let bytes: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
        if xxh3_64(&bytes) != self.checksum.load(Relaxed) {
            return None;
        }
        let &[micros, ended_at, commands, length] = words.first_chunk()?;
        let mut label =
            bytes[bytes.len() - LABEL_WORDS * 8..].get(..length as usize)?.splitn(2, |&byte| byte == b' ');
        let command = String::from_utf8_lossy(label.next()?).into_owned();
        Some(SlowCall {
            seconds: micros as f64 / 1e6,
            ended_at,
            command,
            key: label.next()?.to_vec(),
            commands,
        })
    }
}
