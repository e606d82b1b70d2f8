//! A segment is a set of named regions, made on first use and kept for its whole life.
//!
//! Regions are never freed, so a reference to one is `'static` and needs no counting. Address
//! space for them is reserved up front; memory is taken only as they are made.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

use xxhash_rust::xxh3::xxh3_128;

use super::huge_pages::HugePages;
use super::mapping::Mapping;
use super::{RobustMutex, VersionStamp, path};
use crate::error::{Error, Result, quoted};
use crate::{log, os};

/// A type that can live in shared memory. Declare structs with [`shared_struct!`](crate::shared_struct).
///
/// # Safety
/// Any bytes must be a valid value, and it may hold no pointers.
pub unsafe trait Shared: Sync + 'static {
    /// Runs once on the zeroed value, before any other process can see it.
    fn prepare(&self) {}
}

macro_rules! shared_atomics {
    ($($atomic:ty),*) => {$(
        // SAFETY: an atomic integer is plain bytes.
        unsafe impl Shared for $atomic {}
    )*};
}
shared_atomics!(AtomicU8, AtomicU16, AtomicU32, AtomicU64, AtomicI64);

// SAFETY: an array has nothing but its items.
unsafe impl<T: Shared, const N: usize> Shared for [T; N] {
    fn prepare(&self) {
        self.iter().for_each(T::prepare);
    }
}

/// Declares a struct of [`Shared`] fields as [`Shared`] itself.
#[macro_export]
macro_rules! shared_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[repr(C)]
        $vis struct $name { $($(#[$field_meta])* $field_vis $field: $type),* }

        #[allow(unsafe_code)]
        // SAFETY: `prepare` compiles only if every field is `Shared`.
        unsafe impl $crate::shm::Shared for $name {
            fn prepare(&self) {
                $($crate::shm::Shared::prepare(&self.$field);)*
            }
        }
    };
}

/// Each address, prefix, tracker and filter in use takes a few.
const MOST_REGIONS: usize = 16_384;
const ALIGNMENT: usize = 64;

shared_struct! {
    struct Listing {
        /// Zero while the listing is free. Written last.
        offset: AtomicU64,
        name: [AtomicU64; 2],
    }
}

shared_struct! {
    struct Directory {
        lock: RobustMutex,
        length: AtomicU64,
        used: AtomicU64,
        table_size: AtomicU64,
        huge_pages: HugePages,
        /// An open-addressed map from the hash of a name.
        listings: [Listing; MOST_REGIONS],
    }
}

#[derive(Debug, Clone)]
pub struct SegmentConfig {
    /// A file lets unrelated processes share the segment. Its first user decides the sizes.
    pub path: Option<PathBuf>,
    /// Bytes for cache entries.
    pub table_size: usize,
    /// The most that everything else may take: trackers, filters, counters.
    pub reserve: usize,
}

impl SegmentConfig {
    fn length(&self) -> usize {
        size_of::<Directory>() + self.table_size + self.reserve
    }
}

pub struct Segment {
    mapping: Mapping,
    /// Of the directory and the room for regions. A file may go on with the images.
    length: usize,
    path: Option<PathBuf>,
}

impl Segment {
    pub fn open(config: &SegmentConfig) -> Result<&'static Self> {
        os::watch_process();
        let Some(given) = &config.path else {
            return Self::open_at(None, config, 0).map_err(|cause| {
                Error::SharedMemory(format!("cannot map {} bytes of shared memory: {cause}", config.length()))
            });
        };
        let unusable =
            |cause| Error::SharedMemory(format!("cannot use {} as shared memory: {cause}", given.display()));
        let path::Choice { file, has_other_builds } = path::choose(given).map_err(unusable)?;
        if !has_other_builds {
            return file.and_then(|file| Self::open_at(Some(file), config, 0)).map_err(unusable);
        }
        // Another build must not stop this one, even where there is no room for a second table.
        file.and_then(|file| Self::open_at(Some(file), config, config.table_size)).or_else(|cause| {
            log::warn("shared memory", || {
                format!(
                    "{} is from another version of preheat, and no file beside it can be used ({cause}), \
                    so only child processes share this one's memory",
                    given.display()
                )
            });
            Self::open(&SegmentConfig { path: None, ..*config })
        })
    }

    /// A new file must have room for the directory and `room` bytes more.
    fn open_at(
        file: Option<(File, PathBuf)>,
        config: &SegmentConfig,
        room: usize,
    ) -> io::Result<&'static Self> {
        let format = |mapping: &Mapping| {
            mapping.back(0, size_of::<Directory>() + room)?;
            let directory = directory_of(mapping);
            directory.lock.prepare();
            directory.length.store(config.length() as u64, Relaxed);
            directory.used.store(size_of::<Directory>() as u64, Relaxed);
            directory.table_size.store(config.table_size as u64, Relaxed);
            Ok(())
        };
        let mapping = match &file {
            Some((file, _)) => Mapping::file(file, config.length(), format)?,
            None => Mapping::anonymous(config.length(), format)?,
        };
        let length = (mapping.length() >= size_of::<Directory>())
            .then(|| directory_of(&mapping).length.load(Relaxed) as usize)
            .filter(|length| *length <= mapping.length())
            .ok_or_else(|| io::Error::other("it is cut short; remove it"))?;
        Ok(Box::leak(Box::new(Self { mapping, length, path: file.map(|(_, path)| path) })))
    }

    /// A segment for this process and its children, with the default reserve.
    pub fn anonymous(table_size: usize) -> Result<&'static Self> {
        Self::open(&SegmentConfig { path: None, table_size, reserve: 256 << 20 })
    }

    pub fn table_size(&self) -> usize {
        directory_of(&self.mapping).table_size.load(Relaxed) as usize
    }

    /// The file in use: nearly always this build's own, beside the one that was asked for.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// That file, and where the segment ends in it.
    pub(super) fn end_of_file(&self) -> Option<(&File, usize)> {
        self.mapping.file_at(self.length)
    }

    /// Bytes given to regions, and the most that can be.
    pub fn usage(&self) -> (usize, usize) {
        (directory_of(&self.mapping).used.load(Relaxed) as usize, self.length)
    }

    /// The host's one `T` of this kind and name, zeroed at first.
    pub fn region<T: Shared>(&self, kind: &str, name: &[u8]) -> Result<&'static T> {
        Ok(&self.slice(kind, name, 1)?[0])
    }

    /// Like [`Self::region`]. Each `count` names a region of its own.
    pub fn slice<T: Shared>(&self, kind: &str, name: &[u8], count: usize) -> Result<&'static [T]> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let length = size_of::<T>().saturating_mul(count);
        let hash = xxh3_128(&[kind.as_bytes(), &[0], &length.to_le_bytes(), name].concat());
        let hash = [hash as u64, (hash >> 64) as u64];
        let view = |offset: u64| {
            assert!((offset as usize).saturating_add(length) <= self.length, "shared memory is damaged");
            // SAFETY: the range is inside a mapping that is never unmapped, it is aligned, and
            // any bytes are a valid `T`.
            unsafe {
                std::slice::from_raw_parts(self.mapping.start().add(offset as usize).cast::<T>(), count)
            }
        };
        if let Some((_, offset @ 1..)) = self.find(hash) {
            return Ok(view(offset));
        }

        let directory = directory_of(&self.mapping);
        let no_room = |cause: &str| {
            Error::SharedMemory(format!(
                "no shared memory for the {kind} {} ({length} bytes): {cause}",
                quoted(name)
            ))
        };
        // A dead owner can only have wasted some space.
        let _guard = directory.lock.lock(|| ())?;
        let listing = match self.find(hash) {
            Some((_, offset @ 1..)) => return Ok(view(offset)),
            Some((listing, _)) => listing,
            None => return Err(no_room("too many addresses, prefixes and names are in use")),
        };
        let offset = (directory.used.load(Relaxed) as usize).next_multiple_of(ALIGNMENT);
        if length > self.length.saturating_sub(offset) {
            return Err(no_room("raise preheat.shm_reserve"));
        }
        self.mapping.back(offset, length.max(1)).map_err(|cause| no_room(&cause.to_string()))?;
        directory.used.store((offset + length) as u64, Release);
        let region = view(offset as u64);
        region.iter().for_each(T::prepare);
        listing.name.iter().zip(hash).for_each(|(half, hash)| half.store(hash, Relaxed));
        listing.offset.store(offset as u64, Release);
        Ok(region)
    }

    /// A number, not zero, that stands for `region` in every process of the segment.
    pub fn id_of<T: Shared>(&self, region: &'static T) -> u32 {
        self.hint_for(std::ptr::from_ref(region).addr())
    }

    /// A form of `version_stamp` that means the same in every process of the segment.
    pub fn export(&self, version_stamp: VersionStamp) -> [u64; 2] {
        [(version_stamp.address() - self.mapping.start().addr()) as u64, version_stamp.stamp_bits()]
    }

    /// Undoes [`Self::export`].
    #[inline(always)]
    pub fn import(&self, [offset, stamp]: [u64; 2]) -> VersionStamp {
        let index = offset as usize / size_of::<AtomicU64>();
        assert!(index < self.length / size_of::<AtomicU64>(), "shared memory is damaged");
        // SAFETY: the word is inside a mapping that is never unmapped, and is aligned.
        VersionStamp::from_parts(unsafe { &*self.mapping.start().cast::<AtomicU64>().add(index) }, stamp)
    }

    /// What [`Self::prefetch`] takes, in any process, to fetch the memory at `address`.
    pub fn hint_for(&self, address: usize) -> u32 {
        ((address - self.mapping.start().addr()) / ALIGNMENT) as u32
    }

    #[inline(always)]
    pub fn prefetch(&self, hint: u32) {
        os::prefetch(self.mapping.start().addr() + hint as usize * ALIGNMENT);
    }

    /// For memory of the segment or its images that many hits will land on. No lock may be held.
    pub fn prefer_huge_page(&self, address: usize) {
        directory_of(&self.mapping).huge_pages.request(address);
    }

    /// The listing for `hash` and its offset, or the free one where it belongs and zero.
    fn find(&self, hash: [u64; 2]) -> Option<(&Listing, u64)> {
        let listings = &directory_of(&self.mapping).listings;
        (0..MOST_REGIONS)
            .map(|step| &listings[(hash[0] as usize).wrapping_add(step) % MOST_REGIONS])
            .find_map(|listing| {
                let offset = listing.offset.load(Acquire);
                let is_match = || listing.name.iter().map(|half| half.load(Relaxed)).eq(hash);
                (offset == 0 || is_match()).then_some((listing, offset))
            })
    }
}

fn directory_of(mapping: &Mapping) -> &Directory {
    // SAFETY: every mapping starts, page-aligned, with room for a directory.
    unsafe { &*mapping.start().cast() }
}
