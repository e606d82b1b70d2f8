//! `Preheat\Stock` and `Preheat\Reservation`.

use std::sync::Arc;

use ext_php_rs::types::Zval;

use super::values;
use crate::error::Result;
use crate::ext::zend::{Arg, Array, Class, Enumeration, kind, methods};
use crate::ext::{host, redis_client};
use crate::sale::{Order, Replication, Reservation, Stock};

pub static CLASS: Class<Arc<Stock>> = Class::new("Stock");

pub static RESERVATION: Enumeration<Reservation, 8> = {
    use Reservation::{Expired, LimitReached, NotLoaded, NotOpen, Released, Reserved, SoldOut, UnknownSku};
    Enumeration::new(
        "Reservation",
        [Reserved, SoldOut, LimitReached, NotOpen, NotLoaded, UnknownSku, Released, Expired],
    )
};

methods! {
    __construct(dsn: string, name: string, replicas: int = 0, replicaWait: float = 1.0) => construct;
    load(quantities: array, ttl: float) -> bool => load;
    reserve(orderId: string, userId: string, items: array, perUserLimit: ?int = null, holdFor: float = 900.0)
        -> Reservation => reserve;
    confirm(orderId: string) -> bool => |call| call.state(&CLASS)?.confirm(call.orderId().bytes()?);
    release(orderId: string) -> bool => |call| call.state(&CLASS)?.release(call.orderId().bytes()?);
    remaining() -> array => remaining;
    levels() -> array => levels;
    restock(quantities: array, id: ?string = null) -> bool => restock;
    recover(quantities: array, ttl: float, orders: iterable = []) -> bool => recover;
    sales(limit: int = 100) -> array => sales;
    acknowledge(ids: ...string) -> int => |call| call.state(&CLASS)?.acknowledge(&call.ids().all()?);
}

/// From the arguments that the constructors of `Stock` and `Campaign` share.
pub fn open(dsn: Arg<kind::Str>, name: Arg<kind::Str>, replicas: Arg<i64>, wait: Arg<f64>) -> Result<Stock> {
    let client = redis_client(dsn)?;
    let replication = Replication { replicas: replicas.at_least(0)?, wait: wait.duration()? };
    Stock::new(client, host()?.table, name.bytes()?, replication)
}

fn construct(call: &args::__construct) -> Result<()> {
    call.construct(&CLASS, Arc::new(open(call.dsn(), call.name(), call.replicas(), call.replicaWait())?))
}

fn load(call: &args::load) -> Result<bool> {
    call.state(&CLASS)?.load(&values::quantities(call.quantities().array()?)?, call.ttl().duration()?)
}

fn reserve(call: &args::reserve) -> Result<Zval> {
    let (id, user) = (call.orderId().bytes()?, call.userId().bytes()?);
    let items = values::items(call.items().array()?)?;
    let (limit, hold) = (call.perUserLimit().map(|limit| limit.at_least(1))?, call.holdFor().duration()?);
    Ok(RESERVATION.case(call.state(&CLASS)?.reserve(&Order::new(id, user, &items)?, limit, hold)?))
}

fn remaining(call: &args::remaining) -> Result<Array> {
    let levels = call.state(&CLASS)?.levels()?.unwrap_or_default();
    Ok(Array::map(levels.into_iter().map(|(sku, level, _)| (sku, level.remaining))))
}

fn levels(call: &args::levels) -> Result<Array> {
    let levels = call.state(&CLASS)?.levels()?.unwrap_or_default();
    Ok(Array::map(levels.into_iter().map(|(sku, level, _)| (sku, Array::map(values::level(level))))))
}

fn restock(call: &args::restock) -> Result<bool> {
    call.state(&CLASS)?.restock(&values::quantities(call.quantities().array()?)?, call.id().map(Arg::bytes)?)
}

fn recover(call: &args::recover) -> Result<bool> {
    let (quantities, ttl) = (values::quantities(call.quantities().array()?)?, call.ttl().duration()?);
    let orders = call.orders().iterable()?;
    call.state(&CLASS)?.recover(&quantities, ttl, &mut |visit| values::each_order(orders, visit))
}

fn sales(call: &args::sales) -> Result<Array> {
    let limit = call.limit().at_least(1)?;
    Ok(values::sales(&call.state(&CLASS)?.sales(limit as usize)?))
}
