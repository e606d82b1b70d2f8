//! S3-FIFO's ghost queue: keys that have gone lately, so that one which soon returns skips the small queue.
//!
//! Each slot has part of a hash, the hits of the entry, and when it went. Time is counted in the
//! blocks of removed entries. A later key overwrites an earlier one in the same slot.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicU64};

use super::index::spread;
use super::queues::Popularity;

const TIME_BITS: u32 = 12;
const TIME: u32 = (1 << TIME_BITS) - 1;
const TAG_SHIFT: u32 = TIME_BITS + 2;
/// The ticks in which a whole shard's worth of entries is removed.
const TICKS_PER_TURNOVER: u64 = 128;
/// A ghost is forgotten after this many ticks.
const LIFETIME_TICKS: u32 = 128;

#[derive(Clone, Copy)]
pub struct Ghosts {
    pub slots: &'static [AtomicU32],
    pub removed_blocks: &'static AtomicU64,
    pub shard_blocks: usize,
}

impl Ghosts {
    pub fn remember(&self, hash: u32, hits: u8, blocks: usize) {
        self.removed_blocks.store(self.removed_blocks.load(Relaxed) + blocks as u64, Relaxed);
        self.slot(hash).store(tag(hash) << TAG_SHIFT | u32::from(hits) << TIME_BITS | self.now(), Relaxed);
    }

    /// The popularity that a key starts with. Its ghost is used up.
    pub fn recall(&self, hash: u32) -> Popularity {
        // Until something has gone, there is no reason to touch the slots' pages.
        let ghost = if self.removed_blocks.load(Relaxed) == 0 { 0 } else { self.slot(hash).load(Relaxed) };
        if ghost >> TAG_SHIFT != tag(hash) || self.now().wrapping_sub(ghost) & TIME > LIFETIME_TICKS {
            return Popularity::default();
        }
        self.slot(hash).store(0, Relaxed);
        Popularity { in_main: true, hits: (ghost >> TIME_BITS & 0b11) as u8 }
    }

    fn slot(&self, hash: u32) -> &AtomicU32 {
        &self.slots[spread(hash, self.slots.len())]
    }

    fn now(&self) -> u32 {
        let ticks =
            self.removed_blocks.load(Relaxed).wrapping_mul(TICKS_PER_TURNOVER) / self.shard_blocks as u64;
        ticks as u32 & TIME
    }
}

/// The low bits of the hash, and never the zero of an empty slot.
fn tag(hash: u32) -> u32 {
    (hash & u32::MAX >> TAG_SHIFT).max(1)
}
