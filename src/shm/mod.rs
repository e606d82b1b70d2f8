//! Memory shared by a host's processes, any of which can die at any instruction.

#[cfg(test)]
mod fingerprint;
mod huge_pages;
pub mod images;
mod label;
mod leader;
mod mapping;
mod mutex;
mod path;
mod segment;
pub mod table;
#[cfg(test)]
mod tests;
pub mod versioned;
pub mod words;

pub use leader::{LeaderLease, Leadership, Periodic};
pub use mutex::{RobustGuard, RobustMutex};
pub use segment::{Segment, SegmentConfig, Shared};
pub use table::{Change, Changes, EntrySize, Key, Meta, Priority, Record, Table, Usage, VersionStamp};
