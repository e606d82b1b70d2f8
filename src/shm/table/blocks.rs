//! How an entry is laid out in a chain of blocks.
//!
//! Blocks have one size, so whatever is freed serves any entry, at the price of a link in each.
//! An entry's head block has its stamp and fields, and then its key and value begin. The other
//! blocks have a link and seven words of those bytes.
//!
//! Readers race with writers that reuse the blocks, so nothing that reads here panics or loops on
//! garbage. The index tells them afterwards whether that is what they got.

use super::atomic::Ordering::{Relaxed, Release};
use super::atomic::{AtomicU64, fence};
use super::entry::{Key, Meta, Priority};
use super::version_stamp::VersionStamp;
use crate::clock::{FOREVER, Millis};
use crate::os::prefetch;

/// One cache line.
pub type Block = [AtomicU64; 8];
/// A block's place in its shard, from 1.
pub type BlockId = u32;
pub const NONE: BlockId = 0;

pub const BLOCK_SIZE: usize = 64;
/// About what a typical database row takes.
const PREFETCHED_BLOCKS: usize = 6;
const WORD: usize = 8;
const HEADER_WORDS: usize = 6;
const BYTES_IN_HEAD: usize = BLOCK_SIZE - HEADER_WORDS * WORD;
const BYTES_IN_REST: usize = BLOCK_SIZE - WORD;

/// Some bits of a head block.
#[derive(Clone, Copy)]
pub struct BitField {
    word: usize,
    shift: u32,
    most: u64,
}

const fn field(word: usize, shift: u32, bits: u32) -> BitField {
    BitField { word, shift, most: (1 << bits) - 1 }
}

/// The next entry in the same bucket.
pub const SIBLING: BitField = field(1, 0, 32);
const REST: BitField = field(1, 32, 32);
pub const HASH: BitField = field(2, 0, 32);
pub const SPACE: BitField = field(2, 32, 32);
/// Reaches 8,900 years past boot. The last value stands for never.
const EXPIRES: BitField = field(3, 0, 48);
const KEY_LENGTH: BitField = field(3, 48, 16);
const EPOCH: BitField = field(4, 0, 32);
const VALUE_LENGTH: BitField = field(4, 32, 29);
const PRIORITY: BitField = field(4, 61, 2);
/// Whether the entry is in the main queue of its priority, or else in the small one.
pub const IN_MAIN: BitField = field(4, 63, 1);
pub const OLDER: BitField = field(5, 0, 32);
pub const NEWER: BitField = field(5, 32, 32);

impl BitField {
    fn holding(self, value: u64) -> u64 {
        value.min(self.most) << self.shift
    }
}

/// How many blocks an entry takes, unless it is too long for the fields.
pub fn blocks_for(key: &[u8], value: &[u8]) -> Option<usize> {
    (key.len() as u64 <= KEY_LENGTH.most && value.len() as u64 <= VALUE_LENGTH.most)
        .then(|| chain_length(key.len() + value.len()))
}

#[inline]
fn chain_length(bytes: usize) -> usize {
    1 + bytes.saturating_sub(BYTES_IN_HEAD).div_ceil(BYTES_IN_REST)
}

/// The first block of an entry.
#[derive(Clone, Copy)]
pub struct Head {
    pub id: BlockId,
    pub version_stamp: VersionStamp,
    block: &'static Block,
}

impl Head {
    #[inline]
    pub fn get(&self, field: BitField) -> u32 {
        self.wide(field) as u32
    }

    /// Only for the holder of the shard's lock.
    pub fn set(&self, field: BitField, value: u32) {
        let word = &self.block[field.word];
        word.store(word.load(Relaxed) & !field.holding(u64::MAX) | field.holding(value.into()), Relaxed);
    }

    #[inline]
    fn wide(&self, field: BitField) -> u64 {
        self.block[field.word].load(Relaxed) >> field.shift & field.most
    }

    #[inline]
    pub fn key_length(&self) -> usize {
        self.get(KEY_LENGTH) as usize
    }

    #[inline]
    pub fn value_length(&self) -> usize {
        self.get(VALUE_LENGTH) as usize
    }

    pub fn blocks(&self) -> usize {
        chain_length(self.key_length() + self.value_length())
    }

    #[inline]
    pub fn expires(&self) -> Millis {
        Some(self.wide(EXPIRES)).filter(|&expires| expires != EXPIRES.most).unwrap_or(FOREVER)
    }

    #[inline]
    pub fn priority(&self) -> Priority {
        Priority::ALL.get(self.get(PRIORITY) as usize).copied().unwrap_or_default()
    }

    #[inline]
    pub fn meta(&self) -> Meta {
        Meta { expires: self.expires(), epoch: self.get(EPOCH), priority: self.priority() }
    }

    /// Gives the entry a new serial number, which invalidates its earlier version stamps.
    pub fn stamped(self, serial: u64, hits: u8) -> Self {
        Self { version_stamp: VersionStamp::stamp(&self.block[0], serial, hits), ..self }
    }
}

/// An entry on its way into the table.
#[derive(Clone, Copy)]
pub struct NewEntry<'a> {
    pub key: &'a Key<'a>,
    pub hash: u32,
    pub value: &'a [u8],
    pub meta: Meta,
}

#[derive(Clone, Copy)]
pub struct Blocks(pub &'static [Block]);

impl Blocks {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    #[inline]
    fn get(&self, id: BlockId) -> Option<&'static Block> {
        self.0.get((id as usize).wrapping_sub(1))
    }

    /// The entry that starts at `id`, if one does.
    #[inline]
    pub fn head(&self, id: BlockId) -> Option<Head> {
        let block = self.get(id)?;
        Some(Head { id, version_stamp: VersionStamp::of(&block[0])?, block })
    }

    /// Fetches the blocks after `id`. They are mostly its entry's, whose links would come one by one.
    #[inline]
    pub fn prefetch_after(&self, id: BlockId) {
        let next = self.0.as_ptr().wrapping_add(id as usize).addr();
        (0..PREFETCHED_BLOCKS).for_each(|block| prefetch(next + block * BLOCK_SIZE));
    }

    /// What follows a block that is not a head.
    pub fn link(&self, id: BlockId) -> BlockId {
        self.get(id).map_or(NONE, |block| block[0].load(Relaxed) as BlockId)
    }

    /// On a head, this ends the entry.
    pub fn set_link(&self, id: BlockId, next: BlockId) {
        self.0[id as usize - 1][0].store(next.into(), Relaxed);
    }

    /// The entry's blocks after its head.
    pub fn rest(self, head: Head) -> impl Iterator<Item = BlockId> {
        std::iter::successors(Some(head.get(REST)), move |&id| Some(self.link(id))).take(head.blocks() - 1)
    }

    /// Whether the entry's key begins with `prefix`.
    #[inline]
    pub fn starts_with(&self, head: Head, prefix: &[u8]) -> bool {
        let (mut words, mut next) = (&head.block[HEADER_WORDS..], head.get(REST));
        let mut next_word = || {
            if words.is_empty() {
                let block = self.get(next)?;
                (words, next) = (&block[1..], block[0].load(Relaxed) as BlockId);
            }
            Some(words.split_off_first()?.load(Relaxed).to_ne_bytes())
        };
        let (whole, tail) = prefix.as_chunks::<WORD>();
        prefix.len() <= head.key_length()
            && whole.iter().all(|&expected| next_word() == Some(expected))
            && (tail.is_empty() || next_word().is_some_and(|word| word.iter().zip(tail).all(|(a, b)| a == b)))
    }

    /// Copies at least `length` bytes of the key and value to the start of `buffer`.
    ///
    /// The buffer only ever grows, so that one which is used again is not zeroed again.
    #[inline]
    pub fn copy(&self, head: Head, length: usize, buffer: &mut Vec<u8>) -> Option<()> {
        let padded = BYTES_IN_HEAD + (chain_length(length) - 1) * BYTES_IN_REST;
        if buffer.len() < padded {
            buffer.resize(padded, 0);
        }
        let (first, rest) = buffer[..padded].split_at_mut(BYTES_IN_HEAD);
        load(&head.block[HEADER_WORDS..], first);
        let mut next = head.get(REST);
        for bytes in rest.as_chunks_mut::<BYTES_IN_REST>().0 {
            let block = self.get(next)?;
            next = block[0].load(Relaxed) as BlockId;
            load(&block[1..], bytes);
        }
        Some(())
    }

    /// Only for the holder of the shard's lock.
    pub fn key(&self, head: Head) -> Vec<u8> {
        let mut key = Vec::new();
        self.copy(head, head.key_length(), &mut key);
        key.truncate(head.key_length());
        key
    }

    /// Writes an entry to blocks from `take`. It is in no bucket or queue yet.
    pub fn write(&self, entry: NewEntry, serial: u64, hits: u8, mut take: impl FnMut() -> BlockId) -> Head {
        let NewEntry { key, hash, value, meta } = entry;
        // Another writer may have freed the blocks. A reader that sees them reused must see its versions too.
        fence(Release);
        let id = take();
        let block = &self.0[id as usize - 1];
        let mut bytes = [key.bytes, value];
        store(&block[HEADER_WORDS..], &mut bytes);

        let mut link = &block[REST.word];
        let mut shift = REST.shift;
        for _ in 1..chain_length(key.bytes.len() + value.len()) {
            let next = take();
            link.store(u64::from(next) << shift, Relaxed);
            let block = &self.0[next as usize - 1];
            store(&block[1..], &mut bytes);
            (link, shift) = (&block[0], 0);
        }
        link.store(NONE.into(), Relaxed);

        block[HASH.word].store(HASH.holding(hash.into()) | SPACE.holding(key.space.into()), Relaxed);
        let key_length = KEY_LENGTH.holding(key.bytes.len() as u64);
        block[EXPIRES.word].store(EXPIRES.holding(meta.expires) | key_length, Relaxed);
        let about_value = VALUE_LENGTH.holding(value.len() as u64) | PRIORITY.holding(meta.priority as u64);
        block[EPOCH.word].store(EPOCH.holding(meta.epoch.into()) | about_value, Relaxed);
        Head { id, version_stamp: VersionStamp::stamp(&block[0], serial, hits), block }
    }
}

#[inline(always)]
fn load(words: &[AtomicU64], bytes: &mut [u8]) {
    for (word, bytes) in words.iter().zip(bytes.as_chunks_mut::<WORD>().0) {
        *bytes = word.load(Relaxed).to_ne_bytes();
    }
}

/// Fills `words` from the front of the key and then of the value, with zeros after their end.
#[inline(always)]
fn store(words: &[AtomicU64], [key, value]: &mut [&[u8]; 2]) {
    let mut joined = [0; BYTES_IN_REST];
    let room = words.len() * WORD;
    let bytes = if key.is_empty() && value.len() >= room {
        take_front(value, room)
    } else {
        let (of_key, of_value) = joined.split_at_mut(key.len().min(room));
        of_key.copy_from_slice(take_front(key, room));
        let front = take_front(value, room - of_key.len());
        of_value[..front.len()].copy_from_slice(front);
        &joined
    };
    for (word, bytes) in words.iter().zip(bytes.as_chunks::<WORD>().0) {
        word.store(u64::from_ne_bytes(*bytes), Relaxed);
    }
}

fn take_front<'a>(bytes: &mut &'a [u8], most: usize) -> &'a [u8] {
    let front;
    (front, *bytes) = bytes.split_at(most.min(bytes.len()));
    front
}
