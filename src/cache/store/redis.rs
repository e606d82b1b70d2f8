//! The store over Redis. What a plain command cannot do atomically is a script in `lua/`.

use std::rc::Rc;

use smallvec::{SmallVec, smallvec};

use super::empty_keys::EmptyKeys;
use super::{
    CodecKind, Condition, Each, Incremented, LeaseReply, LeaseRequest, LeaseTerms, OVERDUE_LEASE_LIFE,
    Peeked, RawEntry, Store, TagCheck, TagState, TokenAction, Write, Written, not_an_int,
};
use crate::cache::Key;
use crate::cache::entry::{self, Contents, Header, Token};
use crate::clock::{self, FOREVER, LONGEST, Millis};
use crate::error::{Error, Result};
use crate::remote::{Batch, Client, Items, Reply, Retry, Script, script};

static EXTEND: Script = script!(Safe, "lua/entry.lua", "lua/extend.lua");
static TOKENS: Script = script!(Safe, "lua/entry.lua", "lua/tokens.lua");

/// Keeps one command from holding Redis up for long.
const KEYS_PER_COMMAND: usize = 512;

pub struct RedisStore {
    pub client: &'static Client,
    codec: CodecKind,
    empty_keys: EmptyKeys,
}

impl RedisStore {
    pub fn new(client: &'static Client, codec: CodecKind) -> Self {
        Self { client, codec, empty_keys: EmptyKeys::default() }
    }

    pub fn peek(&self, key: &Key, now: Millis) -> Result<Peeked> {
        let side_key = self.codec.side_key_suffix().map(|suffix| self.client.sibling(&key.full, suffix));
        let (side_key, mut batch) = (side_key.transpose()?, Batch::new());
        let lease_key = side_key.as_deref().unwrap_or(&key.full);
        let commands: [&[&[u8]]; 3] = [&[b"MGET", &key.full, lease_key], &[b"PTTL", &key.full], &[b"TIME"]];
        let [values, left, time] = commands.map(|command| batch.command(&key.full, Retry::Safe, command));
        let replies = self.client.run(&batch);
        let [value, lease] = replies.get(values)?.fields()?.map(|value| value.bytes().ok());
        let redis_now = replies.get(time)?.time()?;
        let expires = deadline(replies.get(left)?.int()?, now);
        let entry = value.and_then(|value| self.codec.entry_in(RawEntry::new(value.to_vec(), expires), now));
        Ok(Peeked {
            value_size: entry.as_ref().map_or(0, |entry| self.codec.value_size(entry.bytes())),
            entry,
            lease: lease.and_then(|lease| Contents::of(lease, expires, now).lease).zip(Some(redis_now)),
            exists: expires > now,
        })
    }

    /// For a script that gets each key with its side key, if the lease is in one.
    fn items(&self, script: &'static Script, shared_args: &[&[u8]]) -> Items {
        Items::new(script, shared_args).with_siblings(self.codec.side_key_suffix())
    }

    /// Adds an item for each lease: its key, and its generation.
    fn with_leases(&self, mut items: Items, leases: &[(Token, &Key)]) -> Items {
        for (generation, key) in leases {
            items.push(&[&key.full], &[generation]);
        }
        items
    }

    /// Whether all of `count` keys, such as `first`, can go in one command.
    fn can_share_command(&self, first: Option<&Key>, count: usize) -> Result<bool> {
        first.filter(|_| count > 1).map_or(Ok(true), |key| self.client.is_one_server(&key.full))
    }

    fn run_items<T>(&self, items: &Items, read: impl Fn(Reply) -> Result<T>) -> Each<T> {
        self.client.run_items(items).iter().map(|reply| read(reply?)).collect()
    }

    /// Only where the lease is in the value's own key, so that `SET` and `UNLINK` end it too.
    fn write_by_command(&self, writes: &[Write], only_if_empty: bool) -> Each<Written> {
        let mut batch = Batch::new();
        for Write { key, entry, life } in writes {
            if entry.is_empty() {
                batch.command(&key.full, Retry::Safe, &[b"UNLINK", &key.full]);
                continue;
            }
            let millis = span(*life);
            let mut command: SmallVec<[&[u8]; 6]> = smallvec![&b"SET"[..], &key.full[..], &entry[..]];
            if only_if_empty {
                command.push(b"NX");
            }
            if *life != FOREVER {
                command.extend_from_slice(&[b"PX", &millis]);
            }
            batch.command(&key.full, Retry::Safe, &command);
        }
        let written = |reply: Reply| if reply.is_nil() { Written::Refused } else { Written::Done };
        self.client.run(&batch).iter().map(|reply| reply.map(written)).collect()
    }

    fn acquire_by_script(&self, requests: &[LeaseRequest], terms: &LeaseTerms) -> Each<LeaseReply> {
        let arguments: [&[u8]; 7] = [
            &terms.owner,
            &span(terms.lock_ttl),
            &span(terms.lock_ttl + OVERDUE_LEASE_LIFE),
            &span(terms.min_fresh.min(LONGEST)),
            &span(terms.stale_allowance),
            flag(terms.is_forced),
            flag(terms.wants_payload),
        ];
        let mut items = self.items(&self.codec.scripts().acquire, &arguments);
        let are_plain = requests.iter().all(|request| request.unusable.is_empty() && !request.takes_over);
        for request in requests {
            let argument = (!are_plain).then(|| [flag(request.takes_over), request.unusable].concat());
            items.push(&[&request.key.full], argument.as_deref().as_slice());
        }
        let now = clock::now();
        self.run_items(&items, |reply| match reply {
            Reply::Int(0) => Ok(LeaseReply::Busy),
            Reply::Int(_) => Ok(LeaseReply::Granted(terms.owner, None)),
            Reply::Bytes(_) => Ok(LeaseReply::Granted(token(reply)?, None)),
            _ if reply.array()?.len() == 3 => {
                let [generation, header, left] = reply.fields()?;
                let old = RawEntry::new(header.bytes()?.to_vec(), deadline(left.int()?, now));
                Ok(LeaseReply::Granted(token(generation)?, Some(old)))
            }
            hit => self.entry_reply(hit, now).map(LeaseReply::Hit),
        })
    }

    /// Answers the usual `add` without a script: the key is absent, or has an entry with no lease, tags or
    /// windows. `None` leaves the rest to the script.
    fn add_by_command(&self, Write { key, entry, life }: &Write) -> Option<Result<Written>> {
        let (mut batch, millis, last) = (Batch::new(), span(*life), span(entry::PLAIN_HEADER as Millis - 1));
        let command: [&[u8]; 6] = [b"SET", &key.full, entry, b"NX", b"PX", &millis];
        let set = batch.command(&key.full, Retry::Never, &command[..if *life == FOREVER { 4 } else { 6 }]);
        let start = batch.command(&key.full, Retry::Safe, &[b"GETRANGE", &key.full, b"0", &last]);
        let replies = self.client.run(&batch);
        match replies.get(set) {
            Ok(reply) if reply.is_nil() => {
                let header = replies.get(start).and_then(Reply::bytes).ok()?;
                Header::parse(header).map(|_| Ok(Written::Conflict(RawEntry::new(header.to_vec(), FOREVER))))
            }
            outcome => Some(outcome.map(|_| Written::Done)),
        }
    }

    /// Reads what `entry_reply` in `entry.lua` makes. `now` is from before the script was sent.
    fn entry_reply(&self, reply: Reply, now: Millis) -> Result<RawEntry> {
        let [value, left] = reply.fields()?;
        let value = RawEntry::new(value.bytes()?.to_vec(), deadline(left.int()?, now));
        self.codec.entry_in(value, now).ok_or_else(bad_reply)
    }
}

impl Store for RedisStore {
    fn read(&self, keys: &[&Key], with_deadline: bool) -> Each<Option<RawEntry>> {
        let mut batch = Batch::new();
        let at_once = match self.can_share_command(keys.first().copied(), keys.len()) {
            Ok(true) => KEYS_PER_COMMAND,
            Ok(false) => 1,
            Err(error) => return keys.iter().map(|_| Err(error.clone())).collect(),
        };
        for keys in keys.chunks(at_once) {
            // Unlike GET, MGET reads a key of another type as a miss.
            let mut command: SmallVec<[&[u8]; 2]> = smallvec![&b"MGET"[..]];
            command.extend(keys.iter().map(|key| &key.full[..]));
            batch.command(&keys[0].full, Retry::Safe, &command);
            for key in keys.iter().filter(|_| with_deadline) {
                batch.command(&key.full, Retry::Safe, &[b"PTTL", &key.full]);
            }
        }
        // Taken first, so that no copy outlives the original.
        let now = clock::now();
        let replies = Rc::new(self.client.run(&batch));
        let (mut entries, mut next) = (Vec::with_capacity(keys.len()), 0);
        for chunk in keys.chunks(at_once) {
            let mut values = replies.get(next).and_then(Reply::array);
            next += 1;
            for _ in chunk {
                let expires = match with_deadline {
                    true => replies.get(next).and_then(Reply::int).map(|left| deadline(left, now)),
                    false => Ok(FOREVER),
                };
                next += usize::from(with_deadline);
                entries.push(match (values.as_mut().map(Iterator::next), expires) {
                    (Err(error), _) => Err(error.clone()),
                    (_, Err(error)) => Err(error),
                    (Ok(Some(Reply::Bytes(value))), Ok(expires)) => {
                        if !with_deadline && self.codec.needs_deadline(value) {
                            return self.read(keys, true);
                        }
                        Ok(self.codec.entry_in(RawEntry::within(&replies, value, expires), now))
                    }
                    _ => Ok(None),
                });
            }
        }
        entries
    }

    fn write(&self, writes: &[Write], condition: Condition) -> Each<Written> {
        if let ([write], Condition::NotFresh([]), CodecKind::Native) = (writes, condition, self.codec)
            && let Some(written) = self.add_by_command(write)
        {
            return vec![written];
        }
        let scripts = self.codec.scripts();
        let (script, name, operand): (_, &[u8], &[u8]) = match condition {
            Condition::Always | Condition::Empty if self.codec.side_key_suffix().is_none() => {
                return self.write_by_command(writes, condition == Condition::Empty);
            }
            Condition::Always => (&scripts.write, b"always", b""),
            Condition::Empty => (&scripts.write, b"empty", b""),
            Condition::Leased(generations) => {
                (&scripts.write, b"leased", generations.first().map_or(&[], |it| it))
            }
            Condition::NotFresh(unusable) => (&scripts.write_once, b"not_fresh", unusable),
            Condition::Replacing => (&scripts.write_once, b"replacing", b""),
            Condition::Holds(entry) => (&scripts.write_once, b"holds", self.codec.value_of(entry)),
        };
        // Each argument costs Redis time, and a batch's leases nearly always share their generation.
        let own = match condition {
            Condition::Leased(generations) if generations.iter().any(|it| it != operand) => generations,
            _ => &[],
        };
        let mut items = self.items(script, &[name, operand]);
        for (index, Write { key, entry, life }) in writes.iter().enumerate() {
            let arguments = [self.codec.value_of(entry), &span(*life), own.get(index).map_or(&[], |it| it)];
            items.push(&[&key.full], &arguments[..2 + usize::from(!own.is_empty())]);
        }
        let now = clock::now();
        self.run_items(&items, |reply| match reply {
            Reply::Int(0) => Ok(Written::Refused),
            Reply::Int(_) => Ok(Written::Done),
            header if condition == Condition::Replacing => {
                self.entry_reply(header, now).map(Written::Replaced)
            }
            header => self.entry_reply(header, now).map(Written::Conflict),
        })
    }

    fn acquire(&self, requests: &[LeaseRequest], terms: &LeaseTerms) -> Each<LeaseReply> {
        let by_script = |requests: &[LeaseRequest]| self.acquire_by_script(requests, terms);
        // A request that waits for its values is spared the extra round trips.
        if terms.wants_payload || self.codec.side_key_suffix().is_some() {
            return by_script(requests);
        }
        match self.can_share_command(requests.first().map(|request| request.key), requests.len()) {
            Ok(true) => self.empty_keys.acquire(self.client, requests, terms, by_script),
            Ok(false) => by_script(requests),
            Err(error) => requests.iter().map(|_| Err(error.clone())).collect(),
        }
    }

    fn renew(&self, leases: &[(Token, &Key)], owner: Token, lock_ttl: Millis) -> Each<bool> {
        let items = self.items(
            &self.codec.scripts().renew,
            &[&owner, &span(lock_ttl), &span(lock_ttl + OVERDUE_LEASE_LIFE)],
        );
        self.run_items(&self.with_leases(items, leases), |reply| Ok(reply.int()? == 1))
    }

    fn release(&self, leases: &[(Token, &Key)], owner: Token, pause: Millis) -> Each<()> {
        let items = self.items(&self.codec.scripts().release, &[&owner, &span(pause)]);
        self.run_items(&self.with_leases(items, leases), |_| Ok(()))
    }

    fn increment(&self, zero: &Write, by: i64, checked: &TagCheck) -> Result<Incremented> {
        let (script, by, now) = (&self.codec.scripts().increment, by.to_string(), clock::now());
        let arguments: [&[u8]; 5] = [
            &zero.entry,
            &span(zero.life),
            by.as_bytes(),
            &checked.fingerprint,
            flag(checked.is_invalidated),
        ];
        let suffix = self.codec.side_key_suffix();
        match self.client.eval_with_siblings(script, &zero.key.full, suffix.as_slice(), &arguments).get(0)? {
            Reply::Bytes(sum) => {
                String::from_utf8_lossy(sum).parse().map(Incremented::To).map_err(|_| bad_reply())
            }
            header @ Reply::Array(_) => self.entry_reply(header, now).map(Incremented::Tagged),
            _ => Err(not_an_int(zero.key)),
        }
    }

    fn extend(&self, key: &Key, fingerprint: &[u8], life: Millis) -> Result<()> {
        self.codec.check_carries("a life that is extended")?;
        self.client.eval(&EXTEND, &[&key.full], &[fingerprint, &span(life)]).check()
    }

    fn tokens(&self, tags: &[&Key], action: TokenAction) -> Each<TagState> {
        if let Err(error) = self.codec.check_carries("tags") {
            return vec![Err(error); tags.len()];
        }
        let (needed, life) = action.lives();
        let mut items =
            Items::new(&TOKENS, &[&span(needed), &span(life), flag(action == TokenAction::Replace)]);
        for tag in tags {
            items.push(&[&tag.full], &[&entry::random_token()]);
        }
        self.run_items(&items, |reply| {
            let [current, since] = reply.fields()?;
            Ok(TagState { token: token(current)?, since_invalidation: since.int()? as u64 })
        })
    }
}

/// A duration as an argument, without an allocation. Empty for [`FOREVER`].
fn span(span: Millis) -> SmallVec<[u8; 20]> {
    let mut buffer = itoa::Buffer::new();
    SmallVec::from_slice(if span == FOREVER { b"" } else { buffer.format(span).as_bytes() })
}

fn flag(is_set: bool) -> &'static [u8] {
    if is_set { b"1" } else { b"0" }
}

fn token(reply: Reply) -> Result<Token> {
    reply.bytes()?.try_into().map_err(|_| bad_reply())
}

/// `left` is what PTTL answers.
fn deadline(left: i64, now: Millis) -> Millis {
    if left == -1 { FOREVER } else { now.saturating_add(left.max(0) as Millis) }
}

fn bad_reply() -> Error {
    Error::Refused("Redis gave a reply that makes no sense".into())
}
