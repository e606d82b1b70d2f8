//! One entry of an access log, and the HTTP request line that every format holds.

#[derive(Debug, PartialEq, Eq)]
pub enum Record<'a> {
    /// With its target.
    Get(&'a [u8]),
    /// Another method, or something that a server logged although it was no request.
    Other,
    Unreadable(&'static str),
}

/// Reads `METHOD target` and, if it is there, ` HTTP/version`. Returns what follows too.
#[inline]
pub fn request(text: &[u8]) -> Option<(Record<'_>, &[u8])> {
    let (method, rest) = text.split_at(text.iter().position(|byte| !byte.is_ascii_uppercase())?);
    let rest = rest.strip_prefix(b" ").filter(|_| method.len() >= 3)?;
    let ends_target = |at: &usize| rest[*at] == b' ' || !rest[..*at].ends_with(b"\\");
    let length = memchr::memchr2_iter(b' ', b'"', rest).find(ends_target).unwrap_or(rest.len());
    let (target, mut rest) = rest.split_at(length);
    if let Some(version) = rest.strip_prefix(b" HTTP/") {
        rest = &version[version.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'.')).count()..];
    }
    (!target.is_empty()).then_some((if method == b"GET" { Record::Get(target) } else { Record::Other }, rest))
}

/// A request line with nothing after it.
pub fn whole_request(text: &[u8]) -> Option<Record<'_>> {
    request(text).filter(|(_, rest)| rest.is_empty()).map(|(record, _)| record)
}
