//! Transport of opaque messages through Redis: consumer groups on streams, Pub/Sub, and dead letters.
//!
//! The PHP package builds its work queue and its event consumer on these. Nothing here knows what a message means.

mod consumer_group;
mod dead_letters;
mod pubsub;

pub use consumer_group::{ConsumerGroup, OnAcknowledge};
pub use dead_letters::DeadLetterStream;
pub use pubsub::Subscriber;
