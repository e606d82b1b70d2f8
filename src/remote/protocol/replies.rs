//! The outcome of each command of a batch.

use std::cell::Cell;
use std::mem;
use std::ops::Range;

use smallvec::{SmallVec, smallvec};

use super::{Reply, read_frame};
use crate::error::{Error, Result};

const LARGEST_SPARE: usize = 256 << 10;

thread_local! {
    /// The buffer of the last replies that were dropped, for the next ones to be read into.
    static SPARE: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

#[derive(Debug)]
pub struct Replies {
    bytes: Vec<u8>,
    outcomes: SmallVec<[Result<Range<usize>>; 2]>,
}

impl Replies {
    /// The reply to the command at `index`. An error reply is [`Error::Refused`], with Redis's text.
    #[inline]
    pub fn get(&self, index: usize) -> Result<Reply<'_>> {
        read_frame(self.frame(index)?)
    }

    /// The buffer that all the replies borrow from.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub(in crate::remote) fn len(&self) -> usize {
        self.outcomes.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = Result<Reply<'_>>> {
        (0..self.len()).map(|index| self.get(index))
    }

    /// The first failure, if there is any.
    pub fn check(&self) -> Result<()> {
        self.iter().try_for_each(|reply| reply.map(drop))
    }

    pub(in crate::remote) fn failed(count: usize, error: Error) -> Self {
        Self { bytes: Vec::new(), outcomes: smallvec![Err(error); count] }
    }

    pub(in crate::remote) fn buffer() -> Vec<u8> {
        SPARE.try_with(Cell::take).unwrap_or_default()
    }

    /// Appends `bytes`, without a copy if they are the first, and returns where they start.
    pub(in crate::remote) fn adopt(&mut self, bytes: Vec<u8>) -> usize {
        let start = self.bytes.len();
        if start == 0 {
            self.bytes = bytes;
        } else {
            self.bytes.extend_from_slice(&bytes);
        }
        start
    }

    pub(in crate::remote) fn set(&mut self, index: usize, outcome: Result<Range<usize>>) {
        self.outcomes[index] = outcome;
    }

    pub(in crate::remote) fn set_copy(&mut self, index: usize, frame: Result<&[u8]>) {
        self.outcomes[index] = frame.map(|frame| {
            self.bytes.extend_from_slice(frame);
            self.bytes.len() - frame.len()..self.bytes.len()
        });
    }

    #[inline]
    pub(in crate::remote) fn frame(&self, index: usize) -> Result<&[u8]> {
        self.outcomes[index].clone().map(|range| &self.bytes[range])
    }
}

impl Drop for Replies {
    fn drop(&mut self) {
        if (1..=LARGEST_SPARE).contains(&self.bytes.capacity()) {
            self.bytes.clear();
            // A thread that is ending has no use for a spare.
            let _ = SPARE.try_with(|spare| spare.set(mem::take(&mut self.bytes)));
        }
    }
}
