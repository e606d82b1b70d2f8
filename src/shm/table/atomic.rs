//! The atomics of the lock-free protocol. The loom model in `tests/protocol` puts its own in their place.

pub use std::sync::atomic::{AtomicU64, Ordering, fence};
