//! Which node holds a key, as this process believes at one moment. No I/O.

pub mod ring;
pub mod slot;

use std::sync::Arc;

use self::ring::Ring;
use super::Node;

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

    pub fn primaries(&self) -> &[Node] {
        match self {
            Self::One(node) => std::slice::from_ref(node),
            Self::Ring(ring) => &ring.nodes,
            Self::Discovered(map) => &map.primaries,
        }
    }
}
