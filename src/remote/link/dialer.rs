//! Makes the nodes and the connections of one address.

use std::collections::HashMap;
use std::io;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::Instant;

use parking_lot::Mutex;
use rustls::ClientConfig;
use xxhash_rust::xxh3::xxh3_64;

use super::connection::{self, Connection, Greeting, Opening};
use super::stream::Stream;
use super::{Node, tls};
use crate::error::{Error, Result};
use crate::os::PerProcess;
use crate::os::socket::Socket;
use crate::remote::protocol::encode;
use crate::remote::{Address, Endpoint, registry};
use crate::shm::Segment;
use crate::wait;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Role {
    Data,
    Sentinel,
}

pub struct Dialer {
    pub address: Address,
    pub segment: &'static Segment,
    nodes: PerProcess<Mutex<HashMap<(Endpoint, Role), Node>>>,
    tls: PerProcess<Mutex<Option<Arc<ClientConfig>>>>,
}

impl Dialer {
    pub fn new(segment: &'static Segment, address: Address) -> Self {
        Self { address, segment, nodes: PerProcess::new(), tls: PerProcess::new() }
    }

    pub fn node(&'static self, endpoint: Endpoint, role: Role) -> Result<Node> {
        let key = (endpoint, role);
        let mut nodes = self.nodes.get().lock();
        if let Some(&node) = nodes.get(&key) {
            return Ok(node);
        }
        // An impatient or misconfigured address must not open the breaker of a sound one.
        let options = self.address.options();
        let settings = (
            (options.timeout, options.connect_timeout, options.breaker_failures, options.breaker_cool_down),
            (self.address.uses_tls, &options.tls),
        );
        let name = format!("{} {:x}", key.0, xxh3_64(format!("{settings:?}").as_bytes()));
        let node =
            Node::new(self, key.0.clone(), role, registry::breaker(self.segment, name.as_bytes(), &key.0)?);
        nodes.insert(key, node);
        Ok(node)
    }

    /// Starts to connect. Waits only for a host's name to be looked up and for TLS files to be read.
    pub(super) fn dial(&'static self, node: Node, deadline: Instant) -> Result<Connection> {
        let options = self.address.options();
        let deadline = deadline.min(Instant::now() + options.connect_timeout);
        let failed = |cause| node.trouble(&cause);
        let session = match self.address.uses_tls {
            true => Some(
                tls::session(self.tls_config(node, deadline)?, options, node.endpoint()).map_err(failed)?,
            ),
            false => None,
        };
        let mut fallbacks = Vec::new();
        let socket = match node.endpoint() {
            Endpoint::Unix(path) => Socket::unix(path),
            Endpoint::Tcp { host, port } => {
                fallbacks = match host.parse::<IpAddr>() {
                    Ok(ip) => vec![SocketAddr::new(ip, *port)],
                    Err(_) => {
                        before(deadline, node, move || Ok((&**host, *port).to_socket_addrs()?.collect()))?
                    }
                };
                fallbacks.reverse();
                connection::connect(&mut fallbacks, io::Error::other("the host has no address"))
            }
        };
        let opening =
            Opening { fallbacks, greeting: self.greeting(node.role()), deadline, timeout: options.timeout };
        Ok(Connection::new(Stream::new(socket.map_err(failed)?, session), opening))
    }

    /// Makes the next connection read the TLS files again, in case they were renewed.
    pub(super) fn forget_tls(&self) {
        *self.tls.get().lock() = None;
    }

    fn tls_config(&'static self, node: Node, deadline: Instant) -> Result<Arc<ClientConfig>> {
        let known = self.tls.get().lock().clone();
        if let Some(config) = known {
            return Ok(config);
        }
        before(deadline, node, || {
            let config = tls::configure(self.address.options())?;
            Ok(self.tls.get().lock().insert(config).clone())
        })
    }

    fn greeting(&self, role: Role) -> Greeting {
        let options = self.address.options();
        let mut greeting = Greeting::default();
        let mut add = |args: &[&[u8]]| {
            encode(args, &mut greeting.wire);
            greeting.replies += 1;
        };
        let credentials =
            if role == Role::Data { &options.credentials } else { &options.sentinel_credentials };
        match (&credentials.user, &credentials.password) {
            (Some(user), password) => add(&[b"AUTH", user, password.as_deref().unwrap_or_default()]),
            (None, Some(password)) => add(&[b"AUTH", password]),
            (None, None) => {}
        }
        if role == Role::Data && options.database != 0 {
            add(&[b"SELECT", options.database.to_string().as_bytes()]);
        }
        greeting
    }
}

/// Runs a step of connecting that can only block.
fn before<T: Send + 'static>(
    deadline: Instant,
    node: Node,
    step: impl FnOnce() -> io::Result<T> + Send + 'static,
) -> Result<T, Error> {
    let outcome = wait::offload(deadline.saturating_duration_since(Instant::now()), step)?;
    outcome.unwrap_or_else(|| Err(super::exchange::timed_out(true))).map_err(|cause| node.trouble(&cause))
}
