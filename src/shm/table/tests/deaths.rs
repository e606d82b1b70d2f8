//! Real processes that are killed or stopped in the middle of a write.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Relaxed, SeqCst};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::checker::{check, check_shard};
use super::*;
use crate::shm::table::repair::repair;
use crate::shm::tests::child::{Child, eventually, raise};

#[test]
fn the_rest_carry_on_while_writers_are_killed() {
    let table = table(256 * KB);
    let acknowledged: &AtomicU64 = Segment::anonymous(0).unwrap().region("count", b"").unwrap();
    let work = |seed| {
        let (mut random, mut buffer) = (SmallRng::seed_from_u64(seed), Vec::new());
        loop {
            let n = random.random_range(0..500_u32);
            let name = n.to_string();
            match random.random_range(0..10) {
                0..5 => put(table, &name, &sealed(n, random.random(), random.random_range(1..400))),
                5 => table.invalidate(&key(&name)).unwrap(),
                6 => _ = acknowledged.fetch_max(increment(table, "count"), SeqCst),
                _ => _ = table.read(&key(&name), NOW, &mut buffer).map(|record| unsealed(n, record.value)),
            }
        }
    };
    let survivor = Child::fork(|| work(0));
    let mut seeds = 1..;
    eventually(|| {
        let victim = Child::fork(|| work(seeds.start));
        seeds.next();
        std::thread::sleep(std::time::Duration::from_millis(2));
        victim.kill();
        let floor = acknowledged.load(SeqCst);
        assert!(increment(table, "count") > floor, "an acknowledged write was lost");
        check(table);
        table.usage().repairs >= 10
    });
    survivor.kill();
    (0..500).for_each(|n| _ = get(table, &n.to_string()).map(|value| unsealed(n, &value)));
    check(table);
}

/// Makes `copy` what `table` would be if its writer died now, and repairs it.
fn repair_copy(table: &Table, copy: &Table) {
    fn clone<T: ?Sized>(from: &T, to: &T) {
        let (source, target) = (std::ptr::from_ref(from).cast::<u8>(), std::ptr::from_ref(to).cast::<u8>());
        // SAFETY: both have one size, all their bytes are interior-mutable, and nobody runs in them.
        unsafe { source.copy_to_nonoverlapping(target.cast_mut(), size_of_val(from)) };
    }
    let (from, to) = (&table.shards[0], &copy.shards[0]);
    clone(from.state, to.state);
    clone(from.index.buckets, to.index.buckets);
    clone(from.index.blocks.0, to.index.blocks.0);
    clone(from.expiry.0, to.expiry.0);
    repair(to);
    check_shard(copy, to);
}

/// Does `write` to a full table one instruction at a time. After each, both a reader and a repair
/// must find key 0 as it was or as it will be, and the other keys whole.
fn step_through(before: Option<u32>, after: Option<u32>, write: fn(&Table)) {
    let (table, copy) = (table(8 * KB), table(8 * KB));
    let lasting = Meta { priority: Priority::High, ..LASTING };
    before.inspect(|&version| _ = table.put(&key("0"), &sealed(0, version, 10), lasting, NOW));
    for n in 1..60 {
        let expires = if n == 58 { NOW } else { NOW + 1 };
        table.put(&key(&n.to_string()), &sealed(n, 1, 3), Meta { expires, ..LASTING }, 0).unwrap();
        if n % 5 == 0 {
            get(table, &n.to_string());
        }
    }
    let old_version_stamp = before.map(|_| version_stamp(table, "0"));
    let version = |table: &Table, n: u32| {
        table.peek(&key(&n.to_string()), NOW, &mut Vec::new()).map(|record| unsealed(n, record.value))
    };

    let (mut writer, mut history) = (Child::traced(|| write(table)), vec![before]);
    while writer.step() {
        history.push(version(table, 0));
        history.dedup();
        assert!(history.len() == 1 || !old_version_stamp.is_some_and(|old| old.holds()));
        repair_copy(table, copy);
        assert!((0..60).all(|n| version(copy, n) == version(table, n)));
    }
    assert_eq!(history, if before == after { vec![before] } else { vec![before, after] });
}

#[test]
fn a_writer_can_die_at_any_instruction() {
    step_through(None, Some(2), |table| _ = table.put(&key("0"), &sealed(0, 2, 24), LASTING, NOW));
    step_through(Some(1), Some(2), |table| _ = table.put(&key("0"), &sealed(0, 2, 24), LASTING, NOW));
    step_through(Some(1), None, |table| _ = table.invalidate(&key("0")));
}

#[test]
fn a_repair_keeps_entries_and_fails_their_version_stamps() {
    let table = table(64 * KB);
    put(table, "a", b"1");
    let old = version_stamp(table, "a");
    let die = |_: Option<Record>| (Change::Keep, raise(libc::SIGKILL));
    Child::fork(|| _ = table.update(&key("b"), NOW, die)).expect_killed();
    assert!(has(table, "a"));
    put(table, "b", b"2");
    assert_eq!((table.usage().repairs, get(table, "a")), (1, Some(b"1".to_vec())));
    assert!(!old.holds() && version_stamp(table, "a").holds());
}

#[test]
fn a_repair_drops_what_a_stray_write_has_spoiled() {
    let mut random = SmallRng::seed_from_u64(18);
    for _ in 0..50 {
        let table = table(64 * KB);
        (0..300).for_each(|n| put(table, &n.to_string(), &[0; 100]));
        let shard = &table.shards[0];
        for _ in 0..20 {
            let links = random.random::<u64>() & 0x3FF_0000_03FF;
            shard.index.blocks.0[random.random_range(0..800)][random.random_range(0..2)]
                .store(links, Relaxed);
        }
        (0..300).for_each(|n| _ = has(table, &n.to_string()));
        repair(shard);
        assert!(table.usage().entries > 200);
        (300..1_000).for_each(|n| put(table, &n.to_string(), &[0; 100]));
        assert_eq!(table.usage().repairs, 1);
    }
}

#[test]
fn invalidations_take_effect_while_a_stopped_writer_has_the_lock() {
    let table = table(256 * KB);
    (0..100).for_each(|n| put(table, &n.to_string(), b"1"));
    let version_stamps = ["0", "1", "2"].map(|name| version_stamp(table, name));
    let mut writer = Child::fork(|| {
        let stop = |_: Option<Record>| (Change::Put(b"late".into(), LASTING), raise(libc::SIGSTOP));
        table.update(&key("0"), NOW, stop).unwrap();
    });
    writer.wait_until_stopped();
    assert!(has(table, "0"));

    table.invalidate(&key("0")).unwrap();
    table.invalidate(&key("1")).unwrap();
    assert_eq!(["0", "1", "2"].map(|name| has(table, name)), [false, false, true]);
    assert_eq!(version_stamps.map(|version_stamp| version_stamp.holds()), [false, false, true]);
    assert!(table.put(&key("3"), b"2", LASTING, NOW).is_err());

    writer.resume();
    writer.join();
    assert_eq!(["0", "1", "2"].map(|name| has(table, name)), [false, false, true]);
    put(table, "0", b"2");
    assert!(has(table, "0") && table.usage().entries > 85);
    check(table);
}

#[test]
fn a_prefix_is_invalidated_while_a_stopped_writer_has_the_lock() {
    let table = table(64 * KB);
    put(table, "a", b"1");
    let old = version_stamp(table, "a");
    let stop = |_: Option<Record>| (Change::Keep, raise(libc::SIGSTOP));
    let mut writer = Child::fork(|| _ = table.update(&key("b"), NOW, stop));
    writer.wait_until_stopped();
    table.invalidate_prefix(1, b"a").unwrap();
    assert!(!has(table, "a") && !old.holds());
    writer.kill();
    put(table, "b", b"2");
    assert!(!has(table, "a") && has(table, "b"));
    check(table);
}
