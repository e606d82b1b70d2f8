//! The host's queue of keys whose write did not reach Redis.
//!
//! Keys lie in a ring of bytes, with a hash index over it. An index entry is alive while its
//! position is between the ring's head and tail, so taking keys off never touches the index, and
//! every change takes effect with one store: there is nothing to repair after a death.

use std::sync::atomic::AtomicU8;
use std::sync::atomic::Ordering::Relaxed;

use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::shared_struct;
use crate::shm::RobustMutex;
use crate::shm::versioned::{AtomicVersioned, VERSION_MASK, Versioned};

pub const MOST_KEYS: u32 = 50_000;
const MOST_BYTES: u64 = 4 << 20;
/// A batch ends at the first key that reaches either limit.
const BATCH_KEYS: usize = 500;
const BATCH_BYTES: u64 = 64 << 10;
const LONGEST_KEY: usize = u16::MAX as usize;
const LENGTH_BYTES: u64 = 2;
/// With room to queue a whole batch again before it is taken off.
const RING_BYTES: u64 = MOST_BYTES + 2 * BATCH_BYTES + LENGTH_BYTES;
const INDEX_SLOTS: usize = 1 << 18;
const PROBES: usize = 32;

shared_struct! {
    /// Small and always there, so that an empty queue needs no ring.
    pub struct Cursors {
        /// Each is a count of keys and a position in bytes, since the segment was made.
        head: AtomicVersioned,
        tail: AtomicVersioned,
        /// Keys before this may have been deleted already, so a new failure must queue them anew.
        sent: AtomicVersioned,
    }
}

impl Cursors {
    #[inline]
    pub fn depth(&self) -> u32 {
        let head = self.head.load();
        self.tail.load().version.wrapping_sub(head.version) & VERSION_MASK
    }
}

shared_struct! {
    pub struct Ring {
        lock: RobustMutex,
        /// Part of a key's hash, and the position of its latest record.
        index: [AtomicVersioned; INDEX_SLOTS],
        bytes: [AtomicU8; RING_BYTES as usize],
    }
}

#[derive(Clone, Copy)]
pub struct ReplayQueue {
    pub cursors: &'static Cursors,
    pub ring: &'static Ring,
}

/// The oldest keys. They stay queued until [`ReplayQueue::remove`].
pub struct OldestKeys {
    pub keys: Vec<Vec<u8>>,
    end: Versioned,
}

impl ReplayQueue {
    /// False if there is no room.
    pub fn push(self, key: &[u8]) -> Result<bool> {
        let _guard = self.ring.lock.lock(|| ())?;
        let used = self.cursors.tail.load().value - self.cursors.head.load().value;
        let has_room = self.cursors.depth() < MOST_KEYS && used + record_length(key) <= MOST_BYTES;
        Ok(self.is_unsent(key) || (has_room && self.append(key)))
    }

    /// Takes no lock. Once in about a million it is true of a key that is not queued.
    pub fn contains(self, key: &[u8]) -> bool {
        let (version, mut slots) = self.slots(key);
        let head = self.cursors.head.load().value;
        slots.any(|slot| matches!(slot.load(), entry if entry.version == version && entry.value >= head))
    }

    pub fn oldest(self) -> Result<OldestKeys> {
        let _guard = self.ring.lock.lock(|| ())?;
        let (head, tail) = (self.cursors.head.load(), self.cursors.tail.load());
        let mut oldest = OldestKeys { keys: Vec::new(), end: head };
        while oldest.end.value < tail.value.min(head.value + BATCH_BYTES) && oldest.keys.len() < BATCH_KEYS {
            let key = self.key_at(oldest.end.value);
            oldest.end = after(oldest.end, &key);
            oldest.keys.push(key);
        }
        self.cursors.sent.store(oldest.end);
        Ok(oldest)
    }

    /// Takes `oldest` off the queue. The keys that `failed` go to the back, so that a server that
    /// stays down does not hold up the others.
    pub fn remove<'a>(self, oldest: &OldestKeys, mut failed: impl Iterator<Item = &'a [u8]>) -> Result<()> {
        let _guard = self.ring.lock.lock(|| ())?;
        if self.cursors.head.load().value < oldest.end.value
            && failed.all(|key| self.is_unsent(key) || self.append(key))
        {
            self.cursors.head.store(oldest.end);
        }
        Ok(())
    }

    fn is_unsent(self, key: &[u8]) -> bool {
        let (version, slots) = self.slots(key);
        let unsent = self.cursors.sent.load().value.max(self.cursors.head.load().value)
            ..self.cursors.tail.load().value;
        slots.map(AtomicVersioned::load).any(|entry| {
            entry.version == version && unsent.contains(&entry.value) && self.key_at(entry.value) == key
        })
    }

    fn append(self, key: &[u8]) -> bool {
        let (head, tail) = (self.cursors.head.load().value, self.cursors.tail.load());
        if key.len() > LONGEST_KEY || tail.value - head + record_length(key) > RING_BYTES {
            return false;
        }
        let (version, mut slots) = self.slots(key);
        let is_usable =
            |entry: Versioned| entry.version == 0 || entry.version == version || entry.value < head;
        let Some(slot) = slots.find(|slot| is_usable(slot.load())) else { return false };
        for (position, byte) in (tail.value..).zip((key.len() as u16).to_le_bytes().iter().chain(key)) {
            self.cell(position).store(*byte, Relaxed);
        }
        self.cursors.tail.store(after(tail, key));
        slot.store(Versioned { version, value: tail.value });
        true
    }

    fn slots(self, key: &[u8]) -> (u32, impl Iterator<Item = &'static AtomicVersioned>) {
        let hash = xxh3_64(key);
        let first = hash as usize % INDEX_SLOTS;
        let version = ((hash >> 32) as u32 & VERSION_MASK).max(1);
        (version, (first..first + PROBES).map(move |slot| &self.ring.index[slot % INDEX_SLOTS]))
    }

    fn key_at(self, position: u64) -> Vec<u8> {
        let byte = |offset| self.cell(position + offset).load(Relaxed);
        let length = u64::from(u16::from_le_bytes([byte(0), byte(1)]));
        (LENGTH_BYTES..LENGTH_BYTES + length).map(byte).collect()
    }

    fn cell(self, position: u64) -> &'static AtomicU8 {
        &self.ring.bytes[(position % RING_BYTES) as usize]
    }
}

fn record_length(key: &[u8]) -> u64 {
    LENGTH_BYTES + key.len() as u64
}

fn after(start: Versioned, key: &[u8]) -> Versioned {
    Versioned { version: (start.version + 1) & VERSION_MASK, value: start.value + record_length(key) }
}

#[cfg(test)]
mod tests {
    use std::iter;

    use super::*;
    use crate::shm::Segment;

    fn queue() -> ReplayQueue {
        let segment = Segment::anonymous(0).unwrap();
        ReplayQueue {
            cursors: segment.region("ends", b"").unwrap(),
            ring: segment.region("ring", b"").unwrap(),
        }
    }

    fn drain(queue: ReplayQueue) -> Vec<Vec<u8>> {
        let mut keys = Vec::new();
        while queue.cursors.depth() > 0 {
            let oldest = queue.oldest().unwrap();
            queue.remove(&oldest, iter::empty()).unwrap();
            keys.extend(oldest.keys);
        }
        keys
    }

    #[test]
    fn a_key_is_queued_once_until_it_is_removed() {
        let queue = queue();
        for key in [b"a", b"b", b"a"] {
            assert_eq!(queue.push(key), Ok(true));
        }
        assert!(queue.contains(b"a") && !queue.contains(b"c"));
        assert_eq!(drain(queue), [b"a", b"b"]);
        assert!(!queue.contains(b"a"));
    }

    #[test]
    fn a_failure_during_a_replay_is_replayed_again() {
        let queue = queue();
        queue.push(b"a").unwrap();
        let oldest = queue.oldest().unwrap();
        queue.push(b"a").unwrap();
        queue.remove(&oldest, iter::empty()).unwrap();
        assert!(queue.contains(b"a"));
        assert_eq!(drain(queue), [b"a"]);
    }

    #[test]
    fn a_full_queue_refuses_more_and_loses_nothing_to_failed_replays() {
        for (width, room) in [(8, MOST_KEYS as usize), (4_094, 1_024)] {
            let queue = queue();
            let keys: Vec<_> = (0..=room).map(|number| format!("{number:0width$}").into_bytes()).collect();
            assert_eq!(keys.iter().position(|key| queue.push(key) == Ok(false)), Some(room));
            for _ in 0..150 {
                let oldest = queue.oldest().unwrap();
                queue.remove(&oldest, oldest.keys.iter().map(Vec::as_slice)).unwrap();
            }
            assert!(keys[..room].iter().all(|key| queue.contains(key)));
            let mut drained = drain(queue);
            drained.sort();
            assert!(drained == keys[..room]);
        }
    }
}
