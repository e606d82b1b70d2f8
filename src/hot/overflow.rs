//! Counts for new keys whose shard was busy. `record` may not wait, so the process buffers them.

use std::collections::HashMap;
use std::mem;

use parking_lot::Mutex;

use super::counters::Counters;
use crate::clock::Millis;
use crate::error::Result;

/// Reached only if a process is stopped while it holds a shard. Further new keys go uncounted.
const MOST_BYTES: usize = 4 << 20;
const BYTES_PER_ENTRY: usize = 64;

#[derive(Default)]
pub struct Overflow {
    buffer: Mutex<Buffer>,
    /// Makes a reader wait until the counts that the flusher took are in the counters.
    draining: Mutex<()>,
}

#[derive(Default)]
struct Buffer {
    counts: HashMap<Vec<u8>, u64>,
    bytes: usize,
}

impl Overflow {
    /// True if it held nothing before.
    pub fn add(&self, key: &[u8], count: u64) -> bool {
        let buffer = &mut *self.buffer.lock();
        let was_empty = buffer.counts.is_empty();
        if let Some(known) = buffer.counts.get_mut(key) {
            *known = known.saturating_add(count);
        } else if buffer.bytes < MOST_BYTES {
            buffer.bytes += key.len() + BYTES_PER_ENTRY;
            buffer.counts.insert(key.to_vec(), count);
        }
        was_empty
    }

    pub fn drain_into(&self, counters: &Counters, now: Millis) -> Result<()> {
        let _draining = self.draining.lock();
        let counts = mem::take(&mut *self.buffer.lock()).counts;
        let mut outcome = Ok(());
        for (key, count) in counts {
            outcome = outcome.and_then(|()| counters.add(&key, count, now));
            if outcome.is_err() {
                self.add(&key, count);
            }
        }
        outcome
    }
}
