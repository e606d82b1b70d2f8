//! `Preheat\Internal\Subscription`.

use std::cell::{RefCell, RefMut};

use super::arguments::{wait_limit, with_strings};
use crate::error::{Error, Result};
use crate::ext::redis_client;
use crate::ext::zend::{Array, Call, Class, methods};
use crate::messaging::Subscriber;

/// Borrowed while a coroutine waits in `receive`.
pub static CLASS: Class<RefCell<Subscriber>> = Class::new("Internal\\Subscription");

methods! {
    __construct(dsn: string, channels: array) => construct;
    receive(limit: int, wait: float) -> array => receive;
    close() -> void => |call| subscriber(call).map(|mut subscriber| subscriber.close());
}

fn construct(call: &args::__construct) -> Result<()> {
    let channels: Vec<_> =
        with_strings(call.channels(), |channels| Ok(channels.iter().map(|name| name.to_vec()).collect()))?;
    if channels.is_empty() {
        return Err(Error::invalid("name at least one channel"));
    }
    call.construct(&CLASS, RefCell::new(Subscriber::new(redis_client(call.dsn())?, channels)))
}

fn receive(call: &args::receive) -> Result<Array> {
    let (limit, wait) = (call.limit().at_least(1)? as usize, wait_limit(call.wait())?);
    Ok(Array::strings(&subscriber(call)?.receive(limit, wait)?))
}

fn subscriber(call: &Call) -> Result<RefMut<'_, Subscriber>> {
    call.state(&CLASS)?
        .try_borrow_mut()
        .map_err(|_| Error::invalid("another coroutine is using this subscription"))
}
