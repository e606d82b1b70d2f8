//! The filter in Redis. `lua/bitmap.lua` describes what is stored.

use super::geometry::{Digest, Geometry};
use super::header::{BuildToken, FilterHeader, LogPosition, REBUILD_TTL};
use crate::error::Result;
use crate::guard::name;
use crate::remote::{Client, Replies, Reply, Script, script};

static ADD: Script = script!(Safe, "lua/bitmap.lua", "lua/add.lua");
static POLL: Script = script!(Safe, "lua/bitmap.lua", "lua/poll.lua");
static DOWNLOAD: Script = script!(Safe, "lua/bitmap.lua", "lua/download.lua");
static DISCARD: Script = script!(Safe, "lua/bitmap.lua", "lua/discard.lua");
static BEGIN: Script = script!(Safe, "lua/bitmap.lua", "lua/builds.lua", "lua/begin.lua");
static UPLOAD: Script = script!(Safe, "lua/bitmap.lua", "lua/builds.lua", "lua/upload.lua");
static SWAP: Script = script!(Never, "lua/bitmap.lua", "lua/builds.lua", "lua/swap.lua");
static ABANDON: Script = script!(Safe, "lua/bitmap.lua", "lua/builds.lua", "lua/abandon.lua");

/// Each request keeps Redis busy for a few milliseconds at most.
pub const KEYS_PER_REQUEST: usize = 256;
const WORDS_PER_REQUEST: usize = 32 << 10;

pub struct RemoteFilter {
    client: &'static Client,
    name: Vec<u8>,
    keys: [Vec<u8>; 4],
}

impl RemoteFilter {
    pub fn new(client: &'static Client, name: &[u8]) -> Self {
        let keys = ["bits", "log", "next", "builds"].map(|part| name::redis_key("filter", part, name));
        Self { client, name: name.to_vec(), keys }
    }

    fn run(&self, script: &'static Script, args: &[&[u8]]) -> Replies {
        self.client.eval(script, &self.keys.each_ref().map(Vec::as_slice), args)
    }

    pub fn add(&self, digests: &[Digest]) -> Result<()> {
        let bytes: Vec<u8> = digests.iter().flat_map(|digest| digest.0.to_be_bytes()).collect();
        self.run(&ADD, &[&bytes]).get(0).map(drop)
    }

    /// The filter's header, and some of the keys logged after `since` if the log has them.
    pub fn poll(&self, since: LogPosition) -> Result<Option<(FilterHeader, Vec<Digest>)>> {
        let replies = self.run(&POLL, &[&digits(since.generation), &digits(since.adds)]);
        let reply = replies.get(0)?;
        if reply.is_nil() {
            return Ok(None);
        }
        let (header, bytes) = header_and_bytes(reply)?;
        let digests =
            bytes.as_chunks::<{ Digest::LENGTH }>().0.iter().map(|bytes| Digest(u128::from_be_bytes(*bytes)));
        Ok(header.map(|header| (header, digests.collect())))
    }

    /// At least the bits that were set at `header`. `None` if the filter was replaced meanwhile.
    pub fn download(&self, header: FilterHeader) -> Result<Option<Vec<u64>>> {
        let mut words = Vec::with_capacity(header.geometry.words());
        while words.len() < header.geometry.words() {
            let length = 8 * WORDS_PER_REQUEST.min(header.geometry.words() - words.len());
            let replies = self.run(&DOWNLOAD, &[&digits(8 * words.len() as u64), &digits(length as u64)]);
            let (found, bytes) = header_and_bytes(replies.get(0)?)?;
            let generation = found.map(|found| found.position.generation);
            if generation != Some(header.position.generation) || bytes.len() != length {
                return Ok(None);
            }
            words.extend(bytes.as_chunks().0.iter().copied().map(u64::from_be_bytes));
        }
        Ok(Some(words))
    }

    /// Removes the filter if it is of this generation, or with `None` of any.
    pub fn discard(&self, generation: Option<u64>) -> Result<()> {
        self.run(&DISCARD, &[&generation.map(digits).unwrap_or_default()]).get(0).map(drop)
    }

    /// False if the rebuild cannot be finished.
    fn run_build(&self, script: &'static Script, token: BuildToken, args: &[&[u8]]) -> Result<bool> {
        let (token, ttl) = (format!("{token:016x}"), digits(REBUILD_TTL));
        let upload = name::redis_key("filter", &format!("upload-{token}"), &self.name);
        let keys: Vec<&[u8]> = self.keys.iter().chain([&upload]).map(Vec::as_slice).collect();
        Ok(self.client.eval(script, &keys, &[&[token.as_bytes(), &ttl], args].concat()).get(0)?.int()? == 1)
    }

    pub fn begin(&self, token: BuildToken, geometry: Geometry) -> Result<()> {
        self.run_build(&BEGIN, token, &[&digits(geometry.bits()), &digits(geometry.hashes())]).map(drop)
    }

    pub fn extend(&self, token: BuildToken) -> Result<bool> {
        self.run_build(&UPLOAD, token, &[b"0", b""])
    }

    pub fn finish(&self, token: BuildToken, words: &[u64]) -> Result<bool> {
        for (number, words) in words.chunks(WORDS_PER_REQUEST).enumerate() {
            let offset = digits((number * WORDS_PER_REQUEST * 8) as u64);
            let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_be_bytes()).collect();
            if !self.run_build(&UPLOAD, token, &[&offset, &bytes])? {
                return Ok(false);
            }
        }
        self.run_build(&SWAP, token, &[])
    }

    pub fn abandon(&self, token: BuildToken) -> Result<()> {
        self.run_build(&ABANDON, token, &[]).map(drop)
    }
}

fn digits(number: u64) -> Vec<u8> {
    number.to_string().into_bytes()
}

fn header_and_bytes(reply: Reply<'_>) -> Result<(Option<FilterHeader>, &[u8])> {
    let [header, bytes] = reply.fields()?;
    Ok((FilterHeader::parse(header.bytes()?), bytes.bytes()?))
}
