//! The Redis keys of one sale.
//!
//! They avoid `preheat:`, the cache's default prefix, so that `Cache::clear` cannot take live stock.

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};

/// Hosts listen to this prefix alone, so an ordinary reservation notifies nobody.
pub const SIGNAL_PREFIX: &str = "preheat-sale-news:";

/// A brace in a name would end the hash tag early.
const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b':');

pub struct SaleKeys {
    /// `preheat-sale:{name}:`
    prefix: String,
    /// A hash with all that must agree: the levels, the orders and what each user has.
    pub ledger: Vec<u8>,
    /// A sorted set of the held orders, by deadline.
    holds: Vec<u8>,
    /// A Bloom filter of the order ids.
    filter: Vec<u8>,
    /// A stream of the confirmed orders that are not yet acknowledged.
    pub sales: Vec<u8>,
    /// An empty string, written whenever a refusal may have stopped being true.
    pub restock_signal: Vec<u8>,
}

impl SaleKeys {
    pub fn new(name: &[u8]) -> Self {
        let tag = percent_encode(name, ESCAPED).to_string();
        let prefix = ["preheat-sale:{", &tag, "}:"].concat();
        let key = |part: &str| [prefix.as_str(), part].concat().into_bytes();
        Self {
            ledger: key("ledger"),
            holds: key("holds"),
            filter: key("filter"),
            sales: key("sales"),
            restock_signal: [SIGNAL_PREFIX, "{", &tag, "}"].concat().into_bytes(),
            prefix,
        }
    }

    /// The keys that every script starts with.
    pub fn of_stock(&self) -> [&[u8]; 5] {
        [&self.ledger, &self.holds, &self.filter, &self.sales, &self.restock_signal]
    }

    /// Another key in the sale's slot.
    pub fn other(&self, part: &str) -> Vec<u8> {
        [self.prefix.as_str(), part].concat().into_bytes()
    }
}
