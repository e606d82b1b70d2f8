//! Safe wrappers for the few system calls and instructions that the standard library lacks.

mod close_on_fork;
#[cfg(test)]
mod compare;
pub mod futex;
mod interned;
#[cfg(test)]
mod platform;
mod prefetch;
mod process;
pub mod readiness;
mod robust_list;
pub mod socket;
pub mod stack;
mod stderr;
mod time;

pub use close_on_fork::CloseOnFork;
pub use interned::{Interned, id};
pub use prefetch::{CACHE_LINE, prefetch};
pub(crate) use process::watch_process;
pub use process::{
    PerProcess, fork_count, on_exit, on_restart, random, run_exit_hooks, run_restart_hooks, spawn_helper,
};
pub use stderr::reserve_stderr;
pub use time::{monotonic, monotonic_coarse, monotonic_micros};
