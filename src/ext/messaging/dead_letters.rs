//! `Preheat\Internal\DeadLetterStream`.

use crate::clock;
use crate::error::Result;
use crate::ext::zend::{self, Array, Call, Class, IntoValue};
use crate::messaging::DeadLetterStream;

static CLASS: Class<DeadLetterStream> = Class::new("Internal\\DeadLetterStream");

pub fn register() {
    CLASS
        .declare()
        .alias("DeadLetterStream")
        .method("__construct(string $dsn, string $name, ?int $capacity = null)", construct)
        .method("add(string $message, string $reason): void", |call| {
            call.state(&CLASS)?.add(call.bytes(0)?, call.bytes(1)?)
        })
        .method("read(?string $after, int $limit): array", read)
        .method("remove(string $id): void", |call| call.state(&CLASS)?.remove(call.bytes(0)?))
        .method("count(): int", |call| call.state(&CLASS)?.count())
        .register();
}

fn construct(call: &Call) -> Result<()> {
    let capacity = call.nullable(2, |call, number| call.at_least(number, 1))?;
    call.construct(&CLASS, DeadLetterStream::new(super::client(call)?, call.bytes(1)?, capacity))
}

fn read(call: &Call) -> Result<Array> {
    let letters = call.state(&CLASS)?.read(call.nullable(0, Call::bytes)?, call.at_least(1, 1)?)?;
    Ok(Array::map(letters.iter().map(|letter| {
        let fields = [
            ("message", zend::string(&letter.body)),
            ("reason", zend::string(&letter.reason)),
            ("at", clock::to_seconds(letter.at).into_value()),
        ];
        (&letter.id, Array::map(fields))
    })))
}
