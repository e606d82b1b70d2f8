//! All hosts' scores for one tracker, in Redis.
//!
//! Keys are spread over [`PARTITIONS`] sorted sets. A script touches one of them, so neither a
//! sweep, a move of the landmark nor an expiry holds Redis for long, and a ranking needs no cursor.

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};

use super::counters::fingerprint;
use super::outbox::CountBatch;
use super::policy::{Heat, Policy, Scoring};
use super::ranking::{Among, Ranked, Ranking};
use crate::clock::{LONGEST, Millis};
use crate::error::{Error, Result};
use crate::remote::{Batch, Client, Reply, Script, script};

/// Not under `preheat:`, which the default cache listens to and clears. The number is the version
/// of all that is stored, the hash and the number of partitions included.
const PREFIX: &str = "preheat-hot:1:";
const PARTITIONS: usize = 32;
/// Keeps a partition small enough to sweep in one script.
const MOST_KEYS: usize = 500_000;
/// Pipelined scripts run back to back, so a ranking asks few partitions in each round trip.
const PARTITIONS_PER_TRIP: usize = 4;
const ROWS_PER_TRIP: usize = 4_000;
/// Scores outlive their last access by this much more, so that receipts outlive any timeout.
const GRACE: Millis = 60_000;

static DECAY: Script = script!(Safe, "prelude.lua", "decay.lua", "dispatch.lua");
static WINDOW: Script = script!(Safe, "prelude.lua", "window.lua", "dispatch.lua");

pub struct Fleet {
    client: &'static Client,
    script: &'static Script,
    key_prefix: String,
    /// The arguments that `prelude.lua` reads.
    settings: [String; 5],
    /// A window takes counts that come this soon as made on arrival. Otherwise the newest part of
    /// it, which is still on its way, would always be missing.
    on_time: Millis,
}

impl Fleet {
    pub fn new(client: &'static Client, name: &[u8], policy: Policy, keys: usize) -> Self {
        let (script, on_time, cool_down, lifetime) = match policy.scoring {
            Scoring::Frequency { .. } => (&WINDOW, policy.period(), -1, policy.retention()),
            // By then a billion accesses have faded to a thousandth of one.
            Scoring::Decay { half_life } => (&DECAY, 0, -1, half_life * 40),
            Scoring::Rate { cool_down, .. } => {
                (&WINDOW, policy.period(), cool_down as i64, policy.retention() + cool_down)
            }
        };
        // With room for the partitions that get more than their share, and for newcomers.
        let capacity = keys.min(MOST_KEYS) / PARTITIONS * 5 / 4 + 32;
        let settings = [
            policy.span().to_string(),
            format!("{:e}", policy.hot_accesses().min(f64::MAX)),
            cool_down.to_string(),
            (lifetime.min(LONGEST) + GRACE).to_string(),
            capacity.to_string(),
        ];
        let key_prefix =
            format!("{PREFIX}{{{}:{}}}", percent_encode(name, NON_ALPHANUMERIC), policy.identity());
        Self { client, script, key_prefix, settings, on_time }
    }

    /// Safe to repeat: each partition applies a batch once.
    pub fn add(&self, counts: &CountBatch, now: Millis) -> Result<()> {
        let mut shares: [Vec<_>; PARTITIONS] = Default::default();
        for (key, accesses) in &counts.items {
            let age = now.saturating_sub(accesses.at + self.on_time) as f64;
            shares[partition_of(key)].push((key.as_slice(), [accesses.count, age].map(f64::to_be_bytes)));
        }
        let (sender, serial) = (format!("{:016x}", counts.sender), counts.serial.to_string());
        let mut batch = Batch::new();
        for (partition, share) in shares.iter().enumerate().filter(|(_, share)| !share.is_empty()) {
            let mut arguments = vec![b"add", sender.as_bytes(), serial.as_bytes()];
            arguments.extend(share.iter().flat_map(|(key, numbers)| [*key, numbers.as_flattened()]));
            self.add_call(&mut batch, partition, &arguments);
        }
        self.client.run(&batch).check()
    }

    pub fn heat(&self, key: &[u8]) -> Result<Heat> {
        let mut batch = Batch::new();
        self.add_call(&mut batch, partition_of(key), &[b"heat", key]);
        let replies = self.client.run(&batch);
        let mut fields = replies.get(0)?.array()?;
        let accesses = number(fields.next())?;
        Ok(Heat { accesses, promoted: matches!(fields.next(), Some(Reply::Int(1))) })
    }

    /// The keys with the most accesses, which are given as their scores.
    pub fn rank(&self, among: Among, limit: usize) -> Result<Vec<Ranked>> {
        let most = limit.min(MOST_KEYS);
        // Nearly always more than a partition has in the answer. One that has more is asked again.
        let likely = most.min(limit / PARTITIONS * 2 + 16);
        let mut lists = self.read(among, &Vec::from_iter(0..PARTITIONS), likely)?;
        let ranked = merge(&lists, limit);
        let cutoff =
            if ranked.len() < limit { f64::MIN } else { ranked.last().map_or(f64::MAX, |last| last.score) };
        let may_have_more =
            |list: &[Ranked]| list.len() == likely && list.iter().all(|row| row.score > cutoff);
        let again: Vec<usize> =
            (0..PARTITIONS).filter(|partition| may_have_more(&lists[*partition])).collect();
        if again.is_empty() {
            return Ok(ranked);
        }
        for (partition, list) in again.iter().zip(self.read(among, &again, most)?) {
            lists[*partition] = list;
        }
        Ok(merge(&lists, limit))
    }

    /// The top `rows` of each partition, in no order.
    fn read(&self, among: Among, partitions: &[usize], rows: usize) -> Result<Vec<Vec<Ranked>>> {
        let verb: &[u8] = if among == Among::Hot { b"hot" } else { b"top" };
        let (mut lists, limit) = (Vec::new(), rows.max(1).to_string());
        for trip in partitions.chunks((ROWS_PER_TRIP / rows.max(1)).clamp(1, PARTITIONS_PER_TRIP)) {
            let mut batch = Batch::new();
            for partition in trip {
                self.add_call(&mut batch, *partition, &[verb, limit.as_bytes()]);
            }
            for reply in self.client.run(&batch).iter() {
                let (mut fields, mut list) = (reply?.array()?, Vec::new());
                while let Some(key) = fields.next() {
                    list.push(Ranked { key: key.bytes()?.to_vec(), score: number(fields.next())? });
                }
                lists.push(list);
            }
        }
        Ok(lists)
    }

    fn add_call(&self, batch: &mut Batch, partition: usize, arguments: &[&[u8]]) {
        let keys = ["rank", "receipts", "steps", "promoted", "swept"]
            .map(|part| format!("{}:{partition}:{part}", self.key_prefix));
        let arguments = [&self.settings.each_ref().map(String::as_bytes), arguments].concat();
        batch.script(self.script, &keys.each_ref().map(String::as_bytes), &arguments);
    }
}

fn partition_of(key: &[u8]) -> usize {
    (fingerprint(key) >> (u64::BITS - PARTITIONS.ilog2())) as usize
}

fn merge(lists: &[Vec<Ranked>], limit: usize) -> Vec<Ranked> {
    let mut ranking = Ranking::new(limit);
    lists.iter().flatten().for_each(|row| ranking.offer(row.score, || row.key.clone()));
    ranking.finish()
}

fn number(reply: Option<Reply<'_>>) -> Result<f64> {
    let bytes = reply.and_then(|reply| reply.bytes().ok()?.try_into().ok());
    bytes
        .map(f64::from_be_bytes)
        .ok_or_else(|| Error::Refused("Redis sent a score that is not a number".into()))
}
