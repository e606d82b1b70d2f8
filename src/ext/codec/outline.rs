//! Reads the text of PHP's serializer without building anything, to learn which classes it names.
//!
//! `unserialize` answers a missing class with an incomplete object, and bad syntax with a warning,
//! by which time it has woken other objects. So all of that is ruled out first.

use std::collections::BTreeSet;

use OutlineError::{Syntax, TooDeep};

use super::limits::{MOST_DEPTH, too_deep};
use super::text::{Text, TextToken};
use crate::error::Result;
use crate::ext::zend::StackRoom;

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

pub type Outline<'a> = BTreeSet<(&'a [u8], ClassUse<'a>)>;

enum OutlineError {
    Syntax,
    TooDeep,
}

/// `None` if the syntax is wrong, and an error if the text is nested too deeply.
pub fn outline<'a>(text: &'a [u8], room: &StackRoom) -> Result<Option<Outline<'a>>> {
    match whole_text(text, 0, room) {
        Err(TooDeep) => Err(too_deep()),
        outline => Ok(outline.ok()),
    }
}

fn whole_text<'a>(text: &'a [u8], depth: usize, room: &StackRoom) -> Result<Outline<'a>, OutlineError> {
    let (mut text, mut outline) = (Text(text), Outline::new());
    value(&mut text, depth, room, &mut outline)?;
    if text.0.is_empty() { Ok(outline) } else { Err(Syntax) }
}

fn value<'a>(
    text: &mut Text<'a>,
    depth: usize,
    room: &StackRoom,
    outline: &mut Outline<'a>,
) -> Result<(), OutlineError> {
    let token = text.token().ok_or(Syntax)?;
    match token {
        TextToken::Array(_) | TextToken::Object(..) | TextToken::Custom(..)
            if !room.allows(depth + 1, MOST_DEPTH) =>
        {
            return Err(TooDeep);
        }
        TextToken::Object(class, _) => _ = outline.insert((class, ClassUse::Properties)),
        TextToken::Case(class, case) => _ = outline.insert((class, ClassUse::Case(case))),
        // The class may write what it likes. Most call `serialize`, and then their classes count too.
        TextToken::Custom(class, body) => {
            outline.insert((class, ClassUse::Custom));
            match whole_text(body, depth + 1, room) {
                Err(Syntax) => outline.extend(mentions(body).map(|name| (name, ClassUse::Mention))),
                inner => outline.extend(inner?),
            }
        }
        _ => {}
    }
    if let TextToken::Array(members) | TextToken::Object(_, members) = token {
        for _ in 0..members {
            text.key().ok_or(Syntax)?;
            value(text, depth + 1, room, outline)?;
        }
        text.close().ok_or(Syntax)?;
    }
    Ok(())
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
