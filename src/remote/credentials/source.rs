//! One client's credentials, as the address or a callback last gave them.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};
use std::{mem, ptr};

use parking_lot::{Mutex, RwLock};

use super::callback::Callback;
use super::host::HostLogins;
use super::login::Login;
use crate::error::{Error, Result};
use crate::os::PerProcess;
use crate::remote::{Address, Credentials};
use crate::shm::Segment;
use crate::{clock, wait};

const POLL: Duration = Duration::from_millis(2);

/// The sources whose callback is due, until a PHP thread comes by.
static REQUESTED: PerProcess<Mutex<Vec<&'static CredentialSource>>> = PerProcess::new();
static ANY_REQUESTED: AtomicBool = AtomicBool::new(false);

/// Runs the callbacks that are due. Call it on a PHP thread, where PHP code may run.
#[inline]
pub fn refresh_requested() -> Result<()> {
    #[cold]
    fn refresh_all() -> Result<()> {
        ANY_REQUESTED.store(false, Relaxed);
        let requested = mem::take(&mut *REQUESTED.get().lock());
        requested.into_iter().try_for_each(CredentialSource::refresh)
    }
    if ANY_REQUESTED.load(Relaxed) { refresh_all() } else { Ok(()) }
}

pub struct CredentialSource {
    user: Option<Vec<u8>>,
    callback: Option<Callback>,
    own: PerProcess<Mutex<Option<Arc<Login>>>>,
    /// What a forked child starts with. A thread that is gone may hold the lock, so nobody waits for it.
    inherited: RwLock<Option<Arc<Login>>>,
    /// A password that was wrong from the start gets no help from the host.
    has_worked: AtomicBool,
    host: HostLogins,
}

impl CredentialSource {
    /// `None` unless the address has a password or names a callback.
    pub fn open(segment: &'static Segment, address: &Address) -> Result<Option<Self>> {
        let options = &address.options().credentials;
        if options.given.password.is_none() && options.callback.is_none() {
            return Ok(None);
        }
        let user = options.given.user.clone();
        let name = [address.identity(), format!(" {user:?} {:?}", options.callback).as_bytes()].concat();
        let source = Self {
            user,
            callback: options.callback.clone().map(Callback::new),
            own: PerProcess::new(),
            inherited: RwLock::new(None),
            has_worked: false.into(),
            host: HostLogins::open(segment, name),
        };
        match source.callback {
            Some(_) => source.host.expect_rotation(),
            None => _ = source.replace(options.given.clone()),
        }
        Ok(Some(source))
    }

    pub fn replace(&self, credentials: Credentials) -> Arc<Login> {
        let login = Login::new(credentials, clock::now());
        self.has_worked.store(self.host.has_worked(&login), Relaxed);
        *self.own.get().lock() = Some(Arc::clone(&login));
        if let Some(mut inherited) = self.inherited.try_write() {
            *inherited = Some(Arc::clone(&login));
        }
        login
    }

    pub fn is_refused(&self) -> bool {
        self.own().is_some_and(|own| own.is_refused())
    }

    /// Has the callback run when the current or the next method of this process ends, if it is due.
    pub fn request_refresh(&'static self) {
        if self.callback.as_ref().is_some_and(|callback| callback.is_due(self.is_refused())) {
            let mut requested = REQUESTED.get().lock();
            if !requested.iter().any(|&source| ptr::eq(source, self)) {
                requested.push(self);
            }
            ANY_REQUESTED.store(true, Relaxed);
        }
    }

    /// What a new connection logs in with. On a PHP thread this may run the callback.
    pub fn login(&'static self, deadline: Instant) -> Result<Arc<Login>> {
        if let Some(callback) = &self.callback {
            self.refresh()?;
            // Another thread or coroutine may be in the callback.
            while !self.is_usable() && callback.may_answer() && Instant::now() < deadline {
                wait::sleep(POLL)?;
                self.refresh()?;
            }
            self.request_refresh();
        }
        let own = self.own();
        let login = own.clone().filter(|own| !own.is_refused()).or_else(|| self.borrowed()).or(own);
        login.ok_or_else(|| Error::Refused(self.callback.as_ref().map(Callback::failure).unwrap_or_default()))
    }

    pub fn record_success(&self, login: &Login) {
        login.set_refused(false);
        self.has_worked.store(true, Relaxed);
        self.host.record_success(login);
    }

    /// Returns whether a new connection would have other credentials.
    pub fn record_refusal(&'static self, login: &Login) -> bool {
        login.set_refused(true);
        if self.has_worked.load(Relaxed) {
            self.host.expect_rotation();
        }
        self.host.record_refusal(login);
        self.request_refresh();
        // In this order, so that a call which ends meanwhile is seen by one or the other.
        self.callback.as_ref().is_some_and(Callback::may_answer)
            || self.is_usable()
            || self.borrowed().is_some()
    }

    fn is_usable(&self) -> bool {
        self.own().is_some_and(|own| !own.is_refused())
    }

    fn own(&self) -> Option<Arc<Login>> {
        let mut own = self.own.get().lock();
        if own.is_none() {
            *own = self.inherited.try_read().and_then(|inherited| inherited.clone());
        }
        own.clone()
    }

    fn borrowed(&self) -> Option<Arc<Login>> {
        let may_borrow = self.callback.is_some()
            || self.has_worked.load(Relaxed)
            || self.own().is_some_and(|own| self.host.has_worked(&own));
        may_borrow.then(|| self.host.newest()).flatten()
    }

    fn refresh(&self) -> Result<()> {
        let Some(callback) = &self.callback else { return Ok(()) };
        callback.call_if_due(self.is_refused(), |Credentials { user, password }| {
            // This process may have no need to connect, while another's helper thread has.
            self.host
                .offer(&self.replace(Credentials { user: user.or_else(|| self.user.clone()), password }));
        })
    }
}
