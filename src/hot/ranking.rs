//! Keeping the highest of many scores.

#[derive(Debug, Clone, PartialEq)]
pub struct Ranked {
    pub key: Vec<u8>,
    pub score: f64,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Among {
    All,
    Hot,
}

pub(super) struct Ranking {
    limit: usize,
    kept: Vec<Ranked>,
    cutoff: f64,
}

impl Ranking {
    pub fn new(limit: usize) -> Self {
        Self { limit, kept: Vec::new(), cutoff: 0.0 }
    }

    pub fn offer(&mut self, score: f64, key: impl FnOnce() -> Vec<u8>) {
        if score >= self.cutoff {
            self.kept.push(Ranked { key: key(), score });
        }
    }

    /// Keeps memory near the limit. Apart from `offer`, so that no lock is held while it sorts.
    pub fn make_room(&mut self) {
        if self.kept.len() > self.limit.saturating_mul(2) {
            self.cut();
        }
    }

    /// Highest first; equal scores by key.
    pub fn finish(mut self) -> Vec<Ranked> {
        self.cut();
        self.kept
    }

    fn cut(&mut self) {
        self.kept.sort_unstable_by(|a, b| b.score.total_cmp(&a.score).then_with(|| a.key.cmp(&b.key)));
        self.kept.truncate(self.limit);
        self.cutoff = self.kept.last().map_or(0.0, |last| last.score);
    }
}
