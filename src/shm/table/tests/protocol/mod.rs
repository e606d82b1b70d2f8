//! The real index, blocks and version stamps, compiled a second time over loom's atomics.
//!
//! Loom tries the interleavings of a reader and a writer, with the reorderings that a weak
//! processor is allowed, which tests on x86 never see.

#![allow(dead_code, clippy::duplicate_mod, reason = "the model uses a part of each module")]

#[path = "../../blocks.rs"]
mod blocks;
#[path = "../../entry.rs"]
mod entry;
#[path = "../../index.rs"]
mod index;
#[path = "../../version_stamp.rs"]
mod version_stamp;

use blocks::{BlockId, Blocks, Head, NewEntry};
use entry::{Key, Meta, Priority};
use index::{Index, Raced, group_bit};
use loom::sync::atomic::Ordering::{Relaxed, Release};
use loom::sync::atomic::{self, AtomicU64};
use loom::thread;
use version_stamp::VersionStamp;

/// A key, and a value that ends in the second word of the head block.
type Entry = (&'static [u8], &'static [u8]);
const OLD: Entry = (b"a", b"old old old old");
const NEW: Entry = (b"a", b"NEW NEW NEW NEW");
const OTHER: Entry = (b"b", b"other other oth");
const HASH: u32 = 0;

fn model(run: fn(Index)) {
    let mut model = loom::model::Builder::new();
    model.preemption_bound = Some(1);
    model.check(move || {
        let word = || AtomicU64::new(0);
        let blocks = Vec::from_iter((0..3).map(|_| std::array::from_fn(|_| word())));
        run(Index {
            buckets: vec![word()].leak(),
            blocks: Blocks(blocks.leak()),
            hidden: Box::leak(word().into()),
        });
    });
}

fn write(index: Index, (key, value): Entry, serial: u64, ids: &[BlockId]) -> Head {
    let meta = Meta { expires: 1, epoch: value[0].into(), priority: Priority::Normal };
    let mut ids = ids.iter().copied();
    index.blocks.write(NewEntry { key: &Key::new(0, key), hash: HASH, value, meta }, serial, 0, || {
        ids.next().unwrap()
    })
}

fn insert(index: Index, entry: Entry, serial: u64, ids: &[BlockId]) -> Head {
    let head = write(index, entry, serial, ids);
    index.insert(head);
    head
}

/// Reads the key of `OLD` and `NEW`.
fn read(index: Index) -> Result<Option<(Vec<u8>, VersionStamp)>, Raced> {
    let mut buffer = vec![0; 128];
    Ok(index.read(&Key::new(0, OLD.0), HASH, 0, &mut buffer)?.map(|(record, length)| {
        assert_eq!(record.meta.epoch, u32::from(buffer[1]));
        (buffer[1..][..length].to_vec(), record.version_stamp)
    }))
}

/// Reads while `writer` runs. Unless the reader is told to try again, it must get one of `allowed`.
fn race(index: Index, writer: impl FnOnce() + 'static, allowed: &'static [Option<&[u8]>]) {
    let reader = thread::spawn(move || {
        if let Ok(found) = read(index) {
            assert!(allowed.contains(&found.as_ref().map(|(value, _)| &value[..])), "{found:?}");
        }
    });
    writer();
    reader.join().unwrap();
}

#[test]
fn an_insert_is_seen_whole_or_not_at_all() {
    model(|index| race(index, move || _ = insert(index, NEW, 1, &[1]), &[None, Some(NEW.1)]));
}

#[test]
fn a_replacement_behind_another_entry_is_whole_and_never_a_miss() {
    model(|index| {
        let old = insert(index, OLD, 1, &[1]);
        insert(index, OTHER, 2, &[2]);
        race(index, move || index.replace(old, write(index, NEW, 3, &[3])), &[Some(OLD.1), Some(NEW.1)]);
    });
}

#[test]
fn a_reused_head_is_not_read() {
    model(|index| {
        let old = insert(index, OLD, 1, &[1]);
        let reuse = move || {
            index.remove(old);
            // By the next holder of the lock, and never linked, as if that one had died.
            thread::spawn(move || _ = write(index, NEW, 2, &[1])).join().unwrap();
        };
        race(index, reuse, &[Some(OLD.1), None]);
    });
}

#[test]
fn a_reused_block_of_a_value_is_not_read() {
    const LONG: Entry = (OLD.0, &[b'x'; 30]);
    model(|index| {
        let old = insert(index, LONG, 1, &[1, 2]);
        let reuse = move || {
            index.remove(old);
            index.blocks.0[1][1].store(0, Relaxed);
        };
        race(index, reuse, &[Some(LONG.1), None]);
    });
}

#[test]
fn a_freed_neighbour_does_not_cause_a_miss() {
    model(|index| {
        insert(index, OLD, 1, &[1]);
        let middle = insert(index, OTHER, 2, &[2]);
        insert(index, (b"c", b"first"), 3, &[3]);
        let free = move || {
            index.remove(middle);
            index.blocks.set_link(middle.id, blocks::NONE);
        };
        race(index, free, &[Some(OLD.1)]);
    });
}

#[test]
fn the_old_version_stamp_has_failed_for_whoever_sees_the_new_value() {
    model(|index| {
        let old = insert(index, OLD, 1, &[1]);
        let reader = thread::spawn(move || {
            old.version_stamp.touch();
            if let Ok(Some((value, _))) = read(index) {
                assert!(value == OLD.1 || !old.version_stamp.holds());
            }
        });
        index.replace(old, write(index, NEW, 2, &[2]));
        reader.join().unwrap();
        assert!(!old.version_stamp.holds());
    });
}

#[test]
fn a_hidden_entry_stays_hidden_while_it_is_removed() {
    model(|index| {
        let old = insert(index, OLD, 1, &[1]);
        index.hidden.store(group_bit(HASH), Release);
        race(index, move || index.remove_hidden(|_| index.remove(old)), &[None]);
    });
}
