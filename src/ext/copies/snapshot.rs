//! A record of a copy's arrays, to tell before each hit that nobody has written into them.
//!
//! `zend/arrays.rs` says who might. They can reach an array at any depth, and nothing but its contents
//! shows that they did.

use std::{ptr, slice};

use ext_php_rs::ffi::{self, Bucket, zend_array, zend_string};
use ext_php_rs::types::Zval;

use crate::ext::zend::arrays::places;
use crate::ext::zend::layout::{
    GC_NOT_COLLECTABLE, View, heads_size, is_counted, is_packed, place_size, string_size, view,
};

const WORD: usize = size_of::<u64>();
/// A record is the array's header with its address in place of its counts, and then its places.
const HEADER_WORDS: usize = size_of::<zend_array>() / WORD;

#[derive(PartialEq, Eq)]
pub enum Condition {
    /// As it was, and held by nobody else.
    Idle,
    /// As it was, but whoever holds a part of it could yet write into that.
    Held,
    Changed,
}

/// The records of a value's counted arrays, each before those inside it.
#[derive(Clone, Copy)]
pub struct ArraySnapshot<'a>(pub &'a [u64]);

/// Appends the records of `value`, which was just decoded, and returns the bytes that it takes in PHP.
pub fn record(value: &Zval, words: &mut Vec<u64>) -> usize {
    match view(value) {
        // SAFETY: nobody else has the array yet.
        View::Array(_) if is_counted(value) => unsafe { record_array(value.value.arr, words) },
        View::String(string) if is_counted(value) => string_size(string.len),
        _ => 0,
    }
}

unsafe fn record_array(array: *mut zend_array, words: &mut Vec<u64>) -> usize {
    // SAFETY: the caller's array is live, and its places are whole words.
    unsafe {
        // What the engine leaves uninitialised is compared too.
        for place in places(&*array) {
            if matches!(view(&*place), View::Null | View::Bool(_)) {
                (*place).value.lval = 0;
            }
            if is_packed(&*array) {
                (*place).u2.next = 0;
            }
        }
        words.push(array.expose_provenance() as u64);
        words.extend_from_slice(&slice::from_raw_parts(array.cast::<u64>(), HEADER_WORDS)[1..]);
        words.extend_from_slice(data(&*array));
        let mut bytes = size_of::<zend_array>() + heads_size(&*array);
        bytes += (*array).nTableSize as usize * place_size(&*array);
        for place in places(&*array) {
            // A key that other arrays have too is a field's name, and costs next to nothing.
            let own_key = key_at(&*array, place).filter(|key| (**key).gc.refcount == 1);
            bytes += own_key.map_or(0, |key| string_size((*key).len)) + record(&*place, words);
        }
        bytes
    }
}

impl ArraySnapshot<'_> {
    /// The arrays' owner must still have its reference to the first.
    #[inline(always)]
    pub unsafe fn condition(self) -> Condition {
        let mut counts = 1;
        for (array, header, places) in self.records() {
            // SAFETY: the array is live, as the one that holds it has just been found unchanged.
            unsafe {
                let words = slice::from_raw_parts(array.cast::<u64>(), HEADER_WORDS);
                let differences = (1..HEADER_WORDS - 1).fold(0, |all, word| all | words[word] ^ header[word]);
                if differences != 0 || data(&*header.as_ptr().cast()) != places {
                    return Condition::Changed;
                }
                counts |= (*array).gc.refcount;
            }
        }
        if counts == 1 { Condition::Idle } else { Condition::Held }
    }

    /// Where the first array's header and places lie.
    pub fn addresses(self) -> Option<[usize; 2]> {
        let (array, header, _) = self.records().next()?;
        // SAFETY: the words are a copy of an array's header, and both parts of the union are one pointer.
        Some([array.addr(), unsafe {
            (*header.as_ptr().cast::<zend_array>()).__bindgen_anon_1.arData.addr()
        }])
    }

    /// Takes a reference to each string, or else one could be replaced by another at its address. Also
    /// hides the arrays from the collector, which would scan all the copies on each run.
    pub unsafe fn begin(self) {
        // SAFETY: the caller has just made the records.
        unsafe {
            self.each_string(|string| (*string).gc.refcount += 1);
            self.records().for_each(|(array, ..)| (*array).gc.u.type_info |= GC_NOT_COLLECTABLE);
        }
    }

    /// Undoes [`Self::begin`], while the owner still has its reference.
    pub unsafe fn end(self) {
        // SAFETY: the strings are held, and arrays that are unchanged are live.
        unsafe {
            // Whoever keeps one could now make a cycle through it.
            if self.condition() == Condition::Held {
                self.records().for_each(|(array, ..)| (*array).gc.u.type_info &= !GC_NOT_COLLECTABLE);
            }
            self.each_string(|string| ffi::ext_php_rs_zend_string_release(string));
        }
    }

    fn each_string(self, mut visit: impl FnMut(*mut zend_string)) {
        for (_, header, places) in self.records() {
            // SAFETY: these are the bits of an array, whose strings the callers keep alive.
            unsafe {
                let header = &*header.as_ptr().cast::<zend_array>();
                for place in places.chunks_exact(place_size(header) / WORD) {
                    let place = place.as_ptr().cast::<Zval>();
                    key_at(header, place).map(&mut visit);
                    if (*place).u1.type_info == ffi::IS_STRING_EX {
                        visit((*place).value.str_);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn records(&self) -> impl Iterator<Item = (*mut zend_array, &[u64; HEADER_WORDS], &[u64])> {
        let mut words = self.0;
        std::iter::from_fn(move || {
            let (header, rest) = words.split_first_chunk::<HEADER_WORDS>()?;
            // SAFETY: the words are a copy of an array's header, and any bits will do for its counts.
            let copy = unsafe { &*header.as_ptr().cast::<zend_array>() };
            let places;
            (places, words) = rest.split_at(copy.nNumUsed as usize * place_size(copy) / WORD);
            Some((ptr::with_exposed_provenance_mut(header[0] as usize), header, places))
        })
    }
}

#[inline(always)]
fn data(array: &zend_array) -> &[u64] {
    let words = array.nNumUsed as usize * place_size(array) / WORD;
    // SAFETY: the places in use are initialised, and aligned.
    unsafe { slice::from_raw_parts(array.__bindgen_anon_1.arData.cast(), words) }
}

/// The key of one of the array's places, if it has one that is counted.
unsafe fn key_at(array: &zend_array, place: *const Zval) -> Option<*mut zend_string> {
    // SAFETY: a place of an array that is not packed is a bucket, and a decoded array has no holes.
    unsafe {
        let key = (!is_packed(array)).then(|| (*place.cast::<Bucket>()).key)?;
        (key.as_ref()?.gc.u.type_info & ffi::GC_IMMUTABLE == 0).then_some(key)
    }
}
