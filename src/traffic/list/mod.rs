//! Lists of keys: text, CSV and JSON Lines.

mod cells;
mod layout;

use std::mem;

use serde_json::Value;

use super::key_mapper::KeyMapper;
use super::lines::{LONGEST_LINE, Line, Lines, TOO_LONG, Unreadable};
use crate::error::Result;
use cells::Row;
pub use layout::{Column, Format, ListOptions};
use layout::{ListLayout, Sample};

/// How many lines that are not blank the layout is detected from.
const SAMPLE: usize = 20;
/// Blank lines are buffered too, as they may be inside a quoted cell, up to this many lines in all.
const MOST_BUFFERED: usize = 1000;

pub struct KeyList {
    pub lines: Lines,
    options: ListOptions,
    /// The lines read before the layout is known.
    buffered: Vec<Sample>,
    rows: Rows,
    has_ended: bool,
}

#[derive(Default)]
struct Rows {
    layout: Option<ListLayout>,
    key_mapper: KeyMapper,
    unfinished: Row,
    /// The line on which the latest row began.
    began: u64,
    readable: u64,
    unreadable: Unreadable,
    keys: Vec<Vec<u8>>,
}

impl KeyList {
    pub fn new(lines: Lines, options: ListOptions, key_mapper: KeyMapper) -> Self {
        Self {
            lines,
            options,
            buffered: Vec::new(),
            rows: Rows { key_mapper, ..Rows::default() },
            has_ended: false,
        }
    }

    pub fn unreadable(&self) -> &Unreadable {
        &self.rows.unreadable
    }

    /// The keys in the next part of the file, which may have none. `None` after the last part or an error.
    pub fn next_keys(&mut self) -> Result<Option<Vec<Vec<u8>>>> {
        if mem::replace(&mut self.has_ended, true) {
            return Ok(None);
        }
        let Self { lines, options, buffered, rows, .. } = self;
        let has_more = lines.advance(|Line { number, text }| match text {
            _ if number <= options.skip.unwrap_or(0) => {}
            None => rows.unreadable.add(number, TOO_LONG),
            Some(text) if rows.layout.is_some() => rows.add(number, text),
            Some(text) if buffered.is_empty() && is_blank(text) => {}
            Some(text) => buffered.push((number, text.to_vec())),
        })?;
        let sample = || buffered.iter().take(MOST_BUFFERED).filter(|(_, text)| !is_blank(text)).take(SAMPLE);
        if rows.layout.is_none()
            && (sample().count() == SAMPLE || buffered.len() >= MOST_BUFFERED || !has_more)
        {
            let layout = layout::detect(&sample().cloned().collect::<Vec<_>>(), options);
            rows.layout = Some(layout.map_err(|problem| lines.error(&problem))?);
            mem::take(buffered).iter().for_each(|(number, text)| rows.add(*number, text));
        }
        if rows.unfinished.length > if has_more { LONGEST_LINE } else { 0 } {
            return Err(lines.error(&format!("line {}: a quote is never closed", rows.began)));
        }
        if let (false, 0, Some(first)) = (has_more, rows.readable, &rows.unreadable.first) {
            return Err(lines.error(&format!("no line can be read; {first}")));
        }
        self.has_ended = !has_more;
        Ok(Some(mem::take(&mut self.rows.keys)))
    }
}

impl Rows {
    fn add(&mut self, number: u64, text: &[u8]) {
        if self.unfinished.length == 0 {
            if is_blank(text) {
                return;
            }
            self.began = number;
        }
        let subject = match self.layout.as_ref().expect("it is known before the first row") {
            ListLayout::Text => Ok(text.trim_ascii().to_vec()),
            ListLayout::Json { field } => from_json(text, field),
            ListLayout::Table { header, .. } if number <= *header => return,
            ListLayout::Table { separator, column, .. } => match self.unfinished.add_line(text, *separator) {
                None => return,
                Some(cells) if cells.iter().all(Vec::is_empty) => return,
                Some(cells) => Ok(cells.into_iter().nth(*column).unwrap_or_default()),
            },
        };
        let key = subject.and_then(|subject| match &subject[..] {
            [] => Err("its key is empty"),
            subject => Ok(self.key_mapper.key_of(subject)?.map(<[u8]>::to_vec)),
        });
        match key {
            Ok(key) => {
                self.readable += 1;
                self.keys.extend(key);
            }
            Err(cause) => self.unreadable.add(self.began, cause),
        }
    }
}

/// Spreadsheets write an empty row as its separators.
fn is_blank(line: &[u8]) -> bool {
    line.iter().all(|byte| b" \t,;".contains(byte))
}

fn from_json(line: &[u8], field: &str) -> Result<Vec<u8>, &'static str> {
    let key = match serde_json::from_slice(line).map_err(|_| "it is not valid JSON")? {
        Value::Object(mut fields) => {
            fields.remove(field).ok_or("it lacks the key's field, which --column names")?
        }
        key => key,
    };
    match key {
        Value::String(key) => Ok(key.into_bytes()),
        Value::Number(id) if !id.is_f64() => Ok(id.to_string().into_bytes()),
        _ => Err("its key is neither a string nor a 64-bit integer"),
    }
}
