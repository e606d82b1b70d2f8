//! Version stamps in a form that images can hold, as the segment's address differs between processes.

use super::version_stamp::VersionStamp;
use crate::shm::Segment;

impl Segment {
    pub fn export(&self, version_stamp: VersionStamp) -> [u64; 2] {
        [self.offset_of(version_stamp.address()) as u64, version_stamp.stamp]
    }

    #[inline(always)]
    pub fn import(&self, [offset, stamp]: [u64; 2]) -> VersionStamp {
        VersionStamp { word: self.word_at(offset as usize), stamp }
    }
}
