//! An entry that a read came back with, and the validator that a copy of it is still true.

use super::entry::{self, Header, Timing, Token};
use super::store::Stored;
use crate::clock::{COARSE_LAG, FOREVER, Millis};
use crate::shm::{Segment, VersionStamp};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Level {
    Shared,
    Remote,
    /// Shared memory, only because Redis could not answer.
    StandIn,
}

pub struct Found {
    stored: Stored,
    header: Header,
    pub level: Level,
    /// Only for an entry that shared memory holds.
    pub(super) validator: Option<Validator>,
}

/// A few loads tell whether it still holds; see [`confirms`](super::confirms).
#[derive(Clone)]
pub struct Validator {
    pub(super) version_stamp: VersionStamp,
    pub(super) epoch: u32,
    pub(super) until: Millis,
    /// For the tokens of its tags.
    pub(super) others: Box<[VersionStamp]>,
}

impl Found {
    #[inline]
    pub(super) fn parse(stored: Stored, level: Level, validator: Option<Validator>) -> Option<Self> {
        Some(Self { header: Header::parse(stored.entry())?, stored, level, validator })
    }

    pub fn entry(&self) -> &[u8] {
        self.stored.entry()
    }

    #[inline]
    pub fn payload(&self) -> &[u8] {
        &self.stored.entry()[self.header.length..]
    }

    pub fn timing(&self) -> &Timing {
        &self.header.timing
    }

    pub fn has_tags(&self) -> bool {
        self.header.has_tags()
    }

    pub fn tags(&self) -> impl Iterator<Item = (&[u8], Token)> {
        self.header.tags(self.stored.entry())
    }

    pub fn fingerprint(&self) -> &[u8] {
        entry::fingerprint(self.stored.entry())
    }

    /// When its TTL ends, and it turns stale.
    #[inline]
    pub fn fresh_until(&self) -> Millis {
        match self.stored.expires {
            FOREVER => FOREVER,
            expires => expires.saturating_sub(self.header.timing.grace),
        }
    }

    pub fn fresh_left(&self, now: Millis) -> Millis {
        if self.fresh_until() == FOREVER { FOREVER } else { self.fresh_until().saturating_sub(now) }
    }

    /// Whether it is fresh, or has been stale for less than `allowance`.
    #[inline]
    pub fn is_within(&self, allowance: Millis, now: Millis) -> bool {
        now < self.fresh_until().saturating_add(allowance)
    }

    /// A validator that ends as soon as a reader has more to do than return the value.
    pub fn validator(&self, now: Millis) -> Option<Validator> {
        let timing = self.timing();
        let quiet = self.fresh_until().saturating_sub(timing.lead).saturating_sub(now);
        let quiet = if timing.is_extendable { quiet / 2 } else { quiet };
        let validator = self.validator.as_ref()?;
        // Validators are checked against the coarse clock.
        let until = validator.until.min(now + quiet).saturating_sub(COARSE_LAG);
        (until > now).then(|| Validator { until, ..validator.clone() })
    }
}

impl Validator {
    pub(super) fn new(version_stamp: VersionStamp, epoch: u32, until: Millis) -> Self {
        Self { version_stamp, epoch, until, others: Box::default() }
    }

    pub fn version_stamp_address(&self) -> usize {
        self.version_stamp.address()
    }

    /// Whether the host has read the entry more than once lately.
    pub fn is_reread(&self) -> bool {
        self.version_stamp.is_reread()
    }

    /// A form for [`confirms_exported`](super::confirms_exported), in any process of the segment.
    pub fn export(&self, segment: &Segment) -> Vec<u64> {
        let version_stamps = [self.version_stamp].into_iter().chain(self.others.iter().copied());
        let version_stamps = version_stamps.flat_map(|version_stamp| segment.export(version_stamp));
        [self.until, self.epoch.into()].into_iter().chain(version_stamps).collect()
    }

    /// Makes this validator depend on others too. `None` if one is missing or from another epoch.
    pub(super) fn joined<'a>(mut self, others: impl Iterator<Item = Option<&'a Self>>) -> Option<Self> {
        let version_stamps = others.map(|other| {
            let other = other.filter(|other| other.epoch == self.epoch)?;
            self.until = self.until.min(other.until);
            Some(other.version_stamp)
        });
        self.others = version_stamps.collect::<Option<_>>()?;
        Some(self)
    }
}
