//! One process's part in an address's coherence: starting its steward, and leaving in good order.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicU32};

use parking_lot::Mutex;

use super::hub::Hub;
use super::listener::Listener;
use super::steward::{self, SEAT_TERM};
use crate::clock::{self, Millis};
use crate::error::Result;
use crate::log;
use crate::os::{self, PerProcess};
use crate::remote::Client;
use crate::shm::Leadership;
use crate::shm::{Key, Table};

pub struct Station {
    pub client: &'static Client,
    pub table: &'static Table,
    pub hub: &'static Hub,
    pub space: u32,
    crew: PerProcess<Crew>,
    /// The hub's `routes` when this process last forgot where the primaries are.
    routes: AtomicU32,
}

/// A forked child has none of its parent's threads, and none of their posts.
#[derive(Default)]
pub struct Crew {
    pub has_steward: AtomicBool,
    has_exit_hook: AtomicBool,
    pub duty: Mutex<Duty>,
}

/// Never locked while connecting, so that an exit does not wait for a server.
#[derive(Default)]
pub struct Duty {
    pub seat: Option<Leadership>,
    pub office: Option<Leadership>,
    pub listener: Option<Listener>,
    pub has_left: bool,
}

impl Station {
    pub fn new(client: &'static Client, table: &'static Table) -> Result<Self> {
        let hub = Hub::of(client.segment(), client.address().identity())?;
        // The host's first subscription says nothing about a move.
        let routes =
            AtomicU32::new(hub.routes.load(SeqCst).max(u32::from(!client.address().is_discovered())));
        Ok(Self { client, table, hub, space: client.segment().id_of(hub), crew: PerProcess::new(), routes })
    }

    pub fn crew(&self) -> &'static Crew {
        self.crew.get()
    }

    pub fn invalidate(&self, key: &[u8]) -> Result<()> {
        self.table.invalidate(&Key::new(self.space, key))
    }

    /// A value read from a former primary would never be invalidated, so each process finds its
    /// way anew before it keeps anything in an epoch that followed a break.
    pub fn follow_routes(&self) {
        let routes = self.hub.routes.load(SeqCst);
        if self.routes.load(SeqCst) != routes {
            self.client.forget_routes();
            self.routes.store(routes, SeqCst);
        }
    }

    /// Starts a steward in this process if it has none and the host is short of them.
    pub fn enlist(&'static self, now: Millis) {
        let crew = self.crew();
        if crew.has_steward.load(Relaxed) || self.hub.seats.iter().all(|seat| seat.is_held(now)) {
            return;
        }
        let mut duty = crew.duty.lock();
        if duty.has_left || crew.has_steward.load(Relaxed) {
            return;
        }
        let Some(seat) = self.hub.seats.iter().find_map(|seat| seat.claim(now, SEAT_TERM)) else { return };
        if let Err(cause) = os::spawn_helper("preheat-steward", move || steward::run(self)) {
            return log::warn("listener", || format!("cannot start the listener's thread: {cause}"));
        }
        duty.seat = Some(seat);
        crew.has_steward.store(true, Relaxed);
        if !crew.has_exit_hook.swap(true, Relaxed) {
            os::on_exit(move || self.leave());
        }
    }

    /// Waits only for a steward in another process, so a script that runs alone exits at once.
    pub fn leave(&self) {
        let (hub, mut duty) = (self.hub, self.crew().duty.lock());
        duty.has_left = true;
        duty.seat.take().inspect(|seat| seat.resign());
        let Some(office) = duty.office.take() else { return };
        let listener = duty.listener.take();
        let heard = listener.as_ref().filter(|listener| {
            listener.is_running() && office.is_ours() && hub.pulse.current(clock::now()).is_some()
        });
        let offer = heard.map(|listener| hub.handover.offer(office.number, listener.scope.heard));
        office.resign();
        hub.ring();

        let Some(listener) = listener else { return };
        match offer.filter(|offer| offer.is_accepted(|| hub.has_steward(clock::now()))) {
            Some(offer) => {
                if let Some(epoch) = listener.finish().filter(|epoch| !offer.give(*epoch)) {
                    hub.pulse.lapse(epoch, clock::now());
                }
            }
            None => listener.stop(),
        }
    }
}
