use crate::cache::{Validator, confirms, confirms_exported};
use crate::clock::{self, FOREVER};
use crate::coherence::Watch;
use crate::remote::Client;
use crate::shm::{Key, Meta, Priority, Segment, Table};
use crate::testing::RedisServer;

/// A stamp that is read before the heartbeat could be one that a late listener then invalidates. Each look at
/// a stamp counts as a read of its entry, which shows here whether the heartbeat came first.
#[test]
fn no_version_stamp_is_read_before_the_heartbeat() {
    let (redis, segment) = (RedisServer::start(), Segment::anonymous(1 << 20).unwrap());
    let table = Table::open(segment).unwrap();
    let not_listening = Watch::get(Client::get(segment, &redis.dsn()).unwrap(), table).unwrap();
    for name in ["image", "copy"] {
        let (key, now) = (Key::new(1, name.as_bytes()), clock::now());
        table
            .put(&key, b"value", Meta { expires: FOREVER, epoch: 1, priority: Priority::Normal }, now)
            .unwrap();
        let stamp = table.peek(&key, now, &mut Vec::new()).unwrap().version_stamp;
        let validator = Validator::new(stamp, 1, FOREVER);
        let check = |watch| match name {
            "image" => confirms_exported(watch, segment, &validator.export(segment)),
            _ => confirms(watch, &validator),
        };
        assert!((0..3).all(|_| !check(Some(not_listening))) && !validator.is_reread(), "{name}");
        assert!((0..3).all(|_| check(None)) && validator.is_reread(), "{name}");
    }
}
