//! What a worker keeps from one request to the next, so that a constructor has little to do.

use std::cell::RefCell;
use std::collections::BTreeMap;

use xxhash_rust::xxh3::xxh3_64_with_seed;

use crate::cache::{CodecKind, Levels};
use crate::error::Result;
use crate::ext::copies::{self, Copies};
use crate::ext::host;
use crate::os;
use crate::remote::Client;

/// What the caches of one address, prefix and codec share.
pub struct Scope {
    pub levels: &'static Levels,
    /// Identifies the address, the prefix and the codec, in every process of the host.
    pub id: u64,
    pub copies: Copies,
}

type ByPrefix = BTreeMap<Vec<u8>, (&'static Levels, u64)>;

struct Worker {
    copies: Copies,
    /// By client and codec.
    levels: BTreeMap<(usize, CodecKind), ByPrefix>,
}

thread_local!(static WORKER: RefCell<Option<Worker>> = const { RefCell::new(None) });

pub fn scope(client: Option<&'static Client>, prefix: &[u8], codec: CodecKind) -> Result<Scope> {
    let host = host()?;
    WORKER.with_borrow_mut(|worker| {
        let worker = worker.get_or_insert_with(|| Worker {
            copies: Copies::new(host.settings.worker_size),
            levels: BTreeMap::new(),
        });
        let address = client.map_or(0, os::id);
        let prefixes = worker.levels.entry((address, codec)).or_default();
        let (levels, id) = match prefixes.get(prefix) {
            Some(known) => *known,
            None => {
                let levels = Box::new(Levels::open(host.segment, host.table, client, prefix, codec)?);
                let id = xxh3_64_with_seed(prefix, u64::from(levels.space()) << 1 | codec as u64);
                *prefixes.entry(prefix.to_vec()).or_insert((Box::leak(levels), id))
            }
        };
        Ok(Scope { levels, id, copies: worker.copies.clone() })
    })
}

/// Not borrowed from the worker, since dropping a copy can run code that builds a cache.
fn copies() -> Option<Copies> {
    WORKER.with_borrow(|worker| worker.as_ref().map(|worker| worker.copies.clone()))
}

pub fn drop_copies() {
    copies::set_open(false);
    copies().inspect(Copies::clear);
}

pub fn request_ended() {
    copies::set_open(false);
    copies().inspect(Copies::forget);
}
