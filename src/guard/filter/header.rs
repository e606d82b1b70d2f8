//! What a filter in Redis says about itself and its rebuilds, and how far a mirror has followed it.

use super::geometry::{Digest, Geometry};
use crate::clock::Millis;

/// Identifies a rebuild.
pub type BuildToken = u64;

/// How long a rebuild may go without a key, and how long a dead one's bitmap stays.
pub const REBUILD_TTL: Millis = 3_600_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct FilterHeader {
    pub geometry: Geometry,
    pub position: LogPosition,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LogPosition {
    /// When the filter was swapped in, by Redis's clock. Zero for none.
    pub generation: u64,
    /// The keys logged since then.
    pub adds: u64,
    /// Over those keys. It tells two histories of one length apart.
    pub checksum: u64,
}

impl FilterHeader {
    pub fn parse(bytes: &[u8]) -> Option<Self> {
        let (fields, []) = bytes.as_chunks::<8>() else { return None };
        let [bits, hashes, generation, adds, checksum] =
            <[[u8; 8]; 5]>::try_from(fields).ok()?.map(u64::from_be_bytes);
        Some(Self {
            geometry: Geometry::new(bits, hashes)?,
            position: LogPosition { generation, adds, checksum },
        })
    }
}

impl LogPosition {
    pub fn after(self, added: &[Digest]) -> Self {
        let checksum = added.iter().fold(self.checksum, |sum, digest| (sum + digest.parts()[0]) % (1 << 48));
        Self { adds: self.adds + added.len() as u64, checksum, ..self }
    }
}
