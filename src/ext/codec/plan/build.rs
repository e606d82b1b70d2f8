//! Builds the value that a plan stands for, as `unserialize` would: objects are created from the
//! outside in, and their hooks run afterwards from the inside out.
//!
//! A plan may be damaged or forged, so nothing in it is trusted.

use std::ptr;
use std::rc::Rc;

use ext_php_rs::ffi::{self, zend_array, zend_class_entry, zend_function, zend_object, zend_property_info};
use ext_php_rs::types::Zval;
use smallvec::SmallVec;

use super::layout::{Description, Layout, PropertySlot};
use super::{ARRAY, CONSTANT, EMPTY, FALSE, NULL, OBJECT, OPERAND_SHIFT, REPEAT, TEXT, TRUE, VARIES};
use crate::error::Result;
use crate::ext::codec::allowed::AllowedClasses;
use crate::ext::codec::classes::FillMode;
use crate::ext::codec::limits::{MOST_BYTES, MOST_DEPTH};
use crate::ext::codec::objects::{self, apart_from_serializer, miss};
use crate::ext::zend::arrays::{places, separate};
use crate::ext::zend::layout::{
    Storage, View, is_counted, place_size, set_empty_array, set_object, share, storage, text, view,
};
use crate::ext::zend::{MemoryAlarm, StackRoom, exception_pending, guarded, sys};

unsafe extern "C" {
    fn object_init_ex(place: *mut Zval, class: *mut zend_class_entry) -> ffi::zend_result;
    fn zend_verify_property_type(property: *const zend_property_info, value: *mut Zval, strict: bool)
    -> bool;
    fn zend_symtable_to_proptable(array: *mut zend_array) -> *mut zend_array;
}

const DESTRUCTOR_CALLED: u32 = 1 << 8;
/// No value within the limit on size has half as many, so a forged plan cannot multiply an array.
const MOST_COPIED_ITEMS: usize = MOST_BYTES / 2;

/// `None` if a class is refused, missing or changed, or a hook throws. The caller keeps `plan` alive.
#[inline(never)]
pub fn build(plan: &Zval, allowed: &AllowedClasses) -> Result<Option<Zval>> {
    StackRoom::walk(|room| build_in(plan, allowed, room))
}

#[inline(always)]
fn build_in(plan: &Zval, allowed: &AllowedClasses, room: &StackRoom) -> Result<Option<Zval>> {
    let View::Array(plan) = view(plan) else { return Ok(None) };
    let Storage::Packed([constants @ .., code]) = storage(plan) else { return Ok(None) };
    let View::String(code) = view(code) else { return Ok(None) };
    let mut builder = Builder {
        code: text(code).as_chunks().0,
        constants,
        layouts: SmallVec::new(),
        objects: SmallVec::new(),
        hooks: SmallVec::new(),
        copied_items: 0,
        alarm: MemoryAlarm::get(),
        room,
    };
    match guarded(|| builder.run(allowed))? {
        // A hook may have dropped an object whose destructor throws.
        Ok(value) if !builder.alarm.is_raised() && !exception_pending() => Ok(Some(value)),
        Err(BuildError::Text(text)) => objects::unserialize(text, allowed, room),
        Err(BuildError::Refused(class)) => objects::class_refused(class),
        Err(BuildError::Changed(class)) => objects::class_changed(class),
        Err(BuildError::Failed) if room.has_refused() => Ok(None),
        failed => {
            guarded(|| drop(failed)).and_then(|()| miss(|| "its objects could not be built".to_owned()))
        }
    }
}

enum BuildError<'a> {
    /// The value is left to `unserialize`.
    Text(&'a Zval),
    Refused(&'a [u8]),
    Changed(&'a [u8]),
    /// With an exception pending, unless the plan is damaged or the stack too small.
    Failed,
}

type Words<'a> = &'a [[u8; 4]];

/// A call of `__wakeup`, or of `__unserialize` with its data.
struct Hook {
    function: *mut zend_function,
    object: Zval,
    data: Option<Zval>,
}

struct Builder<'a> {
    /// What is left of it.
    code: Words<'a>,
    constants: &'a [Zval],
    /// Each with its columns.
    layouts: SmallVec<[(Rc<Layout>, Words<'a>); 8]>,
    /// Each is held by the value being built, or by a hook's data.
    objects: SmallVec<[*mut zend_object; 16]>,
    hooks: SmallVec<[Hook; 2]>,
    copied_items: usize,
    alarm: MemoryAlarm,
    room: &'a StackRoom,
}

impl<'a> Builder<'a> {
    fn run(&mut self, allowed: &AllowedClasses) -> Result<Zval, BuildError<'a>> {
        let start = self.code;
        if let AllowedClasses::Only(_) = allowed {
            // First, so that no autoloader runs for a value that will be refused.
            self.each_layout(|builder, _, description, _| match builder.description(description)? {
                Description { mode, class, .. } if mode == FillMode::Case || allowed.allows(class) => Ok(()),
                refused => Err(BuildError::Refused(refused.class)),
            })?;
            self.code = start;
        }
        self.each_layout(|builder, id, description, columns| {
            let layout = match Layout::known(id).filter(|known| is_known_class_allowed(known, allowed)) {
                Some(known) => known,
                None => {
                    let description = builder.description(description)?;
                    let layout = Layout::resolve(description).filter(|_| !exception_pending());
                    layout.ok_or(BuildError::Changed(description.class))?
                }
            };
            (layout.slots.len() == columns.len()).then_some(()).ok_or(BuildError::Failed)?;
            builder.layouts.push((layout, columns));
            Ok(())
        })?;
        if let &[word] = self.code
            && let (TEXT, constant) = operation(word)
        {
            let text = self.constants.get(constant).filter(|text| text.is_string());
            return Err(text.map_or(BuildError::Failed, BuildError::Text));
        }
        let value = self.detached(0);
        let hooks = std::mem::take(&mut self.hooks);
        value.filter(|_| hooks.is_empty() || call(&hooks)).ok_or(BuildError::Failed)
    }

    /// Reads the layouts: an id, the constant that describes it, and its columns.
    #[inline(always)]
    fn each_layout(
        &mut self,
        mut visit: impl FnMut(&mut Self, u64, usize, Words<'a>) -> Result<(), BuildError<'a>>,
    ) -> Result<(), BuildError<'a>> {
        for _ in 0..self.word().ok_or(BuildError::Failed)? {
            let (head, rest) = self.code.split_first_chunk().ok_or(BuildError::Failed)?;
            let [low, high, description, count] = head.map(u32::from_le_bytes);
            let columns;
            (columns, self.code) = rest.split_at_checked(count as usize).ok_or(BuildError::Failed)?;
            visit(self, u64::from(high) << 32 | u64::from(low), description as usize, columns)?;
        }
        Ok(())
    }

    fn description(&self, constant: usize) -> Result<Description<'a>, BuildError<'a>> {
        match self.constants.get(constant).map(view) {
            Some(View::String(bytes)) => Description::parse(text(bytes)).ok_or(BuildError::Failed),
            _ => Err(BuildError::Failed),
        }
    }

    #[inline(always)]
    fn word(&mut self) -> Option<usize> {
        self.code.split_off_first().map(|word| u32::from_le_bytes(*word) as usize)
    }

    /// A value that nothing holds yet. If it fails, no object that was begun runs its destructor.
    fn detached(&mut self, depth: usize) -> Option<Zval> {
        let mut value = Zval::new();
        // SAFETY: `value` holds null, and the objects are still held.
        unsafe {
            if self.value(&mut value, depth).is_none() || self.alarm.is_raised() {
                self.objects.drain(..).for_each(|object| skip_destructor(object));
                return None;
            }
        }
        Some(value)
    }

    /// Builds a value in `place`, which holds nothing to release. It is valid after a failure too.
    #[inline(always)]
    unsafe fn value(&mut self, place: *mut Zval, depth: usize) -> Option<()> {
        // SAFETY: the caller's place is writable, and the objects are still held.
        unsafe {
            match operation(*self.code.split_off_first()?) {
                (CONSTANT, constant) => self.constant(constant, place)?,
                (REPEAT, number) => set_object(place, *self.objects.get(number)?),
                (ARRAY, template) => self.array(template, place, depth + 1)?,
                (OBJECT, layout) => self.object(layout, place, depth + 1)?,
                _ => return None,
            }
        }
        Some(())
    }

    #[inline(always)]
    unsafe fn constant(&mut self, constant: usize, place: *mut Zval) -> Option<()> {
        // SAFETY: the caller's place holds nothing to release.
        unsafe {
            share(self.constants.get(constant)?, place);
            self.separate_if_reused(place)
        }
    }

    /// Equal arrays are one constant, but only their first use may share it with the plan.
    #[inline(always)]
    unsafe fn separate_if_reused(&mut self, place: *mut Zval) -> Option<()> {
        // SAFETY: the place has just been given a part of the plan, which holds it too.
        unsafe {
            if (*place).u1.type_info != ffi::IS_ARRAY_EX || (*(*place).value.arr).gc.refcount <= 2 {
                return Some(());
            }
            self.copied_items += separate(place, self.alarm);
        }
        (self.copied_items <= MOST_COPIED_ITEMS).then_some(())
    }

    /// An object and its array of data are one level of the value, and two here.
    fn may_enter(&self, depth: usize) -> bool {
        self.room.allows(depth, 2 * MOST_DEPTH)
            && self.copied_items <= MOST_COPIED_ITEMS
            && !self.alarm.is_raised()
    }

    #[inline(never)]
    unsafe fn array(&mut self, template: usize, place: *mut Zval, depth: usize) -> Option<()> {
        let View::Array(template) = view(self.constants.get(template)?) else { return None };
        self.copied_items += template.nNumUsed as usize;
        self.may_enter(depth).then_some(())?;
        // SAFETY: the copy is ours alone, and each position is checked against what it uses.
        unsafe {
            let array = sys::zend_array_dup(template);
            ((*place).value.arr, (*place).u1.type_info) = (array, ffi::IS_ARRAY_EX);
            if template.gc.u.type_info & ffi::GC_IMMUTABLE == 0 {
                places(&*array).try_for_each(|place| self.separate_if_reused(place))?;
            }
            for _ in 0..self.word()? {
                let position = self.word().filter(|position| *position < (*array).nNumUsed as usize)?;
                let hole = (*array).__bindgen_anon_1.arPacked.byte_add(position * place_size(&*array));
                matches!(view(&*hole), View::Null).then_some(())?;
                self.value(hole, depth)?;
            }
        }
        Some(())
    }

    #[inline(never)]
    unsafe fn object(&mut self, layout: usize, place: *mut Zval, depth: usize) -> Option<()> {
        let (layout, columns) = self.layouts.get(layout).filter(|_| self.may_enter(depth))?;
        // SAFETY: `layouts` keeps the layout to the end, and its slots are its class's. The new
        // object is ours alone.
        unsafe {
            let (layout, columns) = (&*Rc::as_ptr(layout), *columns);
            match layout.mode {
                FillMode::Text => return None,
                FillMode::Case => {
                    set_object(place, layout.case);
                    return Some(());
                }
                _ if layout.has_plain_defaults => new_plain_object(layout.class, place),
                _ => (object_init_ex(place, layout.class) == ffi::ZEND_RESULT_CODE_SUCCESS).then_some(())?,
            }
            let object = (*place).value.obj;
            self.objects.push(object);
            for (slot, column) in layout.slots.iter().zip(columns) {
                let column = u32::from_le_bytes(*column);
                if column != slot.default {
                    self.fill_slot(object, slot, column, depth)?;
                }
            }
            let mut data = None;
            if layout.mode != FillMode::Slots {
                // Any other value could hold an object that is then dropped while it is still listed.
                let (CONSTANT | ARRAY, _) = operation(*self.code.first()?) else { return None };
                data = Some(self.detached(depth).filter(Zval::is_array)?);
            }
            if let Some(properties) = data.take_if(|_| layout.mode == FillMode::Table) {
                self.copied_items += (*properties.value.arr).nNumUsed as usize;
                set_properties(object, properties);
            }
            if !layout.hook.is_null() {
                self.hooks.push(Hook { function: layout.hook, object: (*place).shallow_clone(), data });
            }
        }
        Some(())
    }

    #[inline(always)]
    unsafe fn fill_slot(
        &mut self,
        object: *mut zend_object,
        slot: &PropertySlot,
        column: u32,
        depth: usize,
    ) -> Option<()> {
        // SAFETY: the slot is one of the object's, and holds its default, of which the class keeps a
        // reference too.
        unsafe {
            let place = object.byte_add(slot.offset as usize).cast::<Zval>();
            if is_counted(&*place) {
                (*(*place).value.counted).gc.refcount -= 1;
                (*place).u1.type_info = ffi::IS_NULL;
            }
            match column {
                VARIES => self.value(place, depth)?,
                NULL => (*place).u1.type_info = ffi::IS_NULL,
                FALSE => (*place).u1.type_info = ffi::IS_FALSE,
                TRUE => (*place).u1.type_info = ffi::IS_TRUE,
                EMPTY => set_empty_array(place),
                constant => self.constant(constant as usize, place)?,
            }
            let fits = slot.types >> (*place).u1.v.type_ & 1 != 0
                || zend_verify_property_type(slot.property, place, true);
            fits.then_some(())
        }
    }
}

#[inline(always)]
fn operation(word: [u8; 4]) -> (u32, usize) {
    let word = u32::from_le_bytes(word);
    (word & ((1 << OPERAND_SHIFT) - 1), (word >> OPERAND_SHIFT) as usize)
}

/// An id could be forged to stand for the layout of a class that another cache has allowed.
#[inline(always)]
fn is_known_class_allowed(layout: &Layout, allowed: &AllowedClasses) -> bool {
    matches!(allowed, AllowedClasses::All)
        || layout.mode == FillMode::Case
        || allowed.allows(layout.class_name())
}

/// What `object_init_ex` does for a class with plain defaults, in a fraction of the time.
#[inline(always)]
unsafe fn new_plain_object(class: *mut zend_class_entry, place: *mut Zval) {
    // SAFETY: the object has a slot for each default, and its one reference goes to `place`.
    unsafe {
        let (object, slots) = (ffi::zend_objects_new(class), (*class).default_properties_count as usize);
        if slots > 0 {
            let table = (&raw mut (*object).properties_table).cast::<Zval>();
            table.copy_from_nonoverlapping((*class).default_properties_table, slots);
        }
        ((*place).value.obj, (*place).u1.type_info) = (object, ffi::IS_OBJECT_EX);
    }
}

/// `object` is new and declares no properties, and `properties` is an array.
unsafe fn set_properties(object: *mut zend_object, properties: Zval) {
    // SAFETY: the conversion returns a reference of its own, unless the array is immutable.
    unsafe {
        if (*properties.value.arr).nNumOfElements == 0 {
            return;
        }
        let table = zend_symtable_to_proptable(properties.value.arr);
        drop(properties);
        // Parts of the engine write into an object's table without asking who else has it.
        let is_shared = (*table).gc.refcount > 1;
        (*object).properties = if is_shared { sys::zend_array_dup(table) } else { table };
        if is_shared && (*table).gc.u.type_info & ffi::GC_IMMUTABLE == 0 {
            (*table).gc.refcount -= 1;
        }
    }
}

/// False if one of them fails. Its object and the later ones then run no destructor.
fn call(hooks: &[Hook]) -> bool {
    let alarm = MemoryAlarm::get();
    // SAFETY: each function is a method of its object, and the engine copies the argument.
    let fails = |hook: &Hook| unsafe {
        let (function, object, data) = (hook.function, hook.object.value.obj, hook.data.as_slice());
        let (class, count, arguments) = ((*object).ce, data.len() as u32, data.as_ptr().cast_mut());
        let (no_result, no_names) = (ptr::null_mut(), ptr::null_mut());
        ffi::zend_call_known_function(function, object, class, no_result, count, arguments, no_names);
        exception_pending() || alarm.is_raised()
    };
    let Some(failed) = apart_from_serializer(|| hooks.iter().position(fails)) else { return true };
    // SAFETY: each hook holds its object.
    hooks[failed..].iter().for_each(|hook| unsafe { skip_destructor(hook.object.value.obj) });
    false
}

unsafe fn skip_destructor(object: *mut zend_object) {
    // SAFETY: the caller passes a live object.
    unsafe { (*object).gc.u.type_info |= DESTRUCTOR_CALLED };
}
