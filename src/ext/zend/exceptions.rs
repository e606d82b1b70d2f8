//! The one mapping from our errors to PHP's exceptions.

use std::any::Any;
use std::ptr;

use ext_php_rs::ffi;
use ext_php_rs::types::{ZendStr, Zval};

use super::engine::{c_message, find_class, register_class};
use super::{error_log, slot, take_exception, type_name};
use crate::error::{Error, quoted};

const BASE: &str = "Preheat\\PreheatException";
const CONNECTION: &str = "Preheat\\ConnectionException";
const TIMEOUT: &str = "Preheat\\TimeoutException";
const RECURSION: &str = "Preheat\\RecursionException";
const OVERLOAD: &str = "Preheat\\OverloadException";

pub fn register() {
    // SAFETY: this runs at module start-up. SPL is built in, so it has started before this module.
    unsafe {
        register_class(BASE, Some("RuntimeException"), ptr::null(), 0);
        for name in [CONNECTION, TIMEOUT, RECURSION, OVERLOAD] {
            register_class(name, Some(BASE), ptr::null(), ffi::ZEND_ACC_FINAL);
        }
    }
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

fn class_for(error: &Error) -> &'static str {
    match error {
        Error::Invalid(_) => "ValueError",
        Error::Unreachable(_) | Error::Refused(_) => CONNECTION,
        Error::Timeout(_) => TIMEOUT,
        Error::Recursion(_) => RECURSION,
        Error::Overload(_) => OVERLOAD,
        Error::SharedMemory(_) | Error::Cancelled | Error::Thrown | Error::Fatal => BASE,
    }
}

#[cold]
pub fn raise_panic(panic: Box<dyn Any + Send>) {
    let cause = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
    throw("Error", &format!("a bug in preheat: {}", cause.unwrap_or("unknown cause")));
}

fn throw(class: &str, message: &str) {
    error_log::flush();
    // SAFETY: the class is a registered exception, and the engine copies the message.
    unsafe { ffi::zend_throw_exception(find_class(class), c_message(message).as_ptr(), 0) };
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
