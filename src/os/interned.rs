//! Objects that are built once for each description, and then kept for the life of the process.

use std::collections::HashMap;
use std::hash::Hash;

use parking_lot::Mutex;

use super::process::PerProcess;
use crate::error::Result;

/// A forked child starts with none.
pub struct Interned<K, V: 'static>(PerProcess<Mutex<HashMap<K, &'static V>>>);

impl<K: Eq + Hash + 'static, V> Interned<K, V> {
    pub const fn new() -> Self {
        Self(PerProcess::new())
    }

    pub fn get(&self, key: K, build: impl FnOnce() -> Result<V>) -> Result<&'static V> {
        let mut known = self.0.get().lock();
        if let Some(value) = known.get(&key) {
            return Ok(value);
        }
        Ok(known.entry(key).or_insert(Box::leak(Box::new(build()?))))
    }
}

/// Identifies an object that is never freed, as part of a key.
pub fn id<T>(object: &'static T) -> usize {
    std::ptr::from_ref(object).addr()
}
