//! Tags as version tokens. An entry carries the tokens that its tags had before its load began,
//! and is void once any has changed or gone. A token is an entry itself, read through the levels.

use std::collections::HashMap;

use super::entry::{self, Token};
use super::read::Lookup;
use super::store::{Each, Store, TagState};
use super::{Cache, Found, Key, Level, check_name, payload};
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::shm::Priority;

pub const MOST_TAGS: usize = 10_000;
/// Between the prefix and a tag's name. No key that people write starts with a NUL.
const TAG_SPACE: &[u8] = b"\0tag:";

impl Cache {
    pub fn check_tags(&self, tags: &[Vec<u8>]) -> Result<()> {
        if self.levels.is_bare && !tags.is_empty() {
            return Err(super::cannot_carry("tags"));
        }
        if tags.len() > MOST_TAGS {
            return Err(Error::Invalid(format!("An entry can have at most {MOST_TAGS} tags")));
        }
        tags.iter().try_for_each(|tag| check_name("tag", tag))
    }

    pub fn invalidate_tags(&self, tags: &[Vec<u8>]) -> Result<bool> {
        tags.chunks(MOST_TAGS).try_for_each(|tags| self.check_tags(tags))?;
        let keys: Vec<Key> = tags.iter().map(|tag| self.tag_key(tag)).collect();
        let keys: Vec<&Key> = keys.iter().collect();
        let mut results = self.levels.store().replace_tokens(&keys);
        // A full Redis still deletes, and a missing token invalidates its entries too.
        if results.iter().any(|result| matches!(result, Err(Error::Refused(_)))) {
            results = self.levels.store().delete(&keys);
        }
        self.settle_writes(&keys, results)
    }

    pub(super) fn tag_key(&self, name: &[u8]) -> Key {
        Key::new(&[&self.levels.prefix, TAG_SPACE].concat(), name, Priority::Normal, self.is_local)
    }

    /// The tags' present tokens, made to last at least `life`.
    pub(super) fn tokens(&self, store: &dyn Store, tags: &[&[u8]], life: Millis) -> Each<TagState> {
        if tags.is_empty() {
            return Vec::new();
        }
        let keys: Vec<Key> = tags.iter().map(|tag| self.tag_key(tag)).collect();
        store.tokens(&keys.iter().collect::<Vec<_>>(), life)
    }

    pub(super) fn drop_voided(&self, lookups: &mut [Lookup]) -> Result<()> {
        let is_tagged = |lookup: &&mut Lookup| matches!(lookup, Lookup::Found(found) if found.has_tags());
        let mut tagged: Vec<&mut Lookup> = lookups.iter_mut().filter(is_tagged).collect();
        if tagged.is_empty() {
            return Ok(());
        }
        let entries = tagged.iter_mut().filter_map(|lookup| match lookup {
            Lookup::Found(found) => Some(found),
            _ => None,
        });
        let verdicts = self.check_tokens(entries.collect())?;
        for (lookup, _) in tagged.into_iter().zip(verdicts).filter(|(_, is_valid)| !is_valid) {
            *lookup = Lookup::Absent;
        }
        Ok(())
    }

    /// Whether each entry's tags are unchanged. Its validator comes to depend on them.
    pub(super) fn check_tokens(&self, mut entries: Vec<&mut Found>) -> Result<Vec<bool>> {
        if !entries.iter().any(|found| found.has_tags()) {
            return Ok(vec![true; entries.len()]);
        }
        let now = clock::now();
        let mut current: HashMap<Vec<u8>, Option<Found>> = HashMap::new();
        let mut doubted = Vec::new();
        for (name, token) in entries.iter().flat_map(|found| found.tags()) {
            let known = current.entry(name.to_vec());
            let known = known.or_insert_with(|| self.levels.local(&self.tag_key(name), now));
            // Our copy of the token may be the outdated one, so only Redis can void an entry.
            if token_of(known) != Some(token) {
                doubted.push(name);
            }
        }
        doubted.sort_unstable();
        doubted.dedup();
        if !doubted.is_empty() {
            let keys: Vec<Key> = doubted.iter().map(|name| self.tag_key(name)).collect();
            let mut names = doubted.iter();
            self.levels.fetch(&keys.iter().collect::<Vec<_>>(), false, |token| {
                current.insert(names.next().expect("one for each").to_vec(), token);
            })?;
        }
        let check = |found: &mut &mut Found| {
            let validator = found.validator.take();
            let validators = found.tags().map(|(name, _)| current[name].as_ref()?.validator.as_ref());
            found.validator = validator.and_then(|validator| validator.joined(validators));
            found.tags().all(|(name, token)| {
                token_of(&current[name]) == Some(token)
                    || (found.level == Level::StandIn && self.holds_in_outage(name, token, &current[name]))
            })
        };
        Ok(entries.iter_mut().map(check).collect())
    }

    /// A tag can have two tokens on this host: the stand-in's, and the last one known of Redis.
    /// An invalidation here removes both. `fetched` is what asking Redis came to.
    #[cold]
    fn holds_in_outage(&self, name: &[u8], token: Token, fetched: &Option<Found>) -> bool {
        let key = self.tag_key(name);
        let is_unanswered = fetched.as_ref().is_some_and(|fetched| fetched.level == Level::StandIn);
        token_of(&self.levels.read_stand_in(&key)) == Some(token)
            || (is_unanswered && token_of(&self.levels.read_last_known(&key)) == Some(token))
    }
}

fn token_of(found: &Option<Found>) -> Option<Token> {
    payload::read_token(found.as_ref()?.payload()).map(|(token, _)| token)
}

/// The tokens to store with the values of one load.
#[derive(Default)]
pub(super) struct Captured(HashMap<Vec<u8>, Token>);

impl Captured {
    /// Before the load, for the tags that are known by then. A failure shows in [`Self::confirm`].
    pub fn before(cache: &Cache, store: &dyn Store, tags: &[Vec<u8>], life: Millis) -> Self {
        let names: Vec<&[u8]> = tags.iter().map(Vec::as_slice).collect();
        let token =
            |state: Result<TagState>| state.map_or_else(|_| entry::random_token(), |state| state.token);
        Self(tags.iter().cloned().zip(cache.tokens(store, &names, life).into_iter().map(token)).collect())
    }

    /// After the load, which began at `began` microseconds: keeps only the tags that nobody has
    /// invalidated since. For one that the loader named, the time of its last invalidation tells.
    pub fn confirm(
        self,
        cache: &Cache,
        store: &dyn Store,
        mut tags: Vec<&[u8]>,
        life: Millis,
        began: u64,
    ) -> Self {
        /// A slow reply makes a load look longer than it was, so a doubt is worth asking again.
        const ATTEMPTS: usize = 3;
        let mut confirmed = HashMap::new();
        tags.sort_unstable();
        tags.dedup();
        for _ in 0..ATTEMPTS {
            let states = cache.tokens(store, &tags, life);
            let elapsed = crate::os::monotonic_micros() - began;
            let is_remembered = elapsed / 1000 < super::store::TOMBSTONE_LIFE;
            let mut doubted = Vec::new();
            for (name, state) in tags.into_iter().zip(states) {
                let Ok(TagState { token, quiet_for }) = state else { continue };
                match self.0.get(name) {
                    Some(before) if *before != token => {}
                    None if quiet_for <= elapsed || !is_remembered => doubted.push(name),
                    _ => drop(confirmed.insert(name.to_vec(), token)),
                }
            }
            tags = doubted;
        }
        Self(confirmed)
    }

    /// `None` if any of them has been invalidated.
    pub fn of<'a>(&self, tags: &'a [Vec<u8>]) -> Option<Vec<(&'a [u8], Token)>> {
        tags.iter().map(|name| Some((&name[..], *self.0.get(name)?))).collect()
    }
}
