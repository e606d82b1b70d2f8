//! Which node holds a key. No I/O.

pub mod ring;
pub mod slot;

use std::sync::Arc;
use std::time::Instant;

use self::ring::Ring;
use super::Node;
use crate::error::Result;

/// Where an address's routes come from. The defaults are for routes that never change.
pub trait Router: Sync {
    /// Refreshes them first if that is due.
    fn routes(&self, deadline: Instant) -> Result<Routes>;

    /// With no I/O.
    fn known_routes(&self) -> Option<Routes>;

    /// Asks the servers now.
    fn refresh(&self, deadline: Instant) -> Result<Routes> {
        self.routes(deadline)
    }

    /// Has the routes refreshed before they are next used, unless they were a moment ago.
    fn request_refresh(&self) {}

    /// Has the routes refreshed before they are next used, however recently they were.
    fn force_refresh(&self) {}
}

/// The routes as this process believes them to be at one moment.
#[derive(Clone)]
pub enum Routes {
    One(Node),
    Ring(&'static Ring),
    Discovered(Arc<NodeMap>),
}

/// What Sentinel or a cluster said of its nodes.
#[derive(Default)]
pub struct NodeMap {
    pub primaries: Vec<Node>,
    /// Each slot's position in `primaries`. Empty under Sentinel.
    pub owners: Vec<u16>,
    /// A cluster's primaries and replicas, to ask for the next map if no seed answers.
    pub members: Vec<Node>,
}

impl Router for Routes {
    fn routes(&self, _: Instant) -> Result<Routes> {
        Ok(self.clone())
    }

    fn known_routes(&self) -> Option<Routes> {
        Some(self.clone())
    }
}

impl Routes {
    #[inline]
    pub fn node_for(&self, key: &[u8]) -> Node {
        match self {
            Self::One(node) => *node,
            Self::Ring(ring) => ring.nodes[ring.position_of(key)],
            Self::Discovered(map) if map.owners.is_empty() => map.primaries[0],
            Self::Discovered(map) => map.primaries[usize::from(map.owners[usize::from(slot::of(key))])],
        }
    }

    /// Whether a key can move to another node.
    pub fn can_change(&self) -> bool {
        matches!(self, Self::Discovered(_))
    }

    pub fn primaries(&self) -> &[Node] {
        match self {
            Self::One(node) => std::slice::from_ref(node),
            Self::Ring(ring) => &ring.nodes,
            Self::Discovered(map) => &map.primaries,
        }
    }
}
