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
    Ok(OsStr::from_bytes(bytes).into())
}

fn is_allowed(path: &[u8]) -> bool {
    // SAFETY: it takes a C string, and raises nothing for one of legal length when told not to warn.
    let is_allowed = |path: CString| unsafe { php_check_open_basedir_ex(path.as_ptr(), 0) } == 0;
    path.len() < libc::PATH_MAX as usize - 1 && CString::new(path).is_ok_and(is_allowed)
}
