//! `Preheat\Internal\Subscription`.

use std::cell::Cell;

use super::{client, string_list, wait, with_strings};
use crate::error::{Error, Result};
use crate::ext::zend::{Array, Call, Class};
use crate::messaging::Subscriber;

/// Empty while a coroutine waits in `receive`.
static CLASS: Class<Cell<Option<Subscriber>>> = Class::new("Internal\\Subscription");

pub fn register() {
    CLASS
        .declare()
        .alias("Subscription")
        .method("__construct(string $dsn, array $channels)", construct)
        .method("receive(int $limit, float $wait): array", receive)
        .method("close(): void", |call| with_subscription(call, Subscriber::close))
        .register();
}

fn construct(call: &Call) -> Result<()> {
    let channels: Vec<_> =
        with_strings(call, 1, |channels| Ok(channels.iter().map(|name| name.to_vec()).collect()))?;
    if channels.is_empty() {
        return Err(Error::invalid("name at least one channel"));
    }
    call.construct(&CLASS, Cell::new(Some(Subscriber::new(client(call)?, channels))))
}

fn receive(call: &Call) -> Result<Array> {
    let (most, wait) = (call.at_least(0, 1)? as usize, wait(call, 1)?);
    Ok(string_list(&with_subscription(call, |subscription| subscription.receive(most, wait))??))
}

fn with_subscription<R>(call: &Call, work: impl FnOnce(&mut Subscriber) -> R) -> Result<R> {
    let state = call.state(&CLASS)?;
    let mut subscription =
        state.take().ok_or_else(|| Error::invalid("another coroutine is using this subscription"))?;
    let result = work(&mut subscription);
    state.set(Some(subscription));
    Ok(result)
}
