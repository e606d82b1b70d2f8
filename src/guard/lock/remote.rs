//! Locks in Redis. `claims.lua` describes what is stored.

use super::claim::{Answer, Claim, ClaimId, Mode, Released, Store, Target, WAITER_PATIENCE};
use crate::clock::Millis;
use crate::error::{Error, Result};
use crate::guard::name;
use crate::remote::{Client, Replies, Reply, Script, script};

static ACQUIRE: Script = script!(Safe, "lua/claims.lua", "lua/acquire.lua");
static RELEASE: Script = script!(Safe, "lua/claims.lua", "lua/release.lua");
/// Sent twice, it could end two holds.
static RELEASE_ANY: Script = script!(Never, "lua/claims.lua", "lua/release.lua");
static RELEASE_ALL: Script = script!(Never, "lua/claims.lua", "lua/release_all.lua");
static RENEW: Script = script!(Safe, "lua/claims.lua", "lua/renew.lua");
static HOLDER: Script = script!(Safe, "lua/claims.lua", "lua/holder.lua");

pub struct RemoteStore {
    client: &'static Client,
    key: Vec<u8>,
}

impl RemoteStore {
    pub fn new(client: &'static Client, name: &[u8]) -> Self {
        Self { client, key: name::redis_key("lock", "claims", name) }
    }

    fn run(&self, script: &'static Script, args: &[&[u8]]) -> Replies {
        self.client.eval(script, &[&self.key], args)
    }
}

impl Store for RemoteStore {
    fn acquire(&self, claim: Claim<'_>, _: Millis) -> Result<Answer> {
        let mode = if claim.mode == Mode::Exclusive { b"x" } else { b"s" };
        let patience = if claim.waits { WAITER_PATIENCE } else { 0 };
        let (id, ttl, patience) = (hex(Some(claim.id)), claim.ttl.to_string(), patience.to_string());
        let args = [id.as_bytes(), claim.owner, mode, ttl.as_bytes(), patience.as_bytes()];
        let ahead = self.run(&ACQUIRE, &args).get(0)?.int()?;
        Ok(u64::try_from(ahead).map_or(Answer::Granted, Answer::Behind))
    }

    fn release(&self, target: Target<'_>, _: Millis) -> Result<Released> {
        // Repeated by owner, it could end a second hold of that owner's.
        let script = if target.claim.is_some() { &RELEASE } else { &RELEASE_ANY };
        released(&self.run(script, &[hex(target.claim).as_bytes(), target.owner]))
    }

    fn release_all(&self, _: Millis) -> Result<Released> {
        released(&self.run(&RELEASE_ALL, &[]))
    }

    fn renew(&self, target: Target<'_>, ttl: Option<Millis>, _: Millis) -> Result<bool> {
        let (id, ttl) = (hex(target.claim), ttl.map(|ttl| ttl.to_string()).unwrap_or_default());
        Ok(self.run(&RENEW, &[id.as_bytes(), target.owner, ttl.as_bytes()]).get(0)?.int()? == 1)
    }

    fn holder(&self, _: Millis) -> Result<Option<Vec<u8>>> {
        match self.run(&HOLDER, &[]).get(0)? {
            Reply::Nil => Ok(None),
            owner => Ok(Some(owner.bytes()?.to_vec())),
        }
    }
}

fn hex(claim: Option<ClaimId>) -> String {
    claim.map(|id| format!("{id:016x}")).unwrap_or_default()
}

fn released(replies: &Replies) -> Result<Released> {
    let mut elements = replies.get(0)?.array()?;
    let was_held =
        elements.next().ok_or_else(|| Error::Refused("Redis sent an empty reply".into()))?.int()? == 1;
    let id = |member: Reply<'_>| {
        let digits = str::from_utf8(member.bytes().ok()?.strip_prefix(b"q")?).ok()?;
        ClaimId::from_str_radix(digits, 16).ok()
    };
    Ok(Released { was_held, next: elements.filter_map(id).collect() })
}
