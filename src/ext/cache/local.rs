//! Hits on this host: on a decoded value (an image or a worker copy), or on the table in shared memory.

use std::mem;

use ext_php_rs::types::{ZendStr, Zval};

use super::state::State;
use crate::cache::{self, Hit, Validator};
use crate::clock::Millis;
use crate::error::Result;
use crate::ext::codec::{Decoded, Form};
use crate::ext::host;
use crate::ext::zend::{IntoValue, StackRoom, layout};
use crate::metrics::Read;
use crate::shm::HashedKey;

/// A process that decodes often reads more pages of the table than the TLB holds, so one decode in
/// this many asks for a huge page.
const DECODES_PER_SAMPLE: u64 = 4096;

impl State {
    /// PHP's hash of similar keys differs only in its low bits, so it is spread. No step loses a bit,
    /// so equal names have equal hashes only in one scope.
    #[inline(always)]
    fn decoded_key<'a>(&self, name: &'a ZendStr) -> HashedKey<'a> {
        let hash = (layout::hash_of(name) ^ self.scope).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        HashedKey { hash, bytes: layout::text(name) }
    }

    /// A hit on an image or a worker copy. `out` holds null, and still does after a miss.
    #[inline(always)]
    pub(super) fn read_decoded(&self, name: &ZendStr, out: &mut Zval) -> Result<bool> {
        if !self.core.may_keep_locally(layout::text(name)) {
            return Ok(false);
        }
        let key = self.decoded_key(name);
        // No closure: one that is not inlined costs a tenth of a hit.
        let form = if let Some(images) = &self.images
            && let Some(form) = images.read(key, self.watch, out)
        {
            Some(form)
        } else {
            self.copies.read(key, |validator| cache::confirms(self.watch, validator), out)?
        };
        let is_hit = match form {
            Some(Form::Plan) => self.build_in_place(out)?,
            form => form.is_some(),
        };
        if is_hit {
            self.count_hit(Read::WorkerHit, name, out);
        }
        Ok(is_hit)
    }

    /// It differs from the key of the same name's value by its hash alone, as those of two scopes do.
    fn metadata_key<'a>(&self, name: &'a ZendStr) -> HashedKey<'a> {
        let key = self.decoded_key(name);
        HashedKey { hash: !key.hash, ..key }
    }

    /// What [`Self::keep_metadata`] kept, and what `read` then finds, if the entry is unchanged through both.
    /// Another worker can replace the entry and make an image of its value between the two.
    pub(super) fn decoded_metadata<T>(
        &self,
        name: &ZendStr,
        read: impl FnOnce() -> Result<Option<T>>,
    ) -> Result<Option<(Zval, T)>> {
        if !self.core.may_keep_locally(layout::text(name)) {
            return Ok(None);
        }
        let (key, mut out) = (self.metadata_key(name), Zval::new());
        if let Some(holds) =
            self.images.as_ref().and_then(|images| images.read_confirmable(key, self.watch, &mut out))
        {
            return Ok(read()?.filter(|_| holds(self.watch)).map(|found| (out, found)));
        }
        let mut kept = None;
        let is_valid = |validator: &Validator| cache::confirms(self.watch, kept.insert(validator.clone()));
        let (Some(_), Some(kept)) = (self.copies.read(key, is_valid, &mut out)?, kept) else {
            return Ok(None);
        };
        Ok(read()?.filter(|_| cache::confirms(self.watch, &kept)).map(|found| (out, found)))
    }

    /// Offers plain data about an entry to be kept beside its decoded value, and gives it back.
    pub(super) fn keep_metadata(&self, name: &ZendStr, value: Zval, validator: Option<Validator>) -> Zval {
        let decoded = Decoded { value, form: Form::Plain };
        validator.into_iter().for_each(|validator| self.offer(self.metadata_key(name), &decoded, validator));
        decoded.value
    }

    #[inline(always)]
    fn offer(&self, key: HashedKey, decoded: &Decoded, validator: Validator) {
        if !self.images.as_ref().is_some_and(|images| images.offer(key, self.watch, decoded, &validator)) {
            self.copies.offer(key, decoded, validator);
        }
    }

    /// Replaces the plan in `out` with the objects that it describes.
    #[inline(never)]
    fn build_in_place(&self, out: &mut Zval) -> Result<bool> {
        let mut plan = Zval::new();
        mem::swap(&mut plan.value, &mut out.value);
        mem::swap(&mut plan.u1, &mut out.u1);
        let value = self.codec.finish(Decoded { value: plan, form: Form::Plan })?;
        Ok(value.map(|value| value.write_to(out)).is_some())
    }

    /// A plain hit in the table. After `None` the key may still be cached: only a full read can tell.
    #[inline(always)]
    pub(super) fn read_shared(&self, name: &ZendStr) -> Result<Option<Zval>> {
        if !self.core.is_local {
            return Ok(None);
        }
        // Taken, not borrowed: decoding an object can run code that reads this cache.
        let mut scratch = self.scratch.take().unwrap_or_default();
        let mut value = None;
        if let Some((payload, validator)) = self.core.read_fast(layout::text(name), &mut scratch) {
            value = self.decode_and_keep(name, payload, Some(validator))?;
            value.as_ref().inspect(|value| self.count_hit(Read::SharedHit, name, value));
        }
        self.scratch.set(Some(scratch).filter(|scratch| scratch.is_worth_keeping()));
        Ok(value)
    }

    #[inline(always)]
    fn count_hit(&self, level: Read, name: &ZendStr, value: &Zval) {
        self.core.reads.count(level);
        if matches!(layout::view(value), layout::View::Null) {
            self.core.reads.count(Read::NullHit);
        }
        self.core.record(layout::text(name));
    }

    /// The entry's value, which may be kept decoded for later reads.
    #[inline]
    pub(super) fn decode(&self, name: &ZendStr, hit: &Hit, now: Millis) -> Result<Option<Zval>> {
        self.decode_and_keep(name, hit.payload(), hit.validator(now))
    }

    #[inline(always)]
    fn decode_and_keep(
        &self,
        name: &ZendStr,
        payload: &[u8],
        validator: Option<Validator>,
    ) -> Result<Option<Zval>> {
        // Not `StackRoom::walk`, whose moves of the result cost a tenth of a hit.
        let room = StackRoom::new();
        match self.codec.parse(payload, &room)? {
            Some(decoded) => self.keep_and_finish(name, decoded, validator),
            None => self.decode_if_deep(name, payload, validator, &room),
        }
    }

    /// Keeping a value walks it again, so that is done on the spare stack too.
    #[cold]
    #[inline(never)]
    fn decode_if_deep(
        &self,
        name: &ZendStr,
        payload: &[u8],
        validator: Option<Validator>,
        room: &StackRoom,
    ) -> Result<Option<Zval>> {
        if !room.has_refused() {
            return Ok(None);
        }
        room.walk_again(|room| {
            let decoded = self.codec.parse(payload, room)?;
            decoded.map_or(Ok(None), |decoded| self.keep_and_finish(name, decoded, validator))
        })
    }

    #[inline(always)]
    fn keep_and_finish(
        &self,
        name: &ZendStr,
        decoded: Decoded,
        validator: Option<Validator>,
    ) -> Result<Option<Zval>> {
        if let Some(validator) = validator.filter(|_| decoded.form != Form::Objects) {
            let key = self.decoded_key(name);
            if self.decodes.replace(self.decodes.get() + 1) % DECODES_PER_SAMPLE == DECODES_PER_SAMPLE - 1 {
                host()?.segment.prefer_huge_page(validator.version_stamp_address());
            }
            self.offer(key, &decoded, validator);
        }
        self.codec.finish(decoded)
    }
}
