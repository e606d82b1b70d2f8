//! Questions about the classes that a stored value names.

use std::ptr;

use ext_php_rs::ffi::{self, zend_class_entry, zend_function};
use ext_php_rs::types::Zval;

use crate::ext::zend::string;

#[derive(Clone, Copy)]
pub enum Autoload {
    Yes = 0,
    No = 0x80,
}

/// A class that is found lives until the request ends.
pub fn find<'a>(name: &[u8], autoload: Autoload) -> Option<&'a zend_class_entry> {
    let name = string(name);
    // SAFETY: the name is a string.
    unsafe { ffi::zend_lookup_class_ex(name.value.str_, ptr::null_mut(), autoload as u32).as_ref() }
}

/// Null if there is none. `name` is in lower case.
pub fn method(class: &zend_class_entry, name: &[u8]) -> *mut zend_function {
    // SAFETY: this only reads the class's table of methods, whose values are pointers.
    unsafe {
        let found = ffi::zend_hash_str_find(&class.function_table, name.as_ptr().cast(), name.len());
        found.as_ref().map_or(ptr::null_mut(), |found| found.value.func)
    }
}

pub fn has_case(class: &zend_class_entry, case: &[u8]) -> bool {
    const IS_CASE: u32 = 1 << 6;
    // SAFETY: this only reads the class's constants. Each starts with its value, which carries its flags.
    unsafe {
        ffi::zend_hash_str_find(&class.constants_table, case.as_ptr().cast(), case.len())
            .as_ref()
            .is_some_and(|found| (*found.value.ptr.cast::<Zval>()).u2.constant_flags & IS_CASE != 0)
    }
}
