//! Reads the text of PHP's serializer without building anything, to learn which classes it names.
//!
//! `unserialize` answers a missing class with an incomplete object, and bad syntax with a warning,
//! by which time it has woken other objects. So all of that is ruled out first.

use std::collections::BTreeSet;

use super::limits::{MOST_DEPTH, too_deep};
use super::text::Text;
use crate::error::Result;

/// How the text uses a class.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ClassUse<'a> {
    Properties,
    /// Through the `Serializable` interface.
    Custom,
    /// Somewhere in the private format of a `Serializable` class.
    Mention,
    Case(&'a [u8]),
}

#[derive(Default)]
pub struct Outline<'a> {
    pub classes: BTreeSet<(&'a [u8], ClassUse<'a>)>,
}

enum OutlineError {
    Syntax,
    TooDeep,
}

impl<'a> Outline<'a> {
    /// `None` if the syntax is wrong, and an error if the text is nested too deeply.
    pub fn of(text: &'a [u8]) -> Result<Option<Self>> {
        match Self::at_depth(text, 0) {
            Err(OutlineError::TooDeep) => Err(too_deep()),
            outline => Ok(outline.ok()),
        }
    }

    fn at_depth(text: &'a [u8], depth: usize) -> Result<Self, OutlineError> {
        let mut reader = OutlineReader { text: Text(text), outline: Self::default(), is_too_deep: false };
        match reader.value(depth) {
            Some(()) if reader.text.0.is_empty() => Ok(reader.outline),
            _ if reader.is_too_deep => Err(OutlineError::TooDeep),
            _ => Err(OutlineError::Syntax),
        }
    }
}

struct OutlineReader<'a> {
    text: Text<'a>,
    outline: Outline<'a>,
    is_too_deep: bool,
}

impl<'a> OutlineReader<'a> {
    fn value(&mut self, depth: usize) -> Option<()> {
        match self.text.take(2)? {
            b"N;" => Some(()),
            b"b:" => matches!(self.text.take(2)?, b"0;" | b"1;").then_some(()),
            b"i:" => self.text.parsed::<i64>().map(drop),
            b"d:" => self.text.until(b';').map(drop),
            b"r:" | b"R:" => self.text.number(b';').map(drop),
            b"s:" => self.text.quoted(b';').map(drop),
            b"a:" => self.members(depth + 1),
            b"O:" => {
                let class = self.text.quoted(b':')?;
                self.outline.classes.insert((class, ClassUse::Properties));
                self.members(depth + 1)
            }
            b"C:" => {
                let class = self.text.quoted(b':')?;
                self.outline.classes.insert((class, ClassUse::Custom));
                self.custom(depth + 1)
            }
            b"E:" => {
                let (class, case) = self.text.case()?;
                self.outline.classes.insert((class, ClassUse::Case(case)));
                Some(())
            }
            _ => None,
        }
    }

    fn members(&mut self, depth: usize) -> Option<()> {
        for _ in 0..self.open(depth)? {
            matches!(self.text.0, [b'i' | b's', ..]).then_some(())?;
            self.value(depth)?;
            self.value(depth)?;
        }
        self.text.expect(b'}')
    }

    /// The class may write what it likes. Most call `serialize`, and then their classes count too.
    fn custom(&mut self, depth: usize) -> Option<()> {
        let length = self.open(depth)?;
        let body = self.text.take(length)?;
        match Outline::at_depth(body, depth) {
            Ok(inner) => self.outline.classes.extend(inner.classes),
            Err(OutlineError::Syntax) => {
                self.outline.classes.extend(mentions(body).map(|name| (name, ClassUse::Mention)))
            }
            Err(OutlineError::TooDeep) => self.is_too_deep = true,
        }
        self.text.expect(b'}').filter(|()| !self.is_too_deep)
    }

    /// Reads `count:{`.
    fn open(&mut self, depth: usize) -> Option<usize> {
        self.is_too_deep |= depth > MOST_DEPTH;
        self.text.open().filter(|_| !self.is_too_deep)
    }
}

/// The names in whatever looks like `O:3:"Foo"` or `C:3:"Foo"`.
fn mentions(body: &[u8]) -> impl Iterator<Item = &[u8]> {
    let pieces = body.split(|byte| *byte == b'"');
    pieces.clone().zip(pieces.skip(1)).filter_map(|(before, name)| {
        let before = before.strip_suffix(b":")?;
        let colon = before.iter().rposition(|byte| !matches!(byte, b'0'..=b'9' | b'+'))?;
        matches!(before[..=colon], [.., b'O' | b'C', b':']).then_some(name)
    })
}
