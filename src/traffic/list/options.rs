//! What the user says about a list of keys. The rest is detected.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    Text,
    Csv,
    JsonLines,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Column {
    Name(String),
    /// From 1.
    Number(usize),
}

#[derive(Debug, Clone, Default)]
pub struct ListOptions {
    pub format: Option<Format>,
    pub column: Option<Column>,
    /// Lines to leave out at the top. Giving it, even as zero, says that no other title is there.
    pub skip: Option<u64>,
}
