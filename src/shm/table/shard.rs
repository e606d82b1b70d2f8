//! A part of the table with its own lock, blocks and index.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};

use super::allocator::Allocator;
use super::blocks::{BLOCK_SIZE, Blocks};
use super::entry::Key;
use super::expiry::{BLOCKS_PER_RUN, Expiry};
use super::ghosts::Ghosts;
use super::index::{Index, group_bit};
use super::queues::Queues;
use crate::error::Result;
use crate::shared_struct;
use crate::shm::{RobustMutex, Segment};

const BLOCKS_PER_BUCKET: usize = 3;
const BLOCKS_PER_GHOST: usize = 2;

shared_struct! {
    /// Changed only under `lock`. All but the counters and `serial` can be rebuilt from the index.
    pub struct State {
        pub lock: RobustMutex,
        pub serial: AtomicU64,
        pub entries: AtomicU32,
        pub allocator: Allocator,
        pub queues: Queues,
        removed_blocks: AtomicU64,
        pub evictions: AtomicU64,
        pub repairs: AtomicU64,
    }
}

pub struct Shard {
    pub index: Index,
    pub state: &'static State,
    pub ghosts: Ghosts,
    pub expiry: Expiry,
}

impl Shard {
    /// Opens the shard of this number, whose blocks and what goes with them take `size` bytes.
    pub fn open(segment: &Segment, number: u8, size: usize) -> Result<Self> {
        let run = BLOCKS_PER_RUN * BLOCK_SIZE
            + (BLOCKS_PER_RUN * size_of::<u64>()).div_ceil(BLOCKS_PER_BUCKET)
            + BLOCKS_PER_RUN * size_of::<u32>() / BLOCKS_PER_GHOST
            + Expiry::nodes_for(BLOCKS_PER_RUN) * size_of::<u64>();
        let blocks = (size * BLOCKS_PER_RUN / run).max(BLOCKS_PER_RUN);
        let name = &[b'0' + number];
        let state: &State = segment.region("table shard", name)?;
        Ok(Self {
            index: Index {
                // In a region, and so a cache line, of its own: every read looks at it.
                hidden: segment.region("table hidden", name)?,
                buckets: segment.slice("table index", name, blocks / BLOCKS_PER_BUCKET)?,
                blocks: Blocks(segment.slice("table blocks", name, blocks)?),
            },
            state,
            ghosts: Ghosts {
                slots: segment.slice("table ghosts", name, blocks / BLOCKS_PER_GHOST)?,
                removed_blocks: &state.removed_blocks,
                shard_blocks: blocks,
            },
            expiry: Expiry(segment.slice("table expiry", name, Expiry::nodes_for(blocks))?),
        })
    }

    /// The most blocks that an entry may take: it has to fit beside the one that it replaces.
    pub fn largest_entry(&self) -> usize {
        self.index.blocks.count() / 2
    }

    pub fn next_serial(&self) -> u64 {
        let serial = self.state.serial.load(Relaxed) + 1;
        self.state.serial.store(serial, Relaxed);
        serial
    }

    /// Invalidates a key without the lock, and one in 64 of the shard's other keys with it.
    pub fn hide_key(&self, key: &Key, hash: u32) {
        self.hide(group_bit(hash));
        // Only a writer at work can mislead this search, and it will see the bit when it is done.
        if let Some(head) = self.index.find(key, hash) {
            head.version_stamp.retire();
        }
    }

    /// Invalidates the whole shard without the lock.
    pub fn hide_all(&self) {
        self.hide(u64::MAX);
        let heads = (1..=self.state.allocator.reached()).filter_map(|id| self.index.blocks.head(id));
        heads.for_each(|head| head.version_stamp.retire());
    }

    fn hide(&self, groups: u64) {
        self.index.hidden.fetch_or(groups, SeqCst);
        fence(SeqCst);
    }
}
