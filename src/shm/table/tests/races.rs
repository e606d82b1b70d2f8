//! Threads that read and write the same keys at once.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32};
use std::thread;

use super::checker::check;
use super::*;

/// Runs two threads of `write` to their end, and two that `read` over and over until then.
fn race(write: impl Fn(u32) + Sync, read: impl Fn(&mut Vec<u8>) + Sync) {
    let is_over = AtomicBool::new(false);
    let keep_reading = || {
        let mut buffer = Vec::new();
        while !is_over.load(SeqCst) {
            read(&mut buffer);
        }
    };
    thread::scope(|scope| {
        scope.spawn(keep_reading);
        scope.spawn(keep_reading);
        let outcomes = [scope.spawn(|| write(0)), scope.spawn(|| write(1))].map(|writer| writer.join());
        is_over.store(true, SeqCst);
        assert!(outcomes.iter().all(Result::is_ok));
    });
}

#[test]
fn values_that_differ_in_the_middle_are_read_whole_and_never_missed() {
    let table = table(64 * KB);
    let values = [1, 2, 3, 4].map(|byte| [[0; 1024], [byte; 1024], [byte; 1024], [0; 1024]].concat());
    put(table, "a", &values[0]);
    race(
        |writer| (0..40_000).for_each(|n| put(table, "a", &values[2 * writer as usize + n % 2])),
        |buffer| {
            let read = table.read(&key("a"), NOW, buffer).unwrap().value;
            assert!(values.iter().any(|value| value == read));
        },
    );
    check(table);
}

#[test]
fn entries_are_found_while_their_neighbours_come_and_go() {
    let table = table(64 * KB);
    let names: Vec<[u8; 4]> = (0..12_u32).map(u32::to_le_bytes).collect();
    // Two buckets, so that a freed block soon leads into the wrong one.
    let key = |n: u32| Key { space: 1, bytes: &names[n as usize], hash: u64::from(n % 2) };
    let put = |n, version| assert!(table.put(&key(n), &sealed(n, version, 9), LASTING, NOW).unwrap());
    (0..4).for_each(|n| put(n, 0));
    race(
        |writer| {
            for version in 0..100_000 {
                put((version + writer) % 12, version);
                table.invalidate(&key(4 + version * 3 % 8)).unwrap();
            }
        },
        |buffer| {
            for n in 0..12 {
                let version = table.read(&key(n), NOW, buffer).map(|record| unsealed(n, record.value));
                assert!(version.is_some() || n >= 4);
            }
        },
    );
}

#[test]
fn no_update_is_lost_amid_evictions() {
    let table = table(64 * KB);
    race(
        |writer| {
            for n in 0..30_000 {
                increment(table, "count");
                put(table, &(n % 300).to_string(), &sealed(n % 300, writer, 1 + n as usize % 97));
            }
        },
        |buffer| {
            for n in (0..300_u32).step_by(3) {
                table.read(&key(&n.to_string()), NOW, buffer).map(|record| unsealed(n, record.value));
            }
        },
    );
    assert_eq!(increment(table, "count"), 60_001);
    assert!(table.usage().evictions > 0);
    check(table);
}

#[test]
fn no_fill_or_version_stamp_outlives_an_invalidation() {
    let (table, truth, invalidated) = (table(64 * KB), AtomicU32::new(0), AtomicU32::new(0));
    race(
        |writer| {
            for _ in 0..[200_000, 2_000][writer as usize] {
                let version = truth.fetch_add(1, SeqCst) + 1;
                if writer == 0 { table.invalidate(&key("a")) } else { table.invalidate_prefix(1, b"a") }
                    .unwrap();
                invalidated.fetch_max(version, SeqCst);
            }
        },
        |buffer| {
            let (since, floor) = (table.changes(&key("a")), invalidated.load(SeqCst));
            if let Some(record) = table.read(&key("a"), NOW, buffer) {
                let version = unsealed(0, record.value);
                assert!(version >= floor);
                assert!(version >= invalidated.load(SeqCst) || !record.version_stamp.holds());
            } else {
                table.fill(&key("a"), since, &sealed(0, truth.load(SeqCst), 4), LASTING, NOW).unwrap();
            }
        },
    );
}
