//! The way to Redis for one address.

use std::collections::HashMap;
use std::time::Instant;

use parking_lot::Mutex;

use super::address::Layout;
use super::dispatch::{self, Destination};
use super::flights::{self, Carrier};
use super::latency::Timings;
use super::link::Dialer;
use super::periodic_job::PeriodicJob;
use super::topology::{Routes, Topology, ring, slot};
use super::{
    Address, Batch, BreakerStatus, Dedicated, Items, Latency, Node, Replies, Reply, Retry, Script, items,
    registry,
};
use crate::error::{Error, Result};
use crate::os::PerProcess;
use crate::shm::Segment;
use crate::wait;

/// Keys that one `SCAN` looks at.
const SCAN_STEP: &[u8] = b"1000";

static CLIENTS: PerProcess<Mutex<HashMap<String, Vec<&'static Client>>>> = PerProcess::new();

/// Any thread may use it, and so may a forked child, which makes connections of its own.
#[derive(Clone)]
pub struct Client {
    dialer: &'static Dialer,
    router: &'static Router,
    timings: &'static Timings,
    periodic_job: &'static PeriodicJob,
}

struct Router {
    dialer: &'static Dialer,
    topology: Topology,
}

impl Carrier for Router {
    fn carry(&self, batch: &Batch) -> Replies {
        let deadline = Instant::now() + self.dialer.address.options().timeout;
        dispatch::run(Destination::ByKey(&self.topology), batch, deadline)
    }
}

impl Client {
    /// The process's client for `dsn`. This never connects.
    pub fn get(segment: &'static Segment, dsn: &str) -> Result<&'static Self> {
        let mut clients = CLIENTS.get().lock();
        let mut known = clients.get(dsn).into_iter().flatten();
        if let Some(client) = known.find(|client| std::ptr::eq(client.segment(), segment)) {
            return Ok(client);
        }
        let address = Address::parse(dsn)?;
        let timings = registry::timings(segment, &address)?;
        let periodic_job = segment.region("periodic job", address.identity())?;
        let dialer = &*Box::leak(Box::new(Dialer::new(segment, address)));
        let router = Box::leak(Box::new(Router { dialer, topology: Topology::new(dialer)? }));
        let client = Box::leak(Box::new(Self { dialer, router, timings, periodic_job }));
        clients.entry(dsn.to_owned()).or_default().push(client);
        Ok(client)
    }

    pub fn address(&self) -> &Address {
        &self.dialer.address
    }

    pub fn segment(&self) -> &'static Segment {
        self.dialer.segment
    }

    /// Whether any keys may be used together in one command.
    pub fn is_one_server(&self) -> bool {
        matches!(self.address().layout, Layout::Single | Layout::Sentinel { .. })
    }

    /// Runs each command on the node that holds its key, all nodes side by side, within one timeout.
    ///
    /// A node runs its commands in order, except those that it sends back: by a redirection, or
    /// because its scripts were flushed. Commands must not block or change the connection's state.
    pub fn run(&self, batch: &Batch) -> Replies {
        self.timed(batch, |deadline| {
            let Some(coroutine) = wait::running_coroutine() else {
                return dispatch::run(Destination::ByKey(&self.router.topology), batch, deadline);
            };
            flights::run(self.router, self.only_node(batch), batch, coroutine)
                .unwrap_or_else(|error| Replies::failed(batch.len(), error))
        })
    }

    /// A batch of one command.
    pub fn call(&self, route_key: &[u8], retry: Retry, args: &[&[u8]]) -> Replies {
        let mut batch = Batch::new();
        batch.command(route_key, retry, args);
        self.run(&batch)
    }

    /// A batch of one script, for the node that holds `keys[0]`.
    pub fn eval(&self, script: &'static Script, keys: &[&[u8]], args: &[&[u8]]) -> Replies {
        let mut batch = Batch::new();
        batch.script(script, keys, args);
        self.run(&batch)
    }

    /// Gives one reply for each item.
    pub fn run_items(&self, items: &Items) -> Replies {
        let chunks = items.chunks(|key| match &self.router.topology {
            Topology::Ring(ring) => ring.position_of(key),
            _ if self.address().is_cluster() => slot::of(key).into(),
            _ => 0,
        });
        items::spread(items, &chunks, &self.run(&items.batch(&chunks)))
    }

    /// Runs every command on `node`, whatever its key.
    pub fn run_on(&self, node: &Node, batch: &Batch) -> Replies {
        self.timed(batch, |deadline| dispatch::run(Destination::Fixed(*node), batch, deadline))
    }

    /// A key that starts with `key` and `suffix`, and lies in the same slot and on the same node.
    ///
    /// A few bytes that are not text may follow. `suffix` must hold no closing brace.
    pub fn sibling(&self, key: &[u8], suffix: impl AsRef<[u8]>) -> Vec<u8> {
        match self.address().layout {
            Layout::Cluster => slot::sibling(key, suffix.as_ref()),
            Layout::Ring { .. } => ring::sibling(key, suffix.as_ref()),
            Layout::Single | Layout::Sentinel { .. } => [key, suffix.as_ref()].concat(),
        }
    }

    /// Visits, some at a time and at least once each, all keys that start with `prefix`.
    pub fn scan(&self, prefix: &[u8], mut visit: impl FnMut(&[&[u8]]) -> Result<()>) -> Result<()> {
        let pattern: Vec<u8> = prefix.iter().flat_map(|&byte| [b'\\', byte]).chain([b'*']).collect();
        // A primary that was missed would go unnoticed, as no key leads to it.
        self.router.topology.forget();
        for node in self.primaries()? {
            let mut cursor = b"0".to_vec();
            loop {
                let mut batch = Batch::new();
                batch.command(b"", Retry::Safe, &[b"SCAN", &cursor, b"MATCH", &pattern, b"COUNT", SCAN_STEP]);
                let replies = self.run_on(&node, &batch);
                let [next, keys] = replies.get(0)?.fields()?;
                let keys = keys.array()?.map(Reply::bytes).collect::<Result<Vec<_>>>()?;
                if !keys.is_empty() {
                    visit(&keys)?;
                }
                cursor = next.bytes()?.to_vec();
                if cursor == b"0" {
                    break;
                }
            }
        }
        Ok(())
    }

    /// As the host found them within the last second or so, or as last known if nobody can say.
    pub fn primaries(&self) -> Result<Vec<Node>> {
        Ok(self.router.topology.routes(self.deadline())?.primaries().to_vec())
    }

    /// Asks Sentinel or the cluster now. A cluster's primaries include those with no slots yet.
    pub fn discover(&self) -> Result<Vec<Node>> {
        Ok(self.router.topology.discover(self.deadline())?.primaries().to_vec())
    }

    /// Makes this process's next call look for the primaries and connect anew. It does no I/O.
    pub fn forget_routes(&self) {
        self.router.topology.forget();
        self.known_primaries().into_iter().for_each(Node::close_idle);
    }

    pub fn dedicated(&self, node: &Node) -> Result<Dedicated> {
        Dedicated::open(*node)
    }

    /// For each primary that this process knows of. It does no I/O.
    pub fn breakers(&self) -> Vec<BreakerStatus> {
        self.known_primaries().into_iter().map(Node::breaker_status).collect()
    }

    /// Of all the host's calls to this address.
    pub fn latency(&self) -> Latency {
        self.timings.read()
    }

    /// Where this process now sends `key`, if it knows. It does no I/O.
    pub fn known_node_for(&self, key: &[u8]) -> Option<Node> {
        Some(self.router.topology.known_routes()?.node_for(key))
    }

    /// Sees to it that a thread of this host does the address's periodic work.
    #[inline]
    pub fn ensure_periodic_job(&self) {
        self.periodic_job.ensure_running(self);
    }

    fn known_primaries(&self) -> Vec<Node> {
        self.router.topology.known_routes().iter().flat_map(Routes::primaries).copied().collect()
    }

    fn only_node(&self, batch: &Batch) -> Option<Node> {
        let routes = self.router.topology.known_routes()?;
        let mut nodes = (0..batch.len()).map(|index| routes.node_for(batch.route_key(index)));
        nodes.next().filter(|&first| nodes.all(|node| node == first))
    }

    fn deadline(&self) -> Instant {
        Instant::now() + self.address().options().timeout
    }

    #[inline]
    fn timed(&self, batch: &Batch, run: impl FnOnce(Instant) -> Replies) -> Replies {
        if batch.is_empty() {
            return Replies::failed(0, Error::Cancelled);
        }
        self.ensure_periodic_job();
        let start = Instant::now();
        let replies = run(start + self.address().options().timeout);
        self.timings.record(start.elapsed(), batch);
        replies
    }
}
