use proptest::prelude::*;

use super::{damaged, gzip, piped};
use crate::error::Result;
use crate::testing::seeded;
use crate::traffic::ranking::LogSummary;
use crate::traffic::{KeyMapper, LogReader, Ranking};

const COMBINED: &str = r#"192.0.2.1 - - [01/Jan/2026:00:00:00 +0000] "GET /a?b HTTP/1.1" 200 5 "-" "curl""#;
const CADDY: &str =
    r#"{"ts":1.5,"request":{"method":"GET","uri":"\/a?b","headers":{"path":["x"]}},"size":null}"#;
const GOREPLAY: &str = "1 0a1b 1767225600000000000 0\nGET /a?b HTTP/1.1\r\nHost: x\r\n\r\n\n🐵🙈🙉\n\
    2 0a1b 1767225600004000000\nHTTP/1.1 200 OK\r\n\r\n1 0a 17\nGET /body HTTP/1.1\n🐵🙈🙉\n\
    1 0a1c 1767225600000000000\nPOST /cart HTTP/1.1\r\n\r\nGET /body HTTP/1.1\n🐵🙈🙉\n";

fn rank(log: &[u8], step: u64) -> Result<(Vec<(String, u64)>, LogSummary)> {
    let (mut ranking, mut reading) =
        (Ranking::new(KeyMapper::default(), 100), LogReader::new(piped(log, step)));
    while ranking.advance(&mut reading)? {}
    let top = ranking.counts.top(100, 0).map(|(key, count)| (String::from_utf8_lossy(key).into(), count));
    Ok((top.collect(), reading.outcome))
}

#[test]
fn each_format_gives_the_target() {
    for log in [
        COMBINED,
        CADDY,
        GOREPLAY,
        r#"shop:443 ::1 - "" [01/Jan/2026:00:00:00 +0000] "GET /a?b HTTP/2.0" 200 5"#,
        r#"[01/Jan/2026:00:00:00 +0000] shop "GET /a?b" 200"#,
        r#"{"request":"GET /a?b HTTP/1.1","status":200}"#,
        r#"{"uri":"/a","request_uri":"/a?b","request_method":"GET"}"#,
        r#"{"httpRequest":{"requestMethod":"GET","requestUrl":"https://shop.example/a?b"}}"#,
        r#"{"http":{"request":{"method":"get"}},"url":{"path":"/a","original":"/a?b"}}"#,
        r#"{"verb":"GET","request":"/a?b"}"#,
        r#"{"log":"::1 - - [01/Jan/2026:00:00:00 +0000] \"GET /a?b HTTP/1.1\" 200 5\n"}"#,
    ] {
        let (top, outcome) = rank(log.as_bytes(), 7).unwrap();
        assert_eq!((top, outcome.unreadable.count), (vec![("/a?b".into(), 1)], 0), "{log}");
    }
}

#[test]
fn what_is_no_get_is_not_counted() {
    for (line, unreadable) in [
        (r#"::1 - - [01/Jan/2026:00:00:00 +0000] "HEAD /x HTTP/1.1" 200 5 "-" "GET /x""#, 0),
        (r#"::1 - - [01/Jan/2026:00:00:00 +0000] "-" 408 0 "-" "GET /x""#, 0),
        (r#"::1 - - [01/Jan/2026:00:00:00 +0000] "\x16\x03" 400 0"#, 0),
        (r#"::1 - - [01/Jan/2026:00:00:00 +0000] "GET /produ"#, 1),
        (r#"{"method":"POST","uri":"/x"}"#, 0),
        (r#"{"uri":"/x"}"#, 1),
        (r#"{"method":"GET","uri":"/x""#, 1),
        ("Access log of Monday", 1),
        ("1 0a1b 1767225600000000000\nGET /x HTTP/1.1\r\n\r\n", 1),
    ] {
        let (top, outcome) = rank(format!("{COMBINED}\n\n{line}").as_bytes(), 100).unwrap();
        assert_eq!(
            (top.len(), outcome.unreadable.count, outcome.requests),
            (1, unreadable, 2 - unreadable),
            "{line}"
        );
    }
}

#[test]
fn deep_json_is_unreadable() {
    let log = format!("{COMBINED}\n{}", r#"{"request":"#.repeat(50_000));
    assert_eq!(rank(log.as_bytes(), u64::MAX).unwrap().1.unreadable.count, 1);
}

#[test]
fn templates_read_as_in_preg_replace() {
    for (template, key) in
        [("p_$1", "p_7"), ("${1}0", "70"), (r"\0-\1", "7-7"), (r"\$1\\", r"$1\"), ("$x${", "$x${")]
    {
        let mut key_mapper = KeyMapper::new(None, Some(template.as_bytes())).unwrap();
        assert_eq!(key_mapper.key_of(b"7"), Ok(Some(key.as_bytes())));
    }
    assert!(KeyMapper::new(None, Some(b"$10")).is_err());
}

fn mixed() -> Vec<u8> {
    format!("{COMBINED}\n{CADDY}\n{GOREPLAY}").into_bytes()
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn damage_is_read_the_same_in_any_pieces(log in damaged(mixed()), step in 2..50u64) {
        let ranked = rank(&log, step);
        prop_assert_eq!(&ranked, &rank(&log, u64::MAX));
        if let Ok((top, outcome)) = ranked {
            prop_assert_eq!(top.iter().map(|(_, count)| count).sum::<u64>(), outcome.counted);
            prop_assert!(outcome.counted <= outcome.requests);
        }
    }

    #[test]
    fn a_damaged_line_costs_no_other(line in damaged(format!("{COMBINED}\n{CADDY}").into_bytes())) {
        let whole = format!("\n{}\n", COMBINED.replace("/a?b", "/whole"));
        let (top, _) = rank(&[whole.as_bytes(), &line, whole.as_bytes()].concat(), 100).unwrap();
        prop_assert!(top.contains(&("/whole".into(), 2)));
    }

    #[test]
    fn damaged_gzip_never_passes_for_whole(log in damaged(gzip(&mixed()))) {
        if let Ok((top, LogSummary { damage: None, requests: 1.., .. })) = rank(&log, 100) {
            prop_assert_eq!(top, vec![("/a?b".to_string(), 3)]);
        }
    }
}
