//! The few keys with the greatest weight recently: the slowest to load, or the largest.

use std::cmp::Reverse;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use xxhash_rust::xxh3::xxh3_64;

use super::label::{LONGEST_LABEL, label};
use crate::clock::Millis;
use crate::shared_struct;
use crate::shm::{RobustMutex, words};

const SLOTS: usize = 8;

shared_struct! {
    struct Slot {
        /// Zero while the rest is being written.
        until: AtomicU64,
        weight: AtomicU64,
        hash: AtomicU64,
        length: AtomicU64,
        label: [AtomicU64; LONGEST_LABEL.div_ceil(8)],
    }
}

shared_struct! {
    pub struct TopKeys {
        /// What a key must beat, and until when. Most are turned away by these two loads.
        floor: AtomicU64,
        floor_until: AtomicU64,
        lock: RobustMutex,
        slots: [Slot; SLOTS],
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct TopKey {
    pub label: String,
    pub weight: u64,
}

impl TopKeys {
    /// A key keeps its slot for `life`, unless others outweigh it. This never waits.
    #[inline]
    pub fn offer(&self, key: &[u8], weight: u64, now: Millis, life: Millis) {
        if weight > self.floor.load(Relaxed) || now >= self.floor_until.load(Relaxed) {
            self.insert(key, weight, now, life);
        }
    }

    #[cold]
    fn insert(&self, key: &[u8], weight: u64, now: Millis, life: Millis) {
        let Some(_guard) = self.lock.try_lock() else { return };
        let hash = xxh3_64(key);
        let least = || self.slots.iter().min_by_key(|slot| slot.weight(now)).expect("there are slots");
        let own = self.slots.iter().find(|slot| slot.hash.load(Relaxed) == hash && slot.weight(now) > 0);
        let slot = own.unwrap_or_else(least);
        if weight >= slot.weight(now) {
            if own.is_none() {
                let label = label(key);
                slot.until.store(0, SeqCst);
                slot.hash.store(hash, SeqCst);
                slot.length.store(label.len() as u64, Relaxed);
                words::store(&slot.label, label.as_bytes());
            }
            slot.weight.store(weight, Relaxed);
            slot.until.store(now + life, SeqCst);
        }
        self.floor.store(least().weight(now), Relaxed);
        let first_expiry = self.slots.iter().map(|slot| slot.until.load(Relaxed)).min();
        self.floor_until.store(first_expiry.unwrap_or(0), Relaxed);
    }

    /// Greatest first. None while a stopped process holds the lock.
    pub fn read(&self, now: Millis) -> Vec<TopKey> {
        let Ok(_guard) = self.lock.lock(|| ()) else { return Vec::new() };
        let top_key = |slot: &Slot| {
            let label = words::load(&slot.label, slot.length.load(Relaxed) as usize);
            TopKey { label: String::from_utf8_lossy(&label).into_owned(), weight: slot.weight(now) }
        };
        let mut top_keys: Vec<_> =
            self.slots.iter().filter(|slot| slot.weight(now) > 0).map(top_key).collect();
        top_keys.sort_by_key(|top_key| Reverse(top_key.weight));
        top_keys
    }
}

impl Slot {
    fn weight(&self, now: Millis) -> u64 {
        if now < self.until.load(Relaxed) { self.weight.load(Relaxed) } else { 0 }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::shm::Segment;

    #[test]
    fn the_greatest_keep_one_slot_each_until_their_time_is_up() {
        let top_keys: &TopKeys = Segment::anonymous(0).unwrap().region("top keys", b"").unwrap();
        let weights = |now| top_keys.read(now).iter().map(|top_key| top_key.weight).collect::<Vec<_>>();
        for weight in (1..=50).map(|step| step * 37 % 50 + 1) {
            top_keys.offer(format!("key {weight}").as_bytes(), weight, 100, 10);
        }
        assert_eq!(weights(100), [50, 49, 48, 47, 46, 45, 44, 43]);

        top_keys.offer(b"key 50", 47, 105, 10);
        top_keys.offer(b"key 44", 99, 105, 10);
        assert_eq!(weights(109), [99, 50, 49, 48, 47, 46, 45, 43]);

        top_keys.offer(b"light", 1, 110, 10);
        assert_eq!(weights(110), [99, 1]);
        assert_eq!(top_keys.read(110)[0].label, "key 44");
    }
}
