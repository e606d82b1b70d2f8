//! A part of the table with its own lock, blocks and index.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64, fence};

use super::allocator::Allocator;
use super::blocks::{BLOCK_SIZE, Blocks};
use super::entry::Key;
use super::expiry::{BLOCKS_A_RUN, Expiry};
use super::ghosts::Ghosts;
use super::index::{Index, class_of};
use super::queues::Queues;
use super::repair::repair;
use super::writer::Writer;
use crate::error::Result;
use crate::shared_struct;
use crate::shm::{RobustMutex, Segment};

const BLOCKS_A_BUCKET: usize = 3;
const BLOCKS_A_GHOST: usize = 2;

shared_struct! {
    /// Changed only under `lock`. All but the counters and `serial` can be rebuilt from the index.
    pub struct State {
        lock: RobustMutex,
        pub serial: AtomicU64,
        pub entries: AtomicU32,
        pub allocator: Allocator,
        pub queues: Queues,
        departed_blocks: AtomicU64,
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
        let run = BLOCKS_A_RUN * BLOCK_SIZE
            + (BLOCKS_A_RUN * size_of::<u64>()).div_ceil(BLOCKS_A_BUCKET)
            + BLOCKS_A_RUN * size_of::<u32>() / BLOCKS_A_GHOST
            + Expiry::nodes_for(BLOCKS_A_RUN) * size_of::<u64>();
        Self::with_blocks(segment, number, (size * BLOCKS_A_RUN / run).max(BLOCKS_A_RUN))
    }

    fn with_blocks(segment: &Segment, number: u8, blocks: usize) -> Result<Self> {
        let name = &[b'0' + number];
        let state: &State = segment.region("table shard", name)?;
        Ok(Self {
            index: Index {
                // In a region, and so a cache line, of its own: every read looks at it.
                condemned: segment.region("table voids", name)?,
                buckets: segment.slice("table index", name, blocks / BLOCKS_A_BUCKET)?,
                blocks: Blocks(segment.slice("table blocks", name, blocks)?),
            },
            state,
            ghosts: Ghosts {
                slots: segment.slice("table ghosts", name, blocks / BLOCKS_A_GHOST)?,
                departed_blocks: &state.departed_blocks,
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

    /// Runs `work` under the lock.
    pub fn write<R>(&self, work: impl FnOnce(&Writer) -> R) -> Result<R> {
        let _guard = self.state.lock.lock(|| repair(self))?;
        let writer = Writer::new(self);
        self.index.remove_condemned(|head| writer.remove(head));
        let outcome = work(&writer);
        // Pairs with the fence in `condemn`: it finds what was just written, or its bit is seen here.
        fence(SeqCst);
        self.index.remove_condemned(|head| writer.remove(head));
        Ok(outcome)
    }

    /// Invalidates a key without the lock, and one in 64 of the shard's other keys with it.
    pub fn condemn_key(&self, key: &Key, hash: u32) {
        self.condemn(class_of(hash));
        // Only a writer at work can mislead this search, and it will see the bit when it is done.
        if let Some(head) = self.index.find(key, hash) {
            head.version_stamp.retire();
        }
    }

    /// Invalidates the whole shard without the lock.
    pub fn condemn_all(&self) {
        self.condemn(u64::MAX);
        let heads = (1..=self.state.allocator.reached()).filter_map(|id| self.index.blocks.head(id));
        heads.for_each(|head| head.version_stamp.retire());
    }

    fn condemn(&self, classes: u64) {
        self.index.condemned.fetch_or(classes, SeqCst);
        fence(SeqCst);
    }
}
