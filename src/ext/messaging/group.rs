//! `Preheat\Internal\ConsumerGroup`.

use ext_php_rs::types::Zval;

use super::{client, string_list, wait, with_strings};
use crate::error::Result;
use crate::ext::zend::{Array, Call, Class};
use crate::messaging::{ConsumerGroup, OnAcknowledge};
use crate::queue;

static CLASS: Class<ConsumerGroup> = Class::new("Internal\\ConsumerGroup");

pub fn register() {
    CLASS
        .declare().alias("ConsumerGroup")
        .private_constructor()
        .method("static ofStream(string $dsn, string $stream, string $group, float $takeoverAfter): Internal\\ConsumerGroup", of_stream)
        .method("static ofQueue(string $dsn, string $name, float $takeoverAfter): Internal\\ConsumerGroup", of_queue)
        .method("add(int $position, array $messages): void", add)
        .method("take(int $limit, float $wait): array", take)
        .method("keep(array $receipts): array", keep)
        .method("handBack(array $receipts, float $delay): void", hand_back)
        .method("acknowledge(array $receipts): void", acknowledge)
        .method("length(): int", |call| call.state(&CLASS)?.length())
        .register();
}

fn of_stream(call: &Call) -> Result<Zval> {
    let streams = vec![call.bytes(1)?.to_vec()];
    Ok(CLASS.instantiate(ConsumerGroup::new(
        client(call)?,
        streams,
        call.bytes(2)?,
        OnAcknowledge::KeepEntry,
        call.span(3)?,
    )))
}

fn of_queue(call: &Call) -> Result<Zval> {
    Ok(CLASS.instantiate(queue::consumer(client(call)?, call.bytes(1)?, call.span(2)?)))
}

fn add(call: &Call) -> Result<()> {
    with_strings(call, 1, |bodies| call.state(&CLASS)?.add(call.at_least(0, 0)? as usize, bodies))
}

fn take(call: &Call) -> Result<Array> {
    let deliveries = call.state(&CLASS)?.take(call.at_least(0, 1)?, wait(call, 1)?)?;
    Ok(Array::map(deliveries.iter().map(|delivery| (&delivery.receipt, string_list(&delivery.fields)))))
}

fn keep(call: &Call) -> Result<Array> {
    with_strings(call, 0, |receipts| Ok(string_list(&call.state(&CLASS)?.keep(receipts)?)))
}

fn hand_back(call: &Call) -> Result<()> {
    with_strings(call, 0, |receipts| call.state(&CLASS)?.hand_back(receipts, call.span_or_zero(1)?))
}

fn acknowledge(call: &Call) -> Result<()> {
    with_strings(call, 0, |receipts| call.state(&CLASS)?.acknowledge(receipts))
}
