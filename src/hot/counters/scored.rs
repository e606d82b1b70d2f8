//! A shard's scores, which lie apart from it because their size depends on the policy.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;

use super::shard::{CLEAN, Shard};
use crate::clock::Millis;
use crate::hot::policy::Policy;
use crate::hot::score::Score;

#[derive(Clone, Copy)]
pub struct ScoredShard<'a> {
    pub policy: &'a Policy,
    pub shard: &'a Shard,
    pub scores: &'a [AtomicU64],
}

impl<'a> ScoredShard<'a> {
    pub fn score(self, slot: usize) -> Score<'a> {
        let words = Score::words_for(self.policy);
        Score { policy: self.policy, words: &self.scores[slot * words..][..words] }
    }

    /// A long outage's counts must not look like a burst: only a window's worth of them is kept.
    pub fn share_kept(self, earliest: Millis, latest: Millis) -> f64 {
        let span = if earliest == 0 { 0 } else { latest.saturating_sub(earliest) };
        (self.policy.effective_window() / span as f64).min(1.0)
    }

    pub fn has_pending(self) -> bool {
        self.shard.state.load(SeqCst) != CLEAN || self.shard.changing.load(SeqCst) != 0
    }
}
