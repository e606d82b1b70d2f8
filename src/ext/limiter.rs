//! `Preheat\RateLimiter`.

use super::zend::{Arg, Class, methods};
use super::{host, redis_client};
use crate::error::Result;
use crate::guard::RateLimiter;

pub static CLASS: Class<RateLimiter> = Class::new("RateLimiter");

methods! {
    __construct(dsn: ?string, name: string, perSecond: float, burst: ?int = null) => construct;
    tryTake(tokens: int = 1) -> bool => try_take;
    take(tokens: int = 1, wait: float = INF) -> bool => take;
}

fn construct(call: &args::__construct) -> Result<()> {
    let host = host()?;
    let client = call.dsn().map(redis_client)?;
    let (name, per_second) = (call.name().bytes()?, call.perSecond().finite(Arg::positive)?);
    let burst = call.burst().map(|burst| burst.at_least(1))?.unwrap_or(per_second.ceil() as u64);
    call.construct(&CLASS, RateLimiter::new(host.segment, host.table, client, name, per_second, burst)?)
}

fn try_take(call: &args::tryTake) -> Result<bool> {
    let (limiter, count) = (call.state(&CLASS)?, call.tokens().at_least(1)?);
    if count > limiter.burst() {
        return Err(call.tokens().value_error(&format!("must be at most the burst, {}", limiter.burst())));
    }
    limiter.try_take(count)
}

fn take(call: &args::take) -> Result<bool> {
    call.state(&CLASS)?.take(call.tokens().at_least(1)?, call.wait().duration_or_zero()?)
}
