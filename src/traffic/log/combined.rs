//! Apache's and nginx's common and combined formats, and any other that quotes the request line.

use super::record::{Record, request};

#[inline(always)]
pub fn parse(line: &[u8]) -> Record<'_> {
    usual_target(line).map_or_else(|| parse_any(line), Record::Get)
}

/// Nearly every line's first quote opens `GET target HTTP/1.1"`.
#[inline(always)]
fn usual_target(line: &[u8]) -> Option<&[u8]> {
    let rest = line[memchr::memchr(b'"', line)?..].strip_prefix(b"\"GET ")?;
    let (target, rest) = rest.split_at(memchr::memchr2(b' ', b'"', rest)?);
    let (protocol, version) = rest.split_first_chunk()?;
    let is_usual = protocol == b" HTTP/" && matches!(version, [b'0'..=b'9', b'.', b'0'..=b'9', b'"', ..]);
    (is_usual && !target.is_empty()).then_some(target)
}

#[inline(never)]
fn parse_any(line: &[u8]) -> Record<'_> {
    for quote in memchr::memchr_iter(b'"', line) {
        let field = &line[quote + 1..];
        if let Some((record, [b'"', ..])) = request(field) {
            return record;
        }
        // This was the request's place, and later fields are whatever the client chose to send.
        if line[..quote].ends_with(b"] ") {
            let has_status = field.windows(3).any(|bytes| matches!(bytes, [b'"', b' ', b'1'..=b'5']));
            return if has_status { Record::Other } else { Record::Unreadable("its request is cut short") };
        }
    }
    Record::Unreadable("it is not a combined log line, a JSON object or a GoReplay record")
}
