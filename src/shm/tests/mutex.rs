use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::child::{Child, raise};
use crate::error::Error;
use crate::shm::{RobustMutex, Segment};

fn mutex() -> &'static RobustMutex {
    Segment::anonymous(0).unwrap().region("mutex", b"").unwrap()
}

fn needs_repair(mutex: &RobustMutex) -> bool {
    let repaired = Cell::new(false);
    drop(mutex.lock(|| repaired.set(true)).unwrap());
    repaired.get()
}

fn die_holding(mutex: &RobustMutex) {
    Child::fork(|| {
        let _guard = mutex.lock(|| ());
        raise(libc::SIGKILL);
    })
    .expect_killed();
}

#[test]
fn processes_take_turns() {
    let mutex = mutex();
    let count: &AtomicU64 = Segment::anonymous(0).unwrap().region("count", b"").unwrap();
    let add = || {
        for round in 0..20_000 {
            let _guard = mutex.lock(|| panic!("nobody died")).unwrap();
            let before = count.load(Relaxed);
            if round % 1_000 == 0 {
                std::thread::yield_now();
            }
            count.store(before + 1, Relaxed);
        }
    };
    [(); 3].map(|()| Child::fork(add)).into_iter().for_each(Child::join);
    assert_eq!(count.load(Relaxed), 60_000);
}

#[test]
fn a_death_is_repaired_once() {
    let mutex = mutex();
    assert!(!needs_repair(mutex));
    die_holding(mutex);
    assert!(needs_repair(mutex));
    assert!(!needs_repair(mutex));
}

#[test]
fn a_repair_stays_due_until_it_is_finished() {
    let mutex = mutex();
    die_holding(mutex);
    assert!(mutex.try_lock().is_some());
    Child::fork(|| drop(mutex.lock(|| raise(libc::SIGKILL)))).expect_killed();
    assert!(needs_repair(mutex));
}

#[test]
fn a_death_frees_what_was_held_across_a_fork() {
    let [for_life, briefly, of_child] = [(); 3].map(|()| mutex());
    Child::fork(|| {
        std::mem::forget(for_life.lock(|| ()));
        let guard = briefly.lock(|| ());
        Child::fork(|| std::mem::forget(of_child.lock(|| ()))).join();
        drop(guard);
        let _guard = briefly.lock(|| ());
        raise(libc::SIGKILL);
    })
    .expect_killed();
    assert!([for_life, briefly, of_child].into_iter().all(needs_repair));
}

#[test]
fn a_panic_counts_as_a_death() {
    let mutex = mutex();
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        let _guard = mutex.lock(|| ());
        std::panic::resume_unwind(Box::new(()));
    }));
    assert!(outcome.is_err());
    assert!(needs_repair(mutex));
}

#[test]
fn a_stopped_owner_is_an_error_until_it_goes_on() {
    let mutex = mutex();
    let mut owner = Child::fork(|| {
        let _guard = mutex.lock(|| ());
        raise(libc::SIGSTOP);
    });
    owner.wait_until_stopped();
    assert!(mutex.try_lock().is_none());
    assert!(matches!(mutex.lock(|| ()), Err(Error::SharedMemory(text)) if text.contains("stopped process")));
    let start = Instant::now();
    assert!((0..20).all(|_| mutex.lock(|| ()).is_err()));
    assert!(start.elapsed() < Duration::from_secs(20), "each caller waited again");
    owner.resume();
    owner.join();

    // The next owner is waited for as usual.
    let guard = mutex.lock(|| panic!("nobody died")).unwrap();
    let waiter = std::thread::spawn(|| mutex.lock(|| ()).is_ok());
    std::thread::sleep(Duration::from_millis(50));
    drop(guard);
    assert!(waiter.join().unwrap());
}
