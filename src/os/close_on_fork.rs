//! Sockets that a forked child must not keep open.

use std::os::fd::RawFd;
use std::sync::Once;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::SeqCst;

const FREE: RawFd = -1;
static DESCRIPTORS: [AtomicI32; 1024] = [const { AtomicI32::new(FREE) }; 1024];

/// While it lives, forked children close their copy of a descriptor. Drop it before the socket.
///
/// Only for a socket that a helper thread owns: in a child, nothing else refers to it.
pub struct CloseOnFork(Option<&'static AtomicI32>);

impl CloseOnFork {
    pub fn new(descriptor: RawFd) -> Self {
        extern "C" fn close_all() {
            for slot in DESCRIPTORS.iter().filter(|slot| slot.load(SeqCst) != FREE) {
                // SAFETY: the thread that owned the descriptor does not exist in this process.
                unsafe { libc::close(slot.swap(FREE, SeqCst)) };
            }
        }
        static WATCHING: Once = Once::new();
        // SAFETY: the library is never unloaded, and `close_all` is async-signal-safe.
        WATCHING.call_once(|| _ = unsafe { libc::pthread_atfork(None, None, Some(close_all)) });
        Self(DESCRIPTORS.iter().find(|slot| slot.compare_exchange(FREE, descriptor, SeqCst, SeqCst).is_ok()))
    }
}

impl Drop for CloseOnFork {
    fn drop(&mut self) {
        self.0.inspect(|slot| slot.store(FREE, SeqCst));
    }
}
