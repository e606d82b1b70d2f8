//! The small classes on which the PHP package builds its queue and its listener.

mod batch_format;
mod dead_letters;
mod group;
mod ledger;
mod subscription;

use std::time::Duration;

use ext_php_rs::types::Zval;

use super::address;
use super::zend::{self, Array, Call};
use crate::clock::{self, Millis};
use crate::error::Result;
use crate::remote::Client;

const LONGEST_WAIT: Millis = 60_000;

pub fn register() {
    batch_format::register();
    dead_letters::register();
    group::register();
    ledger::register();
    subscription::register();
}

fn client(call: &Call) -> Result<&'static Client> {
    address::client(call, 0)?.ok_or_else(|| call.type_error(0, "string"))
}

fn wait(call: &Call, number: usize) -> Result<Duration> {
    Ok(clock::duration(call.span_or_zero(number)?.min(LONGEST_WAIT)))
}

/// Passes on an array argument of strings, among which ints count as strings.
fn with_strings<R>(call: &Call, number: usize, work: impl FnOnce(&[&[u8]]) -> Result<R>) -> Result<R> {
    let mut strings: Vec<Zval> = Vec::new();
    zend::for_each(call.array(number)?, |_, item| zend::key_of(item).map(|string| strings.push(string)))?;
    work(&strings.iter().map(zend::bytes).collect::<Vec<_>>())
}

fn string_list(strings: &[impl AsRef<[u8]>]) -> Array {
    Array::list(strings.iter().map(|string| zend::string(string.as_ref())))
}

fn job(call: &Call, number: usize) -> Result<u64> {
    crate::queue::parse_job_id(call.bytes(number)?)
        .ok_or_else(|| call.value_error(number, "must be 16 hexadecimal digits"))
}

fn batch_number(call: &Call, number: usize) -> Result<u32> {
    call.at_least(number, 0)?.try_into().map_err(|_| call.value_error(number, "must fit in 32 bits"))
}
