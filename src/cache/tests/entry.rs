use proptest::collection::vec;
use proptest::prelude::*;

use crate::cache::entry::{self, Contents, Header, LeaseMark, Timing, Token};
use crate::clock::{FOREVER, LONGEST};
use crate::testing::seeded;

fn timing() -> impl Strategy<Value = Timing> {
    let span = || prop_oneof![Just(0), 1..LONGEST];
    (span(), span(), span(), any::<bool>()).prop_map(
        |(written, stale_window, refresh_window, is_extendable)| Timing {
            written,
            stale_window,
            refresh_window,
            is_extendable,
        },
    )
}

fn tags() -> impl Strategy<Value = Vec<(Vec<u8>, Token)>> {
    vec((vec(any::<u8>(), 1..20), any::<Token>()), 0..4)
}

fn borrowed(tags: &[(Vec<u8>, Token)]) -> Vec<(&[u8], Token)> {
    tags.iter().map(|(name, token)| (&name[..], *token)).collect()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn an_entry_reads_back_whole(timing in timing(), tags in tags(), payload in vec(any::<u8>(), 0..50)) {
        let entry = entry::encode(&timing, &borrowed(&tags), &payload);
        let header = Header::parse(&entry).unwrap();
        prop_assert_eq!(header.timing, timing);
        prop_assert_eq!(header.tags(&entry).collect::<Vec<_>>(), borrowed(&tags));
        prop_assert_eq!(&entry[header.length..], payload);
    }

    #[test]
    fn a_damaged_entry_is_refused_or_stays_within_its_bytes(
        timing in timing(),
        tags in tags(),
        damage in vec(any::<(prop::sample::Index, u8)>(), 0..4),
        cut in any::<prop::sample::Index>(),
    ) {
        let mut entry = entry::encode(&timing, &borrowed(&tags), b"payload");
        for (at, byte) in damage {
            *at.get_mut(&mut entry) = byte;
        }
        entry.truncate(cut.index(entry.len() + 1));
        let inner = Contents::of(&entry, 10, 0).entry.map_or(&entry[..], |(inner, _)| inner);
        prop_assert!(inner.starts_with(entry::fingerprint(inner)));
        if let Some(header) = Header::parse(inner) {
            let tag_bytes: usize = header.tags(inner).map(|(name, _)| name.len() + 10).sum();
            prop_assert!(tag_bytes < header.length && header.length <= inner.len());
        }
    }
}

/// These bytes are in users' Redis servers. They must open in every later release.
#[test]
fn version_1_is_laid_out_as_released() {
    let timing = Timing { written: 1, stale_window: 2, refresh_window: 3, is_extendable: true };
    let stored = b"\xC1\x01\x0F\x01\0\0\0\0\0\x02\0\0\0\0\0\x03\0\0\0\0\0\x0D\0\0\0\0\0token---\x03\0tagi42";
    assert_eq!(entry::encode(&timing, &[(b"tag", *b"token---")], b"i42"), stored);
    let lease = LeaseMark { generation: *b"gen-----", owner: *b"owner---", deadline: 4, padding: 5 };
    assert_eq!(lease.wrap(b""), b"\xC1\x01\x80gen-----owner---\x04\0\0\0\0\0\x05\0\0\0\0\0");
}

#[test]
fn a_lease_does_not_lengthen_the_entry_under_it() {
    let entry = entry::encode(&Timing::default(), &[], b"n");
    let mark = LeaseMark { generation: [1; 8], owner: [2; 8], deadline: 7, padding: 900 };
    let leased = mark.wrap(&entry);
    assert_eq!(Contents::of(&leased, 1000, 99).entry, Some((&entry[..], 100)));
    assert_eq!(Contents::of(&leased, 1000, 100).entry, None);
    assert_eq!(Contents::of(&leased, 1000, 100).lease, Some(mark));
    assert_eq!(Contents::of(&leased, FOREVER, 100).entry, Some((&entry[..], FOREVER)));
}
