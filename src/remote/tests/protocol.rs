use proptest::prelude::*;

use super::*;
use crate::remote::protocol::{Framer, read_frame};
use crate::testing::seeded;

#[derive(Debug, Clone, PartialEq)]
enum Value {
    Nil,
    Int(i64),
    Bytes(Vec<u8>),
    Array(Vec<Value>),
}

impl Value {
    fn of(reply: Reply<'_>) -> Self {
        match reply {
            Reply::Nil => Self::Nil,
            Reply::Int(number) => Self::Int(number),
            Reply::Bytes(bytes) => Self::Bytes(bytes.to_vec()),
            Reply::Array(elements) => Self::Array(elements.map(Self::of).collect()),
        }
    }

    fn wire(&self) -> Vec<u8> {
        match self {
            Self::Nil => b"$-1\r\n".to_vec(),
            Self::Int(number) => format!(":{number}\r\n").into_bytes(),
            Self::Bytes(bytes) => [format!("${}\r\n", bytes.len()).as_bytes(), bytes, b"\r\n"].concat(),
            Self::Array(values) => {
                format!("*{}\r\n", values.len()).bytes().chain(values.iter().flat_map(Self::wire)).collect()
            }
        }
    }
}

fn wire_like(longest: usize) -> impl Strategy<Value = Vec<u8>> {
    prop::collection::vec(prop::sample::select(&b"*$:-+%=_\r\n\r\n012\xff"[..]), 0..longest)
}

fn values() -> impl Strategy<Value = Value> {
    let leaf = prop_oneof![
        Just(Value::Nil),
        any::<i64>().prop_map(Value::Int),
        wire_like(20).prop_map(Value::Bytes)
    ];
    leaf.prop_recursive(4, 40, 6, |inner| prop::collection::vec(inner, 0..6).prop_map(Value::Array))
}

/// The whole replies in `wire` when it arrives `step` bytes at a time.
fn read(wire: &[u8], step: usize) -> std::io::Result<Vec<Result<Value>>> {
    let (mut framer, mut found) = (Framer::default(), Vec::new());
    for arrived in (0..wire.len()).step_by(step).chain([wire.len()]) {
        while let Some(frame) = framer.next_frame(&wire[..arrived])? {
            found.push(read_frame(&wire[frame]).map(Value::of));
        }
    }
    Ok(found)
}

#[test]
fn reads_every_kind_of_value() {
    let bytes = |text: &str| Value::Bytes(text.into());
    for (wire, value) in [
        ("+OK\r\n", Ok(bytes("OK"))),
        ("*-1\r\n", Ok(Value::Nil)),
        ("_\r\n", Ok(Value::Nil)),
        ("#t\r\n", Ok(Value::Int(1))),
        (":-9223372036854775808\r\n", Ok(Value::Int(i64::MIN))),
        (",1.5\r\n", Ok(bytes("1.5"))),
        ("=6\r\ntxt:hi\r\n", Ok(bytes("hi"))),
        ("%1\r\n+a\r\n~0\r\n", Ok(Value::Array(vec![bytes("a"), Value::Array(Vec::new())]))),
        (">1\r\n-ERR inner\r\n", Ok(Value::Array(vec![bytes("ERR inner")]))),
        ("!7\r\nERR a\nb\r\n", Err(Error::Refused("ERR a b".into()))),
        ("-LOADING wait\r\n", Err(Error::Unreachable("LOADING wait".into()))),
    ] {
        assert_eq!(read(wire.as_bytes(), 1).unwrap(), [value], "{wire:?}");
    }
}

#[test]
fn only_errors_that_stop_every_caller_are_outages() {
    let is_outage =
        |code| matches!(read_frame(format!("-{code} why\r\n").as_bytes()), Err(Error::Unreachable(_)));
    assert!(["LOADING", "BUSY", "CLUSTERDOWN", "MASTERDOWN", "TRYAGAIN"].into_iter().all(is_outage));
    assert!(
        !["ERR", "BUSYGROUP", "BUSYKEY", "READONLY", "NOSCRIPT", "OOM", "MOVED"].into_iter().any(is_outage)
    );
}

#[test]
fn refuses_what_is_not_the_protocol() {
    let endless = "+".repeat(70_000);
    let cases = [
        "HTTP/1.1 400",
        "+OK\n",
        ":1x\r\n",
        ":9223372036854775808\r\n",
        "$-2\r\n",
        "$1\r\nab\r\n",
        "$999999999999\r\n",
    ];
    for wire in cases.into_iter().chain([&*endless]) {
        assert!(read(wire.as_bytes(), 4_096).is_err(), "{wire:.20}");
    }
}

#[test]
fn deep_nesting_needs_no_stack() {
    let wire = "*1\r\n".repeat(200_000) + ":1\r\n";
    assert_eq!(Framer::default().next_frame(wire.as_bytes()).unwrap(), Some(0..wire.len()));
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn replies_read_the_same_however_they_are_cut(values in prop::collection::vec(values(), 0..5), step in 1..40usize) {
        let wire: Vec<_> = values.iter().flat_map(Value::wire).collect();
        prop_assert_eq!(read(&wire, step).unwrap(), values.into_iter().map(Ok).collect::<Vec<_>>());
    }

    #[test]
    fn damage_is_judged_the_same_however_it_is_cut(value in values(), at: prop::sample::Index, damage in wire_like(4)) {
        let mut wire = value.wire();
        let at = at.index(wire.len());
        wire.splice(at..=at, damage);
        prop_assert_eq!(read(&wire, 1).ok(), read(&wire, usize::MAX).ok());
    }

    #[test]
    fn another_parser_reads_back_what_a_batch_wrote(args in prop::collection::vec(wire_like(300), 1..12)) {
        let mut batch = Batch::new();
        batch.command(b"", Retry::Safe, &args.iter().map(Vec::as_slice).collect::<Vec<_>>());
        let expected = redis::Value::Array(args.into_iter().map(redis::Value::BulkString).collect());
        prop_assert_eq!(redis::parse_redis_value(batch.wire()).unwrap(), expected);
    }
}
