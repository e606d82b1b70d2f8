//! This host's copies of Redis entries, in shared memory. The listener keeps them true.

use super::Key;
use super::found::Validator;
use super::store::Stored;
use crate::clock::{self, Millis};
use crate::coherence::{FillPermit, Watch};
use crate::shm::{self, Changes, Meta, Table};

/// Starts a copy that ends before its original. The original's deadline follows, then the entry.
const CUT_SHORT: u8 = 0;

pub struct Mirror {
    table: &'static Table,
    pub watch: &'static Watch,
}

/// Permission to keep what Redis is about to answer, unless the key changes first.
pub struct Permit {
    permit: FillPermit,
    changes: Changes,
    asked: Millis,
}

impl Mirror {
    pub fn new(table: &'static Table, watch: &'static Watch) -> Self {
        Self { table, watch }
    }

    #[inline]
    pub fn table_key<'a>(&self, key: &'a Key) -> shm::Key<'a> {
        shm::Key::new(self.watch.space(), &key.full)
    }

    #[inline]
    pub fn read(&self, key: &Key, now: Millis) -> Option<(Stored, Validator)> {
        let epoch = self.watch.current_epoch(now)?;
        self.read_any(key, now).filter(|(_, validator)| validator.epoch == epoch)
    }

    /// The last copy known to be true, for when Redis has proved unreachable.
    pub fn read_in_outage(&self, key: &Key, now: Millis) -> Option<Stored> {
        let (stored, validator) = self.read_any(key, now)?;
        self.watch.serves_in_outage(validator.epoch, now).then_some(stored)
    }

    #[inline]
    fn read_any(&self, key: &Key, now: Millis) -> Option<(Stored, Validator)> {
        let (mut stored, meta, version_stamp) = Stored::read(self.table, &self.table_key(key), now)?;
        if let [CUT_SHORT, rest @ ..] = stored.entry() {
            let (&expires, entry) = rest.split_first_chunk()?;
            stored.narrow(entry.len(), Millis::from_le_bytes(expires));
        }
        Some((stored, Validator::new(version_stamp, meta.epoch, meta.expires)))
    }

    pub fn permits(&self, keys: &[&Key]) -> Vec<Option<Permit>> {
        let asked = keys.iter().any(|key| key.is_local).then(|| (clock::now(), self.watch.permit()));
        let Some((asked, Some(permit))) = asked else {
            return Vec::new();
        };
        let permit = |key| Permit { permit, changes: self.table.changes(&self.table_key(key)), asked };
        keys.iter().map(|key| key.is_local.then(|| permit(key))).collect()
    }

    pub fn keep(&self, key: &Key, permit: &Permit, stored: &Stored) -> Option<Validator> {
        if !self.watch.hears(permit.permit, &key.full) {
            return None;
        }
        let expires = stored.expires.min(permit.asked.saturating_add(permit.permit.life_cap));
        let cut_short = (expires < stored.expires)
            .then(|| [&[CUT_SHORT][..], &stored.expires.to_le_bytes(), stored.entry()].concat());
        let bytes = cut_short.as_deref().unwrap_or(stored.entry());
        let meta = Meta { expires, epoch: permit.permit.epoch, priority: key.priority };
        let version_stamp =
            self.table.fill(&self.table_key(key), permit.changes, bytes, meta, permit.asked).ok()??;
        Some(Validator::new(version_stamp, meta.epoch, expires))
    }

    /// After a write to Redis, whether or not it got there.
    pub fn invalidate(&self, keys: &[&Key]) {
        for key in keys {
            let _ = self.table.invalidate(&self.table_key(key));
        }
        self.watch.announce(&keys.iter().map(|key| &key.full[..]).collect::<Vec<_>>());
    }

    pub fn invalidate_prefix(&self, prefix: &[u8]) {
        let _ = self.table.invalidate_prefix(self.watch.space(), prefix);
    }
}
