//! Export and import of entries, for snapshots, coverage checks and sizes. They go straight to the main
//! store, so no tracker or counter sees them.

use super::entry::{self, Header, Token};
use super::levels::StoreRole;
use super::store::{Condition, Write, Written};
use super::{Cache, Hit, Key, payload, tags};
use crate::clock::{self, Millis};
use crate::error::Result;

/// The start of the keys of locks, stock and the like, which a short prefix would match too.
const OWN_KEYS: &[u8] = b"preheat-";

/// An entry on its way back into the store.
pub struct Import {
    pub key: Key,
    pub entry: Vec<u8>,
    pub life: Millis,
}

/// What became of the imported entries.
#[derive(Default)]
pub struct ImportCounts {
    pub stored: u64,
    /// The key holds something already, or is being loaded.
    pub kept: u64,
    pub expired: u64,
    /// A tag has been invalidated, or nothing shows that it has not.
    pub invalidated: u64,
}

/// What one entry takes in the store, without the store's own overhead.
pub struct EntryLength {
    pub key: usize,
    pub entry: usize,
    /// Where its tags' tokens are.
    pub tag_keys: Vec<Vec<u8>>,
}

impl Cache {
    /// Visits every key under the prefix, some perhaps twice. Not all of them hold entries.
    pub fn scan(&self, mut visit: impl FnMut(Key) -> Result<()>) -> Result<()> {
        let prefix = &self.levels.prefix;
        self.levels.scan(prefix, |full| match self.key(&full[prefix.len()..]) {
            Ok(key) if prefix.starts_with(OWN_KEYS) || !full.starts_with(OWN_KEYS) => visit(key),
            _ => Ok(()),
        })
    }

    /// Each key's entry, fresh or stale, unless a tag was invalidated. A failure of the store is an error.
    pub fn export(&self, keys: &[&Key]) -> Result<Vec<Option<Hit>>> {
        let entries = self.read_store(keys)?;
        let tokens = self.stored_tokens_of(entries.iter().flatten());
        let if_valid = |hit: Option<Hit>| match hit {
            Some(hit) if is_value(hit.payload()) && !tokens.invalidate(&hit)? => Ok(Some(hit)),
            _ => Ok(None),
        };
        entries.into_iter().map(if_valid).collect()
    }

    /// Whether each key is fresh in the store for longer than `min_fresh`.
    pub fn are_fresh(&self, keys: &[&Key], min_fresh: Millis) -> Result<Vec<bool>> {
        let (entries, now) = (self.export(keys)?, clock::now());
        let is_fresh = |hit: Hit| hit.fresh_left(now) > min_fresh.min(clock::LONGEST);
        Ok(entries.into_iter().map(|hit| hit.is_some_and(is_fresh)).collect())
    }

    /// How many of the keys a read would answer without a load.
    pub fn count_covered(&self, keys: &[&Key]) -> Result<usize> {
        let are_fresh = self.are_fresh(keys, 0)?;
        Ok(keys.iter().zip(are_fresh).filter(|(key, is_fresh)| *is_fresh || self.is_ruled_out(key)).count())
    }

    /// One for each key that has an entry.
    pub fn measure(&self, keys: &[&Key]) -> Result<Vec<EntryLength>> {
        let length = |(key, hit): (&&Key, Option<Hit>)| {
            let hit = hit?;
            let tags: Vec<_> = hit.tags().map(|(name, _)| name).collect();
            let tag_keys =
                self.with_tag_keys(&tags, |keys| keys.iter().map(|key| key.full.to_vec()).collect());
            Some(EntryLength { key: key.full.len(), entry: hit.entry().len(), tag_keys })
        };
        Ok(keys.iter().zip(self.read_store(keys)?).filter_map(length).collect())
    }

    /// Stores each entry whose key holds nothing, and whose tags still have its tokens.
    ///
    /// A tag that the store has lost may have been invalidated. `trusts_tags` assumes that it was not.
    pub fn import(&self, imports: &[Import], trusts_tags: bool, counts: &mut ImportCounts) -> Result<()> {
        let parsed = imports.iter().filter_map(|import| Some((import, Header::parse(&import.entry)?)));
        let tagged = parsed.clone().filter(|(_, header)| header.has_tags());
        let life = tagged.clone().map(|(import, _)| import.life).max().unwrap_or(0);
        let names = tagged.flat_map(|(import, header)| header.tags(&import.entry)).map(|(name, _)| name);
        let names = tags::distinct(names);
        if trusts_tags {
            self.tokens(StoreRole::Main, &names, life).into_iter().try_for_each(|state| state.map(drop))?;
        }
        let tokens = self.stored_tokens(&names).complete()?;
        let current = |(name, token): (_, Token)| {
            let &(current, invalidated_at): &(Token, u64) = tokens.get(name)?;
            (current == token || (trusts_tags && invalidated_at == 0)).then_some((name, current))
        };
        let (mut writes, mut existing) = (Vec::new(), Vec::new());
        for (Import { key, entry, life }, header) in parsed {
            let Some(tags) = header.tags(entry).map(current).collect::<Option<Vec<_>>>() else { continue };
            let payload = &entry[header.length..];
            existing.extend((!payload::is_null(payload)).then_some(key));
            writes.push(Write { key, entry: entry::encode(&header.timing, &tags, payload), life: *life });
        }
        self.add_to_filter(&existing)?;
        let results = self.levels.main_store().write(&writes, Condition::Empty);
        let written =
            writes.iter().zip(&results).filter(|(_, result)| !matches!(result, Ok(Written::Refused)));
        self.levels.invalidate_local(&written.map(|(write, _)| write.key).collect::<Vec<_>>());
        counts.invalidated += (imports.len() - writes.len()) as u64;
        for result in results {
            if result?.is_done() { counts.stored += 1 } else { counts.kept += 1 }
        }
        Ok(())
    }

    fn read_store(&self, keys: &[&Key]) -> Result<Vec<Option<Hit>>> {
        self.levels.read_main(keys).into_iter().collect()
    }
}

/// False for a tag's token, and for what the json codec reads from a key that holds no JSON.
fn is_value(payload: &[u8]) -> bool {
    match payload {
        [payload::JSON, text @ ..] => serde_json::from_slice::<serde_core::de::IgnoredAny>(text).is_ok(),
        _ => payload::read_token(payload).is_none(),
    }
}
