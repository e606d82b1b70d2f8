//! The string keys of decoded arrays.

use ext_php_rs::ffi::{self, zend_string};

use crate::ext::zend::int_spelled_by;
use crate::ext::zend::layout::hash_of;

/// Longer keys are data, not the names of fields.
pub const LONGEST: usize = 31;
/// A tag is the first 16 bytes of a short key's MessagePack: its marker, and this many of its bytes.
pub const TAGGED: usize = 15;

/// For each length, the bits of a tag that its marker and bytes fill.
pub static TAG_MASKS: [u128; LONGEST + 1] = {
    let (mut masks, mut length) = ([u128::MAX; LONGEST + 1], 0);
    while length < TAGGED {
        masks[length] = (1 << (8 * (length + 1))) - 1;
        length += 1;
    }
    masks
};

/// The tag of a key of at most [`LONGEST`], padded with zeros.
#[inline]
pub fn tag_of(key: &[u8]) -> [u8; 16] {
    let (mut tag, shown) = ([0; 16], key.len().min(TAGGED));
    tag[0] = 0xa0 | key.len() as u8;
    tag[1..=shown].copy_from_slice(&key[..shown]);
    tag
}

/// A string that is fit to be an array's key, with its hash.
#[derive(Clone, Copy)]
pub struct KeyString {
    pub string: *mut zend_string,
    pub hash: u64,
    /// False if it is interned.
    pub is_counted: bool,
}

impl KeyString {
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
