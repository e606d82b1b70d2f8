//! The classes that a stored value names, and whether they still fit it.
//!
//! A plan records a class's shape, a hash of what it declared. If that differs now, an object could be left without
//! a property that its constructor would have set, so the value is a miss. The serializer's text records only
//! how each class was used.

use std::ptr;

use ext_php_rs::ffi::{self, zend_class_entry, zend_function, zend_property_info};
use ext_php_rs::types::Zval;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::outline::ClassUse;
use crate::ext::zend::layout::text;
use crate::ext::zend::string;

const ALLOWS_DYNAMIC_PROPERTIES: u32 = 1 << 15;

/// How a plan fills the objects of a class.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FillMode {
    /// Each value goes to a declared property.
    Slots = 0,
    /// One array becomes the properties of a class that declares none.
    Table = 1,
    /// One array goes to `__unserialize`.
    Data = 2,
    Case = 3,
    /// By PHP's own `unserialize`. Only the shape is checked.
    Text = 4,
}

impl FillMode {
    /// `Text` for a class that keeps its state where we cannot write it.
    pub fn of(class: &zend_class_entry) -> Self {
        // SAFETY: a linked class that is not an interface has a creator here, or null.
        let has_creator = unsafe { class.__bindgen_anon_2.create_object.is_some() };
        if class.ce_flags & ffi::ZEND_ACC_ENUM != 0 {
            Self::Case
        } else if !class.__unserialize.is_null() {
            Self::Data
        } else if has_creator || class.serialize.is_some() {
            Self::Text
        } else if class.ce_flags & ALLOWS_DYNAMIC_PROPERTIES != 0 && properties(class).next().is_none() {
            Self::Table
        } else {
            Self::Slots
        }
    }
}

/// Whether a plan that fills objects in `mode`, and was made for a class of `shape`, can build this one.
pub fn fits_plan(class: &zend_class_entry, mode: FillMode, shape: u64) -> bool {
    (mode == FillMode::Text || mode == FillMode::of(class))
        && (mode == FillMode::Case || class.ce_flags & ffi::ZEND_ACC_NOT_SERIALIZABLE == 0)
        && shape == shape_of(class)
}

/// Loads the class, and says whether `unserialize` can use it as the text does.
pub fn fits_text(name: &[u8], used: ClassUse) -> bool {
    find(name, Autoload::Yes).is_some_and(|class| match used {
        ClassUse::Properties => class.serialize.is_none() || !class.__unserialize.is_null(),
        ClassUse::Mention => true,
        ClassUse::Custom => class.unserialize.is_some(),
        ClassUse::Case(case) => has_case(class, case),
    })
}

/// Each declared property that objects have a slot for, with its default.
pub fn properties(class: &zend_class_entry) -> impl Iterator<Item = (&zend_property_info, &Zval)> {
    let count = if class.properties_info_table.is_null() { 0 } else { class.default_properties_count };
    // SAFETY: both tables have an item for each slot. One that a subclass left unused has no info.
    (0..count as usize).filter_map(|slot| unsafe {
        Some(((*class.properties_info_table.add(slot)).as_ref()?, &*class.default_properties_table.add(slot)))
    })
}

/// Private and protected properties have their scope in their name.
pub fn name_of(property: &zend_property_info) -> &[u8] {
    // SAFETY: every property has a name.
    text(unsafe { &*property.name })
}

/// A sum, because the order of the declarations does not matter.
pub fn shape_of(class: &zend_class_entry) -> u64 {
    let hashes = properties(class).map(|(property, default)| {
        // SAFETY: every value has a type. An expression that is not evaluated yet is a default too.
        let has_no_default = unsafe { default.u1.type_info } == ffi::IS_UNDEF;
        xxh3_64_with_seed(name_of(property), has_no_default.into())
    });
    match FillMode::of(class) {
        FillMode::Case => 0,
        _ => hashes.fold(u64::from(!class.__unserialize.is_null()), u64::wrapping_add),
    }
}

#[derive(Clone, Copy)]
pub enum Autoload {
    Yes = 0,
    No = 0x80,
}

/// A class that is found lives until the request ends.
pub fn find<'a>(name: &[u8], autoload: Autoload) -> Option<&'a zend_class_entry> {
    let name = string(name);
    // SAFETY: the name is a string.
    unsafe { ffi::zend_lookup_class_ex(name.value.str_, ptr::null_mut(), autoload as u32).as_ref() }
}

/// Null if there is none. `name` is in lower case.
pub fn method(class: &zend_class_entry, name: &[u8]) -> *mut zend_function {
    // SAFETY: this only reads the class's table of methods, whose values are pointers.
    unsafe {
        let found = ffi::zend_hash_str_find(&class.function_table, name.as_ptr().cast(), name.len());
        found.as_ref().map_or(ptr::null_mut(), |found| found.value.func)
    }
}

pub fn has_case(class: &zend_class_entry, case: &[u8]) -> bool {
    const IS_CASE: u32 = 1 << 6;
    // SAFETY: this only reads the class's constants. Each starts with its value, which carries its flags.
    unsafe {
        ffi::zend_hash_str_find(&class.constants_table, case.as_ptr().cast(), case.len())
            .as_ref()
            .is_some_and(|found| (*found.value.ptr.cast::<Zval>()).u2.constant_flags & IS_CASE != 0)
    }
}
