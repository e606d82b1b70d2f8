//! Entries saved in a local file, to refill a cold store without the database.

mod format;
mod load;
mod save;
#[cfg(test)]
mod tests;

use std::io;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

pub use load::VerifiedSnapshot;
pub use save::SnapshotWriter;

use crate::error::{Error, quoted};

/// Entries in one round trip.
const BATCH: usize = 256;

fn file_error(verb: &str, path: &Path) -> impl Fn(io::Error) -> Error {
    let path = path.as_os_str().as_bytes();
    move |cause| Error::Invalid(format!("cannot {verb} the snapshot {}: {cause}", quoted(path)))
}
