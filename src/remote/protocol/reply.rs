//! What a reply means to its caller: the value that was expected, or an error.

use std::cell::Cell;

use redis::ServerError;
use redis::ServerErrorKind::{BusyLoading, ClusterDown, MasterDown, TryAgain};

use super::parser::{self, Elements, Reply, view};
use crate::clock::Millis;
use crate::error::{Error, Result};

const LONGEST_ERROR: usize = 300;

impl<'a> Reply<'a> {
    /// An integer, or a string that spells one.
    pub fn int(self) -> Result<i64> {
        match self {
            Self::Int(number) => Some(number),
            Self::Bytes(text) => parser::integer(text),
            _ => None,
        }
        .ok_or_else(|| self.unexpected("an integer"))
    }

    /// An integer, or a string that spells a number, as scores do.
    pub fn float(self) -> Result<f64> {
        match self {
            Self::Int(number) => Some(number as f64),
            Self::Bytes(text) => str::from_utf8(text).ok().and_then(|text| text.parse().ok()),
            _ => None,
        }
        .ok_or_else(|| self.unexpected("a number"))
    }

    pub fn bytes(self) -> Result<&'a [u8]> {
        if let Self::Bytes(bytes) = self { Ok(bytes) } else { Err(self.unexpected("a string")) }
    }

    pub fn array(self) -> Result<Elements<'a>> {
        if let Self::Array(elements) = self { Ok(elements) } else { Err(self.unexpected("an array")) }
    }

    /// The first `N` elements of an array that has at least that many.
    pub fn fields<const N: usize>(self) -> Result<[Self; N]> {
        let mut elements = self.array()?;
        if elements.len() < N {
            return Err(self.unexpected("a longer array"));
        }
        Ok(std::array::from_fn(|_| elements.next().unwrap_or(Self::Nil)))
    }

    /// The answer to `TIME`.
    pub fn time(self) -> Result<Millis> {
        let [seconds, micros] = self.fields()?;
        Ok((seconds.int()? * 1000 + micros.int()? / 1000) as Millis)
    }

    pub fn is_nil(self) -> bool {
        matches!(self, Self::Nil)
    }

    #[cold]
    fn unexpected(self, wanted: &str) -> Error {
        let sent = match self {
            Self::Nil => "nil",
            Self::Int(_) => "an integer",
            Self::Bytes(_) => "a string",
            Self::Array(_) => "an array",
        };
        Error::Refused(format!("Redis sent {sent} in place of {wanted}"))
    }
}

/// Reads one whole reply, as the framer cut it.
#[inline]
pub fn read_frame(frame: &[u8]) -> Result<Reply<'_>> {
    view(frame).map_err(to_error)
}

#[inline]
pub fn error_text(frame: &[u8]) -> Option<&[u8]> {
    if matches!(frame.first(), Some(b'-' | b'!')) { view(frame).err() } else { None }
}

#[inline]
pub fn server_error(frame: &[u8]) -> Option<ServerError> {
    classify(error_text(frame)?)
}

#[cold]
fn to_error(text: &[u8]) -> Error {
    let shown = printable(text);
    if classify(text).is_some_and(is_outage) { Error::Unreachable(shown) } else { Error::Refused(shown) }
}

/// Whether the server says that it cannot serve anyone just now. The crate has no kind for `BUSY`.
fn is_outage(error: ServerError) -> bool {
    matches!(error.kind(), Some(BusyLoading | ClusterDown | MasterDown | TryAgain)) || error.code() == "BUSY"
}

/// The crate makes a [`ServerError`] only by parsing a reply, which takes over a microsecond.
#[cold]
fn classify(text: &[u8]) -> Option<ServerError> {
    thread_local! {
        /// Errors come in runs, as when a full server refuses every write of a batch.
        static LAST: Cell<Option<(Vec<u8>, ServerError)>> = const { Cell::new(None) };
    }
    let text = &text[..text.len().min(LONGEST_ERROR)];
    let parse = || match redis::parse_redis_value(format!("-{}\r\n", printable(text)).as_bytes()) {
        Ok(redis::Value::ServerError(error)) => Some((text.to_vec(), error)),
        _ => None,
    };
    let last = LAST.try_with(Cell::take).unwrap_or_default();
    let (text, error) = last.filter(|(known, _)| known == text).or_else(parse)?;
    let _ = LAST.try_with(|last| last.set(Some((text, error.clone()))));
    Some(error)
}

#[cold]
fn printable(text: &[u8]) -> String {
    String::from_utf8_lossy(&text[..text.len().min(LONGEST_ERROR)]).replace(char::is_control, " ")
}
