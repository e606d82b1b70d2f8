//! A list of what a host's processes have used, so that any one of them can report on all of it.
//!
//! It only grows, and a record counts once it is whole, so readers need no lock.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::shared_struct;
use crate::shm::{RobustMutex, Segment, words};

const MOST_RECORDS: usize = 512;
const WORDS: usize = 32 << 10;

shared_struct! {
    struct Shelf {
        lock: RobustMutex,
        count: AtomicU64,
        ids: [AtomicU64; MOST_RECORDS],
        /// Where each record ends in `words`.
        ends: [AtomicU64; MOST_RECORDS],
        /// Each field is its length, then its bytes.
        words: [AtomicU64; WORDS],
    }
}

/// Records of `N` fields.
pub struct Registry<const N: usize>(pub &'static str);

impl<const N: usize> Registry<N> {
    /// Adds a record unless one has this `id`. What cannot be listed still works, so this never fails.
    pub fn list(&self, segment: &Segment, id: &[u8], fields: [&[u8]; N]) {
        if self.shelf(segment).and_then(|shelf| shelf.add(xxh3_64(id), &fields)) != Ok(true) {
            count_drop(segment);
        }
    }

    pub fn records(&self, segment: &Segment) -> Result<Vec<[Vec<u8>; N]>> {
        let (shelf, mut at) = (self.shelf(segment)?, 0);
        let mut field = || {
            let length = shelf.words[at].load(Relaxed) as usize;
            let bytes = words::load(&shelf.words[at + 1..], length);
            at += 1 + length.div_ceil(8);
            bytes
        };
        Ok((0..shelf.count.load(Acquire)).map(|_| std::array::from_fn(|_| field())).collect())
    }

    fn shelf(&self, segment: &Segment) -> Result<&'static Shelf> {
        segment.region("registry", self.0.as_bytes())
    }
}

impl Shelf {
    fn has(&self, id: u64) -> bool {
        self.ids[..self.count.load(Acquire) as usize].iter().any(|known| known.load(Relaxed) == id)
    }

    /// False if there is no room.
    fn add(&self, id: u64, fields: &[&[u8]]) -> Result<bool> {
        if self.has(id) {
            return Ok(true);
        }
        let _guard = self.lock.lock(|| ())?;
        let count = self.count.load(Relaxed) as usize;
        let mut at = count.checked_sub(1).map_or(0, |last| self.ends[last].load(Relaxed) as usize);
        let length: usize = fields.iter().map(|field| 1 + field.len().div_ceil(8)).sum();
        if self.has(id) || count == MOST_RECORDS || at + length > WORDS {
            return Ok(self.has(id));
        }
        for field in fields {
            self.words[at].store(field.len() as u64, Relaxed);
            words::store(&self.words[at + 1..], field);
            at += 1 + field.len().div_ceil(8);
        }
        self.ids[count].store(id, Relaxed);
        self.ends[count].store(at as u64, Relaxed);
        self.count.store(count as u64 + 1, Release);
        Ok(true)
    }
}

fn drops(segment: &Segment) -> Result<&'static AtomicU64> {
    segment.region("dropped series", b"")
}

pub(super) fn count_drop(segment: &Segment) {
    let _ = drops(segment).map(|drops| drops.fetch_add(1, Relaxed));
}

/// Times that something found no room in a registry or among the gauges.
pub fn dropped(segment: &Segment) -> Result<u64> {
    Ok(drops(segment)?.load(Relaxed))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_record_is_listed_once_until_there_is_no_room() {
        let (segment, registry) = (Segment::anonymous(0).unwrap(), Registry::<2>("test"));
        let record = |number: usize| [number.to_string().into_bytes(), vec![0xff; number % 19]];
        registry.list(segment, b"huge", [&vec![0; WORDS * 8], b""]);
        for number in (0..MOST_RECORDS + 3).chain(0..10) {
            let [id, rest] = record(number);
            registry.list(segment, &id, [&id, &rest]);
        }
        assert_eq!(registry.records(segment).unwrap(), (0..MOST_RECORDS).map(record).collect::<Vec<_>>());
        assert_eq!(dropped(segment), Ok(4));
    }
}
