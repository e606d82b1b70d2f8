//! What each operation promises, at its edges.

use super::checker::check;
use super::*;
use crate::error::Error;
use crate::shm::SegmentConfig;
use crate::shm::table::index::LONGEST_LIST;

#[test]
fn keys_and_values_of_every_short_length_come_back() {
    let (table, bytes) = (table(64 * KB), (0..=255).collect::<Vec<u8>>());
    let mut buffer = Vec::new();
    for (key_length, value_length) in (0..140).flat_map(|k| (0..140).map(move |v| (k, v))) {
        let (key, value) = (Key::new(1, &bytes[..key_length]), &bytes[100..][..value_length]);
        table.put(&key, value, LASTING, NOW).unwrap();
        assert_eq!(table.read(&key, NOW, &mut buffer).unwrap().value, value);
    }
    check(table);
}

#[test]
fn keys_with_one_hash_stay_apart() {
    let table = table(64 * KB);
    let names = [(1, "product:1"), (2, "product:1"), (1, "product:2"), (1, "product:"), (1, "Product:1")];
    let keys = names.map(|(space, name)| Key { space, bytes: name.as_bytes(), hash: 7 });
    for (number, key) in keys.iter().enumerate() {
        table.put(key, &[number as u8], LASTING, NOW).unwrap();
    }
    for (number, key) in keys.iter().enumerate() {
        assert_eq!(table.read(key, NOW, &mut Vec::new()).unwrap().value, [number as u8]);
    }
}

#[test]
fn a_flood_of_keys_with_one_hash_keeps_the_newest() {
    let table = table(MB);
    let names: Vec<[u8; 4]> = (0..1_000_u32).map(u32::to_le_bytes).collect();
    let keys: Vec<Key> = names.iter().map(|bytes| Key { space: 1, bytes, hash: 7 }).collect();
    keys.iter().for_each(|key| assert!(table.put(key, b"", LASTING, NOW).unwrap()));
    assert_eq!(table.usage().entries, LONGEST_LIST);
    assert!(keys.iter().rev().take(LONGEST_LIST).all(|key| table.read(key, NOW, &mut Vec::new()).is_some()));
}

#[test]
fn an_entry_is_gone_at_the_instant_that_it_expires() {
    let table = table(64 * KB);
    table.put(&key("a"), b"1", Meta { expires: NOW + 5, ..LASTING }, NOW).unwrap();
    assert!(table.read(&key("a"), NOW + 4, &mut Vec::new()).is_some());
    assert!(table.read(&key("a"), NOW + 5, &mut Vec::new()).is_none());
    assert!(table.update(&key("a"), NOW + 5, |old| (Change::Keep, old.is_none())).unwrap());
}

#[test]
fn a_twentieth_of_a_table_fits_and_can_be_replaced() {
    for size in [64 * KB, 300 * KB, 3 * MB, 16 * MB] {
        let table = table(size);
        for byte in 0..3 {
            put(table, "large", &vec![byte; size / 20]);
            assert!(get(table, "large") == Some(vec![byte; size / 20]));
        }
        check(table);
    }
}

#[test]
fn a_value_that_does_not_fit_evicts_nothing() {
    let (table, huge) = (table(64 * KB), vec![0; 40 * KB]);
    put(table, "other", b"1");
    put(table, "a", b"1");
    let refusal = table.update(&key("a"), NOW, |_| (Change::Put((&huge).into(), LASTING), ()));
    assert!(matches!(refusal, Err(Error::SharedMemory(text)) if text.contains("preheat.shm_size")));
    assert!(has(table, "a"));
    assert!(!table.put(&key("a"), &huge, LASTING, NOW).unwrap());
    assert!(!has(table, "a"));
    put(table, "a", b"1");
    assert!(table.fill(&key("a"), table.changes(&key("a")), &huge, LASTING, NOW).unwrap().is_none());
    assert!(!has(table, "a") && has(table, "other"));
    check(table);
}

#[test]
fn a_key_past_the_limit_does_not_fit() {
    let table = table(MB);
    put(table, &"k".repeat(65_535), b"1");
    assert!(has(table, &"k".repeat(65_535)));
    assert!(!table.put(&key(&"k".repeat(65_536)), b"1", LASTING, NOW).unwrap());
}

#[test]
fn a_fill_loses_to_every_change_since_it_began() {
    type Interference = fn(&Table);
    let cases: [(Interference, bool); 7] = [
        (|table| table.wake(&key("a")), true),
        (|table| table.update(&key("a"), NOW, |_| (Change::Keep, ())).unwrap(), true),
        (|table| put(table, "a", b"new"), false),
        (|table| table.invalidate(&key("a")).unwrap(), false),
        (|table| table.invalidate_prefix(1, b"a").unwrap(), false),
        (|table| table.update(&key("a"), NOW, |_| (Change::Remove, ())).unwrap(), false),
        (|table| _ = table.fill(&key("a"), table.changes(&key("a")), b"new", LASTING, NOW), false),
    ];
    for (interfere, is_stored) in cases {
        let table = table(64 * KB);
        let since = table.changes(&key("a"));
        interfere(table);
        assert_eq!(table.fill(&key("a"), since, b"old", LASTING, NOW).unwrap().is_some(), is_stored);
        assert_eq!(get(table, "a") == Some(b"old".to_vec()), is_stored);
    }
}

#[test]
fn a_version_stamp_outlasts_other_keys_and_never_comes_back() {
    let table = table(64 * KB);
    put(table, "a", b"1");
    let first = version_stamp(table, "a");
    for n in 0..2_000 {
        put(table, &format!("other {n}"), b"1");
        table.invalidate(&key(&format!("other {n}"))).unwrap();
        first.touch();
        assert!(first.holds());
    }
    for _ in 0..2_000 {
        put(table, "a", b"1");
        first.touch();
        assert!(!first.holds());
    }
    check(table);
}

#[test]
fn the_largest_entries_are_listed_in_order() {
    let table = table(4 * MB);
    (0..100).for_each(|n| put(table, &format!("a rather long key {}", n * 37 % 100), &vec![0; n * 37 % 100]));
    let largest: Vec<_> = table.largest(2).into_iter().map(|e| (e.space, e.key, e.bytes)).collect();
    assert_eq!(
        largest,
        [(1, b"a rather long key 99".to_vec(), 99), (1, b"a rather long key 98".to_vec(), 98)]
    );
    assert_eq!((table.largest(0).len(), table.largest(usize::MAX).len()), (0, 100));
}

#[test]
fn a_table_takes_the_size_that_it_was_given() {
    for table_size in [64 * KB, 500 * KB, 64 * MB] {
        let segment = Segment::open(&SegmentConfig { path: None, table_size, reserve: 8 * KB }).unwrap();
        assert!(Table::open(segment).unwrap().usage().capacity > table_size * 85 / 100);
    }
}

#[test]
fn pages_are_left_alone_until_they_are_needed() {
    let table = table(64 * MB);
    (0..10).for_each(|n| put(table, &n.to_string(), &[0; 300]));
    let start = std::ptr::from_ref(table.stripes).cast::<u8>().map_addr(|address| address & !0xFFFF);
    let mut pages = vec![0_u8; 64 * MB / 4096];
    // SAFETY: the range is inside the segment, and there is a byte for each of its pages.
    assert_eq!(unsafe { libc::mincore(start.cast_mut().cast(), 64 * MB, pages.as_mut_ptr()) }, 0);
    assert!(pages.iter().filter(|&&page| page & 1 != 0).count() < 128);
}
