//! Tags as version tokens. An entry carries the tokens that its tags had before its load began, and is
//! invalidated once any has changed or gone. A token is an entry itself, read through the levels.

use std::collections::HashMap;

use super::entry::Token;
use super::hit::Source;
use super::levels::StoreRole;
use super::store::{Each, TOMBSTONE_LIFE, TagState, TokenAction};
use super::{Cache, Hit, Key, check_name, payload};
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::os;
use crate::shm::Priority;

pub const MOST_TAGS: usize = 10_000;
/// Between the prefix and a tag's name. No key that people write starts with a NUL.
const TAG_SPACE: &[u8] = b"\0tag:";

impl Cache {
    /// Checks the tags that a caller gave for one entry.
    pub fn check_tags(&self, tags: &[Vec<u8>]) -> Result<()> {
        if !tags.is_empty() {
            self.levels.codec.check_carries("tags")?;
        }
        if tags.len() > MOST_TAGS {
            return Err(Error::Invalid(format!("An entry can have at most {MOST_TAGS} tags")));
        }
        tags.iter().try_for_each(|tag| check_name("tag", tag))
    }

    fn tag_key(&self, name: &[u8]) -> Key {
        Key::new(&[&self.levels.prefix, TAG_SPACE].concat(), name, Priority::Normal, self.is_local)
    }

    /// The keys that hold the tags' tokens.
    pub(super) fn tag_keys(&self, tags: &[impl AsRef<[u8]>]) -> Vec<Key> {
        tags.iter().map(|tag| self.tag_key(tag.as_ref())).collect()
    }

    pub(super) fn with_tag_keys<R>(&self, tags: &[impl AsRef<[u8]>], work: impl FnOnce(&[&Key]) -> R) -> R {
        work(&self.tag_keys(tags).iter().collect::<Vec<_>>())
    }

    /// The tags' current tokens, made to last at least `life`.
    pub(super) fn tokens(&self, role: StoreRole, tags: &[impl AsRef<[u8]>], life: Millis) -> Each<TagState> {
        if tags.is_empty() {
            return Vec::new();
        }
        self.with_tag_keys(tags, |keys| self.levels.store(role).tokens(keys, TokenAction::Keep(life)))
    }

    pub(super) fn stored_tokens(&self, names: &[&[u8]]) -> StoredTokens {
        let replies = self.with_tag_keys(names, |keys| self.levels.read_main(keys));
        let token =
            |reply: Result<Option<Hit>>| Ok(reply?.and_then(|hit| payload::read_token(hit.payload())));
        StoredTokens(names.iter().map(|name| name.to_vec()).zip(replies.into_iter().map(token)).collect())
    }

    pub(super) fn stored_tokens_of<'a>(&self, hits: impl IntoIterator<Item = &'a Hit>) -> StoredTokens {
        self.stored_tokens(&distinct(hits.into_iter().flat_map(Hit::tags).map(|(name, _)| name)))
    }

    /// For reads: the indices of the hits that have an invalidated tag. It also ties each hit's validator to its tags.
    pub(super) fn find_invalidated<'a>(
        &self,
        hits: impl IntoIterator<Item = (usize, &'a mut Hit)>,
    ) -> Result<Vec<usize>> {
        let mut hits: Vec<_> = hits.into_iter().filter(|(_, hit)| hit.has_tags()).collect();
        if hits.is_empty() {
            return Ok(Vec::new());
        }
        let now = clock::now();
        let mut current: HashMap<Vec<u8>, Option<Hit>> = HashMap::new();
        let mut mismatched = Vec::new();
        for (name, token) in hits.iter().flat_map(|(_, hit)| hit.tags()) {
            let known = current.entry(name.to_vec());
            let known = known.or_insert_with(|| self.levels.read_local(&self.tag_key(name), now));
            // Our copy of the token may be the outdated one, so only the main store can invalidate an entry.
            if token_of(known) != Some(token) {
                mismatched.push(name);
            }
        }
        let mismatched = distinct(mismatched);
        let mut names = mismatched.iter();
        let failure = self.with_tag_keys(&mismatched, |keys| {
            self.levels.fetch(keys, false, |token| {
                current.insert(names.next().expect("one for each").to_vec(), token);
            })
        })?;
        self.report(failure)?;
        hits.retain_mut(|(_, hit)| {
            let validator = hit.validator.take();
            let validators = hit.tags().map(|(name, _)| current[name].as_ref()?.validator.as_ref());
            hit.validator = validator.and_then(|validator| validator.with_tags(validators));
            let has_unconfirmed_tag = hit.tags().any(|(name, _)| is_from_outage(&current[name]));
            hit.has_unconfirmed_tag = has_unconfirmed_tag;
            !hit.tags().all(|(name, token)| {
                token_of(&current[name]) == Some(token)
                    || (hit.is_outage_serve() && self.matches_in_outage(name, token, &current[name]))
            })
        });
        Ok(hits.into_iter().map(|(index, _)| index).collect())
    }

    /// A tag can have two tokens on this host: the fallback store's, and the last one known of Redis.
    /// An invalidation here removes both. `fetched` is the result of asking Redis for it.
    #[cold]
    fn matches_in_outage(&self, name: &[u8], token: Token, fetched: &Option<Hit>) -> bool {
        let key = self.tag_key(name);
        token_of(&self.levels.read_fallback(&key)) == Some(token)
            || (is_from_outage(fetched) && token_of(&self.levels.read_last_known(&key)) == Some(token))
    }
}

fn token_of(hit: &Option<Hit>) -> Option<Token> {
    payload::read_token(hit.as_ref()?.payload()).map(|(token, _)| token)
}

fn is_from_outage(hit: &Option<Hit>) -> bool {
    hit.as_ref().is_some_and(|hit| hit.source == Source::Outage)
}

/// The tags in order, each once.
pub fn distinct<T: Ord>(tags: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut tags = Vec::from_iter(tags);
    tags.sort_unstable();
    tags.dedup();
    tags
}

/// What the main store says of some tags: each one's token, and when it was invalidated, or zero for never.
///
/// Writes and warming go by these. This host's copies may lag, and a token that cannot be read is not a
/// missing one: taking it for that would restart a counter.
pub(super) struct StoredTokens(HashMap<Vec<u8>, Result<Option<(Token, u64)>>>);

impl StoredTokens {
    /// An error if that depends on a tag which could not be read.
    pub fn invalidate(&self, hit: &Hit) -> Result<bool> {
        let mut answer = Ok(false);
        for (name, token) in hit.tags() {
            match &self.0[name] {
                Ok(Some((stored, _))) if *stored == token => {}
                Ok(_) => return Ok(true),
                Err(failure) => answer = Err(failure.clone()),
            }
        }
        answer
    }

    /// The tags that have a token, if all could be read.
    pub fn complete(self) -> Result<HashMap<Vec<u8>, (Token, u64)>> {
        self.0.into_iter().filter_map(|(name, token)| Some(token.transpose()?.map(|it| (name, it)))).collect()
    }
}

/// The tokens to store with the values of one load, or why they could not be read.
#[derive(Default)]
pub(super) struct TagTokens(HashMap<Vec<u8>, Result<Token>>);

/// Each of an entry's tags with its token.
type EntryTags<'a> = Vec<(&'a [u8], Token)>;

impl TagTokens {
    /// For the tags that are known before the load.
    pub fn before_load(cache: &Cache, role: StoreRole, tags: &[Vec<u8>], life: Millis) -> Self {
        let token = |state: Result<TagState>| state.map(|state| state.token);
        Self(tags.iter().cloned().zip(cache.tokens(role, tags, life).into_iter().map(token)).collect())
    }

    /// Keeps only the tags that nobody has invalidated since the load began, at `began` microseconds.
    /// A tag that the loader added has no earlier token, so the time of its last invalidation decides.
    pub fn after_load(
        &self,
        cache: &Cache,
        role: StoreRole,
        tags: Vec<&[u8]>,
        life: Millis,
        began: u64,
    ) -> Self {
        /// A slow reply makes a load look longer than it was, so a close call is worth asking again.
        const ATTEMPTS: usize = 3;
        let (mut tags, mut unchanged) = (distinct(tags), HashMap::new());
        for _ in 0..ATTEMPTS {
            let states = cache.tokens(role, &tags, life);
            let elapsed = os::monotonic_micros() - began;
            let is_remembered = elapsed / 1000 < TOMBSTONE_LIFE;
            let mut uncertain = Vec::new();
            for (name, state) in tags.into_iter().zip(states) {
                let token = match (self.0.get(name).cloned().transpose(), state) {
                    (Err(failure), _) | (_, Err(failure)) => Err(failure),
                    (Ok(Some(before)), Ok(state)) if before != state.token => continue,
                    (Ok(None), Ok(state)) if state.since_invalidation <= elapsed || !is_remembered => {
                        uncertain.push(name);
                        continue;
                    }
                    (_, Ok(state)) => Ok(state.token),
                };
                unchanged.insert(name.to_vec(), token);
            }
            tags = uncertain;
        }
        Self(unchanged)
    }

    /// Why one of them could not be read.
    pub fn failure<'a>(&self, mut tags: impl Iterator<Item = &'a Vec<u8>>) -> Option<Error> {
        tags.find_map(|name| self.0.get(name)?.as_ref().err()).cloned()
    }

    /// `None` if any of them has been invalidated.
    pub fn of<'a>(&self, tags: &'a [Vec<u8>]) -> Result<Option<EntryTags<'a>>> {
        let token = |name: &'a Vec<u8>| self.0.get(name).cloned().map(|token| Ok((&name[..], token?)));
        tags.iter().map(|name| token(name).transpose()).collect()
    }
}
