//! The images' counters and lock. They are a region of the segment, so any process can read their figures.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::layout::MOST_UNITS;
use crate::shared_struct;
use crate::shm::RobustMutex;

/// Eviction stays this fraction of the ring ahead, which is also the most that one image may take.
pub const LEAD_SHARE: usize = 8;

shared_struct! {
    /// Changed only under the lock, but for `readers` and `forks`. Each store leaves it valid, so the death of a
    /// writer needs no repair. At worst it leaves the totals off by one image.
    pub struct ImagesState {
        /// How many are in use. Hits read this and the ring's capacity, which follows it.
        pub buckets: AtomicU64,
        pub ring: Ring,
        pub lock: RobustMutex,
        /// What the first process chose. The first address is written last.
        pub size: AtomicU64,
        pub format: AtomicU64,
        pub addresses: [AtomicU64; 2],
        pub name_bytes: AtomicU32,
        /// One more than the highest reader's number so far.
        pub readers: AtomicU32,
        /// Counts the times that a forked child has copied its parent's pins.
        pub forks: AtomicU32,
        pub units: AtomicU64,
        pub entries: AtomicU64,
        pub evictions: AtomicU64,
    }
}

shared_struct! {
    /// In units. Positions never decrease: an offset is a position modulo the capacity.
    pub struct Ring {
        pub capacity: AtomicU64,
        /// Keeps what each new image changes out of the cache line that hits read.
        _padding: [AtomicU64; 6],
        /// How much has memory behind it.
        pub backed: AtomicU64,
        /// Where the next image goes.
        pub head: AtomicU64,
        /// From the head to here nothing is pinned, and the ring does not wrap.
        pub free_until: AtomicU64,
        /// From the head to here nothing is in the index.
        pub evicted_until: AtomicU64,
        /// The earliest time at which an image that fits no gap may move the head again.
        pub next_skip: AtomicU64,
    }
}

pub fn get(word: &AtomicU64) -> usize {
    word.load(Relaxed) as usize
}

/// Ordered, because the writer may be killed between any two stores.
pub fn set(word: &AtomicU64, value: usize) {
    word.store(value as u64, SeqCst);
}

impl Ring {
    /// The head must be at the start or the end of the first lap.
    pub fn reset(&self, capacity: usize) {
        set(&self.free_until, 0);
        set(&self.evicted_until, capacity);
        set(&self.capacity, capacity);
    }

    #[inline(always)]
    pub fn capacity(&self) -> usize {
        get(&self.capacity)
    }

    pub fn most_units(&self) -> usize {
        (self.capacity() / LEAD_SHARE).min(MOST_UNITS)
    }

    pub fn newest_offset(&self) -> usize {
        get(&self.head).saturating_sub(1) % self.capacity().max(1)
    }

    /// Higher for an image that was made longer ago.
    pub fn age(&self, offset: usize) -> usize {
        (get(&self.head) + self.capacity() - offset) % self.capacity()
    }
}
