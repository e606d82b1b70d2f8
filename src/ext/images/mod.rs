//! Decoded values in shared memory, which every worker with short requests hands to PHP by pointer.
//!
//! PHP does not count its uses of them, so a request pins each image that it reads until the next
//! request starts. No earlier moment is safe: the engine releases some strings, such as the names of
//! stream wrappers, after every hook that an extension has.

mod fork;
mod freeze;
mod reader;

use std::ffi::CStr;

use ext_php_rs::ffi;
use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::shm::Segment;
use crate::shm::images::Images;
pub use reader::{ImageReader, request_started};

/// At start-up. `None` where a request may go on for ever, and would never release what it has read.
pub fn open(segment: &'static Segment, size: usize) -> Option<Result<&'static Images>> {
    let is_long_running =
        [c"cli", c"phpdbg", c"embed", c"micro", c"frankenphp"].contains(&super::zend::server_api());
    (size > 0 && !is_long_running).then(|| {
        // SAFETY: the engine returns a static C string, which names its version and build options.
        let build = unsafe { CStr::from_ptr(ffi::ext_php_rs_php_build_id()) };
        Images::open(segment, size, xxh3_64(build.to_bytes())).inspect(|_| fork::watch())
    })
}
