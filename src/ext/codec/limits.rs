//! The limits on what can be cached, and the errors for a value that is refused.

use crate::error::Error;

/// The limit on a value's encoding, before compression.
pub const MOST_BYTES: usize = 64 << 20;
/// The limit on arrays and objects inside one another.
pub const MOST_DEPTH: usize = 256;

#[cold]
pub fn too_large() -> Error {
    Error::Invalid(format!("The value cannot be cached: it is larger than {} MiB", MOST_BYTES >> 20))
}

#[cold]
pub fn too_deep() -> Error {
    Error::Invalid(format!("The value cannot be cached: it is nested more than {MOST_DEPTH} levels deep"))
}

#[cold]
pub fn holds(what: &str) -> Error {
    Error::Invalid(format!("The value cannot be cached: it is or contains {what}"))
}
