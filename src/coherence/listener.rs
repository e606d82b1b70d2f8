//! The thread that reads invalidations, invalidates their entries and beats the heartbeat.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::thread::JoinHandle;

use super::link::News;
use super::station::Station;
use super::steward::OFFICE_TERM;
use super::subscription::{Scope, Subscription, fingerprint};
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::os::readiness::{self, EventFd, Interest};
use crate::shm::Leadership;
use crate::{log, os};

/// How often each server is asked for a sign of life. Several fit in the time that one is trusted.
const BEAT: Millis = 200;
/// A server that was only slow has lost nothing, and its epoch goes on. After this long, it is
/// more likely that the connection is dead.
const LONGEST_SILENCE: Millis = 2_000;
/// The longest that a listener that is asked to finish waits for its last answers.
const LAST_WORDS: Millis = 250;
/// So that a flood from one server does not keep the others, or the heartbeat, waiting.
const MESSAGES_A_TURN: usize = 64;

pub struct Listener {
    pub scope: Scope,
    orders: Arc<Orders>,
    thread: JoinHandle<Option<u32>>,
}

struct Orders {
    finish: AtomicBool,
    stop: AtomicBool,
    bell: EventFd,
    has_ended: AtomicBool,
}

impl Listener {
    pub fn start(
        station: &'static Station,
        subscription: Subscription,
        epoch: u32,
        office: Leadership,
    ) -> Result<Self> {
        let failed = |cause| Error::Unreachable(format!("cannot start the listener's thread: {cause}"));
        let scope = subscription.scope.clone();
        let bell = EventFd::new().map_err(failed)?;
        let orders =
            Arc::new(Orders { finish: false.into(), stop: false.into(), bell, has_ended: false.into() });
        let session = Session { station, subscription, epoch, office, orders: Arc::clone(&orders) };
        let thread = os::spawn_helper("preheat-listen", move || session.run()).map_err(failed)?;
        Ok(Self { scope, orders, thread })
    }

    pub fn is_running(&self) -> bool {
        !self.orders.has_ended.load(SeqCst) && !self.thread.is_finished()
    }

    /// Hears out every write made until now, and returns the epoch for another listener to go on with.
    pub fn finish(self) -> Option<u32> {
        self.orders.finish.store(true, SeqCst);
        self.join()
    }

    /// Ends at once, and with it the trust in local entries.
    pub fn stop(self) {
        self.orders.stop.store(true, SeqCst);
        self.join();
    }

    fn join(self) -> Option<u32> {
        self.orders.bell.signal();
        self.thread.join().ok().flatten()
    }
}

struct Session {
    station: &'static Station,
    subscription: Subscription,
    epoch: u32,
    office: Leadership,
    orders: Arc<Orders>,
}

impl Session {
    fn run(mut self) -> Option<u32> {
        let Station { hub, client, .. } = self.station;
        match self.listen().and_then(|()| self.hear_out()) {
            Ok(true) => return Some(self.epoch),
            Ok(false) => {}
            Err(cause) => {
                log::warn("listener", || format!("stopped listening to {}: {cause}", client.address()))
            }
        }
        hub.pulse.lapse(self.epoch, clock::now());
        self.orders.has_ended.store(true, SeqCst);
        hub.ring();
        None
    }

    /// Until it is told to end.
    fn listen(&mut self) -> Result<()> {
        let mut watched = self.sockets();
        watched.push((self.orders.bell.fd(), Interest::Read));
        self.beat()?;
        self.station.hub.ring();
        let mut next_question = 0;
        while !self.orders.finish.load(SeqCst) && !self.orders.stop.load(SeqCst) {
            let has_more = self.hear()?;
            let now = clock::now();
            if now >= next_question {
                self.ask(now)?;
                next_question = now + BEAT;
            } else if !has_more {
                readiness::wait(&watched, clock::duration(next_question - now));
            }
        }
        Ok(())
    }

    /// Whether it heard everything that came before the order to finish.
    fn hear_out(&mut self) -> Result<bool> {
        if self.orders.stop.load(SeqCst) {
            return Ok(false);
        }
        let deadline = clock::now() + LAST_WORDS;
        self.ask(clock::now())?;
        loop {
            let has_more = self.hear()?;
            let is_done = self.subscription.links.iter().all(|link| link.silent_since().is_none());
            let left = deadline.saturating_sub(clock::now());
            if is_done || left == 0 {
                return Ok(is_done);
            } else if !has_more {
                readiness::wait(&self.sockets(), clock::duration(left));
            }
        }
    }

    fn sockets(&self) -> Vec<(i32, Interest)> {
        self.subscription.links.iter().map(|link| (link.descriptor(), Interest::Read)).collect()
    }

    fn ask(&mut self, now: Millis) -> Result<()> {
        self.office.renew(now + OFFICE_TERM);
        for link in &mut self.subscription.links {
            if link.silent_since().is_some_and(|asked| now > asked + LONGEST_SILENCE) {
                return Err(Error::Unreachable(format!("{} does not answer", link.node())));
            }
            link.ask(now)?;
        }
        Ok(())
    }

    /// Gives each link a turn. True if one may have more to say.
    fn hear(&mut self) -> Result<bool> {
        (0..self.subscription.links.len())
            .try_fold(false, |has_more, index| Ok(self.hear_link(index)? || has_more))
    }

    fn hear_link(&mut self, index: usize) -> Result<bool> {
        let station = self.station;
        for _ in 0..MESSAGES_A_TURN {
            let mut changes = 0;
            let news = self.subscription.links[index].receive(|key| {
                changes += 1;
                station.invalidate(key)
            })?;
            match news {
                None => return Ok(false),
                Some(News::Changes) => _ = station.hub.invalidations.fetch_add(changes, Relaxed),
                Some(News::Answer) => self.beat()?,
                Some(News::Flush) => {
                    self.epoch = station.hub.pulse.restart(self.epoch).ok_or_else(replaced)?;
                    station.hub.gaps.fetch_add(1, Relaxed);
                    self.beat()?;
                }
            }
        }
        Ok(true)
    }

    /// The host is as well informed as its slowest link.
    fn beat(&self) -> Result<()> {
        let heard = self.subscription.links.iter().map(|link| link.heard).min().unwrap_or(0);
        if !self.station.hub.pulse.extend(self.epoch, heard) {
            return Err(replaced());
        }
        let servers = self.subscription.links.iter().map(|link| fingerprint(link.node()));
        self.station.hub.declare(self.epoch, self.subscription.scope.coverage, servers);
        Ok(())
    }
}

fn replaced() -> Error {
    Error::Timeout("this process was held up, and another has taken over".into())
}
