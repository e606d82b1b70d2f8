//! A layout: a class and the properties that were stored for it, matched to the class as it is now.
//!
//! ```text
//! description = mode(1) shape(8) class name*     the names of properties, or that of an enum's case
//! name, class = length(4) bytes
//! ```

use std::cell::RefCell;
use std::ptr;
use std::rc::Rc;

use ext_php_rs::ffi::{self, zend_class_entry, zend_function, zend_object, zend_property_info, zend_string};
use ext_php_rs::types::Zval;
use hashbrown::HashTable;
use smallvec::SmallVec;
use xxhash_rust::xxh3::xxh3_64;

use super::{EMPTY, FALSE, NULL, TRUE};
use crate::ext::codec::classes::{self, Autoload, FillMode, name_of, properties, shape_of};
use crate::ext::zend::layout::{View, is_counted, text, view};
use crate::ext::zend::{string, zend_str};

unsafe extern "C" {
    fn zend_get_class_constant_ex(
        class: *mut zend_string,
        constant: *const zend_string,
        scope: *mut zend_class_entry,
        flags: u32,
    ) -> *mut Zval;
}

/// A process that never ends its request forgets its layouts when it has this many.
const MOST_LAYOUTS: usize = 4096;
/// No plan has so many constants.
const NO_COLUMN: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Description<'a> {
    bytes: &'a [u8],
    pub mode: FillMode,
    shape: u64,
    pub class: &'a [u8],
    names: &'a [u8],
}

impl<'a> Description<'a> {
    /// Writes the start of one. `stored_name` is the class's.
    pub fn begin(mode: FillMode, class: &zend_class_entry, stored_name: &[u8], out: &mut Vec<u8>) {
        out.push(mode as u8);
        out.extend_from_slice(&shape_of(class).to_le_bytes());
        Self::push_name(stored_name, out);
    }

    pub fn push_name(name: &[u8], out: &mut Vec<u8>) {
        out.extend_from_slice(&(name.len() as u32).to_le_bytes());
        out.extend_from_slice(name);
    }

    pub fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (&mode, rest) = bytes.split_first()?;
        let mode = *[FillMode::Slots, FillMode::Table, FillMode::Data, FillMode::Case, FillMode::Text]
            .get(usize::from(mode))?;
        let (&shape, mut names) = rest.split_first_chunk()?;
        Some(Self { bytes, mode, shape: u64::from_le_bytes(shape), class: take_name(&mut names)?, names })
    }

    fn names(mut self) -> impl Iterator<Item = &'a [u8]> {
        std::iter::from_fn(move || take_name(&mut self.names))
    }
}

fn take_name<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = bytes.split_off(..4)?.try_into().ok()?;
    bytes.split_off(..u32::from_le_bytes(length) as usize)
}

#[derive(Clone, Copy)]
pub struct PropertySlot {
    /// In bytes, from the start of the object.
    pub offset: u32,
    /// A bit for each type that needs no further check.
    pub types: u32,
    /// The column that stands for its default.
    pub default: u32,
    pub property: *const zend_property_info,
}

/// Its pointers are good until the request ends.
pub struct Layout {
    id: u64,
    pub mode: FillMode,
    pub class: *mut zend_class_entry,
    /// `__unserialize` or `__wakeup`, or null.
    pub hook: *mut zend_function,
    pub case: *mut zend_object,
    pub slots: Vec<PropertySlot>,
    /// Whether a new object needs no more than a copy of the bits of its class's defaults.
    pub has_plain_defaults: bool,
}

thread_local!(static LAYOUTS: RefCell<HashTable<Rc<Layout>>> = const { RefCell::new(HashTable::new()) });

/// For the end of a request, with which its classes go.
pub fn forget_layouts() {
    LAYOUTS.with_borrow_mut(HashTable::clear);
}

impl Layout {
    /// One that this request has resolved.
    #[inline]
    pub fn known(id: u64) -> Option<Rc<Self>> {
        LAYOUTS.with_borrow(|layouts| layouts.find(id, |layout| layout.id == id).cloned())
    }

    /// `None` if the class is missing or has changed. It may run the application's code.
    pub fn resolve(description: Description) -> Option<Rc<Self>> {
        let layout = Rc::new(Self::fit(description, classes::find(description.class, Autoload::Yes)?)?);
        LAYOUTS.with_borrow_mut(|layouts| {
            if layouts.len() >= MOST_LAYOUTS {
                layouts.clear();
            }
            layouts
                .entry(layout.id, |known| known.id == layout.id, |known| known.id)
                .insert(Rc::clone(&layout));
        });
        Some(layout)
    }

    pub fn fit(description: Description, class: &zend_class_entry) -> Option<Self> {
        let (mode, none) = (description.mode, ptr::null_mut());
        classes::fits_plan(class, mode, description.shape).then_some(())?;
        let hook =
            if mode == FillMode::Data { class.__unserialize } else { classes::method(class, b"__wakeup") };
        Some(Self {
            id: xxh3_64(description.bytes),
            mode,
            class: ptr::from_ref(class).cast_mut(),
            hook,
            case: if mode == FillMode::Case { case_of(class, description.names().next()?)? } else { none },
            slots: if mode == FillMode::Slots { slots_of(class, description)? } else { Vec::new() },
            has_plain_defaults: mode == FillMode::Slots && has_plain_defaults(class),
        })
    }

    pub fn class_name(&self) -> &[u8] {
        // SAFETY: the class lives until the request ends, and has a name.
        text(unsafe { &*(*self.class).name })
    }
}

fn has_plain_defaults(class: &zend_class_entry) -> bool {
    const NO_OBJECTS: u32 = ffi::ZEND_ACC_INTERFACE
        | ffi::ZEND_ACC_TRAIT
        | ffi::ZEND_ACC_IMPLICIT_ABSTRACT_CLASS
        | ffi::ZEND_ACC_ABSTRACT;
    // SAFETY: the table has an item for each slot.
    let default = |slot| unsafe { &*class.default_properties_table.add(slot) };
    class.ce_flags & (NO_OBJECTS | ffi::ZEND_ACC_CONSTANTS_UPDATED) == ffi::ZEND_ACC_CONSTANTS_UPDATED
        && !(0..class.default_properties_count as usize).map(default).any(is_counted)
}

/// `None` unless each name is that of a different declared property.
fn slots_of(class: &zend_class_entry, description: Description) -> Option<Vec<PropertySlot>> {
    let mut unused: SmallVec<[_; 48]> = properties(class).map(Some).collect();
    let (mut slots, mut next) = (Vec::with_capacity(unused.len()), 0);
    for name in description.names() {
        // They are nearly always in the order of their declaration.
        let is_match = |at: &usize| unused[*at].is_some_and(|(property, _)| name_of(property) == name);
        let at = (next..unused.len()).chain(0..next).find(is_match)?;
        let (property, default) = unused[at].take()?;
        let default = match view(default) {
            View::Null => NULL,
            View::Bool(false) => FALSE,
            View::Bool(true) => TRUE,
            View::Array(array) if array.nNumOfElements == 0 => EMPTY,
            _ => NO_COLUMN,
        };
        let types = Some(property.type_.type_mask).filter(|mask| *mask != 0).unwrap_or(u32::MAX);
        slots.push(PropertySlot { offset: property.offset, types, default, property });
        next = at + 1;
    }
    Some(slots)
}

fn case_of(class: &zend_class_entry, name: &[u8]) -> Option<*mut zend_object> {
    classes::has_case(class, name).then_some(())?;
    // SAFETY: the constant exists. Its object is made on first use, and the class keeps it.
    let case = unsafe {
        zend_get_class_constant_ex(class.name, zend_str(&string(name)), ptr::null_mut(), 0).as_ref()?
    };
    let View::Object(case) = view(case) else { return None };
    Some(ptr::from_ref(case).cast_mut())
}
