//! Which coroutine and Fiber are running.

use super::zend;
use crate::cache::Context;
use crate::wait;

pub fn current() -> Context {
    Context { coroutine: wait::coroutine_id(), fiber: zend::fiber_id() }
}
