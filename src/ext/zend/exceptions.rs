//! The one mapping from our errors to PHP's exceptions.

use std::any::Any;
use std::ffi::CString;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering};

use ext_php_rs::ffi::{self, zend_class_entry};
use ext_php_rs::types::{ZendStr, Zval};

use super::engine::register_class;
use super::{error_log, slot, take_exception, type_name};
use crate::error::{Error, quoted};

unsafe extern "C" {
    static spl_ce_RuntimeException: *mut zend_class_entry;
}

static BASE: AtomicPtr<zend_class_entry> = AtomicPtr::new(ptr::null_mut());
static CONNECTION: AtomicPtr<zend_class_entry> = AtomicPtr::new(ptr::null_mut());
static TIMEOUT: AtomicPtr<zend_class_entry> = AtomicPtr::new(ptr::null_mut());
static RECURSION: AtomicPtr<zend_class_entry> = AtomicPtr::new(ptr::null_mut());
static OVERLOAD: AtomicPtr<zend_class_entry> = AtomicPtr::new(ptr::null_mut());

pub fn register() {
    let declare = |class: &AtomicPtr<_>, name, parent, flags| {
        // SAFETY: this runs at module start-up, and each parent is registered.
        class.store(unsafe { register_class(name, parent, ptr::null(), flags) }, Ordering::Relaxed);
    };
    // SAFETY: SPL is built in, so it has started before this module.
    declare(&BASE, "Preheat\\PreheatException", unsafe { spl_ce_RuntimeException }, 0);
    let base = BASE.load(Ordering::Relaxed);
    declare(&CONNECTION, "Preheat\\ConnectionException", base, ffi::ZEND_ACC_FINAL);
    declare(&TIMEOUT, "Preheat\\TimeoutException", base, ffi::ZEND_ACC_FINAL);
    declare(&RECURSION, "Preheat\\RecursionException", base, ffi::ZEND_ACC_FINAL);
    declare(&OVERLOAD, "Preheat\\OverloadException", base, ffi::ZEND_ACC_FINAL);
}

/// Ends a method with `error`. For [`Error::Fatal`] it does not return, so the caller must own nothing.
#[cold]
pub fn raise(error: Error) {
    match error {
        Error::Thrown => error_log::flush(),
        Error::Fatal => {
            drop(error);
            // SAFETY: this resumes a bail-out that `guarded` caught, over frames that own nothing.
            unsafe { ext_php_rs::zend::bailout() }
        }
        _ => throw(class_for(&error), &error.to_string()),
    }
}

/// The exception that `error` would be raised as. None may be pending.
pub fn object_for(error: &Error) -> Zval {
    throw(class_for(error), &error.to_string());
    take_exception().unwrap_or_default()
}

fn class_for(error: &Error) -> *mut zend_class_entry {
    match error {
        // SAFETY: the engine's own classes exist from its start.
        Error::Invalid(_) => unsafe { ffi::zend_ce_value_error },
        Error::Unreachable(_) | Error::Refused(_) => CONNECTION.load(Ordering::Relaxed),
        Error::Timeout(_) => TIMEOUT.load(Ordering::Relaxed),
        Error::Recursion(_) => RECURSION.load(Ordering::Relaxed),
        Error::Overload(_) => OVERLOAD.load(Ordering::Relaxed),
        Error::SharedMemory(_) | Error::Cancelled | Error::Thrown | Error::Fatal => {
            BASE.load(Ordering::Relaxed)
        }
    }
}

#[cold]
pub fn raise_panic(panic: Box<dyn Any + Send>) {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    // SAFETY: the engine's own classes exist from its start.
    throw(unsafe { ffi::zend_ce_error }, &format!("a bug in preheat: {}", cause.unwrap_or("unknown cause")));
}

fn throw(class: *mut zend_class_entry, message: &str) {
    error_log::flush();
    let message = CString::new(message.replace('\0', "\\0")).unwrap_or_default();
    // SAFETY: the class is a registered exception, and the engine copies the message.
    unsafe { ffi::zend_throw_exception(class, message.as_ptr(), 0) };
}

/// A caught exception's class and message, for a log or a report.
pub fn describe(exception: &Zval) -> String {
    // Every throwable declares its message first.
    let message = slot(exception, 0);
    let message = message.zend_str().map_or(&[][..], ZendStr::as_bytes);
    format!("{}: {}", type_name(exception), quoted(message))
}

/// Catches the pending exception, if PHP code could, and describes it.
pub fn take_description() -> Option<String> {
    take_exception().as_ref().map(describe)
}
