use std::time::Duration;

use super::*;
use crate::metrics::Distribution;

#[test]
fn reaches_a_database_by_port_name_and_socket() {
    let server = RedisServer::start();
    set(client(&format!("{}/3", server.dsn())), "k", "v").unwrap();
    for dsn in [
        format!("redis://localhost:{}/3", server.port()),
        format!("unix://{}?db=3", server.socket_path().display()),
    ] {
        assert_eq!(get(client(&dsn), "k").unwrap().as_deref(), Some("v"));
    }
    assert_eq!(increment(client(&server.dsn()), "k"), Ok(1));
}

#[test]
fn items_come_back_in_order_across_calls() {
    static ECHO: Script = Script::new(
        Retry::Safe,
        "local r = {} for i, k in ipairs(KEYS) do r[i] = ARGV[1] .. k .. ARGV[i + 1] end return r",
    );
    let server = RedisServer::start();
    let mut items = Items::new(&ECHO, &[b"<"]);
    for number in 0..600 {
        items.push(&[number.to_string().as_bytes()], &[b">"]);
    }
    let replies = client(&server.dsn()).run_items(&items);
    for number in 0..600 {
        assert_eq!(replies.get(number), Ok(Reply::Bytes(format!("<{number}>").as_bytes())));
    }
}

#[test]
fn an_item_can_fail_alone_and_a_short_answer_fails_all() {
    static PICKY: Script = Script::new(Retry::Safe, "return {1, redis.error_reply('NOPE no')}");
    let server = RedisServer::start();
    let client = client(&server.dsn());
    let mut items = Items::new(&PICKY, &[]);
    items.push(&[b"a"], &[]);
    items.push(&[b"b"], &[]);
    let outcomes = [Ok(Reply::Int(1)), Err(Error::Refused("NOPE no".into()))];
    assert!(client.run_items(&items).iter().eq(outcomes));
    items.push(&[b"c"], &[]);
    assert_eq!(client.run_items(&items).get(0), Err(Error::Refused("a script answered 2 of 3 items".into())));
}

#[test]
fn connects_on_first_use_and_only_once() {
    let server = RedisServer::start();
    let before = server.statistic("total_connections_received");
    let client = client(&server.dsn());
    assert_eq!(client.run(&Batch::new()).len(), 0);
    assert_eq!(server.statistic("total_connections_received"), before + 1);
    (1..=50).for_each(|count| assert_eq!(increment(client, "k"), Ok(count)));
    assert_eq!(server.statistic("total_connections_received"), before + 3);
}

#[test]
fn an_error_reply_spoils_only_its_command() {
    let server = RedisServer::start();
    let mut batch = Batch::new();
    batch.command(b"k", Retry::Safe, &[b"SET", b"k", b"\r\n\0text"]);
    batch.command(b"k", Retry::Never, &[b"INCR", b"k"]);
    batch.command(b"k", Retry::Safe, &[b"GET", b"k"]);
    let replies = client(&server.dsn()).run(&batch);
    assert!(matches!(replies.get(1), Err(Error::Refused(text)) if text.contains("not an integer")));
    assert_eq!(replies.get(2), Ok(Reply::Bytes(b"\r\n\0text")));
}

#[test]
fn a_new_script_runs_in_its_turn_and_a_flushed_one_runs_once() {
    static COUNT: Script = Script::new(Retry::Never, "return redis.call('INCR', KEYS[1])");
    let server = RedisServer::start();
    let client = client(&server.dsn());
    let mut batch = Batch::new();
    batch.script(&COUNT, &[b"k"], &[]);
    batch.command(b"k", Retry::Safe, &[b"GET", b"k"]);
    assert_eq!(client.run(&batch).get(1), Ok(Reply::Bytes(b"1")));
    assert_eq!(client.run(&batch).get(0), Ok(Reply::Int(2)));
    assert_eq!((server.calls_of("eval"), server.calls_of("evalsha")), (1, 1));
    server.run(&["SCRIPT", "FLUSH"]);
    assert_eq!(client.run(&batch).get(0), Ok(Reply::Int(3)));
}

#[test]
fn large_batches_pass() {
    let server = RedisServer::start();
    assert_large_batches_pass(client(&server.dsn()));
}

#[test]
fn users_and_passwords_may_hold_any_character() {
    let server = RedisServer::start();
    server.run(&["ACL", "SETUSER", "a:pp", "on", ">p@ss/w?r#d%", "~*", "+@all"]);
    set(client(&format!("redis://a%3App:p%40ss%2Fw%3Fr%23d%25@{}", server.host())), "k", "v").unwrap();
    server.run(&["CONFIG", "SET", "requirepass", "s3cret"]);
    assert_eq!(get(client(&format!("redis://:s3cret@{}", server.host())), "k"), Ok(Some("v".into())));
    assert!(matches!(get(client(&server.dsn()), "k"), Err(Error::Refused(text)) if text.contains("NOAUTH")));
}

#[test]
fn a_failed_login_runs_nothing_and_shows_no_password() {
    let server = RedisServer::start();
    let without_auth = RedisServer::with(&["--rename-command", "AUTH", ""]);
    for (dsn, cause) in [
        (format!("redis://app:s3cret@{}", server.host()), "WRONGPASS"),
        (format!("redis://app:s3cret@{}", without_auth.host()), "unknown command"),
        (format!("{}/99", server.dsn()), "out of range"),
    ] {
        let client = client(&dsn);
        // More often than a breaker would allow, had the server been silent.
        for _ in 0..5 {
            let Err(Error::Refused(text)) = set(client, "k", "v") else { panic!("{dsn} was let in") };
            assert!(text.contains(cause) && !text.contains("s3cret"), "{text}");
        }
    }
    assert_eq!(server.calls_of("set") + without_auth.calls_of("set"), 0);
}

#[test]
fn a_scan_takes_its_prefix_as_text() {
    let server = RedisServer::start();
    let client = client(&server.dsn());
    let mut ours: Vec<_> = (0..2_500).map(|number| format!("a*[b]\\?{number}")).collect();
    store_all(client, &ours).into_iter().for_each(Result::unwrap);
    set(client, "axb?1", "foreign").unwrap();
    ours.sort();
    assert_eq!(scanned(client, "a*[b]\\?"), ours);
}

#[test]
fn a_dedicated_connection_keeps_pushes_apart_from_replies() {
    let server = RedisServer::start();
    let client = client(&server.dsn());
    let mut listener = client.dedicated(&client.primaries().unwrap()[0]).unwrap();
    listener.call(&[b"HELLO", b"3"]).unwrap().reply().unwrap();
    listener.call(&[b"CLIENT", b"TRACKING", b"ON", b"BCAST"]).unwrap().reply().unwrap();
    assert!(listener.receive(Duration::from_millis(1)).unwrap().is_none());
    set(client, "k", "v").unwrap();
    assert_eq!(listener.call(&[b"GET", b"k"]).unwrap().reply(), Ok(Reply::Bytes(b"v")));
    let push = listener.receive(Duration::from_secs(30)).unwrap().unwrap();
    let [kind, keys] = push.reply().unwrap().fields().unwrap();
    assert!(push.is_push());
    assert_eq!((kind, keys.fields()), (Reply::Bytes(b"invalidate"), Ok([Reply::Bytes(b"k")])));
}

#[test]
fn threads_never_get_each_others_replies() {
    let server = RedisServer::start();
    let client = client(&server.dsn());
    std::thread::scope(|scope| {
        for key in numbered(8) {
            scope.spawn(move || (1..=200).for_each(|count| assert_eq!(increment(client, &key), Ok(count))));
        }
    });
}

#[test]
fn calls_are_timed_and_the_slowest_are_named() {
    let server = RedisServer::start();
    let client = client(&server.dsn());
    client.call(b"queue", Retry::Safe, &[b"BLPOP", b"queue", b"0.3"]).check().unwrap();
    (0..20).for_each(|_| set(client, "k", "v").unwrap());
    let latency = crate::remote::registry::addresses(client.segment()).unwrap().remove(0).latency;
    let slow = latency.slowest.iter().find(|call| call.command == "BLPOP").unwrap();
    let Distribution { bounds, counts, sum } = &latency.seconds;
    assert_eq!((&slow.key[..], counts.iter().sum::<u64>()), ("queue", 21));
    assert!(slow.seconds >= 0.29 && *sum >= slow.seconds);
    assert!(counts[bounds.partition_point(|bound| *bound < slow.seconds)] >= 1);
}
