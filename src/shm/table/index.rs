//! Finding entries without a lock, while a writer changes them.
//!
//! A bucket is a version and the first of a list of entries. A writer finishes an entry before it
//! links it, changes a list with one store, and bumps the version before it reuses the blocks of
//! what it unlinked. So the lists are whole at every instant, a writer that stops or dies holds
//! no reader up, and a reader who finds the version unchanged at the end has read no reused block.

use super::atomic::Ordering::{Acquire, Relaxed, Release};
use super::atomic::{AtomicU64, fence};
use super::blocks::{BlockId, Blocks, HASH, Head, SIBLING, SPACE};
use super::entry::{Key, Record};
use crate::clock::Millis;

/// Chance never makes a list this long. Keys that were chosen to collide push each other out.
pub const LONGEST_LIST: usize = 64;

/// A writer got in the way of a read.
#[derive(Debug)]
pub struct Raced;

#[derive(Clone, Copy)]
pub struct Index {
    pub buckets: &'static [AtomicU64],
    pub blocks: Blocks,
    /// Hashes fall into 64 groups. A group's bit is set when one of its keys is invalidated while a stopped
    /// process holds the lock. Its entries then read as misses, until the lock's holder has removed them.
    pub hidden: &'static AtomicU64,
}

/// The bit of [`Index::hidden`] that covers `hash`.
#[inline]
pub fn group_bit(hash: u32) -> u64 {
    1 << (hash % u64::BITS)
}

/// Maps `hash` evenly onto `0..count`, by its high bits.
#[inline]
pub fn spread(hash: u32, count: usize) -> usize {
    ((u64::from(hash) * count as u64) >> 32) as usize
}

impl Index {
    #[inline]
    pub fn bucket(&self, hash: u32) -> &'static AtomicU64 {
        &self.buckets[spread(hash, self.buckets.len())]
    }

    /// The entries of a bucket whose word is `seen`.
    #[inline]
    fn list_from(&self, seen: u64) -> impl Iterator<Item = Head> + use<> {
        let (blocks, mut next) = (self.blocks, seen as BlockId);
        let follow = move || {
            let head = blocks.head(next)?;
            next = head.get(SIBLING);
            // Pairs with the fence in `relink`.
            fence(Acquire);
            Some(head)
        };
        std::iter::from_fn(follow).take(LONGEST_LIST)
    }

    /// The entry last given may be removed before the next is asked for.
    pub fn list(&self, bucket: &AtomicU64) -> impl Iterator<Item = Head> + use<> {
        self.list_from(bucket.load(Acquire))
    }

    #[inline]
    fn find_from(&self, seen: u64, key: &Key, hash: u32) -> Option<Head> {
        self.list_from(seen).find(|&head| {
            head.get(HASH) == hash
                && head.get(SPACE) == key.space
                && head.key_length() == key.bytes.len()
                && self.blocks.starts_with(head, key.bytes)
        })
    }

    /// Finds the key's entry, expired or not. Without the lock, the answer is only a guess.
    pub fn find(&self, key: &Key, hash: u32) -> Option<Head> {
        self.find_from(self.bucket(hash).load(Acquire), key, hash)
    }

    /// Copies the key's entry into `buffer`. The record has no value yet: that is the returned
    /// number of bytes after the key.
    #[inline]
    pub fn read(
        &self,
        key: &Key,
        hash: u32,
        now: Millis,
        buffer: &mut Vec<u8>,
    ) -> Result<Option<(Record<'static>, usize)>, Raced> {
        let bucket = self.bucket(hash);
        let seen = bucket.load(Acquire);
        self.blocks.prefetch_after(seen as BlockId);
        let check_version = || {
            // Pairs with the fence in `bump_version`: a reader that saw a reused block sees the new version.
            fence(Acquire);
            if bucket.load(Relaxed) == seen { Ok(()) } else { Err(Raced) }
        };
        let Some(head) = self.find_from(seen, key, hash).filter(|head| head.expires() > now) else {
            return check_version().map(|()| None);
        };
        let (meta, length) = (head.meta(), head.value_length());
        if key.bytes.len() + length > buffer.len() {
            // The length may be garbage, so check before allocating for it.
            check_version()?;
        }
        self.blocks.copy(head, key.bytes.len() + length, buffer).ok_or(Raced)?;
        // Asked before the version, because the bit is cleared only after its entries have gone.
        let is_hidden = self.hidden.load(Acquire) & group_bit(hash) != 0;
        check_version()?;
        // The version has 32 bits, and a stopped reader could see it wrap around. A stamp cannot.
        if !head.version_stamp.is_in_place() {
            return Err(Raced);
        }
        Ok((!is_hidden).then_some((Record { value: &[], meta, version_stamp: head.version_stamp }, length)))
    }

    /// Adds an entry whose key is absent. This and what follows need the shard's lock.
    pub fn insert(&self, new: Head) {
        let bucket = self.bucket(new.get(HASH));
        new.set(SIBLING, bucket.load(Relaxed) as BlockId);
        bump_version(bucket, new.id);
    }

    /// Swaps entries in one step: readers never find the key absent. `old` may then be freed.
    pub fn replace(&self, old: Head, new: Head) {
        new.set(SIBLING, old.get(SIBLING));
        self.relink(old, new.id);
    }

    /// `old` may then be freed.
    pub fn remove(&self, old: Head) {
        self.relink(old, old.get(SIBLING));
    }

    /// Has `remove` take out each hidden entry, and then lets their groups be read again.
    #[inline]
    pub fn remove_hidden(&self, remove: impl FnMut(Head)) {
        let groups = self.hidden.load(Acquire);
        if groups != 0 {
            let entries = self.buckets.iter().flat_map(|bucket| self.list(bucket));
            entries.filter(|head| groups & group_bit(head.get(HASH)) != 0).for_each(remove);
            self.hidden.fetch_and(!groups, Release);
        }
    }

    fn relink(&self, old: Head, successor: BlockId) {
        // First, so that nobody trusts a copy of the old value once somebody has seen the new.
        old.version_stamp.retire();
        let bucket = self.bucket(old.get(HASH));
        let first = bucket.load(Relaxed) as BlockId;
        if first == old.id {
            return bump_version(bucket, successor);
        }
        let before = self.list(bucket).find(|head| head.get(SIBLING) == old.id);
        fence(Release);
        before.expect("an entry is in its bucket").set(SIBLING, successor);
        bump_version(bucket, first);
    }
}

/// Makes `first` the start of the bucket's list, and makes its readers retry.
pub fn bump_version(bucket: &AtomicU64, first: BlockId) {
    let version = (bucket.load(Relaxed) >> 32) + 1;
    bucket.store(version << 32 | u64::from(first), Release);
    fence(Release);
}
