//! One connection, from the first packet to the end of authentication. No step waits.

use std::io;
use std::net::SocketAddr;
use std::os::fd::RawFd;
use std::time::{Duration, Instant};

use super::stream::Stream;
use crate::os::readiness::Interest;
use crate::os::socket::Socket;
use crate::remote::protocol::{Framer, error_text};
use crate::remote::{Batch, Script};

pub struct Connection {
    pub stream: Stream,
    /// Scripts that the server has been sent in full on this connection.
    pub known_scripts: Vec<&'static Script>,
    /// `None` once the connection is open.
    handshake: Option<Box<Handshake>>,
}

/// The steps before a connection is open: TCP, TLS, and the setup commands `AUTH` and `SELECT`.
///
/// Nothing is pipelined behind those: after a failed `SELECT` it would run in the wrong database.
struct Handshake {
    /// The host's other addresses, last first.
    fallbacks: Vec<SocketAddr>,
    deadline: Instant,
    is_connected: bool,
    unsent: Vec<u8>,
    unanswered: usize,
    inbox: Vec<u8>,
    framer: Framer,
}

impl Connection {
    pub fn new(stream: Stream, fallbacks: Vec<SocketAddr>, setup: &Batch, deadline: Instant) -> Self {
        let handshake = Handshake {
            fallbacks,
            deadline,
            is_connected: false,
            unsent: setup.wire().to_vec(),
            unanswered: setup.len(),
            inbox: Vec::new(),
            framer: Framer::default(),
        };
        Self { stream, known_scripts: Vec::new(), handshake: Some(Box::new(handshake)) }
    }

    /// When connecting must have ended, if it has not yet.
    pub fn connect_deadline(&self) -> Option<Instant> {
        self.handshake.as_ref().map(|handshake| handshake.deadline)
    }

    /// Goes as far as it can. Returns what to wait for, or `None` once the connection is open.
    ///
    /// From then on, a read that is asked to block does so for at most `timeout`.
    #[inline]
    pub fn open(&mut self, timeout: Duration) -> io::Result<Option<(RawFd, Interest)>> {
        let Some(handshake) = &mut self.handshake else { return Ok(None) };
        let awaited = handshake.advance(&mut self.stream)?;
        if awaited.is_none() {
            self.stream.socket.allow_blocking(timeout)?;
            self.handshake = None;
        }
        Ok(awaited)
    }

    /// Whether an idle connection has been neither closed nor written to by the server.
    pub fn is_usable(&mut self) -> bool {
        let mut stray = Vec::new();
        loop {
            match self.stream.read(&mut stray, false) {
                Ok(true) if stray.is_empty() => {}
                outcome => return matches!(outcome, Ok(false)),
            }
        }
    }
}

impl Handshake {
    fn advance(&mut self, stream: &mut Stream) -> io::Result<Option<(RawFd, Interest)>> {
        while !self.is_connected {
            match stream.socket.is_connected() {
                Ok(true) => self.is_connected = true,
                Ok(false) => return Ok(Some(stream.interest(true))),
                Err(error) => stream.socket = connect(&mut self.fallbacks, error)?,
            }
        }
        loop {
            let sent = stream.write(if stream.is_handshaking() { &[] } else { &self.unsent })?;
            self.unsent.drain(..sent);
            while self.unanswered > 0
                && let Some(frame) = self.framer.next_frame(&self.inbox)?
            {
                if let Some(text) = error_text(&self.inbox[frame]) {
                    return Err(io::Error::new(io::ErrorKind::PermissionDenied, without_arguments(text)));
                }
                self.unanswered -= 1;
            }
            if self.unanswered == 0 && !stream.is_handshaking() {
                return Ok(None);
            }
            if !stream.read(&mut self.inbox, false)? {
                return Ok(Some(stream.interest(!self.unsent.is_empty() && !stream.is_handshaking())));
            }
        }
    }
}

/// Starts to connect to the next of `addresses` that does not fail at once.
pub fn connect(addresses: &mut Vec<SocketAddr>, mut last_error: io::Error) -> io::Result<Socket> {
    while let Some(address) = addresses.pop() {
        match Socket::tcp(address) {
            Ok(socket) => return Ok(socket),
            Err(error) => last_error = error,
        }
    }
    Err(last_error)
}

pub fn timed_out(while_connecting: bool) -> io::Error {
    let text = if while_connecting { "timed out while connecting" } else { "timed out waiting for a reply" };
    io::Error::new(io::ErrorKind::TimedOut, text)
}

/// A server that does not know `AUTH` repeats its arguments, in quotes.
fn without_arguments(error: &[u8]) -> String {
    let unquoted = error.split(|byte| b"'`\"".contains(byte)).next().unwrap_or_default();
    String::from_utf8_lossy(unquoted).replace(char::is_control, " ").trim_end().to_owned()
}
