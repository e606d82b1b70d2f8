//! The first word of an entry, which says whether it is still the entry that somebody read.
//!
//! No block ever has users' bytes in its first word, and a shard never gives a serial number out
//! twice, so a stamp that has gone cannot come back.

use super::atomic::AtomicU64;
use super::atomic::Ordering::{Acquire, Relaxed, Release};

/// Tells a stamp from the link that other blocks have in its place.
const IS_STAMP: u64 = 1 << 63;
const SERIAL_SHIFT: u32 = 3;
/// The entry is about to go. It can still be read, but no version stamp holds.
const RETIRED: u64 = 1 << 2;
/// Counts reads, up to three.
const HITS: u64 = 0b11;

/// Identifies one version of an entry, so that a reader can later check cheaply that it is still current.
#[derive(Debug, Clone, Copy)]
pub struct VersionStamp {
    pub(super) word: &'static AtomicU64,
    /// Without hits, and not retired.
    pub(super) stamp: u64,
}

impl VersionStamp {
    /// False for good once the entry has been replaced, invalidated or evicted. It ignores expiry.
    #[inline]
    pub fn holds(&self) -> bool {
        self.word.load(Acquire) ^ self.stamp <= HITS
    }

    /// Counts as a read of the entry. Writes nothing once its count is full.
    #[inline]
    pub fn touch(&self) {
        let seen = self.word.load(Relaxed);
        if seen ^ self.stamp < HITS {
            // Losing the race means that the entry has gone or that another read was counted.
            let _ = self.word.compare_exchange(seen, seen + 1, Relaxed, Relaxed);
        }
    }

    /// Where [`Self::holds`] reads.
    pub fn address(&self) -> usize {
        std::ptr::from_ref(self.word).addr()
    }

    /// Whether the entry has been read more than once lately.
    pub fn is_reread(&self) -> bool {
        self.hits() > 1
    }

    /// Makes `word` the start of an entry.
    pub(super) fn stamp(word: &'static AtomicU64, serial: u64, hits: u8) -> Self {
        let stamp = IS_STAMP | serial << SERIAL_SHIFT;
        word.store(stamp | u64::from(hits) & HITS, Release);
        Self { word, stamp }
    }

    /// The version stamp for the entry that starts at `word`, if one does.
    #[inline]
    pub(super) fn of(word: &'static AtomicU64) -> Option<Self> {
        let seen = word.load(Relaxed);
        (seen & IS_STAMP != 0).then_some(Self { word, stamp: seen & !(RETIRED | HITS) })
    }

    /// Whether the entry still has its blocks, retired or not.
    #[inline]
    pub(super) fn is_in_place(&self) -> bool {
        self.word.load(Relaxed) ^ self.stamp <= RETIRED | HITS
    }

    pub(super) fn serial(&self) -> u64 {
        (self.stamp & !IS_STAMP) >> SERIAL_SHIFT
    }

    pub(super) fn hits(&self) -> u8 {
        (self.word.load(Relaxed) & HITS) as u8
    }

    pub(super) fn set_hits(&self, hits: u8) {
        self.change(|word| word & !HITS | u64::from(hits) & HITS);
    }

    /// Fails every version stamp of the entry. Needs no lock.
    pub(super) fn retire(&self) {
        self.change(|word| word | RETIRED);
    }

    fn change(&self, change: impl Fn(u64) -> u64) {
        let if_in_place = |word| (word ^ self.stamp <= RETIRED | HITS).then(|| change(word));
        let _ = self.word.fetch_update(Release, Relaxed, if_in_place);
    }
}
