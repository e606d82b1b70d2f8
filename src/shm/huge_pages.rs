//! Huge pages for the parts of shared memory that hits land on.
//!
//! Each worker has page tables of its own. In a large pool they are seldom in the processor's cache, so
//! most of a hit is the walk through them, and a new worker must first fault them in.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::{io, ptr};

use crate::clock::{self, Millis};
use crate::{os, shared_struct};

pub const HUGE_PAGE: usize = 2 << 20;
/// Far from where Linux puts programs, heaps and libraries, so that it is free in other processes too.
const PREFERRED_ADDRESSES: usize = 0x2000_0000_0000;
/// From Linux 6.1. It needs no system setting, and does nothing to a page that is huge already.
const MADV_COLLAPSE: libc::c_int = 25;
/// A failure can be slow, as the kernel first tries to compact memory.
const PAUSE_AFTER_FAILURE: Millis = 60_000;

/// Where to ask for a mapping. Only one that starts on a huge page can have them.
pub fn preferred_address() -> usize {
    PREFERRED_ADDRESSES + (os::random() as usize >> 40) * HUGE_PAGE
}

shared_struct! {
    pub struct HugePages {
        paused_until: AtomicU64,
    }
}

impl HugePages {
    /// Asks for the shared memory around `address` to be one page. The first time, that is a 2 MiB copy.
    pub fn request(&self, address: usize) {
        let (start, now) =
            (ptr::without_provenance_mut(address / HUGE_PAGE * HUGE_PAGE), clock::coarse_now());
        if now >= self.paused_until.load(Relaxed)
            // SAFETY: the advice changes no contents and no access rights, wherever it falls.
            && unsafe { libc::madvise(start, HUGE_PAGE, MADV_COLLAPSE) } != 0
            && io::Error::last_os_error().kind() != io::ErrorKind::WouldBlock
        {
            self.paused_until.store(now + PAUSE_AFTER_FAILURE, Relaxed);
        }
    }
}
