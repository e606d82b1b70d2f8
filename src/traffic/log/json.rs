//! A JSON object on a line, with the field names of nginx, Caddy, Traefik, Envoy, ECS and the like.

use std::fmt;

use serde_core::de::{DeserializeSeed, Deserializer, Error, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::combined;
use super::record::{Record, whole_request};

/// What a field may hold. Of those that give a target, the earlier is the more complete.
#[derive(Clone, Copy)]
enum Field {
    RequestLine,
    RequestUri,
    Url,
    Path,
    Method,
    /// A combined log line, as Docker and log shippers wrap it.
    Message,
    /// Only the object in it is of interest.
    Group,
}

const FIELDS: usize = Field::Group as usize + 1;

impl Field {
    fn named(name: &str) -> Option<Self> {
        Some(match name {
            "request" | "request_line" => Self::RequestLine,
            "request_uri" | "requestUri" | "RequestPath" | "original" | "url.original" | "target" => {
                Self::RequestUri
            }
            "uri" | "url" | "requestUrl" | "request_url" => Self::Url,
            "path" | "request_path" | "url.path" => Self::Path,
            "method"
            | "request_method"
            | "requestMethod"
            | "RequestMethod"
            | "http_method"
            | "httpMethod"
            | "http.request.method"
            | "verb" => Self::Method,
            "log" | "message" => Self::Message,
            "http" | "httpRequest" | "req" => Self::Group,
            _ => return None,
        })
    }
}

/// One buffer for each [`Field`], reused from line to line.
#[derive(Default)]
pub struct Fields([Vec<u8>; FIELDS]);

impl Fields {
    #[inline(never)]
    pub fn parse(&mut self, line: &[u8]) -> Record<'_> {
        self.0.iter_mut().for_each(Vec::clear);
        let mut json = serde_json::Deserializer::from_slice(line);
        if Value(self, Some(Field::Group)).deserialize(&mut json).and_then(|_| json.end()).is_err() {
            return Record::Unreadable("it is not valid JSON");
        }
        let [request_line, request_uri, url, path, method, message, _] = &self.0;
        if let Some(record) = whole_request(request_line) {
            return record;
        }
        // Logstash keeps the target alone in `request`.
        let bare = request_line.starts_with(b"/").then_some(request_line);
        match [request_uri, url, path].into_iter().chain(bare).find(|target| !target.is_empty()) {
            Some(target) if method.eq_ignore_ascii_case(b"GET") => Record::Get(without_origin(target)),
            Some(_) if !method.is_empty() => Record::Other,
            _ => match combined::parse(message) {
                Record::Unreadable(_) if request_line.is_empty() => {
                    Record::Unreadable("it has no \"request\", nor a \"method\" and a \"uri\"")
                }
                Record::Unreadable(_) => Record::Other,
                record => record,
            },
        }
    }
}

fn without_origin(url: &[u8]) -> &[u8] {
    let Some(rest) = url.strip_prefix(b"https://").or_else(|| url.strip_prefix(b"http://")) else {
        return url;
    };
    memchr::memchr(b'/', rest).map_or(b"/", |slash| &rest[slash..])
}

/// Keeps a string as the field's, looks into an object, and skips anything else.
///
/// With no field it reads a name instead, and gives the field that the name stands for.
struct Value<'a>(&'a mut Fields, Option<Field>);

impl<'de> DeserializeSeed<'de> for Value<'_> {
    type Value = Option<Field>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_any(self)
    }
}

macro_rules! skip {
    ($($visit:ident($($type:ty)?)),*) => {$(
        fn $visit<E: Error>(self $(, _: $type)?) -> Result<Self::Value, E> {
            Ok(None)
        }
    )*};
}

impl<'de> Visitor<'de> for Value<'_> {
    type Value = Option<Field>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("any value")
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self::Value, E> {
        let Some(field) = self.1 else { return Ok(Field::named(text)) };
        text.as_bytes().clone_into(&mut self.0.0[field as usize]);
        Ok(None)
    }

    fn visit_map<M: MapAccess<'de>>(self, mut map: M) -> Result<Self::Value, M::Error> {
        while let Some(field) = map.next_key_seed(Value(self.0, None))? {
            if field.is_some() {
                map.next_value_seed(Value(self.0, field))?;
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(None)
    }

    fn visit_seq<S: SeqAccess<'de>>(self, list: S) -> Result<Self::Value, S::Error> {
        IgnoredAny.visit_seq(list).map(|_| None)
    }

    skip!(visit_unit(), visit_bool(bool), visit_i64(i64), visit_u64(u64), visit_f64(f64));
}
