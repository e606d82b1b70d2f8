//! Lays plain data out as OPcache lays out a literal: immutable arrays and interned strings.
//!
//! The engine neither counts nor frees those, and copies an array before it writes to it. The strings
//! are not flagged as permanent, which would allow PHP to keep them beyond the request.

use std::{ptr, slice};

use ext_php_rs::ffi::{self, Bucket, zend_array, zend_string};
use ext_php_rs::types::Zval;
use foldhash::HashMap;

use crate::ext::zend::layout::{
    GC_NOT_COLLECTABLE, HASH_FLAG_PACKED, HASH_FLAG_STATIC_KEYS, HASH_FLAG_UNINITIALIZED, Key, View, entries,
    hash_of, heads_size, is_packed, place_size, string_size, text, view, write_string,
};
use crate::shm::images::{ImageWriter, Room};

/// The keys of a larger array are data, and would crowd the names of fields out. So are longer keys.
const MOST_FIELDS: u32 = 64;
const LONGEST_FIELD: usize = 31;
/// Not 1, at which the engine changes a value in place.
const REFERENCE_COUNT: u32 = 2;
/// Far from 1, wherever the processes that add to it at once may leave it.
const PATH_REFERENCE_COUNT: u32 = 1 << 30;

/// Measures one value, and then writes it.
pub struct Freezer {
    /// By the address of the original: the frozen key, or null until it is written.
    keys: HashMap<usize, *const zend_string>,
    bytes: usize,
}

impl Freezer {
    /// `None` for a value that is not plain data, or is too large for an image.
    pub fn measure(value: &Zval, writer: &ImageWriter) -> Option<Self> {
        let mut freezer = Self { keys: HashMap::default(), bytes: 0 };
        freezer.count(value, writer).map(|()| freezer)
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    fn count(&mut self, value: &Zval, writer: &ImageWriter) -> Option<()> {
        match view(value) {
            View::Null | View::Bool(_) | View::Int(_) | View::Float(_) => {}
            View::String(string) => self.bytes += string_size(string.len),
            View::Array(array) => {
                self.bytes += array_size(array);
                for (key, item) in entries(array) {
                    if let Key::String(key) = key {
                        self.keys.entry(ptr::from_ref(key).addr()).or_insert_with(|| {
                            let shared = shared_name(key, array, writer);
                            self.bytes += if shared.is_none() { string_size(key.len) } else { 0 };
                            shared.unwrap_or_default()
                        });
                    }
                    self.count(item, writer)?;
                }
            }
            _ => return None,
        }
        (self.bytes <= writer.most_bytes()).then_some(())
    }

    /// Writes the strings and arrays of `value` into `room`, and makes `place` hold their root.
    ///
    /// `value` is the one that was measured, and `room` has [`Self::bytes`].
    pub unsafe fn write(mut self, value: &Zval, mut room: Room, place: *mut Zval) {
        let end = room.writable.wrapping_add(self.bytes);
        // SAFETY: this takes the same steps as `count`, so it fills exactly the room.
        unsafe {
            place.copy_from_nonoverlapping(value, 1);
            self.repoint(place, &mut room);
        }
        assert_eq!(room.writable, end);
    }

    /// Turns a bitwise copy of a value into one that points into the image, and is not counted.
    unsafe fn repoint(&mut self, place: *mut Zval, room: &mut Room) {
        // SAFETY: the caller's place is writable, and what it points to is live.
        unsafe {
            match view(&*place) {
                View::String(string) => {
                    (*place).value.str_ = write_interned(string, room).cast_mut();
                    (*place).u1.type_info = ffi::IS_INTERNED_STRING_EX;
                }
                View::Array(array) => {
                    (*place).value.arr = self.array(array, room).cast_mut();
                    (*place).u1.type_info = ffi::IS_ARRAY;
                }
                _ => {}
            }
        }
    }

    /// Like OPcache, it leaves out the places that the array does not use: nothing will be added.
    unsafe fn array(&mut self, original: &zend_array, room: &mut Room) -> *const zend_array {
        let (size, used) = (array_size(original), original.nNumUsed as usize);
        let (Room { writable, readable }, heads) = (room.take(size), heads_size(original));
        let (copy, data_at) = (writable.cast::<zend_array>(), size_of::<zend_array>() + heads);
        // SAFETY: `count` counted the header, the heads of the chains and the places in use, and the
        // last two lie together in the original.
        unsafe {
            let from = original.__bindgen_anon_1.arData.cast::<u8>().sub(heads);
            copy.copy_from_nonoverlapping(original, 1);
            copy.add(1).cast::<u8>().copy_from_nonoverlapping(from, size - size_of::<zend_array>());
            (*copy).gc.refcount = REFERENCE_COUNT;
            (*copy).gc.u.type_info = ffi::IS_ARRAY | ffi::GC_IMMUTABLE | GC_NOT_COLLECTABLE;
            (*copy).u.flags =
                original.u.flags & (HASH_FLAG_PACKED | HASH_FLAG_UNINITIALIZED) | HASH_FLAG_STATIC_KEYS;
            (*copy).__bindgen_anon_1.arData = readable.add(data_at).cast_mut().cast();
            // The destructor's address differs between processes, and a copy gets its own.
            ((*copy).nInternalPointer, (*copy).pDestructor) = (0, None);
            let data = writable.add(data_at);
            if is_packed(original) {
                (0..used).for_each(|at| self.repoint(data.cast::<Zval>().add(at), room));
                return readable.cast();
            }
            for bucket in slice::from_raw_parts_mut(data.cast::<Bucket>(), used) {
                if !matches!(view(&bucket.val), View::Unset) && !bucket.key.is_null() {
                    let frozen = self.keys.get_mut(&bucket.key.addr()).expect("the key was counted");
                    if frozen.is_null() {
                        *frozen = write_interned(&*bucket.key, room);
                    }
                    bucket.key = frozen.cast_mut();
                }
                self.repoint(&mut bucket.val, room);
            }
        }
        readable.cast()
    }
}

/// `key` among the names that all images share, if it looks like a field's.
fn shared_name(key: &zend_string, array: &zend_array, writer: &ImageWriter) -> Option<*const zend_string> {
    (array.nNumOfElements <= MOST_FIELDS && key.len <= LONGEST_FIELD && !may_be_included(key))
        .then_some(())?;
    let mut words = [0_u64; string_size(LONGEST_FIELD) / size_of::<u64>()];
    let start = words.as_mut_ptr().cast::<u8>();
    // SAFETY: the words have room for the string, which has no pointer in it and so can be moved.
    let bytes = unsafe {
        write_interned(key, &mut Room { writable: start, readable: start });
        slice::from_raw_parts(start, string_size(key.len))
    };
    writer.intern(bytes).map(|name| name.cast())
}

unsafe fn write_interned(original: &zend_string, room: &mut Room) -> *const zend_string {
    let Room { writable, readable } = room.take(string_size(original.len));
    let (view, count) = match may_be_included(original) {
        true => (writable.cast_const(), PATH_REFERENCE_COUNT),
        false => (readable, REFERENCE_COUNT),
    };
    // SAFETY: the caller has counted this string in the room.
    unsafe {
        let copy = write_string(writable, text(original), count);
        (*copy).gc.u.type_info |= ffi::GC_IMMUTABLE;
        // The engine would otherwise write it on first use.
        (*copy).h = hash_of(original);
    }
    view.cast()
}

/// OPcache counts a reference to such a name of a script, although the string is interned.
fn may_be_included(string: &zend_string) -> bool {
    [&b"/"[..], b"file://", b"phar://"].iter().any(|start| text(string).starts_with(start))
}

fn array_size(array: &zend_array) -> usize {
    size_of::<zend_array>() + heads_size(array) + array.nNumUsed as usize * place_size(array)
}
