//! Refuses buyers of a sold-out SKU from the host's memory.
//!
//! A retry of a successful order must not be refused, whichever host took it. So what is kept is
//! a page of the sale's Bloom filter of order ids, read in the script that found the SKU empty.
//! While it stays empty no order for it can succeed, so an id that the page rules out is new.
//!
//! A page's key holds a random generation, which is cached under the sale's restock signal. When units
//! come back that key is written, the listener invalidates the generation, and all pages are unreachable.
//! A hold that expires writes nothing, so a page also ends when the next hold is due.

use std::cell::RefCell;

use xxhash_rust::xxh3::xxh3_128;

use super::keys::SIGNAL_PREFIX;
use super::order::Order;
use super::wire::Head;
use crate::clock::{self, Millis};
use crate::coherence::Watch;
use crate::error::Result;
use crate::os;
use crate::remote::Client;
use crate::shm::{Changes, Key, Meta, Priority, Table};

const PAGE_BYTES: usize = 2048;
/// Bounds how long a host goes on refusing after a change that nothing announces: an eviction.
const PAGE_LIFE: Millis = 500;
const GENERATION_LIFE: Millis = 60_000;

/// 64 bits for each unit lets one new order in 10,000 through to Redis, and leaves room for
/// orders that were released and for restocking. A fuller filter is slower, never wrong.
pub fn filter_pages(units: u64) -> u64 {
    units.div_ceil(PAGE_BYTES as u64 / 8).clamp(16, 512)
}

/// Where an order id lies in the filter. Part of the stored format.
#[derive(Clone, Copy)]
pub struct Fingerprint {
    pick: u32,
    bits: [u16; 3],
}

impl Fingerprint {
    #[inline]
    pub fn of(order_id: &[u8]) -> Self {
        let hash = xxh3_128(order_id);
        Self { pick: hash as u32, bits: [32, 48, 64].map(|at| (hash >> at) as u16 % (PAGE_BYTES as u16 * 8)) }
    }

    pub fn put(&self, out: &mut Vec<u8>) {
        out.extend_from_slice(&self.pick.to_le_bytes());
        self.bits.iter().for_each(|bit| out.extend_from_slice(&bit.to_le_bytes()));
    }

    /// Redis numbers bits from the top of each byte.
    #[inline]
    fn is_absent_from(&self, page: &[u8]) -> bool {
        let is_clear = |bit: &u16| page[usize::from(bit / 8)] & (0x80 >> (bit % 8)) == 0;
        page.len() == PAGE_BYTES && self.bits.iter().any(is_clear)
    }
}

/// Lasts until the sale's next restock signal.
#[derive(Clone, Copy)]
pub struct Generation {
    random: u64,
    pages: u32,
    epoch: u32,
}

impl Generation {
    /// Starts with a zero byte, as no restock signal's key does.
    #[inline]
    fn page_key(&self, fingerprint: Fingerprint, sku: &[u8], out: &mut Vec<u8>) {
        out.clear();
        out.push(0);
        out.extend_from_slice(&self.random.to_le_bytes());
        out.extend_from_slice(&(fingerprint.pick % self.pages).to_le_bytes());
        out.extend_from_slice(sku);
    }
}

/// Where to keep a page that Redis may send.
pub struct PendingPage {
    generation: Generation,
    key: Vec<u8>,
    changes: Changes,
}

pub enum Decision {
    Refuse,
    /// With a generation, a page that Redis now sends can be kept.
    AskRedis(Option<Generation>),
}

pub struct SoldOut {
    table: &'static Table,
    watch: &'static Watch,
    restock_signal: Vec<u8>,
}

impl SoldOut {
    pub fn new(client: &'static Client, table: &'static Table, restock_signal: &[u8]) -> Result<Self> {
        Ok(Self {
            table,
            watch: Watch::get(client, table, SIGNAL_PREFIX.as_bytes())?,
            restock_signal: restock_signal.to_vec(),
        })
    }

    #[inline]
    fn signal_key(&self) -> Key<'_> {
        Key::new(self.watch.space(), &self.restock_signal)
    }

    #[inline]
    pub fn decide(&self, order: &Order, fingerprint: Fingerprint) -> Decision {
        thread_local!(static BUFFERS: RefCell<(Vec<u8>, Vec<u8>)> = const { RefCell::new((Vec::new(), Vec::new())) });
        let now = clock::coarse_now() + clock::COARSE_LAG;
        BUFFERS.with_borrow_mut(|(key, value)| {
            let Some(generation) = self.generation(now, value) else { return Decision::AskRedis(None) };
            let is_refused = order.items.iter().any(|(sku, _)| {
                generation.page_key(fingerprint, sku, key);
                let page = self.table.read(&Key::new(self.watch.space(), key), now, value);
                page.is_some_and(|page| fingerprint.is_absent_from(page.value))
            });
            if is_refused { Decision::Refuse } else { Decision::AskRedis(Some(generation)) }
        })
    }

    #[inline]
    fn generation(&self, now: Millis, buffer: &mut Vec<u8>) -> Option<Generation> {
        let epoch = self.watch.current_epoch(now)?;
        let record = self.table.read(&self.signal_key(), now, buffer)?;
        let (random, pages) = record.value.split_first_chunk()?;
        let pages = u32::from_le_bytes(pages.try_into().ok()?);
        (record.meta.epoch == epoch && pages > 0).then(|| Generation {
            random: u64::from_le_bytes(*random),
            pages,
            epoch,
        })
    }

    /// Taken before asking Redis, for each of the order's SKUs as they are sorted.
    pub fn prepare(
        &self,
        generation: Generation,
        order: &Order,
        fingerprint: Fingerprint,
    ) -> Vec<PendingPage> {
        let pending = |(sku, _)| {
            let mut key = Vec::new();
            generation.page_key(fingerprint, sku, &mut key);
            PendingPage { generation, changes: self.table.changes(&Key::new(self.watch.space(), &key)), key }
        };
        order.items.sorted().into_iter().map(pending).collect()
    }

    /// Drops the pages that would refuse a retry of an order that may have succeeded, and any that
    /// are on their way. The restock that made it possible may not have reached this host yet.
    pub fn invalidate_pages(&self, order: &Order, fingerprint: Fingerprint) -> Result<()> {
        let mut key = Vec::new();
        let Some(generation) = self.generation(clock::coarse_now(), &mut key) else { return Ok(()) };
        order.items.iter().try_for_each(|(sku, _)| {
            generation.page_key(fingerprint, sku, &mut key);
            self.table.invalidate(&Key::new(self.watch.space(), &key))
        })
    }

    /// Records that Redis, asked at `asked`, had none of a SKU left.
    ///
    /// The first refusal only begins the generation, which has to be older than any of its pages.
    pub fn keep_page(
        &self,
        pending: Option<&PendingPage>,
        asked: Millis,
        head: &Head,
        page: &[u8],
    ) -> Result<()> {
        let Some(pending) = pending.filter(|pending| pending.generation.pages == head.filter_pages) else {
            return self.begin_generation(head.filter_pages);
        };
        let life = head.due.min(head.closes).min(head.expires).saturating_sub(head.now + 1).min(PAGE_LIFE);
        let meta =
            Meta { expires: asked + life, epoch: pending.generation.epoch, priority: Priority::Normal };
        self.table
            .fill(&Key::new(self.watch.space(), &pending.key), pending.changes, page, meta, clock::now())
            .map(drop)
    }

    fn begin_generation(&self, pages: u32) -> Result<()> {
        let now = clock::now();
        let permit = self.watch.permit().filter(|permit| self.watch.hears(*permit, &self.restock_signal));
        let Some(permit) = permit else { return Ok(()) };
        let expires = now + permit.life_cap.min(GENERATION_LIFE);
        let meta = Meta { expires, epoch: permit.epoch, priority: Priority::High };
        let value = [&os::random().to_le_bytes()[..], &pages.to_le_bytes()].concat();
        self.table.put(&self.signal_key(), &value, meta, now).map(drop)
    }

    pub fn forget(&self) -> Result<()> {
        self.table.invalidate(&self.signal_key())
    }

    /// Also tells other hosts, where Redis will not.
    pub fn announce(&self) -> Result<()> {
        let forgotten = self.forget();
        self.watch.announce(&[&self.restock_signal]);
        forgotten
    }
}
