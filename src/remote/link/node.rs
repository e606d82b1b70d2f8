//! The servers of an address, each with its idle connections and its breaker.

use std::hash::{Hash, Hasher};
use std::net::IpAddr;
use std::os::fd::RawFd;
use std::time::Instant;
use std::{fmt, io, iter};

use parking_lot::Mutex;

use super::connection::Connection;
use super::dialer::{Attempt, Dialer, Role};
use super::handshake::{Step, is_refusal, timed_out};
use super::moves::{Moves, Sighting};
use crate::clock::{self, COARSE_LAG, FOREVER, Millis};
use crate::error::{Error, Result};
use crate::os::readiness::Interest;
use crate::os::{self, Interned, PerProcess};
use crate::remote::breaker::Breaker;
use crate::remote::credentials::CredentialSource;
use crate::remote::{Address, Endpoint, Options, registry};
use crate::shm::Segment;
use crate::{log, wait};

/// For the coroutines of a process. A thread blocks on one connection, so threads are their own limit.
const MOST_IDLE: usize = 16;
/// With the host's credentials, with the callback's, and without `INFO`.
const MOST_REDIALS: usize = 3;

/// All the nodes of one address that this process has met.
pub struct Nodes {
    pub segment: &'static Segment,
    dialer: Dialer,
    known: Interned<(Endpoint, Role), NodeState>,
}

impl Nodes {
    pub fn new(segment: &'static Segment, address: Address) -> Result<Self> {
        Ok(Self { segment, dialer: Dialer::new(segment, address)?, known: Interned::new() })
    }

    pub fn credentials(&self) -> Option<&CredentialSource> {
        self.dialer.credentials.as_ref()
    }

    pub fn address(&self) -> &Address {
        &self.dialer.address
    }

    pub fn get(&'static self, endpoint: Endpoint, role: Role) -> Result<Node> {
        let state = self.known.get((endpoint.clone(), role), || {
            let breaker = registry::breaker(self.segment, self.address(), &endpoint);
            let moves = || self.segment.region_or_private("moves", endpoint.to_string().as_bytes());
            let moves = self.can_move(&endpoint).then(moves);
            Ok(NodeState { nodes: self, endpoint, role, breaker, moves, pool: PerProcess::new() })
        });
        state.map(Node)
    }

    /// Sentinel or the cluster reports the moves of a node that it names by its IP address.
    fn can_move(&self, endpoint: &Endpoint) -> bool {
        let address = self.address();
        address.options().move_bound > 0
            && (address.servers.contains(endpoint) || endpoint.host().parse::<IpAddr>().is_err())
    }
}

/// Two nodes are equal if they are the same server.
#[derive(Clone, Copy)]
pub struct Node(&'static NodeState);

struct NodeState {
    nodes: &'static Nodes,
    endpoint: Endpoint,
    role: Role,
    breaker: &'static Breaker,
    /// `None` if moves are not looked for.
    moves: Option<&'static Moves>,
    pool: PerProcess<Mutex<Pool>>,
}

#[derive(Default)]
struct Pool {
    idle: Vec<Connection>,
    /// How often it has been emptied.
    generation: u64,
}

impl Node {
    pub(in crate::remote) fn endpoint(self) -> &'static Endpoint {
        &self.0.endpoint
    }

    /// The node that this one named in a reply. An empty host means its own.
    pub(in crate::remote) fn peer(self, host: &[u8], port: i64) -> Result<Self> {
        let host = if host.is_empty() { Some(self.endpoint().host()) } else { str::from_utf8(host).ok() };
        let endpoint = host.zip(u16::try_from(port).ok()).and_then(|(host, port)| Endpoint::tcp(host, port));
        let unusable = || Error::Refused(format!("Redis at {self} names a node with no usable address"));
        self.0.nodes.get(endpoint.ok_or_else(unusable)?, Role::Data)
    }

    pub(super) fn options(self) -> &'static Options {
        self.0.nodes.address().options()
    }

    /// Starts to connect. [`Self::advance`] does the rest.
    pub(super) fn dial(self, deadline: Instant) -> Result<Connection> {
        self.dial_or(deadline, |_| ())
    }

    /// Goes on connecting as far as it can. Returns what to wait for, or `None` once the connection is open.
    ///
    /// From then on, a read that is asked to block does so for at most the address's timeout.
    #[inline]
    pub(super) fn advance(self, connection: &mut Connection) -> io::Result<Option<(RawFd, Interest)>> {
        let Some(handshake) = &mut connection.handshake else { return Ok(None) };
        let awaited = handshake.advance(&mut connection.stream)?;
        if awaited.is_none() {
            self.finish_connecting(connection)?;
        }
        Ok(awaited)
    }

    /// Learns from a connection's failure. True if the next handshake will differ, and so may succeed.
    pub(super) fn should_redial(self, connection: &Connection, cause: &io::Error) -> bool {
        match connection.handshake.as_ref().and_then(|handshake| handshake.step()) {
            Some(Step::Auth) if is_refusal(cause) => {
                let judged = self.0.nodes.credentials().zip(connection.login.as_ref());
                judged.is_some_and(|(source, login)| source.record_refusal(login))
            }
            Some(Step::Info) if !is_refusal(cause) && cause.kind() != io::ErrorKind::TimedOut => {
                self.0.moves.inspect(|moves| moves.stop_asking(clock::now())).is_some()
            }
            _ => false,
        }
    }

    /// Waits until a connection is open. `if_unresolved` is told when a look-up began that failed.
    pub(super) fn connect(self, if_unresolved: impl Fn(Millis)) -> Result<Connection> {
        let deadline = Instant::now() + self.options().connect_timeout.min(self.options().timeout);
        let (mut connection, mut redials) = (self.dial_or(deadline, &if_unresolved)?, 0);
        loop {
            match (self.advance(&mut connection), deadline.checked_duration_since(Instant::now())) {
                (Ok(None), _) => return Ok(connection),
                (Ok(Some(awaited)), Some(left)) => wait::for_sockets(&[awaited], left)?,
                (Ok(Some(_)), None) => return Err(self.error(&timed_out(true))),
                (Err(cause), _) if self.should_redial(&connection, &cause) && redials < MOST_REDIALS => {
                    (connection, redials) = (self.dial_or(deadline, &if_unresolved)?, redials + 1);
                }
                (Err(cause), _) => return Err(self.error(&cause)),
            }
        }
    }

    /// Until when a connection may be used. Asking keeps that time ahead, for as long as nothing moves.
    #[inline]
    pub(super) fn expiry(self, sighting: Sighting, now: Millis) -> Millis {
        let Some(moves) = self.0.moves else { return FOREVER };
        let Some(last_seen) = moves.last_seen(sighting) else { return 0 };
        let (bound, expiry) = (self.options().move_bound, last_seen + self.options().move_bound);
        if let Some(version) = sighting.version
            && now < expiry
            && moves.claim_check(last_seen, now, bound)
        {
            self.start_check(moves, version);
        }
        expiry
    }

    pub(super) fn has_moved(self, sighting: Sighting) -> bool {
        self.0.moves.is_some_and(|moves| moves.has_moved(sighting))
    }

    /// Closes those that have expired.
    pub(super) fn take_idle(self) -> Option<Connection> {
        let now = clock::coarse_now();
        iter::from_fn(|| self.0.pool.get().lock().idle.pop())
            .find(|connection| now + COARSE_LAG < self.expiry(connection.sighting, now))
    }

    pub(super) fn put_idle(self, connection: Connection) {
        let mut pool = self.0.pool.get().lock();
        let has_room = pool.idle.len() < MOST_IDLE || wait::coroutine_id().is_none();
        if has_room && connection.generation == pool.generation {
            pool.idle.push(connection);
        }
    }

    /// Whatever broke one connection has most likely broken the others. Those in use close after their call.
    pub(in crate::remote) fn close_idle(self) {
        let mut pool = self.0.pool.get().lock();
        pool.idle.clear();
        pool.generation += 1;
    }

    /// Whether this process has a connection of which only its age says where it leads.
    pub(in crate::remote) fn has_unidentified_connection(self) -> bool {
        self.0.moves.is_some() && self.0.pool.get().lock().idle.iter().any(|it| it.sighting.version.is_none())
    }

    fn dial_or(self, deadline: Instant, if_unresolved: impl Fn(Millis)) -> Result<Connection> {
        let NodeState { nodes: Nodes { dialer, .. }, endpoint, role, moves, pool, .. } = self.0;
        let login = dialer.login(endpoint, *role, deadline)?;
        let (began, generation) = (clock::now(), pool.get().lock().generation);
        let deadline = deadline.min(Instant::now() + self.options().connect_timeout);
        let addresses = dialer.look_up(endpoint, deadline).inspect_err(|_| if_unresolved(began))?;
        let asks_info = moves.is_some_and(|moves| moves.may_ask(began));
        let attempt = Attempt { role: *role, addresses, login, asks_info, began, deadline };
        Ok(Connection { generation, ..dialer.dial(endpoint, attempt)? })
    }

    #[cold]
    fn finish_connecting(self, connection: &mut Connection) -> io::Result<()> {
        if let Some((source, login)) = self.0.nodes.credentials().zip(connection.login.take()) {
            source.record_success(&login);
        }
        if let Some((moves, server)) = self.0.moves.zip(connection.handshake.take().and_then(|it| it.server))
        {
            connection.sighting = moves.record(&server, connection.sighting.at);
            // A cluster's replica is only asked for the primaries.
            if server.is_cut_off && !self.0.nodes.address().is_discovered() {
                return Err(io::Error::other("it is a replica that has lost its primary"));
            }
        }
        connection.stream.socket.allow_blocking(self.options().timeout)
    }

    /// Opens a connection only to see where it leads, on a thread so that no call waits for it.
    #[cold]
    fn start_check(self, moves: &'static Moves, version: u32) {
        let warn = |cause: &dyn fmt::Display| {
            log::warn("move check", || format!("cannot check whether an address has moved: {cause}"));
        };
        // A name that gives no address has not moved, and a DNS outage must not close what works.
        let check =
            move || self.connect(|began| moves.confirm(version, began)).map(drop).inspect_err(|it| warn(it));
        if let Err(cause) = os::spawn_helper("preheat-connect", check) {
            warn(&cause);
        }
    }

    pub(super) fn check_breaker(self) -> Result<()> {
        if self.0.breaker.allows(clock::now, self.options()) {
            return Ok(());
        }
        Err(Error::Unreachable(format!("Redis at {self}: the circuit breaker is open")))
    }

    pub(super) fn is_breaker_open(self) -> bool {
        self.0.breaker.is_open()
    }

    /// Closes the breaker.
    pub fn record_success(self) {
        if self.0.breaker.succeeded() {
            log::warn("breaker closed", || format!("Redis at {self} answers again"));
        }
    }

    pub(super) fn record_failure(self, error: &Error) {
        if self.0.breaker.failed(clock::now(), self.options()) {
            log::warn("breaker opened", || {
                format!("{error}; calls to it fail at once until it answers again")
            });
        }
    }

    pub(super) fn error(self, cause: &io::Error) -> Error {
        self.0.nodes.dialer.error(self.endpoint(), cause)
    }
}

impl PartialEq for Node {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.0, other.0) || self.0.endpoint == other.0.endpoint
    }
}

impl Eq for Node {}

impl Hash for Node {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.endpoint.hash(hasher);
    }
}

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.endpoint.fmt(formatter)
    }
}

impl fmt::Debug for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}
