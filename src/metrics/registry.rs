//! A list of what a host's processes have used, so that any one of them can report on all of it.
//!
//! A member is an id and `N` fields, in a numbered slot. Readers take no lock, so a stopped writer
//! does not hold them up.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU64, fence};

use xxhash_rust::xxh3::xxh3_64;

use crate::error::Result;
use crate::shared_struct;
use crate::shm::{RobustMutex, Segment, words};

const MOST_SLOTS: usize = 512;
const WORDS: usize = 34 << 10;

shared_struct! {
    struct Members {
        lock: RobustMutex,
        count: AtomicU64,
        /// The hash of each member's id. Zero while its fields are being written.
        hashes: [AtomicU64; MOST_SLOTS],
        /// How often each slot has been written, so that a reader can tell that it changed.
        versions: [AtomicU64; MOST_SLOTS],
        /// Where each slot starts in `words`, and then where the last one ends.
        starts: [AtomicU64; MOST_SLOTS + 1],
        /// Each field is its length, then its bytes.
        words: [AtomicU64; WORDS],
    }
}

/// A registry's name. If its slots are to be reused, each field has `ROOM` bytes and is cut to that.
pub struct Registry<const N: usize, const SLOTS: usize = MOST_SLOTS, const ROOM: usize = 0>(pub &'static str);

impl<const N: usize, const SLOTS: usize, const ROOM: usize> Registry<N, SLOTS, ROOM> {
    /// Adds a member for good, unless one has this `id`. What finds no room still works, so this never fails.
    pub fn list(&self, segment: &Segment, id: &[u8], fields: [&[u8]; N]) {
        if self.find(segment, id).is_none()
            && self.upsert(segment, id, fields, || None, |_, _| ()) != Ok(true)
        {
            count_drop(segment);
        }
    }

    /// The member's slot.
    pub fn find(&self, segment: &Segment, id: &[u8]) -> Option<usize> {
        self.members(segment).ok()?.find(hash(id))
    }

    /// Calls `update`, under the lock, with the member's slot and whether the member is new.
    ///
    /// In a full registry a new member takes the slot that `evict` names. False if it finds no room.
    pub fn upsert(
        &self,
        segment: &Segment,
        id: &[u8],
        fields: [&[u8]; N],
        evict: impl FnOnce() -> Option<usize>,
        update: impl FnOnce(usize, bool),
    ) -> Result<bool> {
        let (members, hash) = (self.members(segment)?, hash(id));
        let _guard = members.lock.lock(|| ())?;
        if let Some(slot) = members.find(hash) {
            update(slot, false);
            return Ok(true);
        }
        let count = members.count.load(Relaxed) as usize;
        let fields = fields.map(|field| if ROOM > 0 { &field[..field.len().min(ROOM)] } else { field });
        let length = fields.iter().map(|field| 1 + field.len().max(ROOM).div_ceil(8)).sum::<usize>();
        // A writer that died has left its slot with a hash of zero.
        let slot = members.find(0).or((count < SLOTS).then_some(count)).or_else(evict);
        let Some(slot) = slot.filter(|slot| members.start(*slot) + length <= WORDS) else { return Ok(false) };
        members.hashes[slot].store(0, Relaxed);
        members.versions[slot].fetch_add(1, Release);
        fence(Release);
        members.write(slot, &fields);
        members.starts[slot + 1].store((members.start(slot) + length) as u64, Relaxed);
        update(slot, true);
        members.hashes[slot].store(hash, Release);
        members.count.fetch_max(slot as u64 + 1, Release);
        Ok(true)
    }

    /// Each member's fields, and what `read` makes of its slot.
    pub fn read<T>(&self, segment: &Segment, read: impl Fn(usize) -> T) -> Result<Vec<([Vec<u8>; N], T)>> {
        let members = self.members(segment)?;
        let unless_replaced = |slot: usize| {
            let version = members.versions[slot].load(Acquire);
            let is_whole = members.hashes[slot].load(Acquire) != 0;
            let member = (members.fields(slot), read(slot));
            fence(Acquire);
            (is_whole && members.versions[slot].load(Relaxed) == version).then_some(member)
        };
        Ok((0..members.count.load(Acquire) as usize).filter_map(unless_replaced).collect())
    }

    pub fn records(&self, segment: &Segment) -> Result<Vec<[Vec<u8>; N]>> {
        Ok(self.read(segment, drop)?.into_iter().map(|(fields, ())| fields).collect())
    }

    fn members(&self, segment: &Segment) -> Result<&'static Members> {
        const { assert!(SLOTS <= MOST_SLOTS && SLOTS * N * (1 + ROOM.div_ceil(8)) <= WORDS) };
        segment.region("registry", self.0.as_bytes())
    }
}

impl Members {
    fn find(&self, hash: u64) -> Option<usize> {
        self.hashes[..self.count.load(Acquire) as usize].iter().position(|known| known.load(Acquire) == hash)
    }

    fn start(&self, slot: usize) -> usize {
        self.starts[slot].load(Relaxed) as usize
    }

    fn write(&self, slot: usize, fields: &[&[u8]]) {
        let mut at = self.start(slot);
        for field in fields {
            self.words[at].store(field.len() as u64, Relaxed);
            words::store(&self.words[at + 1..], field);
            at += 1 + field.len().div_ceil(8);
        }
    }

    /// A slot that is being rewritten gives nonsense, but no panic.
    fn fields<const N: usize>(&self, slot: usize) -> [Vec<u8>; N] {
        let mut rest = &self.words[self.start(slot)..];
        std::array::from_fn(|_| {
            let Some((length, text)) = rest.split_first() else { return Vec::new() };
            let field = words::load(text, length.load(Relaxed) as usize);
            rest = &text[field.len().div_ceil(8)..];
            field
        })
    }
}

fn hash(id: &[u8]) -> u64 {
    xxh3_64(id).max(1)
}

fn drops(segment: &Segment) -> Result<&'static AtomicU64> {
    segment.region("dropped series", b"")
}

pub(super) fn count_drop(segment: &Segment) {
    let _ = drops(segment).map(|drops| drops.fetch_add(1, Relaxed));
}

/// Times that something found no room in a registry.
pub fn dropped(segment: &Segment) -> Result<u64> {
    Ok(drops(segment)?.load(Relaxed))
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    #[test]
    fn each_record_is_listed_once_until_there_is_no_room() {
        let (segment, registry) = (Segment::anonymous(0).unwrap(), Registry::<2>("test"));
        let record = |number: usize| [number.to_string().into_bytes(), vec![0xff; number % 19]];
        registry.list(segment, b"huge", [&vec![0; WORDS * 8], b""]);
        for number in (0..MOST_SLOTS + 3).chain(0..10) {
            let [id, rest] = record(number);
            registry.list(segment, &id, [&id, &rest]);
        }
        assert_eq!(registry.records(segment).unwrap(), (0..MOST_SLOTS).map(record).collect::<Vec<_>>());
        assert_eq!(dropped(segment), Ok(4));
    }

    #[test]
    fn a_longer_member_takes_an_evicted_slot_and_leaves_its_neighbour_whole() {
        let (segment, registry) = (Segment::anonymous(0).unwrap(), Registry::<1, 2, 64>("test"));
        let upsert = |name: &[u8]| {
            let mut seen = None;
            registry
                .upsert(segment, name, [name], || Some(0), |slot, is_new| seen = Some((slot, is_new)))
                .unwrap();
            seen.unwrap()
        };
        assert_eq!(
            [&b"a"[..], b"b", b"a", &[7; 99]].map(upsert),
            [(0, true), (1, true), (0, false), (0, true)]
        );
        assert_eq!(registry.records(segment).unwrap(), [[vec![7; 64]], [b"b".to_vec()]]);
        assert_eq!((registry.find(segment, b"a"), registry.find(segment, b"b")), (None, Some(1)));
    }

    #[test]
    fn a_reader_skips_a_slot_that_went_to_another_member_and_back() {
        let (segment, registry) = (Segment::anonymous(0).unwrap(), Registry::<1, 1, 8>("test"));
        let upsert = |name: &[u8]| registry.upsert(segment, name, [name], || Some(0), |_, _| ()).unwrap();
        upsert(b"a");
        assert_eq!(registry.read(segment, |_| [b"b", b"a"].map(|name| upsert(name))).unwrap(), []);
    }

    #[test]
    fn a_slot_whose_writer_died_is_used_again() {
        let (segment, registry) = (Segment::anonymous(0).unwrap(), Registry::<1, 1, 8>("test"));
        registry.list(segment, b"a", [b"a"]);
        let die = || registry.upsert(segment, b"b", [b"b"], || Some(0), |_, _| panic!("the writer dies"));
        assert!(catch_unwind(AssertUnwindSafe(die)).is_err());
        registry.list(segment, b"c", [b"c"]);
        assert_eq!(registry.records(segment).unwrap(), [[b"c"]]);
    }
}
