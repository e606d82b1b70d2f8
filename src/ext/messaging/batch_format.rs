//! `Preheat\Internal\BatchFormat`.

use ext_php_rs::types::Zval;

use super::arguments::{batch_number, job_id, with_strings};
use crate::clock;
use crate::error::Result;
use crate::ext::zend::{self, Array, Class, IntoValue, methods};
use crate::queue::{BatchMessage, format_job_id};

pub static CLASS: Class<()> = Class::new("Internal\\BatchFormat");

methods! {
    #[static] encode(job: string, number: int, keys: array, force: bool, minTtl: float) -> string => encode;
    #[static] decode(message: string) -> array => decode;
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
    Ok(Array::map([
        ("job", format_job_id(batch.job).into_value()),
        ("number", u64::from(batch.number).into_value()),
        ("keys", Array::strings(&batch.keys).into_value()),
        ("force", batch.is_forced.into_value()),
        ("minTtl", clock::to_seconds(batch.min_fresh).into_value()),
    ]))
}
