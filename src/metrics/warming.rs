//! How the warm runs of one cache have gone, and how far the latest has come.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use serde_json::{Value, json};

use crate::{clock, shared_struct};

pub const KEY_OUTCOMES: [&str; 5] = ["warmed", "absent", "skipped", "unmatched", "failed"];

/// Keys by their outcome.
type Keys = [u64; KEY_OUTCOMES.len()];

shared_struct! {
    pub(super) struct Warming {
        started: AtomicU64,
        /// Runs that reached their end with no key failed.
        succeeded: AtomicU64,
        failed: AtomicU64,
        keys: [AtomicU64; KEY_OUTCOMES.len()],
        /// Milliseconds since 1970. Zero if there was none.
        last_success: AtomicU64,
        /// The keys of the run that started last: how many it was given (zero if unknown), and has dealt with.
        expected: AtomicU64,
        done: AtomicU64,
    }
}

/// One run. It has failed if it is dropped unfinished.
pub struct WarmRun {
    warming: &'static Warming,
    number: u64,
    counted: Keys,
    has_succeeded: bool,
}

impl Warming {
    pub fn begin(&'static self, expected: usize) -> WarmRun {
        let number = self.started.fetch_add(1, Relaxed) + 1;
        self.expected.store(expected as u64, Relaxed);
        self.done.store(0, Relaxed);
        WarmRun { warming: self, number, counted: Keys::default(), has_succeeded: false }
    }

    /// For the host's snapshot. `None` before the first run.
    pub fn to_json(&self) -> Option<Value> {
        let unless_zero = |number: &AtomicU64| Some(number.load(Relaxed)).filter(|number| *number > 0);
        let keys = KEY_OUTCOMES.into_iter().zip(self.keys.iter().map(|count| count.load(Relaxed)));
        Some(json!({
            "started": unless_zero(&self.started)?,
            "succeeded": self.succeeded.load(Relaxed),
            "failed": self.failed.load(Relaxed),
            "keys": Value::from_iter(keys),
            "last_success": unless_zero(&self.last_success).map(clock::to_seconds),
            "expected": unless_zero(&self.expected),
            "done": self.done.load(Relaxed),
        }))
    }
}

impl WarmRun {
    /// `keys` are all that the run has dealt with so far.
    pub fn advance(&mut self, keys: Keys) {
        for ((total, now), before) in self.warming.keys.iter().zip(keys).zip(self.counted) {
            total.fetch_add(now - before, Relaxed);
        }
        self.counted = keys;
        if self.warming.started.load(Relaxed) == self.number {
            self.warming.done.store(keys.iter().sum(), Relaxed);
        }
    }

    pub fn finish(mut self, has_succeeded: bool) {
        self.has_succeeded = has_succeeded;
    }
}

impl Drop for WarmRun {
    fn drop(&mut self) {
        if self.has_succeeded {
            self.warming.last_success.store(clock::unix_now(), Relaxed);
        }
        if self.has_succeeded { &self.warming.succeeded } else { &self.warming.failed }.fetch_add(1, Relaxed);
    }
}
