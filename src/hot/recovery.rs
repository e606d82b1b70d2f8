//! Putting the fleet's scores back when Redis has lost them.
//!
//! Redis notes when it last turned out to lack them. A host that finds a note it has not acted on
//! sends its [`Backup`], and its own scores where those are higher. Redis only ever raises a score
//! to what it is sent, so any number of hosts may do so, any number of times. A host takes a new
//! backup only after that, so the few counts that follow a loss never replace the old list.
//!
//! Clearing leaves such a note too, with a time before which the hosts forget everything.

use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::backup::{self, Backup};
use super::counters::Counters;
use super::fleet::{Fleet, FleetState, Origin};
use super::history::{self, History};
use super::policy::{Heat, Policy};
use crate::clock::{self, Millis};
use crate::error::Result;
use crate::shm::{Periodic, Segment};
use crate::{shared_struct, wait};

/// How long hosts get to put the scores back: a circuit breaker's cool-down, a round, and the work.
const LONGEST_WAIT: Millis = 2_500;
/// After this long without a backup, the tracker is taken to be new.
const LONGEST_DOUBT: Millis = 10_000;
const WAIT_POLL: Millis = 25;
const SHORTEST_CHECK_PERIOD: Millis = 100;
/// A Redis that loses keys all the time gets about a tenth of one thread's time from each host.
const REST_FACTOR: Millis = 10;
const LONGEST_REST: Millis = 30_000;
/// A longer list is fetched less often, so each host costs Redis about the same whatever its size.
const BACKUP_PERIOD: Millis = 1_000;
const BACKUP_PERIOD_PER_KEY: Millis = 6;
/// The time of a backup that was taken while other hosts might still have put more back.
const PROVISIONAL: Millis = 1;

shared_struct! {
    struct Progress {
        checks: Periodic,
        backups: Periodic,
        first_check_at: AtomicU64,
        /// The [`FleetState::since`] that this host has acted on.
        since: AtomicU64,
        /// The latest [`FleetState::cleared`] that this host has seen.
        cleared: AtomicU64,
    }
}

pub struct Recovery {
    policy: Policy,
    capacity: usize,
    backup: Backup,
    progress: &'static Progress,
}

/// The parts of a tracker that recovery works with.
#[derive(Clone, Copy)]
pub struct Parts<'a> {
    pub fleet: &'a Fleet,
    pub counters: &'a Counters,
    /// Returns once Redis has confirmed all that was counted before the call.
    pub flush: &'a dyn Fn() -> Result<()>,
}

impl Recovery {
    pub fn open(segment: &Segment, name: &[u8], policy: Policy, keys: usize) -> Result<Self> {
        let capacity = backup::capacity(keys);
        let backup = Backup::open(segment, name, capacity)?;
        Ok(Self { policy, capacity, backup, progress: segment.region("tracker's recovery", name)? })
    }

    pub fn check_if_due(&self, parts: Parts) -> Result<()> {
        let started = clock::now();
        // A little under a flush's period, or every other round would come too soon for it.
        if !self.progress.checks.claim(started, (self.policy.period() * 9 / 10).max(SHORTEST_CHECK_PERIOD)) {
            return Ok(());
        }
        let state = parts.fleet.check()?;
        if self.is_new_loss(state) {
            let outcome = self.restore(parts, state);
            let rest = ((clock::now() - started) * REST_FACTOR).min(LONGEST_REST);
            self.progress.checks.postpone_to(started + rest);
            outcome?;
        }
        Ok(())
    }

    /// Puts back what this host remembers, if Redis has lost it.
    pub fn check(&self, parts: Parts) -> Result<FleetState> {
        let state = parts.fleet.check()?;
        if self.is_new_loss(state) { self.restore(parts, state) } else { Ok(state) }
    }

    /// Whether the scores are as whole as they will get: a host has put them back, or none did in time.
    pub fn is_settled(&self, state: FleetState) -> bool {
        state.restored > PROVISIONAL || state.age() >= self.longest_wait()
    }

    /// Waits until that is so. False while it is too soon to say that no host has a backup.
    pub fn settle(&self, parts: Parts) -> Result<bool> {
        let deadline = clock::now() + self.longest_wait();
        loop {
            let state = self.check(parts)?;
            if self.is_settled(state) || clock::now() >= deadline {
                let longest_doubt = self.policy.longest_hot().min(LONGEST_DOUBT);
                return Ok(state.restored > PROVISIONAL || state.age() >= longest_doubt);
            }
            wait::sleep(clock::duration(WAIT_POLL))?;
        }
    }

    pub fn clear(&self, parts: Parts) -> Result<()> {
        (parts.flush)()?;
        // Even if the host has heard of it by now: its first check takes a clearing for an old one.
        self.forget_before(parts.fleet.clear()?, parts.counters)
    }

    /// The first is due a period after the first check, to spare Redis the backups of short scripts.
    pub fn back_up_if_due(&self, fleet: &Fleet) -> Result<()> {
        let (now, first_check_at) = (clock::now(), self.progress.first_check_at.load(Relaxed));
        let is_due = first_check_at != 0 && self.progress.backups.claim(now, BACKUP_PERIOD);
        if is_due { self.back_up(fleet) } else { Ok(()) }
    }

    /// For a process that leaves its shared memory to later ones.
    pub fn back_up_at_exit(&self, fleet: &Fleet) -> Result<()> {
        if self.backup.time() == 0 { self.back_up(fleet) } else { self.back_up_if_due(fleet) }
    }

    /// The fleet's hottest keys now, or as this host remembers them if Redis fails.
    pub fn export(&self, parts: Parts) -> Result<Vec<History>> {
        let fetch = || -> Result<_> {
            self.settle(parts)?;
            let now = parts.fleet.check()?.now;
            Ok(history::hottest(parts.fleet.histories(self.capacity)?, &self.policy, self.capacity, now))
        };
        match fetch() {
            Err(error) if error.is_backend_failure() => Ok(self.remembered(clock::unix_now())?.0),
            list => list,
        }
    }

    /// Raises the fleet's scores to those of `list`, and lets readers stop waiting.
    pub fn import(&self, parts: Parts, list: &[History]) -> Result<()> {
        let state = self.check(parts)?;
        parts.fleet.restore(list, Origin::Other(state.now.max(state.cleared)))?;
        // Older than any host's backup, so that those are still put back.
        parts.fleet.confirm(state.since, PROVISIONAL + 1, 0)?;
        self.progress.backups.schedule(0);
        Ok(())
    }

    fn longest_wait(&self) -> Millis {
        (self.policy.longest_hot() / 4).min(LONGEST_WAIT)
    }

    /// The first state that a host sees is no loss of its own.
    fn is_new_loss(&self, state: FleetState) -> bool {
        let Err(acted_on) = self.progress.since.compare_exchange(0, state.since, Relaxed, Relaxed) else {
            self.progress.backups.schedule(clock::now() + BACKUP_PERIOD);
            self.progress.first_check_at.store(clock::now(), Relaxed);
            self.progress.cleared.fetch_max(state.cleared, Relaxed);
            return false;
        };
        acted_on != state.since
    }

    fn restore(&self, Parts { fleet, counters, flush }: Parts, state: FleetState) -> Result<FleetState> {
        if state.cleared > self.progress.cleared.load(Relaxed) {
            self.forget_before(state.cleared, counters)?;
        }
        let (backup, time) = self.remembered(state.now)?;
        let own = self.own_scores_above(&backup, counters, state.now)?;
        // Counts that are in those scores and still on their way would be added on top of them.
        flush()?;
        // These are from after the last clearing, whose time can be some milliseconds ahead of the clock.
        fleet.restore(&own, Origin::Other(state.now.max(state.cleared)))?;
        if time > state.restored {
            fleet.restore(&backup, Origin::Backup(time))?;
        }
        let after = fleet.confirm(state.since, time, self.progress.cleared.load(Relaxed))?;
        self.progress.since.store(state.since, Relaxed);
        Ok(after)
    }

    fn forget_before(&self, cleared: Millis, counters: &Counters) -> Result<()> {
        counters.clear()?;
        self.progress.cleared.fetch_max(cleared, Relaxed);
        self.progress.first_check_at.store(clock::now(), Relaxed);
        self.progress.backups.schedule(clock::now() + BACKUP_PERIOD);
        Ok(())
    }

    /// What has not cooled of the backup, and its time. That is zero if nothing is left.
    fn remembered(&self, now: Millis) -> Result<(Vec<History>, Millis)> {
        let (list, time) = self.backup.load()?;
        let list = history::hottest(list, &self.policy, self.capacity, now);
        let is_left = !list.is_empty() && time >= self.progress.cleared.load(Relaxed);
        Ok(if is_left { (list, time) } else { (Vec::new(), 0) })
    }

    /// They cover the keys that have become hot since the backup. In a large fleet they are few.
    fn own_scores_above(&self, backup: &[History], counters: &Counters, now: Millis) -> Result<Vec<History>> {
        let known: HashMap<&[u8], Heat> =
            backup.iter().map(|history| (&history.key[..], history.heat(&self.policy, now))).collect();
        let mut own = counters.histories(self.capacity, clock::now(), now)?;
        own.retain(|history| {
            let heat = history.heat(&self.policy, now);
            known
                .get(&history.key[..])
                .is_none_or(|known| heat.accesses > known.accesses || (heat.promoted && !known.promoted))
        });
        Ok(own)
    }

    fn back_up(&self, fleet: &Fleet) -> Result<()> {
        let (started, before) = (clock::now(), fleet.check()?);
        let time = if self.is_settled(before) { before.now } else { PROVISIONAL };
        if self.is_new_loss(before) || (time == PROVISIONAL && self.backup.time() > PROVISIONAL) {
            return Ok(());
        }
        let list = history::hottest(fleet.histories(self.capacity)?, &self.policy, self.capacity, before.now);
        if fleet.check()?.since == before.since {
            self.backup.store(&list, time)?;
        }
        // More often at first, while a new site's list is still taking shape.
        let age = started.saturating_sub(self.progress.first_check_at.load(Relaxed));
        let pause = (BACKUP_PERIOD_PER_KEY * list.len() as Millis).min(age / 2);
        self.progress.backups.schedule(started + BACKUP_PERIOD + pause);
        Ok(())
    }
}
