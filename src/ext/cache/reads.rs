//! The methods that read. Each tries for a value that is kept decoded, and leaves the rest out of line.

use std::collections::HashMap;

use ext_php_rs::types::{ZendStr, Zval};

use super::loading::{Loader, Loading};
use super::{CLASS, State, names};
use crate::cache::{Found, Key, Request};
use crate::clock::{self, Millis};
use crate::error::Result;
use crate::ext::zend::{self, Array, Call, IntoValue, layout, zend_str};

pub fn remember(call: &Call) -> Result<()> {
    let (state, name) = (call.state(&CLASS)?, call.string(0)?);
    call.nullable(1, Call::positive)?;
    call.callable(2)?;
    call.optional(3, Call::array)?;
    if call.with_result(|out| state.read_kept(name, out))? {
        Ok(())
    } else {
        remember_below(call, state, name)
    }
}

#[inline(never)]
fn remember_below(call: &Call, state: &State, name: &ZendStr) -> Result<()> {
    let value = match state.read_shared(name)? {
        Some(value) => value,
        None => {
            let (names, key) = ([call.value(0).shallow_clone()], state.key_to_read(name)?);
            load(call, state, Loader::OfOne(call.callable(2)?), &names, &[&key])?.swap_remove(0)
        }
    };
    call.with_result(|out| value.write_to(out));
    Ok(())
}

pub fn remember_many(call: &Call) -> Result<Array> {
    let (state, names) = (call.state(&CLASS)?, names(call.array(0)?)?);
    call.nullable(1, Call::positive)?;
    let loader = Loader::OfMany(call.callable(2)?);
    call.optional(3, Call::array)?;
    // Each name's kept value, or else its index among the distinct names that have none.
    let mut sources: Vec<Result<Zval, usize>> = Vec::with_capacity(names.len());
    let (mut missing, mut keys, mut indices) = (Vec::new(), Vec::new(), HashMap::new());
    for name in &names {
        let source = state
            .kept(zend_str(name))?
            .ok_or_else(|| *indices.entry(zend::bytes(name)).or_insert(keys.len()));
        if matches!(source, Err(index) if index == keys.len()) {
            missing.push(name.shallow_clone());
            keys.push(state.key_to_read(zend_str(name))?);
        }
        sources.push(source);
    }
    let keys: Vec<&Key> = keys.iter().collect();
    let answers = if keys.is_empty() { Vec::new() } else { load(call, state, loader, &missing, &keys)? };
    let mut values = Array::with_capacity(names.len());
    for (name, source) in names.iter().zip(sources) {
        values.set(name, source.unwrap_or_else(|index| answers[index].shallow_clone()));
    }
    Ok(values)
}

fn load(call: &Call, state: &State, loader: Loader, names: &[Zval], keys: &[&Key]) -> Result<Vec<Zval>> {
    let request = Request { ttl: call.nullable(1, Call::span)?, tags: state.tags(call, 3)? };
    let cache = call.this();
    let mut loading = Loading::new(state, &cache, loader, names, &request);
    let outcome = state.core.remember(keys, &request, &mut loading);
    loading.finish(outcome)
}

pub fn get(call: &Call) -> Result<()> {
    let (state, name) = (call.state(&CLASS)?, call.string(0)?);
    if call.with_result(|out| state.read_kept(name, out))? { Ok(()) } else { get_below(call, state, name) }
}

#[inline(never)]
fn get_below(call: &Call, state: &State, name: &ZendStr) -> Result<()> {
    let default = || (call.count() > 1).then(|| call.value(1).shallow_clone());
    let value = state.read_below(name)?.or_else(default);
    call.with_result(|out| value.write_to(out));
    Ok(())
}

pub fn get_many(call: &Call) -> Result<Array> {
    let (state, names) = (call.state(&CLASS)?, names(call.array(0)?)?);
    let (mut kept, mut keys) = (Vec::with_capacity(names.len()), Vec::new());
    for name in names.iter().map(zend_str) {
        let value = state.kept(name)?;
        if value.is_none() {
            keys.reserve(names.len() - kept.len());
            keys.push(state.key_to_read(name)?);
        }
        kept.push(value);
    }
    let mut below = keys.iter().zip(state.core.read_many(&keys.iter().collect::<Vec<_>>(), false)?);
    let (mut values, now) = (Array::with_capacity(names.len()), clock::now());
    for (name, mut value) in names.iter().zip(kept) {
        if let Some((key, found)) = value.is_none().then(|| below.next()).flatten() {
            value = state.serve_or_miss(zend_str(name), key, found, now)?;
        }
        value.into_iter().for_each(|value| values.set(name, value));
    }
    Ok(values)
}

/// Decodes the value, since one that cannot be decoded is a miss.
pub fn has(call: &Call) -> Result<bool> {
    let (state, name) = (call.state(&CLASS)?, call.string(0)?);
    Ok(state.kept(name)?.is_some() || state.read_below(name)?.is_some())
}

/// Not a read of the value, so neither the tracker nor the hit rate counts it.
pub fn ttl(call: &Call) -> Result<Option<f64>> {
    let state = call.state(&CLASS)?;
    let Some(found) = state.core.read(&state.core.key(call.bytes(0)?)?, true)? else {
        return Ok(None);
    };
    let left = found.fresh_left(clock::now()).max(1);
    Ok(state.codec.decode(found.payload())?.map(|_| clock::to_seconds(left)))
}

impl State {
    #[inline]
    fn key_to_read(&self, name: &ZendStr) -> Result<Key> {
        self.core.key(layout::text(name)).inspect(|key| self.core.record(key.name()))
    }

    #[inline(always)]
    fn read_below(&self, name: &ZendStr) -> Result<Option<Zval>> {
        self.read_shared(name)?.map_or_else(|| self.read_in_full(name), |value| Ok(Some(value)))
    }

    #[inline(never)]
    fn read_in_full(&self, name: &ZendStr) -> Result<Option<Zval>> {
        let key = self.key_to_read(name)?;
        self.serve_or_miss(name, &key, self.core.read(&key, false)?, clock::now())
    }

    fn kept(&self, name: &ZendStr) -> Result<Option<Zval>> {
        let mut value = Zval::new();
        Ok(self.read_kept(name, &mut value)?.then_some(value))
    }

    #[inline]
    fn serve_or_miss(
        &self,
        name: &ZendStr,
        key: &Key,
        found: Option<Found>,
        now: Millis,
    ) -> Result<Option<Zval>> {
        let value = found.as_ref().map(|found| self.decode(name, found, now)).transpose()?.flatten();
        match found.as_ref().filter(|_| value.is_some()) {
            Some(found) => self.core.count_hit(key, found),
            None => self.core.count_miss(),
        }
        Ok(value)
    }
}
