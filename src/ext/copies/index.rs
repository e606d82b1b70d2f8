//! Finds a copy by its key. A miss reads only the table's control bytes, which stay in the processor's cache.

use hashbrown::HashTable;

use super::entry::CopyEntry;
use crate::os::{self, CACHE_LINE, prefetch};
use crate::shm::HashedKey;

/// Fewer copies stay in the processor's cache, where fetching ahead only costs.
const FEWEST_TO_PREFETCH: usize = 1024;
/// Of a row's entry, and of its array's places.
const ENTRY_LINES: usize = 9;
const PLACES_LINES: usize = 6;

/// Says where all the memory of a hit lies, so that the misses overlap instead of following one another.
struct Slot {
    hash: u64,
    entry: CopyEntry,
    validator_address: usize,
    /// Of the value's header and places, or zero.
    array_addresses: [usize; 2],
}

impl Slot {
    #[inline(always)]
    fn prefetch(&self) {
        let fetch_lines =
            |start: usize, lines| (0..lines).for_each(|line| prefetch(start + line * CACHE_LINE));
        let [header, places] = self.array_addresses;
        prefetch(self.validator_address);
        fetch_lines(self.entry.address(), if header == 0 { 2 } else { ENTRY_LINES });
        if header != 0 {
            fetch_lines(header, 2);
            fetch_lines(places - CACHE_LINE / 2, PLACES_LINES);
        }
    }
}

/// Holds at most one key for each hash, as keys that collide in PHP's hash are easy to make.
pub struct Index {
    slots: HashTable<Slot>,
    /// Keeps outsiders from choosing keys that crowd one part of the table.
    secret: u64,
}

#[inline(always)]
fn spread(hash: u64, secret: u64) -> u64 {
    hash.wrapping_mul(secret).rotate_left(26)
}

impl Index {
    pub fn new() -> Self {
        Self { slots: HashTable::new(), secret: os::random() | 1 }
    }

    #[inline(always)]
    fn slot(&self, hash: u64) -> Option<&Slot> {
        self.slots.find(spread(hash, self.secret), |slot| slot.hash == hash)
    }

    #[inline(always)]
    pub fn find(&self, key: HashedKey) -> Option<CopyEntry> {
        let slot = self.slot(key.hash)?;
        if self.slots.len() >= FEWEST_TO_PREFETCH {
            slot.prefetch();
        }
        slot.entry.is_for(key).then_some(slot.entry)
    }

    pub fn has_hash(&self, hash: u64) -> bool {
        self.slot(hash).is_some()
    }

    /// The entry's hash is not here yet.
    pub fn insert(&mut self, entry: CopyEntry) {
        let (hash, secret) = (entry.hash, self.secret);
        let (validator_address, array_addresses) =
            (entry.validator.version_stamp_address(), entry.snapshot().addresses());
        let slot =
            Slot { hash, entry, validator_address, array_addresses: array_addresses.unwrap_or_default() };
        self.slots.insert_unique(spread(hash, secret), slot, |slot| spread(slot.hash, secret));
    }

    pub fn remove(&mut self, entry: CopyEntry) {
        let secret = self.secret;
        let found = self.slots.find_entry(spread(entry.hash, secret), |slot| slot.entry == entry);
        found.ok().expect("the entry is in the index").remove();
        if self.slots.len() < self.slots.capacity() / 16 {
            self.slots.shrink_to(2 * self.slots.len(), |slot| spread(slot.hash, secret));
        }
    }

    pub fn bytes(&self) -> usize {
        self.slots.allocation_size()
    }

    /// About what [`Self::bytes`] will be after one more insertion.
    pub fn bytes_with_another(&self) -> usize {
        self.bytes() << usize::from(self.slots.len() == self.slots.capacity())
    }
}
