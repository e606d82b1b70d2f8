//! The store over Redis, with the lease in the value's own key.

use std::rc::Rc;

use super::{
    Begun, Claim, Each, Incremented, LEASE_LINGERS, Store, Stored, TOMBSTONE_LIFE, TagState, Terms, Verdict,
    Write, not_an_int, with_slack,
};
use crate::cache::Key;
use crate::cache::entry::{self, Contents, Token};
use crate::clock::{self, FOREVER, LONGEST, Millis};
use crate::error::{Error, Result};
use crate::remote::{Batch, Client, Items, Replies, Reply, Retry, Script, script};

static BEGIN: Script = script!(Safe, "lua/entry.lua", "lua/begin.lua");
static COMMIT: Script = script!(Safe, "lua/entry.lua", "lua/commit.lua");
static ABORT: Script = script!(Safe, "lua/entry.lua", "lua/abort.lua");
static ADD: Script = script!(Never, "lua/entry.lua", "lua/add.lua");
static INCREMENT: Script = script!(Never, "lua/entry.lua", "lua/increment.lua");
static EXTEND: Script = script!(Safe, "lua/entry.lua", "lua/extend.lua");
static TOKENS: Script = script!(Safe, "lua/entry.lua", "lua/tokens.lua");

/// Keeps one command from holding Redis up for long.
const KEYS_A_COMMAND: usize = 512;

pub struct RedisStore {
    pub(super) client: &'static Client,
}

impl RedisStore {
    pub fn new(client: &'static Client) -> Self {
        Self { client }
    }

    /// Each key's bytes and deadline, as `open` turns them into an entry.
    pub(super) fn get(
        &self,
        keys: &[&Key],
        with_deadline: bool,
        mut open: impl FnMut(Stored, Millis) -> Option<Stored>,
    ) -> Each<Option<Stored>> {
        let mut batch = Batch::new();
        let at_once = if self.client.is_one_server() { KEYS_A_COMMAND } else { 1 };
        for keys in keys.chunks(at_once) {
            // Unlike GET, MGET reads a key of another type as a miss.
            match keys {
                [key] => batch.command(&key.full, Retry::Safe, &[b"MGET", &key.full]),
                _ => {
                    let names = keys.iter().map(|key| &key.full[..]);
                    let command: Vec<&[u8]> = [&b"MGET"[..]].into_iter().chain(names).collect();
                    batch.command(&keys[0].full, Retry::Safe, &command)
                }
            };
            for key in keys.iter().filter(|_| with_deadline) {
                batch.command(&key.full, Retry::Safe, &[b"PTTL", &key.full]);
            }
        }
        // Taken first, so that no copy outlives the original.
        let now = clock::now();
        let replies = Rc::new(self.client.run(&batch));
        let (mut entries, mut next) = (Vec::with_capacity(keys.len()), 0);
        for keys in keys.chunks(at_once) {
            let mut values = replies.get(next).and_then(Reply::array);
            next += 1;
            for _ in keys {
                let expires = match with_deadline {
                    true => replies.get(next).and_then(Reply::int).map(|left| deadline(left, now)),
                    false => Ok(FOREVER),
                };
                next += usize::from(with_deadline);
                entries.push(match (values.as_mut().map(Iterator::next), expires) {
                    (Err(error), _) => Err(error.clone()),
                    (_, Err(error)) => Err(error),
                    (Ok(Some(Reply::Bytes(bytes))), Ok(expires)) => {
                        Ok(open(Stored::within(&replies, bytes, expires), now))
                    }
                    _ => Ok(None),
                });
            }
        }
        entries
    }

    fn run_tokens(&self, tags: &[&Key], needed: Millis, life: Millis, is_replacing: bool) -> Each<TagState> {
        let mut items = Items::new(&TOKENS, &[&span(needed), &span(life), flag(is_replacing)]);
        for tag in tags {
            items.push(&[&tag.full], &[&entry::random_token()]);
        }
        each(&self.client.run_items(&items), tags.len(), |reply| {
            let (token, quiet_for) = pair(reply)?;
            Ok(TagState { token: token.try_into().map_err(|_| nonsense())?, quiet_for: quiet_for as u64 })
        })
    }
}

impl Store for RedisStore {
    fn read(&self, keys: &[&Key], with_deadline: bool) -> Each<Option<Stored>> {
        let mut needs_deadline = false;
        let entries = self.get(keys, with_deadline, |mut stored, now| {
            needs_deadline |= !with_deadline && !entry::ignores_deadline(stored.entry());
            let (entry, expires) = Contents::of(stored.entry(), stored.expires, now).entry?;
            stored.narrow(entry.len(), expires);
            Some(stored)
        });
        if needs_deadline { self.read(keys, true) } else { entries }
    }

    fn begin(&self, claims: &[Claim], terms: &Terms) -> Each<Begun> {
        let mut items = begin_items(&BEGIN, terms);
        for claim in claims {
            items.push(&[&claim.key.full], &[&claim_argument(claim)]);
        }
        let now = clock::now();
        each(&self.client.run_items(&items), claims.len(), |reply| begun(reply, terms, now, <[u8]>::to_vec))
    }

    fn commit(&self, writes: &[(Token, Write)]) -> Each<bool> {
        let mut items = Items::new(&COMMIT, &[]);
        for (generation, write) in writes {
            items.push(&[&write.key.full], &[generation, &write.entry, &span(write.life)]);
        }
        each(&self.client.run_items(&items), writes.len(), |reply| Ok(reply.int()? == 1))
    }

    fn abort(&self, leases: &[(Token, &Key)], owner: Token, pause: Millis) -> Each<()> {
        let mut items = Items::new(&ABORT, &[&owner, &span(pause)]);
        for (generation, key) in leases {
            items.push(&[&key.full], &[generation]);
        }
        each(&self.client.run_items(&items), leases.len(), |_| Ok(()))
    }

    fn write(&self, writes: &[Write]) -> Each<()> {
        let mut batch = Batch::new();
        for Write { key, entry, life } in writes {
            let command: [&[u8]; 5] = [b"SET", &key.full, entry, b"PX", &span(*life)];
            batch.command(&key.full, Retry::Safe, if *life == FOREVER { &command[..3] } else { &command });
        }
        each(&self.client.run(&batch), writes.len(), |_| Ok(()))
    }

    fn restore(&self, writes: &[Write]) -> Each<bool> {
        let mut batch = Batch::new();
        for Write { key, entry, life } in writes {
            let command: [&[u8]; 6] = [b"SET", &key.full, entry, b"NX", b"PX", &span(*life)];
            batch.command(&key.full, Retry::Safe, if *life == FOREVER { &command[..4] } else { &command });
        }
        each(&self.client.run(&batch), writes.len(), |reply| Ok(!reply.is_nil()))
    }

    fn add(&self, write: &Write, void: &[u8]) -> Result<Option<Stored>> {
        let now = clock::now();
        match self.client.eval(&ADD, &[&write.key.full], &[&write.entry, &span(write.life), void]).get(0)? {
            Reply::Int(_) => Ok(None),
            existing => stored(existing, now, <[u8]>::to_vec).map(Some),
        }
    }

    fn increment(&self, zero: &Write, by: i64, verdict: &Verdict) -> Result<Incremented> {
        let (by, now) = (by.to_string(), clock::now());
        let arguments: [&[u8]; 5] =
            [&zero.entry, &span(zero.life), by.as_bytes(), &verdict.fingerprint, flag(verdict.is_void)];
        match self.client.eval(&INCREMENT, &[&zero.key.full], &arguments).get(0)? {
            tagged @ Reply::Array(_) => stored(tagged, now, <[u8]>::to_vec).map(Incremented::Tagged),
            other => sum(other, zero.key),
        }
    }

    fn extend(&self, key: &Key, fingerprint: &[u8], life: Millis) -> Result<()> {
        self.client.eval(&EXTEND, &[&key.full], &[fingerprint, &span(life)]).get(0).map(drop)
    }

    fn delete(&self, keys: &[&Key]) -> Each<()> {
        let mut batch = Batch::new();
        for key in keys {
            batch.command(&key.full, Retry::Safe, &[b"UNLINK", &key.full]);
        }
        each(&self.client.run(&batch), keys.len(), |_| Ok(()))
    }

    fn clear(&self, prefix: &[u8]) -> Result<()> {
        self.client.scan(prefix, |keys| {
            let mut batch = Batch::new();
            for key in keys {
                batch.command(key, Retry::Safe, &[b"UNLINK", key]);
            }
            each(&self.client.run(&batch), keys.len(), |_| Ok(())).into_iter().collect()
        })
    }

    fn tokens(&self, tags: &[&Key], life: Millis) -> Each<TagState> {
        self.run_tokens(tags, life, with_slack(life), false)
    }

    fn replace_tokens(&self, tags: &[&Key]) -> Each<()> {
        self.run_tokens(tags, 0, TOMBSTONE_LIFE, true).into_iter().map(|state| state.map(drop)).collect()
    }
}

/// A span as a script's argument, without an allocation.
pub(super) struct Span {
    digits: [u8; 20],
    length: usize,
}

impl std::ops::Deref for Span {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.digits[..self.length]
    }
}

pub(super) fn span(span: Millis) -> Span {
    let (mut buffer, mut digits) = (itoa::Buffer::new(), [0; 20]);
    let text = if span == FOREVER { "" } else { buffer.format(span) };
    digits[..text.len()].copy_from_slice(text.as_bytes());
    Span { digits, length: text.len() }
}

fn flag(is_set: bool) -> &'static [u8] {
    if is_set { b"1" } else { b"0" }
}

pub(super) fn begin_items(script: &'static Script, terms: &Terms) -> Items {
    let arguments: [&[u8]; 7] = [
        &terms.owner,
        &span(terms.lock_ttl),
        &span(terms.lock_ttl + LEASE_LINGERS),
        &span(terms.min_fresh.min(LONGEST)),
        &span(terms.stale_allowance),
        flag(terms.is_forced),
        flag(terms.wants_payload),
    ];
    Items::new(script, &arguments)
}

pub(super) fn claim_argument(claim: &Claim) -> Vec<u8> {
    match claim {
        Claim { void: [], is_impatient: false, .. } => Vec::new(),
        _ => [flag(claim.is_impatient), claim.void].concat(),
    }
}

pub(super) fn each<T>(replies: &Replies, count: usize, read: impl Fn(Reply) -> Result<T>) -> Each<T> {
    (0..count).map(|index| replies.get(index).and_then(&read)).collect()
}

pub(super) fn begun(reply: Reply, terms: &Terms, now: Millis, open: fn(&[u8]) -> Vec<u8>) -> Result<Begun> {
    match reply {
        Reply::Int(0) => Ok(Begun::Busy),
        Reply::Int(_) => Ok(Begun::Acquired(terms.owner)),
        Reply::Bytes(generation) => generation.try_into().map(Begun::Acquired).map_err(|_| nonsense()),
        hit => stored(hit, now, open).map(Begun::Hit),
    }
}

pub(super) fn sum(reply: Reply, key: &Key) -> Result<Incremented> {
    let Reply::Bytes(digits) = reply else { return Err(not_an_int(key)) };
    String::from_utf8_lossy(digits).parse().map(Incremented::To).map_err(|_| nonsense())
}

fn stored(reply: Reply, now: Millis, open: fn(&[u8]) -> Vec<u8>) -> Result<Stored> {
    pair(reply).map(|(bytes, left)| Stored::new(open(bytes), deadline(left, now)))
}

fn pair(reply: Reply<'_>) -> Result<(&[u8], i64)> {
    let mut parts = reply.array()?;
    Ok((parts.next().ok_or_else(nonsense)?.bytes()?, parts.next().ok_or_else(nonsense)?.int()?))
}

/// `left` is what PTTL answers.
fn deadline(left: i64, now: Millis) -> Millis {
    if left == -1 { FOREVER } else { now.saturating_add(left.max(0) as Millis) }
}

fn nonsense() -> Error {
    Error::Refused("Redis gave a reply that makes no sense".into())
}
