//! The text of PHP's serializer as a tree. Plans are made from that text, so that `__serialize`,
//! `__sleep` and all else that decides what is stored work exactly as they do in PHP.

use crate::ext::codec::limits::MOST_DEPTH;
use crate::ext::codec::text::Text;

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Float(f64),
    String(&'a [u8]),
    Array,
    Object {
        class: &'a [u8],
    },
    /// The enum's name, and the case's.
    Case(&'a [u8], &'a [u8]),
    /// The object at an earlier node.
    Repeat(usize),
}

pub struct Node<'a> {
    pub kind: Kind<'a>,
    pub text: &'a [u8],
    /// The node after its members.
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
        self.values.push(self.nodes.len() as u32);
        self.node(text, depth)
    }

    fn node(&mut self, text: &mut Text<'a>, depth: usize) -> Option<bool> {
        let (number, from) = (self.nodes.len(), text.0);
        let kind = match text.take(2)? {
            b"N;" => Kind::Null,
            b"b:" => Kind::Bool(text.number(b';')? != 0),
            b"i:" => Kind::Int(text.parsed()?),
            b"d:" => Kind::Float(text.parsed()?),
            b"s:" => Kind::String(text.quoted(b';')?),
            b"a:" => Kind::Array,
            b"O:" => Kind::Object { class: text.quoted(b':')? },
            b"E:" => text.case().map(|(class, case)| Kind::Case(class, case))?,
            b"r:" => self.repeat(text.number(b';')?)?,
            _ => return None,
        };
        let mut is_plain = !matches!(kind, Kind::Object { .. } | Kind::Case(..) | Kind::Repeat(_));
        self.nodes.push(Node { kind, text: from, end: 0, is_plain });
        if matches!(kind, Kind::Array | Kind::Object { .. }) {
            for _ in 0..text.open().filter(|_| depth < MOST_DEPTH)? {
                matches!(text.0, [b'i' | b's', ..]).then_some(())?;
                self.node(text, depth)?;
                is_plain &= self.value(text, depth + 1)?;
            }
            text.expect(b'}')?;
        }
        let (text, end) = (&from[..from.len() - text.0.len()], self.nodes.len() as u32);
        self.nodes[number] = Node { kind, text, end, is_plain };
        Some(is_plain)
    }

    /// The text counts values from one.
    fn repeat(&self, value: usize) -> Option<Kind<'a>> {
        let node = *self.values.get(value.checked_sub(1)?)? as usize;
        match self.nodes.get(node)?.kind {
            Kind::Object { .. } => Some(Kind::Repeat(node)),
            earlier @ (Kind::Case(..) | Kind::Repeat(_)) => Some(earlier),
            _ => None,
        }
    }
}
