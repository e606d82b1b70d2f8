//! Loading, raising and lowering the stock; reserving, confirming and releasing.

use super::ledger::{Ledger, Replication};
use super::order::{MOST_SKUS, MOST_UNITS, Order, Quantities, check_id};
use super::sold_out::{Decision, Generation, filter_pages};
use super::wire::{self, CONFIRMED, EXPIRED, Level, NEVER, NO, RELEASED, WireReader, YES};
use crate::clock::{self, LONGEST, Millis};
use crate::error::{Error, Result, quoted};
use crate::os;
use crate::remote::{Client, Script, script};
use crate::shm::Table;

static LOAD: Script = script!(Safe, "lua/ledger.lua", "lua/fill.lua", "lua/load.lua");
static RESERVE: Script = script!(
    Safe,
    "lua/reserve_one.lua",
    "lua/ledger.lua",
    "lua/supply.lua",
    "lua/settle.lua",
    "lua/reserve.lua"
);
static CONCLUDE: Script =
    script!(Safe, "lua/ledger.lua", "lua/supply.lua", "lua/settle.lua", "lua/find.lua", "lua/conclude.lua");
static RESTOCK: Script = script!(Safe, "lua/ledger.lua", "lua/supply.lua", "lua/restock.lua");
static WITHDRAW: Script = script!(Safe, "lua/ledger.lua", "lua/withdraw.lua");
static LEVELS: Script = script!(Safe, "lua/ledger.lua", "lua/supply.lua", "lua/settle.lua", "lua/levels.lua");

// The answers of reserve.lua.
const OTHER_ORDER: u8 = 3;
const NOT_LOADED: u8 = 4;
const NOT_OPEN: u8 = 5;
const UNKNOWN_SKU: u8 = 6;
const OVER_LIMIT: u8 = 7;
const SHORT: u8 = 8;
const NONE_LEFT: u8 = 9;
const WAS_RELEASED: u8 = 10;
const HAS_EXPIRED: u8 = 11;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Reservation {
    Reserved,
    SoldOut,
    LimitReached,
    NotOpen,
    NotLoaded,
    UnknownSku,
    /// The order was reserved and has since been released or refunded.
    Released,
    /// The order was reserved and its hold has since run out.
    Expired,
}

#[derive(Debug, PartialEq, Eq)]
pub struct SkuLevel {
    pub sku: Vec<u8>,
    pub level: Level,
    /// What had been sold when it was loaded.
    pub sold_earlier: u64,
    /// Units that were withdrawn while orders had them. They leave the stock as they come back.
    pub shortfall: u64,
}

pub struct Stock {
    pub(super) ledger: Ledger,
    /// When stock that is loaded from here opens and closes.
    pub(super) window: (Millis, Millis),
}

impl Stock {
    pub fn new(
        client: &'static Client,
        table: &'static Table,
        name: &[u8],
        replication: Replication,
    ) -> Result<Self> {
        Ledger::new(client, table, name, replication).map(|ledger| Self { ledger, window: (0, NEVER) })
    }

    pub fn name(&self) -> &[u8] {
        &self.ledger.name
    }

    /// False, and nothing changes, once anything has been reserved.
    pub fn load(&self, quantities: &Quantities, ttl: Millis) -> Result<bool> {
        let params = self.params(ttl, quantities);
        let is_loaded = self.ledger.run_supplying(&LOAD, &[], &[&params, &quantities.packed])?.code == YES;
        self.replicated_if(is_loaded, &[b"head"], b"")
    }

    /// Adds units, and SKUs that are new. False if the stock is not loaded.
    pub fn restock(&self, quantities: &Quantities, id: Option<&[u8]>) -> Result<bool> {
        let random = os::random().to_le_bytes();
        let id = id.unwrap_or(&random);
        check_id("a restock's id", id)?;
        let limits = wire::numbers(&[MOST_SKUS as u64, MOST_UNITS]);
        let answer = self.ledger.run_supplying(&RESTOCK, &[], &[id, &quantities.packed, &limits])?;
        match answer.code {
            code @ (NO | YES) => self.replicated_if(code == YES, &[&answer.rest], b""),
            _ => Err(Error::Invalid(format!(
                "a sale can have at most {MOST_SKUS} SKUs, and {MOST_UNITS} units of each"
            ))),
        }
    }

    /// Takes units off sale, and adds those that orders have to the shortfall. False if the stock is not loaded.
    pub fn withdraw(&self, quantities: &Quantities, id: &[u8]) -> Result<bool> {
        check_id("a withdrawal's id", id)?;
        let answer = self.ledger.run(&WITHDRAW, &[], &[id, &quantities.packed])?;
        match answer.code {
            code @ (NO | YES) => self.replicated_if(code == YES, &[b"w", id], b""),
            _ => Err(Error::Invalid(format!(
                "sale {} has no SKU {}",
                quoted(self.name()),
                quoted(&answer.rest)
            ))),
        }
    }

    #[inline]
    pub fn reserve(&self, order: &Order, per_user_limit: Option<u64>, hold: Millis) -> Result<Reservation> {
        match self.ledger.sold_out.decide(order) {
            Decision::Refuse => Ok(Reservation::SoldOut),
            Decision::AskRedis(generation) => {
                let params = [per_user_limit.unwrap_or(NEVER), hold.min(LONGEST)];
                self.reserve_in_redis(order, params, generation)
            }
        }
    }

    fn reserve_in_redis(
        &self,
        order: &Order,
        params: [u64; 2],
        generation: Option<Generation>,
    ) -> Result<Reservation> {
        let mut params = wire::numbers(&params);
        params.push(generation.is_some().into());
        order.fingerprint.put(&mut params);
        let sold_out = &self.ledger.sold_out;
        let pending_pages =
            generation.map(|generation| sold_out.prepare(generation, order)).unwrap_or_default();
        let asked = clock::now();
        let answer = self.ledger.run(&RESERVE, &[], &[order.id, &order.body(), &params]);
        if answer.as_ref().map_or(true, |answer| answer.code == YES) {
            sold_out.invalidate_pages(order)?;
        }
        let answer = answer?;
        Ok(match answer.code {
            YES => self.ledger.replicate(&[b"o", order.id], b"").map(|()| Reservation::Reserved)?,
            OTHER_ORDER => {
                return Err(Error::Invalid(format!(
                    "order {} was reserved with other items or for another user",
                    quoted(order.id)
                )));
            }
            NOT_LOADED => Reservation::NotLoaded,
            NOT_OPEN => Reservation::NotOpen,
            UNKNOWN_SKU => Reservation::UnknownSku,
            OVER_LIMIT => Reservation::LimitReached,
            SHORT => Reservation::SoldOut,
            NONE_LEFT => {
                let mut rest = WireReader(&answer.rest);
                let pending = pending_pages.get(rest.short()?);
                // The refusal is true whether or not shared memory takes it.
                let _ = sold_out.keep_page(pending, asked, &answer.head, rest.0);
                Reservation::SoldOut
            }
            WAS_RELEASED => Reservation::Released,
            HAS_EXPIRED => Reservation::Expired,
            _ => return Err(wire::damaged()),
        })
    }

    /// Whether the order is confirmed, by this call or an earlier one.
    pub fn confirm(&self, order_id: &[u8]) -> Result<bool> {
        let state = self.conclude(order_id, CONFIRMED)?;
        self.replicated_if(state == Some(CONFIRMED), &[b"o", order_id], &[CONFIRMED])
    }

    /// Whether the order's units are back, by this call, an earlier one, expiry or a refund.
    pub fn release(&self, order_id: &[u8]) -> Result<bool> {
        let state = self.conclude(order_id, RELEASED)?;
        self.replicated_if(matches!(state, Some(RELEASED | EXPIRED)), &[b"o", order_id], state.as_slice())
    }

    fn conclude(&self, order_id: &[u8], wanted: u8) -> Result<Option<u8>> {
        check_id("an order id", order_id)?;
        let answer = self.ledger.run(&CONCLUDE, &[], &[order_id, &[wanted]]);
        if answer.as_ref().map_or(wanted == RELEASED, |answer| matches!(answer.rest[..], [_, 1])) {
            self.ledger.sold_out.announce()?;
        }
        Ok(self.ledger.unless_lost(answer?)?.rest.first().copied())
    }

    /// In the order of loading. `None` if the stock is not loaded.
    pub fn levels(&self) -> Result<Option<Vec<SkuLevel>>> {
        let answer = self.ledger.run(&LEVELS, &[], &[])?;
        let (mut reader, mut levels) = (WireReader(&answer.rest), Vec::new());
        while !reader.0.is_empty() {
            let (sku, level) = (reader.text()?.to_vec(), reader.level()?);
            levels.push(SkuLevel { sku, level, sold_earlier: reader.number()?, shortfall: reader.number()? });
        }
        Ok((answer.code == YES).then_some(levels))
    }

    pub(super) fn replicated_if(&self, has_changed: bool, field: &[&[u8]], start: &[u8]) -> Result<bool> {
        if has_changed { self.ledger.replicate(field, start).map(|()| true) } else { Ok(false) }
    }

    /// The parameters of `fill_ledger`. Stock lives for `life` from its closing, or from now if it has none.
    pub(super) fn params(&self, life: Millis, quantities: &Quantities) -> Vec<u8> {
        wire::numbers(&[self.window.0, self.window.1, life.min(LONGEST), filter_pages(quantities.total)])
    }
}
