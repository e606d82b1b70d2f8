//! Helpers for parsing any part of an address.

use std::fmt;

use percent_encoding::percent_decode_str;

use crate::error::{Error, Result};

pub fn decoded(text: &str) -> Result<String> {
    let text = percent_decode_str(text).decode_utf8().ok().filter(|text| !text.contains(char::is_control));
    text.map(String::from).ok_or_else(|| bad("names and paths must be printable UTF-8"))
}

pub fn bad(cause: impl fmt::Display) -> Error {
    Error::invalid(format!("invalid Redis address: {cause}"))
}
