use std::fs;
use std::path::Path;

use crate::os;
use crate::shm::fingerprint::of_sources;

const FILES: [&str; 6] = ["Cargo.lock", "Cargo.toml", "src/lib.rs", "src/a/b.rs", "src/a/c.c", "src/d/e.lua"];

/// Of a new folder with these files, each of which holds "a".
fn fingerprint(files: &[&str], target: &str, change: impl FnOnce(&Path)) -> String {
    let root = std::env::temp_dir().join(format!("preheat-{:x}", os::random()));
    for file in files.iter().map(|file| root.join(file)) {
        fs::create_dir_all(file.parent().unwrap()).unwrap();
        fs::write(file, "a").unwrap();
    }
    change(&root);
    let fingerprint = of_sources(&root, target).unwrap();
    fs::remove_dir_all(root).unwrap();
    fingerprint
}

#[test]
fn the_same_sources_agree_in_any_folder_whatever_lies_beside_them() {
    let mut files = [&FILES[..], &["README.md", "src/lib.rs~", "src/.#lib.rs", "target/out.rs"]].concat();
    files.reverse();
    assert_eq!(fingerprint(&FILES, "gnu", |_| ()), fingerprint(&files, "gnu", |_| ()));
}

#[test]
fn any_change_to_a_source_or_the_target_gives_another_fingerprint() {
    let edited =
        FILES.map(|file| fingerprint(&FILES, "gnu", |root| fs::write(root.join(file), "b").unwrap()));
    let others = [
        fingerprint(&FILES, "gnu", |_| ()),
        fingerprint(&FILES, "musl", |_| ()),
        fingerprint(&FILES, "gnu", |root| fs::rename(root.join("src/a"), root.join("src/b")).unwrap()),
        fingerprint(&FILES[..5], "gnu", |_| ()),
    ];
    let all: std::collections::HashSet<_> = edited.iter().chain(&others).collect();
    assert_eq!(all.len(), edited.len() + others.len());
}
