//! Admission to a full cache of decoded values, whether of copies or of images.

use std::cell::Cell;

/// A hot key soon gets in even so, while keys that outnumber the room do not pay for admission on every read.
const OFFERS_PER_ADMISSION: u32 = 8;

/// Counts the offers that are made while there is no room.
#[derive(Default)]
pub struct OfferThrottle(Cell<u32>);

impl OfferThrottle {
    #[inline]
    pub fn allows(&self) -> bool {
        self.0.set(self.0.get().wrapping_add(1));
        self.0.get().is_multiple_of(OFFERS_PER_ADMISSION)
    }
}
