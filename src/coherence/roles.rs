//! The leases that one process holds for an address, and giving them up when it exits.

use std::sync::atomic::Ordering::Relaxed;

use super::host::{HostState, LEADER_TTL};
use super::listener::Listener;
use crate::clock::{self, Millis};
use crate::shm::Leadership;

const STANDBY_TTL: Millis = 1_000;

#[derive(Default)]
pub struct Roles {
    pub standby: Option<Leadership>,
    pub leadership: Option<Leadership>,
    pub listener: Option<Listener>,
    pub has_left: bool,
}

impl Roles {
    /// Renews this process's standby slot, or takes a free one. False if it has none.
    pub fn keep_standby_slot(&mut self, host: &'static HostState, now: Millis) -> bool {
        let take_free = || host.standby_slots.iter().find_map(|slot| slot.claim(now, STANDBY_TTL));
        self.standby = self.standby.filter(|slot| slot.renew(now + STANDBY_TTL)).or_else(take_free);
        self.standby.is_some()
    }

    /// Renews the leader lease, or takes it if it is free and this process `may_claim` it.
    pub fn keep_leadership(
        &mut self,
        host: &'static HostState,
        now: Millis,
        may_claim: bool,
    ) -> Option<Leadership> {
        if self.leadership.is_some_and(|leadership| leadership.renew(now + LEADER_TTL)) {
            return self.leadership;
        }
        if let Some(listener) = self.listener.take() {
            listener.stop();
        }
        self.leadership = (may_claim && !self.has_left).then(|| host.leader.claim(now, LEADER_TTL)).flatten();
        self.leadership.inspect(|_| host.listener_pid.store(std::process::id(), Relaxed))
    }

    /// Hands the epoch over. It waits only if another process stands by, so a lone script exits at once.
    pub fn leave(&mut self, host: &HostState) {
        self.has_left = true;
        self.standby.take().inspect(|slot| slot.resign());
        let Some(leadership) = self.leadership.take() else { return };
        let listener = self.listener.take();
        let healthy = listener.as_ref().filter(|listener| {
            listener.is_running() && leadership.is_ours() && host.heartbeat.current(clock::now()).is_some()
        });
        let offer = healthy.map(|listener| host.handover.offer(leadership.number, listener.scope.connected));
        leadership.resign();
        host.wake_all();

        let Some(listener) = listener else { return };
        let has_standby = || host.standby_slots.iter().any(|slot| slot.is_held(clock::now()));
        match offer.filter(|offer| offer.is_accepted(has_standby)) {
            Some(offer) => {
                if let Some(epoch) = listener.finish().filter(|epoch| !offer.give(*epoch)) {
                    host.heartbeat.expire(epoch, clock::now());
                }
            }
            None => listener.stop(),
        }
    }
}
