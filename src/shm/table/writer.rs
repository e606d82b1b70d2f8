//! Changes to a shard, made under its lock.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;

use super::blocks::{Blocks, HASH, Head, NewEntry, blocks_for};
use super::index::LONGEST_LIST;
use super::queues::Popularity;
use super::repair::repair;
use super::shard::Shard;
use super::version_stamp::VersionStamp;
use crate::clock::{FOREVER, Millis};
use crate::error::Result;

/// Bounds the time under the lock in a very large shard whose entries were removed before they expired.
const MOST_EMPTY_SCANS: usize = 8192;

/// Exists only while the shard's lock is held.
pub struct ShardWriter<'a> {
    shard: &'a Shard,
    blocks: Blocks,
}

impl Shard {
    /// Runs `work` under the lock.
    pub fn write<R>(&self, work: impl FnOnce(&ShardWriter) -> R) -> Result<R> {
        let _guard = self.state.lock.lock(|| repair(self))?;
        let writer = ShardWriter { shard: self, blocks: self.index.blocks };
        self.index.remove_hidden(|head| writer.remove(head));
        let outcome = work(&writer);
        // Pairs with the fence in `hide`: it finds what was just written, or its bit is seen here.
        fence(SeqCst);
        self.index.remove_hidden(|head| writer.remove(head));
        Ok(outcome)
    }
}

impl ShardWriter<'_> {
    /// Like [`Self::put`], but `old` is out of date, so it goes even if the new entry is too large.
    pub fn put_or_remove(&self, entry: NewEntry, old: Option<Head>, now: Millis) -> Option<VersionStamp> {
        let version_stamp = self.put(entry, old, now);
        if let (None, Some(outdated)) = (version_stamp, old) {
            self.remove(outdated);
        }
        version_stamp
    }

    /// Stores an entry in place of `old`, the key's present one. If it is too large, nothing changes.
    pub fn put(&self, entry: NewEntry, mut old: Option<Head>, now: Millis) -> Option<VersionStamp> {
        let Shard { index, state, ghosts, expiry } = self.shard;
        let needed = blocks_for(entry.key.bytes, entry.value).filter(|&n| n <= self.shard.largest_entry())?;
        if let Some(expired) = old.take_if(|old| old.expires() <= now) {
            self.remove(expired);
        }
        let popularity = match old {
            Some(old) => {
                // Neither queued nor expired, it stays readable while room is made.
                state.queues.remove(self.blocks, old);
                Popularity::of(old)
            }
            None => {
                if let Some(last) = index.list(index.bucket(entry.hash)).nth(LONGEST_LIST - 1) {
                    self.evict(last);
                }
                ghosts.recall(entry.hash)
            }
        };
        self.make_room(needed, now);

        let take = || state.allocator.take(self.blocks);
        let new = self.blocks.write(entry, self.shard.next_serial(), popularity.hits, take);
        state.queues.push(self.blocks, new, popularity.in_main);
        expiry.note(new.id, entry.meta.expires);
        if let Some(old) = old {
            index.replace(old, new);
            state.allocator.release(self.blocks, old);
        } else {
            index.insert(new);
            state.entries.store(state.entries.load(Relaxed) + 1, Relaxed);
        }
        Some(new.version_stamp)
    }

    /// Removes an entry that was invalidated or has expired. If its key soon returns, so does its popularity.
    pub fn remove(&self, head: Head) {
        let popularity = Popularity::of(head);
        if popularity != Popularity::default() {
            self.shard.ghosts.remember(head.get(HASH), popularity.hits, head.blocks());
        }
        self.discard(head);
    }

    fn make_room(&self, needed: usize, now: Millis) {
        let Shard { state, expiry, .. } = self.shard;
        let mut empty_scans = 0;
        while self.blocks.count() - state.allocator.used() < needed {
            let Some(run) = expiry.due(now).filter(|_| empty_scans < MOST_EMPTY_SCANS) else {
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
            expiry.update_run(first, soonest);
            empty_scans += usize::from(state.allocator.used() == used);
        }
    }

    fn evict(&self, head: Head) {
        let Shard { state, ghosts, .. } = self.shard;
        if !Popularity::of(head).in_main {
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
