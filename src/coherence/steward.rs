//! The thread that stands for the office and, while it holds it, keeps a listener running.

use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use super::listener::Listener;
use super::replay;
use super::station::Station;
use super::subscription::{Subscription, layout_of};
use crate::clock::{self, Millis};
use crate::error::Result;
use crate::log;
use crate::os::futex;
use crate::shm::Leadership;

const TICK: Millis = 100;
pub const SEAT_TERM: Millis = 1_000;
/// A killed or stopped listener is replaced this long after its last sign of life.
pub const OFFICE_TERM: Millis = 1_000;
/// The term while connecting, which can take longer and gives no sign of life.
const CONNECTING_TERM: Millis = 3_000;
/// How often Sentinel or the cluster is asked who the primaries are.
const SURVEY_PERIOD: Millis = 400;
/// The pause after a failure starts at one tick and doubles up to this.
const LONGEST_PAUSE: Millis = 500;

struct Steward {
    station: &'static Station,
    next_survey: Millis,
    /// A listener that keeps ending at once must not be restarted in a tight loop.
    next_start: Millis,
    pause: Millis,
    paused_until: Millis,
}

pub fn run(station: &'static Station) {
    let mut steward = Steward { station, next_survey: 0, next_start: 0, pause: 0, paused_until: 0 };
    loop {
        let bell = station.hub.bell.load(SeqCst);
        if !steward.keep_seat() {
            return;
        }
        if let Some(office) = steward.hold_office() {
            steward.serve(office);
        }
        station.client.ensure_periodic_job();
        futex::wait(&station.hub.bell, bell, clock::duration(TICK));
    }
}

impl Steward {
    /// False when this thread is no longer needed.
    fn keep_seat(&self) -> bool {
        let (crew, now) = (self.station.crew(), clock::now());
        let mut duty = crew.duty.lock();
        if duty.has_left {
            return false;
        }
        let vacant = || self.station.hub.seats.iter().find_map(|seat| seat.claim(now, SEAT_TERM));
        duty.seat = duty.seat.filter(|seat| seat.renew(now + SEAT_TERM)).or_else(vacant);
        let is_needed = duty.seat.is_some() || duty.office.is_some();
        crew.has_steward.store(is_needed, Relaxed);
        is_needed
    }

    fn hold_office(&self) -> Option<Leadership> {
        let (hub, now) = (self.station.hub, clock::now());
        let mut duty = self.station.crew().duty.lock();
        if duty.office.is_some_and(|office| office.renew(now + OFFICE_TERM)) {
            return duty.office;
        }
        if let Some(listener) = duty.listener.take() {
            listener.stop();
        }
        let may_stand = !duty.has_left && now >= self.paused_until;
        duty.office = may_stand.then(|| hub.office.claim(now, OFFICE_TERM)).flatten();
        duty.office.inspect(|_| hub.listener_pid.store(std::process::id(), Relaxed))
    }

    fn serve(&mut self, office: Leadership) {
        let Station { hub, client, .. } = self.station;
        let listening = self.keep_listening(office);
        if let Err(cause) = &listening {
            log::warn("listener", || {
                format!("cannot listen to {}, so reads go to Redis: {cause}", client.address())
            });
        }
        if hub.is_failing.swap(listening.is_err().into(), SeqCst) == 0 && listening.is_err() {
            hub.ring();
        }
        while replay::send_batch(self.station)
            && office.renew(clock::now() + OFFICE_TERM)
            && !self.has_lost_listener()
        {}

        if listening.is_ok() {
            self.pause = 0;
        } else {
            // Another process may have better luck, or a better password.
            self.pause = (self.pause * 2).clamp(TICK, LONGEST_PAUSE);
            self.paused_until = clock::now() + self.pause;
            office.resign();
        }
    }

    fn has_lost_listener(&self) -> bool {
        self.station.crew().duty.lock().listener.as_ref().is_some_and(|listener| !listener.is_running())
    }

    /// Subscribes anew if the listener has ended, lacks a prefix or is on the wrong servers.
    fn keep_listening(&mut self, office: Leadership) -> Result<()> {
        let Station { hub, client, .. } = self.station;
        let duty = &self.station.crew().duty;
        let may_inherit = hub.handover.is_offered(office.number);
        let prefixes = hub.prefixes.count();
        let running = duty.lock().listener.as_ref().filter(|it| it.is_running()).map(|it| it.scope.clone());
        let covering = running.as_ref().filter(|scope| scope.coverage.prefixes == prefixes);
        if prefixes == 0 || (covering.is_some() && clock::now() < self.next_survey) {
            return Ok(());
        }

        let take_time = || _ = office.renew(clock::now() + CONNECTING_TERM);
        if running.is_none() {
            if clock::now() < self.next_start {
                return Ok(());
            }
            self.next_start = clock::now() + TICK;
            take_time();
        }
        self.next_survey = clock::now() + SURVEY_PERIOD;
        let nodes = match client.discover() {
            // The primaries still answer the listener, and nobody names others.
            Err(_) if covering.is_some() => return Ok(()),
            nodes => nodes?,
        };
        let named = layout_of(nodes.iter().copied());
        if covering.is_some_and(|scope| scope.named == named && !scope.could_grow(self.station)) {
            return Ok(());
        }
        if let Some(listener) = duty.lock().listener.take_if(|listener| listener.scope.named != named) {
            listener.stop();
        }
        let subscription = Subscription::open(self.station, &nodes, prefixes, take_time)?;
        self.install(subscription, office, may_inherit)
    }

    /// The old listener ends only now that the new subscription stands, so its epoch can go on.
    fn install(&self, subscription: Subscription, office: Leadership, may_inherit: bool) -> Result<()> {
        let hub = self.station.hub;
        let mut duty = self.station.crew().duty.lock();
        if duty.has_left || !office.renew(clock::now() + OFFICE_TERM) {
            return Ok(());
        }
        let scope = &subscription.scope;
        if let Some(listener) = duty.listener.take_if(|listener| listener.scope.heard != scope.heard) {
            listener.stop();
        }
        let inherit = || {
            let epoch = may_inherit.then(|| hub.handover.accept(office.number, scope.heard)).flatten();
            epoch.inspect(|_| _ = hub.handovers.fetch_add(1, Relaxed))
        };
        let epoch = duty
            .listener
            .take()
            .map_or_else(inherit, Listener::finish)
            .unwrap_or_else(|| hub.begin_epoch(scope.unheard.is_empty()));
        duty.listener = Some(Listener::start(self.station, subscription, epoch, office)?);
        Ok(())
    }
}
