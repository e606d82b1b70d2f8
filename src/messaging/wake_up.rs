//! Wakes an idle consumer when a stream gets a new entry.
//!
//! It blocks in a plain `XREAD` on a connection of its own. That claims nothing, so a lost reply loses no entry.

use std::cell::Cell;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::os;
use crate::remote::{Client, Dedicated};

#[derive(Default)]
pub struct WakeUp {
    /// Kept between waits, with the fork count at which it was opened.
    connection: Cell<Option<(u32, Dedicated)>>,
}

impl WakeUp {
    /// False if no stream has gone past its id in `last_ids` within `limit`.
    pub fn wait(
        &self,
        client: &Client,
        streams: &[Vec<u8>],
        last_ids: &[Vec<u8>],
        limit: Duration,
    ) -> Result<bool> {
        let no_answer = || Error::Unreachable("Redis does not answer".into());
        let node = client.known_node_for(&streams[0]).ok_or_else(no_answer)?;
        let mut connection = match self.connection.take() {
            Some((forks, connection)) if forks == os::fork_count() && connection.node() == node => connection,
            _ => client.dedicated(&node)?,
        };
        let millis = limit.as_millis().max(1).to_string();
        let mut command: Vec<&[u8]> = vec![b"XREAD", b"COUNT", b"1", b"BLOCK", millis.as_bytes(), b"STREAMS"];
        command.extend(streams.iter().chain(last_ids).map(Vec::as_slice));
        connection.send(&command)?;
        let answer = connection.receive(limit + client.address().options().timeout)?.ok_or_else(no_answer)?;
        self.connection.set(Some((os::fork_count(), connection)));
        Ok(!answer.reply()?.is_nil())
    }
}
