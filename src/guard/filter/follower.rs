//! Keeps a host's mirror in step with the filter in Redis.
//!
//! A few times a second, one of the host's checks asks for the keys logged since the last time.
//! The whole bitmap is downloaded only after a rebuild, or when the log no longer goes back that far.

use super::geometry::Digest;
use super::header::{FilterHeader, LogPosition};
use super::mirror::{Mirror, MirrorVersion};
use super::remote::{KEYS_PER_REQUEST, RemoteFilter};
use super::unsent::{Pending, UnsentAdds};
use crate::clock::Millis;
use crate::error::{Error, Result, quoted};
use crate::guard::name;
use crate::log;
use crate::remote::Client;
use crate::shm::{Periodic, Segment};

pub const POLL_INTERVAL: Millis = 250;
/// A mirror gives no answer this long after its last poll began.
pub const TRUST_PERIOD: Millis = 1_000;
/// After this, a poller is taken for dead and another caller polls.
const POLL_TIMEOUT: Millis = 3_000;
/// Enough for the whole log and a download. A filter that changes faster waits for the next poll.
const MOST_ROUNDS: usize = 16;

pub struct Follower {
    pub remote: RemoteFilter,
    pub unsent: UnsentAdds,
    name: Vec<u8>,
    polls: &'static Periodic,
}

/// What a poll's reply means for a mirror.
#[derive(Debug, PartialEq, Eq)]
pub enum SyncStep {
    /// Insert the logged keys, which leads here.
    Advance(LogPosition),
    Download,
    /// Redis has forgotten keys that the mirror saw: it failed over, or restarted from a snapshot.
    Discard,
}

impl SyncStep {
    pub fn between(mirror: LogPosition, redis: LogPosition, logged: &[Digest]) -> Self {
        let reached = mirror.after(logged);
        if redis.generation > mirror.generation {
            Self::Download
        } else if redis.generation < mirror.generation || (reached.adds >= redis.adds && reached != redis) {
            Self::Discard
        } else if logged.is_empty() && reached != redis {
            Self::Download
        } else {
            Self::Advance(reached)
        }
    }
}

impl Follower {
    pub fn open(segment: &'static Segment, client: &'static Client, name: &[u8]) -> Result<Self> {
        let on_host = name::on_host(Some(client), name);
        Ok(Self {
            remote: RemoteFilter::new(client, name),
            unsent: UnsentAdds::open(segment, &on_host)?,
            name: name.to_vec(),
            polls: segment.region("Bloom filter poll", &on_host)?,
        })
    }

    #[inline]
    pub fn poll_if_due(&self, mirror: &Mirror, now: Millis, clock: impl FnOnce() -> Millis) {
        if self.polls.claim(now, POLL_TIMEOUT) {
            self.poll(mirror, now, clock);
        }
    }

    /// An error is only logged: the mirror then expires, and checks fail open.
    #[cold]
    pub fn poll(&self, mirror: &Mirror, now: Millis, clock: impl FnOnce() -> Millis) {
        let next = match self.replay(mirror).and_then(|()| self.catch_up(mirror, now)) {
            Ok(()) => now + POLL_INTERVAL,
            Err(error) => {
                log::warn("filter poll", || {
                    format!("the Bloom filter {} fails open: {error}", quoted(&self.name))
                });
                // From the end of the attempt, or callers would wait out one timeout after another.
                clock() + POLL_INTERVAL
            }
        };
        self.polls.schedule(next);
    }

    /// A new bitmap is trusted only after a further poll, which brings in the keys that this host
    /// added to the old one during the download.
    fn catch_up(&self, mirror: &Mirror, now: Millis) -> Result<()> {
        for _ in 0..MOST_ROUNDS {
            let version = mirror.lock()?.version();
            let Some((header, logged)) = self.remote.poll(version.position)? else {
                return clear(mirror, version);
            };
            match SyncStep::between(version.position, header.position, &logged) {
                SyncStep::Advance(reached) => {
                    let Some(locked) = mirror.lock_if_at(version)? else { continue };
                    locked.insert(&logged)?;
                    locked.move_to(reached);
                    if reached == header.position && self.unsent.is_empty() {
                        locked.trust_until(now + TRUST_PERIOD);
                        return Ok(());
                    }
                }
                SyncStep::Download => self.download(mirror, version, header)?,
                SyncStep::Discard => {
                    self.remote.discard(Some(header.position.generation))?;
                    self.report_discard("Redis lost some of its keys in a failover or restart");
                    return clear(mirror, version);
                }
            }
        }
        Ok(())
    }

    fn download(&self, mirror: &Mirror, version: MirrorVersion, header: FilterHeader) -> Result<()> {
        mirror.allocate(header.geometry)?;
        let Some(words) = self.remote.download(header)? else { return Ok(()) };
        mirror.lock_if_at(version)?.map_or(Ok(()), |locked| locked.replace(header, &words))
    }

    /// On failure the keys are kept as unsent, or else the filter will be discarded.
    pub fn add(&self, mirror: &Mirror, digests: &[Digest]) -> Result<()> {
        let mut rest = digests;
        let sent = digests
            .chunks(KEYS_PER_REQUEST)
            .try_for_each(|chunk| self.remote.add(chunk).map(|()| rest = &rest[chunk.len()..]));
        // Only now: a download that began earlier would wipe them, and the log would lack them.
        let mirrored = mirror.lock().and_then(|locked| {
            let inserted = locked.insert(digests);
            if !rest.is_empty() {
                self.unsent.push(&locked, rest);
            }
            inserted
        });
        if mirrored.is_err() {
            mirror.expire();
            if !rest.is_empty() {
                self.unsent.overflow();
            }
        }
        sent.map_err(|error| match error {
            Error::Unreachable(cause) | Error::Refused(cause) => Error::Unreachable(format!(
                "other hosts will not see the keys added to the Bloom filter {} until Redis takes them: {cause}",
                quoted(&self.name)
            )),
            other => other,
        })
    }

    /// Sends the adds that failed earlier.
    pub fn replay(&self, mirror: &Mirror) -> Result<()> {
        loop {
            let pending = self.unsent.pending(&mirror.lock()?, KEYS_PER_REQUEST)?;
            match pending {
                Pending::Nothing => return Ok(()),
                Pending::Adds(digests, count) => {
                    self.remote.add(&digests)?;
                    let locked = mirror.lock()?;
                    locked.insert(&digests)?;
                    self.unsent.replayed(&locked, count);
                }
                Pending::Discard(count) => {
                    self.remote.discard(None)?;
                    self.report_discard("more keys were added during an outage than this host could keep");
                    let locked = mirror.lock()?;
                    locked.clear();
                    self.unsent.discarded(&locked, count);
                }
            }
        }
    }

    fn report_discard(&self, cause: &str) {
        log::warn("filter discard", || {
            format!("the Bloom filter {} fails open until it is rebuilt: {cause}", quoted(&self.name))
        });
    }
}

fn clear(mirror: &Mirror, version: MirrorVersion) -> Result<()> {
    if let Some(locked) = mirror.lock_if_at(version)? {
        locked.clear();
    }
    Ok(())
}
