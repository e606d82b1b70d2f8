//! Hot key tracking.
//!
//! `record` adds to a key's pending count in the host's [`counters`]. A helper thread, the
//! [`flusher`], folds pending counts into this host's scores and, where there is an address,
//! sends them in batches, through the [`outbox`], to the [`fleet`]'s scores in Redis.

mod counters;
mod fleet;
mod flusher;
mod outbox;
mod overflow;
mod policy;
mod ranking;
mod registry;
mod score;
mod tracker;

pub use policy::{Policy, Scoring};
pub use registry::summaries;
pub use tracker::{LONGEST_KEY, LONGEST_NAME, Tracker};

#[cfg(test)]
mod tests;
