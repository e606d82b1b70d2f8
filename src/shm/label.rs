//! The first bytes of a segment file, which say which build formatted it and in which boot.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::{FileExt, MetadataExt};

/// Stands for the layout of everything after the label. See `fingerprint.rs`.
pub const FINGERPRINT: &str = env!("PREHEAT_FINGERPRINT");
/// The digits are the version of the label itself. Labels before 003 end with the boot id.
const MAGIC: &[u8; 16] = b"preheat shm 003\n";
const VERSION_AT: usize = 12;
const BOOT_ID_LENGTH: usize = 36;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Empty,
    /// Half formatted, or from before the last boot, which locks and deadlines do not outlive.
    Invalid,
    ThisBuild,
    OtherBuild,
}

/// An error for a file that is not preheat's, or that anyone may use.
pub fn read(file: &File) -> io::Result<Contents> {
    let metadata = file.metadata()?;
    if !metadata.is_file() || metadata.mode() & 0o007 != 0 {
        return Err(io::Error::other("it must be a regular file closed to other users (chmod 600)"));
    }
    let (ours, boot_id) = (ours()?, MAGIC.len()..MAGIC.len() + BOOT_ID_LENGTH);
    let mut label = vec![0; ours.len()];
    match file.read_at(&mut label, 0)? {
        0 => Ok(Contents::Empty),
        _ if label[..VERSION_AT] != MAGIC[..VERSION_AT] => {
            Err(io::Error::other("it holds something other than preheat's shared memory"))
        }
        _ if label == ours => Ok(Contents::ThisBuild),
        _ if label[boot_id.clone()] == ours[boot_id] => Ok(Contents::OtherBuild),
        _ => Ok(Contents::Invalid),
    }
}

/// Empties the file and runs `fill`. Until that has succeeded the file is [`Contents::Invalid`], so if this
/// process dies, the next formats it again.
pub fn format<R>(file: &File, fill: impl FnOnce() -> io::Result<R>) -> io::Result<R> {
    file.set_len(0)?;
    file.write_all_at(MAGIC, 0)?;
    let filled = fill()?;
    file.write_all_at(&ours()?, 0)?;
    Ok(filled)
}

fn ours() -> io::Result<Vec<u8>> {
    let boot_id = fs::read("/proc/sys/kernel/random/boot_id")?;
    Ok([MAGIC, &boot_id[..BOOT_ID_LENGTH], FINGERPRINT.as_bytes()].concat())
}
