//! Bindings of `crate::messaging` and `crate::queue`, on which the PHP package builds its queue and its event consumer.

mod arguments;
mod batch_format;
mod consumer_group;
mod dead_letters;
mod job_ledger;
mod subscription;

pub fn register() {
    batch_format::CLASS.register(batch_format::METHODS).add_alias("BatchFormat");
    consumer_group::CLASS.register(consumer_group::METHODS).add_alias("ConsumerGroup");
    dead_letters::CLASS.register(dead_letters::METHODS).add_alias("DeadLetterStream");
    job_ledger::CLASS.register(job_ledger::METHODS).add_alias("JobLedger");
    subscription::CLASS.register(subscription::METHODS).add_alias("Subscription");
}
