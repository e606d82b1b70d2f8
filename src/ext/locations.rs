//! Arguments that several classes take: a Redis address and a file's path.

use std::ffi::{CString, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use super::host;
use super::zend::{Arg, kind};
use crate::error::Result;
use crate::remote::Client;

unsafe extern "C" {
    fn php_check_open_basedir_ex(path: *const c_char, warn: c_int) -> c_int;
}

/// For `string $dsn`. For `?string $dsn`, where null means shared memory alone: `call.dsn().map(redis_client)?`.
pub fn redis_client(dsn: Arg<kind::Str>) -> Result<&'static Client> {
    // PHP would coerce null to an empty string.
    if dsn.passed().is_null() {
        return Err(dsn.type_error("string"));
    }
    let text = str::from_utf8(dsn.bytes()?).map_err(|_| dsn.value_error("must be valid UTF-8"))?;
    Client::get(host()?.segment, text)
}

/// A path that PHP's own functions would be allowed to open.
pub fn allowed_path(argument: Arg<kind::Str>) -> Result<PathBuf> {
    let bytes = argument.bytes()?;
    let path = CString::new(bytes).map_err(|_| argument.value_error("must not contain any null bytes"))?;
    // SAFETY: it takes a C string, and raises nothing for one of legal length when told not to warn.
    let is_forbidden = || unsafe { php_check_open_basedir_ex(path.as_ptr(), 0) } != 0;
    if bytes.len() >= libc::PATH_MAX as usize - 1 || is_forbidden() {
        return Err(argument.value_error("must be a path of legal length that open_basedir allows"));
    }
    Ok(OsStr::from_bytes(bytes).into())
}
