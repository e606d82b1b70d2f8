//! Work that one thread of a host does once a second for each address in use.
//!
//! Any call to the address finds out whether that thread is missing, and so does a steward.

use std::sync::OnceLock;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use crate::clock::{self, Millis};
use crate::remote::Client;
use crate::shm::{LeaderLease, Leadership};
use crate::{log, os, shared_struct};

const PERIOD: Millis = 1_000;
/// A thread that was killed is replaced this long after its last round.
const TERM: Millis = 3_000;

/// Makes the work for one address. What the work captures lasts from round to round.
pub type Job = fn() -> Box<dyn FnMut(&Client)>;

/// Not behind a lock, so that a forked child can use what its parent registered.
static JOB: OnceLock<Job> = OnceLock::new();

/// Call it once, at start-up. Without a job, no thread starts.
pub fn every_second(job: Job) {
    JOB.get_or_init(|| job);
}

shared_struct! {
    pub struct PeriodicJob {
        post: LeaderLease,
        /// Shared, so that workers which live less than a second neither hurry nor put off a round.
        due: AtomicU64,
    }
}

impl PeriodicJob {
    #[inline]
    pub fn ensure_running(&'static self, client: &Client) {
        if let Some(job) = JOB.get()
            && !self.post.is_held(clock::coarse_now())
        {
            self.start(client.clone(), *job);
        }
    }

    #[cold]
    fn start(&'static self, client: Client, job: Job) {
        let now = clock::now();
        let Some(term) = self.post.claim(now, TERM) else { return };
        let _ = self.due.compare_exchange(0, now + PERIOD, Relaxed, Relaxed);
        match os::spawn_helper("preheat-metrics", move || self.run(&client, job, term)) {
            Ok(_) => os::on_exit(move || term.resign()),
            Err(cause) => {
                log::warn("metrics thread", || format!("cannot publish this host's figures: {cause}"))
            }
        }
    }

    fn run(&self, client: &Client, job: Job, term: Leadership) {
        let mut work = job();
        loop {
            thread::sleep(clock::duration(self.due.load(Relaxed).saturating_sub(clock::now())));
            let now = clock::now();
            if !term.renew(now + TERM) {
                return;
            }
            self.due.store(now + PERIOD, Relaxed);
            work(client);
        }
    }
}
