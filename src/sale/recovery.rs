//! Reloading stock that Redis has lost, from what the application's database knows.

use super::order::{Order, Quantities};
use super::stock::Stock;
use super::wire::{NO, YES};
use crate::clock::Millis;
use crate::error::{Error, Result, quoted};
use crate::os;

/// Keeps a step to a millisecond or two of Redis's time.
const ITEMS_A_STEP: usize = 200;

/// Calls its argument with each order that was confirmed before the loss.
pub type PastOrders<'a> = &'a mut dyn FnMut(&mut dyn FnMut(&Order) -> Result<()>) -> Result<()>;

impl Stock {
    /// False, and nothing changes, if the stock is in Redis and whole.
    pub fn recover(&self, quantities: &Quantities, ttl: Millis, orders: PastOrders) -> Result<bool> {
        let (token, params) = (os::random().to_le_bytes(), self.params(ttl, quantities));
        match self.ledger.recovery_step(&[b"begin", &token, &params, &quantities.packed])?.code {
            YES => {}
            NO => return Ok(false),
            _ => {
                return Err(Error::Refused(format!(
                    "sale {} has confirmed sales that the database may lack: store and acknowledge them first",
                    quoted(self.name())
                )));
            }
        }
        let step = |name: &[u8], args: &[Vec<u8>]| {
            let args: Vec<_> = [name, &token].into_iter().chain(args.iter().map(Vec::as_slice)).collect();
            if self.ledger.recovery_step(&args)?.code == YES {
                return Ok(());
            }
            Err(Error::Refused(format!(
                "the recovery of sale {} was overtaken by another, or by a new loss",
                quoted(self.name())
            )))
        };
        let (mut waiting, mut items) = (Vec::new(), 0);
        orders(&mut |order| {
            let mut bits = Vec::new();
            order.fingerprint.put(&mut bits);
            waiting.extend([order.id.to_vec(), order.body(), bits]);
            items += order.items.iter().count();
            if items >= ITEMS_A_STEP {
                step(b"orders", &std::mem::take(&mut waiting))?;
                items = 0;
            }
            Ok(())
        })?;
        step(b"orders", &waiting)?;
        step(b"finish", &[])?;
        self.ledger.sold_out.announce()?;
        self.replicated_if(true, &[b"recovery"], &token[..1])
    }
}
