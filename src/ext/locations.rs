//! Arguments that several classes take: a Redis address and a file's path.

use std::ffi::{CStr, CString, OsStr, c_char, c_int};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::NonNull;

use super::host;
use super::zend::{Arg, kind};
use crate::error::Result;
use crate::remote::Client;

unsafe extern "C" {
    fn php_check_open_basedir_ex(path: *const c_char, warn: c_int) -> c_int;
    fn virtual_getcwd(buffer: *mut c_char, size: usize) -> *mut c_char;
}

/// For `string $dsn`. For `?string $dsn`, where null means shared memory alone: `call.dsn().map(redis_client)?`.
pub fn redis_client(dsn: Arg<kind::Str>) -> Result<&'static Client> {
    // PHP would coerce null to an empty string.
    if dsn.passed().is_null() {
        return Err(dsn.type_error("string"));
    }
    let text = str::from_utf8(dsn.bytes()?).map_err(|_| dsn.value_error("must be valid UTF-8"))?;
    let client = Client::get(host()?.segment, text)?;
    if !client.address().options().credential_files().all(|path| is_allowed(path.as_os_str().as_bytes())) {
        return Err(dsn.value_error("must name files of credentials that open_basedir allows"));
    }
    Ok(client)
}

/// A path that PHP's own functions would be allowed to open.
pub fn allowed_path(argument: Arg<kind::Str>) -> Result<PathBuf> {
    let bytes = argument.bytes()?;
    if bytes.contains(&0) {
        return Err(argument.value_error("must not contain any null bytes"));
    }
    if !is_allowed(bytes) {
        return Err(argument.value_error("must be a path of legal length that open_basedir allows"));
    }
    let path = Path::new(OsStr::from_bytes(bytes));
    // A dash is standard input.
    if !ext_php_rs::PHP_ZTS || path.is_absolute() || matches!(bytes, b"" | b"-") {
        return Ok(path.into());
    }
    let folder = thread_directory()
        .ok_or_else(|| argument.value_error("must be absolute: there is no working directory"))?;
    Ok(folder.join(path))
}

/// Thread-safe PHP keeps a working directory for each thread, and leaves that of the process alone.
fn thread_directory() -> Option<PathBuf> {
    let mut buffer = [0; libc::PATH_MAX as usize];
    // SAFETY: it writes a C string within the buffer and returns that, or returns null.
    let folder =
        unsafe { CStr::from_ptr(NonNull::new(virtual_getcwd(buffer.as_mut_ptr(), buffer.len()))?.as_ptr()) };
    Some(OsStr::from_bytes(folder.to_bytes()).into())
}

fn is_allowed(path: &[u8]) -> bool {
    // SAFETY: it takes a C string, and raises nothing for one of legal length when told not to warn.
    let is_allowed = |path: CString| unsafe { php_check_open_basedir_ex(path.as_ptr(), 0) } == 0;
    path.len() < libc::PATH_MAX as usize - 1 && CString::new(path).is_ok_and(is_allowed)
}
