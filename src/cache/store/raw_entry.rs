//! An entry's bytes and deadline, not parsed yet. The bytes stay in the buffer that they were read into.

use std::cell::Cell;
use std::mem;
use std::ops::Range;
use std::rc::Rc;

use crate::cache::entry::Contents;
use crate::clock::Millis;
use crate::remote::Replies;
use crate::shm::{self, Meta, Table, VersionStamp};

const LARGEST_SPARE: usize = 256 << 10;

// Saves a read from shared memory an allocation. Decoding can re-enter, so it is taken, not borrowed.
thread_local!(static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) });

#[derive(Debug, Clone)]
pub struct RawEntry {
    buffer: Buffer,
    entry: Range<usize>,
    /// By this host's clock.
    pub expires: Millis,
}

#[derive(Debug, Clone)]
enum Buffer {
    Own(Vec<u8>),
    /// As they came from the socket, with the other entries of their batch.
    Replies(Rc<Replies>),
}

impl RawEntry {
    pub fn new(entry: Vec<u8>, expires: Millis) -> Self {
        Self { entry: 0..entry.len(), buffer: Buffer::Own(entry), expires }
    }

    /// `entry` is a part of `replies`.
    #[inline]
    pub fn within(replies: &Rc<Replies>, entry: &[u8], expires: Millis) -> Self {
        let entry = range_of(entry.as_ptr_range(), replies.bytes());
        Self { buffer: Buffer::Replies(Rc::clone(replies)), entry, expires }
    }

    #[inline]
    pub fn read(table: &Table, key: &shm::Key, now: Millis) -> Option<(Self, Meta, VersionStamp)> {
        let mut buffer = SPARE.take();
        let Some(shm::Record { value, meta, version_stamp }) = table.read(key, now, &mut buffer) else {
            spare(buffer);
            return None;
        };
        let entry = range_of(value.as_ptr_range(), &buffer);
        Some((Self { buffer: Buffer::Own(buffer), entry, expires: meta.expires }, meta, version_stamp))
    }

    /// Takes off the lease in front of the entry, if any. `None` if no live entry is left.
    #[inline]
    pub fn without_lease(mut self, now: Millis) -> Option<Self> {
        let (entry, expires) = Contents::of(self.bytes(), self.expires, now).entry?;
        self.narrow(entry.len(), expires);
        Some(self)
    }

    /// Keeps only the last `length` bytes.
    #[inline]
    pub fn narrow(&mut self, length: usize, expires: Millis) {
        (self.entry.start, self.expires) = (self.entry.end - length, expires);
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        match &self.buffer {
            Buffer::Own(bytes) => &bytes[self.entry.clone()],
            Buffer::Replies(replies) => &replies.bytes()[self.entry.clone()],
        }
    }
}

impl Drop for RawEntry {
    #[inline]
    fn drop(&mut self) {
        if let Buffer::Own(buffer) = &mut self.buffer {
            spare(mem::take(buffer));
        }
    }
}

#[inline]
fn spare(buffer: Vec<u8>) {
    if buffer.capacity() <= LARGEST_SPARE {
        let _ = SPARE.try_with(|spare| spare.set(buffer));
    }
}

#[inline]
fn range_of(part: Range<*const u8>, whole: &[u8]) -> Range<usize> {
    part.start.addr() - whole.as_ptr().addr()..part.end.addr() - whole.as_ptr().addr()
}
