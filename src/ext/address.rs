//! The `$dsn` argument of a constructor.

use super::host;
use super::zend::{Arg, kind};
use crate::error::Result;
use crate::remote::Client;

/// For `string $dsn`. For `?string $dsn`, where null means shared memory alone: `call.dsn().map(redis_client)?`.
pub fn redis_client(dsn: Arg<kind::Str>) -> Result<&'static Client> {
    // PHP would coerce null to an empty string.
    let bytes = dsn.nullable().map(Arg::bytes)?.ok_or_else(|| dsn.type_error("string"))?;
    let text = str::from_utf8(bytes).map_err(|_| dsn.value_error("must be valid UTF-8"))?;
    Client::get(host()?.segment, text)
}
