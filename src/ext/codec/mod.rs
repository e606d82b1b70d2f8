//! PHP values to payloads and back.
//!
//! A payload's first byte is its kind, which is also its version: a changed encoding takes a new
//! letter, and a letter that a release does not know is a miss there.

mod allowed;
mod classes;
mod compression;
mod inspect;
mod json;
mod key_string;
mod keys;
mod limits;
mod objects;
mod outline;
mod pack;
mod plan;
mod precision;
mod shapes;
mod text;
mod tokens;
mod unpack;

use ext_php_rs::types::Zval;

pub use allowed::AllowedClasses;
use limits::{MOST_BYTES, MOST_DEPTH, too_deep, too_large};
pub use precision::restore_precision;

use super::zend::layout::{View, view};
use super::zend::{IntoValue, MemoryAlarm, StackRoom, bytes, check_memory, guarded, string};
use crate::cache::payload::{self, INT, JSON, NULL};
use crate::error::Result;

/// MessagePack, for values with no object and no reference.
const PLAIN: u8 = b'm';
/// A checksum, then a plan in MessagePack.
const PLAN: u8 = b'o';
/// A checksum, then the text of PHP's serializer.
const TEXT: u8 = b'p';
/// The same three, compressed.
const PLAIN_LZ4: u8 = PLAIN.to_ascii_uppercase();
const PLAN_LZ4: u8 = PLAN.to_ascii_uppercase();
const TEXT_LZ4: u8 = TEXT.to_ascii_uppercase();

/// It keeps damaged bytes from reaching an object's `__wakeup`.
const CHECKSUM_BYTES: usize = 4;
/// Spares most arrays the steps by which a buffer grows.
const ROOM_FOR_A_ROW: usize = 512;

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Codec {
    Native {
        allowed: AllowedClasses,
        /// Whether objects are stored as plans, or as the text that every release reads.
        writes_plans: bool,
    },
    Json,
}

/// A payload, decoded as far as can be shared between reads.
pub struct Decoded {
    pub value: Zval,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u8)]
pub enum Form {
    /// The value itself, which is plain data.
    Plain,
    /// Plain data, from which [`Codec::finish`] builds the value.
    Plan,
    /// The value itself, with objects or references that belong to this one read.
    Objects,
}

impl Codec {
    /// Appends the payload of `value`, or nothing on an error. It may run the application's code.
    pub fn encode(&self, value: &Zval, out: &mut Vec<u8>) -> Result<()> {
        let (value, start) = (value.dereference(), out.len());
        if matches!(view(value), View::Array(_)) {
            out.reserve(ROOM_FOR_A_ROW);
        }
        match (view(value), self) {
            (View::Null, _) => out.push(NULL),
            (View::Int(number), _) => payload::write_int(number, out),
            (_, Self::Native { writes_plans, .. }) => {
                StackRoom::walk(|room| {
                    encode_native(value, *writes_plans, room, out).inspect_err(|_| out.truncate(start))
                })?;
            }
            (_, Self::Json) => StackRoom::walk(|room| {
                out.push(JSON);
                json::encode(value, room, out).inspect_err(|_| out.truncate(start))
            })?,
        }
        Ok(())
    }

    /// `None` for a payload that cannot be decoded. Only `exit()` and fatal errors are errors.
    pub fn decode(&self, payload: &[u8]) -> Result<Option<Zval>> {
        StackRoom::walk(|room| self.parse(payload, room))?.map_or(Ok(None), |decoded| self.finish(decoded))
    }

    /// The first half of [`Self::decode`].
    #[inline]
    pub fn parse(&self, payload: &[u8], room: &StackRoom) -> Result<Option<Decoded>> {
        let plain = |value: Option<Zval>| value.map(|value| Decoded { value, form: Form::Plain });
        let decoded = match (payload, self) {
            ([PLAIN, body @ ..], Self::Native { .. }) => {
                plain(guarded(|| unpack::unpack(body, MOST_DEPTH, room))?)
            }
            ([NULL], _) => plain(Some(Zval::new())),
            ([INT, ..], _) => plain(payload::read_int(payload).map(IntoValue::into_value)),
            ([JSON, text @ ..], Self::Json) => plain(json::decode(text, room)?),
            ([kind @ (PLAN | TEXT), body @ ..], Self::Native { allowed, .. }) => {
                parse_body(*kind, body, allowed, room)?
            }
            ([kind @ (PLAIN_LZ4 | PLAN_LZ4 | TEXT_LZ4), block @ ..], Self::Native { allowed, .. }) => {
                let parse = |body: Vec<u8>| parse_body(kind.to_ascii_lowercase(), &body, allowed, room);
                compression::expand(block).map_or(Ok(None), parse)?
            }
            _ => None,
        };
        // A value that outgrew `memory_limit` is not a damaged one, which `remember` would replace.
        check_memory().map(|()| decoded)
    }

    /// The second half, which may run the application's code.
    #[inline]
    pub fn finish(&self, decoded: Decoded) -> Result<Option<Zval>> {
        match (decoded.form, self) {
            (Form::Plan, Self::Native { allowed, .. }) => plan::build(&decoded.value, allowed),
            _ => Ok(Some(decoded.value)),
        }
    }
}

/// Call it once no PHP code can run, while the request's memory still exists.
pub fn request_ended() {
    keys::request_ended();
    plan::forget_layouts();
}

fn encode_native(value: &Zval, writes_plans: bool, room: &StackRoom, out: &mut Vec<u8>) -> Result<()> {
    let kind_at = out.len();
    out.push(PLAIN);
    if !pack::pack(value, room, out)? {
        // An object's own code chooses what is stored, and runs only once, so the depth cannot be known in time.
        room.is_ample().then_some(()).ok_or_else(too_deep)?;
        out.truncate(kind_at);
        out.push(if writes_plans { PLAN } else { TEXT });
        out.extend([0; CHECKSUM_BYTES]);
        let text = objects::serialize(value)?;
        if writes_plans {
            guarded(|| plan::write(bytes(&text), room, out))??;
        } else {
            // Refuses a value that is nested too deeply.
            outline::outline(bytes(&text), room)?;
            out.extend_from_slice(bytes(&text));
        }
        let body = Some(&mut out[kind_at + 1..]).filter(|body| body.len() <= MOST_BYTES);
        let (checksum, contents) = body.ok_or_else(too_large)?.split_at_mut(CHECKSUM_BYTES);
        checksum.copy_from_slice(&crc32fast::hash(contents).to_le_bytes());
    }
    if compression::shrink(out, kind_at + 1) {
        out[kind_at].make_ascii_uppercase();
    }
    Ok(())
}

fn parse_body(kind: u8, body: &[u8], allowed: &AllowedClasses, room: &StackRoom) -> Result<Option<Decoded>> {
    let checked = || {
        let (checksum, contents) = body.split_first_chunk::<CHECKSUM_BYTES>()?;
        (u32::from_le_bytes(*checksum) == crc32fast::hash(contents)).then_some(contents)
    };
    let (value, form) = match kind {
        PLAIN => (guarded(|| unpack::unpack(body, MOST_DEPTH, room))?, Form::Plain),
        // The list of constants is one more level.
        PLAN => (guarded(|| unpack::unpack(checked()?, MOST_DEPTH + 1, room))?, Form::Plan),
        _ => {
            let text =
                guarded(|| checked().filter(|text| MemoryAlarm::get().allows(text.len())).map(string))?;
            (text.map_or(Ok(None), |text| objects::unserialize(&text, allowed, room))?, Form::Objects)
        }
    };
    Ok(value.map(|value| Decoded { value, form }))
}
