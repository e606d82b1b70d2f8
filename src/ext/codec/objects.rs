//! Values with objects or references, through PHP's own serializer.

use std::ffi::{c_char, c_void};
use std::ptr;

use ext_php_rs::ffi::{self, zend_array, zend_string};
use ext_php_rs::types::Zval;

use super::allowed::AllowedClasses;
use super::classes;
use super::inspect::inspect;
use super::limits::{MOST_BYTES, MOST_DEPTH, too_large};
use super::outline::{ClassUse, outline};
use super::precision::with_exact_floats;
use crate::error::{Error, Result, quoted};
use crate::ext::exceptions;
use crate::ext::zend::layout::{View, view};
use crate::ext::zend::{
    Array, IntoValue, StackRoom, bytes, check_memory, exception_pending, guarded, string, take_exception,
};
use crate::log;

/// The engine's `smart_str`.
#[repr(C)]
struct Buffer {
    string: *mut zend_string,
    capacity: usize,
}

unsafe extern "C" {
    fn preheat_enter_serializer() -> bool;
    fn preheat_leave_serializer(is_outermost: bool, is_reading: bool);
    fn php_var_serialize_init() -> *mut c_void;
    fn php_var_serialize(buffer: *mut Buffer, value: *const Zval, state: *mut *mut c_void);
    fn php_var_serialize_destroy(state: *mut c_void);
    fn php_unserialize_with_options(
        result: *mut Zval,
        text: *const c_char,
        length: usize,
        options: *mut zend_array,
        function_name: *const c_char,
    );
}

/// The text of `value`, as a string.
pub fn serialize(value: &Zval) -> Result<Zval> {
    // Our own reference keeps the value as it is, whatever its objects' code does.
    let value = value.shallow_clone();
    inspect(&value)?;
    let text = with_exact_floats(|| run_serializer(&value))?;
    if bytes(&text).len() > MOST_BYTES { Err(too_large()) } else { Ok(text) }
}

fn run_serializer(value: &Zval) -> Result<Zval> {
    let mut buffer = Buffer { string: ptr::null_mut(), capacity: 0 };
    // SAFETY: these are the steps of PHP's `serialize`.
    isolated(Direction::Writing, || unsafe {
        let mut state = php_var_serialize_init();
        php_var_serialize(&mut buffer, value, &mut state);
        php_var_serialize_destroy(state);
    })?;
    let mut serialized = Zval::new();
    if !buffer.string.is_null() {
        (serialized.value.str_, serialized.u1.type_info) = (buffer.string, ffi::IS_STRING_EX);
    }
    check_memory()?;
    if exception_pending() { Err(Error::Thrown) } else { Ok(serialized) }
}

#[derive(PartialEq)]
enum Direction {
    Writing,
    Reading,
}

/// Runs PHP's serializer apart from any other run, around this call or in another Fiber.
fn isolated<R>(direction: Direction, work: impl FnOnce() -> R) -> Result<R> {
    // SAFETY: both only touch this thread's globals, and the second undoes the first.
    unsafe {
        let is_outermost = preheat_enter_serializer();
        let result = guarded(work);
        preheat_leave_serializer(is_outermost, direction == Direction::Reading);
        result
    }
}

/// Keeps hooks that call PHP's serializer from joining a run of it around this call.
pub fn apart_from_serializer<R>(work: impl FnOnce() -> R) -> R {
    // SAFETY: as in `isolated`. An outermost call has changed nothing.
    unsafe {
        let is_outermost = preheat_enter_serializer();
        let result = work();
        if !is_outermost {
            preheat_leave_serializer(false, true);
        }
        result
    }
}

/// `text` is a string, because the engine's parser relies on a NUL at the end.
pub fn unserialize(text: &Zval, allowed: &AllowedClasses, room: &StackRoom) -> Result<Option<Zval>> {
    let Ok(Some(outline)) = outline(bytes(text), room) else { return Ok(None) };
    // No autoloader runs for a value that will be refused. As in PHP, an enum needs no permission.
    let refused =
        outline.iter().find(|(name, used)| !matches!(used, ClassUse::Case(_)) && !allowed.allows(name));
    if let Some((name, _)) = refused {
        return class_refused(name);
    }
    for &(name, used) in &outline {
        if !guarded(|| classes::fits_text(name, used))? || exception_pending() {
            return class_changed(name);
        }
    }
    let value = isolated(Direction::Reading, || run_unserializer(text, allowed))?;
    check_memory()?;
    if exception_pending() || matches!(view(&value), View::Bool(false)) {
        guarded(|| drop(value))?;
        return miss(|| "PHP could not unserialize it".to_owned());
    }
    Ok(Some(value))
}

fn run_unserializer(serialized: &Zval, allowed: &AllowedClasses) -> Zval {
    // The outline has checked the depth. This only overrides `unserialize_max_depth`.
    let mut options = Array::map([("max_depth", 2 * MOST_DEPTH)]);
    // The engine is told as well, for what a `Serializable` class hides in a format of its own.
    if let AllowedClasses::Only(names) = allowed {
        options.set(&string(b"allowed_classes"), Array::list(names.iter().map(|name| string(name))));
    }
    let (options, mut value) = (options.into_value(), Zval::new());
    // SAFETY: this is the body of PHP's `unserialize`, given a string and an array.
    unsafe {
        let text = bytes(serialized);
        let name = c"unserialize".as_ptr();
        php_unserialize_with_options(&mut value, text.as_ptr().cast(), text.len(), options.value.arr, name);
    }
    value
}

pub fn class_refused(name: &[u8]) -> Result<Option<Zval>> {
    miss(|| format!("its class {} is not in allowedClasses", quoted(name)))
}

pub fn class_changed(name: &[u8]) -> Result<Option<Zval>> {
    miss(|| format!("its class {} is missing or has changed", quoted(name)))
}

/// Logs why a value cannot be decoded.
///
/// An exception is a miss too. If it reached the caller, an entry stored before a class changed
/// would break every read until it expired.
pub fn miss(cause: impl FnOnce() -> String) -> Result<Option<Zval>> {
    check_memory()?;
    let exception = take_exception();
    log::warn("undecodable", || {
        let cause = exception.as_ref().map_or_else(cause, exceptions::describe);
        format!("a cached value counts as a miss: {cause}")
    });
    guarded(|| drop(exception))?;
    if exception_pending() { Err(Error::Thrown) } else { Ok(None) }
}
