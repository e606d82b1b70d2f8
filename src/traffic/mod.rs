//! Where keys to warm come from: access logs, ranked by their requests, and lists of keys.

mod counts;
mod key_mapper;
mod lines;
mod list;
mod log;
mod ranking;
#[cfg(test)]
mod tests;

pub use key_mapper::{KeyMapper, Matcher, Spans};
pub use lines::Lines;
pub use list::{Column, Format, KeyList, ListOptions};
pub use ranking::{LogReader, Ranking};
