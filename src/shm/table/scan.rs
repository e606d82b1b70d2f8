//! Operations on the whole table.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};
use std::sync::atomic::Ordering::Relaxed;

use super::Table;
use super::blocks::{BLOCK_SIZE, Head, SPACE};
use super::entry::EntrySize;
use super::shard::Shard;
use super::writer::ShardWriter;
use crate::shm::Usage;

/// A walk lets other writers in after this many buckets.
const BUCKETS_PER_LOCK: usize = 1024;

impl Table {
    pub fn usage(&self) -> Usage {
        let mut usage = Usage::default();
        for shard in &self.shards {
            usage.capacity += shard.index.blocks.count() * BLOCK_SIZE;
            usage.used += shard.state.allocator.used() * BLOCK_SIZE;
            usage.entries += shard.state.entries.load(Relaxed) as usize;
            usage.evictions += shard.state.evictions.load(Relaxed);
            usage.repairs += shard.state.repairs.load(Relaxed);
        }
        usage
    }

    /// The entries with the longest values, longest first. It looks at every entry.
    pub fn largest(&self, count: usize) -> Vec<EntrySize> {
        let mut largest = BinaryHeap::<Reverse<EntrySize>>::new();
        self.walk(|shard, _, head| {
            let bytes = head.value_length();
            if largest.len() == count && largest.peek().is_none_or(|least| least.0.bytes >= bytes) {
                return;
            }
            let (space, key) = (head.get(SPACE), shard.index.blocks.key(head));
            largest.push(Reverse(EntrySize { bytes, space, key }));
            if largest.len() > count {
                largest.pop();
            }
        });
        largest.into_sorted_vec().into_iter().map(|Reverse(entry)| entry).collect()
    }

    /// The keys of a space that start with `prefix`. It looks at every entry.
    pub fn keys(&self, space: u32, prefix: &[u8]) -> Vec<Vec<u8>> {
        let mut keys = Vec::new();
        self.walk(|shard, _, head| {
            if head.get(SPACE) == space && shard.index.blocks.starts_with(head, prefix) {
                keys.push(shard.index.blocks.key(head));
            }
        });
        keys
    }

    /// Shows `visit` each entry, under its shard's lock. It may remove the one that it is shown.
    /// Returns the shards that were left unfinished because their lock is stuck.
    pub(super) fn walk(&self, mut visit: impl FnMut(&Shard, &ShardWriter, Head)) -> Vec<&Shard> {
        let mut stuck = Vec::new();
        let mut unfinished: VecDeque<_> =
            self.shards.iter().map(|shard| (shard, shard.index.buckets.chunks(BUCKETS_PER_LOCK))).collect();
        // Shards take turns: a lock that was taken again at once would starve its waiters.
        while let Some((shard, mut chunks)) = unfinished.pop_front() {
            let Some(buckets) = chunks.next() else { continue };
            let has_entries = shard.write(|writer| {
                let has_entries = shard.state.entries.load(Relaxed) > 0;
                if has_entries {
                    let entries = buckets.iter().flat_map(|bucket| shard.index.list(bucket));
                    entries.for_each(|head| visit(shard, writer, head));
                }
                has_entries
            });
            match has_entries {
                Ok(true) => unfinished.push_back((shard, chunks)),
                Ok(false) => {}
                Err(_) => stuck.push(shard),
            }
        }
        stuck
    }
}
