//! Reading an image into a PHP value, and making one of a value that was just decoded.

use std::cell::{OnceCell, RefCell};
use std::mem::ManuallyDrop;
use std::rc::Rc;
use std::slice;

use ext_php_rs::types::Zval;

use super::freeze::Freezer;
use crate::cache::{self, Validator};
use crate::clock;
use crate::coherence::Watch;
use crate::ext::codec::{Decoded, Form};
use crate::ext::copies::OfferThrottle;
use crate::ext::host::Host;
use crate::ext::zend::layout::share;
use crate::ext::{settings, zend};
use crate::shm::images::{Images, PinningReader};
use crate::shm::{HashedKey, Segment};

/// The start of an image's body. The words of its validator follow, and then the strings and arrays.
#[repr(C)]
struct BodyHeader {
    value: ManuallyDrop<Zval>,
    validator_words: u32,
    form: Form,
}

/// One thread's access to the images.
pub struct ImageReader {
    images: &'static Images,
    segment: &'static Segment,
    pub(super) reader: RefCell<PinningReader>,
    throttle: OfferThrottle,
}

thread_local!(static READER: OnceCell<Rc<ImageReader>> = const { OnceCell::new() });

/// Call it before any PHP code runs.
pub fn request_started() {
    // SAFETY: all that the last request held has gone with it.
    ImageReader::existing().inspect(|ours| unsafe { ours.reader.borrow_mut().release() });
}

impl ImageReader {
    pub fn get(host: &Host) -> Option<Rc<Self>> {
        Self::existing().or_else(|| {
            let images = *host.images.as_ref()?.as_ref().ok()?;
            // Any string could then be a script's name, as `freeze` treats absolute paths. A pool can set it.
            (settings::flag("opcache.use_cwd") != Some(false)).then_some(())?;
            // It hands immutable values to other threads by pointer, and they have no pins on them.
            (!zend::has_class("parallel\\Runtime")).then_some(())?;
            let (segment, reader) = (host.segment, PinningReader::new(images).into());
            let ours = Self { images, segment, reader, throttle: OfferThrottle::default() };
            Some(READER.with(|known| Rc::clone(known.get_or_init(|| Rc::new(ours)))))
        })
    }

    /// A thread that is ending has none any more.
    pub(super) fn existing() -> Option<Rc<Self>> {
        READER.try_with(|known| known.get().cloned()).ok()?
    }

    /// Puts the image of `key` in `out`, which holds nothing to release, if its entry is still valid.
    #[inline(always)]
    pub fn read(&self, key: HashedKey, watch: Option<&Watch>, out: &mut Zval) -> Option<Form> {
        // SAFETY: the reader has pinned the body, which `offer` wrote.
        self.read_body(key, watch, out).map(|body| unsafe { (*body.cast::<BodyHeader>()).form })
    }

    /// As [`Self::read`]. Its result says, when called in this request, whether the entry is still that one.
    pub fn read_confirmable(
        &self,
        key: HashedKey,
        watch: Option<&Watch>,
        out: &mut Zval,
    ) -> Option<impl Fn(Option<&Watch>) -> bool + use<'_>> {
        let body = self.read_body(key, watch, out)?;
        // SAFETY: the body stays pinned until the next request starts.
        Some(move |watch: Option<&Watch>| unsafe { self.is_valid(body, watch) })
    }

    #[inline(always)]
    fn read_body(&self, key: HashedKey, watch: Option<&Watch>, out: &mut Zval) -> Option<*const u8> {
        // SAFETY: the reader has pinned the body, which `offer` wrote.
        unsafe {
            let fetch_version_stamp = |hint| self.segment.prefetch(hint);
            let body =
                self.reader.borrow_mut().find(key, fetch_version_stamp, |body| self.is_valid(body, watch))?;
            share(&(*body.cast::<BodyHeader>()).value, out);
            Some(body)
        }
    }

    #[inline(always)]
    unsafe fn is_valid(&self, body: *const u8, watch: Option<&Watch>) -> bool {
        let header = body.cast::<BodyHeader>();
        // SAFETY: the caller passes a body that `offer` wrote, and keeps it from being reused.
        let validator =
            unsafe { slice::from_raw_parts(header.add(1).cast(), (*header).validator_words as usize) };
        cache::confirms_exported(watch, self.segment, validator)
    }

    /// Makes an image of `decoded` if the host has read its entry before. False if images are of no
    /// use for it: there is no room, or this request has pinned all that one may.
    #[inline]
    pub fn offer(
        &self,
        key: HashedKey,
        watch: Option<&Watch>,
        decoded: &Decoded,
        validator: &Validator,
    ) -> bool {
        let is_wanted = || validator.is_reread() && (!self.images.is_nearly_full() || self.throttle.allows());
        if self.reader.borrow().is_full() {
            return false;
        }
        if !is_wanted() {
            return true;
        }
        let has_image = self.admit(key, watch, decoded, validator);
        if let Some([image, bucket]) = self.images.sample_addresses(key).filter(|_| has_image) {
            for address in [image, bucket, validator.version_stamp_address()] {
                self.segment.prefer_huge_page(address);
            }
        }
        has_image
    }

    /// Nothing here calls PHP or its allocator, so no fatal error can come while the lock is held.
    #[inline(never)]
    fn admit(&self, key: HashedKey, watch: Option<&Watch>, decoded: &Decoded, validator: &Validator) -> bool {
        let Some(writer) = self.images.writer() else { return false };
        // SAFETY: the writer keeps the body from being reused.
        if writer.find(key).is_some_and(|body| unsafe { self.is_valid(body, watch) }) {
            return true;
        }
        let Some(freezer) = Freezer::measure(&decoded.value, &writer) else { return false };
        let (hint, validator) =
            (self.segment.hint_for(validator.version_stamp_address()), validator.export(self.segment));
        let header_bytes = size_of::<BodyHeader>() + size_of_val(&*validator);
        writer.insert(key, hint, header_bytes + freezer.bytes(), clock::coarse_now(), |mut room| {
            let header = room.take(header_bytes).writable.cast::<BodyHeader>();
            let value = ManuallyDrop::new(Zval::new());
            // SAFETY: the room has been measured for the header, the validator and the value.
            unsafe {
                header.write(BodyHeader {
                    value,
                    validator_words: validator.len() as u32,
                    form: decoded.form,
                });
                header.add(1).cast::<u64>().copy_from_nonoverlapping(validator.as_ptr(), validator.len());
                freezer.write(&decoded.value, room, (&raw mut (*header).value).cast());
            }
        })
    }
}
