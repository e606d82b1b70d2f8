//! Finds an image by its key's hash. A key has one bucket, which is one cache line of entries.
//!
//! Only the writer changes it, an entry at a time, so readers need no lock.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::Images;

pub const OFFSET_BITS: u32 = 28;
const LENGTH_BITS: u32 = 20;
const TAG_SHIFT: u32 = OFFSET_BITS + LENGTH_BITS;
pub const MOST_UNITS: usize = (1 << LENGTH_BITS) - 1;

pub type Bucket = [AtomicU64; 8];

/// Part of a hash, and where the image lies. Zero is no image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Entry(pub u64);

impl Entry {
    pub const NONE: Self = Self(0);

    pub fn new(hash: u64, offset: usize, units: usize) -> Self {
        Self(tag(hash) << TAG_SHIFT | (units as u64) << OFFSET_BITS | offset as u64)
    }

    #[inline(always)]
    pub fn may_be_for(self, hash: u64) -> bool {
        self.0 >> TAG_SHIFT == tag(hash)
    }

    #[inline(always)]
    pub fn offset(self) -> usize {
        self.0 as usize & ((1 << OFFSET_BITS) - 1)
    }

    #[inline(always)]
    pub fn units(self) -> usize {
        (self.0 >> OFFSET_BITS) as usize & MOST_UNITS
    }

    pub fn overlaps(self, range: &Range<usize>) -> bool {
        self.offset() < range.end && range.start < self.offset() + self.units()
    }
}

/// Bits that do not choose the bucket. Never zero, so that it matches no empty entry.
#[inline(always)]
fn tag(hash: u64) -> u64 {
    (hash >> 24 & 0xffff).max(1)
}

impl Images {
    #[inline(always)]
    pub(super) fn bucket(&self, hash: u64) -> &Bucket {
        let buckets = self.area.buckets();
        &buckets[(((hash >> 32) * buckets.len() as u64) >> 32) as usize]
    }

    /// For the writer. A reader that pins the old image after this will see that it has gone.
    pub(super) fn replace_entry(&self, slot: &AtomicU64, new: Entry) {
        let old = Entry(slot.swap(new.0, SeqCst));
        let adjust = |total: &AtomicU64, plus: usize, minus: usize| {
            total.store((total.load(Relaxed) + plus as u64).saturating_sub(minus as u64), Relaxed);
        };
        adjust(&self.state.units, new.units(), old.units());
        adjust(&self.state.entries, (new != Entry::NONE).into(), (old != Entry::NONE).into());
    }

    /// For the writer. Takes every image that has a part in `range` out of the index.
    pub(super) fn evict(&self, range: Range<usize>) {
        for slot in self.area.buckets().as_flattened() {
            if Entry(slot.load(Relaxed)).overlaps(&range) {
                self.replace_entry(slot, Entry::NONE);
                self.state.evictions.fetch_add(1, Relaxed);
            }
        }
    }
}
