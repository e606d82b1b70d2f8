//! A low `serialize_precision`, which sites set for the sake of their JSON, would round floats.

use std::cell::Cell;

use ext_php_rs::ffi;

const SHORTEST_EXACT: i64 = -1;

thread_local! {
    /// Runs overlap when an object's code suspends a Fiber or a coroutine.
    static RUNS: Cell<usize> = const { Cell::new(0) };
    static CONFIGURED: Cell<Option<i64>> = const { Cell::new(None) };
}

pub(super) fn with_exact_floats<R>(work: impl FnOnce() -> R) -> R {
    let before = replace(SHORTEST_EXACT);
    if before != SHORTEST_EXACT {
        CONFIGURED.set(Some(before));
    }
    RUNS.set(RUNS.get() + 1);
    let result = work();
    match RUNS.get() {
        0 | 1 => restore_precision(),
        runs => RUNS.set(runs - 1),
    }
    result
}

/// Also for the end of a request, in which a fatal error may have left a run suspended.
pub fn restore_precision() {
    RUNS.set(0);
    CONFIGURED.take().map(replace);
}

fn replace(precision: i64) -> i64 {
    // SAFETY: the globals belong to this thread, and live as long as it does.
    unsafe { (&raw mut (*ffi::ext_php_rs_process_globals()).serialize_precision).replace(precision) }
}
