//! Making PHP values, and reading keys from them.

use std::ffi::CStr;
use std::mem::ManuallyDrop;

use ext_php_rs::boxed::ZBox;
use ext_php_rs::ffi;
use ext_php_rs::types::{ZendHashTable, ZendStr, Zval};

use super::layout::{self, View};
use super::sys;
use crate::error::{Error, Result};

/// What a method can return.
pub trait IntoValue: Sized {
    fn into_value(self) -> Zval;

    /// `place` holds nothing that needs releasing.
    #[inline]
    fn write_to(self, place: &mut Zval) {
        let value = ManuallyDrop::new(self.into_value());
        // The rest of `place` belongs to the engine.
        (place.value, place.u1) = (value.value, value.u1);
    }
}

impl IntoValue for () {
    fn into_value(self) -> Zval {
        Zval::new()
    }

    #[inline]
    fn write_to(self, _: &mut Zval) {}
}

impl IntoValue for Zval {
    #[inline]
    fn into_value(self) -> Zval {
        self
    }
}

macro_rules! into_value {
    ($($type:ty => |$value:ident, $given:ident| $set:expr,)*) => {$(
        impl IntoValue for $type {
            #[inline]
            fn into_value(self) -> Zval {
                let (mut $value, $given) = (Zval::new(), self);
                $set;
                $value
            }
        }
    )*};
}

into_value! {
    bool => |value, given| value.u1.type_info = if given { ffi::IS_TRUE } else { ffi::IS_FALSE },
    i64 => |value, given| (value.value.lval, value.u1.type_info) = (given, ffi::IS_LONG),
    u64 => |value, given| value.set_long(i64::try_from(given).unwrap_or(i64::MAX)),
    usize => |value, given| value.set_long(given as i64),
    f64 => |value, given| (value.value.dval, value.u1.type_info) = (given, ffi::IS_DOUBLE),
    Array => |value, given| value.set_hashtable(given.0),
}

impl IntoValue for &str {
    fn into_value(self) -> Zval {
        string(self.as_bytes())
    }
}

impl IntoValue for String {
    fn into_value(self) -> Zval {
        string(self.as_bytes())
    }
}

impl<T: IntoValue> IntoValue for Option<T> {
    fn into_value(self) -> Zval {
        self.map_or_else(Zval::new, T::into_value)
    }
}

pub fn string(bytes: &[u8]) -> Zval {
    // SAFETY: the engine copies the bytes, and the new string's reference goes to the value.
    unsafe { value_of(ffi::ext_php_rs_zend_string_init(bytes.as_ptr().cast(), bytes.len(), false)) }
}

/// Takes no reference to `string`, which must be live. Interned strings are not counted.
#[inline(always)]
unsafe fn value_of(string: *mut ZendStr) -> Zval {
    let mut value = Zval::new();
    // SAFETY: the string is live.
    let interned = unsafe { (*string).gc.u.type_info } & ffi::GC_IMMUTABLE != 0;
    value.value.str_ = string;
    value.u1.type_info = if interned { ffi::IS_INTERNED_STRING_EX } else { ffi::IS_STRING_EX };
    value
}

/// A bucket's key, with a reference of its own.
///
/// Not from a `&ZendStr`: the compiler takes what that points to for unchanged, its count included.
#[inline]
pub(super) fn key_in(bucket: &ffi::Bucket) -> Zval {
    if bucket.key.is_null() {
        return (bucket.h as i64).into_value();
    }
    // SAFETY: the callers' buckets are in use, so the key is live.
    ManuallyDrop::new(unsafe { value_of(bucket.key) }).shallow_clone()
}

/// An item of a list of keys or names, as a string. Ints count, as PHP makes array keys into them.
pub fn key_of(value: &Zval) -> Result<Zval> {
    if matches!(layout::view(value), View::String(_)) {
        return Ok(value.shallow_clone());
    }
    if let Some(number) = value.long() {
        return Ok(number.to_string().into_value());
    }
    Err(type_error(&format!("A key must be of type string|int, {} given", type_name(value))))
}

pub fn type_error(message: &str) -> Error {
    let message = format!("{message}\0");
    // SAFETY: the message ends in a NUL, and the engine copies it.
    unsafe { ffi::zend_throw_exception(ffi::zend_ce_type_error, message.as_ptr().cast(), 0) };
    Error::Thrown
}

/// The bytes of a value that is known to be a string, such as one from [`key_of`].
#[inline]
pub fn bytes(string: &Zval) -> &[u8] {
    layout::text(zend_str(string))
}

#[inline]
pub fn zend_str(string: &Zval) -> &ZendStr {
    let View::String(string) = layout::view(string) else { panic!("expected a string") };
    string
}

pub fn type_name(value: &Zval) -> String {
    match value.object() {
        Some(object) => object.get_class_name().unwrap_or_default(),
        // SAFETY: the engine returns a static C string.
        None => unsafe { CStr::from_ptr(sys::zend_zval_type_name(value)) }.to_string_lossy().into_owned(),
    }
}

/// A PHP array being built.
pub struct Array(ZBox<ZendHashTable>);

impl Array {
    pub fn with_capacity(capacity: usize) -> Self {
        Self(ZendHashTable::with_capacity(capacity as u32))
    }

    pub fn list<T: IntoValue>(items: impl IntoIterator<Item = T>) -> Self {
        let items = items.into_iter();
        let mut list = Self::with_capacity(items.size_hint().0);
        items.for_each(|item| list.push(item));
        list
    }

    pub fn strings(items: &[impl AsRef<[u8]>]) -> Self {
        Self::list(items.iter().map(|item| string(item.as_ref())))
    }

    pub fn map<K: AsRef<[u8]>, T: IntoValue>(items: impl IntoIterator<Item = (K, T)>) -> Self {
        let items = items.into_iter();
        let mut map = Self::with_capacity(items.size_hint().0);
        items.for_each(|(key, item)| map.set(&string(key.as_ref()), item));
        map
    }

    pub fn push(&mut self, item: impl IntoValue) {
        // SAFETY: the array is ours alone, and takes over the item's reference.
        unsafe { ffi::zend_hash_next_index_insert(&mut *self.0, &mut *ManuallyDrop::new(item.into_value())) };
    }

    /// `$array[$key] = $item` for a string `key`: one that spells an int becomes that int.
    pub fn set(&mut self, key: &Zval, item: impl IntoValue) {
        let mut item = ManuallyDrop::new(item.into_value());
        // SAFETY: as in `push`.
        unsafe {
            match int_spelled_by(bytes(key)) {
                Some(index) => ffi::zend_hash_index_update(&mut *self.0, index as u64, &mut *item),
                None => ffi::zend_hash_update(&mut *self.0, key.value.str_, &mut *item),
            };
        }
    }
}

/// The int that PHP makes of `bytes` as an array's key, if it does.
pub fn int_spelled_by(bytes: &[u8]) -> Option<i64> {
    let mut number = 0;
    // SAFETY: the engine's check must start on a digit or a sign, and stays within the length.
    let is_int = matches!(bytes, [b'0'..=b'9', ..] | [b'-', b'0'..=b'9', ..])
        && unsafe { sys::_zend_handle_numeric_str_ex(bytes.as_ptr().cast(), bytes.len(), &mut number) };
    is_int.then_some(number as i64)
}
