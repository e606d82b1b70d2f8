//! One server's host and port, or its socket's path.

use std::fmt;
use std::net::Ipv6Addr;
use std::path::PathBuf;

use super::text::bad;
use crate::error::Result;

const LONGEST_HOST: usize = 253;
/// The size of `sockaddr_un`'s path, less its terminator.
const LONGEST_PATH: usize = 107;

#[derive(Debug, Clone, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Endpoint {
    Tcp { host: String, port: u16 },
    Unix(PathBuf),
}

impl Endpoint {
    /// Reads `host`, `host:port`, `[v6]` or `[v6]:port`.
    pub(super) fn parse(text: &str, default_port: u16) -> Result<Self> {
        let (host, port) = match text.rsplit_once(':') {
            Some((host, port)) if !text.ends_with(']') => (host, port.parse().ok().filter(|&port| port > 0)),
            _ => (text, Some(default_port)),
        };
        let port = port.ok_or_else(|| bad("a port is a number from 1 to 65535"))?;
        let host = match host.strip_prefix('[').and_then(|host| host.strip_suffix(']')) {
            Some(host) => host.parse::<Ipv6Addr>().is_ok().then_some(host),
            None => (!host.contains(':')).then_some(host),
        };
        host.and_then(|host| Self::tcp(host, port))
            .ok_or_else(|| bad("a host is a name, an IPv4 address, or an IPv6 address in brackets"))
    }

    pub(in crate::remote) fn tcp(host: &str, port: u16) -> Option<Self> {
        let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b".-_:".contains(&byte);
        ((1..=LONGEST_HOST).contains(&host.len()) && host.bytes().all(is_allowed))
            .then(|| Self::Tcp { host: host.to_owned(), port })
    }

    pub(super) fn unix(path: &str) -> Result<Self> {
        if path.len() > LONGEST_PATH {
            return Err(bad(format_args!("a socket's path has at most {LONGEST_PATH} bytes")));
        }
        Ok(Self::Unix(path.into()))
    }

    pub fn host(&self) -> &str {
        match self {
            Self::Tcp { host, .. } => host,
            Self::Unix(_) => "localhost",
        }
    }
}

impl fmt::Display for Endpoint {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tcp { host, port } if host.contains(':') => write!(formatter, "[{host}]:{port}"),
            Self::Tcp { host, port } => write!(formatter, "{host}:{port}"),
            Self::Unix(path) => path.display().fmt(formatter),
        }
    }
}
