//! The text of PHP's serializer as a tree. Plans are made from that text, so that `__serialize`,
//! `__sleep` and all else that decides what is stored work exactly as they do in PHP.

use crate::ext::codec::limits::MOST_DEPTH;
use crate::ext::codec::text::{Text, TextToken};

pub struct Node<'a> {
    /// A `Repeat` has the number of its object's node.
    pub token: TextToken<'a>,
    /// Empty for a key.
    pub text: &'a [u8],
    /// The node after a value's members.
    end: u32,
    /// Whether it has no object in it.
    pub is_plain: bool,
}

/// In the order of the text: an array or an object is followed by its keys and values.
pub struct Tree<'a> {
    pub nodes: Vec<Node<'a>>,
    /// The nodes that are not keys, which are what the text counts.
    values: Vec<u32>,
}

impl<'a> Tree<'a> {
    /// `None` if the text has a reference or a `Serializable` object, or is nested too deeply.
    pub fn parse(text: &'a [u8]) -> Option<Self> {
        let (mut tree, mut text) = (Self { nodes: Vec::new(), values: Vec::new() }, Text(text));
        tree.value(&mut text, 0)?;
        text.0.is_empty().then_some(tree)
    }

    /// The keys and values of an array or an object, as nodes.
    pub fn members(&self, node: usize) -> impl Iterator<Item = (usize, usize)> + Clone {
        let (mut key, end) = (node + 1, self.nodes[node].end as usize);
        std::iter::from_fn(move || {
            let member = (key < end).then_some((key, key + 1))?;
            key = self.nodes[key + 1].end as usize;
            Some(member)
        })
    }

    /// Returns whether it is plain.
    fn value(&mut self, text: &mut Text<'a>, depth: usize) -> Option<bool> {
        let (number, from) = (self.nodes.len(), text.0);
        self.values.push(number as u32);
        let token = match text.token()? {
            TextToken::Custom(..) | TextToken::Reference => return None,
            TextToken::Repeat(value) => self.repeat(value)?,
            token => token,
        };
        let mut is_plain =
            !matches!(token, TextToken::Object(..) | TextToken::Case(..) | TextToken::Repeat(_));
        self.nodes.push(Node { token, text: from, end: 0, is_plain });
        if let TextToken::Array(members) | TextToken::Object(_, members) = token {
            (depth < MOST_DEPTH).then_some(())?;
            for _ in 0..members {
                self.nodes.push(Node { token: text.key()?, text: &[], end: 0, is_plain: true });
                is_plain &= self.value(text, depth + 1)?;
            }
            text.close()?;
        }
        let (text, end) = (&from[..from.len() - text.0.len()], self.nodes.len() as u32);
        self.nodes[number] = Node { token, text, end, is_plain };
        Some(is_plain)
    }

    fn repeat(&self, value: usize) -> Option<TextToken<'a>> {
        let node = *self.values.get(value.checked_sub(1)?)? as usize;
        match self.nodes.get(node)?.token {
            TextToken::Object(..) => Some(TextToken::Repeat(node)),
            earlier @ (TextToken::Case(..) | TextToken::Repeat(_)) => Some(earlier),
            _ => None,
        }
    }
}
