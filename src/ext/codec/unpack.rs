//! MessagePack to plain data, written straight into arrays of the right size.
//!
//! An array is valid after each item, so on damaged input the engine can free what was built.

use std::alloc::Layout;

use ext_php_rs::alloc::emalloc;
use ext_php_rs::ffi::{self, zend_array, zend_string};
use ext_php_rs::types::Zval;

use super::key_string::{KeyString, LONGEST};
use super::keys::Keys;
use super::shapes::RowShape;
use super::tokens::{Input, Token};
use crate::ext::zend::layout::{
    HASH_FLAG_STATIC_KEYS, NO_BUCKET, set_empty_array, string_size, text, write_string,
};
use crate::ext::zend::{MemoryAlarm, StackRoom};

unsafe extern "C" {
    static zend_empty_string: *mut zend_string;
    static zend_one_char_string: [*mut zend_string; 256];
    fn zend_hash_real_init_packed(array: *mut zend_array);
    fn zend_hash_real_init_mixed(array: *mut zend_array);
    fn zend_hash_index_add(array: *mut zend_array, index: u64, value: *const Zval) -> *mut Zval;
}

/// Room is made for this many items unchecked. For more, the input is first scanned to see that it holds them.
const MOST_UNCHECKED_ITEMS: usize = 4096;
/// A map with more keys than this is an index, not a row, and would only flush the shared keys.
const WIDEST_ROW: usize = 128;

/// `None` unless `bytes` are exactly one value of at most `levels`, or if it hits `memory_limit`.
#[inline]
pub fn unpack(bytes: &[u8], levels: usize, room: &StackRoom) -> Option<Zval> {
    Keys::with(|keys| {
        let mut unpacker = Unpacker {
            whole: bytes,
            keys,
            unchecked_items: MOST_UNCHECKED_ITEMS,
            levels: StackRoom::SHALLOW,
            deep_levels: levels - StackRoom::SHALLOW,
            room,
            alarm: MemoryAlarm::get(),
        };
        let mut value = Zval::new();
        // SAFETY: `value` holds null.
        let rest = unsafe { unpacker.value(Input(bytes), &mut value) }?;
        rest.0.is_empty().then_some(value)
    })
}

struct Unpacker<'a> {
    whole: &'a [u8],
    keys: &'a Keys,
    /// How many more items may be given room.
    unchecked_items: usize,
    /// How many more arrays may be opened inside one another.
    levels: usize,
    /// How many may be added to those, if the stack has room.
    deep_levels: usize,
    room: &'a StackRoom,
    alarm: MemoryAlarm,
}

impl<'a> Unpacker<'a> {
    /// Reads a value into `place`, which holds null, and returns the rest of the input.
    #[inline(always)]
    unsafe fn value(&mut self, mut input: Input<'a>, place: *mut Zval) -> Option<Input<'a>> {
        // SAFETY: the caller's place is writable, and each type is set with its part of the union.
        unsafe {
            let Zval { value, u1, .. } = &mut *place;
            match input.token()? {
                Token::Constant(kind) => u1.type_info = kind,
                Token::Int(number) => (value.lval, u1.type_info) = (number, ffi::IS_LONG),
                Token::Float(number) => (value.dval, u1.type_info) = (number, ffi::IS_DOUBLE),
                Token::String(bytes) if !self.alarm.allows(bytes.len()) => return None,
                Token::String(bytes) => (value.str_, u1.type_info) = new_string(bytes),
                Token::List(0) | Token::Map(0) if self.levels > 0 => set_empty_array(place),
                Token::List(items) => return self.list(input, items, place),
                Token::Map(items) => return self.map(input, items, place),
            }
        }
        Some(input)
    }

    /// For an array that is met with no level left. `read` is [`Self::list`] or [`Self::map`].
    #[cold]
    #[inline(never)]
    unsafe fn go_deeper(
        &mut self,
        input: Input<'a>,
        items: usize,
        place: *mut Zval,
        read: unsafe fn(&mut Self, Input<'a>, usize, *mut Zval) -> Option<Input<'a>>,
    ) -> Option<Input<'a>> {
        (self.deep_levels > 0 && self.room.allows_deep()).then_some(())?;
        self.levels = std::mem::take(&mut self.deep_levels);
        // SAFETY: the caller's place is writable, and holds null.
        unsafe {
            if items > 0 {
                return read(self, input, items, place);
            }
            set_empty_array(place);
        }
        Some(input)
    }

    /// Puts a new array in `place`, one level down. A level must be left.
    #[inline(always)]
    unsafe fn open(&mut self, items: usize, place_size: usize, place: *mut Zval) -> Option<*mut zend_array> {
        self.levels -= 1;
        self.unchecked_items = match self.unchecked_items.checked_sub(items) {
            Some(left) => left,
            None => Input(self.whole).is_whole().then_some(usize::MAX)?,
        };
        // SAFETY: the caller's place is writable, and takes the array's reference.
        (self.alarm.allows(items.next_power_of_two() * place_size) && !self.alarm.is_raised()).then(
            || unsafe {
                let array = ffi::_zend_new_array(items as u32);
                ((*place).value.arr, (*place).u1.type_info) = (array, ffi::IS_ARRAY_EX);
                array
            },
        )
    }

    #[inline(never)]
    unsafe fn list(&mut self, mut input: Input<'a>, items: usize, place: *mut Zval) -> Option<Input<'a>> {
        // SAFETY: the array is ours alone, and has room for `items`.
        unsafe {
            if self.levels == 0 {
                return self.go_deeper(input, items, place, Self::list);
            }
            let array = self.open(items, size_of::<Zval>(), place)?;
            zend_hash_real_init_packed(array);
            let values = (*array).__bindgen_anon_1.arPacked;
            (*array).nNextFreeElement = items as i64;
            for position in 0..items as u32 {
                let item = values.add(position as usize);
                (*item).u1.type_info = ffi::IS_NULL;
                ((*array).nNumUsed, (*array).nNumOfElements) = (position + 1, position + 1);
                input = self.value(input, item).filter(|_| !self.alarm.is_raised())?;
            }
        }
        self.levels += 1;
        Some(input)
    }

    #[inline(never)]
    unsafe fn map(&mut self, mut input: Input<'a>, items: usize, place: *mut Zval) -> Option<Input<'a>> {
        // SAFETY: the array is ours alone, and has room for `items`.
        unsafe {
            if self.levels == 0 {
                return self.go_deeper(input, items, place, Self::map);
            }
            let array = self.open(items, size_of::<ffi::Bucket>(), place)?;
            zend_hash_real_init_mixed(array);
            let slot = self.keys.shapes.slot(items, input.0);
            if let Some(shape) = slot.shape(items) {
                input = self.follow(&shape, input, array)?;
            }
            if (*array).nNumUsed as usize == items {
                slot.note_followed();
            } else {
                input = self.fill(input, array, items)?;
                if items <= WIDEST_ROW {
                    slot.note_other(&*array);
                }
            }
        }
        self.levels += 1;
        Some(input)
    }

    /// Starts an empty hashed array, of the size that `shape` is for, for as long as the keys agree.
    #[inline(always)]
    unsafe fn follow(
        &mut self,
        shape: &RowShape,
        mut input: Input<'a>,
        array: *mut zend_array,
    ) -> Option<Input<'a>> {
        // SAFETY: these are the stores that `append` made for the same keys in a table of this size.
        unsafe {
            let buckets = (*array).__bindgen_anon_1.arData;
            if shape.has_counted_names {
                (*array).u.flags &= !HASH_FLAG_STATIC_KEYS;
            }
            for (field, position) in shape.fields.iter().zip(0..) {
                let Some(rest) = field.strip_from(input.0) else { break };
                let (bucket, name) = (buckets.add(position as usize), field.name.share());
                ((*bucket).h, (*bucket).key) = (name.hash, name.string);
                ((*bucket).val.u1.type_info, (*bucket).val.u2.next) = (ffi::IS_NULL, field.next);
                *buckets.cast::<u32>().offset(field.head as isize) = position;
                ((*array).nNumUsed, (*array).nNumOfElements) = (position + 1, position + 1);
                input = self.value(Input(rest), &raw mut (*bucket).val)?;
            }
        }
        Some(input)
    }

    /// Reads keys and values until the hashed array has `items`, for which it has room.
    #[inline(never)]
    unsafe fn fill(
        &mut self,
        mut input: Input<'a>,
        array: *mut zend_array,
        items: usize,
    ) -> Option<Input<'a>> {
        // SAFETY: the array is ours alone, and its buckets never move.
        unsafe {
            for _ in (*array).nNumUsed as usize..items {
                let item = match input.0.first_chunk::<16>() {
                    Some(window @ [marker @ 0xa0..=0xbf, ..]) if items <= WIDEST_ROW => {
                        let bytes = &input.bytes(1 + usize::from(marker & 0x1f))?[1..];
                        append(array, self.keys.get_packed(window, bytes)?)?
                    }
                    _ => {
                        let (item, length) = self.append_any(input, array, items)?;
                        input.bytes(length)?;
                        item
                    }
                };
                input = self.value(input, item).filter(|_| !self.alarm.is_raised())?;
            }
        }
        Some(input)
    }

    /// Adds the key that `input` starts with. Returns its place, and the length of its encoding.
    #[inline(never)]
    unsafe fn append_any(
        &self,
        input: Input,
        array: *mut zend_array,
        items: usize,
    ) -> Option<(*mut Zval, usize)> {
        let mut rest = input;
        // SAFETY: the caller's array is hashed and has room. The engine refuses a repeated key.
        let item = unsafe {
            match rest.token()? {
                Token::Int(index) => {
                    let null = std::mem::ManuallyDrop::new(Zval::new());
                    Some(zend_hash_index_add(array, index as u64, &*null)).filter(|item| !item.is_null())
                }
                Token::String(bytes) if items <= WIDEST_ROW && bytes.len() <= LONGEST => {
                    append(array, self.keys.get(bytes)?)
                }
                Token::String(bytes) => append(array, KeyString::unshared(bytes)?),
                _ => None,
            }
        };
        Some((item?, input.0.len() - rest.0.len()))
    }
}

/// Adds a bucket that holds null to a hashed array with room for it. `None` if the key is there.
#[inline(always)]
unsafe fn append(array: *mut zend_array, name: KeyString) -> Option<*mut Zval> {
    // SAFETY: the heads of the chains lie before the buckets, at the negative index that the mask
    // makes of a hash. The bucket takes over the name's reference.
    unsafe {
        let (buckets, position) = ((*array).__bindgen_anon_1.arData, (*array).nNumUsed);
        let head = buckets.cast::<u32>().offset((name.hash as u32 | (*array).nTableMask) as i32 as isize);
        let mut next = *head;
        while next != NO_BUCKET {
            let other = &*buckets.add(next as usize);
            if other.h == name.hash && other.key.as_ref().is_some_and(|key| text(key) == text(&*name.string))
            {
                name.release();
                return None;
            }
            next = other.val.u2.next;
        }
        if name.is_counted {
            (*array).u.flags &= !HASH_FLAG_STATIC_KEYS;
        }
        let bucket = buckets.add(position as usize);
        ((*bucket).h, (*bucket).key) = (name.hash, name.string);
        ((*bucket).val.u1.type_info, (*bucket).val.u2.next) = (ffi::IS_NULL, *head);
        *head = position;
        ((*array).nNumUsed, (*array).nNumOfElements) = (position + 1, position + 1);
        Some(&raw mut (*bucket).val)
    }
}

/// A string, and the type of a value that holds it.
#[inline(always)]
fn new_string(bytes: &[u8]) -> (*mut zend_string, u32) {
    // SAFETY: the engine's short strings exist from its start, and its allocator never returns null.
    unsafe {
        match bytes {
            [] => (zend_empty_string, ffi::IS_INTERNED_STRING_EX),
            [byte] => (zend_one_char_string[usize::from(*byte)], ffi::IS_INTERNED_STRING_EX),
            _ => {
                let place = emalloc(Layout::from_size_align_unchecked(string_size(bytes.len()), 8));
                (write_string(place, bytes, 1), ffi::IS_STRING_EX)
            }
        }
    }
}
