//! Finds how much of the C stack is left, and refuses a nested callback when that is little.
//!
//! PHP code that calls itself takes none of that stack, but each level that passes through one of our
//! methods takes several KiB. PHP 8.2 does not watch for its end, and most coroutines have no guard page.

use std::cell::RefCell;
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;

use ext_php_rs::ffi;
use foldhash::fast::FixedState;

use super::coroutines;
use super::engine::{fiber_id, guarded};
use crate::error::{Error, Result};
use crate::os::stack;

/// The part of a stack that is kept for the innermost callback's own work, within the bounds below.
const RESERVED_SHARE: usize = 4;
const LEAST_RESERVED: usize = 32 << 10;
const MOST_RESERVED: usize = 256 << 10;
/// As large as a Fiber's or a coroutine's, by default.
const SPARE_BYTES: usize = 2 << 20;
/// At least what the first frames on a spare stack take.
const SPARE_ENTRY_BYTES: usize = 16 << 10;

unsafe extern "C" {
    fn preheat_engine_stack(bounds: *mut usize);
    fn preheat_swap_engine_stack(bounds: *mut usize);
}

/// A coroutine and a Fiber.
type StackId = (Option<i64>, usize);

/// Where the outermost callback on a stack was called.
#[derive(Clone, Copy)]
struct Outermost {
    position: usize,
    /// The engine's innermost `zend_try`. Each runtime starts a coroutine with one.
    catcher: usize,
}

impl Outermost {
    fn at(position: usize) -> Self {
        // SAFETY: the globals live as long as the thread.
        Self { position, catcher: unsafe { (*ffi::ext_php_rs_executor_globals()).bailout.addr() } }
    }
}

thread_local! {
    static OUTERMOST: RefCell<HashMap<StackId, Outermost, FixedState>> =
        const { RefCell::new(HashMap::with_hasher(FixedState::with_seed(0))) };
    /// The spare stacks in use. A hook may yield on one, so they end in any order.
    static SPARES: RefCell<Vec<Range<usize>>> = const { RefCell::new(Vec::new()) };
}

/// Lasts while a callback runs. It has its stack's id if it is the outermost there.
pub struct Level(Option<StackId>);

impl Level {
    /// The outermost callback is never refused: what is used by then is the application's affair.
    #[inline(never)]
    pub fn enter() -> Result<Self> {
        let (id, position) = (running_stack(), stack::position());
        let outermost = OUTERMOST.with_borrow_mut(|all| match all.entry(id) {
            Entry::Occupied(known) => Some(*known.get()),
            Entry::Vacant(place) => {
                place.insert(Outermost::at(position));
                None
            }
        });
        let Some(outermost) = outermost else { return Ok(Self(Some(id))) };
        let bounds = bounds_around(position, outermost)?;
        let reserved = (bounds.len() / RESERVED_SHARE).clamp(LEAST_RESERVED, MOST_RESERVED);
        if bounds.contains(&position) && position - bounds.start < reserved {
            return Err(nested_too_deep(bounds));
        }
        Ok(Self(None))
    }
}

impl Drop for Level {
    fn drop(&mut self) {
        self.0.map(|id| OUTERMOST.with_borrow_mut(|all| all.remove(&id)));
    }
}

/// For the end of a request, which may leave coroutines inside a callback.
pub fn forget_stacks() {
    OUTERMOST.with_borrow_mut(HashMap::clear);
}

/// The bytes left of the running stack, if its bounds are known.
///
/// Inside `guarded`, our own `zend_try` hides the one that marks a coroutine's top, so such a stack counts as full.
pub(super) fn bytes_left(may_be_guarded: bool) -> Result<Option<usize>> {
    let (id, position) = (running_stack(), stack::position());
    if may_be_guarded && known_bounds_around(position).is_none() && coroutines::stack_size()?.is_some() {
        return Ok(Some(0));
    }
    let outermost = OUTERMOST.with_borrow(|all| all.get(&id).copied());
    let bounds = bounds_around(position, outermost.unwrap_or_else(|| Outermost::at(position)))?;
    Ok(bounds.contains(&position).then(|| position - bounds.start))
}

/// Runs `work` on a new stack. One spare stack never leads to another, or endless recursion would not end.
pub(super) fn on_spare_stack<R>(work: impl FnOnce() -> Result<R>) -> Result<R> {
    if let Some(bounds) = spare_around(stack::position()) {
        return Err(nested_too_deep(bounds));
    }
    stacker::grow(SPARE_BYTES, || {
        let end = stack::position();
        let _spare = Spare::enter(end + SPARE_ENTRY_BYTES - SPARE_BYTES..end);
        // A fatal error must not jump from this stack to the other.
        guarded(work)?
    })
}

/// Lasts while a spare stack is in use.
struct Spare {
    start: usize,
    engine_bounds: [usize; 2],
}

impl Spare {
    fn enter(bounds: Range<usize>) -> Self {
        let mut spare = Self { start: bounds.start, engine_bounds: [bounds.start, bounds.end] };
        SPARES.with_borrow_mut(|all| all.push(bounds));
        // SAFETY: it swaps two addresses, and ours are those of the running stack.
        unsafe { preheat_swap_engine_stack(spare.engine_bounds.as_mut_ptr()) };
        spare
    }
}

impl Drop for Spare {
    fn drop(&mut self) {
        // SAFETY: this undoes the first swap.
        unsafe { preheat_swap_engine_stack(self.engine_bounds.as_mut_ptr()) };
        SPARES.with_borrow_mut(|all| all.retain(|bounds| bounds.start != self.start));
    }
}

fn spare_around(position: usize) -> Option<Range<usize>> {
    SPARES.with_borrow(|all| all.iter().rfind(|bounds| bounds.contains(&position)).cloned())
}

fn running_stack() -> StackId {
    (coroutines::coroutine_id(), fiber_id())
}

fn nested_too_deep(bounds: Range<usize>) -> Error {
    let size = bounds.len().div_ceil(1024);
    Error::Recursion(format!("Loaders or other callbacks are nested too deep for a stack of {size} KiB"))
}

/// Those of a spare stack, or of one that the engine keeps track of.
fn known_bounds_around(position: usize) -> Option<Range<usize>> {
    spare_around(position).or_else(|| {
        let mut known = [0; 2];
        // SAFETY: it writes at most two addresses.
        unsafe { preheat_engine_stack(known.as_mut_ptr()) };
        Some(known[0]..known[1]).filter(|bounds| bounds.contains(&position))
    })
}

fn bounds_around(position: usize, outermost: Outermost) -> Result<Range<usize>> {
    if let Some(bounds) = known_bounds_around(position) {
        return Ok(bounds);
    }
    let Some(size) = coroutines::stack_size()? else { return Ok(stack::of_thread()) };
    // A runtime tells the size of a stack, but not its place.
    let is_on_stack = (outermost.position..outermost.position + size).contains(&outermost.catcher);
    let end = if is_on_stack { outermost.catcher } else { outermost.position };
    Ok(end.saturating_sub(size)..end)
}
