//! `Preheat\Campaign`.

use ext_php_rs::types::Zval;

use super::application::{Hook, Hooks};
use super::{PHASE, RESERVATION, stock, values};
use crate::clock::{self, LONGEST, Millis};
use crate::error::{Error, Result};
use crate::ext::codec::{AllowedClasses, Codec};
use crate::ext::zend::{self, Array, Call, Class, IntoValue};
use crate::sale::{Campaign, Order, Part, Phase, Report, Schedule, Standing};

struct Configured {
    campaign: Campaign,
    per_user_limit: Option<u64>,
    hold: Millis,
    codec: Codec,
}

static CLASS: Class<Configured> = Class::new("Campaign");

const FIRST_HOOK: usize = 4;
/// The year 5138. A later time is surely in milliseconds.
const LATEST: f64 = 1e11;

pub fn register() {
    CLASS
        .declare()
        .private_slot("products")
        .private_slot("details")
        .private_slot("onStart")
        .private_slot("onSales")
        .private_slot("onEnd")
        .method(
            "__construct(string $dsn, string $name, float $startsAt, float $endsAt, callable $products, \
             ?callable $details = null, ?callable $onStart = null, ?callable $onSales = null, \
             ?callable $onEnd = null, ?int $perUserLimit = null, float $holdFor = 900.0, \
             float $warmAhead = 1800.0, float $keepFor = 86400.0, float $interval = 5.0, float $lockTtl = 60.0, \
             int $replicas = 0, float $replicaWait = 1.0, array|bool $allowedClasses = true)",
            construct,
        )
        .method("name(): string", |call: &Call| Ok(zend::string(campaign(call)?.stock.name())))
        .method("stock(): Stock", |call: &Call| Ok(stock::CLASS.instantiate(campaign(call)?.stock.clone())))
        .method("phase(): Phase", |call: &Call| Ok(PHASE.case(campaign(call)?.state()?.phase())))
        .method("canEdit(): bool", |call: &Call| Ok(campaign(call)?.state()?.phase() == Phase::Scheduled))
        .method(
            "reserve(string $orderId, string $userId, array $items, ?int $perUserLimit = null): Reservation",
            reserve,
        )
        .method("details(): mixed", |call: &Call| read_one(call, Part::Details, b""))
        .method("product(string $sku): ?array", |call: &Call| read_one(call, Part::Products, call.bytes(0)?))
        .method("products(): array", |call: &Call| read(call, Part::Products, None).map(Array::map))
        .method("tick(): array", |call: &Call| describe(call, &campaign(call)?.tick(&hooks(call)?)?))
        .method("state(): array", |call: &Call| {
            describe(call, &Report { state: campaign(call)?.state()?, done: Vec::new() })
        })
        .method("warm(): bool", |call: &Call| campaign(call)?.warm(&hooks(call)?))
        .method("recover(iterable $orders = []): bool", recover)
        .register();
}

fn construct(call: &Call) -> Result<()> {
    let stock = stock::open(call, 15)?;
    let (starts, ends) = (instant(call, 2)?, instant(call, 3)?);
    if ends <= starts {
        return Err(call.value_error(3, "must be after $startsAt"));
    }
    let mut closures = vec![Some(call.callable(FIRST_HOOK)?.to_closure()?)];
    for at in FIRST_HOOK + 1..=FIRST_HOOK + Hook::End as usize {
        closures.push(call.nullable(at, |call, at| call.callable(at)?.to_closure())?);
    }
    let span = |at, default| Ok::<_, Error>(call.optional(at, Call::span)?.unwrap_or(default).min(LONGEST));
    let (per_user_limit, hold) = (stock::per_user_limit(call, 9)?, span(10, stock::HOLD)?);
    let schedule = Schedule {
        starts,
        ends,
        warm_ahead: call.optional(11, Call::span)?.unwrap_or(1_800_000),
        keep_for: span(12, 86_400_000)?,
        interval: span(13, 5000)?,
        lease: span(14, 60_000)?,
        takes_sales: closures[Hook::Sales as usize].is_some(),
    };
    if schedule.keep_for <= hold {
        return Err(Error::invalid(
            "keepFor must be longer than holdFor, or the last holds would outlive the sale",
        ));
    }
    let allowed = call.optional(17, |call, at| AllowedClasses::from_value(call.value(at)))?;
    // A catalog cannot be loaded again as a cache entry can, so every release must be able to read it.
    let codec = Codec::Native { allowed: allowed.unwrap_or(AllowedClasses::All), writes_plans: false };
    call.construct(
        &CLASS,
        Configured { campaign: Campaign::new(stock, schedule), per_user_limit, hold, codec },
    )?;
    closures.into_iter().enumerate().for_each(|(slot, closure)| zend::set_slot(&call.this(), slot, closure));
    Ok(())
}

fn instant(call: &Call, at: usize) -> Result<Millis> {
    match call.float(at)? {
        seconds @ 1.0..LATEST => Ok((seconds * 1000.0).round() as Millis),
        _ => Err(call.value_error(at, "must be a Unix time in seconds")),
    }
}

fn campaign(call: &Call) -> Result<&Campaign> {
    Ok(&call.state(&CLASS)?.campaign)
}

fn hooks(call: &Call) -> Result<Hooks<'_>> {
    Ok(Hooks { campaign: call.this(), codec: &call.state(&CLASS)?.codec })
}

fn reserve(call: &Call) -> Result<Zval> {
    let Configured { campaign, per_user_limit, hold, .. } = call.state(&CLASS)?;
    let (id, user, items) = (call.bytes(0)?, call.bytes(1)?, values::items(call.array(2)?)?);
    let limit = stock::per_user_limit(call, 3)?.or(*per_user_limit);
    Ok(RESERVATION.case(campaign.reserve(&Order::new(id, user, &items)?, limit, *hold)?))
}

fn read(call: &Call, part: Part, only: Option<&[u8]>) -> Result<Vec<(Vec<u8>, Zval)>> {
    let hooks = hooks(call)?;
    let undecodable = || {
        Error::Refused("the sale's details or products cannot be decoded: warm() stores them again".into())
    };
    let decode =
        |(sku, payload): (_, Vec<u8>)| Ok((sku, hooks.codec.decode(&payload)?.ok_or_else(undecodable)?));
    campaign(call)?.read(part, only, &hooks)?.into_iter().map(decode).collect()
}

fn read_one(call: &Call, part: Part, sku: &[u8]) -> Result<Option<Zval>> {
    Ok(read(call, part, Some(sku))?.pop().map(|(_, value)| value))
}

fn recover(call: &Call) -> Result<bool> {
    let orders = call.optional(0, Call::iterable)?;
    campaign(call)?.recover(&hooks(call)?, &mut |visit| values::each_order(orders, visit))
}

fn describe(call: &Call, report: &Report) -> Result<Array> {
    let (campaign, state) = (campaign(call)?, &report.state);
    let ((starts, ends), now, due) = (state.window(), state.head.now, state.due_at());
    let stock = match state.head.standing {
        _ if state.needs_recovery() => "lost",
        _ if state.is_finished() => "removed",
        Standing::Live => "loaded",
        _ => "not loaded",
    };
    let seconds = |instant| clock::to_seconds(instant).into_value();
    let timeline = [
        ("name", zend::string(campaign.stock.name())),
        ("phase", PHASE.case(state.phase())),
        ("now", seconds(now)),
        ("warmsAt", seconds(state.schedule.warms())),
        ("startsAt", seconds(starts)),
        ("endsAt", seconds(ends)),
        ("stock", stock.into_value()),
    ];
    let units = values::level(state.head.total).map(|(name, units)| (name, units.into_value()));
    let progress = [
        ("unacknowledged", state.unacknowledged.into_value()),
        ("started", state.started.into_value()),
        ("finished", state.is_finished().into_value()),
        ("done", Array::list(report.done.iter().map(|step| step.name())).into_value()),
        ("error", report.problem(campaign).into_value()),
        ("dueAt", due.map(seconds).into_value()),
        ("dueIn", due.map(|due| seconds(due.saturating_sub(now))).into_value()),
    ];
    Ok(Array::map(timeline.into_iter().chain(units).chain(progress)))
}
