//! `Preheat\Internal\Subscription`.

use std::cell::Cell;

use super::arguments::{string_list, wait_limit, with_strings};
use crate::error::{Error, Result};
use crate::ext::address::redis_client;
use crate::ext::zend::{Array, Call, Class, methods};
use crate::messaging::Subscriber;

/// Empty while a coroutine waits in `receive`.
static CLASS: Class<Cell<Option<Subscriber>>> = Class::new("Internal\\Subscription");

methods! {
    __construct(dsn: string, channels: array) => construct;
    receive(limit: int, wait: float) -> array => receive;
    close() -> void => |call| with_subscriber(call, Subscriber::close);
}

pub fn register() {
    CLASS.declare().alias("Subscription").methods(METHODS).register();
}

fn construct(call: &args::__construct) -> Result<()> {
    let channels: Vec<_> =
        with_strings(call.channels(), |channels| Ok(channels.iter().map(|name| name.to_vec()).collect()))?;
    if channels.is_empty() {
        return Err(Error::invalid("name at least one channel"));
    }
    call.construct(&CLASS, Cell::new(Some(Subscriber::new(redis_client(call.dsn())?, channels))))
}

fn receive(call: &args::receive) -> Result<Array> {
    let (limit, wait) = (call.limit().at_least(1)? as usize, wait_limit(call.wait())?);
    Ok(string_list(&with_subscriber(call, |subscriber| subscriber.receive(limit, wait))??))
}

fn with_subscriber<R>(call: &Call, work: impl FnOnce(&mut Subscriber) -> R) -> Result<R> {
    let state = call.state(&CLASS)?;
    let mut subscriber =
        state.take().ok_or_else(|| Error::invalid("another coroutine is using this subscription"))?;
    let result = work(&mut subscriber);
    state.set(Some(subscriber));
    Ok(result)
}
