//! Reads replies in place, from the bytes that the server sent.

use std::io;
use std::ops::Range;

/// Redis's own limit on a string.
const LONGEST_STRING: i64 = 512 << 20;
const LONGEST_LINE: usize = 64 << 10;
const MOST_ELEMENTS: i64 = u32::MAX as i64;

/// Statuses and doubles are `Bytes`, booleans are `Int`, and a map is a flat `Array`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reply<'a> {
    Nil,
    Int(i64),
    Bytes(&'a [u8]),
    Array(Elements<'a>),
}

/// An array's elements. An error among them reads as its text.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Elements<'a> {
    bytes: &'a [u8],
    remaining: usize,
}

impl<'a> Elements<'a> {
    pub(in crate::remote) fn next_frame(&mut self) -> Option<&'a [u8]> {
        self.remaining = self.remaining.checked_sub(1)?;
        let end = Framer::default().next_frame(self.bytes).ok()??.end;
        self.bytes.split_off(..end)
    }
}

#[expect(clippy::copy_iterator, reason = "it is part of `Reply`, which is passed by value")]
impl<'a> Iterator for Elements<'a> {
    type Item = Reply<'a>;

    fn next(&mut self) -> Option<Reply<'a>> {
        self.next_frame().map(|frame| view(frame).unwrap_or_else(Reply::Bytes))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.remaining, Some(self.remaining))
    }
}

impl ExactSizeIterator for Elements<'_> {}

/// Finds each whole reply, or frame, in bytes that are still arriving.
///
/// It keeps a count of the values still to come, not a stack, so nesting costs nothing and each
/// value is looked at once however the bytes are cut up.
#[derive(Default)]
pub struct Framer {
    /// Where the unfinished reply starts.
    start: usize,
    position: usize,
    missing: usize,
}

impl Framer {
    /// Where the next whole reply lies in `bytes`, which must only grow from call to call.
    pub fn next_frame(&mut self, bytes: &[u8]) -> io::Result<Option<Range<usize>>> {
        while let Some((token, length)) = token(&bytes[self.position..])? {
            self.position += length;
            self.missing = self.missing.saturating_sub(1);
            if let Ok(Reply::Array(elements)) = token {
                self.missing = self.missing.saturating_add(elements.remaining);
            }
            if self.missing == 0 {
                return Ok(Some(std::mem::replace(&mut self.start, self.position)..self.position));
            }
        }
        Ok(None)
    }
}

/// A value or an error's text. An array's elements are the tokens after it, and may not be there yet.
type Token<'a> = Result<Reply<'a>, &'a [u8]>;

#[inline]
pub fn view(frame: &[u8]) -> Token<'_> {
    token(frame).ok().flatten().expect("the framer has checked it").0
}

/// The token at the start of `bytes` and its length, or `None` if it is not all there.
#[inline]
fn token(bytes: &[u8]) -> io::Result<Option<(Token<'_>, usize)>> {
    common_token(bytes).map_or_else(|| any_token(bytes), |token| Ok(Some(token)))
}

/// A whole string, array header or small integer, as nearly all tokens are.
#[inline]
fn common_token(bytes: &[u8]) -> Option<(Token<'_>, usize)> {
    let (mut number, mut at) = (0, 1);
    while let Some(digit @ b'0'..=b'9') = bytes.get(at).filter(|_| at <= 8) {
        (number, at) = (number * 10 + usize::from(digit - b'0'), at + 1);
    }
    let rest = bytes.get(at..)?.strip_prefix(b"\r\n").filter(|_| at > 1)?;
    match bytes[0] {
        b'$' => {
            let (body, after) = rest.split_at_checked(number)?;
            after.starts_with(b"\r\n").then_some((Ok(Reply::Bytes(body)), at + number + 4))
        }
        b':' => Some((Ok(Reply::Int(number as i64)), at + 2)),
        b'*' => Some((Ok(Reply::Array(Elements { bytes: rest, remaining: number })), at + 2)),
        _ => None,
    }
}

#[inline(never)]
fn any_token(bytes: &[u8]) -> io::Result<Option<(Token<'_>, usize)>> {
    let Some(&kind) = bytes.first() else { return Ok(None) };
    if !b"$:*+-_#,(=!%~>".contains(&kind) {
        return Err(malformed());
    }
    let Some(line_end) = bytes.iter().take(LONGEST_LINE).position(|&byte| byte == b'\n') else {
        return if bytes.len() < LONGEST_LINE { Ok(None) } else { Err(malformed()) };
    };
    let line = bytes[1..line_end].strip_suffix(b"\r").ok_or_else(malformed)?;
    let after_line = line_end + 1;
    let array = |count| Reply::Array(Elements { bytes: &bytes[after_line..], remaining: count as usize });
    let value = match kind {
        b'+' | b',' | b'(' => Reply::Bytes(line),
        b'-' => return Ok(Some((Err(line), after_line))),
        b'_' => Reply::Nil,
        b'#' => Reply::Int(i64::from(line == b"t")),
        _ => match (kind, integer(line).ok_or_else(malformed)?) {
            (b':', number) => Reply::Int(number),
            (b'$' | b'*', -1) => Reply::Nil,
            (b'*' | b'~' | b'>', count @ 0..=MOST_ELEMENTS) => array(count),
            (b'%', pairs @ 0..=MOST_ELEMENTS) => array(pairs * 2),
            (b'$' | b'=' | b'!', length @ 0..=LONGEST_STRING) => {
                let end = after_line + length as usize + 2;
                let Some(body) = bytes.get(after_line..end) else { return Ok(None) };
                let body = body.strip_suffix(b"\r\n").ok_or_else(malformed)?;
                let token = match kind {
                    b'$' => Ok(Reply::Bytes(body)),
                    b'=' => Ok(Reply::Bytes(body.get("txt:".len()..).ok_or_else(malformed)?)),
                    _ => Err(body),
                };
                return Ok(Some((token, end)));
            }
            _ => return Err(malformed()),
        },
    };
    Ok(Some((Ok(value), after_line)))
}

#[inline]
pub fn integer(text: &[u8]) -> Option<i64> {
    let (sign, digits) = text.strip_prefix(b"-").map_or((1, text), |digits| (-1, digits));
    if digits.is_empty() {
        return None;
    }
    digits.iter().try_fold(0i64, |number, digit| {
        let digit = digit.checked_sub(b'0').filter(|&digit| digit < 10)?;
        number.checked_mul(10)?.checked_add(sign * i64::from(digit))
    })
}

#[cold]
fn malformed() -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, "the server does not speak Redis's protocol")
}
