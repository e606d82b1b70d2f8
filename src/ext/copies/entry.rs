//! What is kept beside one copy, in one allocation: a header, the key, then the snapshot.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::ops::Deref;
use std::ptr::NonNull;
use std::slice;

use super::snapshot::{ArraySnapshot, Condition};
use crate::cache::Validator;
use crate::ext::codec::Decoded;
use crate::shm::HashedKey;

const WORD: usize = size_of::<u64>();

#[repr(C)]
pub struct Header {
    pub hash: u64,
    key_length: usize,
    snapshot_words: usize,
    /// What the value takes in PHP's memory.
    pub value_bytes: usize,
    /// Where the cache lists the entry.
    pub position: Cell<u32>,
    /// CLOCK's reference bit: set by a hit, and cleared as the hand passes.
    pub is_referenced: Cell<bool>,
    pub validator: Validator,
    pub decoded: ManuallyDrop<Decoded>,
}

/// A pointer to a copy. The cache owns it, and uses none after it is freed.
#[derive(Clone, Copy, PartialEq)]
pub struct CopyEntry(NonNull<Header>);

impl Deref for CopyEntry {
    type Target = Header;

    #[inline(always)]
    fn deref(&self) -> &Header {
        // SAFETY: the entry has not been freed.
        unsafe { self.0.as_ref() }
    }
}

impl CopyEntry {
    #[inline(always)]
    pub fn own_bytes_for(key_length: usize, snapshot_words: usize) -> usize {
        size_of::<Header>() + key_length.next_multiple_of(WORD) + snapshot_words * WORD
    }

    fn layout(bytes: usize) -> Layout {
        Layout::from_size_align(bytes, align_of::<Header>()).expect("a size within the limit")
    }

    /// `snapshot` has just been made of `decoded`. `None` if the system has no memory to give.
    pub fn new(
        key: HashedKey,
        decoded: &Decoded,
        snapshot: ArraySnapshot,
        value_bytes: usize,
        validator: Validator,
    ) -> Option<Self> {
        let (key_length, snapshot_words) = (key.bytes.len(), snapshot.0.len());
        // SAFETY: the allocation has room for the header, the padded key and the snapshot.
        unsafe {
            let start =
                NonNull::new(alloc::alloc(Self::layout(Self::own_bytes_for(key_length, snapshot_words))))?;
            let header = start.cast::<Header>();
            header.write(Header {
                hash: key.hash,
                key_length,
                snapshot_words,
                value_bytes,
                position: Cell::new(0),
                is_referenced: Cell::new(true),
                validator,
                decoded: ManuallyDrop::new(Decoded {
                    value: decoded.value.shallow_clone(),
                    form: decoded.form,
                }),
            });
            header.add(1).cast::<u8>().as_ptr().copy_from_nonoverlapping(key.bytes.as_ptr(), key_length);
            let words = start.add(Self::own_bytes_for(key_length, 0)).cast::<u64>();
            words.as_ptr().copy_from_nonoverlapping(snapshot.0.as_ptr(), snapshot_words);
            snapshot.begin();
            Some(Self(header))
        }
    }

    /// Releases the value too. No other `CopyEntry` for it may be used again.
    pub unsafe fn free(mut self) {
        // SAFETY: `new` took these references.
        unsafe {
            self.snapshot().end();
            let decoded = ManuallyDrop::take(&mut self.0.as_mut().decoded);
            self.deallocate();
            drop(decoded);
        }
    }

    /// Like [`Self::free`], but leaves PHP's memory alone.
    pub unsafe fn deallocate(self) {
        let layout = Self::layout(self.own_bytes());
        // SAFETY: `new` allocated it with this layout.
        unsafe {
            self.0.drop_in_place();
            alloc::dealloc(self.0.as_ptr().cast(), layout);
        }
    }

    #[inline(always)]
    pub fn snapshot(&self) -> ArraySnapshot<'_> {
        let Header { key_length, snapshot_words, .. } = **self;
        // SAFETY: `new` wrote the words there.
        ArraySnapshot(unsafe {
            let words = self.0.byte_add(Self::own_bytes_for(key_length, 0));
            slice::from_raw_parts(words.as_ptr().cast(), snapshot_words)
        })
    }

    #[inline(always)]
    pub fn is_for(self, key: HashedKey) -> bool {
        // SAFETY: `new` wrote the key there.
        let ours = unsafe { slice::from_raw_parts(self.0.add(1).as_ptr().cast(), self.key_length) };
        key.is(self.hash, ours)
    }

    #[inline(always)]
    pub fn condition(self) -> Condition {
        // SAFETY: the entry holds the value.
        unsafe { self.snapshot().condition() }
    }

    pub fn address(self) -> usize {
        self.0.addr().get()
    }

    pub fn own_bytes(self) -> usize {
        Self::own_bytes_for(self.key_length, self.snapshot_words)
    }
}
