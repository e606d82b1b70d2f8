//! The thread that competes for the leader lease and, while it is the leader, keeps a listener running.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use parking_lot::{Mutex, MutexGuard};

use super::connections::{Connections, ListenerScope, fingerprint_of_set};
use super::host::LEADER_TTL;
use super::listener::Listener;
use super::process::ProcessState;
use super::replay;
use super::roles::Roles;
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::log;
use crate::os::{self, PerProcess, futex};
use crate::remote::Client;
use crate::shm::{Leadership, Table};
use crate::wait::Backoff;

const TICK: Millis = 100;
/// The leader lease's TTL while connecting, which can take longer and cannot renew it.
const CONNECTING_TTL: Millis = 3_000;
/// How often Sentinel or the cluster is asked who the primaries are.
const DISCOVERY_INTERVAL: Millis = 400;
const AFTER_FAILURE: Backoff = Backoff::new(TICK, 500);

/// One for each process and address. Its thread runs only in the few processes that get a standby slot.
pub struct Supervisor {
    pub process: ProcessState,
    threads: PerProcess<Threads>,
}

/// A forked child has none of its parent's threads, and none of their leases.
#[derive(Default)]
struct Threads {
    is_supervising: AtomicBool,
    has_exit_hook: AtomicBool,
    /// Never locked while connecting, so that an exit does not wait for a server.
    roles: Mutex<Roles>,
}

/// What only the supervisor's thread needs.
struct Timers {
    next_discovery: Millis,
    /// A listener that keeps ending at once must not be restarted in a tight loop.
    next_start: Millis,
    backoff: Backoff,
    next_claim: Millis,
}

impl Supervisor {
    pub fn new(client: &'static Client, table: &'static Table) -> Result<Self> {
        Ok(Self { process: ProcessState::new(client, table)?, threads: PerProcess::new() })
    }

    /// Starts the thread if this process has none and the host has a free standby slot.
    pub fn start_if_needed(&'static self, now: Millis) {
        let (threads, host) = (self.threads.get(), self.process.host);
        if threads.is_supervising.load(Relaxed) || host.standby_slots.iter().all(|slot| slot.is_held(now)) {
            return;
        }
        let mut roles = self.roles();
        if roles.has_left || threads.is_supervising.load(Relaxed) || !roles.keep_standby_slot(host, now) {
            return;
        }
        if let Err(cause) = os::spawn_helper("preheat-super", move || self.run()) {
            roles.standby = None;
            return log::warn("listener", || format!("cannot start the listener's thread: {cause}"));
        }
        threads.is_supervising.store(true, Relaxed);
        if !threads.has_exit_hook.swap(true, Relaxed) {
            self.leave_at_exit();
        }
    }

    fn leave_at_exit(&'static self) {
        os::on_exit(move || self.leave());
        os::on_restart(move || {
            // The thread goes on if it has not yet seen that the process left.
            self.roles().has_left = false;
            self.leave_at_exit();
            self.start_if_needed(clock::now());
        });
    }

    pub fn leave(&self) {
        self.roles().leave(self.process.host);
    }

    fn roles(&self) -> MutexGuard<'static, Roles> {
        self.threads.get().roles.lock()
    }

    fn run(&'static self) {
        let ProcessState { host, client, .. } = self.process;
        let mut timers = Timers { next_discovery: 0, next_start: 0, backoff: AFTER_FAILURE, next_claim: 0 };
        loop {
            let wake_ups = host.wake_ups.load(SeqCst);
            if !self.is_still_needed() {
                return;
            }
            let now = clock::now();
            let leadership = self.roles().keep_leadership(host, now, now >= timers.next_claim);
            if let Some(leadership) = leadership {
                self.lead(leadership, &mut timers);
            }
            client.ensure_periodic_job();
            futex::wait(&host.wake_ups, wake_ups, clock::duration(TICK));
        }
    }

    fn is_still_needed(&self) -> bool {
        let mut roles = self.roles();
        let is_needed = !roles.has_left
            && (roles.keep_standby_slot(self.process.host, clock::now()) || roles.leadership.is_some());
        self.threads.get().is_supervising.store(is_needed, Relaxed);
        is_needed
    }

    fn lead(&'static self, leadership: Leadership, timers: &mut Timers) {
        let ProcessState { host, client, .. } = self.process;
        let listening = self.keep_listening(leadership, timers);
        if let Err(cause) = &listening {
            log::warn("listener", || {
                format!("cannot listen to {}, so reads go to Redis: {cause}", client.address())
            });
        }
        if host.is_failing.swap(listening.is_err().into(), SeqCst) == 0 && listening.is_err() {
            host.wake_all();
        }
        while replay::send_batch(&self.process)
            && leadership.renew(clock::now() + LEADER_TTL)
            && self.roles().listener.as_ref().is_none_or(Listener::is_running)
        {}

        if listening.is_ok() {
            timers.backoff.reset();
        } else {
            // Another process may reach Redis, for instance with a newer password.
            timers.next_claim = clock::now() + timers.backoff.next_pause();
            leadership.resign();
            if matches!(listening, Err(Error::Refused(_))) {
                self.roles().standby.take().inspect(|slot| slot.resign());
            }
        }
    }

    /// Connects anew if the listener has ended, lacks a prefix, is about to expire or is on the wrong servers.
    fn keep_listening(&'static self, leadership: Leadership, timers: &mut Timers) -> Result<()> {
        let ProcessState { host, client, .. } = self.process;
        let may_inherit = host.handover.is_offered(leadership.number);
        let prefixes = host.prefixes.count();
        let running = self.roles().listener.as_ref().filter(|it| it.is_running()).map(|it| it.scope.clone());
        let lasts = |scope: &&ListenerScope| clock::now() + 2 * TICK < scope.expiry;
        let covering = running.as_ref().filter(lasts).filter(|scope| scope.coverage.prefixes == prefixes);
        if prefixes == 0 || (covering.is_some() && clock::now() < timers.next_discovery) {
            return Ok(());
        }

        let renew_lease = || _ = leadership.renew(clock::now() + CONNECTING_TTL);
        if running.is_none() {
            if clock::now() < timers.next_start {
                return Ok(());
            }
            timers.next_start = clock::now() + TICK;
            renew_lease();
        }
        timers.next_discovery = clock::now() + DISCOVERY_INTERVAL;
        let nodes = match client.discover() {
            // The primaries still answer the listener, and discovery has found no others.
            Err(_) if covering.is_some() => return Ok(()),
            nodes => nodes?,
        };
        let discovered = fingerprint_of_set(nodes.iter().copied());
        if covering
            .is_some_and(|scope| scope.discovered == discovered && !scope.has_recovered_server(&self.process))
        {
            return Ok(());
        }
        if let Some(listener) =
            self.roles().listener.take_if(|listener| listener.scope.discovered != discovered)
        {
            listener.stop();
        }
        let connections = Connections::open(&self.process, &nodes, prefixes, renew_lease)?;
        self.replace_listener(connections, leadership, may_inherit)
    }

    /// The old listener ends only now that the new connections are open, so its epoch can go on.
    fn replace_listener(
        &'static self,
        connections: Connections,
        leadership: Leadership,
        may_inherit: bool,
    ) -> Result<()> {
        let (host, mut roles) = (self.process.host, self.roles());
        if roles.has_left || !leadership.renew(clock::now() + LEADER_TTL) {
            return Ok(());
        }
        let scope = &connections.scope;
        let has_listened = may_inherit || roles.listener.as_ref().is_some_and(Listener::is_running);
        let is_gap = !(has_listened && scope.has_routine_epochs());
        if let Some(listener) = roles.listener.take_if(|listener| listener.scope.connected != scope.connected)
        {
            listener.stop();
        }
        let inherit = || {
            let epoch =
                may_inherit.then(|| host.handover.accept(leadership.number, scope.connected)).flatten();
            epoch.inspect(|_| _ = host.handovers.fetch_add(1, Relaxed))
        };
        let epoch = roles
            .listener
            .take()
            .map_or_else(inherit, Listener::finish)
            .unwrap_or_else(|| host.begin_epoch(scope.unreachable.is_empty(), is_gap));
        roles.listener = Some(Listener::start(&self.process, connections, epoch, leadership)?);
        Ok(())
    }
}
