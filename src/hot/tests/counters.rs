use std::collections::HashMap;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::thread;

use proptest::collection::vec;
use proptest::prelude::*;

use super::{DAY, segment};
use crate::clock::Millis;
use crate::hot::counters::Counters;
use crate::hot::ranking::Among;
use crate::hot::{Policy, Scoring, Tracker, summaries};
use crate::testing::seeded;

const SECOND: Policy = Policy { scoring: Scoring::Frequency { window: 1000 }, threshold: 100.0 };

fn counts(counters: &Counters, now: Millis) -> HashMap<Vec<u8>, f64> {
    counters.fold().unwrap();
    let ranked = counters.rank(Among::All, usize::MAX, now).unwrap();
    ranked.into_iter().map(|ranked| (ranked.key, ranked.score)).collect()
}

#[test]
fn keys_that_fit_are_exact_window_after_window() {
    let counters = Counters::open(segment(), b"t", SECOND, 100_000).unwrap();
    for now in [1_000, 3_000, 5_000, 7_000] {
        let exact: HashMap<_, _> =
            (1..=50_000).map(|n| (format!("{now}:{n:0>100}").into_bytes(), n as f64)).collect();
        exact.iter().for_each(|(key, count)| counters.add(key, *count as u64, now).unwrap());
        assert!(counts(&counters, now) == exact, "at {now}");
    }
}

#[test]
fn heavy_hitters_that_start_in_a_flood_win() {
    let counters = Counters::open(segment(), b"t", DAY, 4096).unwrap();
    for n in 0..500_000u32 {
        assert!(counters.try_add(&n.to_le_bytes(), 1, || 1));
        if n >= 100_000 && n % 4 == 0 {
            assert!(counters.try_add(&[(n / 4 % 50) as u8], 1, || 1));
        }
        if n % 10_000 == 0 {
            counters.fold().unwrap();
        }
    }
    let counts = counts(&counters, 1);
    assert!((0..50).all(|heavy| (1950.0..=2000.0).contains(&counts[&vec![heavy]])));
}

proptest! {
    #![proptest_config(seeded(20))]

    #[test]
    fn eviction_never_spoils_a_key_or_inflates_a_count(accesses in vec((0..300usize, 1..100u64), 2000)) {
        let counters = Counters::open(segment(), b"t", DAY, 100).unwrap();
        let mut exact = HashMap::from([(b"heavy".to_vec(), 1e6)]);
        counters.add(b"heavy", 1_000_000, 1).unwrap();
        for (id, count) in accesses {
            let key: Vec<u8> = (0..=id * id % 4096).map(|at| (at + id) as u8).collect();
            counters.add(&key, count, 1).unwrap();
            *exact.entry(key).or_default() += count as f64;
        }
        let counts = counts(&counters, 1);
        prop_assert!(counts.len() < exact.len() && counts[&b"heavy"[..]] == 1e6);
        prop_assert!(counts.iter().all(|(key, count)| exact.get(key).is_some_and(|exact| count <= exact)));
    }
}

#[test]
fn slots_that_are_freed_and_reused_lose_no_count() {
    let counters = Counters::open(segment(), b"t", SECOND, 100).unwrap();
    let (clock, taken) = (AtomicU64::new(1), AtomicU64::new(0));
    let take = || {
        let count =
            |key: &[u8], count: f64| (key == b"watched").then(|| taken.fetch_add(count as u64, Relaxed));
        counters.take(0, |key, accesses| _ = count(key, accesses.count)).unwrap();
    };
    thread::scope(|scope| {
        let recorders = [(); 2].map(|()| {
            scope.spawn(|| {
                for _ in 0..200_000 {
                    if !counters.try_add(b"watched", 2, || 1) {
                        counters.add(b"watched", 2, 1).unwrap();
                    }
                }
            })
        });
        // Long keys fill the text, which makes the shard free every slot with nothing pending.
        while recorders.iter().any(|recorder| !recorder.is_finished()) {
            let now = clock.fetch_add(10_000, Relaxed);
            counters.mark_hot_in_fleet(&now.to_le_bytes().repeat(512), 1.0, now, now).unwrap();
            take();
        }
    });
    take();
    assert_eq!(taken.into_inner(), 800_000);
}

#[test]
fn a_holder_that_dies_leaves_the_shard_usable() {
    let counters = Counters::open(segment(), b"t", DAY, 100).unwrap();
    (1..=3).for_each(|key| counters.add(&[key], 5, 1).unwrap());
    let died = thread::scope(|scope| scope.spawn(|| counters.take(0, |_, _| panic!("dying"))).join());
    assert!(died.is_err());
    assert_eq!(counts(&counters, 1), HashMap::from([1, 2, 3].map(|key| (vec![key], 5.0))));
}

#[test]
fn counts_that_waited_are_neither_a_burst_nor_new() {
    let counters = Counters::open(segment(), b"t", SECOND, 100).unwrap();
    for now in (1_000..=61_000).step_by(100) {
        counters.add(b"steady", 10, now).unwrap();
        counters.age_pending(now);
    }
    assert!((95.0..105.0).contains(&counts(&counters, 61_000)[&b"steady"[..]]));

    counters.add(b"abandoned", 10, 70_000).unwrap();
    counters.age_pending(90_000);
    counters.add(b"new", 10, 90_000).unwrap();
    assert_eq!(counts(&counters, 90_000), HashMap::from([(b"new".to_vec(), 10.0)]));
}

#[test]
fn a_host_lists_its_trackers_with_rates() {
    let segment = segment();
    let policy = Policy { scoring: Scoring::Frequency { window: 1_000_000 }, threshold: 5.0 };
    let tracker = Tracker::get(segment, None, b"pages", policy, 100).unwrap();
    Tracker::get(segment, None, b"pages", Policy { threshold: 6.0, ..policy }, 100).unwrap();
    tracker.record(b"home", 2000);
    tracker.record(b"rare", 1);
    tracker.flush().unwrap();
    assert!(tracker.is_hot_locally(b"home") && !tracker.is_hot_locally(b"rare"));

    let [summary] = &summaries(segment, 1).unwrap()[..] else { panic!("not one tracker") };
    assert_eq!((&summary.name[..], summary.policy), (&b"pages"[..], policy));
    assert_eq!(summary.rates, [crate::hot::ranking::Ranked { key: b"home".to_vec(), score: 2.0 }]);
}

#[test]
fn trackers_past_the_limit_are_not_dropped_series() {
    let segment = segment();
    let policy = Policy { scoring: Scoring::Frequency { window: 1_000 }, threshold: 5.0 };
    for number in 0..300_u32 {
        crate::hot::registry::add(segment, &number.to_le_bytes(), &policy, 100).unwrap();
    }
    assert_eq!(crate::metrics::dropped(segment), Ok(0));
}
