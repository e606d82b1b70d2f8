//! The store over Redis for the `json` codec: values are bare, as other clients write them.
//!
//! They become entries on the way in and lose their header on the way out, so the rest of the cache
//! sees no difference. The lease is in a side key.

use super::redis::{RedisStore, begin_items, begun, claim_argument, each, span, sum};
use super::{Begun, Claim, Each, Incremented, Store, Stored, TagState, Terms, Verdict, Write};
use crate::cache::entry::{self, Timing, Token};
use crate::cache::{Key, payload};
use crate::clock::{self, FOREVER, Millis};
use crate::error::{Error, Result};
use crate::remote::{Client, Items, Replies, Reply, Script, script};

static BEGIN: Script = script!(Safe, "lua/entry.lua", "lua/bare_begin.lua");
static COMMIT: Script = script!(Safe, "lua/entry.lua", "lua/bare_commit.lua");
static ABORT: Script = script!(Safe, "lua/entry.lua", "lua/bare_abort.lua");
static WRITE: Script = script!(Safe, "lua/entry.lua", "lua/bare_write.lua");
static WRITE_ONCE: Script = script!(Never, "lua/entry.lua", "lua/bare_write.lua");
static RESTORE: Script = script!(Safe, "lua/entry.lua", "lua/bare_restore.lua");

const NULL: &[u8] = b"__NULL__";
const LEASE_SUFFIX: &[u8] = b":preheat-lease";

pub struct BareStore(RedisStore);

impl BareStore {
    pub const NULL: &[u8] = NULL;

    pub fn new(client: &'static Client) -> Self {
        Self(RedisStore::new(client))
    }

    pub fn lease_key(client: &Client, key: &Key) -> Vec<u8> {
        client.sibling(&key.full, LEASE_SUFFIX)
    }

    fn push(&self, items: &mut Items, key: &Key, arguments: &[&[u8]]) {
        items.push(&[&key.full, &Self::lease_key(self.0.client, key)], arguments);
    }

    fn run_writes<'a>(
        &self,
        script: &'static Script,
        action: &str,
        writes: impl IntoIterator<Item = (&'a Key, &'a [u8], Millis)>,
    ) -> Replies {
        let mut items = Items::new(script, &[action.as_bytes()]);
        for (key, text, life) in writes {
            self.push(&mut items, key, &[text, &span(life)]);
        }
        self.0.client.run_items(&items)
    }
}

impl Store for BareStore {
    fn read(&self, keys: &[&Key], with_deadline: bool) -> Each<Option<Stored>> {
        self.0.get(keys, with_deadline, |text, now| {
            (text.expires > now).then(|| Stored::new(entry_of(text.entry()), text.expires))
        })
    }

    fn begin(&self, claims: &[Claim], terms: &Terms) -> Each<Begun> {
        let mut items = begin_items(&BEGIN, terms);
        claims.iter().for_each(|claim| self.push(&mut items, claim.key, &[&claim_argument(claim)]));
        let now = clock::now();
        each(&self.0.client.run_items(&items), claims.len(), |reply| begun(reply, terms, now, entry_of))
    }

    fn commit(&self, writes: &[(Token, Write)]) -> Each<bool> {
        let mut items = Items::new(&COMMIT, &[]);
        for (generation, write) in writes {
            self.push(&mut items, write.key, &[generation, text_of(&write.entry), &span(write.life)]);
        }
        each(&self.0.client.run_items(&items), writes.len(), |reply| Ok(reply.int()? == 1))
    }

    fn abort(&self, leases: &[(Token, &Key)], owner: Token, _: Millis) -> Each<()> {
        let mut items = Items::new(&ABORT, &[&owner, b"0"]);
        leases.iter().for_each(|(generation, key)| self.push(&mut items, key, &[generation]));
        each(&self.0.client.run_items(&items), leases.len(), |_| Ok(()))
    }

    fn write(&self, writes: &[Write]) -> Each<()> {
        let texts = writes.iter().map(|write| (write.key, text_of(&write.entry), write.life));
        each(&self.run_writes(&WRITE, "set", texts), writes.len(), |_| Ok(()))
    }

    fn restore(&self, writes: &[Write]) -> Each<bool> {
        let mut items = Items::new(&RESTORE, &[]);
        for write in writes {
            self.push(&mut items, write.key, &[text_of(&write.entry), &span(write.life)]);
        }
        each(&self.0.client.run_items(&items), writes.len(), |reply| Ok(reply.int()? == 1))
    }

    fn add(&self, write: &Write, _: &[u8]) -> Result<Option<Stored>> {
        let replies = self.run_writes(&WRITE_ONCE, "add", [(write.key, text_of(&write.entry), write.life)]);
        Ok(matches!(replies.get(0)?, Reply::Int(0)).then(|| Stored::new(entry_of(b""), FOREVER)))
    }

    fn increment(&self, zero: &Write, by: i64, _: &Verdict) -> Result<Incremented> {
        let by = by.to_string();
        let replies = self.run_writes(&WRITE_ONCE, "increment", [(zero.key, by.as_bytes(), zero.life)]);
        sum(replies.get(0)?, zero.key)
    }

    fn extend(&self, _: &Key, _: &[u8], _: Millis) -> Result<()> {
        Err(cannot_carry("a life that is extended"))
    }

    fn delete(&self, keys: &[&Key]) -> Each<()> {
        let deletes = keys.iter().map(|key| (*key, &b""[..], FOREVER));
        each(&self.run_writes(&WRITE, "delete", deletes), keys.len(), |_| Ok(()))
    }

    fn clear(&self, prefix: &[u8]) -> Result<()> {
        self.0.clear(prefix)
    }

    fn tokens(&self, tags: &[&Key], _: Millis) -> Each<TagState> {
        tags.iter().map(|_| Err(cannot_carry("tags"))).collect()
    }

    fn replace_tokens(&self, tags: &[&Key]) -> Each<()> {
        tags.iter().map(|_| Err(cannot_carry("tags"))).collect()
    }
}

fn entry_of(text: &[u8]) -> Vec<u8> {
    let mut entry = entry::encode(&Timing::default(), &[], &[]);
    match text {
        NULL => entry.push(payload::NULL),
        _ => entry.extend([payload::JSON].iter().chain(text)),
    }
    entry
}

fn text_of(entry: &[u8]) -> &[u8] {
    match &entry[entry::fingerprint(entry).len()..] {
        [] => b"",
        [payload::NULL] => NULL,
        [_, text @ ..] => text,
    }
}

pub fn cannot_carry(what: &str) -> Error {
    Error::Invalid(format!("The json codec stores bare values, which cannot carry {what}"))
}
