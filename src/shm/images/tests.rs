use std::collections::HashMap;
use std::slice;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU64};

use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};
use xxhash_rust::xxh3::xxh3_64;

use super::layout::{MOST_PINS, WORD};
use super::{Images, PinningReader};
use crate::clock::Millis;
use crate::os;
use crate::shm::tests::child::{Child, eventually, raise};
use crate::shm::{HashedKey, Segment, SegmentConfig};

const SIZE: usize = 256 << 10;

fn open(size: usize) -> (&'static Segment, &'static Images) {
    let segment = Segment::anonymous(0).unwrap();
    (segment, Images::open(segment, size, 1).unwrap())
}

fn key(name: &[u8]) -> HashedKey<'_> {
    HashedKey { hash: xxh3_64(name), bytes: name }
}

/// A body is its number of words, and then its version over and over.
fn put_at(images: &Images, name: u64, version: u64, words: usize, now: Millis) -> bool {
    let Some(writer) = images.writer() else { return false };
    writer.insert(key(&name.to_le_bytes()), 0, words * WORD, now, |room| {
        // SAFETY: the room has this many words.
        let body = unsafe { slice::from_raw_parts_mut(room.writable.cast::<u64>(), words) };
        body.fill(version);
        body[0] = words as u64;
    })
}

fn put(images: &Images, name: u64, version: u64, words: usize) -> bool {
    put_at(images, name, version, words, 0)
}

fn get(reader: &mut PinningReader, name: u64) -> Option<*const u8> {
    reader.find(key(&name.to_le_bytes()), drop, |_| true)
}

/// Panics unless the body is whole.
fn version_of(body: *const u8) -> u64 {
    // SAFETY: `put` wrote the body, and the callers have it pinned.
    let body = unsafe { slice::from_raw_parts(body.cast::<u64>(), body.cast::<u64>().read() as usize) };
    assert!(body[1..].iter().all(|word| *word == body[1]), "the image is torn");
    body[1]
}

fn pins(images: &Images) -> usize {
    images.pins_in(&(0..usize::MAX)).unwrap().len()
}

fn release(reader: &mut PinningReader) {
    // SAFETY: the callers forget what they have found.
    unsafe { reader.release() };
}

/// Writes three times the ring's size, and returns how many images were refused.
fn churn(images: &Images) -> usize {
    (0..3 * SIZE as u64 / 1024).filter(|n| !put_at(images, 1_000_000 + n, u64::MAX, 120, 100 * n)).count()
}

#[test]
fn a_read_gives_the_last_version_or_nothing_and_what_is_pinned_stays_whole() {
    for seed in 0..8 {
        let ((segment, images), mut random) = (open(SIZE), SmallRng::seed_from_u64(seed));
        let mut readers = [(); 4].map(|()| (PinningReader::new(images), Vec::new()));
        let (mut versions, mut hits, mut checker) = (HashMap::new(), 0, PinningReader::new(images));
        for step in 0..20_000 {
            let name = random.random_range(0..150);
            let (reader, held) = &mut readers[random.random_range(0..4)];
            match random.random_range(0..100) {
                0..30 => {
                    let most_words = if random.random_ratio(1, 40) { SIZE / 8 / WORD } else { 200 };
                    if put_at(images, name, step, random.random_range(2..most_words), step * 10) {
                        versions.insert(name, step);
                    }
                }
                30..97 => {
                    // As a cache would, it refuses a version that it had pinned before the last write.
                    let is_valid = |body| version_of(body) == versions[&name];
                    let found = reader.find(key(&name.to_le_bytes()), drop, is_valid);
                    held.extend(found.map(|body| (body, versions[&name])));
                    let fresh = get(&mut checker, name).map(version_of);
                    assert!(fresh.is_none_or(|version| version == versions[&name]));
                    release(&mut checker);
                }
                _ => {
                    hits += held.len();
                    held.drain(..).for_each(|(body, version)| assert_eq!(version_of(body), version));
                    release(reader);
                }
            }
        }
        let usage = Images::usage(segment).unwrap();
        assert!(
            hits > 5000 && usage.evictions > 1000 && usage.used <= SIZE,
            "seed {seed}: {hits}, {usage:?}"
        );
    }
}

#[test]
fn keys_with_one_hash_are_told_apart() {
    let (_, images) = open(SIZE);
    let (writer, mut reader) = (images.writer().unwrap(), PinningReader::new(images));
    for length in 1..40 {
        let ours = vec![b'a'; length];
        assert!(writer.insert(HashedKey { hash: 7 << 40, bytes: &ours }, 0, 0, 0, |_| ()));
        assert!(reader.find(HashedKey { hash: 7 << 40, bytes: &ours }, drop, |_| true).is_some());
        assert!(reader.find(HashedKey { hash: 7 << 40 | 1, bytes: &ours }, drop, |_| true).is_none());
        for at in 0..length {
            let mut other = ours.clone();
            other[at] = b'b';
            assert!(reader.find(HashedKey { hash: 7 << 40, bytes: &other }, drop, |_| true).is_none());
        }
    }
}

#[test]
fn an_image_is_pinned_once_and_only_if_it_is_accepted() {
    let (_, images) = open(SIZE);
    let mut reader = PinningReader::new(images);
    put(images, 1, 1, 2);
    assert!(reader.find(key(&1_u64.to_le_bytes()), drop, |_| false).is_none());
    assert_eq!(pins(images), 0);
    assert!((0..2 * MOST_PINS).all(|_| get(&mut reader, 1).is_some()));
    assert_eq!(pins(images), 1);
}

#[test]
fn a_stuck_reader_holds_back_a_quarter_at_most() {
    let (_, images) = open(SIZE);
    let mut reader = PinningReader::new(images);
    let pin = |name| put(images, name, name, 120).then(|| get(&mut reader, name)).flatten();
    let held: Vec<_> = (0..).map_while(pin).collect();
    assert_eq!((held.len(), reader.is_full()), (SIZE / 4 / 1024, true));
    assert!(churn(images) < 20);
    held.iter().zip(0..).for_each(|(body, name)| assert_eq!(version_of(*body), name));
    release(&mut reader);
    assert!(put(images, 1, 1, 2) && get(&mut reader, 1).is_some() && !reader.is_full());
}

#[test]
fn a_reader_has_a_limited_number_of_pins() {
    let (_, images) = open(64 << 20);
    let mut reader = PinningReader::new(images);
    let pinned = (0..).take_while(|name| put(images, *name, 0, 2) && get(&mut reader, *name).is_some());
    assert_eq!(pinned.count(), MOST_PINS);
}

#[test]
fn a_large_image_that_finds_no_gap_does_not_evict_everything() {
    let (segment, images) = open(SIZE);
    let mut reader = PinningReader::new(images);
    for name in 0..200 {
        put(images, name, name, 120);
        assert!(name % 10 != 0 || get(&mut reader, name).is_some());
    }
    churn(images);
    let (before, large) = (Images::usage(segment).unwrap().used, SIZE / 9 / WORD);
    (0..1000).for_each(|_| _ = put_at(images, 0, 0, large, 1 << 20));
    assert!(Images::usage(segment).unwrap().used > before / 3);
    release(&mut reader);
    assert!((2..10).any(|seconds| put_at(images, 0, 0, large, seconds << 20)));
}

#[test]
fn a_killed_reader_holds_back_nothing() {
    let (_, images) = open(SIZE);
    put(images, 1, 1, 2);
    let mut child = Child::fork(|| {
        get(&mut PinningReader::new(images), 1).unwrap();
        raise(libc::SIGSTOP);
    });
    child.wait_until_stopped();
    assert_eq!(pins(images), 1);
    child.kill();
    assert_eq!(pins(images), 0);
}

#[test]
fn a_forked_child_keeps_what_its_parent_releases() {
    let (_, images) = open(SIZE);
    let mut reader = PinningReader::new(images);
    put(images, 1, 7, 100);
    let body = get(&mut reader, 1).unwrap();
    let mut child = Child::fork(|| {
        raise(libc::SIGSTOP);
        reader.repin_after_fork();
        raise(libc::SIGSTOP);
        assert_eq!(version_of(body), 7);
    });
    child.wait_until_stopped();
    // Before the child has run, as if the parent had died.
    release(&mut reader);
    child.resume();
    child.wait_until_stopped();
    churn(images);
    child.resume();
    child.join();
}

#[test]
fn racing_readers_and_killed_writers_never_see_a_torn_or_foreign_image() {
    let (segment, images) = open(64 << 10);
    let reads: &AtomicU64 = segment.region("reads", b"").unwrap();
    let work = |seed| {
        let (mut random, mut reader) = (SmallRng::seed_from_u64(seed), PinningReader::new(images));
        loop {
            let names = [(); 5].map(|()| random.random_range(0..60));
            let held = names.map(|name| get(&mut reader, name));
            for name in names {
                put_at(images, name, name, random.random_range(2..300), crate::clock::now());
            }
            for (body, name) in held.into_iter().zip(names) {
                assert!(body.is_none_or(|body| version_of(body) == name));
                reads.fetch_add(body.is_some().into(), SeqCst);
            }
            release(&mut reader);
        }
    };
    for round in 1..=40 {
        let children = [0, 1, 2].map(|number| Child::fork(|| work(3 * round + number)));
        let before = reads.load(SeqCst);
        eventually(|| reads.load(SeqCst) > before + 5000);
        children.into_iter().for_each(Child::kill);
    }
}

#[test]
fn a_writer_that_is_killed_midway_leaves_the_images_usable() {
    let is_finished = AtomicBool::new(false);
    for steps in (0..).step_by(701).take_while(|_| !is_finished.load(SeqCst)) {
        let (_, images) = open(64 << 10);
        // The next one has to evict, to step over a pin, and to wrap.
        let mut reader = PinningReader::new(images);
        (0..63)
            .for_each(|name| _ = put(images, name, name, 120) && name == 1 && get(&mut reader, 1).is_some());
        let mut child = Child::traced(|| _ = put(images, 100, 100, 300));
        is_finished.store(!(0..steps).all(|_| child.step()), SeqCst);
        drop(child);
        let held = get(&mut reader, 1).or(get(&mut reader, 62)).unwrap();
        let version = version_of(held);
        for name in 0..=100 {
            assert!(get(&mut reader, name).is_none_or(|body| version_of(body) == name));
        }
        assert!(churn(images) < SIZE / 1024, "after {steps} steps");
        assert_eq!(version_of(held), version);
    }
}

#[test]
fn readers_cannot_write() {
    let (_, images) = open(SIZE);
    put(images, 1, 7, 2);
    let body = get(&mut PinningReader::new(images), 1).unwrap();
    let zeroes = std::fs::File::open("/dev/zero").unwrap();
    // SAFETY: the kernel refuses to write where this process may not.
    let outcome = unsafe { libc::read(std::os::fd::AsRawFd::as_raw_fd(&zeroes), body.cast_mut().cast(), 16) };
    assert_eq!((outcome, version_of(body)), (-1, 7));
}

#[test]
fn a_process_joins_through_a_file_only_at_the_same_address_and_with_the_same_format() {
    let path = std::env::temp_dir().join(format!("preheat-{:x}.shm", os::random()));
    let config = SegmentConfig { path: Some(path.clone()), table_size: 0, reserve: 1 << 20 };
    let join = |size, format| Images::open(Segment::open(&config)?, size, format);
    Child::fork(|| assert!(put(join(SIZE, 1).unwrap(), 1, 7, 100))).join();
    let [other_format, joined, again] = [join(SIZE, 2), join(2 * SIZE, 1), join(SIZE, 1)];
    std::fs::remove_file(path).unwrap();
    assert!(other_format.err().unwrap().to_string().contains("another build"));
    assert_eq!(get(&mut PinningReader::new(joined.unwrap()), 1).map(version_of), Some(7));
    assert!(again.err().unwrap().to_string().contains("address is taken"));
}

#[test]
fn names_are_kept_once_until_there_is_no_room() {
    let (_, images) = open(SIZE);
    let writer = images.writer().unwrap();
    let name = |number: u64| [number.to_le_bytes(); 4].concat();
    let kept: Vec<_> =
        (0..20_000).filter_map(|number| Some((number, writer.intern(&name(number))?))).collect();
    assert!((8000..=8192).contains(&kept.len()));
    for (number, address) in kept {
        assert_eq!(writer.intern(&name(number)), Some(address));
        // SAFETY: a name never changes.
        assert_eq!(unsafe { slice::from_raw_parts(address, 32) }, name(number));
    }
}
