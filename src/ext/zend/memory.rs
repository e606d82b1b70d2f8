//! `memory_limit`, for code that allocates PHP's memory in a loop or keeps some of it.

use std::ffi::c_int;

use ext_php_rs::ffi;

use super::{exception_pending, guarded};
use crate::error::{Error, Result};

unsafe extern "C" {
    fn preheat_memory_error_state() -> *const c_int;
    fn preheat_try_allocation(bytes: usize);
    fn preheat_raise_memory_error();
    fn zend_set_memory_limit(bytes: usize) -> c_int;
}

/// Says whether the limit has been passed on a build that raises the error later; see `memory.c`.
#[derive(Clone, Copy)]
pub struct MemoryAlarm(*const c_int);

impl MemoryAlarm {
    #[inline]
    pub fn get() -> Self {
        // SAFETY: this only finds the calling thread's globals.
        Self(unsafe { preheat_memory_error_state() })
    }

    #[inline(always)]
    pub fn is_raised(self) -> bool {
        // SAFETY: the globals live as long as the thread, which the pointer cannot leave.
        unsafe { *self.0 == 1 }
    }

    /// False, with the alarm raised, if one allocation of `bytes` would be far past the limit.
    #[inline(always)]
    pub fn allows(self, bytes: usize) -> bool {
        const SURELY_SMALL: usize = 1 << 20;
        bytes < SURELY_SMALL || {
            // SAFETY: this frees what it allocates, and never bails out.
            unsafe { preheat_try_allocation(bytes) };
            !self.is_raised()
        }
    }
}

/// Raises PHP's fatal error now, if it is due. Until then PHP code does not run, so that whatever
/// has just failed may have failed for this reason alone.
#[inline]
pub fn check_memory() -> Result<()> {
    if MemoryAlarm::get().is_raised() { Err(raise()) } else { Ok(()) }
}

#[cold]
fn raise() -> Error {
    // SAFETY: the engine reports the error, and then unwinds as for `exit()` or bails out.
    match guarded(|| unsafe { preheat_raise_memory_error() }) {
        Ok(()) if exception_pending() => Error::Thrown,
        _ => Error::Fatal,
    }
}

/// The setting, unless it is unlimited.
pub fn memory_limit() -> Option<usize> {
    // SAFETY: the globals belong to this thread, and live as long as it does.
    usize::try_from(unsafe { (*ffi::ext_php_rs_process_globals()).memory_limit }).ok()
}

/// Lets the script have all of its limit beside `bytes` of ours, until the setting is next changed.
pub fn allow_beyond_limit(bytes: usize) {
    // SAFETY: this sets a number. The engine refuses one that is below what is in use.
    memory_limit().map(|limit| unsafe { zend_set_memory_limit(limit.saturating_add(bytes)) });
}
