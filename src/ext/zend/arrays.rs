//! Arrays that nobody else has.
//!
//! PHP's rule is that a shared array is copied before a write, but parts of the engine and of Swoole
//! break it: with an array that was cast to an object, or set as an HTTP client's cookies, for example.
//! So no two holders of a cached value may share an array that is not immutable, at any depth.

use ext_php_rs::ffi::{self, zend_array};
use ext_php_rs::types::Zval;

use super::layout::place_size;
use super::{MemoryAlarm, sys};

/// A bucket starts with its value, so this serves both kinds of array.
#[inline(always)]
pub fn places(array: &zend_array) -> impl Iterator<Item = *mut Zval> + use<> {
    // SAFETY: both parts of the union are the same pointer.
    let (first, size) = (unsafe { array.__bindgen_anon_1.arPacked }, place_size(array));
    (0..array.nNumUsed as usize).map(move |position| first.wrapping_byte_add(position * size))
}

/// Gives `value` arrays of its own, and returns how many items they have. Its strings stay shared.
///
/// Somebody else must hold `value` too, and it must be plain data. It may hit `memory_limit`.
#[inline]
pub unsafe fn separate(value: *mut Zval, alarm: MemoryAlarm) -> usize {
    // SAFETY: the original outlives the loss of our reference, and the duplicate is ours alone.
    unsafe {
        if (*value).u1.type_info != ffi::IS_ARRAY_EX || alarm.is_raised() {
            return 0;
        }
        let original = (*value).value.arr;
        (*value).value.arr = sys::zend_array_dup(original);
        (*original).gc.refcount -= 1;
        let inner = places(&*(*value).value.arr).filter(|place| (**place).u1.type_info == ffi::IS_ARRAY_EX);
        (*original).nNumUsed as usize + inner.map(|place| separate(place, alarm)).sum::<usize>()
    }
}
