//! What is known about keys whether or not they have an entry: writes, waiters, and whose turn it is.
//!
//! Many keys share a stripe. That costs a refused fill or an early wake-up, and never a wrong value.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicU32, AtomicU64};
use std::time::Duration;

use crate::clock::Millis;
use crate::error::Result;
use crate::os::futex;
use crate::{shared_struct, wait};

/// Set in `signals` while somebody sleeps on it, so that other writes make no system call.
const AWAITED: u32 = 1;
const TAG_BITS: u32 = 20;
const TAG: u64 = (1 << TAG_BITS) - 1;

/// A moment in the life of a key.
#[derive(Debug, Clone, Copy)]
pub struct Changes {
    pub(super) writes: u32,
    pub(super) signals: u32,
    /// The last serial number that the key's shard had given out.
    pub(super) serial: u64,
}

/// Equal unless the key, or another of its stripe, was written, invalidated, filled or woken in between.
impl PartialEq for Changes {
    fn eq(&self, other: &Self) -> bool {
        (self.writes, self.signals) == (other.writes, other.signals)
    }
}

shared_struct! {
    pub struct Stripe {
        writes: AtomicU32,
        signals: AtomicU32,
        /// When the current turn ends, above a tag of the key that it is for.
        turn: AtomicU64,
    }
}

impl Stripe {
    pub fn changes(&self, serial: u64) -> Changes {
        Changes { writes: self.writes(), signals: self.signals.load(SeqCst) & !AWAITED, serial }
    }

    pub fn writes(&self) -> u32 {
        self.writes.load(SeqCst)
    }

    pub fn count_write(&self) {
        self.writes.fetch_add(1, SeqCst);
    }

    /// Ends the turn for `hash`, or whichever there is, and wakes the waiters.
    pub fn signal(&self, hash: Option<u32>) {
        let ends = |turn| turn != 0 && hash.is_none_or(|hash| turn & TAG == tag(hash));
        let _ = self.turn.fetch_update(SeqCst, Relaxed, |turn| ends(turn).then_some(0));
        let before = self.signals.update(SeqCst, Relaxed, |signals| (signals | AWAITED).wrapping_add(1));
        if before & AWAITED != 0 {
            futex::wake_all(&self.signals);
        }
    }

    pub fn wait(&'static self, seen: Changes, limit: Duration) -> Result<()> {
        if self.signals.fetch_or(AWAITED, SeqCst) & !AWAITED != seen.signals {
            return Ok(());
        }
        wait::for_change(&self.signals, seen.signals | AWAITED, limit)
    }

    pub fn take_turn(&self, hash: u32, now: Millis, until: Millis) -> bool {
        let mine = until.min(u64::MAX >> TAG_BITS) << TAG_BITS | tag(hash);
        let taken = self.turn.fetch_update(SeqCst, SeqCst, |turn| (turn >> TAG_BITS <= now).then_some(mine));
        // Nobody waits for another key's turn: its holder could be the caller itself.
        taken.err().is_none_or(|turn| turn & TAG != tag(hash))
    }
}

fn tag(hash: u32) -> u64 {
    u64::from(hash) & TAG
}
