//! Leases on keys that hold nothing, taken by plain commands. They cost Redis a third less than the script, which
//! counts when a whole cache is warmed from cold.

use parking_lot::Mutex;

use super::{Each, LeaseReply, LeaseRequest, LeaseTerms, OVERDUE_LEASE_LIFE};
use crate::cache::entry::LeaseMark;
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::remote::{Batch, Client, Reply, Retry};

/// For fewer keys, a second round trip after a wrong guess would cost more than a right one saves.
const LEAST_KEYS: usize = 100;
/// How long one batch speaks for the next, and a reading of Redis's clock is used.
const FORECAST_LIFE: Millis = 1000;

/// Set while large batches find their keys empty: when that began, by this host's clock and by Redis's.
#[derive(Default)]
pub struct EmptyKeys(Mutex<Option<(Millis, Millis)>>);

impl EmptyKeys {
    /// As `Store::acquire`, for one server that keeps leases in their keys. `by_script` takes the other keys.
    pub fn acquire(
        &self,
        client: &Client,
        requests: &[LeaseRequest],
        terms: &LeaseTerms,
        by_script: impl Fn(&[LeaseRequest]) -> Each<LeaseReply>,
    ) -> Each<LeaseReply> {
        if requests.len() < LEAST_KEYS {
            return by_script(requests);
        }
        // Never waited for: a fork may have caught another thread holding it.
        let now = clock::now();
        let forecast = self.0.try_lock().and_then(|it| *it).filter(|(since, _)| now < since + FORECAST_LIFE);
        let replies = match forecast {
            Some((since, redis_then)) => {
                let taken = take(client, requests, terms, redis_then + now.saturating_sub(since));
                let rest = requests.iter().zip(&taken).filter(|(_, reply)| reply.is_none());
                let mut rest = by_script(&rest.map(|(request, _)| *request).collect::<Vec<_>>()).into_iter();
                taken.into_iter().map(|reply| reply.or_else(|| rest.next()).expect("one for each")).collect()
            }
            None => by_script(requests),
        };
        let empty = replies.iter().filter(|reply| matches!(reply, Ok(LeaseReply::Granted(_, None)))).count();
        let read_clocks = || redis_now(client, requests).ok().map(|redis_now| (clock::now(), redis_now));
        let forecast = (empty * 4 >= requests.len() * 3).then(|| forecast.or_else(read_clocks)).flatten();
        self.0.try_lock().into_iter().for_each(|mut it| *it = forecast);
        replies
    }
}

/// `None` for a key that holds something, or that Redis refused: it may need no lease.
fn take(
    client: &Client,
    requests: &[LeaseRequest],
    terms: &LeaseTerms,
    redis_now: Millis,
) -> Vec<Option<Result<LeaseReply>>> {
    let (owner, life) = (terms.owner, (terms.lock_ttl + OVERDUE_LEASE_LIFE).to_string());
    let lease =
        LeaseMark { generation: owner, owner, deadline: redis_now + terms.lock_ttl, padding: 0 }.wrap(&[]);
    let mut batch = Batch::new();
    for LeaseRequest { key, .. } in requests {
        // If it is sent again, the script finds the lease to be ours.
        batch.command(&key.full, Retry::Safe, &[b"SET", &key.full, &lease, b"NX", b"PX", life.as_bytes()]);
    }
    let reply = |reply: Result<Reply>| match reply {
        Ok(reply) => (!reply.is_nil()).then_some(Ok(LeaseReply::Granted(owner, None))),
        Err(Error::Refused(_)) => None,
        Err(error) => Some(Err(error)),
    };
    client.run(&batch).iter().map(reply).collect()
}

fn redis_now(client: &Client, requests: &[LeaseRequest]) -> Result<Millis> {
    client.call(&requests[0].key.full, Retry::Safe, &[b"TIME"]).get(0)?.time()
}
