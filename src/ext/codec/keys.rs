//! The array keys that this request has decoded, so that rows share theirs.
//!
//! A key found here needs no allocation, no hashing and no check for a number. Where the engine has
//! the same text interned, as it has for a literal in the application, that string is used, and
//! `$row['name']` then matches by address.

use std::cell::Cell;
use std::ffi::c_char;
use std::ptr;

use ext_php_rs::ffi::{self, zend_string};

use super::shapes::Shapes;
use crate::ext::zend::int_spelled_by;
use crate::ext::zend::layout::{hash_of, text};

unsafe extern "C" {
    static zend_string_init_existing_interned:
        unsafe extern "C" fn(*const c_char, usize, bool) -> *mut zend_string;
}

const PAIRS: usize = 256;
/// Longer keys are data, not the names of fields.
pub const LONGEST: usize = 31;
/// A tag holds a key's length and this many of its bytes.
const TAGGED: usize = 15;

/// A string that is fit to be an array's key, with its hash.
#[derive(Clone, Copy)]
pub struct Name {
    pub string: *mut zend_string,
    pub hash: u64,
    /// False if it is interned.
    pub is_counted: bool,
}

#[derive(Clone, Copy)]
struct Slot {
    /// Zero while the slot is empty.
    tag: [u64; 2],
    name: Name,
}

const EMPTY: Slot = Slot { tag: [0; 2], name: Name { string: ptr::null_mut(), hash: 0, is_counted: false } };

pub struct Keys {
    pairs: [[Cell<Slot>; 2]; PAIRS],
    pub shapes: Shapes,
    is_used: Cell<bool>,
}

thread_local! {
    static KEYS: Keys = const {
        Keys { pairs: [const { [Cell::new(EMPTY), Cell::new(EMPTY)] }; PAIRS], shapes: Shapes::new(), is_used: Cell::new(false) }
    };
}

/// For each length, the bits of a tag that its marker and bytes fill.
static TAG_MASKS: [u128; LONGEST + 1] = {
    let (mut masks, mut length) = ([u128::MAX; LONGEST + 1], 0);
    while length < TAGGED {
        masks[length] = (1 << (8 * (length + 1))) - 1;
        length += 1;
    }
    masks
};

impl Keys {
    #[inline(always)]
    pub fn with<R>(work: impl FnOnce(&Keys) -> R) -> R {
        // SAFETY: the table has no destructor, so it lasts as long as the thread.
        work(unsafe { &*KEYS.with(ptr::from_ref) })
    }

    /// A reference to the key `bytes`, of at most [`LONGEST`]. `None` if PHP would make it an int.
    #[inline]
    pub fn get(&self, bytes: &[u8]) -> Option<Name> {
        let (mut window, shown) = ([0; 16], bytes.len().min(TAGGED));
        window[0] = 0xa0 | bytes.len() as u8;
        window[1..=shown].copy_from_slice(&bytes[..shown]);
        self.get_packed(&window, bytes)
    }

    /// The same, given the 16 bytes of MessagePack that start at the key's marker.
    #[inline(always)]
    pub fn get_packed(&self, window: &[u8; 16], bytes: &[u8]) -> Option<Name> {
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
    fn add(&self, [newer, older]: &[Cell<Slot>; 2], low: u64, high: u64, bytes: &[u8]) -> bool {
        if int_spelled_by(bytes).is_some() {
            return false;
        }
        // SAFETY: the engine copies the bytes, and gives us a reference to the string.
        let name = unsafe {
            Name::of(zend_string_init_existing_interned(bytes.as_ptr().cast(), bytes.len(), false))
        };
        self.is_used.set(true);
        older.replace(newer.replace(Slot { tag: [low, high], name })).name.release();
        true
    }
}

impl Name {
    /// A key of its own, for maps whose keys are unlikely to come again.
    pub fn unshared(bytes: &[u8]) -> Option<Self> {
        // SAFETY: the engine copies the bytes, and gives us a reference to the string.
        int_spelled_by(bytes).is_none().then(|| unsafe {
            Self::of(ffi::ext_php_rs_zend_string_init(bytes.as_ptr().cast(), bytes.len(), false))
        })
    }

    /// Takes over a reference to `string`, or borrows one to [`Self::share`].
    pub unsafe fn of(string: *mut zend_string) -> Self {
        // SAFETY: the caller passes a live string.
        let (hash, flags) = unsafe { (hash_of(&*string), (*string).gc.u.type_info) };
        Self { string, hash, is_counted: flags & ffi::GC_IMMUTABLE == 0 }
    }

    #[inline(always)]
    pub fn share(self) -> Self {
        if self.is_counted {
            // SAFETY: a name stands for one reference.
            unsafe { (*self.string).gc.refcount += 1 };
        }
        self
    }

    pub fn release(self) {
        if self.is_counted {
            // SAFETY: a name stands for one reference.
            unsafe { ffi::ext_php_rs_zend_string_release(self.string) };
        }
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
