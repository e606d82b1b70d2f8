//! A look at one key that counts nothing, fills no cache and does not affect eviction.

use super::entry::{self, LeaseMark};
use super::hit::Level;
use super::levels::Remote;
use super::store::{RawEntry, Store};
use super::{Cache, Hit, Key, payload};
use crate::clock::{self, Millis};
use crate::error::Result;

#[derive(Debug, Clone, Default)]
pub struct Inspection {
    pub redis_key: Vec<u8>,
    /// The Redis server that the key belongs to.
    pub node: Option<String>,
    pub is_shared: bool,
    pub is_remote: bool,
    /// Redis holds something under the key that this cache cannot read.
    pub is_foreign: bool,
    /// This host failed to write the key, and will delete it.
    pub awaits_replay: bool,
    pub entry: Option<EntryFacts>,
    pub lease: Option<LeaseFacts>,
}

#[derive(Debug, Clone)]
pub struct EntryFacts {
    /// Of the value as it is stored.
    pub bytes: usize,
    pub is_null: bool,
    /// A json value in Redis does not say when it was written.
    pub age: Option<Millis>,
    /// Zero once it is stale.
    pub fresh_left: Millis,
    pub life_left: Millis,
    /// Each with whether it is unchanged since the entry was loaded.
    pub tags: Vec<(Vec<u8>, bool)>,
}

#[derive(Debug, Clone, Copy)]
pub struct LeaseFacts {
    /// Nobody is loading: the last load failed, and the next is held off.
    pub is_pause: bool,
    /// Until another caller may take over.
    pub left: Millis,
}

impl Cache {
    pub fn inspect(&self, key: &Key) -> Result<Inspection> {
        let (levels, now) = (self.levels, clock::now());
        let peeked = match &levels.remote {
            Some(remote) => remote.store.peek(key, now)?,
            None => levels.shared.peek(key, now),
        };
        let hit = peeked.entry.and_then(|raw| Hit::parse(raw, Level::Remote, None));
        let entry = hit.map(|hit| self.entry_facts(&hit, peeked.value_size, now)).transpose()?;
        let lease = peeked.lease.map(|(mark, store_now)| LeaseFacts {
            is_pause: mark.owner == LeaseMark::NOBODY,
            left: mark.deadline.saturating_sub(store_now),
        });
        let (redis_key, has_entry) = (key.full.to_vec(), entry.is_some());
        let Some(Remote { store, near_cache, .. }) = &levels.remote else {
            return Ok(Inspection { redis_key, is_shared: has_entry, entry, lease, ..Inspection::default() });
        };
        Ok(Inspection {
            redis_key,
            node: store.client.known_node_for(&key.full).map(|node| node.to_string()),
            is_shared: near_cache.contains(key, now),
            is_remote: has_entry,
            is_foreign: peeked.exists && !has_entry && lease.is_none(),
            awaits_replay: near_cache.watch.awaits_replay(&key.full),
            entry,
            lease,
        })
    }

    fn entry_facts(&self, hit: &Hit, bytes: usize, now: Millis) -> Result<EntryFacts> {
        let names: Vec<&[u8]> = hit.tags().map(|(name, _)| name).collect();
        let tokens = self.with_tag_keys(&names, |keys| match &self.levels.remote {
            Some(remote) => remote.store.read(keys, false),
            None => keys.iter().map(|key| Ok(self.levels.shared.peek(key, now).entry)).collect(),
        });
        let token_in =
            |raw: RawEntry| payload::read_token(entry::payload(raw.bytes())).map(|(token, _)| token);
        let tags = hit.tags().zip(tokens);
        let tags =
            tags.map(|((name, token), raw)| Ok((name.to_vec(), raw?.and_then(token_in) == Some(token))));
        let written = hit.timing().written;
        Ok(EntryFacts {
            bytes,
            is_null: payload::is_null(hit.payload()),
            age: (written != 0).then(|| clock::unix_now().saturating_sub(written)),
            fresh_left: hit.fresh_left(now),
            life_left: entry::time_left(hit.expires(), now),
            tags: tags.collect::<Result<_>>()?,
        })
    }
}
