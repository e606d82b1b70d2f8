//! Work that one thread of a host does once a second for each address in use.
//!
//! The thread holds a leader lease. Every call to the address checks that lease, as does the
//! address's supervisor, and starts a new thread if it has expired.

use std::thread;

use crate::clock::{self, Millis};
use crate::shm::{LeaderLease, Leadership, Periodic};
use crate::{log, os, shared_struct};

const PERIOD: Millis = 1_000;
/// A thread that was killed is replaced this long after its last round.
const LEADER_TTL: Millis = 3_000;

shared_struct! {
    pub struct PeriodicJob {
        leader: LeaderLease,
        /// Shared, so that workers which live less than a second neither hurry nor delay a round.
        rounds: Periodic,
    }
}

impl PeriodicJob {
    #[inline]
    pub fn is_running(&self) -> bool {
        self.leader.is_held(clock::coarse_now())
    }

    /// Starts the thread, unless another caller just has. `make_work` runs once, on that thread.
    #[cold]
    pub fn start<W: FnMut()>(&'static self, make_work: impl FnOnce() -> W + Send + 'static) {
        let now = clock::now();
        let Some(leadership) = self.leader.claim(now, LEADER_TTL) else { return };
        // Only the first leader ever sets the schedule. Its successors inherit it.
        self.rounds.claim_round(0, now, PERIOD);
        match os::spawn_helper("preheat-metrics", move || self.run(make_work(), leadership)) {
            Ok(_) => os::on_exit(move || leadership.resign()),
            Err(cause) => {
                log::warn("metrics thread", || format!("cannot publish this host's figures: {cause}"))
            }
        }
    }

    fn run(&self, mut work: impl FnMut(), leadership: Leadership) {
        loop {
            thread::sleep(clock::duration(self.rounds.due().saturating_sub(clock::now())));
            let now = clock::now();
            if !leadership.renew(now + LEADER_TTL) {
                return;
            }
            self.rounds.schedule(now + PERIOD);
            work();
        }
    }
}
