use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

use super::claim::WAITER_TTL;
use super::local::ROWS;
use super::*;
use crate::testing::{RedisServer, eventually};

const NOW: Millis = 1_000;
const HOUR: Millis = 3_600_000;

fn local() -> LocalBackend {
    LocalBackend::new(Segment::anonymous(1 << 20).unwrap(), b"name").unwrap()
}

fn remote(redis: &RedisServer, name: &[u8]) -> RedisBackend {
    let client = Client::get(Segment::anonymous(1 << 20).unwrap(), &format!("{}?timeout=20", redis.dsn()));
    RedisBackend::new(client.unwrap(), name)
}

fn claim(id: ClaimId, mode: Mode) -> LockClaim<'static> {
    LockClaim { id, owner: b"owner", mode, ttl: HOUR, waits: true }
}

fn target(id: ClaimId) -> HoldSelector<'static> {
    HoldSelector { owner: b"owner", claim: Some(id) }
}

#[test]
fn a_waiting_writer_goes_before_later_readers_and_they_before_later_writers() {
    use Mode::{Exclusive, Shared};
    let store = local();
    let ask = |id, mode| store.acquire(claim(id, mode), NOW).unwrap();
    assert_eq!([ask(1, Shared), ask(2, Shared)], [Acquisition::Granted; 2]);
    let queue = [ask(3, Exclusive), ask(4, Shared), ask(5, Shared), ask(6, Exclusive)];
    assert_eq!(queue, [0, 1, 1, 3].map(Acquisition::Behind));

    assert_eq!(store.release_all(NOW), Ok(Released { was_held: true, next: vec![3] }));
    assert_eq!([ask(4, Shared), ask(3, Exclusive)], [Acquisition::Behind(1), Acquisition::Granted]);
    assert_eq!(store.release(target(3), NOW), Ok(Released { was_held: true, next: vec![4, 5] }));
    assert_eq!([ask(6, Exclusive), ask(5, Shared)], [Acquisition::Behind(2), Acquisition::Granted]);
}

#[test]
fn a_hold_ends_at_its_deadline_and_cannot_touch_its_successor() {
    let store = local();
    let ask = |id, now| {
        store.acquire(LockClaim { waits: false, ttl: 100, ..claim(id, Mode::Exclusive) }, now).unwrap()
    };
    assert_eq!(ask(1, NOW), Acquisition::Granted);
    assert_eq!(store.renew(target(1), Some(100), NOW + 99), Ok(true));
    assert_eq!([ask(2, NOW + 198), ask(2, NOW + 199)], [Acquisition::Behind(0), Acquisition::Granted]);
    assert_eq!(store.renew(target(1), Some(100), NOW + 150), Ok(false));
    assert_eq!(store.release(target(1), NOW + 199), Ok(Released::default()));
    assert_eq!(store.renew(target(2), None, NOW + 199), Ok(true));
}

#[test]
fn a_dead_waiter_loses_its_place() {
    let redis = RedisServer::start();
    for store in [&local() as &dyn LockBackend, &remote(&redis, b"name")] {
        let ask = |id| store.acquire(claim(id, Mode::Exclusive), clock::now()).unwrap();
        let started = clock::now();
        assert_eq!([ask(1), ask(2)], [Acquisition::Granted, Acquisition::Behind(0)]);
        store.release(target(1), clock::now()).unwrap();
        eventually("the next waiter's turn", || ask(3) == Acquisition::Granted);
        assert!(clock::now() - started >= WAITER_TTL - 2);
    }
}

#[test]
fn a_full_host_refuses_more_claims_and_drops_none() {
    let store = local();
    for id in 0..ROWS as u64 {
        assert_eq!(store.acquire(claim(id, Mode::Shared), NOW), Ok(Acquisition::Granted));
    }
    assert!(matches!(store.acquire(claim(u64::MAX, Mode::Shared), NOW), Err(Error::SharedMemory(_))));
    assert!(store.release(target(0), NOW).unwrap().was_held);
    assert_eq!(store.acquire(claim(u64::MAX, Mode::Shared), NOW), Ok(Acquisition::Granted));
}

#[test]
fn both_stores_agree_and_never_grant_conflicting_holds() {
    let redis = RedisServer::start();
    let mut compared = 0;
    for seed in 0..60u64 {
        let (local, remote) = (local(), remote(&redis, &seed.to_le_bytes()));
        let (mut random, mut held, started) = (SmallRng::seed_from_u64(seed), Vec::new(), clock::now());
        for step in 0..50 {
            let id = random.random_range(0..7u64);
            let mode = if id < 3 { Mode::Exclusive } else { Mode::Shared };
            let (owner, waits, action) = ([0, id as u8], random.random(), random.random_range(0..12));
            let target = HoldSelector { owner: &owner, claim: random.random_bool(0.7).then_some(id) };
            let apply = |store: &dyn LockBackend| match action {
                0..6 => {
                    format!("{:?}", store.acquire(LockClaim { owner: &owner, waits, ..claim(id, mode) }, NOW))
                }
                6..10 => format!("{:?}", store.release(target, NOW)),
                10 => format!("{:?}", store.renew(target, waits.then_some(HOUR), NOW)),
                _ => format!("{:?}", store.holder(NOW).map(|owner| owner.is_some())),
            };
            let (in_memory, in_redis) = (apply(&local), apply(&remote));
            // Redis's clock cannot be held still, and its waiters lapse on a stalled machine.
            if clock::now() - started >= WAITER_TTL - 2 {
                break;
            }
            assert_eq!(in_memory, in_redis, "seed {seed}, step {step}");
            compared += 1;
            if in_memory.contains("Granted") && !held.contains(&(id, mode)) {
                assert!(held.iter().all(|(_, other)| (mode, *other) == (Mode::Shared, Mode::Shared)));
                held.push((id, mode));
            } else if in_memory.contains("was_held: true") {
                held.retain(|(other, _)| *other != id);
            }
        }
    }
    assert!(compared > 500);
}
