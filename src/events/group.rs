//! One consumer in a group that reads some streams. Each entry is delivered at least once.

use std::cell::Cell;
use std::time::Duration;

use super::doorbell::Doorbell;
use crate::clock::{LONGEST, Millis};
use crate::error::{Error, Result};
use crate::os;
use crate::remote::{Batch, Client, Replies, Reply, Retry, Script, script};

static TAKE: Script = script!(Safe, "lua/group.lua", "lua/take.lua");
static HOLD: Script = script!(Safe, "lua/group.lua", "lua/hold.lua");
static ACKNOWLEDGE: Script = script!(Safe, "lua/group.lua", "lua/acknowledge.lua");

/// Holds what was handed back, until it is due.
const NOBODY: &[u8] = b"nobody";

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Ownership {
    /// No other group reads the streams, so an entry is deleted when it is acknowledged.
    Sole,
    Shared,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Delivery {
    pub receipt: Vec<u8>,
    /// Names and values in turn.
    pub fields: Vec<Vec<u8>>,
}

pub struct Group {
    client: &'static Client,
    /// Most urgent first. They share a slot, and on a ring they lie where the first does.
    streams: Vec<Vec<u8>>,
    name: Vec<u8>,
    ownership: Ownership,
    takeover_after: Millis,
    id: u64,
    is_new: Cell<bool>,
    doorbell: Doorbell,
}

impl Group {
    pub fn new(
        client: &'static Client,
        streams: Vec<Vec<u8>>,
        name: &[u8],
        ownership: Ownership,
        takeover_after: Millis,
    ) -> Self {
        Self {
            client,
            streams,
            name: name.to_vec(),
            ownership,
            takeover_after: takeover_after.min(LONGEST),
            id: os::random(),
            is_new: Cell::new(true),
            doorbell: Doorbell::default(),
        }
    }

    /// Adds an entry with the one field `message` for each body.
    pub fn add(&self, position: usize, bodies: &[&[u8]]) -> Result<()> {
        let stream = self.streams.get(position).ok_or_else(|| Error::invalid("there is no such stream"))?;
        let mut batch = Batch::new();
        for body in bodies {
            batch.command(&self.streams[0], Retry::Safe, &[b"XADD", stream, b"*", b"message", body]);
        }
        self.client.run(&batch).check()
    }

    /// Entries that another consumer has held for too long, and new ones. It may return none before `wait` is over.
    pub fn take(&self, most: u64, wait: Duration) -> Result<Vec<Delivery>> {
        let (deliveries, last_ids) = self.take_now(most)?;
        if deliveries.is_empty()
            && !wait.is_zero()
            && self.doorbell.wait(self.client, &self.streams, &last_ids, wait)?
        {
            return Ok(self.take_now(most)?.0);
        }
        Ok(deliveries)
    }

    /// Starts the time until a takeover anew. Returns the receipts that had not been taken over.
    pub fn keep(&self, receipts: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
        strings(self.hold(self.consumer().as_bytes(), 0, receipts).get(0)?)
    }

    /// Lets any consumer take them after `delay`, or the time until a takeover if that is shorter.
    pub fn hand_back(&self, receipts: &[&[u8]], delay: Millis) -> Result<()> {
        self.hold(NOBODY, self.takeover_after.saturating_sub(delay), receipts).check()
    }

    pub fn acknowledge(&self, receipts: &[&[u8]]) -> Result<()> {
        let deletes: &[u8] = if self.ownership == Ownership::Sole { b"1" } else { b"0" };
        self.run(&ACKNOWLEDGE, &[&[deletes], receipts].concat()).check()
    }

    /// The entries in all the streams.
    pub fn length(&self) -> Result<i64> {
        let mut batch = Batch::new();
        for stream in &self.streams {
            batch.command(&self.streams[0], Retry::Safe, &[b"XLEN", stream]);
        }
        self.client.run(&batch).iter().map(|length| length?.int()).sum()
    }

    fn take_now(&self, most: u64) -> Result<(Vec<Delivery>, Vec<Vec<u8>>)> {
        let (most, idle) = (most.to_string(), self.takeover_after.to_string());
        let tidies = if self.is_new.replace(false) { b"1" } else { b"0" };
        // If it is repeated, what the first call took waits for a takeover, as it would after an error.
        let replies = self.run(&TAKE, &[most.as_bytes(), idle.as_bytes(), tidies]);
        let [taken, last_ids] = replies.get(0)?.fields()?;
        let delivery = |entry: Reply<'_>| {
            let [receipt, fields] = entry.fields()?;
            Ok(Delivery { receipt: receipt.bytes()?.to_vec(), fields: strings(fields)? })
        };
        Ok((taken.array()?.map(delivery).collect::<Result<_>>()?, strings(last_ids)?))
    }

    fn hold(&self, holder: &[u8], idle: Millis, receipts: &[&[u8]]) -> Replies {
        self.run(&HOLD, &[&[holder, idle.to_string().as_bytes()], receipts].concat())
    }

    fn run(&self, script: &'static Script, args: &[&[u8]]) -> Replies {
        let keys: Vec<&[u8]> = self.streams.iter().map(Vec::as_slice).collect();
        self.client.eval(script, &keys, &[&[&self.name[..], self.consumer().as_bytes()], args].concat())
    }

    /// A forked child is another consumer.
    fn consumer(&self) -> String {
        format!("{:016x}-{}", self.id, std::process::id())
    }
}

fn strings(reply: Reply<'_>) -> Result<Vec<Vec<u8>>> {
    reply.array()?.map(|element| Ok(element.bytes()?.to_vec())).collect()
}
