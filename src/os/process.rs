//! State and threads that belong to one process, in a program that forks.

use std::cell::RefCell;
use std::marker::PhantomData;
use std::sync::Once;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering};
use std::{io, mem, panic, ptr, thread};

use parking_lot::Mutex;
use rand::rngs::SmallRng;
use rand::{RngCore, SeedableRng};

use super::robust_list;

static FORKS: AtomicU32 = AtomicU32::new(0);

/// Changes in a forked child. Far cheaper to read than the process id.
#[inline]
pub fn fork_count() -> u32 {
    FORKS.load(Ordering::Relaxed)
}

/// Installs the fork handlers and the exit handler. Call it before any state depends on them.
pub(crate) fn watch_process() {
    extern "C" fn forked() {
        FORKS.fetch_add(1, Ordering::Relaxed);
    }
    extern "C" fn exiting() {
        run_exit_hooks();
    }
    static WATCHING: Once = Once::new();
    // SAFETY: the library is never unloaded, and `forked` is async-signal-safe.
    WATCHING.call_once(|| unsafe {
        libc::pthread_atfork(None, None, Some(forked));
        libc::atexit(exiting);
        if cfg!(target_env = "musl") {
            robust_list::empty_in_children();
        }
    });
}

/// A value that starts anew in a forked child.
///
/// The parent's value is leaked there, not dropped: its locks may be held by threads that no
/// longer exist, and its sockets are still the parent's.
pub struct PerProcess<T> {
    current: AtomicPtr<(u32, T)>,
    shares: PhantomData<T>,
}

impl<T: Default + 'static> PerProcess<T> {
    pub const fn new() -> Self {
        Self { current: AtomicPtr::new(ptr::null_mut()), shares: PhantomData }
    }

    #[inline]
    pub fn get(&self) -> &'static T {
        let current = self.current.load(Ordering::Acquire);
        // SAFETY: a published pointer comes from a box that is never freed.
        match unsafe { current.as_ref() } {
            Some((forks, value)) if *forks == fork_count() => value,
            _ => self.replace(current),
        }
    }

    #[cold]
    fn replace(&self, outdated: *mut (u32, T)) -> &'static T {
        watch_process();
        let fresh = Box::into_raw(Box::new((fork_count(), T::default())));
        if self.current.compare_exchange(outdated, fresh, Ordering::AcqRel, Ordering::Acquire).is_err() {
            // SAFETY: another thread won, so `fresh` was never shared.
            drop(unsafe { Box::from_raw(fresh) });
        }
        self.get()
    }
}

/// Starts a thread that takes no signals, which are PHP's and Swoole's to handle.
pub fn spawn_helper<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> io::Result<thread::JoinHandle<T>> {
    // SAFETY: zeroed signal sets are valid, and the caller's mask is restored before returning.
    unsafe {
        let (mut all, mut before) = (mem::zeroed(), mem::zeroed());
        libc::sigfillset(&mut all);
        libc::pthread_sigmask(libc::SIG_SETMASK, &all, &mut before);
        let spawned = thread::Builder::new().name(name.to_owned()).spawn(work);
        libc::pthread_sigmask(libc::SIG_SETMASK, &before, ptr::null_mut());
        spawned
    }
}

type Hooks = PerProcess<Mutex<Vec<Box<dyn FnOnce() + Send>>>>;
static EXIT_HOOKS: Hooks = PerProcess::new();
static RESTART_HOOKS: Hooks = PerProcess::new();

/// Runs `hook` once, when this process ends in an orderly way or PHP is shut down. Forked children do
/// not inherit it. What it ends must come back by itself, or by [`on_restart`].
///
/// The exiting thread's thread-locals may be gone by then, so a hook should hand its work to a
/// helper thread and wait a bounded time.
pub fn on_exit(hook: impl FnOnce() + Send + 'static) {
    EXIT_HOOKS.get().lock().push(Box::new(hook));
}

/// Runs `hook` once, if PHP is shut down and then started again in this process.
pub fn on_restart(hook: impl FnOnce() + Send + 'static) {
    RESTART_HOOKS.get().lock().push(Box::new(hook));
}

pub fn run_exit_hooks() {
    run(&EXIT_HOOKS);
}

pub fn run_restart_hooks() {
    run(&RESTART_HOOKS);
}

fn run(hooks: &Hooks) {
    let hooks = mem::take(&mut *hooks.get().lock());
    for hook in hooks {
        // The panic has been printed; the other hooks must still run.
        let _ = panic::catch_unwind(panic::AssertUnwindSafe(hook));
    }
}

/// Random bits that differ between a parent and its forked child. Not for secrets.
pub fn random() -> u64 {
    thread_local!(static GENERATOR: RefCell<Option<(u32, SmallRng)>> = const { RefCell::new(None) });
    GENERATOR.with_borrow_mut(|generator| match generator {
        Some((forks, generator)) if *forks == fork_count() => generator.next_u64(),
        _ => {
            watch_process();
            generator.insert((fork_count(), SmallRng::from_os_rng())).1.next_u64()
        }
    })
}
