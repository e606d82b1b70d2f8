//! Images: immutable bytes, found by key, that every process sees read-only at the same address.
//!
//! They may so hold pointers, and be used in place. A [`Reader`] pins each image that it finds, and
//! the memory of a pinned image is not reused. `ring` allocates and evicts, `index` finds, `pins`
//! has the protocol between readers and the writer, and `area` lays all of it out.

mod area;
mod index;
mod names;
mod pins;
mod reader;
mod ring;
#[cfg(test)]
mod tests;
mod writer;

use std::ptr;
use std::sync::atomic::Ordering::{Relaxed, Release};
use std::sync::atomic::{AtomicU32, AtomicU64};

use area::Area;
pub use reader::Reader;
pub use writer::{Room, Writer};

use super::{RobustMutex, Segment};
use crate::error::{Error, Result};
use crate::shared_struct;

/// Images start and end on multiples of this, a cache line. Offsets and lengths count these units.
const UNIT: usize = 64;
/// What an index entry can address.
pub const MOST_BYTES: usize = UNIT << index::OFFSET_BITS;
const SAMPLED_SHARE: u64 = 64;
/// Fewer images touch few pages.
const FEWEST_TO_SAMPLE: u64 = 512;
const WORD: usize = size_of::<u64>();

shared_struct! {
    /// Changed only under the lock, but for `readers` and `adoptions`. Each store leaves it valid, so the death of a
    /// writer needs no repair. At worst it leaves the totals off by one image.
    struct State {
        /// How many are in use. Hits read this and the ring's capacity, which follows it.
        buckets: AtomicU64,
        ring: ring::State,
        lock: RobustMutex,
        /// What the first process chose. The first address is written last.
        size: AtomicU64,
        format: AtomicU64,
        addresses: [AtomicU64; 2],
        name_bytes: AtomicU32,
        /// One more than the highest reader's number so far.
        readers: AtomicU32,
        /// Counts the times that a forked child has copied its parent's pins.
        adoptions: AtomicU32,
        units: AtomicU64,
        entries: AtomicU64,
        evictions: AtomicU64,
    }
}

pub struct Images {
    state: &'static State,
    area: Area,
}

/// Equal bytes with different hashes are different keys. The hash must be well mixed in its top half.
#[derive(Clone, Copy)]
pub struct Key<'a> {
    pub hash: u64,
    pub bytes: &'a [u8],
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    pub capacity: usize,
    /// Includes images that are out of date and have not been replaced.
    pub used: usize,
    pub entries: usize,
    pub evictions: u64,
}

impl Images {
    /// The first process on the segment decides `size`. Later ones must have the same `format`, which
    /// stands for the layout of what images hold, and the first one's address must be free in them.
    pub fn open(segment: &'static Segment, size: usize, format: u64) -> Result<&'static Self> {
        let state: &State = segment.region("images", b"")?;
        let _guard = state.lock.lock(|| ())?;
        let area = match state.addresses.each_ref().map(|address| address.load(Relaxed) as usize) {
            [0, _] => Area::create(segment, size).inspect(|area| {
                state.size.store(size as u64, Relaxed);
                state.format.store(format, Relaxed);
                state.buckets.store(index::FEWEST_BUCKETS as u64, Relaxed);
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
        let state: &State = segment.region("images", b"")?;
        Ok(Usage {
            capacity: state.ring.capacity() * UNIT,
            used: state.units.load(Relaxed) as usize * UNIT,
            entries: state.entries.load(Relaxed) as usize,
            evictions: state.evictions.load(Relaxed),
        })
    }

    /// Whether new images now push out ones that are still in use.
    pub fn is_crowded(&self) -> bool {
        self.state.units.load(Relaxed) as usize > self.state.ring.capacity() / 4 * 3
    }

    /// Where the newest image and the bucket of its key lie, for one in many once there are many.
    pub fn sample_addresses(&self, key: Key) -> Option<[usize; 2]> {
        let is_sampled = (key.hash >> 24).is_multiple_of(SAMPLED_SHARE);
        (is_sampled && self.state.entries.load(Relaxed) >= FEWEST_TO_SAMPLE).then(|| {
            [
                self.area.readable(self.state.ring.newest_offset()).addr(),
                ptr::from_ref(self.bucket(key.hash)).addr(),
            ]
        })
    }
}

impl Key<'_> {
    /// The body of `image`, if that is this key's.
    ///
    /// The image must be pinned, or the lock held since it was found in the index.
    #[inline(always)]
    unsafe fn body_in(&self, image: *const u8) -> Option<*const u8> {
        // SAFETY: an image starts with its hash, its key's length and its key, and cannot change now.
        unsafe {
            let [hash, length] = image.cast::<[u64; 2]>().read();
            let bytes = std::slice::from_raw_parts(image.add(2 * WORD), length as usize);
            self.is(hash, bytes).then(|| image.add(self.header_bytes()))
        }
    }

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

    #[inline(always)]
    fn header_bytes(&self) -> usize {
        2 * WORD + self.bytes.len().next_multiple_of(WORD)
    }
}
