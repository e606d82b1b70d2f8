//! `Preheat\Internal\ConsumerGroup`.

use ext_php_rs::types::Zval;

use super::arguments::{wait_limit, with_strings};
use crate::error::Result;
use crate::ext::redis_client;
use crate::ext::zend::{Array, Class, methods};
use crate::messaging::{ConsumerGroup, OnAcknowledge};
use crate::queue;

pub static CLASS: Class<ConsumerGroup> = Class::new("Internal\\ConsumerGroup");

methods! {
    #[static] ofStream(dsn: string, stream: string, group: string, takeoverAfter: float) -> self => of_stream;
    #[static] ofQueue(dsn: string, name: string, takeoverAfter: float) -> self => of_queue;
    add(position: int, messages: array) -> void => add;
    take(limit: int, wait: float) -> array => take;
    keep(receipts: array) -> array => keep;
    handBack(receipts: array, delay: float) -> void => hand_back;
    acknowledge(receipts: array) -> void
        => |call| with_strings(call.receipts(), |receipts| call.state(&CLASS)?.acknowledge(receipts));
    length() -> int => |call| call.state(&CLASS)?.length();
}

fn of_stream(call: &args::ofStream) -> Result<Zval> {
    let (streams, client) = (vec![call.stream().bytes()?.to_vec()], redis_client(call.dsn())?);
    let (group, takeover_after) = (call.group().bytes()?, call.takeoverAfter().duration()?);
    Ok(CLASS.instantiate(ConsumerGroup::new(client, streams, group, OnAcknowledge::Keep, takeover_after)))
}

fn of_queue(call: &args::ofQueue) -> Result<Zval> {
    let client = redis_client(call.dsn())?;
    Ok(CLASS.instantiate(queue::consumer(client, call.name().bytes()?, call.takeoverAfter().duration()?)))
}

fn add(call: &args::add) -> Result<()> {
    with_strings(call.messages(), |bodies| {
        call.state(&CLASS)?.add(call.position().at_least(0)? as usize, bodies)
    })
}

fn take(call: &args::take) -> Result<Array> {
    let deliveries = call.state(&CLASS)?.take(call.limit().at_least(1)?, wait_limit(call.wait())?)?;
    Ok(Array::map(deliveries.iter().map(|delivery| (&delivery.receipt, Array::strings(&delivery.fields)))))
}

fn keep(call: &args::keep) -> Result<Array> {
    with_strings(call.receipts(), |receipts| Ok(Array::strings(&call.state(&CLASS)?.keep(receipts)?)))
}

fn hand_back(call: &args::handBack) -> Result<()> {
    with_strings(call.receipts(), |receipts| {
        call.state(&CLASS)?.hand_back(receipts, call.delay().duration_or_zero()?)
    })
}
