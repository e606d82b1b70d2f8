//! `Preheat\Internal\BatchFormat`.

use ext_php_rs::types::Zval;

use super::{batch_number, job, string_list, with_strings};
use crate::clock::{self, FOREVER};
use crate::error::Result;
use crate::ext::zend::{self, Array, Call, Class, IntoValue};
use crate::queue::{BatchMessage, format_job_id};

static CLASS: Class<()> = Class::new("Internal\\BatchFormat");

pub fn register() {
    CLASS
        .declare()
        .alias("BatchFormat")
        .private_constructor()
        .method(
            "static encode(string $job, int $number, array $keys, bool $force, float $minTtl): string",
            encode,
        )
        .method("static decode(string $message): array", decode)
        .register();
}

fn encode(call: &Call) -> Result<Zval> {
    let (job, number) = (job(call, 0)?, batch_number(call, 1)?);
    let (is_forced, min_fresh) = (call.bool(3)?, call.span_or_zero(4)?);
    with_strings(call, 2, |keys| {
        Ok(zend::string(&BatchMessage { job, number, is_forced, min_fresh, keys: keys.to_vec() }.encode()?))
    })
}

fn decode(call: &Call) -> Result<Array> {
    let BatchMessage { job, number, is_forced, min_fresh, keys } = BatchMessage::decode(call.bytes(0)?)?;
    let min_ttl = if min_fresh == FOREVER { f64::INFINITY } else { clock::to_seconds(min_fresh) };
    Ok(Array::map([
        ("job", format_job_id(job).into_value()),
        ("number", u64::from(number).into_value()),
        ("keys", string_list(&keys).into_value()),
        ("force", is_forced.into_value()),
        ("minTtl", min_ttl.into_value()),
    ]))
}
