//! Finds a copy by its key: linear probing, at most half full.

use super::Verifiable;
use super::entry::Entry;
use crate::os::{CACHE_LINE, prefetch};
use crate::shm::images::Key;

const FEWEST_SLOTS: usize = 16;
/// Keys that collide in PHP's hash are easy to make. One that would lie further than this from its
/// home is not kept, so they cannot slow the others down.
const LONGEST_PROBE: usize = 48;

/// The copies of a smaller index stay in the processor's cache, where fetching ahead only costs.
const FEWEST_SLOTS_TO_PREFETCH: usize = 4096;
/// A row's snapshot lies within this much of its entry's start.
const PREFETCHED_BYTES: usize = 640;
const LINES_OF_A_ROW: usize = 6;

/// It says where all the memory of a hit lies, so that the misses overlap instead of following one another.
struct Slot<P> {
    /// The top half of the hash.
    tag: u32,
    prefetched_bytes: u32,
    entry: Option<Entry<P>>,
    proof_address: usize,
    /// Of the value's header and places, or zero.
    array_addresses: [usize; 2],
}

impl<P> Clone for Slot<P> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<P> Copy for Slot<P> {}

impl<P> Slot<P> {
    const EMPTY: Self =
        Self { tag: 0, prefetched_bytes: 0, entry: None, proof_address: 0, array_addresses: [0; 2] };

    #[inline(always)]
    fn prefetch(&self, entry: Entry<P>) {
        prefetch(self.proof_address);
        // The entry need not start on a line.
        for line in 0..=self.prefetched_bytes as usize / CACHE_LINE {
            prefetch(entry.address() + line * CACHE_LINE);
        }
        let [header, places] = self.array_addresses;
        if header != 0 {
            [header, header + CACHE_LINE / 2].into_iter().for_each(prefetch);
            (0..LINES_OF_A_ROW).for_each(|line| prefetch(places + line * CACHE_LINE - CACHE_LINE / 2));
        }
    }
}

#[inline(always)]
fn tag(hash: u64) -> u32 {
    (hash >> u32::BITS) as u32
}

pub struct Index<P> {
    /// A power of two of them.
    slots: Box<[Slot<P>]>,
    /// Leaves the top bits of a tag, which number its home.
    shift: u32,
}

impl<P: Verifiable> Index<P> {
    pub fn new() -> Self {
        Self::with_slots(FEWEST_SLOTS)
    }

    fn with_slots(count: usize) -> Self {
        Self { slots: vec![Slot::EMPTY; count].into(), shift: u32::BITS - count.ilog2() }
    }

    #[inline(always)]
    fn home(&self, tag: u32) -> usize {
        (tag >> self.shift) as usize
    }

    #[inline(always)]
    fn after(&self, slot: usize) -> usize {
        (slot + 1) & (self.slots.len() - 1)
    }

    fn distance(&self, from: usize, to: usize) -> usize {
        to.wrapping_sub(from) & (self.slots.len() - 1)
    }

    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<Entry<P>> {
        let mut slot = self.home(tag(key.hash));
        loop {
            // SAFETY: `home` and `after` stay below the number of slots.
            let found = unsafe { self.slots.get_unchecked(slot) };
            let entry = found.entry?;
            if found.tag == tag(key.hash) {
                if self.slots.len() >= FEWEST_SLOTS_TO_PREFETCH {
                    found.prefetch(entry);
                }
                if entry.is_for(key) {
                    return Some(entry);
                }
            }
            slot = self.after(slot);
        }
    }

    fn free_slot(&self, tag: u32) -> usize {
        let mut slot = self.home(tag);
        while self.slots[slot].entry.is_some() {
            slot = self.after(slot);
        }
        slot
    }

    pub fn is_crowded_at(&self, hash: u64) -> bool {
        self.distance(self.home(tag(hash)), self.free_slot(tag(hash))) > LONGEST_PROBE
    }

    /// The entry's key is not here yet, and [`Self::fit`] has made room.
    pub fn insert(&mut self, entry: Entry<P>) {
        let tag = tag(entry.hash());
        self.slots[self.free_slot(tag)] = Slot {
            tag,
            prefetched_bytes: entry.own_bytes().min(PREFETCHED_BYTES) as u32,
            entry: Some(entry),
            proof_address: entry.proof().address(),
            array_addresses: entry.snapshot().addresses().unwrap_or_default(),
        };
    }

    /// Later entries move back into the gap, so that there are no tombstones.
    pub fn remove(&mut self, entry: Entry<P>) {
        let mut gap = self.home(tag(entry.hash()));
        while self.slots[gap].entry.expect("the entry is in the index") != entry {
            gap = self.after(gap);
        }
        let mut slot = self.after(gap);
        while let Slot { tag, entry: Some(_), .. } = self.slots[slot] {
            if self.distance(self.home(tag), slot) >= self.distance(gap, slot) {
                self.slots[gap] = self.slots[slot];
                gap = slot;
            }
            slot = self.after(slot);
        }
        self.slots[gap] = Slot::EMPTY;
    }

    fn slots_for(&self, entries: usize) -> usize {
        match self.slots.len() {
            slots if entries > slots / 2 => slots * 2,
            slots if entries < slots / 16 && slots > FEWEST_SLOTS => slots / 2,
            slots => slots,
        }
    }

    /// Grows or shrinks to suit this many entries.
    pub fn fit(&mut self, entries: usize) {
        if self.slots_for(entries) != self.slots.len() {
            let old = std::mem::replace(self, Self::with_slots(self.slots_for(entries)));
            for slot in old.slots.into_iter().filter(|slot| slot.entry.is_some()) {
                self.slots[self.free_slot(slot.tag)] = slot;
            }
        }
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&*self.slots)
    }

    /// What [`Self::bytes`] will be after [`Self::fit`].
    pub fn bytes_for(&self, entries: usize) -> usize {
        self.slots_for(entries) * size_of::<Slot<P>>()
    }
}
