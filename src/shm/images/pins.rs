//! Hazard pointers: each reader lists the images that it uses, where the writer can see them.
//!
//! A reader lists an entry and then checks that the index still has it. The writer takes entries out
//! of the index and then reads the lists. Both orders are sequentially consistent, so either the
//! reader sees that the image has gone, or the writer sees the pin.
//!
//! A reader owns its list by holding a robust mutex, which the kernel frees when the reader dies.

use std::mem;
use std::ops::Range;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};
use std::sync::atomic::fence;

use super::Images;
use super::layout::PinList;
use crate::shm::RobustMutex;

impl Images {
    /// One of the first `among` lists, empty, which is this thread's until it ends.
    pub(super) fn claim_pin_list(&self, among: usize) -> Option<&PinList> {
        let (number, owner) = RobustMutex::try_lock_any(&self.area.owners[..among])?;
        // The writer reads all the lists up to the highest in use.
        let known = (self.state.readers.load(Relaxed) as usize).min(number);
        (known..=number).try_for_each(|reader| self.area.back_pin_list(reader)).ok()?;
        self.state.readers.fetch_max(number as u32 + 1, SeqCst);
        mem::forget(owner);
        let list = &self.area.pin_lists[number];
        list.truncate(0);
        Some(list)
    }

    /// For the writer: the pins of live readers in `range`, in order. An image that it has taken out
    /// of the index and that is not among them is used by nobody, and never will be.
    ///
    /// `None` if pins may have moved meanwhile, from a list that was yet to be read to one that had been.
    pub(super) fn pins_in(&self, range: &Range<usize>) -> Option<Vec<Range<usize>>> {
        fence(SeqCst);
        let forks = self.state.forks.load(SeqCst);
        let readers = self.area.pin_lists.iter().zip(self.area.owners);
        let pins = readers.take(self.state.readers.load(SeqCst) as usize).flat_map(|(list, owner)| {
            if !list.is_empty()
                && let Some(_owner_is_dead) = owner.try_lock()
            {
                list.truncate(0);
            }
            list.iter()
        });
        let pins = pins.filter(|pin| pin.overlaps(range)).map(|pin| pin.offset()..pin.offset() + pin.units());
        let mut pins: Vec<_> = pins.collect();
        pins.sort_unstable_by_key(|pin| pin.start);
        (self.state.forks.load(SeqCst) == forks).then_some(pins)
    }
}
