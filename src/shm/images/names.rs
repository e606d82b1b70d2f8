//! Short byte strings that all images share, such as the names of fields.
//!
//! They are a quarter of a row's bytes, and one that is shared is also in the processor's cache when
//! it is compared. A name stays for as long as the segment, so it needs no pin. Once the space is full, none is added.

use std::slice;
use std::sync::atomic::Ordering::{Relaxed, Release};

use xxhash_rust::xxh3::xxh3_64;

use super::layout::{NAME_BYTES, NAME_SLOTS, WORD};
use super::writer::ImageWriter;

const LONGEST_PROBE: usize = 16;

impl ImageWriter<'_> {
    /// A read-only copy of `bytes`, aligned to a word. `None` once there is no room for more.
    pub fn intern(&self, bytes: &[u8]) -> Option<*const u8> {
        let (area, used) = (&self.images.area, &self.images.state.name_bytes);
        let ((writable, readable), home) = (area.names(), xxh3_64(bytes) as usize);
        for slot in (0..LONGEST_PROBE).map(|step| &area.name_slots[home.wrapping_add(step) % NAME_SLOTS]) {
            // A slot holds where its name ends, so that zero can mean none.
            let end = slot.load(Relaxed) as usize;
            if end == 0 {
                let start = (used.load(Relaxed) as usize).next_multiple_of(WORD);
                let end = Some(start + bytes.len()).filter(|end| *end <= NAME_BYTES)?;
                // SAFETY: the range is among the names' bytes, past all that have been given out.
                unsafe { writable.add(start).copy_from_nonoverlapping(bytes.as_ptr(), bytes.len()) };
                used.store(end as u32, Release);
                slot.store(end as u32, Release);
                return Some(readable.wrapping_add(start));
            }
            if let Some(start) = end.checked_sub(bytes.len()).filter(|start| start.is_multiple_of(WORD))
                // SAFETY: the range has been written, and never changes.
                && unsafe { slice::from_raw_parts(readable.add(start), bytes.len()) } == bytes
            {
                return Some(readable.wrapping_add(start));
            }
        }
        None
    }
}
