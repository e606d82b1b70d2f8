//! One thread's use of images. What it finds stays whole until it calls [`Reader::release`].

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use hashbrown::HashTable;

use super::index::Entry;
use super::pins::{MOST_PINS, MOST_READERS, PinList};
use super::{Images, Key, UNIT};
use crate::os::prefetch;

/// A reader that is stuck holds back at most this fraction of the images' memory.
const LARGEST_SHARE: usize = 4;
/// The other pin lists are kept for forked children, which cannot do without one.
const ORDINARY_READERS: usize = MOST_READERS / 8 * 7;
/// Fetched ahead. A row's array lies at the start of its image, and a plan's code at the end.
const FIRST_UNITS: usize = 9;
const LAST_UNITS: usize = 3;

pub struct Reader {
    images: &'static Images,
    /// Claimed on first use.
    list: Option<&'static PinList>,
    /// What the list holds, so that an image is listed once however often it is read.
    pinned: HashTable<Entry>,
    units: usize,
    is_full: bool,
}

impl Reader {
    pub fn new(images: &'static Images) -> Self {
        Self { images, list: None, pinned: HashTable::new(), units: 0, is_full: false }
    }

    /// The body of `key`'s image, pinned, if there is one and `is_valid` accepts it.
    #[inline(always)]
    pub fn find(
        &mut self,
        key: Key,
        take_hint: impl Fn(u32),
        is_valid: impl Fn(*const u8) -> bool,
    ) -> Option<*const u8> {
        let bucket = self.images.bucket(key.hash);
        for (slot, hint) in bucket.entries.iter().zip(&bucket.hints) {
            let entry = Entry(slot.load(Relaxed));
            if !entry.may_be_for(key.hash) {
                continue;
            }
            let is_new = self.pinned.find(spread(entry), |pinned| *pinned == entry).is_none();
            if is_new {
                take_hint(hint.load(Relaxed));
                self.pin(entry)?;
            }
            if (!is_new || slot.load(SeqCst) == entry.0)
                // SAFETY: the image was in the index after it was pinned.
                && let Some(body) = unsafe { self.images.body(entry.offset(), key) }
                && is_valid(body)
            {
                if is_new {
                    self.keep(entry);
                }
                return Some(body);
            }
            self.list?.truncate(self.pinned.len());
        }
        None
    }

    #[inline(always)]
    fn pin(&mut self, entry: Entry) -> Option<()> {
        let (start, units) = (self.images.area.readable(entry.offset()).addr(), entry.units());
        let (first, last) = (units.min(FIRST_UNITS), units.saturating_sub(LAST_UNITS));
        (0..first).chain(last.max(first)..units).for_each(|unit| prefetch(start + unit * UNIT));
        let has_room = self.pinned.len() < MOST_PINS
            && self.units + units <= self.images.state.ring.capacity() / LARGEST_SHARE;
        let list = self.list.or_else(|| self.claim()).filter(|_| has_room);
        self.is_full |= list.is_none();
        list.map(|list| list.push(self.pinned.len(), entry))
    }

    #[inline(always)]
    fn keep(&mut self, entry: Entry) {
        self.pinned.insert_unique(spread(entry), entry, |entry| spread(*entry));
        self.units += entry.units();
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
        !self.pinned.is_empty()
    }

    /// Unpins everything.
    ///
    /// # Safety
    /// Nothing that was found may be used again.
    pub unsafe fn release(&mut self) {
        self.list.inspect(|list| list.truncate(0));
        self.pinned.clear();
        (self.units, self.is_full) = (0, false);
    }

    /// Gives a forked child pins of its own on what it has inherited. The parent must wait for this
    /// before it releases.
    pub fn adopt_after_fork(&mut self) {
        self.list = None;
        if !self.has_pins() {
            return;
        }
        self.list = self.images.claim_pin_list(MOST_READERS);
        match self.list {
            Some(list) => self.pinned.iter().enumerate().for_each(|(at, entry)| list.push(at, *entry)),
            None => self.images.area.forbid_reads(),
        }
        self.images.state.adoptions.fetch_add(1, SeqCst);
    }
}

/// The table looks at both ends of a hash. An entry has part of its key's hash at the top.
#[inline(always)]
fn spread(entry: Entry) -> u64 {
    entry.0 ^ entry.0 >> 48
}
