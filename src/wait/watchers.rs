//! Turns a change in a word of shared memory into an event that a coroutine can wait for.
//!
//! An event loop cannot watch a futex, so a helper thread sleeps on each awaited word and signals an
//! event for each of its waiters.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::os::fd::RawFd;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use parking_lot::Mutex;

use crate::os::readiness::EventFd;
use crate::os::{self, PerProcess, futex};

const MOST_THREADS: usize = 64;
/// Each takes a file descriptor, of which the application may have only 1,024.
const MOST_WAITERS: usize = 256;
/// How long a thread outlives waiters that have given up.
const LINGER: Duration = Duration::from_secs(1);

/// By the word's address. Each entry has a thread, and for each waiter the value that it last saw.
type Waiters = HashMap<usize, Vec<(u32, Arc<EventFd>)>>;

static WAITERS: PerProcess<Mutex<Waiters>> = PerProcess::new();

/// Dropping it ends the wait.
pub struct Waiter {
    word: &'static AtomicU32,
    event: Arc<EventFd>,
}

impl Waiter {
    /// Readable once the word has changed.
    pub fn fd(&self) -> RawFd {
        self.event.fd()
    }
}

impl Drop for Waiter {
    fn drop(&mut self) {
        if let Some(waiters) = WAITERS.get().lock().get_mut(&self.word.as_ptr().addr()) {
            waiters.retain(|(_, event)| !Arc::ptr_eq(event, &self.event));
        }
    }
}

/// `None` if there are too many waiters already.
pub fn register(word: &'static AtomicU32, seen: u32) -> Option<Waiter> {
    let mut all = WAITERS.get().lock();
    if all.values().map(Vec::len).sum::<usize>() >= MOST_WAITERS {
        return None;
    }
    let event = Arc::new(EventFd::new().ok()?);
    if word.load(Ordering::SeqCst) != seen {
        event.signal();
        return Some(Waiter { word, event });
    }
    let has_room = all.len() < MOST_THREADS;
    let waiters = match all.entry(word.as_ptr().addr()) {
        Entry::Occupied(watched) => watched.into_mut(),
        Entry::Vacant(unwatched) if has_room => {
            os::spawn_helper("preheat-wait", move || watch(word)).ok()?;
            unwatched.insert(Vec::new())
        }
        Entry::Vacant(_) => return None,
    };
    waiters.push((seen, Arc::clone(&event)));
    Some(Waiter { word, event })
}

fn watch(word: &'static AtomicU32) {
    loop {
        let mut all = WAITERS.get().lock();
        let Entry::Occupied(mut waiters) = all.entry(word.as_ptr().addr()) else { return };
        let value = word.load(Ordering::SeqCst);
        waiters.get_mut().extract_if(.., |(seen, _)| *seen != value).for_each(|(_, event)| event.signal());
        if waiters.get().is_empty() {
            waiters.remove();
            return;
        }
        drop(all);
        futex::wait(word, value, LINGER);
    }
}
