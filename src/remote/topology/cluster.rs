//! Asks one node of a cluster who holds each slot.
//!
//! The redis crate keeps its reader of `CLUSTER SLOTS` private.

use std::net::IpAddr;
use std::time::Instant;

use crate::error::{Error, Result};
use crate::remote::dispatch::{self, Destination};
use crate::remote::routes::NodeMap;
use crate::remote::routes::slot::SLOTS;
use crate::remote::{Batch, Node, Reply, Retry};

pub fn ask(source: Node, deadline: Instant) -> Result<NodeMap> {
    let mut batch = Batch::new();
    let slots = batch.command(b"", Retry::Safe, &[b"CLUSTER", b"SLOTS"]);
    let nodes = batch.command(b"", Retry::Safe, &[b"CLUSTER", b"NODES"]);
    let replies = dispatch::run(Destination::Node(source), &batch, deadline);
    let node_in = |entry: Reply<'_>| {
        let [host, port] = entry.fields()?;
        source.peer(host.bytes().unwrap_or_default(), port.int()?)
    };

    let (mut ranges, mut map) = (Vec::new(), NodeMap::default());
    for range in replies.get(slots)?.array()? {
        let [first, last, primary] = range.fields()?;
        ranges.push((first.int()? as usize..=last.int()? as usize, node_in(primary)?));
        map.members.extend(range.array()?.skip(2).filter_map(|member| node_in(member).ok()));
    }
    if ranges.is_empty() {
        return Err(Error::Refused(format!("Redis at {source} knows of no slots")));
    }
    map.primaries.extend(ranges.iter().map(|&(_, primary)| primary));
    // An ACL may withhold the listing, which only adds primaries that are about to get slots.
    if let Ok(listing) = replies.get(nodes).and_then(Reply::bytes) {
        let by_name = map.primaries[0].endpoint().host().parse::<IpAddr>().is_err();
        let listing = String::from_utf8_lossy(listing);
        let empty = listing.lines().filter_map(|line| primary_without_slots(line, by_name));
        map.primaries.extend(empty.filter_map(|(host, port)| source.peer(host.as_bytes(), port).ok()));
    }
    for nodes in [&mut map.primaries, &mut map.members] {
        nodes.sort_by_key(|node| node.endpoint());
        nodes.dedup();
    }

    // A slot with no owner goes to the first primary, which answers why it cannot be served.
    map.owners = vec![0; SLOTS];
    for (range, primary) in ranges {
        let position = map.primaries.partition_point(|node| node.endpoint() < primary.endpoint());
        let owners = map.owners.get_mut(range);
        owners
            .ok_or_else(|| Error::Refused(format!("Redis at {source} lists impossible slots")))?
            .fill(position as u16);
    }
    Ok(map)
}

/// Reads `id ip:port@bus[,hostname] flags primary ping pong epoch link [slots...]`.
fn primary_without_slots(line: &str, by_name: bool) -> Option<(&str, i64)> {
    let fields: Vec<_> = line.split(' ').collect();
    let [_, endpoint, "master" | "myself,master", _, _, _, _, _, slots @ ..] = &fields[..] else {
        return None;
    };
    // Slots in brackets are still being imported.
    if !slots.iter().all(|slot| slot.starts_with('[')) {
        return None;
    }
    let (endpoint, rest) = endpoint.split_once('@')?;
    let (ip, port) = endpoint.rsplit_once(':')?;
    let name = rest.split(',').nth(1).filter(|name| by_name && !name.is_empty());
    Some((name.unwrap_or(ip), port.parse().ok()?))
}
