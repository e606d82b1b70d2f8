//! The engine's state: a fatal error, the pending exception, the running Fiber, the server and its classes.

use std::ffi::{CStr, CString, c_char};
use std::panic::AssertUnwindSafe;
use std::{mem, ptr};

use ext_php_rs::ffi::{self, zend_class_entry, zend_function, zend_string};
use ext_php_rs::types::{ZendStr, Zval};
use ext_php_rs::zend::{CatchError, FunctionEntry, try_catch};

use super::sys;
use crate::error::{Error, Result};

/// Runs `work`, turning a fatal error into [`Error::Fatal`] so that the callers' destructors run.
///
/// What `work` itself owns at that moment leaks, and a borrow that it holds is never returned.
pub fn guarded<R>(work: impl FnOnce() -> R) -> Result<R> {
    try_catch(AssertUnwindSafe(work)).map_err(|caught| match caught {
        CatchError::Bailout => Error::Fatal,
        panicked => panic!("{panicked}"),
    })
}

fn globals() -> *mut ffi::zend_executor_globals {
    // SAFETY: this only finds the calling thread's globals.
    unsafe { ffi::ext_php_rs_executor_globals() }
}

pub fn exception_pending() -> bool {
    // SAFETY: the globals live as long as the thread.
    unsafe { !(*globals()).exception.is_null() }
}

/// False while an exception is pending, and where no PHP code is running: after a fatal error, and at shutdown.
pub fn can_call() -> bool {
    // SAFETY: the globals live as long as the thread.
    !exception_pending() && unsafe { !(*globals()).current_execute_data.is_null() }
}

pub fn unless_thrown() -> Result<()> {
    if exception_pending() { Err(Error::Thrown) } else { Ok(()) }
}

/// Whether the pending exception stands for `exit()` or a Fiber's destruction, which nothing may catch.
pub fn is_exiting() -> bool {
    // SAFETY: a pending exception is a live object.
    unsafe {
        let exception = (*globals()).exception;
        !exception.is_null() && (sys::zend_is_unwind_exit(exception) || sys::zend_is_graceful_exit(exception))
    }
}

/// Catches the pending exception, if there is one that PHP code could catch.
pub fn take_exception() -> Option<Zval> {
    if !exception_pending() || is_exiting() {
        return None;
    }
    let mut exception = Zval::new();
    // SAFETY: the exception gets a reference of ours before the engine drops its own.
    unsafe {
        exception.set_object(&mut *(*globals()).exception);
        sys::zend_clear_exception();
    }
    Some(exception)
}

/// Throws again what [`take_exception`] caught.
pub fn throw_object(exception: Zval) -> Error {
    // SAFETY: the engine takes over the reference.
    unsafe { ffi::zend_throw_exception_object(&mut *mem::ManuallyDrop::new(exception)) };
    Error::Thrown
}

/// Tells the running Fiber from the others; zero outside any.
pub fn fiber_id() -> usize {
    // SAFETY: the globals live as long as the thread.
    unsafe { (*globals()).active_fiber.addr() }
}

/// What `PHP_SAPI` holds.
pub fn server_api() -> &'static CStr {
    // SAFETY: the server names itself, with a static string, before any module starts.
    unsafe { CStr::from_ptr((*ffi::ext_php_rs_sapi_module()).name) }
}

pub(super) fn interned(text: &str) -> *mut zend_string {
    ZendStr::new_interned(text, true).into_raw()
}

pub(super) fn leak(name: &str) -> *const c_char {
    CString::new(name).expect("a name has no NUL").into_raw()
}

/// Spells out each NUL, which would end the message.
pub(super) fn c_message(message: &str) -> CString {
    CString::new(message.replace('\0', "\\0")).unwrap_or_default()
}

/// Null if there is none. No autoloader runs.
pub(super) fn find_class(name: &str) -> *mut zend_class_entry {
    // SAFETY: the table exists before any module starts, and holds pointers to classes.
    unsafe {
        let classes = (*ffi::ext_php_rs_compiler_globals()).class_table;
        ffi::zend_hash_str_find_ptr_lc(classes, name.as_ptr().cast(), name.len()).cast()
    }
}

/// No autoloader runs.
pub fn has_class(name: &str) -> bool {
    !find_class(name).is_null()
}

/// A method of a built-in class. No autoloader runs.
pub(super) fn find_method(class: &str, name: &str) -> Option<*mut zend_function> {
    // SAFETY: a class's table holds pointers to functions.
    unsafe {
        let methods = &find_class(class).as_ref()?.function_table;
        let method: *mut zend_function =
            ffi::zend_hash_str_find_ptr_lc(methods, name.as_ptr().cast(), name.len()).cast();
        (u32::from(method.as_ref()?.type_) == ffi::ZEND_INTERNAL_FUNCTION).then_some(method)
    }
}

/// Call it at module start-up. `methods` is null, or lasts as long as the engine.
pub(super) unsafe fn register_class(
    name: &str,
    parent: Option<&str>,
    methods: *const FunctionEntry,
    flags: u32,
) -> *mut zend_class_entry {
    // SAFETY: the engine copies the template.
    unsafe {
        let mut template: zend_class_entry = mem::zeroed();
        (template.name, template.info.internal.builtin_functions) = (interned(name), methods);
        let class =
            ffi::zend_register_internal_class_ex(&mut template, parent.map_or(ptr::null_mut(), find_class));
        (*class).ce_flags |= flags;
        class
    }
}
