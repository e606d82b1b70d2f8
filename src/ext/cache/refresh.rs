//! Reloads that nobody waits for: in a new coroutine under Swoole, after the response under FPM.
//!
//! Each takes its lease only when it runs, so one that never does holds nobody up.

use std::cell::Cell;
use std::time::Duration;

use ext_php_rs::types::Zval;

use super::CLASS;
use super::loading::{Loader, Loading};
use crate::cache::{Key, Request};
use crate::clock::Millis;
use crate::error::{Error, Result};
use crate::ext::zend::{self, Callable};
use crate::ext::{exceptions, job, swoole};
use crate::{log, wait};

/// A request that has left this many for later runs any more at once.
const MOST_PENDING: usize = 1000;

thread_local!(static PENDING: Cell<usize> = const { Cell::new(0) });

pub struct Refresh {
    pub cache: Zval,
    /// A closure.
    pub loader: Zval,
    pub is_batch: bool,
    pub names: Vec<Zval>,
    pub request: Request,
    pub min_fresh: Millis,
}

impl Refresh {
    /// False where there is no later to run it in.
    pub fn schedule(self) -> Result<bool> {
        if swoole::coroutine_id().is_some() {
            // A new coroutine runs until it first waits, and its creator has a value to return.
            return swoole::spawn(move || self.run_after(wait::sleep(Duration::from_millis(1))));
        }
        if zend::server_api() != c"fpm-fcgi" || PENDING.replace(PENDING.get() + 1) >= MOST_PENDING {
            return Ok(false);
        }
        // Twice, to come after the application's own shutdown functions, which may have output.
        let after_response = move || self.run_after(call_function("fastcgi_finish_request", &[]));
        at_shutdown(move || at_shutdown(after_response)).map(|()| true)
    }

    /// Nobody is there to catch, and an uncaught exception would end a Swoole worker.
    fn run_after(self, prelude: Result<()>) -> Result<()> {
        let cause = match prelude.and_then(|()| self.run()) {
            Err(Error::Thrown) => exceptions::describe(&zend::take_exception().ok_or(Error::Thrown)?),
            Err(error) if error != Error::Fatal => error.to_string(),
            outcome => return outcome,
        };
        log::warn("refresh", || format!("a refresh failed: {cause}"));
        Ok(())
    }

    fn run(&self) -> Result<()> {
        let (state, loader) = (CLASS.state(&self.cache)?, Callable::new(&self.loader).expect("a closure"));
        let loader = if self.is_batch { Loader::OfMany(loader) } else { Loader::OfOne(loader) };
        let keys = self.names.iter().map(|name| state.core.key(zend::bytes(name)));
        let keys = keys.collect::<Result<Vec<_>>>()?;
        let keys: Vec<&Key> = keys.iter().collect();
        let due = state.core.still_cached(&keys)?;
        let mut loading = Loading::new(state, &self.cache, loader, &self.names, &self.request);
        let outcome = state.core.refresh(&keys, &due, self.min_fresh, &self.request, &mut loading);
        loading.finish(outcome).map(drop)
    }
}

pub fn forget_pending() {
    PENDING.set(0);
}

fn at_shutdown(work: impl FnOnce() -> Result<()> + 'static) -> Result<()> {
    call_function("register_shutdown_function", &[job::callable(Box::new(work))])
}

/// Does nothing if the function has been disabled.
fn call_function(name: &str, arguments: &[Zval]) -> Result<()> {
    let name = zend::string(name.as_bytes());
    Callable::new(&name).map_or(Ok(()), |function| function.call(arguments).map(drop))
}
