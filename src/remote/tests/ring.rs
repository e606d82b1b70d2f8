use proptest::prelude::*;

use super::*;
use crate::remote::routes::ring::{self, Ring};
use crate::testing::seeded;

fn dsn(servers: &[RedisServer]) -> String {
    let nodes: Vec<_> =
        servers.iter().zip('a'..).map(|(server, name)| format!("{name}={}", server.host())).collect();
    format!("redis+ring://{}", nodes.join(","))
}

#[test]
fn items_are_spread_and_found_again() {
    let servers = [(); 3].map(|()| RedisServer::start());
    let (client, keys) = (client(&dsn(&servers)), numbered(600));
    store_all(client, &keys).into_iter().for_each(Result::unwrap);
    assert!(keys.iter().all(|key| get(client, key).unwrap().as_ref() == Some(key)));
    assert!(servers.iter().all(|server| server.query::<u32>(&["DBSIZE"]) > 60));
    assert_eq!(scanned(client, "key:").len(), 600);
}

#[test]
fn a_silent_node_costs_only_its_own_keys() {
    let servers = [(); 3].map(|()| RedisServer::start());
    let keys = numbered(60);
    store_all(client(&dsn(&servers)), &keys).into_iter().for_each(Result::unwrap);
    // The node of the first key is written to first, so the others' turn must not wait for it.
    let silent = servers.iter().find(|server| server.query(&["EXISTS", &keys[0]])).unwrap();
    let is_lost: Vec<bool> = keys.iter().map(|key| silent.query(&["EXISTS", key])).collect();
    silent.freeze();
    // With a database to select, even connecting to it never ends.
    let client = client(&format!("{}/1?timeout=1", dsn(&servers)));
    eventually("the others answer", || {
        store_all(client, &keys).iter().map(Result::is_err).eq(is_lost.iter().copied())
    });
}

#[test]
fn a_new_node_takes_its_share_and_nothing_else_moves() {
    let names: Vec<_> = (1..=5).map(|number| format!("10.0.0.{number}:6379")).collect();
    let (before, after) = (Ring::new(&names[..4], Vec::new()), Ring::new(&names, Vec::new()));
    let places = numbered(20_000)
        .into_iter()
        .map(|key| [&before, &after].map(|ring| ring.position_of(key.as_bytes())));
    let moved: Vec<_> = places.filter(|[from, to]| from != to).collect();
    assert!(moved.iter().all(|[_, to]| *to == 4));
    assert!((2_500..5_500).contains(&moved.len()), "{} keys moved", moved.len());
}

#[test]
fn a_key_that_falls_on_a_point_belongs_to_it() {
    let ring = Ring::new(&["a".into(), "b".into()], Vec::new());
    assert!((0..100).all(|point| ring.position_of(format!("b#{point}").as_bytes()) == 1));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn a_sibling_has_its_keys_hash(key: Vec<u8>, suffix: Vec<u8>) {
        let sibling = ring::sibling(&key, &suffix);
        prop_assert_eq!(crc32fast::hash(&sibling), crc32fast::hash(&key));
        prop_assert!(sibling.starts_with(&[key, suffix].concat()));
    }
}
