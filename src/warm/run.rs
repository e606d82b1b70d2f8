//! One run of a warmer, fed a key at a time.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::mem;
use std::time::{Duration, Instant};

use super::{Report, WarmerConfig};
use crate::cache::{Cache, Context, Key, LoadOptions, Loaded, Outcome, WarmOptions, Warmed};
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::metrics::WarmRun;
use crate::os;
use crate::wait::{self, Backoff};

/// Keys of a stream are put in order of priority this many at a time.
const LEAST_WINDOW: usize = 50_000;
const FIRST_BACKOFF: Millis = 100;
const LONGEST_BACKOFF: Millis = 5000;

/// The application's side of a run.
pub trait Loaders {
    fn context(&self) -> Context;
    /// What the route's loader makes of each key. An error of the whole batch is worth a retry.
    fn load(&mut self, route: usize, keys: &[&Key]) -> Result<Vec<Result<Loaded>>>;
    fn progress(&mut self, report: &Report) -> Result<()>;
}

pub struct Run<'a, L> {
    cache: &'a Cache,
    config: &'a WarmerConfig,
    options: WarmOptions,
    loaders: L,
    /// The keys that have not been warmed yet, for each route.
    pending: Vec<Vec<Key>>,
    pending_keys: usize,
    /// How many keys may wait for others of a higher priority. Zero if there are none.
    window: usize,
    batch_size: usize,
    began: Instant,
    /// A dry run loads and stores nothing, and counts the keys that it would load as warmed.
    is_dry: bool,
    report: Report,
    known_count: usize,
    /// From the first batch on. A dry run has none.
    metrics: Option<WarmRun>,
}

impl<'a, L: Loaders> Run<'a, L> {
    /// `known_count` is the number of keys, if they are all in memory already.
    pub fn new(
        cache: &'a Cache,
        config: &'a WarmerConfig,
        options: WarmOptions,
        is_dry: bool,
        known_count: usize,
        loaders: L,
    ) -> Self {
        let has_priorities = config.routes.windows(2).any(|pair| pair[0].priority != pair[1].priority);
        // A batch of more than a second's keys would exceed the rate by itself.
        let batch_size =
            config.keys_per_second.map_or(usize::MAX, |rate| rate.ceil() as usize).min(config.batch_size);
        Self {
            cache,
            config,
            options,
            loaders,
            pending: vec![Vec::new(); config.routes.len()],
            pending_keys: 0,
            window: if has_priorities { known_count.max(LEAST_WINDOW) } else { 0 },
            batch_size,
            began: Instant::now(),
            is_dry,
            report: Report::default(),
            known_count,
            metrics: None,
        }
    }

    pub fn push(&mut self, name: &[u8]) -> Result<()> {
        let key = match self.cache.key(name) {
            Ok(key) => key,
            Err(error) => {
                self.report.fail(name, 1, &error);
                return Ok(());
            }
        };
        let Some(route) = self.config.routes.iter().position(|route| route.pattern.matches(name)) else {
            self.report.unmatched += 1;
            return Ok(());
        };
        self.pending[route].push(key);
        self.pending_keys += 1;
        match self.window {
            0 if self.pending[route].len() >= self.batch_size => self.drain(route),
            1.. if self.pending_keys >= self.window => self.drain_all(),
            _ => Ok(()),
        }
    }

    pub fn finish(mut self) -> Result<Report> {
        self.drain_all()?;
        self.update_metrics();
        self.metrics.take().into_iter().for_each(|metrics| metrics.finish(self.report.failed == 0));
        Ok(Report { seconds: self.began.elapsed().as_secs_f64(), ..self.report })
    }

    fn update_metrics(&mut self) {
        if !self.is_dry {
            let begin = || self.cache.levels.metrics.begin_warming(self.known_count);
            self.metrics.get_or_insert_with(begin).advance(self.report.counts());
        }
    }

    fn drain_all(&mut self) -> Result<()> {
        let mut routes: Vec<usize> = (0..self.pending.len()).collect();
        routes.sort_by_key(|&route| Reverse(self.config.routes[route].priority));
        routes.into_iter().try_for_each(|route| self.drain(route))
    }

    fn drain(&mut self, route: usize) -> Result<()> {
        let keys = mem::take(&mut self.pending[route]);
        self.pending_keys -= keys.len();
        self.update_metrics();
        for batch in keys.chunks(self.batch_size) {
            let mut seen = HashSet::with_capacity(batch.len());
            let distinct: Vec<&Key> = batch.iter().filter(|key| seen.insert(key.name())).collect();
            self.report.skipped += (batch.len() - distinct.len()) as u64;
            if self.is_dry {
                self.count_dry_run(&distinct)?
            } else {
                self.warm_with_retries(route, distinct)?
            }
            self.report.seconds = self.began.elapsed().as_secs_f64();
            self.update_metrics();
            self.loaders.progress(&self.report)?;
        }
        Ok(())
    }

    fn count_dry_run(&mut self, keys: &[&Key]) -> Result<()> {
        let WarmOptions { is_forced, min_fresh, .. } = self.options;
        let are_fresh = if is_forced { Vec::new() } else { self.cache.are_fresh(keys, min_fresh)? };
        let fresh = are_fresh.into_iter().filter(|is_fresh| *is_fresh).count();
        self.report.skipped += fresh as u64;
        self.report.warmed += (keys.len() - fresh) as u64;
        Ok(())
    }

    fn warm_with_retries(&mut self, route: usize, mut keys: Vec<&Key>) -> Result<()> {
        let mut backoff = Backoff::new(FIRST_BACKOFF, LONGEST_BACKOFF);
        for retry in 0.. {
            let failures = self.warm(route, &keys)?;
            if failures.is_empty() || retry == self.config.retries {
                for group in failures.chunk_by(|a, b| a.1 == b.1) {
                    self.report.fail(group[0].0.name(), group.len(), &group[0].1);
                }
                break;
            }
            keys = failures.into_iter().map(|(key, _)| key).collect();
            let pause = clock::duration(backoff.next_pause());
            // Up to a quarter more, so that warmers that failed together do not retry together.
            wait::sleep(pause + pause * (os::random() % 256) as u32 / 1024)?;
        }
        Ok(())
    }

    /// Counts the keys that are done with, and returns those that are worth another try.
    fn warm<'k>(&mut self, route: usize, keys: &[&'k Key]) -> Result<Vec<(&'k Key, Error)>> {
        if let Some(early) = self.config.next_batch_at.get().checked_duration_since(Instant::now()) {
            wait::sleep(early)?;
        }
        let (batch_began, context) = (Instant::now(), self.loaders.context());
        let load_options = LoadOptions { ttl: self.config.routes[route].ttl, tags: Vec::new() };
        let (mut loaded_keys, mut unstorable) = (0, vec![None; keys.len()]);
        let results = self.cache.warm(keys, self.options, &load_options, context, |indices| {
            loaded_keys += indices.len();
            let loaded =
                self.loaders.load(route, &indices.iter().map(|&index| keys[index]).collect::<Vec<_>>())?;
            let or_nothing = |(&index, loaded): (&usize, Result<Loaded>)| {
                loaded.map_err(|error| unstorable[index] = Some(error)).unwrap_or_default()
            };
            Ok(indices.iter().zip(loaded).map(or_nothing).collect())
        })?;
        if let Some(rate) = self.config.keys_per_second {
            let share = Duration::from_secs_f64((loaded_keys as f64 / rate).min(1e9));
            self.config.next_batch_at.set(batch_began + share);
        }
        let mut failures = Vec::new();
        for ((&key, Warmed { outcome, is_null }), unstorable) in keys.iter().zip(results).zip(unstorable) {
            match (outcome, unstorable) {
                (Outcome::Failed(error @ (Error::Thrown | Error::Fatal | Error::Cancelled)), _) => {
                    return Err(error);
                }
                (Outcome::Failed(error), _) => failures.push((key, error)),
                (_, Some(error)) => self.report.fail(key.name(), 1, &error),
                (Outcome::Stored, _) if is_null => self.report.absent += 1,
                (Outcome::Stored, _) => self.report.warmed += 1,
                (Outcome::Skipped | Outcome::Refused, _) => self.report.skipped += 1,
            }
        }
        Ok(failures)
    }
}
