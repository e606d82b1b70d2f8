//! Guards in front of a database: a Bloom filter, a rate limiter and locks.
//!
//! Each works across a fleet through Redis, or across a host through shared memory alone.

pub mod filter;
mod limiter;
pub mod lock;
pub mod name;

pub use filter::BloomFilter;
pub use limiter::RateLimiter;
pub use lock::Lock;
