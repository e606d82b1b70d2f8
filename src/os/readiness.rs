//! Waiting for file descriptors.

use std::io;
use std::os::fd::{AsRawFd, FromRawFd, OwnedFd, RawFd};
use std::time::Duration;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Interest {
    Read,
    ReadOrWrite,
}

/// Blocks the thread until one of `watched` is ready, for at most `limit`. May return early.
pub fn wait(watched: &[(RawFd, Interest)], limit: Duration) {
    let entry = |&(fd, interest)| {
        let events = if interest == Interest::Read { libc::POLLIN } else { libc::POLLIN | libc::POLLOUT };
        libc::pollfd { fd, events, revents: 0 }
    };
    let mut entries: smallvec::SmallVec<[_; 8]> = watched.iter().map(entry).collect();
    let limit = libc::timespec { tv_sec: limit.as_secs() as _, tv_nsec: limit.subsec_nanos().into() };
    // SAFETY: the kernel touches only the entries and the limit.
    unsafe { libc::ppoll(entries.as_mut_ptr(), entries.len() as _, &limit, std::ptr::null()) };
}

/// One descriptor that is readable when any of `watched` is ready.
pub fn combine(watched: &[(RawFd, Interest)]) -> io::Result<OwnedFd> {
    // SAFETY: the descriptor is new, so nothing else owns it.
    let set = unsafe { OwnedFd::from_raw_fd(checked(libc::epoll_create1(libc::EPOLL_CLOEXEC))?) };
    for &(fd, interest) in watched {
        let events = if interest == Interest::Read { libc::EPOLLIN } else { libc::EPOLLIN | libc::EPOLLOUT };
        let mut event = libc::epoll_event { events: events as u32, u64: 0 };
        // SAFETY: the kernel only reads the event.
        checked(unsafe { libc::epoll_ctl(set.as_raw_fd(), libc::EPOLL_CTL_ADD, fd, &mut event) })?;
    }
    Ok(set)
}

/// A descriptor that becomes readable, for good, when any thread signals it.
pub struct EventFd(OwnedFd);

impl EventFd {
    pub fn new() -> io::Result<Self> {
        // SAFETY: the descriptor is new, so nothing else owns it.
        unsafe {
            let fd = checked(libc::eventfd(0, libc::EFD_CLOEXEC | libc::EFD_NONBLOCK))?;
            Ok(Self(OwnedFd::from_raw_fd(fd)))
        }
    }

    pub fn signal(&self) {
        // SAFETY: the descriptor is ours, and the call takes no pointer.
        unsafe { libc::eventfd_write(self.fd(), 1) };
    }

    pub fn fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }
}

fn checked(result: libc::c_int) -> io::Result<libc::c_int> {
    if result < 0 { Err(io::Error::last_os_error()) } else { Ok(result) }
}
