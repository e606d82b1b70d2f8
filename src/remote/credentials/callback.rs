//! When the application's callback is asked for credentials. Only a PHP thread can ask.

use std::cell::Cell;
use std::time::{Duration, Instant};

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
const POLL: Duration = Duration::from_millis(2);

pub struct Provided {
    pub credentials: Credentials,
    /// How long until the callback is asked again.
    pub refresh: Millis,
}

/// Calls the callback of this name. `None` if there is none, or PHP cannot run just now.
/// [`Error::Refused`] says how it failed.
type Provider = fn(&str) -> Result<Option<Provided>>;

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
    /// Whether a call is under way, and in which coroutine.
    caller: Option<Option<i64>>,
    failure: Option<String>,
    was_unavailable: bool,
}

impl Callback {
    pub fn new(name: String) -> Self {
        Self { name, schedule: PerProcess::new() }
    }

    /// Whether this thread can expect an answer, now that the last one is refused.
    pub fn may_answer(&self) -> bool {
        let was_unavailable = || std::mem::take(&mut self.schedule.get().lock().was_unavailable);
        PROVIDER.get().is_some() && !was_unavailable() && (self.is_due(true) || self.is_called_elsewhere())
    }

    pub fn is_due(&self, is_refused: bool) -> bool {
        let (schedule, now) = (self.schedule.get().lock(), clock::now());
        now >= schedule.not_before && (is_refused || now >= schedule.refresh_at)
    }

    /// `None` if it gave nothing. An error means that the request is ending.
    pub fn call(&self, is_refused: bool) -> Result<Option<Credentials>> {
        let Some(provider) = PROVIDER.get() else { return Ok(None) };
        let mut schedule = self.schedule.get().lock();
        // This also keeps a callback that uses the address from calling itself.
        (schedule.caller, schedule.not_before) = (Some(wait::coroutine_id()), clock::now() + LONGEST_CALL);
        drop(schedule);

        let outcome = provider(&self.name).and_then(|provided| provided.map(within_limit).transpose());

        let (mut schedule, now) = (self.schedule.get().lock(), clock::now());
        (schedule.caller, schedule.not_before, schedule.failure) = (None, 0, None);
        schedule.was_unavailable = matches!(outcome, Ok(None));
        match outcome {
            Ok(Some(Provided { credentials, refresh })) => {
                schedule.refresh_at = now.saturating_add(refresh);
                schedule.not_before = if is_refused { now + PAUSE } else { 0 };
                Ok(Some(credentials))
            }
            Err(Error::Refused(cause)) => {
                let failure = self.describe(&cause);
                log::warn("credentials", || failure.clone());
                (schedule.failure, schedule.not_before) = (Some(failure), now + PAUSE);
                Ok(None)
            }
            other => other.map(|_| None),
        }
    }

    /// Waits while another coroutine's call is under way.
    pub fn await_call(&self, deadline: Instant) -> Result<()> {
        while wait::in_coroutine() && self.is_called_elsewhere() && Instant::now() < deadline {
            wait::sleep(POLL)?;
        }
        Ok(())
    }

    fn is_called_elsewhere(&self) -> bool {
        let caller = self.schedule.get().lock().caller;
        caller.is_some_and(|caller| caller != wait::coroutine_id())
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
