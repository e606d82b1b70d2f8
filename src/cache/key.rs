//! A key as the stores know it, with where it may be kept.

use smallvec::SmallVec;

use crate::error::{Error, Result, quoted};
use crate::shm::Priority;

const LONGEST_KEY: usize = 4096;
/// Keys up to this long, with their prefix, need no allocation.
const INLINE: usize = 64;

#[derive(Debug, Clone)]
pub struct Key {
    /// The prefix, then the name.
    pub(super) full: SmallVec<[u8; INLINE]>,
    pub(super) name_at: usize,
    pub(super) priority: Priority,
    /// Whether the local levels may hold it.
    pub(super) is_local: bool,
}

impl Key {
    #[inline]
    pub(super) fn new(prefix: &[u8], name: &[u8], priority: Priority, is_local: bool) -> Self {
        let (name_at, length, mut inline) = (prefix.len(), prefix.len() + name.len(), [0; INLINE]);
        let full = if length <= INLINE {
            inline[..name_at].copy_from_slice(prefix);
            inline[name_at..length].copy_from_slice(name);
            SmallVec::from_buf_and_len(inline, length)
        } else {
            [prefix, name].concat().into()
        };
        Self { full, name_at, priority, is_local }
    }

    /// The key as the application wrote it.
    pub fn name(&self) -> &[u8] {
        &self.full[self.name_at..]
    }
}

/// `kind` is what the name stands for, such as "key" or "tag".
#[inline]
pub fn check_name(kind: &str, name: &[u8]) -> Result<()> {
    match name.len() {
        1..=LONGEST_KEY => Ok(()),
        0 => Err(Error::Invalid(format!("A {kind} cannot be empty"))),
        length => Err(Error::Invalid(format!(
            "A {kind} can have at most {LONGEST_KEY} bytes, but {} has {length}",
            quoted(name)
        ))),
    }
}
