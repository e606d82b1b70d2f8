//! Redis Cluster's hash slots.

use std::collections::HashMap;

use crc16::{State, XMODEM};
use foldhash::fast::FixedState;
use once_cell::race::OnceBox;
use redis::cluster_routing::Slot;

pub const SLOTS: usize = 16_384;

pub fn of(key: &[u8]) -> u16 {
    // The crate's `Slot` can be made from a number, but does not give its number back.
    // A fixed seed, as the first random one is made under a lock that a fork could leave held.
    static NUMBERS: OnceBox<HashMap<Slot, u16, FixedState>> = OnceBox::new();
    let all = || (0..SLOTS as u16).map(|number| (Slot::new(number).expect("in range"), number)).collect();
    NUMBERS.get_or_init(|| Box::new(all()))[&Slot::for_key(key)]
}

/// `key` and `suffix`, then, unless `key` has a hash tag, two bytes that put it in `key`'s slot.
///
/// Wrapping `key` in braces would not do for keys that hold braces, and would lose its prefix.
pub fn sibling(key: &[u8], suffix: &[u8]) -> Vec<u8> {
    let mut sibling = [key, suffix].concat();
    if !has_hash_tag(key) {
        assert!(!suffix.contains(&b'}'), "a suffix must not close a hash tag");
        // A slot is the lower 14 bits of the CRC, so four CRCs give the same slot.
        let (crc, slot) = (State::<XMODEM>::calculate(&sibling), of(key));
        let correction = (0..4)
            .map(|upper_bits| (crc ^ before_two_bytes(slot | upper_bits << 14)).to_be_bytes())
            .find(|bytes| !bytes.contains(&b'}'))
            .expect("each byte is a brace in at most one of the four choices");
        sibling.extend(correction);
    }
    sibling
}

fn has_hash_tag(key: &[u8]) -> bool {
    let closing = |open: usize| memchr::memchr(b'}', &key[open + 1..]);
    memchr::memchr(b'{', key).and_then(closing).is_some_and(|length| length > 0)
}

/// Runs the register of CRC-16/XMODEM backwards over sixteen bits.
fn before_two_bytes(crc: u16) -> u16 {
    const POLYNOMIAL: u16 = 0x1021;
    (0..16).fold(crc, |crc, _| if crc & 1 == 0 { crc >> 1 } else { ((crc ^ POLYNOMIAL) >> 1) | 0x8000 })
}
