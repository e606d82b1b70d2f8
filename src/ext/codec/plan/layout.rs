//! A layout: a class and the properties that were stored for it, matched to the class as it is now.
//!
//! ```text
//! description = mode(1) shape(8) class name*     the names of properties, or that of an enum's case
//! name, class = length(4) bytes
//! ```
//!
//! The shape is a hash of what the class declared when the value was stored. If it differs now, an
//! object could be left with a property that its constructor would have set, so the value is a miss.

use std::cell::RefCell;
use std::ptr;
use std::rc::Rc;

use ext_php_rs::ffi::{self, zend_class_entry, zend_function, zend_object, zend_property_info, zend_string};
use ext_php_rs::types::Zval;
use hashbrown::HashTable;
use smallvec::SmallVec;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::{EMPTY, FALSE, NULL, TRUE};
use crate::ext::codec::classes::{self, Autoload};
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
const ALLOWS_DYNAMIC_PROPERTIES: u32 = 1 << 15;

/// How the objects of a layout are filled.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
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

impl Mode {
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

#[derive(Clone, Copy)]
pub struct Description<'a> {
    pub bytes: &'a [u8],
    pub mode: Mode,
    shape: u64,
    pub class: &'a [u8],
    names: &'a [u8],
}

impl<'a> Description<'a> {
    /// Writes the start of one. `stored_name` is the class's.
    pub fn begin(mode: Mode, class: &zend_class_entry, stored_name: &[u8], out: &mut Vec<u8>) {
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
        let mode = *[Mode::Slots, Mode::Table, Mode::Data, Mode::Case, Mode::Text].get(usize::from(mode))?;
        let (&shape, mut names) = rest.split_first_chunk()?;
        Some(Self { bytes, mode, shape: u64::from_le_bytes(shape), class: take_name(&mut names)?, names })
    }

    pub fn id(&self) -> u64 {
        xxh3_64(self.bytes)
    }

    fn names(mut self) -> impl Iterator<Item = &'a [u8]> {
        std::iter::from_fn(move || take_name(&mut self.names))
    }
}

fn take_name<'a>(bytes: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = bytes.split_off(..4)?.try_into().ok()?;
    bytes.split_off(..u32::from_le_bytes(length) as usize)
}

/// Each declared property that objects have a slot for, with its default.
fn properties(class: &zend_class_entry) -> impl Iterator<Item = (&zend_property_info, &Zval)> {
    let count = if class.properties_info_table.is_null() { 0 } else { class.default_properties_count };
    // SAFETY: both tables have an item for each slot. One that a subclass left unused has no info.
    (0..count as usize).filter_map(|slot| unsafe {
        Some(((*class.properties_info_table.add(slot)).as_ref()?, &*class.default_properties_table.add(slot)))
    })
}

/// Private and protected properties have their scope in their name.
fn name_of(property: &zend_property_info) -> &[u8] {
    // SAFETY: every property has a name.
    text(unsafe { &*property.name })
}

/// A sum, because the order of the declarations does not matter.
fn shape_of(class: &zend_class_entry) -> u64 {
    let hashes = properties(class).map(|(property, default)| {
        // SAFETY: every value has a type. An expression that is not evaluated yet is a default too.
        let has_no_default = unsafe { default.u1.type_info } == ffi::IS_UNDEF;
        xxh3_64_with_seed(name_of(property), has_no_default.into())
    });
    match Mode::of(class) {
        Mode::Case => 0,
        _ => hashes.fold(u64::from(!class.__unserialize.is_null()), u64::wrapping_add),
    }
}

#[derive(Clone, Copy)]
pub struct Slot {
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
    pub mode: Mode,
    pub class: *mut zend_class_entry,
    /// `__unserialize` or `__wakeup`, or null.
    pub hook: *mut zend_function,
    pub case: *mut zend_object,
    pub slots: Vec<Slot>,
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
        let fits = (mode == Mode::Text || mode == Mode::of(class))
            && (mode == Mode::Case || class.ce_flags & ffi::ZEND_ACC_NOT_SERIALIZABLE == 0)
            && description.shape == shape_of(class);
        fits.then_some(())?;
        Some(Self {
            id: description.id(),
            mode,
            class: ptr::from_ref(class).cast_mut(),
            hook: if mode == Mode::Data { class.__unserialize } else { classes::method(class, b"__wakeup") },
            case: if mode == Mode::Case { case_of(class, description.names().next()?)? } else { none },
            slots: if mode == Mode::Slots { slots_of(class, description)? } else { Vec::new() },
            has_plain_defaults: mode == Mode::Slots && has_plain_defaults(class),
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
fn slots_of(class: &zend_class_entry, description: Description) -> Option<Vec<Slot>> {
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
        slots.push(Slot { offset: property.offset, types, default, property });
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
