//! Lets the coroutines of a worker share round trips.
//!
//! A call that finds its node idle goes at once. Otherwise it waits for the event loop's next
//! turn, and all that gathered by then leave as one pipeline. A pilot coroutine of its own flies
//! that, so cancelling a caller harms no other. No thread is involved, and each node has its own
//! lane, so a silent one delays nobody else.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use super::{Batch, Node, Replies};
use crate::error::{Error, Result};
use crate::os;
use crate::wait::{self, Scheduler};

/// For each lane, and so the most connections that small calls open to a node.
const MOST_IN_THE_AIR: usize = 8;

/// A larger batch gains nothing from company, and would hold it up.
const LARGEST_PASSENGER: usize = 64 << 10;

/// Runs a batch for a lane.
pub trait Carrier {
    fn carry(&self, batch: &Batch) -> Replies;
}

struct Lane {
    carrier: &'static dyn Carrier,
    waiting: RefCell<Vec<Rc<Seat>>>,
    in_the_air: Cell<usize>,
    /// Whether a pilot is about to take those who are waiting.
    is_boarding: Cell<bool>,
}

struct Seat {
    coroutine: i64,
    batch: Batch,
    state: Cell<SeatState>,
}

#[derive(Default)]
enum SeatState {
    Waiting,
    Landed(Replies),
    /// No coroutine could be started, so the caller must go by itself.
    Stranded,
    #[default]
    Left,
}

/// The count of forks, the carrier's address, and the node unless the batch is for several.
type LaneName = (u32, usize, Option<Node>);

thread_local! {
    static LANES: RefCell<HashMap<LaneName, &'static Lane>> = RefCell::default();
}

pub fn run(
    carrier: &'static dyn Carrier,
    node: Option<Node>,
    batch: &Batch,
    (scheduler, coroutine): (&'static dyn Scheduler, i64),
) -> Result<Replies> {
    if batch.wire().len() > LARGEST_PASSENGER {
        return Ok(carrier.carry(batch));
    }
    let lane = Lane::of(carrier, node);
    if lane.in_the_air.get() == 0 && !lane.is_boarding.get() {
        let replies = lane.carry(batch);
        return lane.look_after_waiting(scheduler).map(|()| replies);
    }
    if !lane.find_pilot(scheduler)? {
        return Ok(carrier.carry(batch));
    }
    let seat = Rc::new(Seat { coroutine, batch: batch.clone(), state: Cell::new(SeatState::Waiting) });
    lane.waiting.borrow_mut().push(Rc::clone(&seat));
    loop {
        let parked = scheduler.suspend();
        let state = seat.state.take();
        parked?;
        match state {
            SeatState::Landed(replies) => return Ok(replies),
            SeatState::Stranded => return Ok(carrier.carry(batch)),
            _ => seat.state.set(SeatState::Waiting),
        }
    }
}

impl Lane {
    fn of(carrier: &'static dyn Carrier, node: Option<Node>) -> &'static Self {
        let name = (os::fork_count(), std::ptr::from_ref(carrier).addr(), node);
        let new =
            || Self { carrier, waiting: RefCell::default(), in_the_air: 0.into(), is_boarding: false.into() };
        LANES.with_borrow_mut(|lanes| *lanes.entry(name).or_insert_with(|| Box::leak(Box::new(new()))))
    }

    fn carry(&self, batch: &Batch) -> Replies {
        self.in_the_air.update(|count| count + 1);
        let replies = self.carrier.carry(batch);
        self.in_the_air.update(|count| count - 1);
        replies
    }

    /// Whether somebody will take a caller that waits: a new pilot, or the next flight to end.
    fn find_pilot(&'static self, scheduler: &'static dyn Scheduler) -> Result<bool> {
        if self.is_boarding.get() || self.in_the_air.get() >= MOST_IN_THE_AIR {
            return Ok(true);
        }
        scheduler.spawn(Box::new(move || self.pilot(scheduler)))?;
        Ok(self.is_boarding.get())
    }

    fn look_after_waiting(&'static self, scheduler: &'static dyn Scheduler) -> Result<()> {
        if self.waiting.borrow().is_empty() || self.find_pilot(scheduler)? {
            return Ok(());
        }
        self.waiting.take().iter().try_for_each(|seat| seat.wake(SeatState::Stranded, scheduler))
    }

    fn pilot(&'static self, scheduler: &'static dyn Scheduler) -> Result<()> {
        self.is_boarding.set(true);
        unless_fatal(wait::next_turn())?;
        while self.fly(scheduler)? {}
        Ok(())
    }

    /// Takes those who are waiting there and back. Returns whether it is to take the next lot too.
    fn fly(&'static self, scheduler: &'static dyn Scheduler) -> Result<bool> {
        self.is_boarding.set(false);
        let mut seats = self.waiting.take();
        seats.retain(|seat| seat.is_waiting());
        if seats.is_empty() {
            return Ok(false);
        }
        let mut all = Batch::new();
        seats.iter().for_each(|seat| all.append(&seat.batch));
        let replies = self.carry(&all);

        // Those who call again as soon as they are answered need no new pilot.
        let mut takes_next = !self.is_boarding.replace(true);
        let mut start = 0;
        for (position, seat) in seats.iter().enumerate() {
            // One that is left alone does better with none.
            if takes_next && position + 1 == seats.len() && self.waiting.borrow().is_empty() {
                takes_next = false;
                self.is_boarding.set(false);
            }
            let mut own = Replies::failed(seat.batch.len(), Error::Cancelled);
            for index in 0..own.len() {
                own.set_copy(index, replies.frame(start + index).map_err(not_the_callers));
            }
            start += own.len();
            seat.wake(SeatState::Landed(own), scheduler)?;
        }
        Ok(takes_next)
    }
}

impl Seat {
    fn wake(&self, outcome: SeatState, scheduler: &dyn Scheduler) -> Result<()> {
        if !self.is_waiting() {
            return Ok(());
        }
        self.state.set(outcome);
        unless_fatal(scheduler.resume(self.coroutine))
    }

    fn is_waiting(&self) -> bool {
        let state = self.state.take();
        let is_waiting = matches!(state, SeatState::Waiting);
        self.state.set(state);
        is_waiting
    }
}

/// A pilot that is cancelled must still see to its passengers.
fn unless_fatal(outcome: Result<()>) -> Result<()> {
    if outcome == Err(Error::Fatal) { outcome } else { Ok(()) }
}

/// The application may cancel a pilot, which does not cancel its passengers.
fn not_the_callers(error: Error) -> Error {
    if error.is_store_trouble() {
        error
    } else {
        Error::Unreachable("the call to Redis was interrupted".into())
    }
}
