//! Where expired entries are, so that they go before any live one does.
//!
//! A binary tree over runs of blocks. Each node has a time before which nothing under it expires.
//! Removing an entry leaves those times too early, which costs one needless scan of its run.

use std::ops::RangeInclusive;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::blocks::BlockId;
use crate::clock::Millis;

pub const BLOCKS_PER_RUN: usize = 32;

/// Node 1 is the root, and the second half are the leaves. Times are inverted, so zero is never.
#[derive(Clone, Copy)]
pub struct Expiry(pub &'static [AtomicU64]);

impl Expiry {
    pub fn nodes_for(blocks: usize) -> usize {
        2 * blocks.div_ceil(BLOCKS_PER_RUN)
    }

    /// Notes an entry that starts at `id`.
    pub fn note(&self, id: BlockId, expires: Millis) {
        let mut node = self.leaf_of(id);
        while node > 0 && expires < self.soonest(node) {
            self.0[node].store(!expires, Relaxed);
            node /= 2;
        }
    }

    /// A run in which an entry may have expired.
    pub fn due(&self, now: Millis) -> Option<RangeInclusive<BlockId>> {
        if self.soonest(1) > now {
            return None;
        }
        let mut node = 1;
        while node < self.leaves() {
            node = 2 * node + usize::from(self.soonest(2 * node) > now);
        }
        let before = (node - self.leaves()) * BLOCKS_PER_RUN;
        Some(before as BlockId + 1..=(before + BLOCKS_PER_RUN) as BlockId)
    }

    /// Records when the first entry that is left in the run of `id` expires.
    pub fn update_run(&self, id: BlockId, soonest: Millis) {
        let mut node = self.leaf_of(id);
        self.0[node].store(!soonest, Relaxed);
        while node > 1 {
            node /= 2;
            self.0[node].store(!self.soonest(2 * node).min(self.soonest(2 * node + 1)), Relaxed);
        }
    }

    pub fn clear(&self) {
        self.0.iter().for_each(|node| node.store(0, Relaxed));
    }

    fn soonest(&self, node: usize) -> Millis {
        !self.0[node].load(Relaxed)
    }

    fn leaves(&self) -> usize {
        self.0.len() / 2
    }

    fn leaf_of(&self, id: BlockId) -> usize {
        self.leaves() + (id as usize - 1) / BLOCKS_PER_RUN
    }

    /// Whether a search at `expires` would be led to `id`.
    #[cfg(test)]
    pub fn covers(&self, id: BlockId, expires: Millis) -> bool {
        std::iter::successors(Some(self.leaf_of(id)), |&node| (node > 1).then_some(node / 2))
            .all(|node| self.soonest(node) <= expires)
    }
}
