//! Worker copies: decoded values that one long request keeps, and lends to its PHP code.
//!
//! They are ordinary values in the request's memory. A hit checks that nobody has written into the
//! copy, and lends it to one holder at a time: while anyone holds a part, others get their own arrays.

mod clock_cache;
mod doorkeeper;
mod entry;
mod index;
mod snapshot;
mod throttle;

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use ext_php_rs::types::Zval;

use super::codec::{Decoded, Form};
use super::zend::layout::share;
use super::zend::{self, MemoryAlarm, guarded};
use crate::cache::Validator;
use crate::error::Result;
use crate::shm::HashedKey;
use clock_cache::{ClockCache, CopiesUsage};
use snapshot::Condition;
pub use throttle::OfferThrottle;

/// Copies take at most this fraction of `memory_limit`, as scripts watch `memory_get_usage()` too.
const LIMIT_SHARE: usize = 4;
/// PHP takes memory in chunks of this size, and counts those against the limit.
const CHUNK: usize = 2 << 20;

/// One thread's copies, each with its validator.
#[derive(Clone)]
pub struct Copies(Rc<RefCell<ClockCache>>);

// False from the moment that the request's copies are dropped: other extensions may still run PHP code.
thread_local!(static IS_OPEN: Cell<bool> = const { Cell::new(false) });

pub fn set_open(is_open: bool) {
    IS_OPEN.set(is_open);
}

impl Copies {
    pub fn new(byte_limit: usize) -> Self {
        Self(Rc::new(RefCell::new(ClockCache::new(byte_limit))))
    }

    /// Puts the copy of `key` in `out`, which holds nothing to release. One that is not valid is dropped.
    #[inline(always)]
    pub fn read(
        &self,
        key: HashedKey,
        is_valid: impl FnOnce(&Validator) -> bool,
        out: &mut Zval,
    ) -> Result<Option<Form>> {
        let Some(entry) = self.0.borrow().find(key) else { return Ok(None) };
        let condition = if is_valid(&entry.validator) { entry.condition() } else { Condition::Changed };
        if condition == Condition::Changed {
            self.change(|cache| cache.remove(entry));
            return Ok(None);
        }
        entry.is_referenced.set(true);
        let Decoded { value, form } = &*entry.decoded;
        // SAFETY: the caller's place holds nothing to release.
        unsafe { share(value, out) };
        if condition == Condition::Held {
            separate(out)?;
        }
        Ok(Some(*form))
    }

    /// Keeps `decoded`, which is new and plain, if its key was offered a short while ago and there is room.
    #[inline]
    pub fn offer(&self, key: HashedKey, decoded: &Decoded, validator: Validator) {
        let most_bytes = zend::memory_limit().map_or(usize::MAX, |limit| limit / LIMIT_SHARE);
        if self.0.borrow_mut().is_worth_keeping(key, most_bytes) && IS_OPEN.get() {
            self.change(|cache| cache.admit(key, decoded, validator, most_bytes));
            zend::allow_beyond_limit((self.usage().bytes + CHUNK / 2) / CHUNK * CHUNK);
        }
    }

    /// Call it at the end of a request, while its objects still exist.
    pub fn clear(&self) {
        self.change(ClockCache::clear);
    }

    /// For when a fatal error has kept [`Self::clear`] from running. The values go with the request.
    pub fn forget(&self) {
        let mut cache = self.0.borrow_mut();
        cache.clear();
        // SAFETY: the entries are listed nowhere now.
        cache.take_removed().into_iter().for_each(|entry| unsafe { entry.deallocate() });
    }

    pub fn usage(&self) -> CopiesUsage {
        self.0.borrow().usage()
    }

    /// Releasing a value can run a destructor, which can use the cache, so it waits for the borrow's end.
    #[inline(never)]
    fn change<R>(&self, change: impl FnOnce(&mut ClockCache) -> R) {
        change(&mut self.0.borrow_mut());
        let removed = self.0.borrow_mut().take_removed();
        // SAFETY: the entries are listed nowhere now.
        removed.into_iter().for_each(|entry| unsafe { entry.free() });
    }
}

#[inline(never)]
fn separate(value: &mut Zval) -> Result<()> {
    // SAFETY: the value is a copy's, which has just been found unchanged.
    guarded(|| unsafe { zend::arrays::separate(value, MemoryAlarm::get()) })?;
    zend::check_memory()
}
