//! What PHP exports but ext-php-rs does not bind.

use std::ffi::{c_char, c_int, c_void};

use ext_php_rs::ffi::{
    HashTable, zend_class_entry, zend_object, zend_object_iterator, zend_string, zend_type, zval,
};

unsafe extern "C" {
    pub static zend_ce_closure: *mut zend_class_entry;

    pub fn zend_parse_arg_bool_slow(arg: *mut zval, out: *mut bool, number: u32) -> bool;
    pub fn zend_parse_arg_long_slow(arg: *mut zval, out: *mut i64, number: u32) -> bool;
    pub fn zend_parse_arg_double_slow(arg: *mut zval, out: *mut f64, number: u32) -> bool;
    pub fn zend_parse_arg_str_slow(arg: *mut zval, out: *mut *mut zend_string, number: u32) -> bool;
    pub fn zend_argument_type_error(number: u32, format: *const c_char, ...);
    pub fn zend_argument_value_error(number: u32, format: *const c_char, ...);
    pub fn zend_unexpected_extra_named_error();
    pub fn zend_zval_type_name(value: *const zval) -> *const c_char;

    pub fn zend_add_attribute(
        attributes: *mut *mut HashTable,
        name: *mut zend_string,
        arguments: u32,
        flags: u32,
        offset: u32,
        line: u32,
    ) -> *mut c_void;
    pub fn zend_register_class_alias_ex(
        name: *const c_char,
        length: usize,
        class: *mut zend_class_entry,
        is_persistent: bool,
    ) -> c_int;
    pub fn zend_declare_typed_property(
        class: *mut zend_class_entry,
        name: *mut zend_string,
        default: *mut zval,
        flags: c_int,
        doc_comment: *mut zend_string,
        declared_type: zend_type,
    ) -> *mut c_void;

    pub fn zend_array_dup(array: *const HashTable) -> *mut HashTable;
    pub fn zend_clear_exception();
    pub fn zend_is_unwind_exit(exception: *const zend_object) -> bool;
    pub fn zend_is_graceful_exit(exception: *const zend_object) -> bool;
    pub fn zend_iterator_dtor(iterator: *mut zend_object_iterator);
    pub fn _zend_handle_numeric_str_ex(key: *const c_char, length: usize, index: *mut u64) -> bool;
}

pub const ZEND_ACC_READONLY: u32 = 1 << 7;
pub const ZEND_ATTRIBUTE_PERSISTENT: u32 = 1;
pub const ZEND_CALL_HAS_EXTRA_NAMED_PARAMS: u32 = 1 << 27;
