//! The work queue's stored formats: the message that carries a batch, the record of a job, and the streams' names.
//!
//! It makes no decisions. The queue's logic (attempts, retries, dead letters, a job's state) is in `php/src/Queue`,
//! where it serves Redis and RabbitMQ alike.

mod batch_message;
mod job_ledger;
#[cfg(test)]
mod tests;

pub use batch_message::BatchMessage;
pub use job_ledger::{JobLedger, format_job_id, parse_job_id};

use crate::clock::Millis;
use crate::guard::name;
use crate::messaging::{ConsumerGroup, OnAcknowledge};
use crate::remote::Client;

/// A consumer of the queue's streams: one stream for each priority, the highest first.
pub fn consumer(client: &'static Client, queue: &[u8], takeover_after: Millis) -> ConsumerGroup {
    let streams = ["high", "normal", "low"].map(|priority| name::redis_key("queue", priority, queue));
    ConsumerGroup::new(client, streams.into(), b"workers", OnAcknowledge::Delete, takeover_after)
}
