//! A Rust closure as a PHP callable, for work that the engine or Swoole runs later.

use std::cell::Cell;

use ext_php_rs::types::Zval;

use super::zend::{Call, Class};
use crate::wait::Job;

static CLASS: Class<Cell<Option<Job>>> = Class::new("Internal\\Job");

pub fn register() {
    let invoke = |call: &Call| call.state(&CLASS)?.take().map_or(Ok(()), |job| job());
    CLASS.declare().alias("Job").private_constructor().method("__invoke(): void", invoke).register();
}

pub fn callable(job: Job) -> Zval {
    CLASS.instantiate(Cell::new(Some(job)))
}
