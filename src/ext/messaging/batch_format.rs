//! `Preheat\Internal\BatchFormat`.

use ext_php_rs::types::Zval;

use super::arguments::{batch_number, job_id, string_list, with_strings};
use crate::clock::{self, FOREVER};
use crate::error::Result;
use crate::ext::zend::{self, Array, Class, IntoValue, methods};
use crate::queue::{BatchMessage, format_job_id};

static CLASS: Class<()> = Class::new("Internal\\BatchFormat");

methods! {
    #[static] encode(job: string, number: int, keys: array, force: bool, minTtl: float) -> string => encode;
    #[static] decode(message: string) -> array => decode;
}

pub fn register() {
    CLASS.declare().alias("BatchFormat").private_constructor().methods(METHODS).register();
}

fn encode(call: &args::encode) -> Result<Zval> {
    let (job, number) = (job_id(call.job())?, batch_number(call.number())?);
    let (is_forced, min_fresh) = (call.force().bool()?, call.minTtl().duration_or_zero()?);
    with_strings(call.keys(), |keys| {
        Ok(zend::string(&BatchMessage { job, number, is_forced, min_fresh, keys: keys.to_vec() }.encode()?))
    })
}

fn decode(call: &args::decode) -> Result<Array> {
    let batch = BatchMessage::decode(call.message().bytes()?)?;
    let min_ttl = if batch.min_fresh == FOREVER { f64::INFINITY } else { clock::to_seconds(batch.min_fresh) };
    Ok(Array::map([
        ("job", format_job_id(batch.job).into_value()),
        ("number", u64::from(batch.number).into_value()),
        ("keys", string_list(&batch.keys).into_value()),
        ("force", batch.is_forced.into_value()),
        ("minTtl", min_ttl.into_value()),
    ]))
}
