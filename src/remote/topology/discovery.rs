//! Keeps each process's map of a Sentinel group or a cluster up to date.
//!
//! A process refreshes its map when a call fails or is redirected. A demoted primary may go on
//! answering as if nothing had changed, so one worker on the host also refreshes every second.
//! It publishes the map's fingerprint, and the others refresh when that differs from their own.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use xxhash_rust::xxh3::Xxh3Default;

use super::{cluster, sentinel};
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::os::PerProcess;
use crate::remote::address::TopologyKind;
use crate::remote::routes::{NodeMap, Router, Routes};
use crate::remote::{Address, Node};
use crate::shm::{Periodic, Segment};
use crate::{shared_struct, wait};

const CHECK_EVERY: Millis = 1_000;
/// Keeps a burst of failures, or sources that disagree, from causing a refresh on every call.
const THROTTLE: Millis = 100;
/// The time left is split among up to this many sources, so that a silent one cannot use it all.
const SHARES: usize = 3;
const POLL: Duration = Duration::from_millis(1);

shared_struct! {
    struct HostTopology {
        /// Of the last map that any worker found.
        fingerprint: AtomicU64,
        check: Periodic,
    }
}

#[derive(Default)]
struct ProcessTopology {
    map: Option<Arc<NodeMap>>,
    /// The host's fingerprint at this process's last refresh.
    fingerprint: u64,
    /// Requests for a refresh, and how many of them came before the last refresh began.
    requests: u64,
    requests_served: u64,
    throttled_until: Millis,
    /// The sources are the servers that can be asked for a map. This one answered last.
    first_source: usize,
    refreshing_until: Option<Instant>,
}

pub struct Discovery {
    address: &'static Address,
    seeds: Vec<Node>,
    host: &'static HostTopology,
    process: PerProcess<Mutex<ProcessTopology>>,
}

impl Discovery {
    pub fn new(segment: &Segment, address: &'static Address, seeds: Vec<Node>) -> Result<Self> {
        let host = segment.region("topology", address.identity())?;
        Ok(Self { address, seeds, host, process: PerProcess::new() })
    }

    fn is_outdated(&self, state: &ProcessTopology) -> bool {
        state.requests != state.requests_served || state.fingerprint != self.host.fingerprint.load(Relaxed)
    }

    /// Tries each source in turn: the seeds, and then the members last known.
    fn ask_sources(
        &self,
        known: Option<&NodeMap>,
        is_outdated: bool,
        source: &mut usize,
        deadline: Instant,
    ) -> Result<NodeMap> {
        let members = known.iter().flat_map(|map| &map.members).filter(|node| !self.seeds.contains(node));
        let sources: Vec<_> = self.seeds.iter().chain(members).copied().collect();
        let mut first_failure = None;
        for untried in (1..=sources.len()).rev() {
            let (now, node) = (Instant::now(), sources[*source % sources.len()]);
            if now >= deadline {
                break;
            }
            let share = now + (deadline - now) / untried.min(SHARES) as u32;
            let answer = match &self.address.kind {
                TopologyKind::Sentinel { service } => {
                    let trusted = known.filter(|_| !is_outdated).map(|map| map.primaries[0]);
                    sentinel::ask(node, service, trusted, share)
                }
                _ => cluster::ask(node, share),
            };
            match answer {
                Err(error) if error.is_backend_failure() => first_failure.get_or_insert(error),
                answer => return answer,
            };
            *source = (*source + 1) % sources.len();
        }
        let cause = first_failure.map_or("timed out".into(), |error| error.to_string());
        Err(Error::Unreachable(format!("cannot find the primaries of {}: {cause}", self.address)))
    }
}

impl Router for Discovery {
    fn known_routes(&self) -> Option<Routes> {
        self.process.get().lock().map.clone().map(Routes::Discovered)
    }

    fn request_refresh(&self) {
        self.process.get().lock().requests += 1;
    }

    fn force_refresh(&self) {
        let mut state = self.process.get().lock();
        state.requests += 1;
        state.throttled_until = 0;
    }

    /// If no source answers, they are the last ones known.
    fn routes(&self, deadline: Instant) -> Result<Routes> {
        loop {
            let now = clock::coarse_now();
            let state = self.process.get().lock();
            let (known, refreshing_until) = (state.map.clone(), state.refreshing_until);
            let must_refresh = now >= state.throttled_until && self.is_outdated(&state);
            drop(state);
            if let Some(map) = &known
                && !must_refresh
                && !self.host.check.claim(now, CHECK_EVERY)
            {
                return Ok(Routes::Discovered(Arc::clone(map)));
            }
            // If another coroutine is refreshing, wait for its result.
            let start = Instant::now();
            if refreshing_until.is_some_and(|until| start < until.min(deadline)) && wait::in_coroutine() {
                wait::sleep(POLL)?;
                continue;
            }
            // With a map to fall back on, half the time is left for the call itself.
            let Some(known) = known else { return self.refresh(deadline) };
            return match self.refresh(start + deadline.saturating_duration_since(start) / 2) {
                Err(error) if error.is_backend_failure() => Ok(Routes::Discovered(known)),
                outcome => outcome,
            };
        }
    }

    fn refresh(&self, deadline: Instant) -> Result<Routes> {
        let mut state = self.process.get().lock();
        state.refreshing_until = Some(deadline);
        let (known, requests, mut source) = (state.map.clone(), state.requests, state.first_source);
        let is_outdated = known.is_some() && self.is_outdated(&state);
        drop(state);
        self.host.check.schedule(clock::now() + CHECK_EVERY);

        let found = self.ask_sources(known.as_deref(), is_outdated, &mut source, deadline).map(Arc::new);

        let mut state = self.process.get().lock();
        (state.refreshing_until, state.first_source) = (None, source);
        if found.as_ref().is_err_and(|error| !error.is_backend_failure()) {
            return found.map(Routes::Discovered);
        }
        state.requests_served = state.requests_served.max(requests);
        if is_outdated && state.requests == requests {
            state.throttled_until = clock::coarse_now() + THROTTLE;
        }
        state.fingerprint = self.host.fingerprint.load(Relaxed);
        let map = found?;
        state.fingerprint = fingerprint(&map);
        self.host.fingerprint.store(state.fingerprint, Relaxed);
        let former = state.map.replace(Arc::clone(&map));
        let demoted =
            former.iter().flat_map(|former| &former.primaries).filter(|node| !map.primaries.contains(node));
        demoted.for_each(|node| node.close_idle());
        Ok(Routes::Discovered(map))
    }
}

fn fingerprint(map: &NodeMap) -> u64 {
    let mut hasher = Xxh3Default::new();
    for run in map.owners.chunk_by(u16::eq) {
        hasher.update(format!("{} {},", map.primaries[usize::from(run[0])], run.len()).as_bytes());
    }
    map.primaries.iter().for_each(|primary| hasher.update(primary.to_string().as_bytes()));
    hasher.digest()
}
