//! The store over shared memory: the truth with no address, and the stand-in during an outage.
//!
//! It follows the scripts in `lua/` step for step, with the host's clock for Redis's.

use super::{
    Begun, Claim, Each, Incremented, LEASE_LINGERS, Store, Stored, TOMBSTONE_LIFE, TagState, Terms, Verdict,
    Write, not_an_int, with_slack,
};
use crate::cache::entry::{self, Contents, Header, LeaseMark, Timing, Token};
use crate::cache::found::Validator;
use crate::cache::{Key, payload};
use crate::clock::{self, FOREVER, LONGEST, Millis};
use crate::error::{Error, Result, quoted};
use crate::os;
use crate::shm::{self, Change, Meta, Priority, Table};

pub struct SharedStore {
    table: &'static Table,
    space: u32,
}

enum Edit {
    Keep,
    Remove,
    Put { bytes: Vec<u8>, expires: Millis, priority: Priority },
}

impl SharedStore {
    pub fn new(table: &'static Table, space: u32) -> Self {
        Self { table, space }
    }

    #[inline]
    pub fn space(&self) -> u32 {
        self.space
    }

    #[inline]
    pub fn table_key<'a>(&self, key: &'a Key) -> shm::Key<'a> {
        shm::Key::new(self.space, &key.full)
    }

    #[inline]
    pub fn peek(&self, key: &Key, now: Millis) -> Option<(Stored, Validator)> {
        let (mut stored, _, version_stamp) = Stored::read(self.table, &self.table_key(key), now)?;
        let (entry, expires) = Contents::of(stored.entry(), stored.expires, now).entry?;
        stored.narrow(entry.len(), expires);
        Some((stored, Validator::new(version_stamp, 0, expires)))
    }

    pub fn keys(&self, prefix: &[u8]) -> Vec<Vec<u8>> {
        self.table.keys(self.space, prefix)
    }

    fn edit<R>(&self, key: &Key, decide: impl FnOnce(Contents, Millis) -> (Edit, R)) -> Result<R> {
        let now = clock::now();
        self.table.update(&self.table_key(key), now, |record| {
            let contents = record.map(|record| Contents::of(record.value, record.meta.expires, now));
            // Ending a lease is not a use of its key, or a scan would promote all that it loads.
            if let (Some(record), Some(Contents { lease: None, .. })) = (record, &contents) {
                record.version_stamp.touch();
            }
            let (edit, outcome) = decide(contents.unwrap_or_default(), now);
            let change = match edit {
                Edit::Keep => Change::Keep,
                Edit::Remove => Change::Remove,
                Edit::Put { bytes, expires, priority } => {
                    Change::Put(bytes.into(), Meta { expires, epoch: 0, priority })
                }
            };
            (change, outcome)
        })
    }

    fn begin_one(&self, claim: &Claim, terms: &Terms) -> Result<Begun> {
        self.edit(claim.key, |Contents { lease, entry }, now| {
            let entry = entry.filter(|(entry, _)| !is_void(entry, claim.void));
            let lease = lease.filter(|_| !terms.is_forced);
            let running = lease.filter(|lease| now < lease.deadline);
            let is_paused = running.is_some_and(|lease| lease.owner == LeaseMark::NOBODY);
            if let Some((entry, expires)) = entry.filter(|_| !terms.is_forced) {
                let fresh_until = fresh_until(entry, expires);
                if fresh_until > now.saturating_add(terms.min_fresh.min(LONGEST))
                    || (is_paused && now < fresh_until.saturating_add(terms.stale_allowance))
                {
                    let entry = if terms.wants_payload { entry } else { entry::fingerprint(entry) };
                    return (Edit::Keep, Begun::Hit(Stored::new(entry.to_vec(), expires)));
                }
            }
            if running.is_some() && !is_paused && !claim.is_impatient {
                return (Edit::Keep, Begun::Busy);
            }
            let generation = lease.map_or(terms.owner, |lease| lease.generation);
            let deadline = now + terms.lock_ttl;
            let mark = LeaseMark { generation, owner: terms.owner, deadline, padding: 0 };
            (hold(mark, entry, deadline + LEASE_LINGERS), Begun::Acquired(generation))
        })
    }

    fn write_one(&self, write: &Write) -> Result<()> {
        let now = clock::now();
        let meta = Meta { expires: now.saturating_add(write.life), epoch: 0, priority: write.key.priority };
        let fits = self.table.put(&self.table_key(write.key), &write.entry, meta, now)?;
        fits.then_some(()).ok_or_else(|| {
            Error::SharedMemory(format!(
                "{} ({} bytes) is too large for shared memory; raise preheat.shm_size",
                quoted(write.key.name()),
                write.entry.len()
            ))
        })
    }
}

impl Store for SharedStore {
    fn read(&self, keys: &[&Key], _: bool) -> Each<Option<Stored>> {
        let now = clock::now();
        keys.iter().map(|key| Ok(self.peek(key, now).map(|(stored, _)| stored))).collect()
    }

    fn begin(&self, claims: &[Claim], terms: &Terms) -> Each<Begun> {
        claims.iter().map(|claim| self.begin_one(claim, terms)).collect()
    }

    fn commit(&self, writes: &[(Token, Write)]) -> Each<bool> {
        let commit = |(generation, write): &(Token, Write)| {
            self.edit(write.key, |contents, now| match contents.lease {
                Some(lease) if lease.generation == *generation => (put(write, now), true),
                _ => (Edit::Keep, false),
            })
        };
        writes.iter().map(commit).collect()
    }

    fn abort(&self, leases: &[(Token, &Key)], owner: Token, pause: Millis) -> Each<()> {
        let abort = |&(generation, key): &(Token, &Key)| {
            self.edit(key, |Contents { lease, entry }, now| {
                let ours = lease.filter(|lease| (lease.generation, lease.owner) == (generation, owner));
                let edit = match (ours, entry) {
                    (None, _) => Edit::Keep,
                    (Some(_), None) => Edit::Remove,
                    (Some(lease), Some(_)) if pause > 0 => {
                        hold(LeaseMark { owner: LeaseMark::NOBODY, deadline: now + pause, ..lease }, entry, 0)
                    }
                    (Some(_), Some((entry, expires))) => {
                        Edit::Put { bytes: entry.to_vec(), expires, priority: key.priority }
                    }
                };
                (edit, ())
            })
        };
        leases.iter().map(abort).collect()
    }

    fn write(&self, writes: &[Write]) -> Each<()> {
        writes.iter().map(|write| self.write_one(write)).collect()
    }

    fn restore(&self, writes: &[Write]) -> Each<bool> {
        let restore = |write: &Write| {
            self.edit(write.key, |contents, now| match contents {
                Contents { lease: None, entry: None } => (put(write, now), true),
                _ => (Edit::Keep, false),
            })
        };
        writes.iter().map(restore).collect()
    }

    fn add(&self, write: &Write, void: &[u8]) -> Result<Option<Stored>> {
        self.edit(write.key, |contents, now| match fresh(contents, void, now) {
            Some((entry, expires)) => {
                (Edit::Keep, Some(Stored::new(entry::fingerprint(entry).to_vec(), expires)))
            }
            None => (put(write, now), None),
        })
    }

    fn increment(&self, zero: &Write, by: i64, verdict: &Verdict) -> Result<Incremented> {
        let void = if verdict.is_void { &verdict.fingerprint[..] } else { &[] };
        self.edit(zero.key, |contents, now| {
            let (entry, expires) = fresh(contents, void, now)
                .filter(|(entry, _)| !payload::is_null(&entry[entry::fingerprint(entry).len()..]))
                .unwrap_or((&zero.entry, now.saturating_add(zero.life)));
            let (header, digits) = entry.split_at(entry::fingerprint(entry).len());
            if Header::parse(header).is_some_and(|header| header.has_tags()) && header != verdict.fingerprint
            {
                return (Edit::Keep, Ok(Incremented::Tagged(Stored::new(header.to_vec(), expires))));
            }
            let Some(sum) = payload::read_int(digits).and_then(|number| number.checked_add(by)) else {
                return (Edit::Keep, Err(not_an_int(zero.key)));
            };
            let mut bytes = header.to_vec();
            payload::write_int(sum, &mut bytes);
            (Edit::Put { bytes, expires, priority: zero.key.priority }, Ok(Incremented::To(sum)))
        })?
    }

    fn extend(&self, key: &Key, fingerprint: &[u8], life: Millis) -> Result<()> {
        self.edit(key, |contents, now| match contents.entry {
            Some((entry, _)) if contents.lease.is_none() && entry.starts_with(fingerprint) => {
                let expires = now.saturating_add(life);
                (Edit::Put { bytes: entry.to_vec(), expires, priority: key.priority }, ())
            }
            _ => (Edit::Keep, ()),
        })
    }

    fn delete(&self, keys: &[&Key]) -> Each<()> {
        keys.iter().map(|key| self.table.invalidate(&self.table_key(key))).collect()
    }

    fn clear(&self, prefix: &[u8]) -> Result<()> {
        self.table.invalidate_prefix(self.space, prefix)
    }

    fn tokens(&self, tags: &[&Key], life: Millis) -> Each<TagState> {
        let token = |tag: &&Key| {
            self.edit(tag, |contents, now| {
                let known = contents.entry.and_then(|(entry, expires)| {
                    Some((payload::read_token(&entry[Header::parse(entry)?.length..])?, expires))
                });
                let ((token, voided), expires) = known.unwrap_or(((entry::random_token(), 0), 0));
                let edit = match expires >= now.saturating_add(life) {
                    true => Edit::Keep,
                    false => put_token(tag, token, voided, now.saturating_add(with_slack(life))),
                };
                (edit, TagState { token, quiet_for: os::monotonic_micros().saturating_sub(voided) })
            })
        };
        tags.iter().map(token).collect()
    }

    fn replace_tokens(&self, tags: &[&Key]) -> Each<()> {
        let replace = |tag: &&Key| {
            self.edit(tag, |_, now| {
                (put_token(tag, entry::random_token(), os::monotonic_micros(), now + TOMBSTONE_LIFE), ())
            })
        };
        tags.iter().map(replace).collect()
    }
}

fn is_void(entry: &[u8], void: &[u8]) -> bool {
    !void.is_empty() && entry.starts_with(void)
}

fn fresh_until(entry: &[u8], expires: Millis) -> Millis {
    match Header::parse(entry) {
        Some(_) if expires == FOREVER => FOREVER,
        Some(header) => expires.saturating_sub(header.timing.grace),
        None => 0,
    }
}

fn fresh<'a>(contents: Contents<'a>, void: &[u8], now: Millis) -> Option<(&'a [u8], Millis)> {
    contents.entry.filter(|&(entry, expires)| now < fresh_until(entry, expires) && !is_void(entry, void))
}

fn put(write: &Write, now: Millis) -> Edit {
    if write.entry.is_empty() {
        return Edit::Remove;
    }
    let expires = now.saturating_add(write.life);
    Edit::Put { bytes: write.entry.clone(), expires, priority: write.key.priority }
}

/// Evicting a lease would waste its load, so it has the highest priority.
fn hold(mark: LeaseMark, entry: Option<(&[u8], Millis)>, at_least_until: Millis) -> Edit {
    let (entry, entry_expires) = entry.unwrap_or((&[], at_least_until));
    let expires = entry_expires.max(at_least_until);
    let bytes = LeaseMark { padding: expires - entry_expires, ..mark }.wrap(entry);
    Edit::Put { bytes, expires, priority: Priority::High }
}

fn put_token(tag: &Key, token: Token, voided: u64, expires: Millis) -> Edit {
    let bytes = entry::encode(&Timing::default(), &[], &payload::token(token, voided));
    Edit::Put { bytes, expires, priority: tag.priority }
}
