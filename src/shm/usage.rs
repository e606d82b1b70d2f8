//! How full the table or the memory of images is.

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Usage {
    /// Bytes that entries can take, their headers included.
    pub capacity: usize,
    pub used: usize,
    /// Includes those that are expired or out of date, and whose room has not been needed yet.
    pub entries: usize,
    /// Entries removed for room before they expired.
    pub evictions: u64,
    /// Times that a process was found to have died in the middle of a write. Images need no repair.
    pub repairs: u64,
}
