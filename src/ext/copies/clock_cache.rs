//! Which copies a worker keeps. Eviction is CLOCK, behind a doorkeeper.
//!
//! Nothing here calls PHP or uses its allocator, so no fatal error or destructor comes in the middle.

use std::mem;

use super::doorkeeper::Doorkeeper;
use super::entry::CopyEntry;
use super::index::Index;
use super::snapshot::{self, ArraySnapshot};
use super::throttle::OfferThrottle;
use crate::cache::Validator;
use crate::ext::codec::Decoded;
use crate::shm::HashedKey;

/// One value may take this fraction of the limit.
const LARGEST_SHARE: usize = 4;
/// The doorkeeper remembers about as many keys as there is room for small values.
const BYTES_PER_REMEMBERED_KEY: usize = 512;
/// What the allocator and the list of entries add to each.
const ENTRY_OVERHEAD: usize = 32;

#[derive(Debug, Clone, Copy)]
pub struct CopiesUsage {
    pub bytes: usize,
    pub entries: usize,
    pub evictions: u64,
}

pub struct ClockCache {
    index: Index,
    entries: Vec<CopyEntry>,
    hand: usize,
    doorkeeper: Doorkeeper,
    /// For the caller to free.
    removed: Vec<CopyEntry>,
    limit: usize,
    entry_bytes: usize,
    /// Of the last copy that was made: a guess at the next, which is not worth measuring yet.
    last_bytes: usize,
    throttle: OfferThrottle,
    evictions: u64,
}

fn cost(entry: CopyEntry) -> usize {
    entry.own_bytes() + entry.value_bytes + ENTRY_OVERHEAD
}

impl ClockCache {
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
            throttle: OfferThrottle::default(),
            evictions: 0,
        }
    }

    #[inline(always)]
    pub fn find(&self, key: HashedKey) -> Option<CopyEntry> {
        self.index.find(key)
    }

    /// `most_bytes` may lower the limit. When memory is full, the hand moves one step at most, so copies
    /// that are all in use are seldom exchanged for others.
    #[inline]
    pub fn is_worth_keeping(&mut self, key: HashedKey, most_bytes: usize) -> bool {
        let limit = self.limit.min(most_bytes);
        limit > 0
            && self.doorkeeper.has_seen(key.hash)
            && (self.used_with(self.last_bytes) <= limit
                || (self.throttle.allows() && self.victim().is_some()))
    }

    /// The entry under the hand, unless it was read since the last pass. In that case the hand moves on.
    fn victim(&mut self) -> Option<CopyEntry> {
        self.hand = self.hand.checked_rem(self.entries.len())?;
        let victim = Some(self.entries[self.hand]).filter(|entry| !entry.is_referenced.take());
        self.hand += usize::from(victim.is_none());
        victim
    }

    pub fn admit(
        &mut self,
        key: HashedKey,
        decoded: &Decoded,
        validator: Validator,
        most_bytes: usize,
    ) -> Option<()> {
        let limit = self.limit.min(most_bytes);
        if let Some(older) = self.index.find(key) {
            self.remove(older);
        }
        (!self.index.has_hash(key.hash)).then_some(())?;
        let mut words = Vec::new();
        let value_bytes = snapshot::record(&decoded.value, &mut words);
        let bytes = CopyEntry::own_bytes_for(key.bytes.len(), words.len()) + value_bytes + ENTRY_OVERHEAD;
        (bytes <= limit / LARGEST_SHARE).then_some(())?;
        while self.used_with(bytes) > limit {
            self.evict_one()?;
        }
        let entry = CopyEntry::new(key, decoded, ArraySnapshot(&words), value_bytes, validator)?;
        entry.position.set(self.entries.len() as u32);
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

    pub fn remove(&mut self, entry: CopyEntry) {
        self.index.remove(entry);
        let position = entry.position.get();
        self.entries.swap_remove(position as usize);
        if let Some(moved) = self.entries.get(position as usize) {
            moved.position.set(position);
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

    pub fn take_removed(&mut self) -> Vec<CopyEntry> {
        mem::take(&mut self.removed)
    }

    fn used(&self) -> usize {
        self.entry_bytes + self.index.bytes() + self.doorkeeper.bytes()
    }

    /// What one more copy of `bytes` would bring it to.
    fn used_with(&self, bytes: usize) -> usize {
        self.used() - self.index.bytes() + self.index.bytes_with_another() + bytes
    }

    pub fn usage(&self) -> CopiesUsage {
        let bytes = if self.limit == 0 { 0 } else { self.used() };
        CopiesUsage { bytes, entries: self.entries.len(), evictions: self.evictions }
    }
}
