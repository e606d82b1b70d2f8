//! The host's cache entries: a hash table that is read without locks and survives its writers.
//!
//! `index` has the protocol between readers and writers, `blocks` the layout of an entry, `writer`
//! the changes to a shard, and `queues`, `ghosts` and `expiry` decide what makes room.

mod allocator;
mod atomic;
mod blocks;
mod entry;
mod expiry;
mod ghosts;
mod index;
mod queues;
mod repair;
mod scan;
mod shard;
mod stripe;
#[cfg(test)]
mod tests;
mod version_stamp;
mod writer;

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use blocks::{NewEntry, SPACE};
pub use entry::{Change, EntrySize, Key, Meta, Priority, Record};
use index::spread;
use shard::Shard;
pub use stripe::Changes;
use stripe::Stripe;
pub use version_stamp::VersionStamp;

use super::Segment;
use crate::clock::Millis;
use crate::error::{Error, Result, quoted};
use crate::os;

/// More shards let more writers work at once, but an entry has to fit in half of one.
const MOST_SHARDS: usize = 8;
/// Smaller shards would fill unevenly, and evict while others have room.
const SMALLEST_SHARD: usize = 1 << 20;
const BYTES_PER_STRIPE: usize = 4096;
const FEWEST_STRIPES: usize = 256;
const MOST_STRIPES: usize = 1 << 16;
/// A reader that loses this many races in a row queues up with the writers.
const READ_ATTEMPTS: usize = 32;

pub struct Table {
    shards: Box<[Shard]>,
    stripes: &'static [Stripe],
    /// Keeps outsiders from choosing keys that fall into one bucket.
    secret: u64,
}

/// Where a key belongs.
struct KeyLocation<'a> {
    shard: &'a Shard,
    stripe: &'static Stripe,
    hash: u32,
}

impl Table {
    pub fn open(segment: &Segment) -> Result<&'static Self> {
        let size = segment.table_size();
        let stripes = (size / BYTES_PER_STRIPE).clamp(FEWEST_STRIPES, MOST_STRIPES);
        let stripes = segment.slice("table stripes", b"", stripes)?;
        let shards = (size / SMALLEST_SHARD).clamp(1, MOST_SHARDS);
        let shard_size = size.saturating_sub(size_of_val(stripes)) / shards;
        let shards = (0..shards).map(|n| Shard::open(segment, n as u8, shard_size)).collect::<Result<_>>()?;
        // The first opener decides.
        let agreed: &AtomicU64 = segment.region("table secret", b"")?;
        let _ = agreed.compare_exchange(0, os::random().max(1), Ordering::Relaxed, Ordering::Relaxed);
        Ok(Box::leak(Box::new(Self { shards, stripes, secret: agreed.load(Ordering::Relaxed) })))
    }

    /// Copies the key's entry out through `buffer`, whose contents mean nothing afterwards, and
    /// counts a hit for it. A buffer that is kept as it is for the next read is fastest.
    #[inline]
    pub fn read<'b>(&self, key: &Key, now: Millis, buffer: &'b mut Vec<u8>) -> Option<Record<'b>> {
        self.peek(key, now, buffer).inspect(|record| record.version_stamp.touch())
    }

    /// Like [`Self::read`], but it does not count as a hit.
    #[inline]
    pub fn peek<'b>(&self, key: &Key, now: Millis, buffer: &'b mut Vec<u8>) -> Option<Record<'b>> {
        let KeyLocation { shard, hash, .. } = self.locate(key);
        let found = match shard.index.read(key, hash, now, buffer) {
            Ok(found) => found,
            Err(index::Raced) => read_again(shard, key, hash, now, buffer),
        };
        with_value(found, key, buffer)
    }

    /// To be taken before looking for what will be given to [`Self::fill`], or before the read
    /// that leads to a [`Self::wait`].
    pub fn changes(&self, key: &Key) -> Changes {
        let KeyLocation { shard, stripe, .. } = self.locate(key);
        stripe.changes(shard.state.serial.load(Ordering::Relaxed))
    }

    /// Stores a value unless the key was written, filled or invalidated after `since`, or it does not fit.
    pub fn fill(
        &self,
        key: &Key,
        since: Changes,
        value: &[u8],
        meta: Meta,
        now: Millis,
    ) -> Result<Option<VersionStamp>> {
        let KeyLocation { shard, stripe, hash } = self.locate(key);
        let version_stamp = shard.write(|writer| {
            let old = shard.index.find(key, hash);
            if stripe.writes() != since.writes
                || old.is_some_and(|old| old.version_stamp.serial() > since.serial)
            {
                return None;
            }
            writer.put_or_remove(NewEntry { key, hash, value, meta }, old, now)
        })?;
        Ok(version_stamp.inspect(|_| stripe.signal(Some(hash))))
    }

    /// False if the value does not fit. The old one is gone either way.
    pub fn put(&self, key: &Key, value: &[u8], meta: Meta, now: Millis) -> Result<bool> {
        let KeyLocation { shard, stripe, hash } = self.locate(key);
        let fits = shard.write(|writer| {
            let old = shard.index.find(key, hash);
            let fits = writer.put_or_remove(NewEntry { key, hash, value, meta }, old, now).is_some();
            stripe.count_write();
            fits
        })?;
        stripe.signal(Some(hash));
        Ok(fits)
    }

    /// Removes the key's entry and refuses the fills that are under way, even if the lock is stuck.
    pub fn invalidate(&self, key: &Key) -> Result<()> {
        let KeyLocation { shard, stripe, hash } = self.locate(key);
        stripe.count_write();
        if shard.write(|writer| shard.index.find(key, hash).map(|old| writer.remove(old))).is_err() {
            shard.hide_key(key, hash);
        }
        stripe.signal(Some(hash));
        Ok(())
    }

    /// Reads and changes a key in one atomic step, which does not count as a hit.
    ///
    /// `decide` runs under the shard's lock, so it may not wait, call PHP or write to the table.
    /// If its value does not fit, that is an error and the old one stays.
    pub fn update<'v, R>(
        &self,
        key: &Key,
        now: Millis,
        decide: impl FnOnce(Option<Record>) -> (Change<'v>, R),
    ) -> Result<R> {
        let KeyLocation { shard, stripe, hash } = self.locate(key);
        let mut buffer = Vec::new();
        let (has_changed, outcome) = shard.write(|writer| {
            let found = shard.index.read(key, hash, now, &mut buffer).ok().flatten();
            let (change, outcome) = decide(with_value(found, key, &buffer));
            match change {
                Change::Keep => return Ok((false, outcome)),
                Change::Remove => shard.index.find(key, hash).into_iter().for_each(|old| writer.remove(old)),
                Change::Put(value, meta) => {
                    let entry = NewEntry { key, hash, value: &value, meta };
                    writer.put(entry, shard.index.find(key, hash), now).ok_or_else(|| too_large(entry))?;
                }
            }
            stripe.count_write();
            Ok((true, outcome))
        })??;
        if has_changed {
            stripe.signal(Some(hash));
        }
        Ok(outcome)
    }

    /// Like [`Self::invalidate`], for each key of the space that starts with `prefix`.
    pub fn invalidate_prefix(&self, space: u32, prefix: &[u8]) -> Result<()> {
        self.stripes.iter().for_each(Stripe::count_write);
        let stuck = self.walk(|shard, writer, head| {
            if head.get(SPACE) == space && shard.index.blocks.starts_with(head, prefix) {
                writer.remove(head);
            }
        });
        stuck.into_iter().for_each(Shard::hide_all);
        self.stripes.iter().for_each(|stripe| stripe.signal(None));
        Ok(())
    }

    /// Waits until the key is changed or woken after `seen`, for at most `limit`. May return early.
    pub fn wait(&self, key: &Key, seen: Changes, limit: Duration) -> Result<()> {
        self.locate(key).stripe.wait(seen, limit)
    }

    /// Wakes the key's waiters and ends its turn. Fills that are under way still count.
    pub fn wake(&self, key: &Key) {
        let KeyLocation { stripe, hash, .. } = self.locate(key);
        stripe.signal(Some(hash));
    }

    /// A turn lets one caller on the host do the work for a key. True for that one, until `until`
    /// or until the key is changed or woken.
    ///
    /// Only advice: while another key of the same stripe has a turn, it is true for every caller.
    pub fn take_turn(&self, key: &Key, now: Millis, until: Millis) -> bool {
        let KeyLocation { stripe, hash, .. } = self.locate(key);
        stripe.take_turn(hash, now, until)
    }

    #[inline]
    fn locate(&self, key: &Key) -> KeyLocation<'_> {
        let product = u128::from(key.hash ^ self.secret) * 0x9E37_79B9_7F4A_7C15;
        let mixed = (product >> 64) as u64 ^ product as u64;
        let (high, hash) = ((mixed >> 32) as u32, mixed as u32);
        KeyLocation {
            shard: &self.shards[spread(high << 16, self.shards.len())],
            stripe: &self.stripes[spread(high, self.stripes.len())],
            hash,
        }
    }
}

impl Segment {
    /// A version stamp in a form that images can hold, as the segment's address differs between processes.
    pub fn export(&self, version_stamp: VersionStamp) -> [u64; 2] {
        [self.offset_of(version_stamp.address()) as u64, version_stamp.stamp]
    }

    #[inline(always)]
    pub fn import(&self, [offset, stamp]: [u64; 2]) -> VersionStamp {
        VersionStamp { word: self.word_at(offset as usize), stamp }
    }
}

type Found = Option<(Record<'static>, usize)>;

#[cold]
fn read_again(shard: &Shard, key: &Key, hash: u32, now: Millis, buffer: &mut Vec<u8>) -> Found {
    let mut attempt = || shard.index.read(key, hash, now, buffer).ok();
    (1..READ_ATTEMPTS).find_map(|_| attempt()).or_else(|| shard.write(|_| attempt()).ok()?)?
}

#[inline]
fn with_value<'b>(found: Found, key: &Key, buffer: &'b [u8]) -> Option<Record<'b>> {
    found.map(|(record, length)| Record { value: &buffer[key.bytes.len()..][..length], ..record })
}

fn too_large(NewEntry { key, value, .. }: NewEntry) -> Error {
    Error::SharedMemory(format!(
        "the {} bytes for {} do not fit in shared memory: raise preheat.shm_size",
        value.len(),
        quoted(key.bytes)
    ))
}
