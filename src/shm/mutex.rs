//! A mutex between processes that survives the death of its owner.

use std::cell::UnsafeCell;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use super::Shared;
use crate::error::{Error, Result};

/// Critical sections take microseconds, so an owner that outlasts this many waits has been stopped.
///
/// Waits are counted rather than time, which also passes when the clock is set or the whole host
/// is paused. They are short because a wake-up is lost if the waiter that gets it is killed.
const WAITS: usize = 100;
const WAIT: Duration = Duration::from_millis(20);
/// Most owners are done sooner than a sleep and a wake-up would be.
const SPINS: usize = 64;

#[repr(C)]
pub struct RobustMutex {
    inner: UnsafeCell<libc::pthread_mutex_t>,
    /// Set from the death of an owner, or its panic, until a later one has finished its repair.
    damaged: AtomicU32,
    /// Counts the times that it was taken.
    acquisitions: AtomicU64,
    /// The value of `acquisitions` when a waiter last timed out. While they are equal, others fail at once.
    stuck_acquisition: AtomicU64,
}

// SAFETY: a process-shared pthread mutex is made to be used from many threads.
unsafe impl Sync for RobustMutex {}
// SAFETY: it holds no pointer that another process follows, and `prepare` makes it usable.
unsafe impl Shared for RobustMutex {
    fn prepare(&self) {
        let mut attributes = MaybeUninit::uninit();
        // SAFETY: the attributes are initialised before use, and nobody else sees the mutex yet.
        unsafe {
            libc::pthread_mutexattr_init(attributes.as_mut_ptr());
            libc::pthread_mutexattr_setpshared(attributes.as_mut_ptr(), libc::PTHREAD_PROCESS_SHARED);
            libc::pthread_mutexattr_setrobust(attributes.as_mut_ptr(), libc::PTHREAD_MUTEX_ROBUST);
            libc::pthread_mutex_init(self.inner.get(), attributes.as_ptr());
            libc::pthread_mutexattr_destroy(attributes.as_mut_ptr());
        }
    }
}

impl RobustMutex {
    /// Locks, first running `repair` if an earlier owner left its work half done.
    ///
    /// Fails after two seconds, and from then on at once for as long as the same owner holds on.
    /// No PHP call, I/O or wait may happen while the guard lives.
    pub fn lock(&self, repair: impl FnOnce()) -> Result<RobustGuard<'_>> {
        let guard = self
            .spin_for_lock()
            .or_else(|| self.wait_for_lock())
            .ok_or_else(|| Error::SharedMemory("a stopped process holds a shared memory lock".into()))?;
        if self.damaged.load(Ordering::Relaxed) != 0 {
            repair();
            self.damaged.store(0, Ordering::Release);
        }
        Ok(guard)
    }

    fn spin_for_lock(&self) -> Option<RobustGuard<'_>> {
        (0..SPINS).find_map(|_| {
            self.try_lock().or_else(|| {
                std::hint::spin_loop();
                None
            })
        })
    }

    /// Locks if nobody alive holds it, leaving any repair to the next [`Self::lock`].
    pub fn try_lock(&self) -> Option<RobustGuard<'_>> {
        // SAFETY: the mutex was prepared when its region was made.
        self.guard(unsafe { libc::pthread_mutex_trylock(self.inner.get()) })
    }

    /// Locks the first of `mutexes` that nobody alive holds, and returns its index.
    ///
    /// A thread claims one of many slots for life by forgetting the guard: the kernel frees it when the thread dies.
    pub fn try_lock_any(mutexes: &[Self]) -> Option<(usize, RobustGuard<'_>)> {
        mutexes.iter().enumerate().find_map(|(index, mutex)| Some((index, mutex.try_lock()?)))
    }

    fn wait_for_lock(&self) -> Option<RobustGuard<'_>> {
        let acquisition = self.acquisitions.load(Ordering::Relaxed);
        let is_known_stuck = || {
            let stuck = self.stuck_acquisition.load(Ordering::Relaxed);
            stuck != 0 && stuck == self.acquisitions.load(Ordering::Relaxed)
        };
        let guard = (0..WAITS).take_while(|_| !is_known_stuck()).find_map(|_| self.wait_once());
        if guard.is_none() {
            self.stuck_acquisition.fetch_max(acquisition, Ordering::Relaxed);
        }
        guard.or_else(|| self.try_lock())
    }

    fn wait_once(&self) -> Option<RobustGuard<'_>> {
        let until = SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default() + WAIT;
        let until = libc::timespec { tv_sec: until.as_secs() as _, tv_nsec: until.subsec_nanos().into() };
        // SAFETY: as in `try_lock`; `until` outlives the call.
        self.guard(unsafe { libc::pthread_mutex_timedlock(self.inner.get(), &until) })
    }

    fn guard(&self, outcome: libc::c_int) -> Option<RobustGuard<'_>> {
        if outcome == libc::EOWNERDEAD {
            self.damaged.store(1, Ordering::SeqCst);
            // SAFETY: this thread now owns the mutex.
            unsafe { libc::pthread_mutex_consistent(self.inner.get()) };
        } else if outcome != 0 {
            return None;
        }
        self.acquisitions.store(self.acquisitions.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
        Some(RobustGuard { mutex: self, on_this_thread: PhantomData })
    }
}

pub struct RobustGuard<'a> {
    mutex: &'a RobustMutex,
    on_this_thread: PhantomData<*const ()>,
}

impl Drop for RobustGuard<'_> {
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.mutex.damaged.store(1, Ordering::Relaxed);
        }
        // SAFETY: the guard shows that this thread owns the mutex.
        unsafe { libc::pthread_mutex_unlock(self.mutex.inner.get()) };
    }
}
