//! PHP enums whose cases stand for those of a Rust enum.

use std::fmt::Debug;
use std::ptr;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use ext_php_rs::ffi::{self, zend_class_entry, zend_string};
use ext_php_rs::types::Zval;

use super::engine::{interned, leak};

/// A pure enum in the `Preheat` namespace. Each case has its Rust name.
pub struct Enumeration<T, const CASES: usize> {
    name: &'static str,
    cases: [T; CASES],
    entry: AtomicPtr<zend_class_entry>,
    names: [AtomicPtr<zend_string>; CASES],
}

impl<T: PartialEq + Debug, const CASES: usize> Enumeration<T, CASES> {
    pub const fn new(name: &'static str, cases: [T; CASES]) -> Self {
        let names = [const { AtomicPtr::new(ptr::null_mut()) }; CASES];
        Self { name, cases, entry: AtomicPtr::new(ptr::null_mut()), names }
    }

    pub fn register(&self) {
        let name = leak(&format!("Preheat\\{}", self.name));
        // SAFETY: this runs at module start-up, and the names last as long as the engine.
        unsafe {
            let class = ffi::zend_register_internal_enum(name, ffi::IS_UNDEF as u8, ptr::null());
            // As every enum that PHP code declares is.
            (*class).ce_flags |= ffi::ZEND_ACC_FINAL;
            for (case, place) in self.cases.iter().zip(&self.names) {
                let name = interned(&format!("{case:?}"));
                ffi::zend_enum_add_case(class, name, ptr::null_mut());
                place.store(name, Relaxed);
            }
            self.entry.store(class, Relaxed);
        }
    }

    /// The engine makes each case's object anew for every request, so none is kept here.
    #[inline]
    pub fn case(&self, case: T) -> Zval {
        let position = self.cases.iter().position(|known| *known == case).expect("every case is listed");
        let (class, name) = (self.entry.load(Relaxed), self.names[position].load(Relaxed));
        let mut value = Zval::new();
        // SAFETY: the case is registered, and `value` takes a reference of its own.
        value.set_object(unsafe { &mut *ffi::zend_enum_get_case(class, name) });
        value
    }
}
