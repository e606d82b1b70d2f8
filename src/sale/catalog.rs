//! A campaign's details and products. Unlike stock, they are simply reloaded when they are missing.
//!
//! Each is a hash that is only ever written whole. Its version field tells a SKU that the sale does
//! not have from a hash that Redis does not have.

use std::iter;
use std::time::Duration;

use super::campaign::{Application, Campaign, read_products};
use super::wire::{self, YES};
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::remote::{Reply, Retry, Script, script};
use crate::wait;

static CATALOG: Script = script!(Safe, "lua/ledger.lua", "lua/fill.lua", "lua/catalog.lua");

const VERSION_FIELD: &[u8] = b"version";
const VERSION: &[u8] = b"1";
/// Starts each other field, which the SKU completes. The details are under the empty SKU.
const ITEM: &[u8] = b":";
const MOST_BYTES: usize = 64 << 20;
/// How long others wait for the caller that reloads, before one of them takes over.
const LEASE: Millis = 5000;

#[derive(Debug, Clone, Copy)]
pub enum Part {
    Details,
    Products,
}

impl Part {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Details => "details",
            Self::Products => "products",
        }
    }
}

/// Payloads by SKU.
type Entries = Vec<(Vec<u8>, Vec<u8>)>;

/// The content of a hash, on its way to Redis.
#[derive(Default)]
pub struct Fields {
    pairs: Vec<[Vec<u8>; 2]>,
    bytes: usize,
}

impl Fields {
    pub fn of_details(payload: Vec<u8>) -> Self {
        Self { bytes: payload.len(), pairs: vec![[ITEM.to_vec(), payload]] }
    }

    pub fn push(&mut self, sku: &[u8], payload: Vec<u8>) -> Result<()> {
        self.bytes += payload.len();
        if self.bytes > MOST_BYTES {
            return Err(Error::Invalid(format!(
                "a sale's products can take at most {} MiB",
                MOST_BYTES >> 20
            )));
        }
        self.pairs.push([[ITEM, sku].concat(), payload]);
        Ok(())
    }

    pub fn args(&self) -> impl Iterator<Item = &[u8]> {
        [VERSION_FIELD, VERSION].into_iter().chain(self.pairs.iter().flatten().map(Vec::as_slice))
    }
}

impl Campaign {
    /// The payloads of `part` by SKU, in the order of their SKUs: all of them, or that of `only`.
    pub fn read(&self, part: Part, only: Option<&[u8]>, application: &dyn Application) -> Result<Entries> {
        let ledger = &self.stock.ledger;
        let key = ledger.keys.other(part.name());
        let step = |args: &[&[u8]]| ledger.run(&CATALOG, &[&key, &[&key[..], b"-lease"].concat()], args);
        let (mut pause, deadline) = (Duration::from_millis(2), clock::now() + 2 * LEASE);
        loop {
            if let Some(entries) = self.fetch(&key, only)? {
                return Ok(entries);
            }
            if step(&[b"claim", LEASE.to_string().as_bytes()])?.code == YES || clock::now() > deadline {
                break;
            }
            wait::sleep(pause)?;
            pause = Duration::from_millis(50).min(pause * 2);
        }
        let loaded = match part {
            Part::Details => application.details().map(Fields::of_details),
            Part::Products => read_products(application).map(|(_, fields)| fields),
        };
        // The loader's error is the one to report, and the lease ends by itself if this fails.
        let fields = loaded.inspect_err(|_| drop(step(&[b"abandon"])))?;
        let terms = wire::numbers(&[self.schedule.warms(), self.schedule.ends, self.schedule.keep_for]);
        step(&[&b"store"[..], &terms].into_iter().chain(fields.args()).collect::<Vec<_>>())?;
        Ok(entries(fields.pairs.iter().map(|[field, payload]| (&field[..], &payload[..])), only))
    }

    /// `None` if the hash is missing.
    fn fetch(&self, key: &[u8], only: Option<&[u8]>) -> Result<Option<Entries>> {
        let ledger = &self.stock.ledger;
        let field = only.map(|sku| [ITEM, sku].concat());
        let replies = match &field {
            Some(field) => {
                ledger.client.call(&ledger.keys.ledger, Retry::Safe, &[b"HMGET", key, VERSION_FIELD, field])
            }
            None => ledger.client.call(&ledger.keys.ledger, Retry::Safe, &[b"HGETALL", key]),
        };
        let mut values = replies.get(0)?.array()?.map(|value| match value {
            Reply::Bytes(bytes) => Some(bytes),
            _ => None,
        });
        let pairs: Vec<_> = match &field {
            Some(field) => [VERSION_FIELD, field]
                .into_iter()
                .zip(values)
                .filter_map(|(field, value)| Some((field, value?)))
                .collect(),
            None => iter::from_fn(|| values.next()?.zip(values.next()?)).collect(),
        };
        match pairs.iter().find(|(field, _)| *field == VERSION_FIELD) {
            None => Ok(None),
            Some((_, VERSION)) => Ok(Some(entries(pairs.into_iter(), only))),
            Some(_) => Err(Error::Refused("the sale was stored by a later release of preheat".into())),
        }
    }
}

fn entries<'a>(pairs: impl Iterator<Item = (&'a [u8], &'a [u8])>, only: Option<&[u8]>) -> Entries {
    let items = pairs.filter_map(|(field, payload)| Some((field.strip_prefix(ITEM)?, payload)));
    let wanted = items.filter(|(sku, _)| only.is_none_or(|only| only == *sku));
    let mut entries: Entries = wanted.map(|(sku, payload)| (sku.to_vec(), payload.to_vec())).collect();
    entries.sort_unstable();
    entries
}
