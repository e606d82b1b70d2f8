//! An entry that a read found, with its header parsed.

use std::borrow::Cow;

use super::entry::{self, Header, Timing, Token};
use super::store::RawEntry;
use super::validator::Validator;
use crate::clock::{self, COARSE_LAG, Millis};
use crate::earnings::Mark;

/// Where an entry was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Source {
    Shared,
    Remote,
    /// Shared memory, only because Redis failed: the fallback store, or the near cache's last copy.
    Outage,
}

/// It may be stale, and its value is not decoded yet.
pub struct Hit {
    raw: RawEntry,
    header: Header,
    pub(super) source: Source,
    /// Redis failed to answer for one of its tags, and this host's last token of that tag was used.
    pub(super) has_unconfirmed_tag: bool,
    /// Only for an entry that shared memory holds.
    pub(super) validator: Option<Validator>,
}

impl Hit {
    #[inline]
    pub(super) fn parse(raw: RawEntry, source: Source, validator: Option<Validator>) -> Option<Self> {
        Some(Self { header: Header::parse(raw.bytes())?, raw, source, has_unconfirmed_tag: false, validator })
    }

    /// Whether it may be as old as `outage_grace` allows.
    #[inline]
    pub(super) fn is_outage_serve(&self) -> bool {
        self.source == Source::Outage || self.has_unconfirmed_tag
    }

    /// Without its mark, which means nothing outside this store.
    pub fn entry(&self) -> Cow<'_, [u8]> {
        entry::without_mark(self.raw.bytes())
    }

    /// Its mark, if warming stored it and it is still fresh.
    #[inline]
    pub(super) fn fresh_mark(&self) -> Option<Mark> {
        self.header.mark.filter(|_| self.header.timing.stale_window == 0 || self.is_within(0, clock::now()))
    }

    /// When its stale window ends.
    pub fn expires(&self) -> Millis {
        self.raw.expires
    }

    #[inline]
    pub fn payload(&self) -> &[u8] {
        &self.raw.bytes()[self.header.length..]
    }

    pub fn timing(&self) -> &Timing {
        &self.header.timing
    }

    pub fn has_tags(&self) -> bool {
        self.header.has_tags()
    }

    pub fn tags(&self) -> impl Iterator<Item = (&[u8], Token)> {
        self.header.tags(self.raw.bytes())
    }

    pub(super) fn fingerprint(&self) -> &[u8] {
        entry::fingerprint(self.raw.bytes())
    }

    #[inline]
    fn fresh_until(&self) -> Millis {
        self.header.timing.fresh_until(self.raw.expires)
    }

    pub fn fresh_left(&self, now: Millis) -> Millis {
        entry::time_left(self.fresh_until(), now)
    }

    /// Whether it is fresh, or has been stale for less than `allowance`.
    #[inline]
    pub(super) fn is_within(&self, allowance: Millis, now: Millis) -> bool {
        now < self.fresh_until().saturating_add(allowance)
    }

    /// A validator for its decoded value. It ends when a reader may have to refresh or extend the entry.
    pub fn validator(&self, now: Millis) -> Option<Validator> {
        let timing = self.timing();
        let left = self.fresh_until().saturating_sub(timing.refresh_window).saturating_sub(now);
        let left = if timing.is_extendable { left / 2 } else { left };
        let validator = self.validator.as_ref()?;
        // Validators are checked against the coarse clock.
        let until = validator.until.min(now + left).saturating_sub(COARSE_LAG);
        (until > now).then(|| validator.ending_at(until))
    }
}
