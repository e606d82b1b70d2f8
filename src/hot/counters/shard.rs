//! One shard of the counters, and what can be done to it without its lock.

use std::sync::atomic::Ordering::{Acquire, Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

use xxhash_rust::xxh3::xxh3_64;

use crate::clock::Millis;
use crate::shared_struct;
use crate::shm::RobustMutex;

/// What a shard is sized for. Its spare slots keep buckets from filling before it does.
pub const KEYS: usize = 1024;
pub const WAYS: usize = 8;
const BUCKETS: usize = 160;
pub const SLOTS: usize = BUCKETS * WAYS;
/// 80 KiB for the keys' bytes.
pub const TEXT_WORDS: usize = 10_240;

/// The low bits of a counter are the pending count. The rest change with the slot's key, so that
/// a count meant for an evicted key cannot land on its successor.
pub const PENDING: u64 = (1 << 53) - 1;

/// Nothing is pending.
pub const CLEAN: u32 = 0;
/// Counts are pending, and `latest` is recent enough to stand for further ones.
pub const TIMED: u32 = 1;
/// Counts are pending, and the next one must note the time.
pub const UNTIMED: u32 = 2;

/// Identifies a key on every host. Never zero, which marks a free slot.
#[inline]
pub fn fingerprint(key: &[u8]) -> u64 {
    xxh3_64(key).max(1)
}

shared_struct! {
    /// Two cache lines, so that counting does not take the fingerprints away from other cores.
    #[repr(align(64))]
    struct Bucket {
        fingerprints: [AtomicU64; WAYS],
        counters: [AtomicU64; WAYS],
    }
}

shared_struct! {
    pub struct Detail {
        /// The key's first word in the text, above its length in bytes.
        pub span: AtomicU32,
        /// An `f32`: the key's last computed weight.
        pub weight: AtomicU32,
    }
}

shared_struct! {
    pub struct Shard {
        pub state: AtomicU32,
        /// When the pending counts were made. Reading the clock for each would double its cost.
        pub earliest: AtomicU64,
        pub latest: AtomicU64,
        buckets: [Bucket; BUCKETS],
        pub lock: RobustMutex,
        /// Set while the lock is held, so the next holder can tell that the last one died.
        pub changing: AtomicU32,
        pub text_used: AtomicU32,
        pub weigh_at: AtomicU64,
        pub details: [Detail; SLOTS],
        pub text: [AtomicU64; TEXT_WORDS],
    }
}

impl Shard {
    /// The two buckets in which a key may be.
    #[inline]
    pub fn buckets_of(fingerprint: u64) -> [usize; 2] {
        [fingerprint as u16, (fingerprint >> 16) as u16].map(|bits| (usize::from(bits) * BUCKETS) >> 16)
    }

    #[inline]
    pub fn fingerprint(&self, slot: usize) -> &AtomicU64 {
        &self.buckets[slot / WAYS].fingerprints[slot % WAYS]
    }

    #[inline]
    pub fn counter(&self, slot: usize) -> &AtomicU64 {
        &self.buckets[slot / WAYS].counters[slot % WAYS]
    }

    #[inline]
    pub fn find(&self, fingerprint: u64) -> Option<usize> {
        let within = |bucket: usize| {
            let ways = &self.buckets[bucket].fingerprints;
            ways.iter().position(|known| known.load(Relaxed) == fingerprint).map(|way| bucket * WAYS + way)
        };
        let [first, second] = Self::buckets_of(fingerprint);
        within(first).or_else(|| within(second))
    }

    /// Adds to the pending count of a key that has a slot. False if it has none.
    #[inline]
    pub fn add(&self, fingerprint: u64, count: u64, now: impl FnOnce() -> Millis) -> bool {
        let Some(slot) = self.find(fingerprint) else { return false };
        let counter = self.counter(slot);
        let mut seen = counter.load(Acquire);
        loop {
            if self.fingerprint(slot).load(Acquire) != fingerprint {
                return false;
            }
            let raised = seen + count.min(PENDING - (seen & PENDING));
            match counter.compare_exchange_weak(seen, raised, SeqCst, Acquire) {
                Ok(_) => break,
                Err(changed) => seen = changed,
            }
        }
        if self.state.load(SeqCst) != TIMED {
            self.note_time(now());
        }
        true
    }

    #[cold]
    fn note_time(&self, now: Millis) {
        self.latest.store(now, Relaxed);
        let _ = self.earliest.compare_exchange(0, now, Relaxed, Relaxed);
        self.state.store(TIMED, SeqCst);
    }
}
