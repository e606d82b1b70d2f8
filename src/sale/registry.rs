//! The sales that this host has used, as Redis last described them to any of its processes.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::order::LONGEST_ID;
use super::wire::{Head, Level, StockStatus};
use crate::clock::{self, Millis};
use crate::error::Result;
use crate::guard::name;
use crate::metrics::Registry;
use crate::remote::Client;
use crate::shared_struct;
use crate::shm::Segment;

/// Past this many, the sale that was used longest ago is forgotten.
const MOST_SALES: usize = 512;
/// The address without credentials, and the name.
const SALES: Registry<2, MOST_SALES, LONGEST_ID> = Registry("sales");

shared_struct! {
    /// Written without a lock.
    struct LastSeen {
        at: AtomicU64,
        /// When the stock expires. Zero if it was not live.
        live_until: AtomicU64,
        /// When stock that has been sold from expires. Zero if there was none.
        in_use_until: AtomicU64,
        units: [AtomicU64; 4],
    }
}

/// By the slots of [`SALES`].
fn last_seen(segment: &Segment) -> Result<&'static [LastSeen; MOST_SALES]> {
    segment.region("sales", b"")
}

pub struct SaleSummary {
    /// Without credentials.
    pub address: Vec<u8>,
    pub name: Vec<u8>,
    pub total: Level,
    /// How long ago Redis said so.
    pub age: Millis,
}

/// The live sales that this host has used. Asks nothing of Redis.
pub fn summaries(segment: &Segment) -> Result<Vec<SaleSummary>> {
    let (sales, now) = (last_seen(segment)?, clock::now());
    let if_live = |slot: usize| {
        let LastSeen { at, live_until, units, .. } = &sales[slot];
        let [loaded, remaining, held, confirmed] = units.each_ref().map(|units| units.load(Relaxed));
        let total = Level { loaded, remaining, held, confirmed };
        (live_until.load(Relaxed) > now).then(|| (total, now.saturating_sub(at.load(Relaxed))))
    };
    let summary = |([address, name], live): ([Vec<u8>; 2], Option<(Level, Millis)>)| {
        live.map(|(total, age)| SaleSummary { address, name, total, age })
    };
    Ok(SALES.read(segment, if_live)?.into_iter().filter_map(summary).collect())
}

/// One sale's access to the registry.
pub struct SaleRecord {
    sales: &'static [LastSeen; MOST_SALES],
    client: &'static Client,
    name: Vec<u8>,
    id: Vec<u8>,
}

impl SaleRecord {
    pub fn new(client: &'static Client, name: &[u8]) -> Result<Self> {
        let id = name::on_host(Some(client), name);
        Ok(Self { sales: last_seen(client.segment())?, client, name: name.to_vec(), id })
    }

    /// Notes the reply to a script that was sent at `asked`.
    ///
    /// If stock that had been sold from has vanished since before then, returns how long it had to live.
    pub fn note(&self, head: &Head, asked: Millis) -> Option<Millis> {
        let is_live = head.status == StockStatus::Live;
        let seen = &self.sales[self.find().or_else(|| is_live.then(|| self.register())?)?];
        let until = if is_live { asked + head.expires.saturating_sub(head.now + 1) } else { 0 };
        seen.live_until.store(until, Relaxed);
        match head.status {
            StockStatus::Absent => {
                return seen.in_use_until.load(Relaxed).checked_sub(clock::now()).filter(|life| *life > 0);
            }
            StockStatus::Lost => return None,
            StockStatus::Live | StockStatus::Closed => {}
        }
        seen.in_use_until.store(if head.has_orders { until } else { 0 }, Relaxed);
        let Level { loaded, remaining, held, confirmed } = head.total;
        for (counter, units) in seen.units.iter().zip([loaded, remaining, held, confirmed]) {
            counter.store(units, Relaxed);
        }
        seen.at.store(asked, Relaxed);
        None
    }

    fn find(&self) -> Option<usize> {
        SALES.find(self.client.segment(), &self.id)
    }

    #[cold]
    fn register(&self) -> Option<usize> {
        let address = self.client.address().to_string();
        let oldest = || (0..MOST_SALES).min_by_key(|slot| self.sales[*slot].at.load(Relaxed));
        let reset = |slot: usize, is_new| {
            if is_new {
                self.sales[slot].at.store(clock::now(), Relaxed);
                self.sales[slot].live_until.store(0, Relaxed);
                self.sales[slot].in_use_until.store(0, Relaxed);
            }
        };
        let fields = [address.as_bytes(), &self.name];
        SALES.upsert(self.client.segment(), &self.id, fields, oldest, reset).ok()?;
        self.find()
    }
}
