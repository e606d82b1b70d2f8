//! Plain data to MessagePack. A list is an array, and any other PHP array a map.
//!
//! Every string is written as `str`, whatever its bytes: PHP has only the one type.

use ext_php_rs::ffi::zend_array;
use ext_php_rs::types::Zval;
use rmp::encode::{self, ByteBuf};

use super::limits::{MOST_BYTES, MOST_DEPTH, holds, too_deep, too_large};
use crate::error::Result;
use crate::ext::zend::StackRoom;
use crate::ext::zend::layout::{Key, View, entries, is_list, text, view};

/// Appends `value`. False, with part of it written, if it turns out not to be plain data.
pub fn pack(value: &Zval, room: &StackRoom, out: &mut Vec<u8>) -> Result<bool> {
    let mut packer =
        Packer { end: out.len() + MOST_BYTES, out: ByteBuf::from_vec(std::mem::take(out)), room };
    let outcome = packer.value(value, 0).and_then(|()| packer.check_room(0));
    *out = packer.out.into_vec();
    match outcome {
        Ok(()) => Ok(true),
        Err(PackError::NotPlain) => Ok(false),
        Err(PackError::Resource) => Err(holds("a resource")),
        Err(PackError::TooDeep) => Err(too_deep()),
        Err(PackError::TooLarge) => Err(too_large()),
    }
}

#[inline]
pub fn write_string(bytes: &[u8], out: &mut ByteBuf) {
    _ = encode::write_str_len(out, bytes.len() as u32);
    out.as_mut_vec().extend_from_slice(bytes);
}

enum PackError {
    NotPlain,
    Resource,
    TooDeep,
    TooLarge,
}

/// Writing to a `ByteBuf` cannot fail, so the results of `rmp` are dropped.
struct Packer<'a> {
    out: ByteBuf,
    end: usize,
    room: &'a StackRoom,
}

impl Packer<'_> {
    #[inline(always)]
    fn value(&mut self, value: &Zval, depth: usize) -> Result<(), PackError> {
        let value = match view(value) {
            // A `foreach` by reference leaves these behind. With one holder, it is just a value.
            View::Reference(reference) if reference.gc.refcount == 1 => &reference.val,
            _ => value,
        };
        match view(value) {
            View::Null => _ = encode::write_nil(&mut self.out),
            View::Bool(truth) => _ = encode::write_bool(&mut self.out, truth),
            View::Int(number) => _ = encode::write_sint(&mut self.out, number),
            View::Float(number) => _ = encode::write_f64(&mut self.out, number),
            View::String(string) => self.string(text(string))?,
            View::Array(array) => self.array(array, depth + 1)?,
            View::Resource => return Err(PackError::Resource),
            _ => return Err(PackError::NotPlain),
        }
        Ok(())
    }

    #[inline]
    fn string(&mut self, bytes: &[u8]) -> Result<(), PackError> {
        self.check_room(bytes.len())?;
        write_string(bytes, &mut self.out);
        Ok(())
    }

    fn array(&mut self, array: &zend_array, depth: usize) -> Result<(), PackError> {
        if !self.room.allows(depth, MOST_DEPTH) {
            return Err(PackError::TooDeep);
        }
        self.check_room(array.nNumOfElements as usize)?;
        if is_list(array) {
            _ = encode::write_array_len(&mut self.out, array.nNumOfElements);
            return entries(array).try_for_each(|(_, value)| self.value(value, depth));
        }
        _ = encode::write_map_len(&mut self.out, array.nNumOfElements);
        entries(array).try_for_each(|(key, value)| {
            match key {
                Key::Int(number) => _ = encode::write_sint(&mut self.out, number),
                Key::String(name) => self.string(text(name))?,
            }
            self.value(value, depth)
        })
    }

    #[inline]
    fn check_room(&self, bytes: usize) -> Result<(), PackError> {
        if self.out.as_slice().len() + bytes > self.end { Err(PackError::TooLarge) } else { Ok(()) }
    }
}
