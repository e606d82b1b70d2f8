//! Everything that must be true of a table whenever nobody holds a lock.

use std::collections::HashSet;
use std::sync::atomic::Ordering::Relaxed;

use crate::shm::table::blocks::{HASH, Head, SIBLING, SPACE};
use crate::shm::table::shard::Shard;
use crate::shm::{Key, Table};

pub fn check(table: &Table) {
    for shard in &table.shards {
        shard.write(|_| check_shard(table, shard)).unwrap();
    }
}

pub fn check_shard(table: &Table, shard: &Shard) {
    let Shard { index, state, expiry, .. } = shard;
    let blocks = index.blocks;
    let mut entries: Vec<Head> = Vec::new();
    for bucket in index.buckets {
        let list: Vec<Head> = index.list(bucket).collect();
        assert_eq!(list.last().map_or(bucket.load(Relaxed) as u32, |last| last.get(SIBLING)), 0);
        entries.extend(list);
    }
    assert_eq!(entries.len(), state.entries.load(Relaxed) as usize);

    let mut owned = vec![false; state.allocator.reached() as usize];
    let mut own =
        |id: u32| assert!(!std::mem::replace(&mut owned[id as usize - 1], true), "{id} has two owners");
    let (mut serials, mut bytes) = (HashSet::new(), Vec::new());
    for &head in &entries {
        blocks.copy(head, head.key_length(), &mut bytes).unwrap();
        let key = Key::new(head.get(SPACE), &bytes[..head.key_length()]);
        let location = table.locate(&key);
        assert!(std::ptr::eq(location.shard, shard) && location.hash == head.get(HASH));
        assert_eq!(
            index.find(&key, location.hash).map(|found| found.id),
            Some(head.id),
            "a key has one entry"
        );
        assert!(head.version_stamp.holds());
        assert!(
            head.version_stamp.serial() <= state.serial.load(Relaxed)
                && serials.insert(head.version_stamp.serial())
        );
        assert!(expiry.covers(head.id, head.expires()));
        own(head.id);
        blocks.rest(head).for_each(&mut own);
    }
    state.allocator.free_list(blocks).for_each(&mut own);
    assert!(owned.iter().all(|&is_owned| is_owned), "a block has leaked");
    assert_eq!(entries.iter().map(Head::blocks).sum::<usize>(), state.allocator.used());

    let sorted_ids = |heads: &[Head]| {
        let mut ids: Vec<u32> = heads.iter().map(|head| head.id).collect();
        ids.sort_unstable();
        ids
    };
    let stamped: Vec<Head> = (1..=state.allocator.reached()).filter_map(|id| blocks.head(id)).collect();
    assert_eq!(sorted_ids(&stamped), sorted_ids(&entries));
    assert_eq!(sorted_ids(&state.queues.checked_entries(blocks)), sorted_ids(&entries));
}
