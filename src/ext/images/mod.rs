//! Decoded values in shared memory, which every worker with short requests hands to PHP by pointer.
//!
//! PHP does not count its uses of them, so a request pins each image that it reads until the next
//! request starts. No earlier moment is safe: the engine releases some strings, such as the names of
//! stream wrappers, after every hook that an extension has.

mod fork;
mod freeze;

use std::cell::{Cell, RefCell};
use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::slice;

use ext_php_rs::ffi;
use ext_php_rs::types::Zval;
use xxhash_rust::xxh3::xxh3_64;

use super::codec::{Decoded, Form};
use super::host::Host;
use super::settings;
use super::zend::layout::share;
use crate::cache::{self, Validator};
use crate::clock;
use crate::coherence::Watch;
use crate::error::Result;
use crate::shm::Segment;
use crate::shm::images::{Images, Key, Reader};
use freeze::Freezer;

/// While images push out others that are in use, one offer in this many is taken. A hot key still
/// gets in at once, while keys that outnumber the room do not pay for an image on every read.
const OFFERS_PER_EVICTION: u32 = 8;

/// The start of an image's body. The words of its validator follow, and then the strings and arrays.
#[repr(C)]
struct Head {
    value: ManuallyDrop<Zval>,
    validator_words: u32,
    form: Form,
}

/// One thread's way to the images.
pub struct ImageReader {
    images: &'static Images,
    segment: &'static Segment,
    reader: RefCell<Reader>,
    offers_while_crowded: Cell<u32>,
}

thread_local!(static READER: Cell<Option<&'static ImageReader>> = const { Cell::new(None) });

/// At start-up. `None` where a request may go on for ever, and would never release what it has read.
pub fn open(segment: &'static Segment, size: usize) -> Option<Result<&'static Images>> {
    let is_long_running =
        [c"cli", c"phpdbg", c"embed", c"micro", c"frankenphp"].contains(&super::zend::server_api());
    (size > 0 && !is_long_running).then(|| {
        // SAFETY: the engine returns a static C string, which names its version and build options.
        let build = unsafe { CStr::from_ptr(ffi::ext_php_rs_php_build_id()) };
        Images::open(segment, size, xxh3_64(build.to_bytes())).inspect(|_| fork::watch())
    })
}

/// Call it before any PHP code runs.
pub fn request_started() {
    // SAFETY: all that the last request held has gone with it.
    READER.get().inspect(|ours| unsafe { ours.reader.borrow_mut().release() });
}

impl ImageReader {
    pub fn get(host: &Host) -> Option<&'static Self> {
        READER.get().or_else(|| {
            let images = *host.images.as_ref()?.as_ref().ok()?;
            // Any string could then be a script's name, as `freeze` treats absolute paths. A pool can set it.
            (settings::flag("opcache.use_cwd") != Some(false)).then_some(())?;
            let (segment, reader) = (host.segment, Reader::new(images).into());
            let ours = Self { images, segment, reader, offers_while_crowded: 0.into() };
            READER.set(Some(Box::leak(Box::new(ours))));
            READER.get()
        })
    }

    /// Puts the image of `key` in `out`, which holds nothing to release, if its entry is still true.
    #[inline(always)]
    pub fn read(&self, key: Key, watch: Option<&Watch>, out: &mut Zval) -> Option<Form> {
        // SAFETY: the reader has pinned the body, which `offer` wrote.
        unsafe {
            let fetch_version_stamp = |hint| self.segment.prefetch(hint);
            let body =
                self.reader.borrow_mut().find(key, fetch_version_stamp, |body| self.is_true(body, watch))?;
            let head = &*body.cast::<Head>();
            share(&head.value, out);
            Some(head.form)
        }
    }

    #[inline(always)]
    unsafe fn is_true(&self, body: *const u8, watch: Option<&Watch>) -> bool {
        let head = body.cast::<Head>();
        // SAFETY: the caller passes a body that `offer` wrote, and keeps it from being reused.
        let validator =
            unsafe { slice::from_raw_parts(head.add(1).cast(), (*head).validator_words as usize) };
        cache::confirms_exported(watch, self.segment, validator)
    }

    /// Makes an image of `decoded` if the host has read its entry before. False if images are of no
    /// use for it: there is no room, or this request has pinned all that one may.
    #[inline]
    pub fn offer(&self, key: Key, watch: Option<&Watch>, decoded: &Decoded, validator: &Validator) -> bool {
        let is_its_turn = || {
            let offers = self.offers_while_crowded.get().wrapping_add(1);
            self.offers_while_crowded.set(offers);
            offers.is_multiple_of(OFFERS_PER_EVICTION)
        };
        let is_wanted = || validator.is_reread() && (!self.images.is_crowded() || is_its_turn());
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
    fn admit(&self, key: Key, watch: Option<&Watch>, decoded: &Decoded, validator: &Validator) -> bool {
        let Some(writer) = self.images.writer() else { return false };
        // SAFETY: the writer keeps the body from being reused.
        if writer.find(key).is_some_and(|body| unsafe { self.is_true(body, watch) }) {
            return true;
        }
        let Some(freezer) = Freezer::measure(&decoded.value, &writer) else { return false };
        let (hint, validator) =
            (self.segment.hint_for(validator.version_stamp_address()), validator.export(self.segment));
        let head_bytes = size_of::<Head>() + size_of_val(&*validator);
        writer.insert(key, hint, head_bytes + freezer.bytes(), clock::coarse_now(), |mut room| {
            let head = room.take(head_bytes).writable.cast::<Head>();
            let value = ManuallyDrop::new(Zval::new());
            // SAFETY: the room has been measured for the head, the validator and the value.
            unsafe {
                head.write(Head { value, validator_words: validator.len() as u32, form: decoded.form });
                head.add(1).cast::<u64>().copy_from_nonoverlapping(validator.as_ptr(), validator.len());
                freezer.write(&decoded.value, room, (&raw mut (*head).value).cast());
            }
        })
    }
}
