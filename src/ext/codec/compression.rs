//! LZ4 for large values: the original length, a checksum, then one block.

use super::limits::MOST_BYTES;

/// Below this, a value fits a packet or two and expanding it would cost more than it saves.
const LEAST_BYTES: usize = 4096;
/// A value several times this long is tried on a sample first, as pictures and archives never shrink.
const SAMPLE: usize = 16 << 10;
/// LZ4 cannot do better, so a length that claims more is damaged.
const BEST_RATIO: usize = 255;

/// Every read from shared memory pays for the expansion, so it must save a quarter.
fn compress_if_it_pays(bytes: &[u8]) -> Option<Vec<u8>> {
    Some(lz4_flex::compress(bytes)).filter(|block| block.len() <= bytes.len() / 4 * 3)
}

/// Compresses `out[start..]` in place, if that pays.
#[inline]
pub fn shrink(out: &mut Vec<u8>, start: usize) -> bool {
    let body = &out[start..];
    let length = body.len();
    if length < LEAST_BYTES
        || (length > 8 * SAMPLE && compress_if_it_pays(&body[length / 2..][..SAMPLE]).is_none())
    {
        return false;
    }
    let Some(block) = compress_if_it_pays(body) else { return false };
    out.truncate(start);
    out.extend_from_slice(&(length as u32).to_le_bytes());
    out.extend_from_slice(&checksum(&block, length).to_le_bytes());
    out.extend_from_slice(&block);
    true
}

pub fn expand(compressed: &[u8]) -> Option<Vec<u8>> {
    let (length, rest) = compressed.split_first_chunk()?;
    let (stored_checksum, block) = rest.split_first_chunk()?;
    let length = u32::from_le_bytes(*length) as usize;
    if length > MOST_BYTES.min(block.len() * BEST_RATIO)
        || u32::from_le_bytes(*stored_checksum) != checksum(block, length)
    {
        return None;
    }
    lz4_flex::decompress(block, length).ok().filter(|body| body.len() == length)
}

fn checksum(block: &[u8], length: usize) -> u32 {
    crc32fast::hash(block) ^ length as u32
}
