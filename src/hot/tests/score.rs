use std::sync::atomic::AtomicU64;

use proptest::collection::vec;
use proptest::prelude::*;

use crate::clock::Millis;
use crate::hot::policy::{Accesses, Heat, Policy, Scoring};
use crate::hot::score::{LEAST_SCORE, Score};
use crate::testing::seeded;

/// The heat at `now` after these counts at these times.
fn heat(scoring: Scoring, threshold: f64, history: &[(u32, Millis)], now: Millis) -> Heat {
    let policy = Policy { scoring, threshold };
    let words: Vec<AtomicU64> = (0..Score::words_for(&policy)).map(|_| AtomicU64::new(0)).collect();
    let score = Score { policy: &policy, words: &words };
    history.iter().for_each(|&(count, at)| score.add(Accesses { count: count.into(), at }));
    score.heat(now)
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_window_is_right_to_within_a_step(history in vec((1..1000u32, 0..3000u64), 0..50), now in 3000..4000u64) {
        let within = |span| history.iter().filter(|(_, at)| now - at <= span).map(|(n, _)| f64::from(*n)).sum::<f64>();
        let accesses = heat(Scoring::Frequency { window: 800 }, 1.0, &history, now).accesses;
        prop_assert!(within(700) <= accesses && accesses <= within(900));
    }

    #[test]
    fn decay_is_the_sum_of_halved_accesses(history in vec((1..1000u32, 0..3000u64), 0..50), now in 3000..4000u64) {
        let exact: f64 = history.iter().map(|(n, at)| f64::from(*n) * 0.5f64.powf((now - at) as f64 / 500.0)).sum();
        let accesses = heat(Scoring::Decay { half_life: 500 }, 1.0, &history, now).accesses;
        prop_assert!((accesses - exact).abs() <= exact * 1e-9 + LEAST_SCORE);
    }

    #[test]
    fn demotion_comes_one_cool_down_after_the_fall(mut history in vec((1..60u32, 1000..3000u64), 1..20)) {
        history.sort_by_key(|(_, at)| *at);
        let at = |now: Millis| {
            let so_far = history.partition_point(|(_, at)| *at <= now);
            heat(Scoring::Rate { window: 800, cool_down: 5000 }, 150.0, &history[..so_far], now)
        };
        match (1000..4000).rev().find(|now| at(*now).accesses >= 120.0) {
            Some(last_over) => prop_assert!(at(last_over + 4998).promoted && !at(last_over + 5001).promoted),
            None => prop_assert!(!at(3000).promoted),
        }
    }
}

#[test]
fn steady_traffic_gives_a_steady_window() {
    for now in 2000..2200 {
        let history: Vec<_> = (0..now).map(|at| (1, at)).collect();
        let accesses = heat(Scoring::Frequency { window: 800 }, 1.0, &history, now).accesses;
        assert!((accesses - 800.0).abs() < 1e-6, "{accesses} at {now}");
    }
}

#[test]
fn decay_outlasts_the_range_of_a_float() {
    let history: Vec<_> = (0..=100_000).map(|at| (1, at)).collect();
    assert_eq!(heat(Scoring::Decay { half_life: 1 }, 1.0, &history, 100_001).accesses, 1.0);
}
