//! Putting a shard in order after the holder of its lock has died.
//!
//! The index and the entries in it are whole at every instant, so they are kept, and the rest is
//! made anew from them. All that is lost is the order within the queues. Nothing here harms the
//! index either, so a repair that is itself cut short is simply done again.

use std::sync::atomic::Ordering::Relaxed;

use super::blocks::{BlockId, HASH, Head, NONE, SIBLING};
use super::index::bump_version;
use super::queues::Popularity;
use super::shard::Shard;
use crate::log;

#[cold]
pub fn repair(shard: &Shard) {
    let Shard { index, state, expiry, .. } = shard;
    state.queues.clear();
    expiry.clear();
    let mut used = UsedBlocks::new(state.allocator.reached().min(index.blocks.count() as BlockId));
    let mut entries = 0;
    for bucket in index.buckets.iter().filter(|bucket| bucket.load(Relaxed) != 0) {
        let mut last: Option<Head> = None;
        for head in index.list(bucket) {
            // Death cannot leave an entry that fails this, but a stray write can.
            if !std::ptr::eq(index.bucket(head.get(HASH)), bucket) || !used.add_entry(shard, head) {
                break;
            }
            let popularity = Popularity::of(head);
            let head = head.stamped(shard.next_serial(), popularity.hits);
            state.queues.push(index.blocks, head, popularity.in_main);
            expiry.note(head.id, head.expires());
            entries += 1;
            last = Some(head);
        }
        if let Some(last) = last {
            last.set(SIBLING, NONE);
        }
        // The dead writer may have unlinked an entry and not yet told the readers.
        bump_version(bucket, last.map_or(NONE, |_| bucket.load(Relaxed) as BlockId));
    }
    state.allocator.rebuild(index.blocks, |id| used.has(id));
    state.entries.store(entries, Relaxed);
    state.repairs.fetch_add(1, Relaxed);
    log::warn("table repair", || "a process died while writing to shared memory, which was repaired".into());
}

/// The blocks that belong to the entries found so far.
struct UsedBlocks {
    bits: Vec<u64>,
    reached: BlockId,
}

impl UsedBlocks {
    fn new(reached: BlockId) -> Self {
        Self { bits: vec![0; reached as usize / 64 + 1], reached }
    }

    fn has(&self, id: BlockId) -> bool {
        self.bits[id as usize / 64] >> (id % 64) & 1 != 0
    }

    fn flip(&mut self, id: BlockId) {
        self.bits[id as usize / 64] ^= 1 << (id % 64);
    }

    /// Marks all of the entry's blocks, or none if one is out of range or taken.
    fn add_entry(&mut self, shard: &Shard, head: Head) -> bool {
        let chain = || std::iter::once(head.id).chain(shard.index.blocks.rest(head));
        if head.blocks() > shard.largest_entry() {
            return false;
        }
        for (added, id) in chain().enumerate() {
            if !(1..=self.reached).contains(&id) || self.has(id) {
                chain().take(added).for_each(|id| self.flip(id));
                return false;
            }
            self.flip(id);
        }
        true
    }
}
