//! Redis Cluster's hash slots.

pub const SLOTS: usize = 16_384;
/// CRC-16/XMODEM.
const POLYNOMIAL: u16 = 0x1021;

const TABLE: [u16; 256] = {
    let mut table = [0; 256];
    let mut step = 0;
    while step < 256 * 8 {
        let crc = if step % 8 == 0 { (step as u16 / 8) << 8 } else { table[step / 8] };
        table[step / 8] = if crc & 0x8000 == 0 { crc << 1 } else { (crc << 1) ^ POLYNOMIAL };
        step += 1;
    }
    table
};

pub fn of(key: &[u8]) -> u16 {
    crc(hash_tag(key).unwrap_or(key)) % SLOTS as u16
}

/// `key` and `suffix`, then two bytes that steer the hash into `key`'s slot if that is needed.
///
/// Wrapping `key` in braces would not do for keys that hold braces, and would lose its prefix.
pub fn sibling(key: &[u8], suffix: &[u8]) -> Vec<u8> {
    let mut sibling = [key, suffix].concat();
    if hash_tag(key).is_none() {
        assert!(!suffix.contains(&b'}'), "a suffix must not close a hash tag");
        let (state, slot) = (crc(&sibling), of(key));
        let steering = (0..4)
            .map(|unused_bits| (state ^ before_two_bytes(slot | unused_bits << 14)).to_be_bytes())
            .find(|bytes| !bytes.contains(&b'}'))
            .expect("each byte is a brace in at most one of the four choices");
        sibling.extend(steering);
    }
    sibling
}

fn hash_tag(key: &[u8]) -> Option<&[u8]> {
    let inside = &key[key.iter().position(|&byte| byte == b'{')? + 1..];
    Some(&inside[..inside.iter().position(|&byte| byte == b'}')?]).filter(|tag| !tag.is_empty())
}

fn crc(bytes: &[u8]) -> u16 {
    bytes.iter().fold(0, |crc, &byte| (crc << 8) ^ TABLE[usize::from((crc >> 8) as u8 ^ byte)])
}

/// Runs the register backwards over sixteen bits.
fn before_two_bytes(crc: u16) -> u16 {
    (0..16).fold(crc, |crc, _| if crc & 1 == 0 { crc >> 1 } else { ((crc ^ POLYNOMIAL) >> 1) | 0x8000 })
}
