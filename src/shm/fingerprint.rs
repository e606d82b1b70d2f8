//! The fingerprint of a build, which decides who may share a `shm_path` file. `build.rs` includes this file.
//!
//! It is a hash of all the source, because nothing smaller covers the layout. Sizes and offsets miss bit packing,
//! constants, hash functions, locking protocols and what entries and images hold, which are spread over the crate
//! and its dependencies. A version number relies on someone remembering it. The price is that any change to the
//! source starts with empty shared memory: a cold cache, where a missed change would be corrupted memory.

use std::path::{Path, PathBuf};
use std::{fs, io};

use xxhash_rust::xxh3::Xxh3;

/// Relative to the crate's folder, so that the fingerprint is the same wherever that is.
pub const INPUTS: [&str; 3] = ["Cargo.lock", "Cargo.toml", "src"];
/// Other files, such as an editor's backups, are not part of the build.
const EXTENSIONS: [&str; 6] = ["c", "h", "lock", "lua", "rs", "toml"];

/// Sixteen hexadecimal digits. `target` counts because C libraries lay out their mutexes differently.
pub fn of_sources(root: &Path, target: &str) -> io::Result<String> {
    let mut hash = Xxh3::new();
    hash.update(target.as_bytes());
    let mut pending = INPUTS.map(PathBuf::from).to_vec();
    while let Some(path) = pending.pop() {
        let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
        if root.join(&path).is_dir() {
            for entry in fs::read_dir(root.join(&path))? {
                pending.push(path.join(entry?.file_name()));
            }
            // A folder lists its files in an order that depends on the file system.
            pending.sort();
        } else if !is_hidden && EXTENSIONS.iter().any(|known| path.extension() == Some(known.as_ref())) {
            let contents = fs::read(root.join(&path))?;
            hash.update(format!("\0{}\0{}\0", path.display(), contents.len()).as_bytes());
            hash.update(&contents);
        }
    }
    Ok(format!("{:016x}", hash.digest()))
}
