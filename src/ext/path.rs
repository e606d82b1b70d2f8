//! A file's path as an argument.

use std::ffi::{CString, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::zend::{Arg, kind};
use crate::error::Result;

unsafe extern "C" {
    fn php_check_open_basedir_ex(path: *const c_char, warn: c_int) -> c_int;
}

/// One that PHP's own functions would be allowed to open.
pub fn allowed(argument: Arg<kind::Str>) -> Result<PathBuf> {
    let bytes = argument.bytes()?;
    let path = CString::new(bytes).map_err(|_| argument.value_error("must not contain any null bytes"))?;
    // SAFETY: it takes a C string, and raises nothing for one of legal length when told not to warn.
    let is_forbidden = || unsafe { php_check_open_basedir_ex(path.as_ptr(), 0) } != 0;
    if bytes.len() >= libc::PATH_MAX as usize - 1 || is_forbidden() {
        return Err(argument.value_error("must be a path of legal length that open_basedir allows"));
    }
    Ok(OsStr::from_bytes(bytes).into())
}
