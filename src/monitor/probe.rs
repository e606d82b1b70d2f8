//! What the health check asks of Redis. It gathers facts, and the command judges them.
//!
//! No value is read, and of the slow log only the names of commands: arguments can be secrets.

use std::cmp::Reverse;
use std::time::Instant;

use serde_json::{Map, Value, json};

use crate::coherence;
use crate::error::{Error, Result};
use crate::metrics::{label, whole_label};
use crate::os;
use crate::remote::{Batch, Client, Node, Replies, Reply, Retry, Script};

static NO_OP: Script = Script::new(Retry::Safe, "return 1");

const INFO_FIELDS: [&str; 7] = [
    "redis_version",
    "role",
    "used_memory",
    "maxmemory",
    "maxmemory_policy",
    "evicted_keys",
    "blocked_clients",
];
const SLOW_LOG_LENGTH: &[u8] = b"128";
const SCAN_STEP: &[u8] = b"500";
const LARGEST_KEPT: usize = 5;

/// It looks at up to `most_keys` keys of each primary. An error means that none could be found.
pub fn probe(client: &Client, prefix: &[u8], most_keys: usize) -> Result<Value> {
    let nodes: Vec<Value> =
        client.discover()?.into_iter().map(|node| probe_node(client, node, prefix, most_keys)).collect();
    let answers = nodes.iter().any(|node| node["ping"]["error"].is_null());
    Ok(json!({
        "address": label(client.address().to_string().as_bytes()),
        "nodes": nodes,
        "refused_commands": answers.then(|| refused_commands(client, prefix)),
    }))
}

fn probe_node(client: &Client, node: Node, prefix: &[u8], most_keys: usize) -> Value {
    let (name, server) = (label(node.to_string().as_bytes()), Server { client, node });
    let ping = server.ping();
    if ping.is_err() {
        return json!({ "node": name, "ping": outcome(ping) });
    }
    let mode = coherence::best_mode(client, node, prefix);
    json!({
        "node": name,
        "ping": outcome(ping),
        "info": outcome(server.info()),
        "listening": outcome(mode.map(|(mode, refusal)| {
            json!({ "mode": mode.name(), "refusal": refusal.as_ref().map(message) })
        })),
        "slow_log": outcome(server.slow_log()),
        "keys": outcome(server.largest_keys(prefix, most_keys)),
    })
}

fn outcome(facts: Result<Value>) -> Value {
    facts.unwrap_or_else(
        |error| json!({ "error": message(&error), "refused": matches!(error, Error::Refused(_)) }),
    )
}

fn message(error: &Error) -> String {
    whole_label(error.to_string().as_bytes())
}

/// Tries each command that a cache sends, directly or in a script, on a key of its own that soon expires.
fn refused_commands(client: &Client, prefix: &[u8]) -> Map<String, Value> {
    let key = &[prefix, format!("\0doctor:{:016x}", os::random()).as_bytes()].concat()[..];
    let commands: [&[&[u8]]; 13] = [
        &[b"SET", key, b"0", b"PX", b"10000"],
        &[b"GET", key],
        &[b"MGET", key],
        &[b"GETRANGE", key, b"0", b"0"],
        &[b"EXISTS", key],
        &[b"PTTL", key],
        &[b"PEXPIRE", key, b"10000"],
        &[b"DEL", key],
        &[b"UNLINK", key],
        &[b"PERSIST", key],
        // Refused for its argument once it is allowed, so that it makes no key without a TTL.
        &[b"INCRBY", key, b"none"],
        &[b"TIME"],
        &[b"EVAL", b"return 1", b"1", key],
    ];
    let mut batch = Batch::new();
    commands.iter().for_each(|command| _ = batch.command(key, Retry::Safe, command));
    batch.script(&NO_OP, &[key], &[]);
    let names = commands.iter().map(|command| label(command[0])).chain(["EVALSHA".to_owned()]);
    let refusal = |(name, reply): (String, Result<Reply>)| match reply {
        Err(Error::Refused(cause)) if !cause.contains("not an integer") => {
            Some((name, whole_label(cause.as_bytes()).into()))
        }
        _ => None,
    };
    names.zip(client.run(&batch).iter()).filter_map(refusal).collect()
}

struct Server<'a> {
    client: &'a Client,
    node: Node,
}

impl Server<'_> {
    fn call(&self, command: &[&[u8]]) -> Replies {
        self.client.run_on(&self.node, &Batch::keyless(command))
    }

    /// The fastest of a few pings. `NOPERM` counts as an answer, but a failed login does not.
    fn ping(&self) -> Result<Value> {
        let mut connection = self.client.dedicated(&self.node)?;
        let mut best = f64::INFINITY;
        for _ in 0..5 {
            let began = Instant::now();
            let answer = connection.call(&[b"PING"])?;
            if answer.error_kind() != Some(redis::ServerErrorKind::NoPerm) {
                answer.reply()?;
            }
            best = best.min(began.elapsed().as_secs_f64());
        }
        Ok(json!({ "seconds": best }))
    }

    fn info(&self) -> Result<Value> {
        let replies = self.call(&[b"INFO"]);
        let text = String::from_utf8_lossy(replies.get(0)?.bytes()?);
        let fields = text.lines().filter_map(|line| line.split_once(':'));
        let typed =
            |value: &str| value.parse::<u64>().map_or_else(|_| label(value.as_bytes()).into(), Value::from);
        Ok(fields
            .filter(|(name, _)| INFO_FIELDS.contains(name))
            .map(|(name, it)| (name, typed(it)))
            .collect())
    }

    fn slow_log(&self) -> Result<Value> {
        let entry = |entry: Reply| {
            let [_, time, micros, command] = entry.fields()?;
            let [name] = command.fields()?;
            let name = label(&name.bytes()?.to_ascii_uppercase());
            Ok(json!({ "command": name, "seconds": micros.float()? / 1e6, "time": time.int()? }))
        };
        let replies = self.call(&[b"SLOWLOG", b"GET", SLOW_LOG_LENGTH]);
        Ok(json!({ "entries": replies.get(0)?.array()?.map(entry).collect::<Result<Value>>()? }))
    }

    /// `MEMORY USAGE` fits every type, and does not count as a use of the key.
    fn largest_keys(&self, prefix: &[u8], most_keys: usize) -> Result<Value> {
        let (mut cursor, mut scanned, mut largest) = (b"0".to_vec(), 0, Vec::<(i64, Vec<u8>)>::new());
        // Among the keys of other applications, steps can find nothing.
        let mut steps_left = most_keys.div_ceil(50);
        let is_complete = loop {
            if scanned >= most_keys || steps_left == 0 {
                break false;
            }
            let keys = self.client.scan_step(self.node, prefix, &mut cursor, SCAN_STEP)?;
            let mut batch = Batch::new();
            keys.iter().for_each(|key| _ = batch.command(key, Retry::Safe, &[b"MEMORY", b"USAGE", key]));
            for (key, size) in keys.iter().zip(self.client.run(&batch).iter()) {
                largest.extend(size?.int().ok().map(|size| (size, key.to_vec())));
            }
            largest.sort_by(|one, other| (Reverse(one.0), &one.1).cmp(&(Reverse(other.0), &other.1)));
            largest.dedup();
            largest.truncate(LARGEST_KEPT);
            (scanned, steps_left) = (scanned + keys.len(), steps_left - 1);
            if cursor == b"0" {
                break true;
            }
        };
        let largest = largest.iter().map(|(bytes, key)| json!({ "key": label(key), "bytes": bytes }));
        Ok(json!({ "scanned": scanned, "complete": is_complete, "largest": largest.collect::<Value>() }))
    }
}
