//! Tests of the table, and what they share.

mod checker;
mod deaths;
mod eviction;
mod operations;
mod protocol;
mod races;
mod random;
mod waiting;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::{Change, Key, Meta, Priority, Record, Table, VersionStamp};
use crate::clock::{FOREVER, Millis};
use crate::shm::Segment;

const KB: usize = 1 << 10;
const MB: usize = 1 << 20;
const NOW: Millis = 1_000;
const LASTING: Meta = Meta { expires: FOREVER, epoch: 0, priority: Priority::Normal };

fn table(size: usize) -> &'static Table {
    let segment = Segment::anonymous(size).unwrap();
    // A fixed secret places keys the same way in every run.
    segment.region::<AtomicU64>("table secret", b"").unwrap().store(1, Relaxed);
    let table = Table::open(segment).unwrap();
    assert_eq!(table.secret, 1);
    table
}

fn key(name: &str) -> Key<'_> {
    Key::new(1, name.as_bytes())
}

fn put(table: &Table, name: &str, value: &[u8]) {
    assert!(table.put(&key(name), value, LASTING, NOW).unwrap());
}

fn get(table: &Table, name: &str) -> Option<Vec<u8>> {
    table.read(&key(name), NOW, &mut Vec::new()).map(|record| record.value.to_vec())
}

/// Does not count as a hit.
fn has(table: &Table, name: &str) -> bool {
    table.peek(&key(name), NOW, &mut Vec::new()).is_some()
}

/// A value that shows whose it is and whether it is whole: every word follows from the first.
fn sealed(owner: u32, version: u32, words: usize) -> Vec<u8> {
    let first = u64::from(owner) << 32 | u64::from(version);
    (0..words as u64).flat_map(|n| first.wrapping_mul(2 * n + 1).to_le_bytes()).collect()
}

/// The version in a value. Panics if it is torn or another's.
fn unsealed(owner: u32, value: &[u8]) -> u32 {
    let version = u32::from_le_bytes(*value.first_chunk().unwrap());
    assert!(value == sealed(owner, version, value.len() / 8), "a wrong value");
    version
}

/// Adds one to a counter, which is never evicted before other entries, and returns the sum.
fn increment(table: &Table, name: &str) -> u64 {
    let add = |old: Option<Record>| {
        let sum = old.map_or(0, |old| u64::from_le_bytes(old.value.try_into().unwrap())) + 1;
        (Change::Put(sum.to_le_bytes().to_vec().into(), Meta { priority: Priority::High, ..LASTING }), sum)
    };
    table.update(&key(name), NOW, add).unwrap()
}

fn version_stamp(table: &Table, name: &str) -> VersionStamp {
    table.peek(&key(name), NOW, &mut Vec::new()).unwrap().version_stamp
}
