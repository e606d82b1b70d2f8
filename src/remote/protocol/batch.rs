//! Commands, encoded once and ready to be written.

use std::cell::Cell;
use std::io::Write;
use std::ops::Range;

use redis::{Cmd, RedisWrite};
use smallvec::SmallVec;

use super::script::{Retry, Script};

/// The first two arguments of a script call, as they are encoded.
const EVALSHA_AND_DIGEST: usize = "$7\r\nEVALSHA\r\n$40\r\n".len() + 40 + 2;
/// In bytes of arguments, the largest command that the redis crate encodes.
const LARGEST_FOR_CRATE: usize = 128 << 10;
/// The most that `$length\r\n` and the closing `\r\n` add to an argument.
const FRAMING: usize = 16;

thread_local! {
    /// Reused, as a new one for each command costs two allocations.
    static SPARE: Cell<Cmd> = Cell::default();
}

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

    /// One idempotent command that has no key, for a node that the caller picks.
    pub fn keyless(args: &[&[u8]]) -> Self {
        let mut batch = Self::new();
        batch.command(b"", Retry::Safe, args);
        batch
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
        encode(parts, &mut self.wire);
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
        let (count, rest) = split_first_line(self.wire_of(index));
        let eval = redis::cmd("EVAL").arg(script.source).get_packed_command();
        for part in [count, split_first_line(&eval).1, &rest[EVALSHA_AND_DIGEST..]] {
            out.extend_from_slice(part);
        }
    }
}

/// Appends one command, whose arguments are those of all the `parts`.
pub fn encode(parts: &[&[&[u8]]], out: &mut Vec<u8>) {
    let args = || parts.iter().copied().flatten();
    let bytes: usize = args().map(|arg| arg.len()).sum();
    if bytes > LARGEST_FOR_CRATE {
        // The crate copies the arguments into a buffer first, which makes a `set` of 1 MiB 80% slower.
        out.reserve(bytes + FRAMING * (args().count() + 1));
        let _ = write!(out, "*{}\r\n", args().count());
        for arg in args() {
            let _ = write!(out, "${}\r\n", arg.len());
            out.extend_from_slice(arg);
            out.extend_from_slice(b"\r\n");
        }
        return;
    }
    // A thread that is ending has no spare.
    let mut command = SPARE.try_with(Cell::take).unwrap_or_default();
    args().for_each(|arg| command.write_arg(arg));
    command.write_packed_command(out);
    command.clear();
    let _ = SPARE.try_with(|spare| spare.set(command));
}

/// A command's first line is its count of arguments.
fn split_first_line(wire: &[u8]) -> (&[u8], &[u8]) {
    wire.split_at(memchr::memchr(b'\n', wire).map_or(0, |end| end + 1))
}
