//! A segment is a set of named regions, made on first use and kept for its whole life.
//!
//! Regions are never freed, so a reference to one is `'static` and needs no counting. Address
//! space for them is reserved up front; memory is taken only as they are made.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};

use xxhash_rust::xxh3::xxh3_128;

use super::huge_pages::HugePages;
use super::mapping::Mapping;
use super::path::{OwnFile, with_own_file};
use super::share::{Charge, Shares};
use super::{RobustMutex, Share, Shared};
use crate::error::{Error, Result, quoted};
use crate::{os, shared_struct};

/// Each member of a [`Share`] takes a few.
const MOST_REGIONS: usize = 65_536;
const ALIGNMENT: usize = 64;

shared_struct! {
    struct RegionSlot {
        /// Zero while the slot is free. Written last.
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
        shares: Shares,
        /// An open-addressed map from the hash of a name.
        slots: [RegionSlot; MOST_REGIONS],
    }
}

#[derive(Debug, Clone, PartialEq)]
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
        if let Some(path) = &config.path {
            let in_file = with_own_file(path, |file| Self::map(Some(file), config)).map_err(|cause| {
                Error::SharedMemory(format!("cannot use {} as shared memory: {cause}", path.display()))
            })?;
            if let Some(segment) = in_file {
                return Ok(segment);
            }
        }
        Self::map(None, config).map_err(|cause| {
            Error::SharedMemory(format!("cannot map {} bytes of shared memory: {cause}", config.length()))
        })
    }

    fn map(file: Option<OwnFile>, config: &SegmentConfig) -> io::Result<&'static Self> {
        let format = |mapping: &Mapping| {
            // With the table's room, which a build that starts next could otherwise take.
            mapping.back(0, size_of::<Directory>() + config.table_size)?;
            let directory = directory_of(mapping);
            directory.lock.prepare();
            directory.length.store(config.length() as u64, Relaxed);
            directory.used.store(size_of::<Directory>() as u64, Relaxed);
            directory.table_size.store(config.table_size as u64, Relaxed);
            Ok(())
        };
        let mapping = match &file {
            Some((file, _)) => Mapping::file(file, config.length(), format),
            None => Mapping::create(None, config.length(), format),
        };
        let mapping = mapping.map_err(|cause| match cause.kind() {
            io::ErrorKind::OutOfMemory => io::Error::other(format!(
                "{cause}; lower preheat.shm_reserve ({} MiB) or preheat.shm_size ({} MiB), or raise ulimit -v",
                config.reserve >> 20,
                config.table_size >> 20
            )),
            _ => cause,
        })?;
        let length = (mapping.length >= size_of::<Directory>())
            .then(|| directory_of(&mapping).length.load(Relaxed) as usize)
            .filter(|length| *length <= mapping.length)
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
        self.find_or_make(None, kind, name, count)
    }

    /// Like [`Self::region`], for one more member of `share`.
    pub fn member<T: Shared>(&self, share: Share, kind: &str, name: &[u8]) -> Result<&'static T> {
        Ok(&self.find_or_make(Some(Charge { share, is_member: true }), kind, name, 1)?[0])
    }

    /// Counts `name` as a member of `share`. It comes before any other region of that name.
    pub fn admit(&self, share: Share, kind: &str, name: &[u8]) -> Result<()> {
        self.member::<AtomicU8>(share, kind, name).map(drop)
    }

    /// Like [`Self::slice`], for the large regions of a member of `share`.
    pub fn slice_in<T: Shared>(
        &self,
        share: Share,
        kind: &str,
        name: &[u8],
        count: usize,
    ) -> Result<&'static [T]> {
        self.find_or_make(Some(Charge { share, is_member: false }), kind, name, count)
    }

    /// Like [`Self::region`], but with no room left it is a new `T` of this process alone, which is never freed.
    pub fn region_or_private<T: Shared>(&self, kind: &str, name: &[u8]) -> &'static T {
        self.member(Share::Optional, kind, name).unwrap_or_else(|_| {
            // SAFETY: any bytes are a valid `T`.
            let private = Box::leak(unsafe { Box::<T>::new_zeroed().assume_init() });
            private.prepare();
            private
        })
    }

    fn find_or_make<T: Shared>(
        &self,
        charge: Option<Charge>,
        kind: &str,
        name: &[u8],
        count: usize,
    ) -> Result<&'static [T]> {
        const { assert!(align_of::<T>() <= ALIGNMENT) };
        let length = size_of::<T>().saturating_mul(count);
        let hash = xxh3_128(&[kind.as_bytes(), &[0], &length.to_le_bytes(), name].concat());
        let hash = [hash as u64, (hash >> 64) as u64];
        let view = |offset: u64| {
            assert!((offset as usize).saturating_add(length) <= self.length, "shared memory is damaged");
            // SAFETY: the range is inside a mapping that is never unmapped, it is aligned, and
            // any bytes are a valid `T`.
            unsafe { std::slice::from_raw_parts(self.mapping.start.add(offset as usize).cast::<T>(), count) }
        };
        if let Some((_, offset @ 1..)) = self.find(hash) {
            return Ok(view(offset));
        }

        let directory = directory_of(&self.mapping);
        let no_room = |cause: &str| {
            Error::SharedMemory(format!(
                "no shared memory for the {kind} {} ({length} bytes): {cause}. {}",
                quoted(name),
                self.how_to_start_afresh()
            ))
        };
        // A dead owner can only have wasted some space.
        let _guard = directory.lock.lock(|| ())?;
        let slot = match self.find(hash) {
            Some((_, offset @ 1..)) => return Ok(view(offset)),
            Some((slot, _)) => slot,
            None => return Err(no_room("too many addresses, prefixes and names are in use")),
        };
        let offset = (directory.used.load(Relaxed) as usize).next_multiple_of(ALIGNMENT);
        let reserve = self.length - size_of::<Directory>() - self.table_size();
        if let Some(cause) = charge.and_then(|charge| directory.shares.refusal(charge, length, reserve)) {
            return Err(no_room(&cause));
        }
        let with_spare = |room| length.saturating_add(charge.map_or(0, |it| it.share.spare_bytes(room)));
        if with_spare(reserve) > self.length.saturating_sub(offset) {
            return Err(no_room("raise preheat.shm_reserve"));
        }
        if let Some((free, total)) = charge.and_then(|_| self.mapping.file_system_room())
            && with_spare(total.min(reserve)) > free
        {
            return Err(no_room("the file system of preheat.shm_path is nearly full"));
        }
        self.mapping.back(offset, length.max(1)).map_err(|cause| no_room(&cause.to_string()))?;
        directory.used.store((offset + length) as u64, Release);
        charge.inspect(|charge| directory.shares.count(*charge, length));
        let region = view(offset as u64);
        region.iter().for_each(T::prepare);
        slot.name.iter().zip(hash).for_each(|(half, hash)| half.store(hash, Relaxed));
        slot.offset.store(offset as u64, Release);
        Ok(region)
    }

    /// Nothing else frees a region, or brings a new `shm_reserve` into effect.
    fn how_to_start_afresh(&self) -> String {
        let remedy = match &self.path {
            Some(path) => format!("stop every process that uses {} and remove that file", path.display()),
            None => "restart PHP".into(),
        };
        format!("To free the names that are no longer used, or to apply a new size, {remedy}")
    }

    /// A number, not zero, that identifies `region` in every process of the segment.
    pub fn id_of<T: Shared>(&self, region: &'static T) -> u32 {
        self.hint_for(std::ptr::from_ref(region).addr())
    }

    /// Where `address` lies in the segment, which is the same in every process.
    pub(super) fn offset_of(&self, address: usize) -> usize {
        address - self.mapping.start.addr()
    }

    #[inline(always)]
    pub(super) fn word_at(&self, offset: usize) -> &'static AtomicU64 {
        let index = offset / size_of::<AtomicU64>();
        assert!(index < self.length / size_of::<AtomicU64>(), "shared memory is damaged");
        // SAFETY: the word is inside a mapping that is never unmapped, and is aligned.
        unsafe { &*self.mapping.start.cast::<AtomicU64>().add(index) }
    }

    /// What [`Self::prefetch`] takes, in any process, to fetch the memory at `address`.
    pub fn hint_for(&self, address: usize) -> u32 {
        (self.offset_of(address) / ALIGNMENT) as u32
    }

    #[inline(always)]
    pub fn prefetch(&self, hint: u32) {
        os::prefetch(self.mapping.start.addr() + hint as usize * ALIGNMENT);
    }

    /// For memory of the segment or its images that many hits will land on. No lock may be held.
    pub fn prefer_huge_page(&self, address: usize) {
        directory_of(&self.mapping).huge_pages.request(address);
    }

    /// The slot for `hash` and its offset, or the free one where it belongs and zero.
    fn find(&self, hash: [u64; 2]) -> Option<(&RegionSlot, u64)> {
        let slots = &directory_of(&self.mapping).slots;
        (0..MOST_REGIONS).map(|step| &slots[(hash[0] as usize).wrapping_add(step) % MOST_REGIONS]).find_map(
            |slot| {
                let offset = slot.offset.load(Acquire);
                let is_match = || slot.name.iter().map(|half| half.load(Relaxed)).eq(hash);
                (offset == 0 || is_match()).then_some((slot, offset))
            },
        )
    }
}

fn directory_of(mapping: &Mapping) -> &Directory {
    // SAFETY: every mapping starts, page-aligned, with room for a directory.
    unsafe { &*mapping.start.cast() }
}
