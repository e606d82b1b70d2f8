//! Which file `shm_path` stands for while releases with different layouts use it.
//!
//! A file of another layout is left to its users, and ours is made beside it. Once that one exists it
//! is preferred, so that removing the older file does not split our processes into two groups.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};

use super::mapping::VERSION;
use crate::os;

const GROUP_MAY_WRITE: u32 = 0o020;

fn sibling_of(path: &Path) -> PathBuf {
    path.with_added_extension(format!("v{VERSION}"))
}

/// The sibling of `path`, if it exists and was made by someone who could also write to `path`.
pub fn existing_sibling(path: &Path) -> Option<PathBuf> {
    let sibling = sibling_of(path);
    let made = fs::symlink_metadata(&sibling).ok()?;
    let has_same_users = |original: Metadata| {
        made.uid() == original.uid()
            || (original.mode() & GROUP_MAY_WRITE != 0 && made.gid() == original.gid())
    };
    fs::symlink_metadata(path).map_or(true, has_same_users).then_some(sibling)
}

/// Makes the sibling, empty and open to the same users as `path`, unless it exists.
pub fn create_sibling(path: &Path) -> io::Result<PathBuf> {
    let (original, sibling) = (fs::symlink_metadata(path)?, sibling_of(path));
    // Under another name until its owner and mode are right, as others may open it at once.
    let draft = sibling.with_added_extension(format!("{:x}", os::random()));
    let file = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
    // Only root may give a file away. For the others, the group is what counts.
    let _ = fchown(&file, Some(original.uid()), Some(original.gid()))
        .or_else(|_| fchown(&file, None, Some(original.gid())));
    let linked = file.set_permissions(original.permissions()).and_then(|()| fs::hard_link(&draft, &sibling));
    fs::remove_file(&draft)?;
    existing_sibling(path).ok_or_else(|| linked.err().unwrap_or(io::ErrorKind::PermissionDenied.into()))
}
