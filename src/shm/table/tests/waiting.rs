//! Waiting for a key, and taking turns at it.

use std::time::{Duration, Instant};

use super::*;
use crate::shm::tests::child::Child;

const ENDLESS: Duration = Duration::from_secs(60);

const SIGNALS: [fn(&Table); 6] = [
    |table| put(table, "a", b"1"),
    |table| _ = table.fill(&key("a"), table.changes(&key("a")), b"1", LASTING, NOW).unwrap(),
    |table| _ = increment(table, "a"),
    |table| table.invalidate(&key("a")).unwrap(),
    |table| table.invalidate_prefix(1, b"").unwrap(),
    |table| table.wake(&key("a")),
];

#[test]
fn every_change_wakes_other_processes_whether_or_not_they_sleep_yet() {
    for signal in SIGNALS {
        let (table, start) = (table(64 * KB), Instant::now());
        let seen = table.changes(&key("a"));
        let wait = || table.wait(&key("a"), seen, ENDLESS).unwrap();
        let sleepers = [Child::fork(wait), Child::fork(wait)];
        std::thread::sleep(Duration::from_millis(20));
        signal(table);
        sleepers.into_iter().for_each(Child::join);
        wait();
        assert!(start.elapsed() < ENDLESS);
        assert_ne!(table.changes(&key("a")), seen);
    }
}

#[test]
fn a_wait_lasts_to_its_limit_and_is_no_change() {
    let (table, start, limit) = (table(64 * KB), Instant::now(), Duration::from_millis(30));
    let seen = table.changes(&key("a"));
    table.wait(&key("a"), seen, limit).unwrap();
    assert!(start.elapsed() >= limit);
    assert_eq!(table.changes(&key("a")), seen);
}

#[test]
fn a_turn_lasts_until_its_time_or_the_next_change() {
    for signal in SIGNALS {
        let table = table(64 * KB);
        let take = |now| table.take_turn(&key("a"), now, now + 10);
        assert_eq!([NOW, NOW + 9, NOW + 10, NOW + 11].map(take), [true, false, true, false]);
        signal(table);
        assert_eq!([NOW + 12, NOW + 12].map(take), [true, false]);
    }
}

#[test]
fn other_keys_neither_wait_for_a_turn_nor_end_it() {
    let table = table(64 * KB);
    assert!(table.take_turn(&key("a"), NOW, FOREVER));
    for name in (0..3_000).map(|n| n.to_string()) {
        assert!(table.take_turn(&key(&name), NOW, FOREVER));
        put(table, &name, b"1");
    }
    assert!(!table.take_turn(&key("a"), NOW, FOREVER));
}
