//! The listener's connections to all the primaries that answer. The keys of the others are not kept locally.

use std::hash::BuildHasher;

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::connection::{Connection, in_best_mode};
use super::host::{Coverage, Mode};
use super::process::ProcessState;
use crate::clock::{self, FOREVER, Millis};
use crate::error::{Error, Result};
use crate::log;
use crate::remote::Node;

const WARNING_INTERVAL: Millis = 3_600_000;

pub struct Connections {
    pub all: Vec<Connection>,
    pub scope: ListenerScope,
}

#[derive(Clone)]
pub struct ListenerScope {
    pub coverage: Coverage,
    /// The fingerprint of all the primaries.
    pub discovered: u64,
    /// The fingerprint of the servers that answered, and the mode. An epoch goes on only while this stays the same.
    pub connected: u64,
    pub unreachable: Vec<Node>,
    /// When a connection expires whose server does not say who it is.
    pub expiry: Millis,
}

/// Identifies a server in any process.
pub fn fingerprint(node: Node) -> u64 {
    Xxh3DefaultBuilder.hash_one(node)
}

/// Identifies a set of servers, in any order.
pub fn fingerprint_of_set(nodes: impl Iterator<Item = Node>) -> u64 {
    nodes.map(fingerprint).fold(0, u64::wrapping_add)
}

impl Connections {
    /// Covers the host's first `prefixes`. Calls `renew_lease` before each step that may be slow.
    pub fn open(
        process: &ProcessState,
        nodes: &[Node],
        prefixes: u32,
        renew_lease: impl Fn(),
    ) -> Result<Self> {
        let open_in = |mode| Self::open_in(process, nodes, Coverage { prefixes, mode }, &renew_lease);
        let prefix = process.host.prefixes.disjoint(prefixes).into_iter().next().unwrap_or_default();
        let (connections, refusal) = in_best_mode(process.client, &prefix, open_in)?;
        if let Some(cause) = refusal
            && process.host.refusal_warning.claim(clock::now(), WARNING_INTERVAL)
        {
            let address = process.client.address();
            log::warn("tracking", || {
                format!("{address} refuses client tracking, so local entries live a second at most: {cause}")
            });
        }
        Ok(connections)
    }

    fn open_in(
        process: &ProcessState,
        nodes: &[Node],
        coverage: Coverage,
        renew_lease: impl Fn(),
    ) -> Result<Self> {
        let prefixes = process.host.prefixes.disjoint(coverage.prefixes);
        let (mut all, mut unreachable) = (Vec::new(), Vec::new());
        for &node in nodes {
            renew_lease();
            match Connection::open(process.client, node, coverage.mode, &prefixes) {
                Ok(connection) => all.push(connection),
                Err(Error::Unreachable(cause)) if unreachable.len() + 1 < nodes.len() => {
                    log::warn("unreachable primary", || {
                        format!("the keys of {node} are not kept locally: {cause}")
                    });
                    unreachable.push(node);
                }
                Err(error) => return Err(error),
            }
        }
        let discovered = fingerprint_of_set(nodes.iter().copied());
        let server =
            |it: &Connection| Xxh3DefaultBuilder.hash_one((it.socket.node(), it.socket.server_version()));
        let unidentified = all.iter().filter(|it| it.socket.server_version().is_none());
        let expiry = unidentified.map(|it| it.socket.expiry()).min().unwrap_or(FOREVER);
        // In any other mode, local entries last less than that anyway.
        let is_limiting = expiry != FOREVER && coverage.mode == Mode::Tracking;
        if is_limiting && process.host.unidentified_warning.claim(clock::now(), WARNING_INTERVAL) {
            log::warn("unidentified server", || {
                let address = process.client.address();
                format!(
                    "INFO does not tell which one server {address} leads to, so connections and local entries \
                     last for move_bound at most. Allow INFO, or raise move_bound"
                )
            });
        }
        let connected = all.iter().map(server).fold(expiry, u64::wrapping_add) ^ coverage.mode as u64;
        Ok(Self { all, scope: ListenerScope { coverage, discovered, connected, unreachable, expiry } })
    }
}

impl ListenerScope {
    /// Whether its epoch ends at each `move_bound`, with local entries that last under a second anyway.
    /// So it is behind a proxy, where that is no sign of trouble.
    pub fn has_routine_epochs(&self) -> bool {
        self.expiry != FOREVER && self.coverage.mode != Mode::Tracking
    }

    /// Tries the primaries that did not answer before.
    pub fn has_recovered_server(&self, process: &ProcessState) -> bool {
        let prefixes = || process.host.prefixes.disjoint(self.coverage.prefixes);
        self.unreachable
            .iter()
            .any(|&node| Connection::open(process.client, node, self.coverage.mode, &prefixes()).is_ok())
    }
}
