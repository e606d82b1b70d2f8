//! Asks one sentinel for its service's primary.

use std::time::Instant;

use crate::error::{Error, Result};
use crate::remote::dispatch::{self, Destination};
use crate::remote::routes::NodeMap;
use crate::remote::{Batch, Node, Reply};

/// A sentinel may lag behind a failover, so any answer but `trusted` is checked with the node itself.
pub fn ask(sentinel: Node, service: &str, trusted: Option<Node>, deadline: Instant) -> Result<NodeMap> {
    let call = |node, args: &[&[u8]]| dispatch::run(Destination::Node(node), &Batch::keyless(args), deadline);
    let replies = call(sentinel, &[b"SENTINEL", b"GET-MASTER-ADDR-BY-NAME", service.as_bytes()]);
    let [host, port] = match replies.get(0)? {
        Reply::Nil => {
            return Err(Error::Refused(format!("the sentinel at {sentinel} does not know the service")));
        }
        endpoint => endpoint.fields()?,
    };
    let primary = sentinel.peer(host.bytes()?, port.int()?)?;
    if trusted != Some(primary) {
        match call(primary, &[b"ROLE"]).get(0).and_then(Reply::fields) {
            Ok([Reply::Bytes(b"slave")]) => {
                return Err(Error::Refused(format!("the sentinel at {sentinel} names {primary}, a replica")));
            }
            Err(error) if !error.is_backend_failure() => return Err(error),
            // A primary that is down, or an ACL without `ROLE`, does not make the sentinel wrong.
            _ => {}
        }
    }
    Ok(NodeMap { primaries: vec![primary], ..NodeMap::default() })
}
