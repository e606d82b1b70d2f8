//! Bindings of `crate::messaging` and `crate::queue`, on which the PHP package builds its queue and its event consumer.

mod arguments;
mod batch_format;
mod consumer_group;
mod dead_letters;
mod job_ledger;
mod subscription;

pub fn register() {
    batch_format::register();
    consumer_group::register();
    dead_letters::register();
    job_ledger::register();
    subscription::register();
}
