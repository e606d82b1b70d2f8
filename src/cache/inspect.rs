//! A look at one key that counts nothing, fills no cache and does not affect eviction.

use super::entry::{self, LeaseMark};
use super::hit::Source;
use super::levels::Remote;
use super::store::{Peeked, RawEntry, Store};
use super::{Cache, Hit, Key, payload};
use crate::clock::Millis;
use crate::error::Result;

#[derive(Default)]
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
    pub entry: Option<Hit>,
    /// Of the entry's value, as it is stored.
    pub value_size: usize,
    /// The entry's tags, each with whether it has been invalidated since the entry was loaded.
    pub tags: Vec<(Vec<u8>, bool)>,
    /// With the time by the store's clock.
    pub lease: Option<(LeaseMark, Millis)>,
}

impl Cache {
    pub fn inspect(&self, key: &Key, now: Millis) -> Result<Inspection> {
        let Peeked { entry, value_size, lease, exists } = match &self.levels.remote {
            Some(remote) => remote.store.peek(key, now)?,
            None => self.levels.shared.peek(key, now),
        };
        let entry = entry.and_then(|raw| Hit::parse(raw, Source::Remote, None));
        let tags = entry.as_ref().map_or(Ok(Vec::new()), |hit| self.inspect_tags(hit, now))?;
        let (redis_key, has_entry) = (key.full.to_vec(), entry.is_some());
        let found = Inspection { redis_key, entry, value_size, tags, lease, ..Inspection::default() };
        let Some(Remote { store, near_cache, .. }) = &self.levels.remote else {
            return Ok(Inspection { is_shared: has_entry, ..found });
        };
        Ok(Inspection {
            node: store.client.known_node_for(&key.full).map(|node| node.to_string()),
            is_shared: near_cache.contains(key, now),
            is_remote: has_entry,
            is_foreign: exists && !has_entry && lease.is_none(),
            awaits_replay: near_cache.watch.awaits_replay(&key.full),
            ..found
        })
    }

    fn inspect_tags(&self, hit: &Hit, now: Millis) -> Result<Vec<(Vec<u8>, bool)>> {
        let names: Vec<&[u8]> = hit.tags().map(|(name, _)| name).collect();
        let tokens = self.with_tag_keys(&names, |keys| match &self.levels.remote {
            Some(remote) => remote.store.read(keys, false),
            None => keys.iter().map(|key| Ok(self.levels.shared.peek(key, now).entry)).collect(),
        });
        let token_in =
            |raw: RawEntry| payload::read_token(entry::payload(raw.bytes())).map(|(token, _)| token);
        let tags = hit.tags().zip(tokens);
        tags.map(|((name, token), raw)| Ok((name.to_vec(), raw?.and_then(token_in) != Some(token)))).collect()
    }
}
