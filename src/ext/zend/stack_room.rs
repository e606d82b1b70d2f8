//! Lets a recursive walk of a value fit any stack.
//!
//! A walk starts on the running stack, and asks how much of that is left only once the value proves
//! deep. If it is too little, the walk gives up and starts again on a spare stack.

use std::cell::Cell;

use super::stack::{bytes_left, on_spare_stack};
use crate::error::{Error, Result};

/// The hungriest walk is PHP's serializer, at some 410 KiB for the deepest value. The rest is for its hooks.
const AMPLE_BYTES: usize = 768 << 10;

#[derive(Clone, Copy, PartialEq)]
enum Room {
    Unknown,
    Ample,
    Short,
    /// PHP hit a fatal error when it was asked.
    Fatal,
}

/// What one walk knows of its stack.
pub struct StackRoom(Cell<Room>);

impl StackRoom {
    /// So many levels of a read take about 16 KiB, and few values have more.
    pub const SHALLOW: usize = 32;

    #[inline(always)]
    pub fn new() -> Self {
        Self(Cell::new(Room::Unknown))
    }

    /// Runs `attempt`, which must give up when it is refused room, and have changed nothing by then.
    #[inline(always)]
    pub fn walk<R>(mut attempt: impl FnMut(&Self) -> Result<R>) -> Result<R> {
        let room = Self::new();
        match attempt(&room) {
            Ok(_) | Err(Error::Invalid(_)) if room.has_refused() => room.walk_again(attempt),
            outcome => outcome,
        }
    }

    /// The second half of [`Self::walk`], for when room has been refused.
    #[cold]
    #[inline(never)]
    pub fn walk_again<R>(&self, attempt: impl FnOnce(&Self) -> Result<R>) -> Result<R> {
        match self.0.get() {
            Room::Fatal => Err(Error::Fatal),
            _ => on_spare_stack(|| attempt(&Self(Cell::new(Room::Ample)))),
        }
    }

    /// Whether the walk may go this many levels down. `most` is its own limit, which is not shallow.
    #[inline(always)]
    pub fn allows(&self, depth: usize, most: usize) -> bool {
        depth <= Self::SHALLOW || (depth <= most && self.allows_deep())
    }

    /// Whether a walk that has begun may go past [`Self::SHALLOW`].
    #[inline(always)]
    pub fn allows_deep(&self) -> bool {
        self.measure(true)
    }

    /// Whether there is room for any value. Ask outside `guarded`.
    pub fn is_ample(&self) -> bool {
        self.measure(false)
    }

    #[cold]
    #[inline(never)]
    fn measure(&self, may_be_guarded: bool) -> bool {
        if self.0.get() == Room::Unknown {
            self.0.set(match bytes_left(may_be_guarded) {
                Ok(Some(..AMPLE_BYTES)) => Room::Short,
                Ok(_) => Room::Ample,
                Err(_) => Room::Fatal,
            });
        }
        self.0.get() == Room::Ample
    }

    #[inline(always)]
    pub fn has_refused(&self) -> bool {
        matches!(self.0.get(), Room::Short | Room::Fatal)
    }
}
