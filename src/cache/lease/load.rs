//! From granted leases to the entries that are to be stored: tags, the loader, and lifetimes.

use std::borrow::Cow;
use std::mem;

use super::commit::{Commit, NewEntry, Outcome};
use super::held::{Context, Lease, OpenLeases};
use super::renew::{self, KeptTokens};
use crate::cache::levels::StoreRole;
use crate::cache::policy::{Lifetime, LoadFacts};
use crate::cache::tags::{self, TagTokens};
use crate::cache::{Cache, LoadOptions, Policy, entry, payload};
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::metrics::Counter;
use crate::os;
use crate::renewal::Renewal;

/// However slow a load was, its waiters need this long to read it from the fallback store.
pub const LEAST_FALLBACK_LIFE: Millis = 50;

pub type Tags = Vec<Vec<u8>>;

/// The application's side of a load. Keys are named by their index.
pub trait Loader {
    fn context(&self) -> Context;
    /// Each key's own tags. Empty if keys have none of their own.
    fn tags(&mut self, indices: &[usize]) -> Result<Vec<Tags>>;
    fn load(&mut self, indices: &[usize]) -> Result<Vec<Loaded>>;
}

/// What a loader made of one key.
#[derive(Debug, Clone, Default)]
pub struct Loaded {
    /// Empty if nothing is to be stored.
    pub payload: Vec<u8>,
    pub exact_ttl: Option<Millis>,
    /// How long the loader says that it took. The entry then records it.
    pub stated_load_time: Option<Millis>,
    /// In addition to those that were known before the load.
    pub tags: Tags,
}

/// The leases of one load. Dropping them releases them.
pub struct Leases<'a> {
    cache: &'a Cache,
    options: &'a LoadOptions,
    policy: Cow<'a, Policy>,
    /// Comes before `open`, so that it stops before they are released.
    renewal: Option<Renewal>,
    open: OpenLeases,
    /// From [`Loader::tags`].
    own_tags: Vec<Tags>,
    /// From before the load, for each [`StoreRole`].
    tokens: [TagTokens; 2],
    /// Why each key was left out of the load, if any may have been.
    failures: Vec<Option<Error>>,
    /// In microseconds.
    began: u64,
}

impl<'a> Leases<'a> {
    pub(super) fn new(cache: &'a Cache, options: &'a LoadOptions, open: OpenLeases) -> Self {
        let (policy, began) = (cache.policy.with(options), os::monotonic_micros());
        Self {
            cache,
            options,
            policy,
            renewal: None,
            open,
            own_tags: Vec::new(),
            tokens: Default::default(),
            failures: Vec::new(),
            began,
        }
    }

    /// Runs the loader for the leased keys, which it knows by `indices`, with the leases registered as its own.
    pub fn load(&mut self, loader: &mut (impl Loader + ?Sized), indices: &[usize]) -> Result<Vec<Loaded>> {
        self.load_with(loader, indices, |_, loader| loader.load(indices))
    }

    /// The same for a load that nobody waits for. It spares the database the keys that cannot be stored,
    /// as the server of one of their tags has failed.
    pub fn load_storable(&mut self, loader: &mut impl Loader, indices: &[usize]) -> Result<Vec<Loaded>> {
        self.load_with(loader, indices, |leases, loader| {
            let failures: Vec<_> = (0..indices.len()).map(|at| leases.tag_failure(at)).collect();
            let storable = indices.iter().zip(&failures).filter(|(_, failure)| failure.is_none());
            let storable: Vec<usize> = storable.map(|(index, _)| *index).collect();
            let mut loaded =
                if storable.is_empty() { Vec::new() } else { loader.load(&storable)? }.into_iter();
            let next = |failure: &Option<Error>| failure.is_none().then(|| loaded.next()).flatten();
            let loaded = failures.iter().map(next).map(Option::unwrap_or_default).collect();
            leases.failures = failures;
            Ok(loaded)
        })
    }

    #[inline(always)]
    fn load_with<L: Loader + ?Sized>(
        &mut self,
        loader: &mut L,
        indices: &[usize],
        load: impl FnOnce(&mut Self, &mut L) -> Result<Vec<Loaded>>,
    ) -> Result<Vec<Loaded>> {
        let metrics = &self.cache.levels.metrics;
        metrics.count(Counter::Loads, 1);
        let loaded = self.open.set.register(loader.context()).and_then(|()| {
            // The closure that gives the tags may be slow too.
            self.renewal = renew::start(&self.open.set, &self.policy, KeptTokens::default)?;
            self.own_tags = loader.tags(indices)?;
            let tags = self.read_tokens();
            let kept = || KeptTokens { tags: self.cache.tag_keys(&tags), life: self.token_life() };
            self.renewal = renew::start(&self.open.set, &self.policy, kept)?;
            load(self, loader)
        });
        let first = self.open.set.leases.first().map_or(&[][..], |lease| lease.key.name());
        metrics.time_load(first, os::monotonic_micros() - self.began);
        self.open.set.unregister();
        loaded.inspect_err(|_| metrics.count(Counter::LoadErrors, 1))
    }

    /// Starts the load: a tag that is invalidated from now on makes the commit fail. Returns the tags.
    pub fn read_tokens(&mut self) -> Tags {
        let set = &self.open.set;
        let tags = (0..set.leases.len()).flat_map(|index| self.tags_of(index));
        let tags = tags::distinct(tags.chain(&self.options.tags).cloned());
        for role in StoreRole::BOTH {
            if !tags.is_empty() && set.in_store(role).next().is_some() {
                self.tokens[role as usize] =
                    TagTokens::before_load(self.cache, role, &tags, self.token_life());
            }
        }
        self.began = os::monotonic_micros();
        tags
    }

    /// The tags of one lease's key that are known before its load, but for those of the options.
    fn tags_of(&self, index: usize) -> &[Vec<u8>] {
        match self.own_tags.get(index) {
            Some(own) if !own.is_empty() => own,
            _ if self.options.tags.is_empty() => &self.open.set.leases[index].old_tags,
            _ => &[],
        }
    }

    fn tag_failure(&self, index: usize) -> Option<Error> {
        self.tokens[StoreRole::Main as usize].failure(self.tags_of(index).iter().chain(&self.options.tags))
    }

    fn token_life(&self) -> Millis {
        self.policy.longest_life(self.ttl()).saturating_add(self.policy.lease_time())
    }

    fn ttl(&self) -> Millis {
        self.options.ttl.unwrap_or(self.policy.ttl)
    }

    /// Makes an entry of what was loaded for each lease, in order.
    pub fn prepare(mut self, mut loaded: Vec<Loaded>) -> Commit {
        let mut own_tags = mem::take(&mut self.own_tags).into_iter();
        for (loaded, lease) in loaded.iter_mut().zip(&self.open.set.leases) {
            loaded
                .tags
                .extend(own_tags.next().into_iter().flatten().chain(self.options.tags.iter().cloned()));
            // Otherwise a reload by code that knows nothing of the tags would put the entry beyond their reach.
            if loaded.tags.is_empty() {
                loaded.tags.clone_from(&lease.old_tags);
            }
            loaded.tags = tags::distinct(mem::take(&mut loaded.tags));
        }
        let failures = self.failures.iter().map(|it| it.clone().map_or(Outcome::Skipped, Outcome::Failed));
        let mut outcomes: Vec<_> = failures.collect();
        outcomes.resize(loaded.len(), Outcome::Skipped);
        let load_time = os::monotonic_micros() - self.began;
        let entries = StoreRole::BOTH.map(|role| self.entries(role, &loaded, &mut outcomes));
        Commit { leases: self.open, entries, outcomes, load_time, marks: None }
    }

    /// A key that has an old entry is then paused: callers that accept that entry do not load for `pause`.
    pub fn release(self, pause: Millis) {
        drop(self.renewal);
        self.open.settle(pause, |_| true);
    }

    /// The entries for the leases in one store. A value with an invalidated or unread tag has none, and
    /// its outcome is set here.
    fn entries(&self, role: StoreRole, loaded: &[Loaded], outcomes: &mut [Outcome]) -> Vec<NewEntry> {
        let (load_time, written) = ((os::monotonic_micros() - self.began).div_ceil(1000), clock::unix_now());
        let lifetime = |lease: &Lease, loaded: &Loaded| {
            let lifetime = self.policy.for_load(&LoadFacts {
                ttl: self.ttl(),
                exact_ttl: loaded.exact_ttl,
                is_null: payload::is_null(&loaded.payload),
                is_hot: self.cache.is_hot(&lease.key),
                load_time,
                stated_load_time: loaded.stated_load_time,
                written,
            })?;
            let limit = lease.max_life.map(|limit| limit.saturating_sub(load_time).max(LEAST_FALLBACK_LIFE));
            Some(limit.map_or(lifetime, |limit| lifetime.for_fallback_store(limit)))
        };
        let set = &self.open.set;
        let storable = set.in_store(role).filter(|(index, _)| !loaded[*index].payload.is_empty());
        let storable: Vec<_> =
            storable.map(|(index, lease)| (index, lifetime(lease, &loaded[index]))).collect();

        let kept = storable.iter().filter_map(|&(index, lifetime)| Some((&loaded[index], lifetime?.life)));
        let tagged = kept.filter(|(loaded, _)| !loaded.tags.is_empty());
        let tags = tagged.clone().flat_map(|(loaded, _)| loaded.tags.iter().map(Vec::as_slice)).collect();
        let life = tagged.map(|(_, life)| life).max().unwrap_or(0);
        let tokens = self.tokens[role as usize].after_load(self.cache, role, tags, life, self.began);

        let new_entry = |(index, lifetime): (usize, Option<Lifetime>)| {
            let Loaded { payload, tags, .. } = &loaded[index];
            match (lifetime, tokens.of(tags)) {
                // A null that is not remembered: the row is gone, so its old value must go too.
                (None, _) => Some(NewEntry { index, entry: Vec::new(), life: 0, gain: None }),
                (Some(Lifetime { life, timing }), Ok(Some(tags))) => {
                    let lease = &set.leases[index];
                    self.cache.levels.metrics.weigh_value(lease.key.name(), payload.len());
                    let had = lease.old_fresh_left as f64 / timing.fresh_until(life) as f64;
                    // A release that knows no marks would count a marked integer up from zero.
                    let may_mark = !payload::is_null(payload) && payload::read_int(payload).is_none();
                    let gain = may_mark.then_some(1.0 - had.min(1.0));
                    Some(NewEntry { index, entry: entry::encode(&timing, &tags, payload), life, gain })
                }
                (Some(_), tokens) => {
                    outcomes[index] = tokens.map_or_else(Outcome::Failed, |_| Outcome::Refused);
                    None
                }
            }
        };
        storable.into_iter().filter_map(new_entry).collect()
    }
}
