//! `Preheat\Internal\DeadLetterStream`.

use crate::clock;
use crate::error::Result;
use crate::ext::redis_client;
use crate::ext::zend::{self, Arg, Array, Class, IntoValue, methods};
use crate::messaging::DeadLetterStream;

pub static CLASS: Class<DeadLetterStream> = Class::new("Internal\\DeadLetterStream");

methods! {
    __construct(dsn: string, name: string, capacity: ?int = null) => construct;
    add(message: string, reason: string) -> void
        => |call| call.state(&CLASS)?.add(call.message().bytes()?, call.reason().bytes()?);
    read(after: ?string, limit: int) -> array => read;
    remove(id: string) -> void => |call| call.state(&CLASS)?.remove(call.id().bytes()?);
    count() -> int => |call| call.state(&CLASS)?.count();
}

fn construct(call: &args::__construct) -> Result<()> {
    let capacity = call.capacity().map(|capacity| capacity.at_least(1))?;
    call.construct(&CLASS, DeadLetterStream::new(redis_client(call.dsn())?, call.name().bytes()?, capacity))
}

fn read(call: &args::read) -> Result<Array> {
    let letters = call.state(&CLASS)?.read(call.after().map(Arg::bytes)?, call.limit().at_least(1)?)?;
    Ok(Array::map(letters.iter().map(|letter| {
        let fields = [
            ("message", zend::string(&letter.body)),
            ("reason", zend::string(&letter.reason)),
            ("at", clock::to_seconds(letter.at).into_value()),
        ];
        (&letter.id, Array::map(fields))
    })))
}
