//! Bare JSON, which other clients read and write. It decodes as `json_decode($text, true)` does.

use std::cell::Cell;
use std::fmt;

use ext_php_rs::ffi::{self, zend_array};
use ext_php_rs::types::Zval;
use serde_core::de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor};

use super::key_string::LONGEST;
use super::keys::Keys;
use super::limits::{MOST_BYTES, MOST_DEPTH, holds, too_deep, too_large};
use crate::error::{Error, Result};
use crate::ext::zend::layout::{Key, View, entries, is_list, text, view};
use crate::ext::zend::{Array, IntoValue, MemoryAlarm, StackRoom, guarded, string, type_name};

pub fn encode(value: &Zval, room: &StackRoom, out: &mut Vec<u8>) -> Result<()> {
    let mut writer = JsonWriter { end: out.len() + MOST_BYTES, out, room };
    writer.value(value, 0)?;
    writer.check_room(0)
}

struct JsonWriter<'a> {
    out: &'a mut Vec<u8>,
    end: usize,
    room: &'a StackRoom,
}

impl JsonWriter<'_> {
    fn value(&mut self, value: &Zval, depth: usize) -> Result<()> {
        match view(value) {
            View::Null => self.scalar(&()),
            View::Bool(truth) => self.scalar(&truth),
            View::Int(number) => self.scalar(&number),
            // A whole float is written with `.0` or an exponent, so it comes back a float.
            View::Float(number) if number.is_finite() => self.scalar(&number),
            View::Float(_) => Err(not_json("INF or NAN")),
            View::String(string) => self.string(text(string)),
            View::Array(array) => self.array(array, depth + 1),
            View::Reference(reference) => self.value(&reference.val, depth),
            View::Object(_) => Err(not_json(&format!("an object ({})", type_name(value).escape_debug()))),
            _ => Err(holds("a resource")),
        }
    }

    fn scalar(&mut self, scalar: &(impl serde_core::Serialize + ?Sized)) -> Result<()> {
        serde_json::to_writer(&mut *self.out, scalar).map_err(|error| Error::Invalid(error.to_string()))
    }

    fn string(&mut self, bytes: &[u8]) -> Result<()> {
        self.check_room(bytes.len())?;
        self.scalar(str::from_utf8(bytes).map_err(|_| not_json("a string that is not UTF-8"))?)
    }

    fn array(&mut self, array: &zend_array, depth: usize) -> Result<()> {
        if !self.room.allows(depth, MOST_DEPTH) {
            return Err(too_deep());
        }
        self.check_room(array.nNumOfElements as usize)?;
        let is_list = is_list(array);
        self.out.push(if is_list { b'[' } else { b'{' });
        for (position, (key, value)) in entries(array).enumerate() {
            if position > 0 {
                self.out.push(b',');
            }
            if !is_list {
                match key {
                    Key::Int(number) => self.scalar(itoa::Buffer::new().format(number))?,
                    Key::String(name) => self.string(text(name))?,
                }
                self.out.push(b':');
            }
            self.value(value, depth)?;
        }
        self.out.push(if is_list { b']' } else { b'}' });
        Ok(())
    }

    fn check_room(&self, bytes: usize) -> Result<()> {
        if self.out.len() + bytes > self.end { Err(too_large()) } else { Ok(()) }
    }
}

fn not_json(what: &str) -> Error {
    holds(&format!("{what}, which the json codec cannot carry"))
}

pub fn decode(text: &[u8], room: &StackRoom) -> Result<Option<Zval>> {
    let Some(text) = str::from_utf8(text).ok().filter(|text| text.len() <= MOST_BYTES) else {
        return Ok(None);
    };
    let saw_negative_zero = Cell::new(false);
    let parse = |text: &str| {
        let mut reader = serde_json::Deserializer::from_str(text);
        // `ValueVisitor` keeps the limit, which is higher than the crate's.
        reader.disable_recursion_limit();
        let alarm = MemoryAlarm::get();
        let root =
            ValueVisitor { depth: 0, is_key: false, saw_negative_zero: &saw_negative_zero, alarm, room };
        guarded(|| root.deserialize(&mut reader).ok().filter(|_| reader.end().is_ok()))
    };
    match parse(text)? {
        Some(_) if saw_negative_zero.get() => parse(&with_unsigned_zeros(text)),
        value => Ok(value),
    }
}

/// PHP reads `-0` as an int. The crate reads it as `-0.0`, and does not say which of them it saw.
#[cold]
fn with_unsigned_zeros(text: &str) -> String {
    let (mut is_quoted, mut is_escaped, mut previous) = (false, false, ' ');
    let is_kept = |&(at, letter): &(usize, char)| {
        is_quoted ^= letter == '"' && !is_escaped;
        is_escaped = letter == '\\' && !is_escaped;
        let is_in_exponent = matches!(std::mem::replace(&mut previous, letter), 'e' | 'E');
        let is_zero = text[at..].strip_prefix("-0").is_some_and(|rest| !rest.starts_with(['.', 'e', 'E']));
        is_quoted || is_in_exponent || !is_zero
    };
    text.char_indices().filter(is_kept).map(|(_, letter)| letter).collect()
}

#[derive(Clone, Copy)]
struct ValueVisitor<'a> {
    depth: usize,
    is_key: bool,
    saw_negative_zero: &'a Cell<bool>,
    alarm: MemoryAlarm,
    room: &'a StackRoom,
}

impl ValueVisitor<'_> {
    fn inner<E: de::Error>(self) -> Result<Self, E> {
        let inner = Self { depth: self.depth + 1, ..self };
        if self.room.allows(inner.depth, MOST_DEPTH) { Ok(inner) } else { Err(E::custom("too deep")) }
    }
}

impl<'de> DeserializeSeed<'de> for ValueVisitor<'_> {
    type Value = Zval;

    fn deserialize<D: de::Deserializer<'de>>(self, reader: D) -> Result<Zval, D::Error> {
        if self.alarm.is_raised() {
            return Err(de::Error::custom("out of memory"));
        }
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for ValueVisitor<'_> {
    type Value = Zval;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_unit<E>(self) -> Result<Zval, E> {
        Ok(Zval::new())
    }

    fn visit_bool<E>(self, truth: bool) -> Result<Zval, E> {
        Ok(truth.into_value())
    }

    fn visit_i64<E>(self, number: i64) -> Result<Zval, E> {
        Ok(number.into_value())
    }

    fn visit_u64<E>(self, number: u64) -> Result<Zval, E> {
        Ok(i64::try_from(number).map_or_else(|_| (number as f64).into_value(), IntoValue::into_value))
    }

    fn visit_f64<E>(self, number: f64) -> Result<Zval, E> {
        if number == 0.0 && number.is_sign_negative() {
            self.saw_negative_zero.set(true);
        }
        Ok(number.into_value())
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Zval, E> {
        if self.is_key {
            return Ok(shared_key(text.as_bytes()));
        }
        self.alarm.allows(text.len()).then(|| text.into_value()).ok_or_else(|| E::custom("out of memory"))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Zval, A::Error> {
        let (inner, mut list) = (self.inner()?, Array::with_capacity(0));
        while let Some(item) = items.next_element_seed(inner)? {
            list.push(item);
        }
        Ok(list.into_value())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut items: A) -> Result<Zval, A::Error> {
        let (inner, mut map) = (self.inner()?, Array::with_capacity(0));
        while let Some((key, item)) = items.next_entry_seed(Self { is_key: true, ..inner }, inner)? {
            map.set(&key, item);
        }
        Ok(map.into_value())
    }
}

/// The key of an object's member, shared with earlier rows if it can be.
fn shared_key(bytes: &[u8]) -> Zval {
    let shared = (bytes.len() <= LONGEST).then(|| Keys::with(|keys| keys.get(bytes))).flatten();
    let Some(name) = shared else { return string(bytes) };
    let mut key = Zval::new();
    key.value.str_ = name.string;
    key.u1.type_info = if name.is_counted { ffi::IS_STRING_EX } else { ffi::IS_INTERNED_STRING_EX };
    key
}
