//! Stream sockets on which each call chooses whether to block, and which never raise `SIGPIPE`.

use std::io;
use std::mem::MaybeUninit;
use std::net::SocketAddr;
use std::os::fd::{AsRawFd, RawFd};
use std::path::Path;
use std::time::Duration;

use socket2::{Domain, SockAddr, TcpKeepalive, Type};

/// The silence after which the kernel probes a peer. Shorter than the idle limit of most NATs.
const KEEPALIVE_AFTER: Duration = Duration::from_secs(30);

pub struct Socket(socket2::Socket);

impl Socket {
    /// Starts to connect. [`Self::is_connected`] tells how it went.
    pub fn tcp(address: SocketAddr) -> io::Result<Self> {
        let socket = Self::new(Domain::for_address(address))?;
        socket.0.set_tcp_nodelay(true)?;
        socket.0.set_tcp_keepalive(&TcpKeepalive::new().with_time(KEEPALIVE_AFTER))?;
        socket.connect(&address.into())
    }

    pub fn unix(path: &Path) -> io::Result<Self> {
        Self::new(Domain::UNIX)?.connect(&SockAddr::unix(path)?)
    }

    pub fn is_connected(&self) -> io::Result<bool> {
        match self.send(&[]) {
            Err(error) if error.kind() == io::ErrorKind::WouldBlock => Ok(false),
            other => other.map(|_| true),
        }
    }

    /// Lets [`Self::receive`] block when it is asked to, for at most `limit`.
    pub fn allow_blocking(&self, limit: Duration) -> io::Result<()> {
        self.0.set_read_timeout(Some(limit))?;
        self.0.set_nonblocking(false)
    }

    /// Never blocks.
    pub fn send(&self, bytes: &[u8]) -> io::Result<usize> {
        self.0.send_with_flags(bytes, libc::MSG_DONTWAIT | libc::MSG_NOSIGNAL)
    }

    /// Appends to `buffer`, within its capacity. Zero means that the peer has closed.
    pub fn receive(&self, buffer: &mut Vec<u8>, block: bool) -> io::Result<usize> {
        let count = self.receive_into(buffer.spare_capacity_mut(), block)?;
        // SAFETY: the kernel has written that much of the spare capacity.
        unsafe { buffer.set_len(buffer.len() + count) };
        Ok(count)
    }

    pub fn fd(&self) -> RawFd {
        self.0.as_raw_fd()
    }

    fn new(domain: Domain) -> io::Result<Self> {
        socket2::Socket::new(domain, Type::STREAM.nonblocking(), None).map(Self)
    }

    fn connect(self, address: &SockAddr) -> io::Result<Self> {
        match self.0.connect(address) {
            Err(error) if error.raw_os_error() != Some(libc::EINPROGRESS) => Err(error),
            _ => Ok(self),
        }
    }

    fn receive_into(&self, buffer: &mut [MaybeUninit<u8>], block: bool) -> io::Result<usize> {
        self.0.recv_with_flags(buffer, if block { 0 } else { libc::MSG_DONTWAIT })
    }
}

/// A socket as [`io::Read`].
pub struct Reader<'a> {
    pub socket: &'a Socket,
    pub block: bool,
}

impl io::Read for Reader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        // SAFETY: the layouts are the same, and `recv` writes only initialised bytes.
        let buffer = unsafe { &mut *(std::ptr::from_mut(buffer) as *mut [MaybeUninit<u8>]) };
        self.socket.receive_into(buffer, self.block)
    }
}

impl io::Write for &Socket {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.send(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::net::TcpListener;

    use super::*;

    #[test]
    fn a_tcp_socket_has_no_delay_keeps_alive_and_is_closed_on_exec() {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let Socket(socket) = Socket::tcp(listener.local_addr().unwrap()).unwrap();
        assert!(
            socket.nonblocking().unwrap() && socket.tcp_nodelay().unwrap() && socket.keepalive().unwrap()
        );
        assert_eq!(socket.tcp_keepalive_time().unwrap(), KEEPALIVE_AFTER);
        // SAFETY: the descriptor is open, and the call takes no pointer.
        assert_eq!(unsafe { libc::fcntl(socket.as_raw_fd(), libc::F_GETFD) }, libc::FD_CLOEXEC);
    }
}
