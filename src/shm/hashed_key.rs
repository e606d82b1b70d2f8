//! The key of a decoded value, whether that is kept as an image or as a worker's copy.

/// Equal bytes with different hashes are different keys. The hash must be well mixed in its top half.
#[derive(Clone, Copy)]
pub struct HashedKey<'a> {
    pub hash: u64,
    pub bytes: &'a [u8],
}

impl HashedKey<'_> {
    /// Most keys are short, and a call of `memcmp` would be a tenth of a hit.
    #[inline(always)]
    pub fn is(&self, hash: u64, bytes: &[u8]) -> bool {
        #[inline(always)]
        fn ends<const N: usize>(bytes: &[u8]) -> Option<([u8; N], [u8; N])> {
            Some((*bytes.first_chunk()?, *bytes.last_chunk()?))
        }
        (hash, bytes.len()) == (self.hash, self.bytes.len())
            && match bytes.len() {
                4..8 => ends::<4>(bytes) == ends(self.bytes),
                8..16 => ends::<8>(bytes) == ends(self.bytes),
                16..=32 => ends::<16>(bytes) == ends(self.bytes),
                _ => bytes == self.bytes,
            }
    }
}
