//! Keeps a host's local entries true to Redis.
//!
//! One process on the host listens for the keys that change and invalidates their entries. An entry
//! carries the epoch in which it was read, and is true while that epoch's heartbeat is fresh. Any
//! doubt begins a new epoch, which invalidates them all at once.
//!
//! A few processes each run a `steward` thread, and one steward holds the office. It does whatever
//! can block (connecting, asking for the primaries, replaying failed writes) and runs the
//! `listener` thread, which only reads its sockets.

mod backlog;
mod handover;
mod hub;
mod link;
mod listener;
mod prefixes;
mod publish;
mod pulse;
mod replay;
mod station;
mod steward;
mod subscription;
#[cfg(test)]
mod tests;
mod watch;

pub use hub::{Mode, Status, status_of};
pub use link::best_mode;
pub use watch::{FillPermit, Watch};
