//! A look through a value before PHP's serializer gets it.
//!
//! That serializer writes a resource as 0 without a word, and has no limit on size or depth. An
//! object whose own code chooses what is stored is not entered: that code must run only once.

use std::collections::HashSet;
use std::{ptr, slice};

use ext_php_rs::ffi::{self, zend_array, zend_class_entry, zend_object, zend_reference};
use ext_php_rs::types::Zval;

use super::classes;
use super::limits::{MOST_BYTES, MOST_DEPTH, holds, too_deep, too_large};
use crate::error::Result;
use crate::ext::zend::layout::{Key, View, entries, text, view};
use crate::ext::zend::{Array, Callable, IntoValue, string};

pub fn inspect(value: &Zval) -> Result<()> {
    let mut inspector = Inspector::default();
    inspector.value(value, 0)?;
    while let Some((container, depth)) = inspector.containers.pop() {
        let method = Array::list([container, string(b"__serialize")]).into_value();
        if let Some(method) = Callable::new(&method) {
            inspector.value(&method.call(&[])?, depth)?;
        }
    }
    Ok(())
}

#[derive(Default)]
struct Inspector {
    /// The objects and references met so far, each of which is written once.
    seen: HashSet<usize>,
    /// The references that lead to here from the nearest object.
    open: Vec<usize>,
    /// Built-in objects such as an `ArrayObject`, which keep their items out of their properties. They
    /// are asked afterwards: a call could run destructors, which could change what a walk is reading.
    containers: Vec<(Zval, usize)>,
    /// The least that the encoding will take.
    bytes: usize,
}

impl Inspector {
    fn value(&mut self, value: &Zval, depth: usize) -> Result<()> {
        self.count(2)?;
        match view(value) {
            View::String(string) => self.count(string.len),
            View::Array(array) => self.array(array, depth + 1),
            View::Object(object) if self.seen.insert(ptr::from_ref(object).addr()) => {
                let outer = std::mem::take(&mut self.open);
                self.object(value, object, depth)?;
                self.open = outer;
                Ok(())
            }
            View::Reference(reference) => self.reference(reference, depth),
            View::Resource => Err(holds("a resource")),
            _ => Ok(()),
        }
    }

    fn count(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > MOST_BYTES { Err(too_large()) } else { Ok(()) }
    }

    fn array(&mut self, array: &zend_array, depth: usize) -> Result<()> {
        if depth > MOST_DEPTH {
            return Err(too_deep());
        }
        entries(array).try_for_each(|(key, value)| {
            self.count(4 + if let Key::String(name) = key { name.len } else { 0 })?;
            self.value(value, depth)
        })
    }

    fn reference(&mut self, reference: &zend_reference, depth: usize) -> Result<()> {
        let address = ptr::from_ref(reference).addr();
        if self.open.contains(&address) {
            return Err(holds("a recursive array"));
        }
        if self.seen.insert(address) {
            self.open.push(address);
            self.value(&reference.val, depth)?;
            self.open.pop();
        }
        Ok(())
    }

    fn object(&mut self, value: &Zval, object: &zend_object, depth: usize) -> Result<()> {
        // SAFETY: an object's class outlives it.
        let class = unsafe { &*object.ce };
        if class.ce_flags & ffi::ZEND_ACC_ENUM != 0 {
            return Ok(());
        }
        if class.ce_flags & ffi::ZEND_ACC_NOT_SERIALIZABLE != 0 {
            return Err(holds(&format!("an object that cannot be serialized ({})", name_of(class))));
        }
        if depth >= MOST_DEPTH {
            return Err(too_deep());
        }
        // SAFETY: a class's methods live as long as it does, and each starts with its type.
        match unsafe { class.__serialize.as_ref().map(|method| u32::from(method.type_)) } {
            Some(ffi::ZEND_INTERNAL_FUNCTION) => {
                self.containers.push((value.shallow_clone(), depth));
                Ok(())
            }
            None if class.serialize.is_none() && classes::method(class, b"__sleep").is_null() => {
                self.properties(object, depth + 1)
            }
            _ => Ok(()),
        }
    }

    fn properties(&mut self, object: &zend_object, depth: usize) -> Result<()> {
        // SAFETY: an object ends in a value for each declared property, and may have a table of others.
        let (declared, others) = unsafe {
            let count = (*object.ce).default_properties_count as usize;
            (slice::from_raw_parts(object.properties_table.as_ptr(), count), object.properties.as_ref())
        };
        declared.iter().try_for_each(|value| self.value(value, depth))?;
        others.map_or(Ok(()), |others| self.array(others, depth))
    }
}

/// The name of an anonymous class goes on after a NUL, with the path of its file.
fn name_of(class: &zend_class_entry) -> String {
    // SAFETY: every class has a name.
    let name = text(unsafe { &*class.name });
    String::from_utf8_lossy(name.split(|byte| *byte == 0).next().unwrap_or(name)).into_owned()
}
