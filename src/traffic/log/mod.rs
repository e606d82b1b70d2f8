//! The requests in an access log. Each line shows its own format, so none has to be named.

mod combined;
mod goreplay;
mod json;
mod record;

pub use self::record::Record;
use super::lines::{Line, TOO_LONG};

#[derive(Default)]
pub struct Parser {
    goreplay: goreplay::Parser,
    fields: json::Fields,
}

impl Parser {
    /// The record that this line completes.
    #[inline(always)]
    pub fn parse<'a>(&'a mut self, line: Line<'a>) -> Option<Record<'a>> {
        if self.goreplay.accepts(line.text) {
            return self.goreplay.parse(line.text);
        }
        match line.text.map(<[u8]>::trim_ascii_start) {
            None => Some(Record::Unreadable(TOO_LONG)),
            Some([]) => None,
            Some(text @ [b'{', ..]) => Some(self.fields.parse(text)),
            Some(text) => Some(combined::parse(text)),
        }
    }

    /// What the end of the file leaves unfinished.
    pub fn finish(&self) -> Option<Record<'static>> {
        self.goreplay.is_in_record().then_some(Record::Unreadable("the GoReplay record is cut short"))
    }
}
