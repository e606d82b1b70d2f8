//! Finds an image by its key's hash. A key has one bucket, which is one cache line of entries.
//!
//! Only the writer changes it, an entry at a time, so readers need no lock. It grows with the number of
//! images, because a worker that has just woken pays for each page that it touches.

use std::ops::Range;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::Images;
use super::layout::{Bucket, ImageRef, WAYS};

impl Images {
    #[inline(always)]
    fn buckets(&self) -> &[Bucket] {
        &self.area.buckets[..self.state.buckets.load(Relaxed) as usize]
    }

    #[inline(always)]
    pub(super) fn bucket(&self, hash: u64) -> &Bucket {
        let buckets = self.buckets();
        &buckets[(((hash >> 32) * buckets.len() as u64) >> 32) as usize]
    }

    /// For the writer. Takes the given way of the hash's bucket, an empty one, or the oldest image's.
    pub(super) fn add_entry(&self, hash: u64, way: Option<usize>, entry: ImageRef, hint: u32) {
        let bucket = self.bucket(hash);
        let entry_at = |way: &usize| ImageRef(bucket.entries[*way].load(Relaxed));
        let way =
            way.or_else(|| (0..WAYS).find(|way| entry_at(way) == ImageRef::NONE)).unwrap_or_else(|| {
                self.state.evictions.fetch_add(1, Relaxed);
                (0..WAYS).max_by_key(|way| self.state.ring.age(entry_at(way).offset())).unwrap_or(0)
            });
        bucket.hints[way].store(hint, Relaxed);
        self.replace_entry(&bucket.entries[way], entry);
    }

    /// A reader that pins the old image after this will see that it has gone.
    fn replace_entry(&self, slot: &AtomicU64, new: ImageRef) {
        let old = ImageRef(slot.swap(new.0, SeqCst));
        let adjust = |total: &AtomicU64, plus: usize, minus: usize| {
            total.store((total.load(Relaxed) + plus as u64).saturating_sub(minus as u64), Relaxed);
        };
        adjust(&self.state.units, new.units(), old.units());
        adjust(&self.state.entries, (new != ImageRef::NONE).into(), (old != ImageRef::NONE).into());
    }

    /// For the writer. Keeps the buckets under a third full while there is room for more of them.
    pub(super) fn grow_index(&self) {
        let (old, most) = (self.buckets(), self.area.buckets.len());
        if old.len() == most || (self.state.entries.load(Relaxed) as usize) < old.len() * WAYS / 3 {
            return;
        }
        self.state.buckets.store(most.min(2 * old.len()) as u64, SeqCst);
        // From the end, as entries only move towards it. Readers miss those that have not moved yet.
        for bucket in old.iter().rev() {
            for (slot, hint) in bucket.entries.iter().zip(&bucket.hints) {
                let entry = ImageRef(slot.load(Relaxed));
                if entry != ImageRef::NONE {
                    self.replace_entry(slot, ImageRef::NONE);
                    // SAFETY: an image starts with its hash, and nothing is reused while the lock is held.
                    let hash = unsafe { self.area.readable(entry.offset()).cast::<u64>().read() };
                    self.add_entry(hash, None, entry, hint.load(Relaxed));
                }
            }
        }
    }

    /// For the writer. Takes every image that has a part in `range` out of the index.
    pub(super) fn evict(&self, range: Range<usize>) {
        for slot in self.buckets().iter().flat_map(|bucket| &bucket.entries) {
            if ImageRef(slot.load(Relaxed)).overlaps(&range) {
                self.replace_entry(slot, ImageRef::NONE);
                self.state.evictions.fetch_add(1, Relaxed);
            }
        }
    }
}
