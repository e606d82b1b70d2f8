//! A snapshot in Prometheus's text format, version 0.0.4.

use std::fmt::{Display, Write};

use serde_json::Value;

use super::families::{FAMILIES, Family, Rows, Samples};

/// `name="value"` pairs, each followed by a comma.
#[derive(Clone, Default)]
struct Labels(String);

#[derive(Default)]
struct Page {
    text: String,
    /// The family's HELP and TYPE, until its first sample is written.
    heading: String,
}

pub fn exposition(snapshot: &Value) -> String {
    let mut page = Page::default();
    page.begin("build_info", "gauge", "The release of the extension.");
    page.sample("build_info", &Labels::default().with("version", text(&snapshot["host"]["release"])), 1);
    for family in FAMILIES {
        page.begin(family.name, family.kind, family.help);
        for (labels, row) in rows(snapshot, family.rows) {
            page.row(family, &labels, row);
        }
    }
    for gauges in items(&snapshot["gauges"]).chunk_by(|one, other| one["name"] == other["name"]) {
        let name = text(&gauges[0]["name"]);
        page.begin(name, "gauge", "Reported by the application.");
        for gauge in gauges {
            let labels = gauge["labels"].as_object().into_iter().flatten();
            let labels =
                labels.fold(Labels::default(), |labels, (name, value)| labels.with(name, text(value)));
            page.field(name, &labels, &gauge["value"]);
        }
    }
    page.text
}

fn rows(snapshot: &Value, rows: Rows) -> Vec<(Labels, &Value)> {
    rows.iter().fold(vec![(Labels::default(), snapshot)], |parents, (list, fields)| {
        let mut rows = Vec::new();
        for (labels, parent) in parents {
            for item in items(&parent[list]) {
                let own =
                    fields.iter().fold(labels.clone(), |own, (name, it)| own.with(name, text(&item[it])));
                rows.push((own, item));
            }
        }
        rows
    })
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

impl Labels {
    /// The snapshot's text has no line ends.
    fn with(&self, name: &str, value: &str) -> Self {
        Self(format!("{}{name}=\"{}\",", self.0, value.replace('\\', "\\\\").replace('"', "\\\"")))
    }
}

impl Page {
    fn begin(&mut self, name: &str, kind: &str, help: &str) {
        self.heading = format!("# HELP preheat_{name} {help}\n# TYPE preheat_{name} {kind}\n");
    }

    fn row(&mut self, family: &Family, labels: &Labels, row: &Value) {
        let at = |pointer| row.pointer(pointer).unwrap_or(&Value::Null);
        match family.samples {
            Samples::One(field) => self.field(family.name, labels, at(field)),
            Samples::Split(label, fields) => {
                for (value, field) in fields {
                    self.field(family.name, &labels.with(label, value), at(field));
                }
            }
            Samples::State(label, field, states) => {
                for state in states.iter().filter(|_| at(field).is_string()) {
                    self.sample(family.name, &labels.with(label, state), u8::from(at(field) == state));
                }
            }
        }
    }

    fn histogram(&mut self, name: &str, labels: &Labels, histogram: &Value) {
        let bounds = items(&histogram["bounds"]).iter().filter_map(Value::as_f64);
        let bounds = bounds.map(|bound| bound.to_string()).chain(["+Inf".to_owned()]);
        let (bucket, mut total) = (format!("{name}_bucket"), 0);
        for (bound, count) in bounds.zip(items(&histogram["counts"])) {
            total += count.as_u64().unwrap_or_default();
            self.sample(&bucket, &labels.with("le", &bound), total);
        }
        self.field(&format!("{name}_sum"), labels, &histogram["sum"]);
        self.sample(&format!("{name}_count"), labels, total);
    }

    fn field(&mut self, name: &str, labels: &Labels, field: &Value) {
        match field {
            Value::Number(number) => self.sample(name, labels, number),
            Value::Bool(flag) => self.sample(name, labels, u8::from(*flag)),
            Value::Object(_) => self.histogram(name, labels, field),
            _ => {}
        }
    }

    fn sample(&mut self, name: &str, labels: &Labels, value: impl Display) {
        self.text += &std::mem::take(&mut self.heading);
        let _ = match labels.0.strip_suffix(',') {
            Some(labels) => writeln!(self.text, "preheat_{name}{{{labels}}} {value}"),
            None => writeln!(self.text, "preheat_{name} {value}"),
        };
    }
}
