//! When the application's callback is asked for credentials. Only a PHP thread can ask.

use std::cell::Cell;
use std::thread::{self, ThreadId};

use parking_lot::Mutex;

use super::login::LONGEST_CREDENTIAL;
use crate::clock::{self, Millis};
use crate::error::{Error, Result, quoted};
use crate::os::PerProcess;
use crate::remote::Credentials;
use crate::{log, wait};

/// After a call that failed or that a refusal caused, so that a broken token service is not flooded.
const PAUSE: Millis = 1_000;
/// A fatal error can end a call without a trace.
const LONGEST_CALL: Millis = 30_000;

pub struct Provided {
    pub credentials: Credentials,
    /// How long until the callback is asked again.
    pub refresh: Millis,
}

/// Calls a callback. [`Error::Refused`] says how it failed.
pub type Ask = Box<dyn FnOnce() -> Result<Provided>>;

/// Finds this thread's callback of a name. `None` if it has none, or PHP cannot run just now.
type Provider = fn(&str) -> Option<Ask>;

thread_local! {
    static PROVIDER: Cell<Option<Provider>> = const { Cell::new(None) };
}

/// For the calling thread only.
pub fn set_provider(provider: Provider) {
    PROVIDER.set(Some(provider));
}

pub struct Callback {
    name: String,
    schedule: PerProcess<Mutex<Schedule>>,
}

#[derive(Default)]
struct Schedule {
    refresh_at: Millis,
    not_before: Millis,
    /// The thread and the coroutine in which a call is under way.
    caller: Option<(ThreadId, Option<i64>)>,
    failure: Option<String>,
}

impl Schedule {
    fn is_due(&self, is_refused: bool) -> bool {
        let now = clock::now();
        now >= self.not_before && (is_refused || now >= self.refresh_at)
    }

    /// Whether a call is under way that can go on while the asker waits.
    fn is_called_elsewhere(&self) -> bool {
        self.caller.is_some_and(|(thread, coroutine)| {
            thread != thread::current().id() || (wait::in_coroutine() && coroutine != wait::coroutine_id())
        })
    }
}

impl Callback {
    pub fn new(name: String) -> Self {
        Self { name, schedule: PerProcess::new() }
    }

    /// Whether this thread can expect an answer, now that it has none or the last one is refused.
    pub fn may_answer(&self) -> bool {
        self.find().is_some() && {
            let schedule = self.schedule.get().lock();
            schedule.is_due(true) || schedule.is_called_elsewhere()
        }
    }

    pub fn is_due(&self, is_refused: bool) -> bool {
        self.schedule.get().lock().is_due(is_refused)
    }

    /// `keep` gets the answer before others learn that the call has ended. An error means that the
    /// request is ending.
    pub fn call_if_due(&self, is_refused: bool, keep: impl FnOnce(Credentials)) -> Result<()> {
        let Some(ask) = self.find() else { return Ok(()) };
        let mut schedule = self.schedule.get().lock();
        if !schedule.is_due(is_refused) {
            return Ok(());
        }
        schedule.caller = Some((thread::current().id(), wait::coroutine_id()));
        // This also keeps a callback that uses the address from calling itself.
        schedule.not_before = clock::now() + LONGEST_CALL;
        drop(schedule);

        let outcome = ask().and_then(within_limit).map(|Provided { credentials, refresh }| {
            keep(credentials);
            refresh
        });

        let (mut schedule, now) = (self.schedule.get().lock(), clock::now());
        (schedule.caller, schedule.not_before, schedule.failure) = (None, 0, None);
        match outcome {
            Ok(refresh) => {
                schedule.refresh_at = now.saturating_add(refresh);
                schedule.not_before = if is_refused { now + PAUSE } else { 0 };
            }
            Err(Error::Refused(cause)) => {
                let failure = self.describe(&cause);
                log::warn("credentials", || failure.clone());
                (schedule.failure, schedule.not_before) = (Some(failure), now + PAUSE);
            }
            Err(error) => return Err(error),
        }
        Ok(())
    }

    fn find(&self) -> Option<Ask> {
        PROVIDER.get()?(&self.name)
    }

    /// Why there are no credentials.
    pub fn failure(&self) -> String {
        let failure = self.schedule.get().lock().failure.clone();
        failure.unwrap_or_else(|| self.describe("has not run; register it with Credentials::provide()"))
    }

    fn describe(&self, problem: &str) -> String {
        format!("the credentials callback {} {problem}", quoted(self.name.as_bytes()))
    }
}

fn within_limit(provided: Provided) -> Result<Provided> {
    let Credentials { user, password } = &provided.credentials;
    if user.iter().chain(password).any(|text| text.len() > LONGEST_CREDENTIAL) {
        return Err(Error::Refused(format!("returned more than {LONGEST_CREDENTIAL} bytes")));
    }
    Ok(provided)
}
