//! Making images. A host has one writer at a time, and nobody waits to become it.

use std::sync::atomic::Ordering::Relaxed;

use super::Images;
use super::layout::{ImageRef, UNIT, WORD};
use crate::clock::Millis;
use crate::shm::{HashedKey, RobustGuard};

pub struct ImageWriter<'a> {
    pub(super) images: &'a Images,
    _guard: RobustGuard<'a>,
}

/// The bytes of a new image's body, aligned to a word.
#[derive(Clone, Copy)]
pub struct Room {
    pub writable: *mut u8,
    /// Where readers will see them. Pointers among them lead there, but for what readers must write.
    pub readable: *const u8,
}

impl Room {
    /// Splits the first `bytes` off.
    pub fn take(&mut self, bytes: usize) -> Self {
        let rest =
            Self { writable: self.writable.wrapping_add(bytes), readable: self.readable.wrapping_add(bytes) };
        std::mem::replace(self, rest)
    }
}

impl Images {
    /// `None` while another thread is writing.
    pub fn writer(&self) -> Option<ImageWriter<'_>> {
        self.state.lock.try_lock().map(|guard| ImageWriter { images: self, _guard: guard })
    }
}

impl ImageWriter<'_> {
    /// An upper bound on the length of a body.
    pub fn most_bytes(&self) -> usize {
        self.images.state.ring.most_units() * UNIT
    }

    /// The body of `key`'s image, which stays whole until this writer inserts or is dropped.
    pub fn find(&self, key: HashedKey) -> Option<*const u8> {
        self.way_of(key).map(|(_, body)| body)
    }

    fn way_of(&self, key: HashedKey) -> Option<(usize, *const u8)> {
        self.images.bucket(key.hash).entries.iter().enumerate().find_map(|(way, slot)| {
            let entry = Some(ImageRef(slot.load(Relaxed))).filter(|entry| entry.may_be_for(key.hash))?;
            // SAFETY: the image is in the index, and the lock is held.
            Some((way, unsafe { key.body_in(self.images.area.readable(entry.offset())) }?))
        })
    }

    /// Gives `key` a new image, whose body of `length` bytes `fill` writes. False if there is no room.
    ///
    /// A reader gets `hint` before it touches the image, to fetch other memory that it will need.
    pub fn insert(
        &self,
        key: HashedKey,
        hint: u32,
        length: usize,
        now: Millis,
        fill: impl FnOnce(Room),
    ) -> bool {
        let (images, body_at) = (self.images, key.header_bytes());
        let units = (body_at + length).div_ceil(UNIT);
        let Some(offset) = images.allocate(units, now) else { return false };
        let (writable, readable) = (images.area.writable(offset), images.area.readable(offset));
        // SAFETY: the room is ours alone, and holds the header and the body.
        unsafe {
            writable.cast::<[u64; 2]>().write([key.hash, key.bytes.len() as u64]);
            writable.add(2 * WORD).copy_from_nonoverlapping(key.bytes.as_ptr(), key.bytes.len());
            fill(Room { writable: writable.add(body_at), readable: readable.add(body_at) });
        }
        images.grow_index();
        let way = self.way_of(key).map(|(way, _)| way);
        images.add_entry(key.hash, way, ImageRef::new(key.hash, offset, units), hint);
        true
    }
}
