//! Where an address's routes come from: the address itself, or Sentinel or the cluster.

mod cluster;
mod discovery;
mod sentinel;

use self::discovery::Discovery;
use super::address::TopologyKind;
use super::link::{Nodes, Role};
use super::routes::ring::Ring;
use super::routes::{Router, Routes};
use crate::error::Result;

pub fn router(nodes: &'static Nodes) -> Result<Box<dyn Router>> {
    let address = nodes.address();
    let role = if let TopologyKind::Sentinel { .. } = address.kind { Role::Sentinel } else { Role::Data };
    let listed = address.servers.iter().map(|server| nodes.get(server.clone(), role));
    let listed = listed.collect::<Result<Vec<_>>>()?;
    Ok(match &address.kind {
        TopologyKind::Single => Box::new(Routes::One(listed[0])),
        TopologyKind::Ring { names } => Box::new(Routes::Ring(Box::leak(Box::new(Ring::new(names, listed))))),
        _ => Box::new(Discovery::new(nodes.segment, address, listed)?),
    })
}
