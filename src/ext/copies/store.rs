//! Which copies a worker keeps. Eviction is CLOCK, behind a doorkeeper.
//!
//! Nothing here calls PHP or uses its allocator, so no fatal error or destructor comes in the middle.

use std::mem;

use super::doorkeeper::Doorkeeper;
use super::entry::Entry;
use super::index::Index;
use super::snapshot::{self, Snapshot};
use super::{Usage, Verifiable};
use crate::ext::codec::Decoded;
use crate::shm::images::Key;

/// One value may take this fraction of the limit.
const LARGEST_SHARE: usize = 4;
/// The doorkeeper remembers about as many keys as there is room for small values.
const BYTES_PER_REMEMBERED_KEY: usize = 512;
/// What the allocator and the list of entries add to each.
const ENTRY_OVERHEAD: usize = 32;
/// When memory is full, one offer in this many moves the hand. A hot key soon replaces a cold one,
/// while keys that outnumber the room do not pay for a copy on every read.
const OFFERS_PER_STEP: u32 = 8;

pub struct Store<P> {
    index: Index<P>,
    entries: Vec<Entry<P>>,
    hand: usize,
    doorkeeper: Doorkeeper,
    /// For the caller to free.
    removed: Vec<Entry<P>>,
    limit: usize,
    entry_bytes: usize,
    /// Of the last copy that was made: a guess at the next, which is not worth measuring yet.
    last_bytes: usize,
    offers_while_full: u32,
    evictions: u64,
}

fn cost<P>(entry: Entry<P>) -> usize {
    entry.own_bytes() + entry.value_bytes() + ENTRY_OVERHEAD
}

impl<P: Verifiable> Store<P> {
    pub fn new(limit: usize) -> Self {
        Self {
            index: Index::new(),
            entries: Vec::new(),
            hand: 0,
            doorkeeper: Doorkeeper::new(limit / BYTES_PER_REMEMBERED_KEY),
            removed: Vec::new(),
            limit,
            entry_bytes: 0,
            last_bytes: 0,
            offers_while_full: 0,
            evictions: 0,
        }
    }

    #[inline(always)]
    pub fn find(&self, key: Key) -> Option<Entry<P>> {
        self.index.find(key)
    }

    /// `most_bytes` may lower the limit.
    #[inline]
    pub fn is_worth_keeping(&mut self, key: Key, most_bytes: usize) -> bool {
        let limit = self.limit.min(most_bytes);
        limit > 0
            && self.doorkeeper.has_seen(key.hash)
            && (self.used_with(self.last_bytes) <= limit || self.finds_victim())
    }

    /// Moves the hand one step at most, so copies that are all in use are seldom exchanged for others.
    fn finds_victim(&mut self) -> bool {
        self.offers_while_full = self.offers_while_full.wrapping_add(1);
        self.offers_while_full.is_multiple_of(OFFERS_PER_STEP) && self.victim().is_some()
    }

    /// The entry under the hand, unless it has been read since the hand last passed, as it now does.
    fn victim(&mut self) -> Option<Entry<P>> {
        self.hand = self.hand.checked_rem(self.entries.len())?;
        let victim = Some(self.entries[self.hand]).filter(|entry| !entry.take_freshness());
        self.hand += usize::from(victim.is_none());
        victim
    }

    pub fn admit(&mut self, key: Key, decoded: &Decoded, validator: P, most_bytes: usize) -> Option<()> {
        let limit = self.limit.min(most_bytes);
        if let Some(older) = self.index.find(key) {
            self.remove(older);
        }
        (!self.index.has_hash(key.hash)).then_some(())?;
        let mut words = Vec::new();
        let value_bytes = snapshot::record(&decoded.value, &mut words);
        let bytes = Entry::<P>::own_bytes_for(key.bytes.len(), words.len()) + value_bytes + ENTRY_OVERHEAD;
        (bytes <= limit / LARGEST_SHARE).then_some(())?;
        while self.used_with(bytes) > limit {
            self.evict_one()?;
        }
        let entry = Entry::new(key, decoded, Snapshot(&words), value_bytes, validator)?;
        entry.set_position(self.entries.len());
        self.entries.push(entry);
        self.index.insert(entry);
        (self.entry_bytes, self.last_bytes) = (self.entry_bytes + bytes, bytes);
        Some(())
    }

    fn evict_one(&mut self) -> Option<()> {
        let victim = (0..=self.entries.len()).find_map(|_| self.victim())?;
        self.remove(victim);
        // Past the newest entry, which has taken its place.
        self.hand += 1;
        self.evictions += 1;
        Some(())
    }

    pub fn remove(&mut self, entry: Entry<P>) {
        self.index.remove(entry);
        self.entries.swap_remove(entry.position());
        if let Some(moved) = self.entries.get(entry.position()) {
            moved.set_position(entry.position());
        }
        self.entry_bytes -= cost(entry);
        self.removed.push(entry);
    }

    pub fn clear(&mut self) {
        self.doorkeeper.forget();
        if !self.entries.is_empty() {
            self.removed.extend(mem::take(&mut self.entries));
            (self.index, self.entry_bytes) = (Index::new(), 0);
        }
    }

    pub fn take_removed(&mut self) -> Vec<Entry<P>> {
        mem::take(&mut self.removed)
    }

    fn used(&self) -> usize {
        self.entry_bytes + self.index.bytes() + self.doorkeeper.bytes()
    }

    /// What one more copy of `bytes` would bring it to.
    fn used_with(&self, bytes: usize) -> usize {
        self.used() - self.index.bytes() + self.index.bytes_with_another() + bytes
    }

    pub fn usage(&self) -> Usage {
        let bytes = if self.limit == 0 { 0 } else { self.used() };
        Usage { bytes, entries: self.entries.len(), evictions: self.evictions }
    }
}
