//! Where an address's routes come from: the address itself, or Sentinel or the cluster.

mod cluster;
mod discovery;
mod sentinel;

use std::time::Instant;

use self::discovery::Discovery;
use super::Node;
use super::address::TopologyKind;
use super::dispatch::Router;
use super::link::{Nodes, Role};
use super::routes::Routes;
use super::routes::ring::Ring;
use crate::error::Result;

pub enum Topology {
    /// One server or a ring.
    Fixed(Routes),
    /// Sentinel or Cluster.
    Discovered(Discovery),
}

impl Topology {
    pub fn new(nodes: &'static Nodes) -> Result<Self> {
        let address = nodes.address();
        let role = if let TopologyKind::Sentinel { .. } = address.kind { Role::Sentinel } else { Role::Data };
        let listed = address.servers.iter().map(|server| nodes.get(server.clone(), role));
        let listed = listed.collect::<Result<Vec<_>>>()?;
        Ok(match &address.kind {
            TopologyKind::Single => Self::Fixed(Routes::One(listed[0])),
            TopologyKind::Ring { names } => {
                Self::Fixed(Routes::Ring(Box::leak(Box::new(Ring::new(names, listed)))))
            }
            _ => Self::Discovered(Discovery::new(nodes.segment, address, listed)?),
        })
    }

    /// Asks the servers now.
    pub fn discover(&self, deadline: Instant) -> Result<Routes> {
        match self {
            Self::Fixed(routes) => Ok(routes.clone()),
            Self::Discovered(discovery) => discovery.refresh(deadline).map(Routes::Discovered),
        }
    }

    /// With no I/O.
    pub fn known_routes(&self) -> Option<Routes> {
        match self {
            Self::Fixed(routes) => Some(routes.clone()),
            Self::Discovered(discovery) => discovery.known().map(Routes::Discovered),
        }
    }

    /// Has the routes refreshed before they are next used, however recently they were.
    pub fn force_refresh(&self) {
        if let Self::Discovered(discovery) = self {
            discovery.force_refresh();
        }
    }
}

impl Router for Topology {
    #[inline]
    fn routes(&self, deadline: Instant) -> Result<Routes> {
        match self {
            Self::Fixed(routes) => Ok(routes.clone()),
            Self::Discovered(discovery) => discovery.map(deadline).map(Routes::Discovered),
        }
    }

    fn can_change(&self) -> bool {
        matches!(self, Self::Discovered(_))
    }

    fn request_refresh(&self) {
        if let Self::Discovered(discovery) = self {
            discovery.request_refresh();
        }
    }

    fn redirection(&self, from: Node, endpoint: &str) -> Option<Node> {
        match self {
            Self::Discovered(discovery) if discovery.address.is_cluster() => {
                let (host, port) = endpoint.rsplit_once(':')?;
                from.peer(host.as_bytes(), port.parse().ok()?).ok()
            }
            _ => None,
        }
    }
}
