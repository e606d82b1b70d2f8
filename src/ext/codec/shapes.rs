//! The sequences of keys that this request's rows have had.
//!
//! Rows of one kind have the same keys in the same order, so their buckets are chained in the same
//! way. For a row that follows a known shape, each key costs one comparison and a few stores.

use std::cell::Cell;
use std::mem::ManuallyDrop;
use std::rc::Rc;

use ext_php_rs::ffi::zend_array;

use super::key_string::{KeyString, LONGEST, TAG_MASKS, tag_of};
use crate::ext::zend::layout::{Storage, storage, text};

const SLOTS: usize = 64;
/// A shape is replaced after this many consecutive rows that did not match it.
const MOST_MISSES: u8 = 16;

pub struct ShapeKey {
    /// The start of the key's encoding, and which of those bits count.
    start: u128,
    mask: u128,
    encoded_length: usize,
    pub name: KeyString,
    /// Where the head of its chain is, counted from the first bucket.
    pub head: i32,
    /// The bucket that was the head before it.
    pub next: u32,
}

impl ShapeKey {
    /// What follows this key, if `input` starts with it.
    #[inline(always)]
    pub fn strip_from<'a>(&self, input: &'a [u8]) -> Option<&'a [u8]> {
        let (key, rest) = input.split_at_checked(self.encoded_length)?;
        let is_same = match input.first_chunk() {
            Some(window) if key.len() <= 16 => u128::from_le_bytes(*window) & self.mask == self.start,
            // SAFETY: the field holds a reference to its name.
            _ => key[0] == self.start as u8 && key[1..] == *text(unsafe { &*self.name.string }),
        };
        is_same.then_some(rest)
    }
}

impl Drop for ShapeKey {
    fn drop(&mut self) {
        self.name.release();
    }
}

pub struct RowShape {
    /// The number of keys, on which the size of the hash table depends.
    items: usize,
    /// The keys up to the first that is an int, or long.
    pub fields: Vec<ShapeKey>,
    pub has_counted_names: bool,
}

impl RowShape {
    /// `row` was filled in order, and has not grown.
    fn of(row: &zend_array) -> Option<Self> {
        let Storage::Hashed(buckets) = storage(row) else { return None };
        let fields = buckets.iter().map_while(|bucket| {
            // SAFETY: a bucket in use has a live key, or none, and a link.
            let (key, name, next) =
                unsafe { (text(bucket.key.as_ref()?), KeyString::of(bucket.key), bucket.val.u2.next) };
            (key.len() <= LONGEST).then(|| ShapeKey {
                start: u128::from_le_bytes(tag_of(key)),
                mask: TAG_MASKS[key.len()],
                encoded_length: 1 + key.len(),
                name: name.share(),
                head: (name.hash as u32 | row.nTableMask) as i32,
                next,
            })
        });
        let fields: Vec<ShapeKey> = fields.collect();
        let has_counted_names = fields.iter().any(|field| field.name.is_counted);
        Some(Self { items: buckets.len(), fields, has_counted_names })
    }
}

pub struct ShapeSlot {
    /// Shared, because a row's values can put another shape here while its own is in use.
    shape: ManuallyDrop<Cell<Option<Rc<RowShape>>>>,
    misses_left: Cell<u8>,
}

impl ShapeSlot {
    #[inline(always)]
    pub fn shape(&self, items: usize) -> Option<Rc<RowShape>> {
        // SAFETY: nothing writes to the cell while it is borrowed.
        unsafe { &*self.shape.as_ptr() }.as_ref().filter(|shape| shape.items == items).cloned()
    }

    #[inline(always)]
    pub fn note_followed(&self) {
        self.misses_left.set(MOST_MISSES);
    }

    /// Takes the shape of `row`, which did not follow the present one, if that has no misses left.
    pub fn note_other(&self, row: &zend_array) {
        let misses_left = self.misses_left.get().checked_sub(1);
        self.misses_left.set(misses_left.unwrap_or(MOST_MISSES));
        if misses_left.is_none() {
            self.shape.set(RowShape::of(row).map(Rc::new));
        }
    }
}

pub struct Shapes([ShapeSlot; SLOTS]);

impl Shapes {
    /// One row alone is not worth a shape.
    const FIRST_MISSES: u8 = 1;

    pub const fn new() -> Self {
        Self(
            [const {
                ShapeSlot {
                    shape: ManuallyDrop::new(Cell::new(None)),
                    misses_left: Cell::new(Self::FIRST_MISSES),
                }
            }; SLOTS],
        )
    }

    /// The slot for a map of `items`, whose encoding goes on with `input`.
    #[inline(always)]
    pub fn slot(&self, items: usize, input: &[u8]) -> &ShapeSlot {
        let first_key = input.first_chunk().map_or(0, |start| u16::from_le_bytes(*start));
        let hash = (u32::from(first_key) << 8 | items as u32).wrapping_mul(0x9e37_79b1);
        &self.0[(hash >> (u32::BITS - SLOTS.ilog2())) as usize]
    }

    pub fn clear(&self) {
        for slot in &self.0 {
            slot.shape.set(None);
            slot.misses_left.set(Self::FIRST_MISSES);
        }
    }
}
