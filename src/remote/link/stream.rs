//! Bytes in and out of a socket, through TLS if there is any.
//!
//! Dropping a stream closes its descriptor and sends nothing, so a forked child that drops one
//! does no harm to its parent.

use std::io::{self, BufRead, Write};
use std::os::fd::RawFd;

use rustls::ClientConnection;

use crate::os::readiness::Interest;
use crate::os::socket::{Reader, Socket};

/// Room for one read. A buffer doubles as it grows, so large replies get larger reads.
const READ_ROOM: usize = 16 << 10;

pub struct Stream {
    pub socket: Socket,
    tls: Option<Box<ClientConnection>>,
}

impl Stream {
    pub fn new(socket: Socket, tls: Option<ClientConnection>) -> Self {
        Self { socket, tls: tls.map(Box::new) }
    }

    /// Takes as much of `bytes` as it can without waiting, and says how much.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let Some(tls) = &mut self.tls else {
            if bytes.is_empty() {
                return Ok(0);
            }
            return Ok(unless_blocked(self.socket.send(bytes))?.unwrap_or(0));
        };
        let mut taken = 0;
        loop {
            let more = tls.writer().write(&bytes[taken..])?;
            taken += more;
            let was_idle = more == 0 && !tls.wants_write();
            if !flush(tls, &self.socket)? || was_idle || taken == bytes.len() {
                return Ok(taken);
            }
        }
    }

    /// Appends what has arrived, and says whether anything had. The peer's closing is an error.
    ///
    /// With `block`, it waits up to the socket's read timeout.
    pub fn read(&mut self, inbox: &mut Vec<u8>, block: bool) -> io::Result<bool> {
        let closed = || io::Error::new(io::ErrorKind::UnexpectedEof, "the server closed the connection");
        let Some(tls) = &mut self.tls else {
            inbox.reserve(READ_ROOM);
            return match unless_blocked(self.socket.receive(inbox, block))? {
                Some(0) => Err(closed()),
                count => Ok(count.is_some()),
            };
        };
        let block = block && !tls.wants_write();
        match unless_blocked(tls.read_tls(&mut Reader { socket: &self.socket, block }))? {
            Some(0) => return Err(closed()),
            Some(_) => tls.process_new_packets().map_err(io::Error::other)?,
            None => return Ok(false),
        };
        while let Ok(chunk @ [_, ..]) = tls.reader().into_first_chunk() {
            inbox.extend_from_slice(chunk);
            let length = chunk.len();
            tls.reader().consume(length);
        }
        flush(tls, &self.socket)?;
        Ok(true)
    }

    pub fn is_handshaking(&self) -> bool {
        self.tls.as_ref().is_some_and(|tls| tls.is_handshaking())
    }

    /// What to wait for before trying again.
    pub fn interest(&self, has_more_to_write: bool) -> (RawFd, Interest) {
        let writes = has_more_to_write || self.tls.as_ref().is_some_and(|tls| tls.wants_write());
        (self.socket.fd(), if writes { Interest::ReadOrWrite } else { Interest::Read })
    }
}

/// Returns whether everything went.
fn flush(tls: &mut ClientConnection, mut socket: &Socket) -> io::Result<bool> {
    while tls.wants_write() {
        if unless_blocked(tls.write_tls(&mut socket))?.is_none() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn unless_blocked(result: io::Result<usize>) -> io::Result<Option<usize>> {
    match result {
        Err(error) if matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::Interrupted) => {
            Ok(None)
        }
        other => other.map(Some),
    }
}
