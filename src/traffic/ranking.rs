//! The GET requests of any number of logs, counted by key.

use super::counts::Counts;
use super::key_mapper::KeyMapper;
use super::lines::{Lines, Unreadable};
use super::log::{Parser, Record};
use crate::error::Result;

pub struct Ranking {
    pub counts: Counts,
    key_mapper: KeyMapper,
}

/// A log that is being read into a [`Ranking`].
pub struct LogReader {
    pub lines: Lines,
    parser: Parser,
    pub outcome: LogSummary,
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct LogSummary {
    /// Of any method.
    pub requests: u64,
    pub counted: u64,
    pub unreadable: Unreadable,
    /// Why the file could not be read to its end.
    pub damage: Option<String>,
}

impl LogReader {
    pub fn new(lines: Lines) -> Self {
        Self { lines, parser: Parser::default(), outcome: LogSummary::default() }
    }
}

impl Ranking {
    pub fn new(key_mapper: KeyMapper, most_keys: usize) -> Self {
        Self { counts: Counts::new(most_keys), key_mapper }
    }

    /// Counts the next part of a log. False at its end, and an error there if it had lines but no request.
    pub fn advance(&mut self, reading: &mut LogReader) -> Result<bool> {
        let LogReader { lines, parser, outcome } = reading;
        let has_more = lines.advance(|line| {
            if let Some(record) = parser.parse(line) {
                self.count(record, line.number, outcome);
            }
        });
        match has_more {
            Ok(true) => return Ok(true),
            Ok(false) => {
                parser.finish().into_iter().for_each(|record| self.count(record, lines.number, outcome))
            }
            Err(error) if outcome.requests == 0 => return Err(error),
            Err(error) => outcome.damage = Some(error.to_string()),
        }
        match &outcome.unreadable.first {
            Some(first) if outcome.requests == 0 => {
                Err(lines.error(&format!("no line can be read; {first}")))
            }
            _ => Ok(false),
        }
    }

    #[inline(always)]
    fn count(&mut self, record: Record, number: u64, outcome: &mut LogSummary) {
        let key = match record {
            Record::Get(target) => self.key_mapper.key_of(target),
            Record::Other => Ok(None),
            Record::Unreadable(cause) => Err(cause),
        };
        match key {
            Ok(Some(key)) => {
                self.counts.add(key);
                outcome.counted += 1;
            }
            Ok(None) => {}
            Err(cause) => return outcome.unreadable.add(number, cause),
        }
        outcome.requests += 1;
    }
}
