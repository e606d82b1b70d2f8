//! Talking to Redis: addresses, the protocol, connections, routing and circuit breakers.

mod address;
mod breaker;
mod client;

mod dispatch;
mod flights;
mod items;
mod latency;
mod link;
mod periodic_job;
mod protocol;
pub mod registry;
mod topology;

pub use address::{Address, Endpoint, Options};
pub use breaker::{BreakerState, BreakerStatus};
pub use client::Client;
pub use items::Items;
pub use latency::{Latency, SlowCall};
pub use link::{Dedicated, Message, Node};
pub use periodic_job::every_second;
pub use protocol::{Batch, Elements, Replies, Reply, Retry, Script};

pub use crate::script;

#[cfg(test)]
mod tests;
