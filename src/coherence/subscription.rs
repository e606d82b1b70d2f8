//! Links to all the primaries that answer. The keys of the others are not kept locally.

use std::hash::BuildHasher;

use xxhash_rust::xxh3::Xxh3DefaultBuilder;

use super::hub::{Coverage, Mode};
use super::link::Link;
use super::station::Station;
use crate::error::{Error, Result};
use crate::log;
use crate::remote::Node;

pub struct Subscription {
    pub links: Vec<Link>,
    pub scope: Scope,
}

#[derive(Clone)]
pub struct Scope {
    pub coverage: Coverage,
    /// The layout of the primaries that were asked.
    pub named: u64,
    /// That of those that answered, with the mode. An epoch goes on only while this stays the same.
    pub heard: u64,
    pub unheard: Vec<Node>,
}

/// Stands for a server in any process.
pub fn fingerprint(node: Node) -> u64 {
    Xxh3DefaultBuilder.hash_one(node)
}

/// Stands for a set of servers, in any order.
pub fn layout_of(nodes: impl Iterator<Item = Node>) -> u64 {
    nodes.map(fingerprint).fold(0, u64::wrapping_add)
}

impl Subscription {
    /// Covers the host's first `prefixes`. Calls `take_time` before each step that may be slow.
    pub fn open(station: &Station, nodes: &[Node], prefixes: u32, take_time: impl Fn()) -> Result<Self> {
        let open_in = |mode| Self::open_in(station, nodes, Coverage { prefixes, mode }, &take_time);
        match open_in(Mode::Tracking) {
            Err(Error::Refused(cause)) => open_in(Mode::Publishing).inspect(|_| {
                log::warn("tracking", || {
                    let address = station.client.address();
                    format!(
                        "{address} refuses client tracking, so local entries live a second at most: {cause}"
                    )
                });
            }),
            outcome => outcome,
        }
    }

    fn open_in(station: &Station, nodes: &[Node], coverage: Coverage, take_time: impl Fn()) -> Result<Self> {
        let prefixes = station.hub.prefixes.disjoint(coverage.prefixes);
        let (mut links, mut unheard) = (Vec::new(), Vec::new());
        for &node in nodes {
            take_time();
            match Link::open(station.client, node, coverage.mode, &prefixes) {
                Ok(link) => links.push(link),
                Err(Error::Unreachable(cause)) if unheard.len() + 1 < nodes.len() => {
                    log::warn("unheard primary", || {
                        format!("the keys of {node} are not kept locally: {cause}")
                    });
                    unheard.push(node);
                }
                Err(error) => return Err(error),
            }
        }
        let named = layout_of(nodes.iter().copied());
        let heard = layout_of(links.iter().map(Link::node)) ^ coverage.mode as u64;
        Ok(Self { links, scope: Scope { coverage, named, heard, unheard } })
    }
}

impl Scope {
    /// Tries the primaries that did not answer before.
    pub fn could_grow(&self, station: &Station) -> bool {
        let prefixes = || station.hub.prefixes.disjoint(self.coverage.prefixes);
        self.unheard
            .iter()
            .any(|&node| Link::open(station.client, node, self.coverage.mode, &prefixes()).is_ok())
    }
}
