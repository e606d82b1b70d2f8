//! Images: immutable bytes, found by key, that every process sees read-only at the same address.
//!
//! So they may hold pointers, and be used in place. A [`PinningReader`] pins each image that it finds, and
//! the memory of a pinned image is not reused. `ring` allocates and evicts, `index` finds, `pins`
//! has the protocol between readers and the writer, and `area` maps what `layout` describes.

mod area;
mod index;
mod layout;
mod names;
mod pins;
mod reader;
mod ring;
mod state;
#[cfg(test)]
mod tests;
mod writer;

use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, Release};

use area::Area;
pub use layout::MOST_BYTES;
use layout::{FEWEST_BUCKETS, UNIT};
pub use reader::PinningReader;
use state::ImagesState;
pub use writer::{ImageWriter, Room};

use super::{HashedKey, Segment, Usage};
use crate::error::{Error, Result};

/// One new image in this many asks for huge pages.
const SAMPLED_SHARE: u64 = 64;
/// Fewer images touch few pages.
const FEWEST_TO_SAMPLE: u64 = 512;

pub struct Images {
    state: &'static ImagesState,
    area: Area,
}

impl Images {
    /// The first process on the segment decides `size`. Later ones must have the same `format`, which
    /// identifies the layout of what images hold, and the first one's address must be free in them.
    pub fn open(segment: &'static Segment, size: usize, format: u64) -> Result<&'static Self> {
        let state: &ImagesState = segment.region("images", b"")?;
        let _guard = state.lock.lock(|| ())?;
        let area = match state.addresses.each_ref().map(|address| address.load(Relaxed) as usize) {
            [0, _] => Area::create(segment, size).inspect(|area| {
                state.size.store(size as u64, Relaxed);
                state.format.store(format, Relaxed);
                state.buckets.store(FEWEST_BUCKETS as u64, Relaxed);
                state.ring.reset(size / UNIT);
                for (stored, address) in state.addresses.iter().zip(area.addresses()).rev() {
                    stored.store(address as u64, Release);
                }
            }),
            _ if state.format.load(Relaxed) != format => {
                Err(std::io::Error::other("another build of PHP uses them"))
            }
            addresses => Area::join(segment, state.size.load(Relaxed) as usize, addresses),
        };
        let area = area.map_err(|cause| Error::SharedMemory(format!("cannot share images: {cause}")))?;
        Ok(Box::leak(Box::new(Self { state, area })))
    }

    /// For any process on the segment, whether or not it has opened the images.
    pub fn usage(segment: &Segment) -> Result<Usage> {
        let state: &ImagesState = segment.region("images", b"")?;
        Ok(Usage {
            capacity: state.ring.capacity() * UNIT,
            used: state.units.load(Relaxed) as usize * UNIT,
            entries: state.entries.load(Relaxed) as usize,
            evictions: state.evictions.load(Relaxed),
            repairs: 0,
        })
    }

    /// Whether new images now push out ones that are still in use.
    pub fn is_nearly_full(&self) -> bool {
        self.state.units.load(Relaxed) as usize > self.state.ring.capacity() / 4 * 3
    }

    /// Where the newest image and the bucket of its key lie, for one in many once there are many.
    pub fn sample_addresses(&self, key: HashedKey) -> Option<[usize; 2]> {
        let is_sampled = (key.hash >> 24).is_multiple_of(SAMPLED_SHARE);
        (is_sampled && self.state.entries.load(Relaxed) >= FEWEST_TO_SAMPLE).then(|| {
            let newest = self.area.readable(self.state.ring.newest_offset());
            [newest.addr(), ptr::from_ref(self.bucket(key.hash)).addr()]
        })
    }
}
