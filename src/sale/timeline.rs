//! What phase a campaign is in, and what is due, from one reading of Redis.

use super::wire::{Head, StockStatus};
use crate::clock::Millis;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Phase {
    Scheduled,
    Warming,
    Active,
    SoldOut,
    Ended,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    Warm,
    Start,
    /// Hand over confirmed sales.
    Sales,
    End,
    Clean,
}

/// Instants are milliseconds since 1970, compared with Redis's clock.
#[derive(Debug, Clone, Copy)]
pub struct Schedule {
    pub starts: Millis,
    pub ends: Millis,
    pub warm_ahead: Millis,
    /// How long keys outlast the end.
    pub keep_for: Millis,
    /// Between attempts at what failed, and between looks at sales and holds.
    pub interval: Millis,
    /// After this, another host takes over a step.
    pub lease: Millis,
    /// Whether the application has a hook for confirmed sales.
    pub takes_sales: bool,
}

impl Schedule {
    pub fn warms(&self) -> Millis {
        self.starts.saturating_sub(self.warm_ahead)
    }
}

#[derive(Debug, Clone)]
pub struct State {
    pub schedule: Schedule,
    pub head: Head,
    pub started: bool,
    pub end_hook_done: bool,
    /// A tick before the start found no stock, and none has been loaded since.
    pub unwarmed: bool,
    /// Another caller is at work until then.
    pub busy_until: Millis,
    pub unacknowledged: u64,
    /// Why the last step failed, on whichever host.
    pub failure: Option<String>,
}

impl State {
    /// Once stock is loaded, the window stored with it is the one that orders meet.
    pub fn window(&self) -> (Millis, Millis) {
        match self.head.status {
            StockStatus::Live | StockStatus::Closed if self.head.opens > 0 => {
                (self.head.opens, self.head.closes)
            }
            _ => (self.schedule.starts, self.schedule.ends),
        }
    }

    pub fn phase(&self) -> Phase {
        let ((starts, ends), Head { now, status, total, .. }) = (self.window(), self.head);
        if now >= ends {
            Phase::Ended
        } else if now >= starts {
            if status == StockStatus::Live && total.remaining == 0 { Phase::SoldOut } else { Phase::Active }
        } else if now >= self.schedule.warms() || status != StockStatus::Absent {
            Phase::Warming
        } else {
            Phase::Scheduled
        }
    }

    /// Cleaned up, or so long over that even the note of that has expired.
    pub fn is_finished(&self) -> bool {
        match self.head.status {
            StockStatus::Closed => true,
            StockStatus::Absent => self.head.now >= self.schedule.ends + self.schedule.keep_for,
            StockStatus::Live | StockStatus::Lost => false,
        }
    }

    /// Missing stock that may have been sold from.
    pub fn needs_recovery(&self) -> bool {
        let is_unexplained = match self.head.status {
            StockStatus::Lost => true,
            StockStatus::Absent => self.head.now >= self.schedule.starts && !self.unwarmed,
            StockStatus::Live | StockStatus::Closed => false,
        };
        is_unexplained && !self.end_hook_done && !self.is_finished()
    }

    /// The steps that could run now, in order.
    pub fn due_steps(&self) -> impl Iterator<Item = Step> {
        let (phase, is_live) = (self.phase(), self.head.status == StockStatus::Live);
        let is_cold =
            self.head.status == StockStatus::Absent && !self.needs_recovery() && !self.end_hook_done;
        let has_sales = self.schedule.takes_sales && self.unacknowledged > 0;
        let is_settled = is_live && phase == Phase::Ended && self.head.total.held == 0 && !has_sales;
        let steps = [
            (Step::Warm, is_cold && phase != Phase::Scheduled),
            (Step::Start, is_live && !self.started && matches!(phase, Phase::Active | Phase::SoldOut)),
            (Step::Sales, has_sales),
            (Step::End, is_settled && !self.end_hook_done),
            (Step::Clean, self.end_hook_done),
        ];
        let is_finished = self.is_finished();
        steps.into_iter().filter(move |(_, is_due)| *is_due && !is_finished).map(|(step, _)| step)
    }

    /// When a tick next has something to do. `None` once it never will.
    pub fn due_at(&self) -> Option<Millis> {
        let ((starts, ends), now) = (self.window(), self.head.now);
        let soon = now + self.schedule.interval;
        let next_phase = [self.schedule.warms(), starts, ends].into_iter().find(|at| *at > now);
        let by_next_phase = |at: Millis| next_phase.map_or(at, |next| next.min(at));
        if self.is_finished() {
            return None;
        }
        Some(if self.due_steps().next().is_some() {
            if self.failure.is_some() || self.busy_until > now { by_next_phase(soon) } else { now }
        } else if self.needs_recovery() || (self.schedule.takes_sales && (starts..ends).contains(&now)) {
            by_next_phase(soon)
        } else {
            next_phase.unwrap_or(soon.min(self.head.due))
        })
    }
}
