//! What the area holds: the index's buckets, the readers' pin lists, the shared names and the images.

use std::ops::Range;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};

use crate::shared_struct;
use crate::shm::HashedKey;

/// Images start and end on multiples of this, a cache line. Offsets and lengths count these units.
pub const UNIT: usize = 64;
pub const WORD: usize = size_of::<u64>();
/// What an index entry can address.
pub const MOST_BYTES: usize = UNIT << OFFSET_BITS;
pub const NAME_SLOTS: usize = 16_384;
pub const NAME_BYTES: usize = 256 << 10;
const OFFSET_BITS: u32 = 28;
const LENGTH_BITS: u32 = 20;
const TAG_SHIFT: u32 = OFFSET_BITS + LENGTH_BITS;
pub const MOST_UNITS: usize = (1 << LENGTH_BITS) - 1;
/// The entries in a bucket.
pub const WAYS: usize = 5;
pub const FEWEST_BUCKETS: usize = 32;

shared_struct! {
    pub struct Bucket {
        pub entries: [AtomicU64; WAYS],
        /// The caller's, for each entry. A reader may see one that belongs to another image.
        pub hints: [AtomicU32; WAYS],
    }
}

/// Part of a hash, and where the image lies. Zero is no image.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct ImageRef(pub u64);

impl ImageRef {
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

pub const MOST_READERS: usize = 2048;
pub const MOST_PINS: usize = 8191;

shared_struct! {
    pub struct PinList {
        count: AtomicU64,
        entries: [AtomicU64; MOST_PINS],
    }
}

impl PinList {
    /// `position` is the number of pins so far.
    #[inline(always)]
    pub fn push(&self, position: usize, entry: ImageRef) {
        self.entries[position].store(entry.0, Release);
        self.count.store(position as u64 + 1, SeqCst);
    }

    pub fn is_empty(&self) -> bool {
        self.count.load(Acquire) == 0
    }

    #[inline(always)]
    pub fn truncate(&self, count: usize) {
        self.count.store(count as u64, Release);
    }

    pub fn iter(&self) -> impl Iterator<Item = ImageRef> {
        self.entries[..self.count.load(Acquire) as usize].iter().map(|entry| ImageRef(entry.load(Acquire)))
    }
}

impl HashedKey<'_> {
    /// The body of `image`, if that is this key's.
    ///
    /// The image must be pinned, or the lock held since it was found in the index.
    #[inline(always)]
    pub(super) unsafe fn body_in(&self, image: *const u8) -> Option<*const u8> {
        // SAFETY: an image starts with its hash, its key's length and its key, and cannot change now.
        unsafe {
            let [hash, length] = image.cast::<[u64; 2]>().read();
            let bytes = std::slice::from_raw_parts(image.add(2 * WORD), length as usize);
            self.is(hash, bytes).then(|| image.add(self.header_bytes()))
        }
    }

    #[inline(always)]
    pub(super) fn header_bytes(&self) -> usize {
        2 * WORD + self.bytes.len().next_multiple_of(WORD)
    }
}
