//! Changes to a shard, made under its lock.

use std::sync::atomic::Ordering::Relaxed;

use super::blocks::{Blocks, Draft, HASH, Head, blocks_for};
use super::index::LONGEST_LIST;
use super::queues::Standing;
use super::shard::Shard;
use super::version_stamp::VersionStamp;
use crate::clock::{FOREVER, Millis};

/// Bounds the time under the lock in a very large shard whose entries were removed before they expired.
const MOST_FRUITLESS_RUNS: usize = 8192;

/// Exists only while the shard's lock is held.
pub struct Writer<'a> {
    shard: &'a Shard,
    blocks: Blocks,
}

impl<'a> Writer<'a> {
    pub fn new(shard: &'a Shard) -> Self {
        Self { shard, blocks: shard.index.blocks }
    }

    /// Stores an entry in place of `old`, the key's present one. If it is too large, nothing changes.
    pub fn put(&self, draft: Draft, mut old: Option<Head>, now: Millis) -> Option<VersionStamp> {
        let Shard { index, state, ghosts, expiry } = self.shard;
        let needed = blocks_for(draft.key.bytes, draft.value).filter(|&n| n <= self.shard.largest_entry())?;
        if let Some(expired) = old.take_if(|old| old.expires() <= now) {
            self.remove(expired);
        }
        let standing = match old {
            Some(old) => {
                // Neither queued nor expired, it stays readable while room is made.
                state.queues.remove(self.blocks, old);
                Standing::of(old)
            }
            None => {
                if let Some(last) = index.list(index.bucket(draft.hash)).nth(LONGEST_LIST - 1) {
                    self.evict(last);
                }
                ghosts.recall(draft.hash)
            }
        };
        self.make_room(needed, now);

        let take = || state.allocator.take(self.blocks);
        let new = self.blocks.write(draft, self.shard.next_serial(), standing.hits, take);
        state.queues.push(self.blocks, new, standing.in_main);
        expiry.note(new.id, draft.meta.expires);
        if let Some(old) = old {
            index.replace(old, new);
            state.allocator.release(self.blocks, old);
        } else {
            index.insert(new);
            state.entries.store(state.entries.load(Relaxed) + 1, Relaxed);
        }
        Some(new.version_stamp)
    }

    /// Removes an entry that was invalidated or has expired. If its key soon returns, so does its standing.
    pub fn remove(&self, head: Head) {
        let standing = Standing::of(head);
        if standing != Standing::default() {
            self.shard.ghosts.remember(head.get(HASH), standing.hits, head.blocks());
        }
        self.discard(head);
    }

    fn make_room(&self, needed: usize, now: Millis) {
        let Shard { state, expiry, .. } = self.shard;
        let mut fruitless = 0;
        while self.blocks.count() - state.allocator.used() < needed {
            let Some(run) = expiry.due(now).filter(|_| fruitless < MOST_FRUITLESS_RUNS) else {
                self.evict(state.queues.victim(self.blocks).expect("a full shard has entries"));
                continue;
            };
            let (first, used, mut soonest) = (*run.start(), state.allocator.used(), FOREVER);
            for head in run.filter_map(|id| self.blocks.head(id)) {
                if head.expires() <= now {
                    self.remove(head);
                } else {
                    soonest = soonest.min(head.expires());
                }
            }
            expiry.settle(first, soonest);
            fruitless += usize::from(state.allocator.used() == used);
        }
    }

    fn evict(&self, head: Head) {
        let Shard { state, ghosts, .. } = self.shard;
        if !Standing::of(head).in_main {
            ghosts.remember(head.get(HASH), 0, head.blocks());
        }
        self.discard(head);
        state.evictions.store(state.evictions.load(Relaxed) + 1, Relaxed);
    }

    fn discard(&self, head: Head) {
        let Shard { index, state, .. } = self.shard;
        index.remove(head);
        state.queues.remove(self.blocks, head);
        state.allocator.release(self.blocks, head);
        state.entries.store(state.entries.load(Relaxed) - 1, Relaxed);
    }
}
