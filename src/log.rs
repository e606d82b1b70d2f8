//! Warnings on their way to PHP's error log.
//!
//! Helper threads may not call PHP, so lines wait here until a PHP thread collects them.

use std::collections::HashMap;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;

use crate::clock::{self, Millis};
use crate::os::PerProcess;

/// An outage must not flood the log: each topic gets one line in this long.
const QUIET_PERIOD: Millis = 5_000;
const MOST_WAITING: usize = 64;

#[derive(Default)]
struct Pending {
    lines: Vec<String>,
    topics: HashMap<&'static str, Topic>,
}

#[derive(Default)]
struct Topic {
    quiet_until: Millis,
    left_out: u64,
}

static PENDING: PerProcess<Mutex<Pending>> = PerProcess::new();
static ANY_WAITING: AtomicBool = AtomicBool::new(false);

/// Queues a line, unless `topic` had one a moment ago. Pass users' bytes through `error::quoted`.
pub fn warn(topic: &'static str, line: impl FnOnce() -> String) {
    let now = clock::now();
    let Pending { lines, topics } = &mut *PENDING.get().lock();
    let topic = topics.entry(topic).or_default();
    if now < topic.quiet_until || lines.len() >= MOST_WAITING {
        topic.left_out += 1;
        return;
    }
    let line = line().replace(char::is_control, " ");
    lines.push(match topic.left_out {
        0 => line,
        more => format!("{line} ({more} similar messages left out)"),
    });
    *topic = Topic { quiet_until: now + QUIET_PERIOD, left_out: 0 };
    ANY_WAITING.store(true, Ordering::Release);
}

#[inline]
pub fn any_waiting() -> bool {
    ANY_WAITING.load(Ordering::Relaxed)
}

pub fn take() -> Vec<String> {
    ANY_WAITING.store(false, Ordering::Relaxed);
    std::mem::take(&mut PENDING.get().lock().lines)
}
