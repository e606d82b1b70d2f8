//! A Rust closure as a PHP callable, for work that the engine or Swoole runs later.

use std::cell::Cell;

use ext_php_rs::types::Zval;

use super::zend::{Class, methods};
use crate::wait::Job;

pub static CLASS: Class<Cell<Option<Job>>> = Class::new("Internal\\Job");

methods! {
    __invoke() -> void => |call| call.state(&CLASS)?.take().map_or(Ok(()), |job| job());
}

pub fn callable(job: Job) -> Zval {
    CLASS.instantiate(Cell::new(Some(job)))
}
