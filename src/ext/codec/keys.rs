//! The array keys that this request has decoded, so that rows share theirs.
//!
//! A key found here needs no allocation, no hashing and no check for a number. Where the engine has
//! the same text interned, as it has for a literal in the application, that string is used, and
//! `$row['name']` then matches by address.

use std::cell::Cell;
use std::ffi::c_char;
use std::ptr;

use ext_php_rs::ffi::zend_string;

use super::key_string::{KeyString, LONGEST, TAG_MASKS, TAGGED, tag_of};
use super::shapes::Shapes;
use crate::ext::zend::int_spelled_by;
use crate::ext::zend::layout::text;

unsafe extern "C" {
    static zend_string_init_existing_interned:
        unsafe extern "C" fn(*const c_char, usize, bool) -> *mut zend_string;
}

/// The table is two-way set-associative.
const PAIRS: usize = 256;

#[derive(Clone, Copy)]
struct CachedKey {
    /// Zero while the slot is empty.
    tag: [u64; 2],
    name: KeyString,
}

const EMPTY: CachedKey =
    CachedKey { tag: [0; 2], name: KeyString { string: ptr::null_mut(), hash: 0, is_counted: false } };

pub struct Keys {
    pairs: [[Cell<CachedKey>; 2]; PAIRS],
    pub shapes: Shapes,
    is_used: Cell<bool>,
}

thread_local! {
    static KEYS: Keys = const {
        Keys { pairs: [const { [Cell::new(EMPTY), Cell::new(EMPTY)] }; PAIRS], shapes: Shapes::new(), is_used: Cell::new(false) }
    };
}

impl Keys {
    #[inline(always)]
    pub fn with<R>(work: impl FnOnce(&Keys) -> R) -> R {
        // SAFETY: the table has no destructor, so it lasts as long as the thread.
        work(unsafe { &*KEYS.with(ptr::from_ref) })
    }

    /// A reference to the key `bytes`, of at most [`LONGEST`]. `None` if PHP would make it an int.
    #[inline]
    pub fn get(&self, bytes: &[u8]) -> Option<KeyString> {
        self.get_packed(&tag_of(bytes), bytes)
    }

    /// The same, given the 16 bytes of MessagePack that start at the key's marker.
    #[inline(always)]
    pub fn get_packed(&self, window: &[u8; 16], bytes: &[u8]) -> Option<KeyString> {
        let tag = u128::from_le_bytes(*window) & TAG_MASKS[bytes.len() & LONGEST];
        let tag = [tag as u64, (tag >> 64) as u64];
        let pair = &self.pairs[((tag[0] ^ tag[1]).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as usize];
        for slot in pair {
            // SAFETY: nothing writes to the slot while it is borrowed, and its string is live.
            unsafe {
                let slot = &*slot.as_ptr();
                if slot.tag[0] == tag[0]
                    && slot.tag[1] == tag[1]
                    && (bytes.len() <= TAGGED || text(&*slot.name.string) == bytes)
                {
                    return Some(slot.name.share());
                }
            }
        }
        self.add(pair, tag[0], tag[1], bytes).then(|| pair[0].get().name.share())
    }

    #[cold]
    fn add(&self, [newer, older]: &[Cell<CachedKey>; 2], low: u64, high: u64, bytes: &[u8]) -> bool {
        if int_spelled_by(bytes).is_some() {
            return false;
        }
        // SAFETY: the engine copies the bytes, and gives us a reference to the string.
        let name = unsafe {
            KeyString::of(zend_string_init_existing_interned(bytes.as_ptr().cast(), bytes.len(), false))
        };
        self.is_used.set(true);
        older.replace(newer.replace(CachedKey { tag: [low, high], name })).name.release();
        true
    }
}

/// Lets the keys go. Call it once no PHP code can run, while the request's memory still exists.
pub fn request_ended() {
    Keys::with(|keys| {
        // A shape's names all come from the table, so a request that has not used that holds none.
        if keys.is_used.replace(false) {
            keys.shapes.clear();
            keys.pairs.as_flattened().iter().for_each(|slot| slot.replace(EMPTY).name.release());
        }
    });
}
