//! A write that did not reach Redis leaves an old value there. It is deleted on recovery.

use std::sync::atomic::Ordering::Relaxed;

use super::backlog::Backlog;
use super::publish;
use super::station::Station;
use crate::error::{Result, quoted};
use crate::log;
use crate::remote::{Batch, Retry};

/// The ring is made at the first failure, so a host that has had none spends no memory on it.
pub fn backlog(station: &Station) -> Result<Backlog> {
    let ring = station.client.segment().region("replay queue", &station.space.to_le_bytes())?;
    Ok(Backlog { ends: &station.hub.backlog, ring })
}

pub fn queue(station: &Station, key: &[u8]) {
    let cause = match backlog(station).and_then(|backlog| backlog.push(key)) {
        Ok(true) => return,
        Ok(false) => "the replay queue is full".to_owned(),
        Err(cause) => cause.to_string(),
    };
    station.hub.overflows.fetch_add(1, Relaxed);
    log::warn("replay overflow", || {
        format!(
            "{} may keep an old value of {} until it expires: {cause}",
            station.client.address(),
            quoted(key)
        )
    });
}

/// Whether any key was deleted, so that the next batch is worth trying at once.
pub fn send_batch(station: &Station) -> bool {
    station.hub.backlog.depth() > 0 && delete_due(station).unwrap_or(false)
}

fn delete_due(station: &Station) -> Result<bool> {
    let backlog = backlog(station)?;
    let due = backlog.due()?;
    let mut batch = Batch::new();
    for key in &due.keys {
        batch.command(key, Retry::Safe, &[b"DEL", key]);
    }
    let replies = station.client.run(&batch);
    let (mut deleted, mut failed) = (Vec::new(), Vec::new());
    for (index, key) in due.keys.iter().enumerate() {
        // A read that raced with the failed write may have kept the old value.
        let outcome = replies.get(index).and_then(|_| station.invalidate(key));
        if outcome.is_ok() { &mut deleted } else { &mut failed }.push(key.as_slice());
    }
    publish::announce(station, &deleted);
    backlog.settle(&due, failed.into_iter())?;
    Ok(!deleted.is_empty())
}
