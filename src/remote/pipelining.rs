//! Automatic pipelining: the coroutines of a worker share round trips.
//!
//! A call that finds its node idle is sent at once. Otherwise it is queued until the event loop's
//! next turn, and all the calls queued by then are sent as one batch. A sender coroutine of its
//! own does that, so cancelling one caller harms no other. No thread is involved, and each node
//! has its own pipeline, so a silent node delays only its own calls.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use super::dispatch::{self, Destination};
use super::routes::Router;
use super::{Batch, Node, Replies};
use crate::error::{Error, Result};
use crate::os;
use crate::wait::{self, Scheduler};

/// For each pipeline, and so the most connections that small calls open to a node.
const MOST_IN_FLIGHT: usize = 8;

/// In bytes. A larger batch gains nothing from sharing a round trip, and would delay the others.
const LARGEST_SHARED: usize = 64 << 10;

struct Pipeline {
    router: &'static dyn Router,
    timeout: Duration,
    queued: RefCell<Vec<Rc<QueuedCall>>>,
    in_flight: Cell<usize>,
    /// Whether a sender is about to take the queued calls.
    has_sender: Cell<bool>,
}

struct QueuedCall {
    coroutine: i64,
    batch: Batch,
    state: RefCell<CallState>,
}

#[derive(Default)]
enum CallState {
    Waiting,
    Answered(Replies),
    /// No sender could be started, so the caller must send its own batch.
    NoSender,
    /// The caller has returned or was cancelled.
    #[default]
    Gone,
}

/// The count of forks, the router's address, and the node unless the batch is for several.
type PipelineId = (u32, usize, Option<Node>);

thread_local! {
    static PIPELINES: RefCell<HashMap<PipelineId, &'static Pipeline>> = RefCell::default();
}

pub fn run(
    router: &'static dyn Router,
    timeout: Duration,
    node: Option<Node>,
    batch: &Batch,
    (scheduler, coroutine): (&'static dyn Scheduler, i64),
) -> Result<Replies> {
    let pipeline = Pipeline::of(router, timeout, node);
    if batch.wire().len() > LARGEST_SHARED {
        return Ok(pipeline.send(batch));
    }
    if pipeline.in_flight.get() == 0 && !pipeline.has_sender.get() {
        let replies = pipeline.send_counted(batch);
        return pipeline.hand_over_queued(scheduler).map(|()| replies);
    }
    if !pipeline.ensure_sender(scheduler)? {
        return Ok(pipeline.send(batch));
    }
    let call = Rc::new(QueuedCall { coroutine, batch: batch.clone(), state: CallState::Waiting.into() });
    pipeline.queued.borrow_mut().push(Rc::clone(&call));
    loop {
        let parked = scheduler.suspend();
        let state = call.state.take();
        parked?;
        match state {
            CallState::Answered(replies) => return Ok(replies),
            CallState::NoSender => return Ok(pipeline.send(batch)),
            _ => *call.state.borrow_mut() = CallState::Waiting,
        }
    }
}

impl Pipeline {
    fn of(router: &'static dyn Router, timeout: Duration, node: Option<Node>) -> &'static Self {
        let id = (os::fork_count(), std::ptr::from_ref(router).addr(), node);
        let new = || Self {
            router,
            timeout,
            queued: RefCell::default(),
            in_flight: 0.into(),
            has_sender: false.into(),
        };
        PIPELINES.with_borrow_mut(|all| *all.entry(id).or_insert_with(|| Box::leak(Box::new(new()))))
    }

    fn send(&self, batch: &Batch) -> Replies {
        dispatch::run(Destination::ByKey(self.router), batch, Instant::now() + self.timeout)
    }

    /// Calls that come meanwhile are queued, so the caller must see to them afterwards.
    fn send_counted(&self, batch: &Batch) -> Replies {
        self.in_flight.update(|count| count + 1);
        let replies = self.send(batch);
        self.in_flight.update(|count| count - 1);
        replies
    }

    /// Whether a queued call will be sent: by a new sender, or after the next batch in flight ends.
    fn ensure_sender(&'static self, scheduler: &'static dyn Scheduler) -> Result<bool> {
        if self.has_sender.get() || self.in_flight.get() >= MOST_IN_FLIGHT {
            return Ok(true);
        }
        scheduler.spawn(Box::new(move || self.run_sender(scheduler)))?;
        Ok(self.has_sender.get())
    }

    /// Gives the queued calls to a sender, or else back to their callers.
    fn hand_over_queued(&'static self, scheduler: &'static dyn Scheduler) -> Result<()> {
        if self.queued.borrow().is_empty() || self.ensure_sender(scheduler)? {
            return Ok(());
        }
        self.queued.take().iter().try_for_each(|call| call.wake(CallState::NoSender, scheduler))
    }

    fn run_sender(&'static self, scheduler: &'static dyn Scheduler) -> Result<()> {
        self.has_sender.set(true);
        only_fatal(wait::next_turn())?;
        while self.send_queued(scheduler)? {}
        Ok(())
    }

    /// Sends the queued calls and wakes their callers. Returns whether this sender takes the next too.
    fn send_queued(&'static self, scheduler: &'static dyn Scheduler) -> Result<bool> {
        self.has_sender.set(false);
        let mut calls = self.queued.take();
        calls.retain(|call| call.is_waiting());
        if calls.is_empty() {
            return Ok(false);
        }
        let mut all = Batch::new();
        calls.iter().for_each(|call| all.append(&call.batch));
        let replies = self.send_counted(&all);

        // Callers that call again as soon as they are woken need no new sender.
        let mut takes_next = !self.has_sender.replace(true);
        let mut start = 0;
        for (position, call) in calls.iter().enumerate() {
            // If no other has called again, the last caller is faster sending its next call itself.
            if takes_next && position + 1 == calls.len() && self.queued.borrow().is_empty() {
                takes_next = false;
                self.has_sender.set(false);
            }
            let mut own = Replies::failed(call.batch.len(), Error::Cancelled);
            for index in 0..own.len() {
                own.set_copy(index, replies.frame(start + index).map_err(error_for_caller));
            }
            start += own.len();
            call.wake(CallState::Answered(own), scheduler)?;
        }
        Ok(takes_next)
    }
}

impl QueuedCall {
    fn wake(&self, outcome: CallState, scheduler: &dyn Scheduler) -> Result<()> {
        if !self.is_waiting() {
            return Ok(());
        }
        self.state.replace(outcome);
        only_fatal(scheduler.resume(self.coroutine))
    }

    fn is_waiting(&self) -> bool {
        matches!(*self.state.borrow(), CallState::Waiting)
    }
}

/// Drops any other error: a sender that is cancelled must still wake its callers.
fn only_fatal(outcome: Result<()>) -> Result<()> {
    if outcome == Err(Error::Fatal) { outcome } else { Ok(()) }
}

/// If the application cancels a sender, its callers see an outage: they were not cancelled.
fn error_for_caller(error: Error) -> Error {
    if error.is_backend_failure() {
        error
    } else {
        Error::Unreachable("the call to Redis was interrupted".into())
    }
}
