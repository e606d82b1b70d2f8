//! Renews holds from a helper thread, so that they last while PHP blocks and end with the process.

use std::collections::HashMap;
use std::sync::Arc;
use std::thread::{self, Thread};

use parking_lot::{Mutex, MutexGuard};

use super::Lock;
use super::claim::ClaimId;
use crate::clock::{self, FOREVER, Millis};
use crate::error::{Error, Result, quoted};
use crate::log;
use crate::os::{self, PerProcess};

/// Leaves time for several more attempts if a renewal fails.
const RENEWALS_PER_TTL: Millis = 3;
const RETRIES_PER_TTL: Millis = 10;

#[derive(Default)]
struct Schedule {
    /// When each is next due.
    holds: HashMap<ClaimId, (Millis, Arc<Lock>)>,
    thread: Option<Thread>,
}

static SCHEDULE: PerProcess<Mutex<Schedule>> = PerProcess::new();

/// The hold is renewed until this is dropped or the hold is lost. A forked child renews nothing.
pub struct Renewal(ClaimId);

impl Renewal {
    pub fn start(lock: &Arc<Lock>, claim: ClaimId) -> Result<Self> {
        let mut schedule = SCHEDULE.get().lock();
        if schedule.thread.is_none() {
            let helper = os::spawn_helper("preheat-locks", renew_when_due).map_err(|cause| {
                Error::SharedMemory(format!("cannot start a thread to renew locks: {cause}"))
            })?;
            schedule.thread = Some(helper.thread().clone());
        }
        schedule.holds.insert(claim, (clock::now() + lock.ttl.div_ceil(RENEWALS_PER_TTL), Arc::clone(lock)));
        schedule.thread.iter().for_each(Thread::unpark);
        Ok(Self(claim))
    }
}

impl Drop for Renewal {
    fn drop(&mut self) {
        SCHEDULE.get().lock().holds.remove(&self.0);
    }
}

fn renew_when_due() {
    let mut schedule = SCHEDULE.get().lock();
    loop {
        let now = clock::now();
        let due = schedule.holds.iter().filter(|(_, (due, _))| *due <= now);
        let due: Vec<_> = due.map(|(claim, (_, lock))| (*claim, Arc::clone(lock))).collect();
        for (claim, lock) in due {
            let started = clock::now();
            let pause = MutexGuard::unlocked(&mut schedule, || renew(&lock, claim));
            if let (Some(_), Some(pause)) = (schedule.holds.remove(&claim), pause) {
                schedule.holds.insert(claim, (started + pause, lock));
            }
        }
        let next = schedule.holds.values().map(|(due, _)| *due).min().unwrap_or(FOREVER);
        let idle = clock::duration(next.saturating_sub(clock::now()));
        MutexGuard::unlocked(&mut schedule, || thread::park_timeout(idle));
    }
}

/// How long until the next attempt; `None` once the hold is gone.
fn renew(lock: &Lock, claim: ClaimId) -> Option<Millis> {
    match lock.renew(Some(claim), None) {
        Ok(held) => held.then_some(lock.ttl.div_ceil(RENEWALS_PER_TTL)),
        Err(error) => {
            log::warn("lock renewal", || format!("cannot renew the lock {}: {error}", quoted(&lock.name)));
            Some(lock.ttl.div_ceil(RETRIES_PER_TTL))
        }
    }
}
