//! Each `Worker` stands for a process: it has a supervisor, and so threads, of its own.

use std::thread::sleep;
use std::time::Duration;

use super::host::Mode;
use super::replay_queue::MOST_KEYS;
use super::supervisor::Supervisor;
use super::{FillPermit, Watch};
use crate::clock::{self, FOREVER};
use crate::remote::Client;
use crate::shm::{Key, Meta, Priority, Segment, Table};
use crate::testing::{RedisServer, eventually};

fn host() -> &'static Segment {
    Segment::anonymous(1 << 20).unwrap()
}

struct Worker {
    supervisor: &'static Supervisor,
    watch: Watch,
    prefix: Vec<u8>,
}

impl Worker {
    fn new(host: &'static Segment, dsn: &str, prefix: &str) -> Self {
        let watch = Watch::new(Client::get(host, dsn).unwrap(), Table::open(host).unwrap()).unwrap();
        Self { supervisor: watch.supervisor, watch, prefix: prefix.into() }
    }

    fn permit(&self) -> FillPermit {
        let mut permit = None;
        eventually("the host listens", || {
            permit = self.watch.permit(&self.prefix, [&self.prefix[..]]);
            permit.is_some()
        });
        permit.unwrap()
    }

    fn keep(&self, key: &str) -> u32 {
        let meta = Meta { expires: FOREVER, epoch: self.permit().epoch, priority: Priority::Normal };
        assert!(self.supervisor.process.table.put(&self.key(key), b"value", meta, clock::now()).unwrap());
        meta.epoch
    }

    fn epoch_of(&self, key: &str) -> Option<u32> {
        self.supervisor
            .process
            .table
            .read(&self.key(key), clock::now(), &mut Vec::new())
            .map(|record| record.meta.epoch)
    }

    fn epoch(&self) -> Option<u32> {
        self.watch.current_epoch(clock::now())
    }

    #[track_caller]
    fn hears_a_write(&self, redis: &RedisServer, key: &str) {
        self.keep(key);
        redis.run(&["SET", key, "new"]);
        eventually("the entry is invalidated", || self.epoch_of(key).is_none());
    }

    #[track_caller]
    fn leaves(&self, epoch: u32) {
        eventually("a new epoch begins", || self.epoch().is_some_and(|current| current != epoch));
    }

    fn key<'a>(&self, key: &'a str) -> Key<'a> {
        Key::new(self.watch.space(), key.as_bytes())
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        self.supervisor.leave();
    }
}

#[test]
fn a_foreign_write_invalidates_its_own_entry_only() {
    let redis = RedisServer::start();
    let worker = Worker::new(host(), &format!("{}/3", redis.dsn()), "shop:");
    assert_eq!(worker.permit().life_cap, FOREVER);
    worker.keep("shop:kept");
    redis.run(&["SET", "other:key", "unheard"]);
    worker.hears_a_write(&redis, "shop:key");
    assert!(worker.epoch_of("shop:kept").is_some());
    eventually("it is counted", || worker.watch.status().invalidations == 1);
}

#[test]
fn prefixes_may_overlap_and_come_at_any_time() {
    let redis = RedisServer::start();
    let host = host();
    let workers = ["shop:cart:", "blog:", "shop:", "shop:cart:old:", ""].map(|prefix| {
        let worker = Worker::new(host, &redis.dsn(), prefix);
        worker.hears_a_write(&redis, &format!("{prefix}key"));
        worker
    });
    workers[0].hears_a_write(&redis, "shop:cart:key");
    eventually("one connection is left", || {
        redis.query::<String>(&["INFO"]).contains("tracking_clients:1\r")
    });
    assert_eq!(workers[0].watch.status().gaps, 0);
}

#[test]
fn a_flush_a_cut_connection_a_restart_and_a_new_role_each_end_the_epoch() {
    let (mut redis, other) = (RedisServer::start(), RedisServer::start());
    let worker = Worker::new(host(), &redis.dsn(), "");
    for command in [&["FLUSHDB"][..], &["FLUSHALL", "ASYNC"], &["CLIENT", "KILL", "TYPE", "pubsub"]] {
        let epoch = worker.permit().epoch;
        redis.run(command);
        worker.leaves(epoch);
        worker.hears_a_write(&redis, "key");
    }
    let epoch = worker.permit().epoch;
    redis.restart();
    worker.leaves(epoch);
    worker.hears_a_write(&redis, "key");

    // Frozen, it sends no data, whose loading would be a flush.
    other.freeze();
    let epoch = worker.permit().epoch;
    redis.run(&["REPLICAOF", "127.0.0.1", &other.port().to_string()]);
    eventually("the replica is not trusted", || worker.epoch().is_none());
    assert!(!worker.watch.serves_in_outage(epoch, clock::now()));
    redis.run(&["REPLICAOF", "NO", "ONE"]);
    worker.leaves(epoch);
}

#[test]
fn a_frozen_server_is_not_trusted_a_second_later_but_its_entries_are_served_in_the_outage() {
    let redis = RedisServer::start();
    let worker = Worker::new(host(), &format!("{}?outage_grace=60", redis.dsn()), "");
    let epoch = worker.permit().epoch;
    redis.freeze();
    sleep(Duration::from_secs(1));
    let now = clock::now();
    assert_eq!(
        (worker.epoch(), worker.watch.permit(b"", [&b""[..]]), worker.watch.status().mode),
        (None, None, Mode::Down)
    );
    assert!(worker.watch.serves_in_outage(epoch, now) && !worker.watch.serves_in_outage(epoch + 1, now));
    assert!(!worker.watch.serves_in_outage(epoch, now + 60_000));

    redis.thaw();
    worker.hears_a_write(&redis, "key");
}

#[test]
fn a_listener_that_leaves_hands_its_epoch_on_and_misses_nothing() {
    let redis = RedisServer::start();
    let host = host();
    let (first, second) = (Worker::new(host, &redis.dsn(), ""), Worker::new(host, &redis.dsn(), ""));
    let keys: Vec<_> = (0..200).map(|number| number.to_string()).collect();
    let epoch = keys.iter().fold(0, |_, key| first.keep(key));
    second.permit();
    std::thread::scope(|scope| {
        scope.spawn(|| keys.iter().for_each(|key| redis.run(&["SET", key, "new"])));
        eventually("the writes have begun", || first.epoch_of("0").is_none());
        first.supervisor.leave();
    });
    second.hears_a_write(&redis, "last");
    assert_eq!((second.permit().epoch, second.watch.status().handovers), (epoch, 1));
    assert!(keys.iter().all(|key| second.epoch_of(key).is_none()));
}

#[test]
fn an_epoch_ends_when_tracking_gives_way_to_publishing() {
    let (redis, host) = (RedisServer::start(), host());
    let (first, second) = (Worker::new(host, &redis.dsn(), "a:"), Worker::new(host, &redis.dsn(), "b:"));
    let epoch = first.permit().epoch;
    redis.run(&["ACL", "SETUSER", "default", "-client"]);
    assert!(matches!(second.permit(), permit if permit.epoch != epoch && permit.life_cap <= 1_000));
}

#[test]
fn a_listener_with_no_successor_ends_the_trust_as_it_leaves() {
    let (redis, host) = (RedisServer::start(), host());
    let first = Worker::new(host, &redis.dsn(), "");
    let epoch = first.permit().epoch;
    first.supervisor.leave();
    assert_eq!(first.watch.current_epoch(clock::coarse_now()), None);
    assert_ne!(Worker::new(host, &redis.dsn(), "").permit().epoch, epoch);
}

#[test]
fn a_process_with_a_wrong_password_does_not_stay_the_leader() {
    let (redis, host) = (RedisServer::start(), host());
    let wrong = Worker::new(host, &format!("redis://nobody:wrong@{}", redis.host()), "");
    assert_eq!(wrong.watch.permit(b"", [&b""[..]]), None);
    Worker::new(host, &redis.dsn(), "").hears_a_write(&redis, "key");
}

#[test]
fn writers_publish_where_tracking_or_resp3_is_refused() {
    for refusal in [
        &["--user", "default", "on", "nopass", "~*", "&*", "+@all", "-client", "-ping"][..],
        &["--rename-command", "HELLO", ""],
    ] {
        let redis = RedisServer::with(refusal);
        let (reader, writer) =
            (Worker::new(host(), &redis.dsn(), "a:"), Worker::new(host(), &redis.dsn(), "a:"));
        assert!(reader.permit().life_cap <= 1_000);
        eventually("the mode shows", || reader.watch.status().mode == Mode::Publishing);
        for key in ["a:1", "a:2", "a:kept"] {
            reader.keep(key);
        }
        redis.run(&["PUBLISH", "preheat:invalidate:1", "nonsense"]);
        writer.watch.announce(&[b"a:1", b"a:2"]);
        eventually("both are invalidated", || reader.epoch_of("a:1").or(reader.epoch_of("a:2")).is_none());
        assert!(reader.epoch_of("a:kept").is_some());
        assert_eq!(writer.watch.status().heartbeat_age, None);
        sleep(Duration::from_secs(1));
        reader.permit();
        assert_eq!(reader.watch.status().gaps, 0);
    }
}

#[test]
fn tracking_needs_no_right_to_channels() {
    let redis = RedisServer::with(&["--user", "default", "on", "nopass", "~*", "resetchannels", "+@all"]);
    let worker = Worker::new(host(), &redis.dsn(), "");
    assert_eq!(worker.permit().life_cap, FOREVER);
    worker.hears_a_write(&redis, "key");
}

#[test]
fn writers_do_not_publish_where_tracking_works() {
    let redis = RedisServer::start();
    let writer = Worker::new(host(), &redis.dsn(), "");
    (0..3).for_each(|_| writer.watch.announce(&[b"key"]));
    let commands: String = redis.query(&["INFO", "commandstats"]);
    assert!(
        commands.contains("cmdstat_hello:calls=1,") && !commands.contains("cmdstat_publish"),
        "{commands}"
    );
}

#[test]
fn failed_writes_are_replayed_as_deletes_by_a_host_that_never_listens() {
    let (mut redis, host) = (RedisServer::start(), host());
    redis.run(&["MSET", "0", "old", "49999", "old", "50000", "old", "untouched", "old"]);
    redis.run(&["SAVE"]);
    redis.kill();
    let (first, second) = (Worker::new(host, &redis.dsn(), ""), Worker::new(host, &redis.dsn(), ""));
    (0..=MOST_KEYS).for_each(|number| first.watch.replay_later(number.to_string().as_bytes()));
    first.supervisor.leave();
    assert!(second.watch.awaits_replay(b"0") && !second.watch.awaits_replay(b"untouched"));
    assert_eq!(second.watch.status().replay_overflows, 1);

    redis.restart();
    eventually("the queue is empty", || second.watch.status().replay_depth == 0);
    let mut left: Vec<String> = redis.query(&["KEYS", "*"]);
    left.sort();
    assert_eq!(left, ["50000", "untouched"]);
    assert!(!second.watch.awaits_replay(b"0") && second.watch.status().heartbeat_age.is_none());
}

#[test]
fn a_ring_is_heard_without_a_server_that_is_down_and_with_it_once_it_is_back() {
    let (live, mut dead) = (RedisServer::start(), RedisServer::start());
    let worker = Worker::new(host(), &format!("redis+ring://{},{}", live.host(), dead.host()), "");
    let key_on = |server: &RedisServer| {
        let is_there = |key: &String| {
            worker.supervisor.process.client.known_node_for(key.as_bytes()).unwrap().to_string()
                == server.host()
        };
        (0..).map(|number| number.to_string()).find(is_there).unwrap()
    };
    let keys = [key_on(&live), key_on(&dead)];
    let covered = || keys.each_ref().map(|key| worker.watch.covers(worker.permit(), key.as_bytes()));
    assert_eq!(covered(), [true, true]);

    let epoch = worker.permit().epoch;
    dead.kill();
    worker.leaves(epoch);
    assert_eq!(covered(), [true, false]);
    assert!(worker.watch.serves_in_outage(epoch, clock::now()));
    worker.hears_a_write(&live, &keys[0]);

    dead.restart();
    eventually("both are heard", || covered() == [true, true]);
    assert!(!worker.watch.serves_in_outage(epoch, clock::now()));
    worker.hears_a_write(&dead, &keys[1]);
}

#[test]
fn a_flood_of_writes_is_heard_in_full() {
    let redis = RedisServer::start();
    let worker = Worker::new(host(), &redis.dsn(), "");
    worker.permit();
    let script = "for n = 1, 5000 do redis.call('SET', ARGV[1] .. ':' .. n, '') end";
    (0..40).for_each(|round| redis.run(&["EVAL", script, "0", &round.to_string()]));
    eventually("all are heard", || worker.watch.status().invalidations == 200_000);
}
