//! `Preheat\Cache`: arguments and values on their way to and from `crate::cache`.

pub mod entry;
mod loading;
mod local;
mod options;
mod reads;
mod refresh;
mod stats;
mod worker;
mod writes;

use std::cell::Cell;

use ext_php_rs::types::Zval;

pub use loading::{context, load_batch};
pub use worker::request_ended;

use super::codec::Codec;
use super::copies::Copies;
use super::images::ImageReader;
use super::zend::{self, Call, Class};
use crate::cache::{Cache, MOST_TAGS, Scratch, Validator};
use crate::coherence::Watch;
use crate::error::Result;

pub static CLASS: Class<State> = Class::new("Cache");
const FALLBACK_SLOT: usize = 0;

pub struct State {
    pub core: Cache,
    pub codec: Codec,
    copies: Copies<Validator>,
    images: Option<&'static ImageReader>,
    /// Tells this address, prefix and codec from others among the copies and the images.
    scope: u64,
    watch: Option<&'static Watch>,
    scratch: Cell<Option<Box<Scratch>>>,
    decodes: Cell<u64>,
}

pub fn register() {
    CLASS
        .declare()
        .private_slot("fallback")
        .method(options::SIGNATURE, options::construct)
        .method("remember(string $key, ?float $ttl, callable $loader, array $tags = []): mixed", reads::remember)
        .method(
            "rememberMany(array $keys, ?float $ttl, callable $loader, array $tags = []): array",
            reads::remember_many,
        )
        .method("get(string $key, mixed $default = null): mixed", reads::get)
        .method("getMany(array $keys): array", reads::get_many)
        .method("has(string $key): bool", reads::has)
        .method("ttl(string $key): ?float", reads::ttl)
        .method("set(string $key, mixed $value, ?float $ttl = null, array $tags = []): bool", writes::set)
        .method("setMany(iterable $values, ?float $ttl = null, array $tags = []): bool", writes::set_many)
        .method("add(string $key, mixed $value, ?float $ttl = null): bool", writes::add)
        .method("increment(string $key, int $by = 1): int", writes::increment)
        .method(
            "update(string $key, callable $writer, bool $replace = false, ?float $ttl = null, array $tags = []): mixed",
            writes::update,
        )
        .method("delete(string ...$keys): bool", writes::delete)
        .method("invalidateTags(string ...$tags): bool", writes::invalidate_tags)
        .method("clear(string $keyPrefix = ''): bool", writes::clear)
        .method("stats(): array", stats::stats)
        .register();
    entry::register();
}

/// At the end of a request, while Redis can still be reached.
pub fn end_request() {
    refresh::forget_pending();
    crate::cache::abort_abandoned();
    worker::drop_copies();
}

impl State {
    pub fn encode(&self, value: &Zval) -> Result<Vec<u8>> {
        // Enough for a typical row, which would otherwise be copied at each doubling.
        let mut payload = Vec::with_capacity(512);
        self.codec.encode(value, &mut payload).map(|()| payload)
    }

    /// An optional `array $tags`.
    fn tags(&self, call: &Call, number: usize) -> Result<Vec<Vec<u8>>> {
        let mut tags = Vec::new();
        if let Some(given) = call.optional(number, Call::array)? {
            zend::for_each(given, |_, tag| {
                tags.push(zend::bytes(&zend::key_of(tag)?).to_vec());
                if tags.len() > MOST_TAGS { self.core.check_tags(&tags) } else { Ok(()) }
            })?;
        }
        self.core.check_tags(&tags).map(|()| tags)
    }
}

/// The items of a list of keys, as strings.
fn names(list: &Zval) -> Result<Vec<Zval>> {
    let mut names = Vec::with_capacity(list.array().map_or(0, |array| array.len()));
    zend::for_each(list, |_, name| zend::key_of(name).map(|name| names.push(name)))?;
    Ok(names)
}
