//! The bytes of a value: one byte for its kind, then its encoding.
//!
//! The cache knows the kinds below. All others belong to the codec.

use super::entry::Token;

pub const NULL: u8 = b'n';
/// Decimal digits, which Redis can increment.
pub const INT: u8 = b'i';
pub const JSON: u8 = b'j';
const TOKEN: u8 = b'\x01';

pub fn is_null(payload: &[u8]) -> bool {
    payload == [NULL]
}

pub fn write_int(number: i64, out: &mut Vec<u8>) {
    out.push(INT);
    out.extend_from_slice(itoa::Buffer::new().format(number).as_bytes());
}

pub fn read_int(payload: &[u8]) -> Option<i64> {
    str::from_utf8(payload.strip_prefix(&[INT])?).ok()?.parse().ok()
}

/// A tag's token, and when by the store's clock the tag was last invalidated.
pub fn token(token: Token, invalidated_at: u64) -> Vec<u8> {
    [&[TOKEN][..], &token, &invalidated_at.to_le_bytes()].concat()
}

pub fn read_token(payload: &[u8]) -> Option<(Token, u64)> {
    let (&token, invalidated_at) = payload.strip_prefix(&[TOKEN])?.split_first_chunk()?;
    Some((token, u64::from_le_bytes(invalidated_at.try_into().ok()?)))
}
