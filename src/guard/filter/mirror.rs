//! The host's copy of a filter. With no address, it is the filter.
//!
//! Checks take no lock. Bits are only ever set, except when the whole bitmap is replaced; a check
//! that overlaps a replacement sees `version` move and gives no answer.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use super::bitmaps::Bitmaps;
use super::geometry::{Digest, Geometry};
use super::header::{FilterHeader, LogPosition};
use crate::clock::Millis;
use crate::error::Result;
use crate::shared_struct;
use crate::shm::{RobustGuard, RobustMutex, Segment};

shared_struct! {
    struct State {
        version: AtomicU64,
        /// Zero while there is no whole bitmap, as after a death in mid-replacement.
        geometry: AtomicU64,
        /// Until then, a "no" is true to within the documented bound.
        current_until: AtomicU64,
        generation: AtomicU64,
        adds: AtomicU64,
        checksum: AtomicU64,
        mutex: RobustMutex,
    }
}

pub struct Mirror {
    state: &'static State,
    bitmaps: Bitmaps,
}

/// The mirror as it was before a request to Redis. The reply applies only if it is still so.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct MirrorVersion {
    version: u64,
    pub position: LogPosition,
}

pub struct LockedMirror<'a> {
    mirror: &'a Mirror,
    _guard: RobustGuard<'a>,
}

impl Mirror {
    pub fn open(segment: &'static Segment, name: &[u8]) -> Result<Self> {
        let state = segment.region("Bloom filter state", name)?;
        Ok(Self { state, bitmaps: Bitmaps::new(segment, "Bloom filter", name) })
    }

    /// `None` when the mirror cannot tell.
    #[inline]
    pub fn contains(&self, digest: Digest, now: Millis) -> Option<bool> {
        let version = self.state.version.load(Acquire);
        let found = self.bitmaps.get(self.current_geometry(now)?).ok()?.contains(digest);
        fence(Acquire);
        (self.state.version.load(Relaxed) == version).then_some(found)
    }

    #[inline]
    pub fn current_geometry(&self, now: Millis) -> Option<Geometry> {
        let is_current = now < self.state.current_until.load(Acquire);
        Geometry::unpack(self.state.geometry.load(Acquire)).filter(|_| is_current)
    }

    /// Fails if shared memory has no room for such a filter.
    pub fn allocate(&self, geometry: Geometry) -> Result<()> {
        self.bitmaps.get(geometry).map(drop)
    }

    pub fn lock(&self) -> Result<LockedMirror<'_>> {
        // A death can tear the position, which has the next poll download the filter again.
        let _guard = self.state.mutex.lock(|| self.state.generation.store(0, Relaxed))?;
        Ok(LockedMirror { mirror: self, _guard })
    }

    /// `None` if the mirror has changed since `version`.
    pub fn lock_if_at(&self, version: MirrorVersion) -> Result<Option<LockedMirror<'_>>> {
        Ok(Some(self.lock()?).filter(|locked| locked.version() == version))
    }

    /// Stops answers until the next poll. It needs no lock, for when the lock is what failed.
    pub fn expire(&self) {
        self.state.current_until.store(0, Release);
        self.state.version.fetch_add(1, Release);
    }
}

impl LockedMirror<'_> {
    pub fn version(&self) -> MirrorVersion {
        let State { version, generation, adds, checksum, .. } = self.mirror.state;
        let [version, generation, adds, checksum] =
            [version, generation, adds, checksum].map(|field| field.load(Relaxed));
        MirrorVersion { version, position: LogPosition { generation, adds, checksum } }
    }

    pub fn insert(&self, digests: &[Digest]) -> Result<()> {
        let Some(geometry) = Geometry::unpack(self.mirror.state.geometry.load(Relaxed)) else {
            return Ok(());
        };
        self.mirror.bitmaps.get(geometry).map(|bitmap| bitmap.insert(digests))
    }

    pub fn move_to(&self, position: LogPosition) {
        let state = self.mirror.state;
        state.generation.store(position.generation, Relaxed);
        state.adds.store(position.adds, Relaxed);
        state.checksum.store(position.checksum, Relaxed);
    }

    pub fn trust_until(&self, deadline: Millis) {
        self.mirror.state.current_until.fetch_max(deadline, Release);
    }

    pub fn clear(&self) {
        self.mirror.state.geometry.store(0, Relaxed);
        self.mirror.expire();
        self.move_to(LogPosition::default());
        fence(Release);
    }

    /// The new bitmap gives no answers until [`Self::trust_until`].
    pub fn replace(&self, header: FilterHeader, words: &[u64]) -> Result<()> {
        let bitmap = self.mirror.bitmaps.get(header.geometry)?;
        self.clear();
        bitmap.words.iter().zip(words).for_each(|(word, value)| word.store(*value, Relaxed));
        self.move_to(header.position);
        self.mirror.state.geometry.store(header.geometry.pack(), Release);
        Ok(())
    }
}
