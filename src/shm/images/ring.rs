//! Allocation and eviction: images are laid end to end in a ring, and the oldest go first.
//!
//! Eviction runs some way ahead of allocation, so that most pins there have been released by the time
//! that the room is needed. The others are stepped over. An evicted image that is still wanted is
//! made again, which costs a few reads once a lap, and spares us fragmentation and any write by a hit.

use std::ops::Range;
use std::sync::atomic::Ordering::Relaxed;

use super::Images;
use super::layout::UNIT;
use super::state::{LEAD_SHARE, get, set};
use crate::clock::Millis;
use crate::log;
use crate::shm::huge_pages::HUGE_PAGE;

/// Eviction advances by this fraction of the ring, since each step scans the whole index.
const STEP_SHARE: usize = 32;
/// An image that fits no gap between pins moves the ring on, but such skips take at least this long for a lap.
/// Otherwise one large value and one stuck reader would keep evicting everything.
const SHORTEST_SKIPPED_LAP: Millis = 8_000;
const BACKING_STEP: usize = HUGE_PAGE / UNIT;

impl Images {
    /// For the writer: the offset of room that nobody uses.
    pub(super) fn allocate(&self, units: usize, now: Millis) -> Option<usize> {
        let ring = &self.state.ring;
        (units <= ring.most_units()).then_some(())?;
        self.evict_ahead();
        if get(&ring.head) + units > get(&ring.free_until) {
            self.find_gap(units, now)?;
        }
        let head = get(&ring.head);
        let offset = head % ring.capacity();
        self.back(offset + units)?;
        set(&ring.head, head + units);
        Some(offset)
    }

    fn evict_ahead(&self) {
        let ring = &self.state.ring;
        let (capacity, from) = (ring.capacity(), get(&ring.evicted_until));
        let wanted = get(&ring.head) + capacity / LEAD_SHARE;
        if from < wanted {
            let to = wanted + capacity / STEP_SHARE;
            laps(from..to, capacity).for_each(|(_, offsets)| self.evict(offsets));
            set(&ring.evicted_until, to);
        }
    }

    /// Moves the head to the first gap of `units` in what has been evicted, or else on for a later try.
    fn find_gap(&self, units: usize, now: Millis) -> Option<()> {
        let ring = &self.state.ring;
        let (head, capacity) = (get(&ring.head), ring.capacity());
        let (mut last_gap, mut wasted) = (head, 0);
        for (lap, offsets) in laps(head..get(&ring.evicted_until), capacity) {
            let pins = self.pins_in(&offsets)?.into_iter().map(|pin| (pin.start, pin.end));
            let mut start = offsets.start;
            for (taken_from, taken_to) in pins.chain([(offsets.end, offsets.end)]) {
                if start + units <= taken_from {
                    set(&ring.head, lap + start);
                    set(&ring.free_until, lap + taken_from);
                    return Some(());
                }
                last_gap = lap + start.min(offsets.end);
                wasted += taken_from.saturating_sub(start);
                start = start.max(taken_to);
            }
        }
        if wasted > capacity / STEP_SHARE {
            (now >= ring.next_skip.load(Relaxed)).then_some(())?;
            ring.next_skip.store(now + SHORTEST_SKIPPED_LAP * wasted as u64 / capacity as u64, Relaxed);
        }
        set(&ring.head, last_gap.max(head + units));
        None
    }

    /// If the file system has no more room, the ring ends where its memory does.
    fn back(&self, until: usize) -> Option<()> {
        let ring = &self.state.ring;
        let backed = get(&ring.backed);
        if until > backed {
            let until = until.next_multiple_of(BACKING_STEP).min(ring.capacity());
            if let Err(cause) = self.area.back_images(backed, until - backed) {
                log::warn("images", || format!("images stay within {} bytes: {cause}", backed * UNIT));
                self.shrink(backed);
                return None;
            }
            set(&ring.backed, until);
        }
        Some(())
    }

    /// Starts a new lap of a shorter ring, as if nothing in it had been evicted yet.
    fn shrink(&self, capacity: usize) {
        let ring = &self.state.ring;
        if capacity > 0 {
            // With no capacity nothing is allocated, so a writer that dies here does no harm.
            set(&ring.capacity, 0);
            set(&ring.head, capacity);
            ring.reset(capacity);
        }
    }
}

/// Splits positions where the ring wraps: each lap's first position, and the offsets within it.
fn laps(positions: Range<usize>, capacity: usize) -> impl Iterator<Item = (usize, Range<usize>)> {
    let starts = (positions.start / capacity * capacity..positions.end).step_by(capacity);
    starts.map(move |lap| (lap, positions.start.saturating_sub(lap)..capacity.min(positions.end - lap)))
}
