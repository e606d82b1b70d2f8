//! The files behind `shm_path`. Each build has its own, `PATH.FINGERPRINT`, so builds run side by side.
//!
//! Their users must have one PID namespace and one time namespace, because locks name their owner by thread id
//! and deadlines use the monotonic clock.
//!
//! The file at `PATH` itself stays empty. It gives its owner and mode to the others, and is locked while they are
//! made, formatted or removed. Releases from before fingerprints keep their memory in it, so they can always start.

use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, fchown};
use std::path::{Path, PathBuf};

use super::label::{self, Contents, FINGERPRINT};
use super::mapping::while_locked;
use crate::{log, os};

const GROUP_MAY_WRITE: u32 = 0o020;
/// The same on every processor, and missing from the libc crate.
const F_SETSIG: libc::c_int = 10;

/// While it is open, no other process removes it.
pub type OwnFile = (File, PathBuf);

/// Frees the files that no process uses, and has `map` join or format this build's.
///
/// `None` if that fails while another build has memory here. It must not stop this one from starting.
pub fn with_own_file<T>(path: &Path, map: impl FnOnce(OwnFile) -> io::Result<T>) -> io::Result<Option<T>> {
    let anchor = open(path, true)?;
    // Until the file is formatted: a start that found it empty would not know that it and its room are taken.
    while_locked(&anchor, || {
        let contents = label::read(&anchor)?;
        let has_other_builds = free_unused(path, &anchor, contents);
        match open_own(path, &anchor, contents).and_then(map) {
            Err(cause) if has_other_builds => {
                log::warn("shared memory", || {
                    format!(
                        "{} is from another version of preheat, and no file beside it can be used ({cause}), \
                        so only child processes share this one's memory",
                        path.display()
                    )
                });
                Ok(None)
            }
            mapped => mapped.map(Some),
        }
    })
}

fn open(path: &Path, may_create: bool) -> io::Result<File> {
    File::options()
        .read(true)
        .write(true)
        .create(may_create)
        .mode(0o600)
        .custom_flags(libc::O_NOFOLLOW)
        .open(path)
        .map_err(|cause| match cause.raw_os_error() {
            // The C libraries' own texts speak of a loop.
            Some(libc::ELOOP) if path.is_symlink() => io::Error::other("it is a symbolic link"),
            _ => cause,
        })
}

/// That is `path` itself where no other can be shared: its folder is closed to us, or it is mounted by itself.
fn open_own(path: &Path, anchor: &File, contents: Contents) -> io::Result<OwnFile> {
    use io::ErrorKind::{CrossesDevices, PermissionDenied, ReadOnlyFilesystem};
    let (own, metadata) = (path.with_added_extension(FINGERPRINT), anchor.metadata()?);
    let must_use_anchor = contents == Contents::ThisBuild
        || match create_if_missing(&own, &metadata) {
            Ok(()) => false,
            Err(cause) if matches!(cause.kind(), CrossesDevices | PermissionDenied | ReadOnlyFilesystem) => {
                true
            }
            Err(cause) => return Err(cause),
        };
    if must_use_anchor {
        return Ok((anchor.try_clone()?, path.to_owned()));
    }
    let file = open(&own, false)?;
    if !has_same_users(&file.metadata()?, &metadata) {
        return Err(io::Error::other(format!("{} belongs to another user", own.display())));
    }
    Ok((file, own))
}

/// Whether `file` was made by someone who could also write to `anchor`.
fn has_same_users(file: &Metadata, anchor: &Metadata) -> bool {
    file.uid() == anchor.uid() || (anchor.mode() & GROUP_MAY_WRITE != 0 && file.gid() == anchor.gid())
}

/// Makes an empty file that is open to the same users as `anchor`, and on the same file system.
fn create_if_missing(path: &Path, anchor: &Metadata) -> io::Result<()> {
    if fs::symlink_metadata(path).is_ok() {
        return Ok(());
    }
    // Under another name until its owner and mode are right, in case this process dies.
    let draft = path.with_added_extension(format!("{:x}", os::random()));
    let file = File::options().write(true).create_new(true).mode(0o600).open(&draft)?;
    // Only root may give a file away. For the others, the group is what counts.
    let _ = fchown(&file, Some(anchor.uid()), Some(anchor.gid()))
        .or_else(|_| fchown(&file, None, Some(anchor.gid())));
    let linked = file.set_permissions(anchor.permissions()).and_then(|()| match file.metadata()? {
        made if made.dev() != anchor.dev() => Err(io::ErrorKind::CrossesDevices.into()),
        made if !has_same_users(&made, anchor) => Err(io::ErrorKind::PermissionDenied.into()),
        _ => fs::hard_link(&draft, path),
    });
    fs::remove_file(&draft).and(linked)
}

/// Gives back the memory of other builds that no process has open or mapped. True if some remains.
fn free_unused(path: &Path, anchor: &File, contents: Contents) -> bool {
    let mut remains = match contents {
        Contents::Empty | Contents::ThisBuild => false,
        Contents::Invalid | Contents::OtherBuild => if_unused(anchor, || anchor.set_len(0)).is_err(),
    };
    // The "." is for a path with no folder.
    let folder = fs::read_dir(path.with_file_name("."));
    for name in folder.into_iter().flatten().flatten().map(|entry| entry.file_name()) {
        let Some(build) = build_of(name.as_ref(), path) else { continue };
        let found = path.with_file_name(&name);
        let Ok(file) = open(&found, false) else { continue };
        // Removing the file at `path` is how an operator asks for a new start, so that ends our own too.
        let made = |file: &File| file.metadata().and_then(|metadata| metadata.created()).ok();
        let is_wanted = build == FINGERPRINT && made(&file) >= made(anchor);
        if !is_wanted && label::read(&file).is_ok_and(|contents| contents != Contents::Empty) {
            remains |= if_unused(&file, || fs::remove_file(&found)).is_err() && build != FINGERPRINT;
        }
    }
    remains
}

/// The suffix of `name`, if that is what some build calls its file for `path`. `v2` is from before fingerprints.
fn build_of<'a>(name: &'a Path, path: &Path) -> Option<&'a str> {
    let build = name.extension().and_then(OsStr::to_str).filter(|_| name.file_stem() == path.file_name())?;
    let is_fingerprint =
        build.len() == FINGERPRINT.len() && build.bytes().all(|byte| byte.is_ascii_hexdigit());
    (is_fingerprint || build == "v2").then_some(build)
}

/// Runs `free` if nobody else has the file open or mapped.
///
/// That is when the kernel grants a write lease (fcntl(2)). Unlike a lock it needs no help from the file's users,
/// so it also sees earlier releases, which hold none. Only the file's owner and root can take one.
fn if_unused(file: &File, free: impl FnOnce() -> io::Result<()>) -> io::Result<()> {
    // SAFETY: the descriptor is open, and these commands take only a number.
    let control =
        |command, argument: libc::c_int| match unsafe { libc::fcntl(file.as_raw_fd(), command, argument) } {
            -1 => Err(io::Error::last_os_error()),
            _ => Ok(()),
        };
    // Whoever opens the file meanwhile waits, and we get a signal. SIGIO, the default, would kill this process.
    control(F_SETSIG, libc::SIGURG)?;
    control(libc::F_SETLEASE, libc::F_WRLCK)?;
    free().and(control(libc::F_SETLEASE, libc::F_UNLCK))
}
