//! `Preheat\Metrics`.

pub mod hooks;
mod inspection;

use std::collections::BTreeMap;

use ext_php_rs::types::Zval;
use serde_json::Value;

use super::zend::{self, Array, Call, Class, IntoValue};
use super::{cache, host};
use crate::clock::{self, FOREVER};
use crate::error::Result;
use crate::metrics::{Gauge, Gauges, label};
use crate::monitor::{self, Publisher};
use crate::remote;

static CLASS: Class<()> = Class::new("Metrics");

const MOST_LABELS: usize = 8;

pub fn register() {
    CLASS
        .declare()
        .private_constructor()
        .method("static prometheus(): string", |_: &Call| Ok(monitor::exposition(&snapshot()?)))
        .method("static snapshot(): array", |_: &Call| Ok(to_php(&snapshot()?)))
        .method("static gauge(string $name, float $value, array $labels = [], float $ttl = INF): void", gauge)
        .method("static hook(?callable $hook): void", hooks::set)
        .method("static fleet(Cache $cache): array", fleet)
        .method("static inspect(Cache $cache, string $key): array", inspection::inspect)
        .method("static probe(Cache $cache, int $scan = 100000): ?array", probe)
        .register();
    if host().is_ok_and(|host| host.settings.publishes_metrics) {
        remote::every_second(|| {
            let mut publisher = Publisher::new(host().expect("it was there before").table);
            Box::new(move |client| publisher.tick(client))
        });
    }
}

fn snapshot() -> Result<Value> {
    host().and_then(|host| monitor::snapshot(host.segment, host.table))
}

fn cache_of(call: &Call) -> Result<&crate::cache::Cache> {
    Ok(&cache::CLASS.state(call.object(0, &cache::CLASS)?)?.core)
}

fn gauge(call: &Call) -> Result<()> {
    let (name, value) = (monitor::check_gauge_name(call.bytes(0)?)?.to_owned(), call.float(1)?);
    if !value.is_finite() {
        return Err(call.value_error(1, "must be finite"));
    }
    let labels = call.optional(2, labels)?.unwrap_or_default();
    let life = call.optional(3, Call::span)?.unwrap_or(FOREVER);
    Gauges::set(host()?.segment, &Gauge { name, labels, value }, clock::now(), life)
}

fn labels(call: &Call, number: usize) -> Result<BTreeMap<String, String>> {
    let mut labels = BTreeMap::new();
    zend::for_each(call.array(number)?, |name, value| {
        if !value.is_string() && !value.is_long() {
            return Err(call.value_error(number, "must map names to strings or ints"));
        }
        let name = monitor::check_label_name(zend::bytes(&zend::key_of(name)?))?.to_owned();
        labels.insert(name, label(zend::bytes(&zend::key_of(value)?)));
        if labels.len() > MOST_LABELS {
            return Err(call.value_error(number, &format!("must have at most {MOST_LABELS} labels")));
        }
        Ok(())
    })?;
    // To Prometheus an empty label is no label.
    labels.retain(|_, value| !value.is_empty());
    Ok(labels)
}

fn fleet(call: &Call) -> Result<Array> {
    let hosts = match cache_of(call)?.levels.client() {
        Some(client) => monitor::hosts(client)?,
        None => {
            let mut own = snapshot()?;
            own["age"] = 0.0.into();
            vec![own]
        }
    };
    Ok(Array::list(hosts.iter().map(to_php)))
}

fn probe(call: &Call) -> Result<Option<Zval>> {
    let levels = cache_of(call)?.levels;
    let most_keys = call.optional(1, |call, number| call.at_least(number, 0))?.unwrap_or(100_000);
    let facts = levels.client().map(|client| monitor::probe(client, &levels.prefix, most_keys as usize));
    Ok(facts.transpose()?.as_ref().map(to_php))
}

fn to_php(value: &Value) -> Zval {
    match value {
        Value::Null => Zval::new(),
        Value::Bool(is_so) => is_so.into_value(),
        Value::Number(number) => {
            number.as_i64().map_or_else(|| number.as_f64().into_value(), i64::into_value)
        }
        Value::String(text) => text.as_str().into_value(),
        Value::Array(items) => Array::list(items.iter().map(to_php)).into_value(),
        Value::Object(fields) => Array::map(fields.iter().map(|(name, it)| (name, to_php(it)))).into_value(),
    }
}
