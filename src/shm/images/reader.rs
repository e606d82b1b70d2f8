//! One thread's use of images. What it finds stays whole until it calls [`PinningReader::release`].

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use hashbrown::HashTable;

use super::Images;
use super::layout::{ImageRef, MOST_PINS, MOST_READERS, PinList, UNIT};
use crate::os::prefetch;
use crate::shm::HashedKey;

/// A reader that is stuck holds back at most this fraction of the images' memory.
const LARGEST_SHARE: usize = 4;
/// The other pin lists are kept for forked children, which cannot do without one.
const ORDINARY_READERS: usize = MOST_READERS / 8 * 7;
/// Fetched ahead. A row's array lies at the start of its image, and a plan's code at the end.
const FIRST_UNITS: usize = 9;
const LAST_UNITS: usize = 3;

pub struct PinningReader {
    images: &'static Images,
    /// Claimed on first use.
    list: Option<&'static PinList>,
    /// What the list holds. A forked child cannot rely on its parent's, which goes if the parent dies.
    entries: Vec<ImageRef>,
    /// The latest image that was found for each hash. Reading one again needs no index.
    pinned: HashTable<(u64, *const u8)>,
    units: usize,
    is_full: bool,
}

impl PinningReader {
    pub fn new(images: &'static Images) -> Self {
        Self { images, list: None, entries: Vec::new(), pinned: HashTable::new(), units: 0, is_full: false }
    }

    /// The body of `key`'s image, pinned, if there is one and `is_valid` accepts it.
    #[inline(always)]
    pub fn find(
        &mut self,
        key: HashedKey,
        take_hint: impl Fn(u32),
        is_valid: impl Fn(*const u8) -> bool,
    ) -> Option<*const u8> {
        if let Some(&(_, image)) = self.pinned.find(spread(key.hash), |(hash, _)| *hash == key.hash)
            // SAFETY: the image is pinned.
            && let Some(body) = unsafe { key.body_in(image) }
            && is_valid(body)
        {
            return Some(body);
        }
        self.find_in_index(key, take_hint, is_valid)
    }

    #[inline(never)]
    fn find_in_index(
        &mut self,
        key: HashedKey,
        take_hint: impl Fn(u32),
        is_valid: impl Fn(*const u8) -> bool,
    ) -> Option<*const u8> {
        let bucket = self.images.bucket(key.hash);
        for (slot, hint) in bucket.entries.iter().zip(&bucket.hints) {
            let entry = ImageRef(slot.load(Relaxed));
            if !entry.may_be_for(key.hash) {
                continue;
            }
            take_hint(hint.load(Relaxed));
            let (list, image) = (self.pin(entry)?, self.images.area.readable(entry.offset()));
            if slot.load(SeqCst) == entry.0
                // SAFETY: the image was in the index after it was pinned.
                && let Some(body) = unsafe { key.body_in(image) }
                && is_valid(body)
            {
                let known = self.pinned.entry(spread(key.hash), |old| old.0 == key.hash, |old| spread(old.0));
                known.insert((key.hash, image));
                self.entries.push(entry);
                self.units += entry.units();
                return Some(body);
            }
            list.truncate(self.entries.len());
        }
        None
    }

    #[inline(always)]
    fn pin(&mut self, entry: ImageRef) -> Option<&'static PinList> {
        let (start, units) = (self.images.area.readable(entry.offset()).addr(), entry.units());
        let (first, last) = (units.min(FIRST_UNITS), units.saturating_sub(LAST_UNITS));
        (0..first).chain(last.max(first)..units).for_each(|unit| prefetch(start + unit * UNIT));
        let has_room = self.entries.len() < MOST_PINS
            && self.units + units <= self.images.state.ring.capacity() / LARGEST_SHARE;
        let list = self.list.or_else(|| self.claim()).filter(|_| has_room);
        self.is_full |= list.is_none();
        list.inspect(|list| list.push(self.entries.len(), entry))
    }

    #[cold]
    fn claim(&mut self) -> Option<&'static PinList> {
        if !self.is_full {
            self.list = self.images.claim_pin_list(ORDINARY_READERS);
        }
        self.list
    }

    /// Whether an image has been refused since the last release, for lack of room to pin it.
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    pub fn has_pins(&self) -> bool {
        !self.entries.is_empty()
    }

    /// Unpins everything.
    ///
    /// # Safety
    /// Nothing that was found may be used again.
    pub unsafe fn release(&mut self) {
        self.list.inspect(|list| list.truncate(0));
        self.pinned.clear();
        self.entries.clear();
        (self.units, self.is_full) = (0, false);
    }

    /// Gives a forked child pins of its own on what it has inherited. The parent must wait for this
    /// before it releases.
    pub fn repin_after_fork(&mut self) {
        self.list = None;
        if !self.has_pins() {
            return;
        }
        self.list = self.images.claim_pin_list(MOST_READERS);
        match self.list {
            Some(list) => self.entries.iter().enumerate().for_each(|(at, entry)| list.push(at, *entry)),
            None => self.images.area.forbid_reads(),
        }
        self.images.state.forks.fetch_add(1, SeqCst);
    }
}

/// The table looks at both ends of a hash, and a key's is well mixed only at the top.
#[inline(always)]
fn spread(hash: u64) -> u64 {
    hash.rotate_left(26)
}
