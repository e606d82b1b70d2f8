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
    let mut is_used = vec![false; (state.allocator.reached() as usize).min(index.blocks.count()) + 1];
    let mut entries = 0;
    for bucket in index.buckets.iter().filter(|bucket| bucket.load(Relaxed) != 0) {
        let mut last: Option<Head> = None;
        for head in index.list(bucket) {
            // Death cannot leave an entry that fails this, but a stray write can.
            if !std::ptr::eq(index.bucket(head.get(HASH)), bucket) || !mark_blocks(shard, head, &mut is_used)
            {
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
    state.allocator.rebuild(index.blocks, |id| is_used[id as usize]);
    state.entries.store(entries, Relaxed);
    state.repairs.fetch_add(1, Relaxed);
    log::warn("table repair", || "a process died while writing to shared memory, which was repaired".into());
}

/// Marks all of the entry's blocks as used, or none if one is out of range or taken.
fn mark_blocks(shard: &Shard, head: Head, is_used: &mut [bool]) -> bool {
    let chain = || std::iter::once(head.id).chain(shard.index.blocks.rest(head));
    if head.blocks() > shard.largest_entry() {
        return false;
    }
    for (marked, id) in chain().enumerate() {
        if id == NONE || is_used.get(id as usize) != Some(&false) {
            chain().take(marked).for_each(|id| is_used[id as usize] = false);
            return false;
        }
        is_used[id as usize] = true;
    }
    true
}
