//! The engine's values, read and written in place.
//!
//! These layouts are the same from PHP 8.2, which gave packed arrays bare values, to 8.5.

use std::{mem, ptr, slice};

use ext_php_rs::ffi::{self, Bucket, zend_array, zend_object, zend_reference, zend_string};
use ext_php_rs::types::Zval;

pub const GC_NOT_COLLECTABLE: u32 = 1 << 4;
pub const HASH_FLAG_PACKED: u32 = 1 << 2;
/// An empty array that has no storage yet.
pub const HASH_FLAG_UNINITIALIZED: u32 = 1 << 3;
/// No key of the array is counted, so none is released with it.
pub const HASH_FLAG_STATIC_KEYS: u32 = 1 << 4;
/// Ends a chain of buckets.
pub const NO_BUCKET: u32 = u32::MAX;
const STRING_HEADER: usize = mem::offset_of!(zend_string, val);

pub const NULL: &Zval = &constant(ffi::IS_NULL, ptr::null());
pub const TRUE: &Zval = &constant(ffi::IS_TRUE, ptr::null());
pub const FALSE: &Zval = &constant(ffi::IS_FALSE, ptr::null());
pub const EMPTY_ARRAY: &Zval = &constant(ffi::IS_ARRAY, &raw const ffi::zend_empty_array);

const fn constant(type_info: u32, array: *const zend_array) -> Zval {
    // SAFETY: all zeros is an unset value.
    let mut value: Zval = unsafe { mem::zeroed() };
    (value.value.arr, value.u1.type_info) = (array.cast_mut(), type_info);
    value
}

pub enum View<'a> {
    /// A hole in an array, or a property with no value.
    Unset,
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(&'a zend_string),
    Array(&'a zend_array),
    Object(&'a zend_object),
    Resource,
    Reference(&'a zend_reference),
    /// An entry of an object's table that stands for a declared property.
    Indirect,
}

#[inline(always)]
pub fn view(value: &Zval) -> View<'_> {
    // SAFETY: the type says which part of the union is in use.
    unsafe {
        match u32::from(value.u1.v.type_) {
            ffi::IS_NULL => View::Null,
            ffi::IS_FALSE => View::Bool(false),
            ffi::IS_TRUE => View::Bool(true),
            ffi::IS_LONG => View::Int(value.value.lval),
            ffi::IS_DOUBLE => View::Float(value.value.dval),
            ffi::IS_STRING => View::String(&*value.value.str_),
            ffi::IS_ARRAY => View::Array(&*value.value.arr),
            ffi::IS_OBJECT => View::Object(&*value.value.obj),
            ffi::IS_RESOURCE => View::Resource,
            ffi::IS_REFERENCE => View::Reference(&*value.value.ref_),
            ffi::IS_INDIRECT => View::Indirect,
            _ => View::Unset,
        }
    }
}

#[inline(always)]
pub fn is_counted(value: &Zval) -> bool {
    // SAFETY: every value has a type, and flags beside it only if it points to something counted.
    unsafe { value.u1.type_info & 0xff00 != 0 }
}

/// Gives `place`, which is writable and holds nothing to release, a reference to `value`.
#[inline(always)]
pub unsafe fn share(value: &Zval, place: *mut Zval) {
    // SAFETY: the rest of the place belongs to the engine, and is left alone.
    unsafe {
        ((*place).value, (*place).u1.type_info) = (value.value, value.u1.type_info);
        if is_counted(value) {
            (*value.value.counted).gc.refcount += 1;
        }
    }
}

/// The same for the engine's one empty array.
#[inline(always)]
pub unsafe fn set_empty_array(place: *mut Zval) {
    // SAFETY: as in `share`.
    unsafe { share(EMPTY_ARRAY, place) }
}

/// The same for a live object.
#[inline(always)]
pub unsafe fn set_object(place: *mut Zval, object: *mut zend_object) {
    // SAFETY: as in `share`.
    unsafe {
        ((*place).value.obj, (*place).u1.type_info) = (object, ffi::IS_OBJECT_EX);
        (*object).gc.refcount += 1;
    }
}

#[inline(always)]
pub fn text(string: &zend_string) -> &[u8] {
    // SAFETY: a string's `len` bytes follow its header.
    unsafe { slice::from_raw_parts((&raw const string.val).cast(), string.len) }
}

/// The bytes that a string of `length` takes, with its header, its NUL and its padding.
#[inline(always)]
pub const fn string_size(length: usize) -> usize {
    (STRING_HEADER + length + 8) & !7
}

/// Builds a string in `place`, which is aligned and has room for [`string_size`] bytes.
#[inline(always)]
pub unsafe fn write_string(place: *mut u8, bytes: &[u8], count: u32) -> *mut zend_string {
    let string = place.cast::<zend_string>();
    // SAFETY: all of this lies within the room that the caller gives.
    unsafe {
        (*string).gc.refcount = count;
        (*string).gc.u.type_info = ffi::IS_STRING | GC_NOT_COLLECTABLE;
        ((*string).h, (*string).len) = (0, bytes.len());
        place.add(STRING_HEADER + bytes.len()).write(0);
        place.add(STRING_HEADER).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len());
    }
    string
}

/// The hash that the string carries, computed on first use.
#[inline(always)]
pub fn hash_of(string: &zend_string) -> u64 {
    unsafe extern "C" {
        fn zend_string_hash_func(string: *const zend_string) -> u64;
    }
    // SAFETY: the string is live. One that is shared between threads has its hash already.
    if string.h != 0 { string.h } else { unsafe { zend_string_hash_func(string) } }
}

#[inline(always)]
pub fn is_packed(array: &zend_array) -> bool {
    // SAFETY: both parts of the union are plain bits.
    unsafe { array.u.flags & HASH_FLAG_PACKED != 0 }
}

/// The bytes of the heads of an array's chains, which lie before its places.
pub fn heads_size(array: &zend_array) -> usize {
    array.nTableMask.wrapping_neg() as usize * size_of::<u32>()
}

#[inline(always)]
pub fn place_size(array: &zend_array) -> usize {
    if is_packed(array) { size_of::<Zval>() } else { size_of::<Bucket>() }
}

/// What an array stores, holes included.
pub enum Storage<'a> {
    Packed(&'a [Zval]),
    Hashed(&'a [Bucket]),
}

#[inline(always)]
pub fn storage(array: &zend_array) -> Storage<'_> {
    let used = array.nNumUsed as usize;
    // SAFETY: the flag says what the data is, and its first `used` places are initialised.
    unsafe {
        if is_packed(array) {
            Storage::Packed(slice::from_raw_parts(array.__bindgen_anon_1.arPacked, used))
        } else {
            Storage::Hashed(slice::from_raw_parts(array.__bindgen_anon_1.arData, used))
        }
    }
}

#[derive(Clone, Copy)]
pub enum Key<'a> {
    Int(i64),
    String(&'a zend_string),
}

/// An array's keys and values, in order.
#[inline(always)]
pub fn entries(array: &zend_array) -> impl Iterator<Item = (Key<'_>, &Zval)> {
    let storage = storage(array);
    (0..array.nNumUsed as usize).filter_map(move |position| {
        let is_set = |value| !matches!(view(value), View::Unset);
        match storage {
            Storage::Packed(values) => {
                is_set(&values[position]).then(|| (Key::Int(position as i64), &values[position]))
            }
            Storage::Hashed(buckets) => {
                let bucket = &buckets[position];
                // SAFETY: a bucket in use has a live key, or none.
                let key = || unsafe { bucket.key.as_ref() }.map_or(Key::Int(bucket.h as i64), Key::String);
                is_set(&bucket.val).then(|| (key(), &bucket.val))
            }
        }
    })
}

/// What `array_is_list` answers.
#[inline]
pub fn is_list(array: &zend_array) -> bool {
    (is_packed(array) && array.nNumUsed == array.nNumOfElements)
        || entries(array).zip(0..).all(|((key, _), position)| matches!(key, Key::Int(at) if at == position))
}
