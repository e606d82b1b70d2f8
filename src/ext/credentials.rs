//! `Preheat\Credentials`: the application's callbacks, for addresses with `credentials=NAME`.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

use ext_php_rs::types::Zval;

use super::zend::{self, Arg, Callable, Class, methods};
use crate::clock::Millis;
use crate::error::{Error, Result};
use crate::remote::Credentials;
use crate::remote::credentials::{self, Ask, Provided};

pub static CLASS: Class<()> = Class::new("Credentials");

methods! {
    #[static] provide(name: string, callback: ?callable, refresh: float = 60.0) -> void => provide;
}

struct Registration {
    name: Vec<u8>,
    /// The request's memory is gone when the thread ends.
    closure: ManuallyDrop<Zval>,
    refresh: Millis,
}

thread_local! {
    static REGISTERED: RefCell<Vec<Registration>> = const { RefCell::new(Vec::new()) };
}

pub fn end_request() {
    let _ = REGISTERED.take().into_iter().try_for_each(release);
}

/// Another extension's shutdown may have run code that registered one after ours. It dies with the request.
pub fn after_request() {
    REGISTERED.take();
}

fn provide(call: &args::provide) -> Result<()> {
    let (name, refresh) = (call.name().bytes()?.to_vec(), call.refresh().duration()?);
    if name.is_empty() {
        return Err(call.name().value_error("must not be empty"));
    }
    let closure = call.callback().map(Arg::closure)?.map(ManuallyDrop::new);
    credentials::set_provider(find);
    let replaced = REGISTERED.with_borrow_mut(|all| {
        let replaced = all.iter().position(|it| it.name == name).map(|position| all.remove(position));
        all.extend(closure.map(|closure| Registration { name, closure, refresh }));
        replaced
    });
    replaced.map_or(Ok(()), release)
}

/// What the closure has captured may have a destructor.
fn release(registration: Registration) -> Result<()> {
    zend::guarded(|| drop(ManuallyDrop::into_inner(registration.closure)))
}

fn find(name: &str) -> Option<Ask> {
    let (closure, refresh) = REGISTERED.with_borrow(|all| {
        let registration = all.iter().find(|it| it.name == name.as_bytes() && zend::can_call());
        registration.map(|it| (it.closure.shallow_clone(), it.refresh))
    })?;
    Some(Box::new(move || ask(&closure, refresh)))
}

fn ask(closure: &Zval, refresh: Millis) -> Result<Provided> {
    let returned = match Callable::new(closure).expect("it is a closure").call(&[]) {
        Err(Error::Thrown) => {
            // Its message may quote a token.
            let thrown = zend::take_exception().ok_or(Error::Thrown)?;
            return Err(Error::Refused(format!("threw {}", zend::type_name(&thrown))));
        }
        returned => returned?,
    };
    let unusable = || Error::Refused("must return a password or [user, password], none of them empty".into());
    Ok(Provided { credentials: credentials_in(&returned).ok_or_else(unusable)?, refresh })
}

fn credentials_in(returned: &Zval) -> Option<Credentials> {
    let text = |value: &Zval| {
        value.dereference().zend_str().map(|text| text.as_bytes().to_vec()).filter(|text| !text.is_empty())
    };
    let Some(pair) = returned.array().filter(|pair| pair.len() == 2) else {
        return Some(Credentials { user: None, password: Some(text(returned)?) });
    };
    Some(Credentials { user: Some(text(pair.get_index(0)?)?), password: Some(text(pair.get_index(1)?)?) })
}
