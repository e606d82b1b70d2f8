//! `Preheat\Internal\JobLedger`.

use super::{batch_number, client, job};
use crate::error::Result;
use crate::ext::zend::{Array, Call, Class};
use crate::queue::{JobLedger, format_job_id, parse_job_id};

static CLASS: Class<JobLedger> = Class::new("Internal\\JobLedger");

pub fn register() {
    CLASS
        .declare()
        .alias("JobLedger")
        .method("__construct(string $dsn, string $queue)", construct)
        .method("extend(string $job, int $keys, int $batches, bool $isSealed): void", extend)
        .method("begin(string $job, int $number): int", begin)
        .method(
            "settle(string $job, int $number, bool $isDead, int $warmed, int $absent, int $skipped, \
             int $unmatched, int $failed): bool",
            settle,
        )
        .method("revive(string $job, int $number): void", revive)
        .method("standing(string $job): ?array", standing)
        .method("recent(int $limit): array", recent)
        .register();
}

fn construct(call: &Call) -> Result<()> {
    call.construct(&CLASS, JobLedger::new(client(call)?, call.bytes(1)?)?)
}

fn extend(call: &Call) -> Result<()> {
    call.state(&CLASS)?.extend(job(call, 0)?, call.at_least(1, 0)?, call.at_least(2, 0)?, call.bool(3)?)
}

fn begin(call: &Call) -> Result<i64> {
    call.state(&CLASS)?.begin(job(call, 0)?, batch_number(call, 1)?)
}

fn settle(call: &Call) -> Result<bool> {
    let count = |number| call.at_least(number, 0);
    let counts = [count(3)?, count(4)?, count(5)?, count(6)?, count(7)?];
    call.state(&CLASS)?.settle(job(call, 0)?, batch_number(call, 1)?, call.bool(2)?, counts)
}

fn revive(call: &Call) -> Result<()> {
    call.state(&CLASS)?.revive(job(call, 0)?, batch_number(call, 1)?)
}

fn standing(call: &Call) -> Result<Option<Array>> {
    let Some(job) = parse_job_id(call.bytes(0)?) else { return Ok(None) };
    Ok(call.state(&CLASS)?.fields(job)?.map(Array::map))
}

fn recent(call: &Call) -> Result<Array> {
    Ok(Array::list(call.state(&CLASS)?.recent(call.at_least(0, 1)?)?.into_iter().map(format_job_id)))
}
