//! The constructor.

use ext_php_rs::types::Zval;

use super::{CLASS, FALLBACK_SLOT, State, names, worker};
use crate::cache::{Cache, HotLife, Pattern, Policy, cannot_carry};
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::ext::codec::{AllowedClasses, Codec};
use crate::ext::images::ImageReader;
use crate::ext::zend::{self, Call};
use crate::ext::{address, filter, host, tracker};
use crate::guard::RateLimiter;
use crate::shm::Priority;

pub const SIGNATURE: &str = "__construct(?string $dsn = null, string $prefix = 'preheat:', float $ttl = 3600, \
    float $nullTtl = 60, float $jitter = 0.1, bool $local = true, float $lockTtl = 5, float $lockWait = 30, \
    ?HotTracker $tracker = null, float $staleTtl = 0, float $staleIfError = 0, ?BloomFilter $filter = null, \
    string $codec = 'native', array|bool $allowedClasses = true, float $earlyRefresh = 0, \
    ?float $hotTtl = null, ?float $hotMaxAge = null, bool $hotSetComplete = false, array $priorities = [], \
    array $remoteOnly = [], ?float $maxLoadsPerSecond = null, ?callable $fallback = null)";

const DSN: usize = 0;
const PREFIX: usize = 1;
const TTL: usize = 2;
const NULL_TTL: usize = 3;
const JITTER: usize = 4;
const LOCAL: usize = 5;
const LOCK_TTL: usize = 6;
const LOCK_WAIT: usize = 7;
const TRACKER: usize = 8;
const STALE_TTL: usize = 9;
const STALE_IF_ERROR: usize = 10;
const FILTER: usize = 11;
const CODEC: usize = 12;
const ALLOWED_CLASSES: usize = 13;
const EARLY_REFRESH: usize = 14;
const HOT_TTL: usize = 15;
const HOT_MAX_AGE: usize = 16;
const HOT_SET_COMPLETE: usize = 17;
const PRIORITIES: usize = 18;
const REMOTE_ONLY: usize = 19;
const MAX_LOADS_PER_SECOND: usize = 20;
const FALLBACK: usize = 21;

const LONGEST_PREFIX: usize = 512;
/// `hotMaxAge` in `hotTtl`s, unless it is given.
const DEFAULT_HOT_AGE: Millis = 10;

pub fn construct(call: &Call) -> Result<()> {
    let client = address::client(call, DSN)?;
    let prefix = call.optional(PREFIX, Call::bytes)?.unwrap_or(b"preheat:");
    if prefix.len() > LONGEST_PREFIX {
        return Err(call.value_error(PREFIX, &format!("must have at most {LONGEST_PREFIX} bytes")));
    }
    let (policy, codec) = (policy(call)?, codec(call)?);
    let is_local = call.optional(LOCAL, Call::bool)?.unwrap_or(true);
    if client.is_none() && (!is_local || !policy.remote_only.is_empty()) {
        let number = if is_local { REMOTE_ONLY } else { LOCAL };
        return Err(call.value_error(number, "needs a Redis address: without one, all entries are local"));
    }
    if codec == Codec::Json {
        check_bare(&policy)?;
    }
    let tracker = call.nullable(TRACKER, tracker::of)?;
    if tracker.is_none() && policy.hot.is_some() {
        return Err(call.value_error(HOT_TTL, "needs a tracker, which tells hot keys from cold ones"));
    }
    let filter = call.nullable(FILTER, |call, number| filter::of(call.object(number, &filter::CLASS)?))?;
    let limiter = call.nullable(MAX_LOADS_PER_SECOND, Call::positive)?.filter(|rate| rate.is_finite());
    let limiter = limiter.map(|rate| {
        RateLimiter::get(host()?.segment, client, &[b"loads of ", prefix].concat(), rate, rate.ceil() as u64)
    });
    let fallback = call.nullable(FALLBACK, |call, number| call.callable(number)?.to_closure())?;

    let worker::Scope { levels, id, copies } = worker::scope(client, prefix, codec == Codec::Json)?;
    let watch = levels.watch().inspect(|watch| watch.stand_by());
    let core =
        Cache { is_local, tracker, filter, limiter: limiter.transpose()?, ..Cache::new(levels, policy) };
    let images = ImageReader::get(host()?);
    call.construct(
        &CLASS,
        State { core, codec, copies, images, scope: id, watch, scratch: None.into(), decodes: 0.into() },
    )?;
    if let Some(fallback) = fallback {
        zend::set_slot(&call.this(), FALLBACK_SLOT, fallback);
    }
    Ok(())
}

fn policy(call: &Call) -> Result<Policy> {
    let default = Policy::default();
    Ok(Policy {
        ttl: call.optional(TTL, Call::span)?.unwrap_or(default.ttl),
        null_ttl: call.optional(NULL_TTL, Call::span_or_zero)?.unwrap_or(default.null_ttl),
        jitter: call.optional(JITTER, factor)?.unwrap_or(default.jitter),
        lock_ttl: call.optional(LOCK_TTL, Call::span)?.unwrap_or(default.lock_ttl),
        lock_wait: call.optional(LOCK_WAIT, Call::span_or_zero)?.unwrap_or(default.lock_wait),
        stale_ttl: call.optional(STALE_TTL, Call::span_or_zero)?.unwrap_or(0),
        stale_if_error: call.optional(STALE_IF_ERROR, Call::span_or_zero)?.unwrap_or(0),
        early_refresh: call.optional(EARLY_REFRESH, factor)?.unwrap_or(0.0),
        hot: hot_life(call)?,
        is_complete: call.optional(HOT_SET_COMPLETE, Call::bool)?.unwrap_or(false),
        priorities: call.optional(PRIORITIES, priorities)?.unwrap_or_default(),
        remote_only: call.optional(REMOTE_ONLY, patterns)?.unwrap_or_default(),
    })
}

fn factor(call: &Call, number: usize) -> Result<f64> {
    let factor = call.not_negative(number)?;
    if factor.is_finite() { Ok(factor) } else { Err(call.value_error(number, "must be finite")) }
}

fn hot_life(call: &Call) -> Result<Option<HotLife>> {
    match (call.nullable(HOT_TTL, Call::span)?, call.nullable(HOT_MAX_AGE, Call::span)?) {
        (None, None) => Ok(None),
        (None, Some(_)) => Err(call.value_error(HOT_MAX_AGE, "needs hotTtl")),
        (Some(ttl), Some(max_age)) if max_age < ttl => {
            Err(call.value_error(HOT_MAX_AGE, "must be at least hotTtl"))
        }
        (Some(ttl), max_age) => {
            let ttl = ttl.min(clock::LONGEST);
            Ok(Some(HotLife { ttl, max_age: max_age.unwrap_or(ttl * DEFAULT_HOT_AGE) }))
        }
    }
}

fn priorities(call: &Call, number: usize) -> Result<Vec<(Pattern, Priority)>> {
    let mut priorities = Vec::new();
    zend::for_each(call.array(number)?, |pattern, priority: &Zval| {
        let priority = match priority.str() {
            Some("low") => Priority::Low,
            Some("normal") => Priority::Normal,
            Some("high") => Priority::High,
            _ => return Err(call.value_error(number, "must map each pattern to 'low', 'normal' or 'high'")),
        };
        priorities.push((Pattern::new(zend::bytes(&zend::key_of(pattern)?)), priority));
        Ok(())
    })?;
    Ok(priorities)
}

fn patterns(call: &Call, number: usize) -> Result<Vec<Pattern>> {
    Ok(names(call.array(number)?)?.iter().map(|pattern| Pattern::new(zend::bytes(pattern))).collect())
}

fn codec(call: &Call) -> Result<Codec> {
    let allowed = call.optional(ALLOWED_CLASSES, |call, number| match call.value(number) {
        given if given.is_array() || given.is_bool() => AllowedClasses::from_value(given),
        _ => Err(call.type_error(number, "array|bool")),
    })?;
    match call.optional(CODEC, Call::bytes)?.unwrap_or(b"native") {
        b"native" => Ok(Codec::Native {
            allowed: allowed.unwrap_or(AllowedClasses::All),
            writes_plans: !host()?.settings.has_compatible_writes,
        }),
        b"json" => Ok(Codec::Json),
        _ => Err(call.value_error(CODEC, "must be 'native' or 'json'")),
    }
}

fn check_bare(policy: &Policy) -> Result<(), Error> {
    let options = [
        ("staleTtl", policy.stale_ttl > 0),
        ("staleIfError", policy.stale_if_error > 0),
        ("earlyRefresh", policy.early_refresh > 0.0),
        ("hotTtl", policy.hot.is_some()),
    ];
    options.iter().find(|(_, is_on)| *is_on).map_or(Ok(()), |(option, _)| Err(cannot_carry(option)))
}
