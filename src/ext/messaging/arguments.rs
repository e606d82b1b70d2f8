//! Conversions between PHP and Rust that these classes share.

use std::time::Duration;

use crate::clock::{self, Millis};
use crate::error::Result;
use crate::ext::zend::{self, Arg, kind};
use crate::queue::parse_job_id;

const LONGEST_WAIT: Millis = 60_000;

pub fn wait_limit(seconds: Arg<f64>) -> Result<Duration> {
    Ok(clock::duration(seconds.duration_or_zero()?.min(LONGEST_WAIT)))
}

/// Passes on an array of strings, among which ints count as strings.
pub fn with_strings<R>(array: Arg<kind::Array>, work: impl FnOnce(&[&[u8]]) -> Result<R>) -> Result<R> {
    let strings = zend::keys_of(array.array()?)?;
    work(&strings.iter().map(zend::bytes).collect::<Vec<_>>())
}

pub fn job_id(job: Arg<kind::Str>) -> Result<u64> {
    parse_job_id(job.bytes()?).ok_or_else(|| job.value_error("must be 16 hexadecimal digits"))
}

pub fn batch_number(number: Arg<i64>) -> Result<u32> {
    number.at_least(0)?.try_into().map_err(|_| number.value_error("must fit in 32 bits"))
}
