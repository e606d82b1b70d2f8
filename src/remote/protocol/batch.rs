//! Commands, encoded once and ready to be written.

use std::ops::Range;

use smallvec::SmallVec;

use super::script::{Retry, Script};

/// The most that `$length\r\n` and the closing `\r\n` add to an argument.
const FRAMING: usize = 16;
const BY_DIGEST: usize = "$7\r\nEVALSHA\r\n$40\r\n".len() + 40 + 2;

#[derive(Clone)]
struct Command {
    wire: Range<usize>,
    route_key: Range<usize>,
    retry: Retry,
    script: Option<&'static Script>,
}

#[derive(Clone, Default)]
pub struct Batch {
    wire: Vec<u8>,
    route_keys: Vec<u8>,
    commands: SmallVec<[Command; 2]>,
}

impl Batch {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn len(&self) -> usize {
        self.commands.len()
    }

    pub fn is_empty(&self) -> bool {
        self.commands.is_empty()
    }

    /// Adds a command for the node that holds `route_key`. Returns the index of its reply.
    pub fn command(&mut self, route_key: &[u8], retry: Retry, args: &[&[u8]]) -> usize {
        assert!(!args.is_empty(), "Redis does not answer an empty command");
        self.push(route_key, retry, None, &[args])
    }

    /// Adds a script for the node that holds `keys[0]`. Returns the index of its reply.
    pub fn script(&mut self, script: &'static Script, keys: &[&[u8]], args: &[&[u8]]) -> usize {
        let mut count = itoa::Buffer::new();
        let head = [b"EVALSHA", script.digest(), count.format(keys.len()).as_bytes()];
        self.push(keys.first().copied().unwrap_or_default(), script.retry, Some(script), &[&head, keys, args])
    }

    fn push(
        &mut self,
        key: &[u8],
        retry: Retry,
        script: Option<&'static Script>,
        parts: &[&[&[u8]]],
    ) -> usize {
        let (wire_start, key_start) = (self.wire.len(), self.route_keys.len());
        let length = |part: &&[&[u8]]| part.iter().map(|arg| arg.len() + FRAMING).sum::<usize>();
        self.wire.reserve(parts.iter().map(length).sum::<usize>() + FRAMING);
        header(b'*', parts.iter().map(|part| part.len()).sum(), &mut self.wire);
        parts.iter().for_each(|part| part.iter().for_each(|arg| bulk(arg, &mut self.wire)));
        self.route_keys.extend_from_slice(key);
        let (wire, route_key) = (wire_start..self.wire.len(), key_start..self.route_keys.len());
        self.commands.push(Command { wire, route_key, retry, script });
        self.commands.len() - 1
    }

    pub(in crate::remote) fn append(&mut self, other: &Self) {
        let shifted = |range: &Range<usize>, by: usize| range.start + by..range.end + by;
        self.commands.extend(other.commands.iter().map(|command| Command {
            wire: shifted(&command.wire, self.wire.len()),
            route_key: shifted(&command.route_key, self.route_keys.len()),
            ..*command
        }));
        self.wire.extend_from_slice(&other.wire);
        self.route_keys.extend_from_slice(&other.route_keys);
    }

    pub(in crate::remote) fn name_of(&self, index: usize) -> &[u8] {
        self.wire_of(index).split(|&byte| byte == b'\n').nth(2).unwrap_or_default().trim_ascii_end()
    }

    pub(in crate::remote) fn wire(&self) -> &[u8] {
        &self.wire
    }

    pub(in crate::remote) fn wire_of(&self, index: usize) -> &[u8] {
        &self.wire[self.commands[index].wire.clone()]
    }

    pub(in crate::remote) fn route_key(&self, index: usize) -> &[u8] {
        &self.route_keys[self.commands[index].route_key.clone()]
    }

    pub(in crate::remote) fn retry(&self, index: usize) -> Retry {
        self.commands[index].retry
    }

    pub(in crate::remote) fn script_of(&self, index: usize) -> Option<&'static Script> {
        self.commands[index].script
    }

    /// Writes the script call at `index` with the script's source in place of its digest.
    pub(in crate::remote) fn write_with_source(&self, index: usize, script: &Script, out: &mut Vec<u8>) {
        let wire = self.wire_of(index);
        let (count, rest) = wire.split_at(first_line(wire));
        out.extend_from_slice(count);
        for arg in [b"EVAL", script.source()] {
            bulk(arg, out);
        }
        out.extend_from_slice(&rest[BY_DIGEST..]);
    }
}

pub fn encode(args: &[&[u8]], out: &mut Vec<u8>) {
    header(b'*', args.len(), out);
    args.iter().for_each(|arg| bulk(arg, out));
}

/// Most counts have one or two digits, and a copy of a fixed size needs no call.
#[inline]
fn header(kind: u8, count: usize, out: &mut Vec<u8>) {
    let digit = |digit: usize| b'0' + digit as u8;
    match count {
        0..10 => out.extend_from_slice(&[kind, digit(count), b'\r', b'\n']),
        10..100 => out.extend_from_slice(&[kind, digit(count / 10), digit(count % 10), b'\r', b'\n']),
        _ => {
            out.push(kind);
            out.extend_from_slice(itoa::Buffer::new().format(count).as_bytes());
            out.extend_from_slice(b"\r\n");
        }
    }
}

#[inline]
fn bulk(bytes: &[u8], out: &mut Vec<u8>) {
    header(b'$', bytes.len(), out);
    out.extend_from_slice(bytes);
    out.extend_from_slice(b"\r\n");
}

fn first_line(wire: &[u8]) -> usize {
    wire.iter().position(|&byte| byte == b'\n').map_or(0, |end| end + 1)
}
