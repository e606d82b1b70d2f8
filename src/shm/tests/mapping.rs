use std::fs::{self, File, Permissions};
use std::os::unix::fs::{FileExt, MetadataExt, PermissionsExt, symlink};
use std::path::PathBuf;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::child::{Child, raise};
use crate::clock::FOREVER;
use crate::error::Result;
use crate::os;
use crate::shm::mapping::Mapping;
use crate::shm::{Key, Meta, Priority, Segment, SegmentConfig, Table};

const VERSION_AT: u64 = 12;
const BOOT_ID_AT: u64 = 16;

/// A path whose file is removed with it.
struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Self {
        Self(std::env::temp_dir().join(format!("preheat-{:x}.shm", os::random())))
    }

    fn open(&self, table_size: usize) -> Result<&'static Segment> {
        Segment::open(&SegmentConfig { path: Some(self.0.clone()), table_size, reserve: 1 << 20 })
    }

    /// Adds one to a counter in the file, and returns the sum.
    fn visit(&self) -> u64 {
        self.open(0).unwrap().region::<AtomicU64>("visits", b"").unwrap().fetch_add(1, Relaxed) + 1
    }

    fn refusal(&self) -> String {
        let error = self.open(0).err().expect("the file is refused").to_string();
        assert!(error.contains(self.0.to_str().unwrap()));
        error
    }

    fn file(&self) -> File {
        File::options().write(true).open(&self.0).unwrap()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_file(&self.0);
    }
}

#[test]
fn mappings_of_a_file_share_a_table_of_the_first_ones_size() {
    let path = Scratch::new();
    let [first, second] = [256 << 10, 4 << 20].map(|size| Table::open(path.open(size).unwrap()).unwrap());
    let (key, meta) = (Key::new(1, b"key"), Meta { expires: FOREVER, epoch: 0, priority: Priority::Normal });
    first.put(&key, b"value", meta, 0).unwrap();
    assert_eq!(second.read(&key, 0, &mut Vec::new()).unwrap().value, b"value");
    assert_eq!(second.usage(), first.usage());
    assert_eq!(fs::metadata(&path.0).unwrap().mode() & 0o777, 0o600);
}

#[test]
fn processes_that_start_together_format_the_file_once() {
    let path = Scratch::new();
    [(); 6].map(|()| Child::fork(|| _ = path.visit())).into_iter().for_each(Child::join);
    assert_eq!(path.visit(), 7);
}

#[test]
fn a_file_whose_maker_died_is_formatted_again() {
    let path = Scratch::new();
    let die = |_: &Mapping| {
        raise(libc::SIGKILL);
        Ok(())
    };
    Child::fork(|| drop(Mapping::file(&path.0, 4096, die))).expect_killed();
    assert_eq!([path.visit(), path.visit()], [1, 2]);
}

#[test]
fn a_file_from_before_the_last_boot_starts_empty() {
    let path = Scratch::new();
    path.visit();
    path.file().write_all_at(b"another boot", BOOT_ID_AT).unwrap();
    assert_eq!(path.visit(), 1);
}

#[test]
fn a_file_of_another_version_is_left_alone_and_one_beside_it_is_used() {
    let path = Scratch::new();
    let sibling = Scratch(path.0.with_added_extension("v2"));
    path.visit();
    path.file().write_all_at(b"001", VERSION_AT).unwrap();
    fs::set_permissions(&path.0, Permissions::from_mode(0o660)).unwrap();
    let before = fs::read(&path.0).unwrap();
    [(); 6].map(|()| Child::fork(|| _ = path.visit())).into_iter().for_each(Child::join);
    assert_eq!(path.visit(), 7);
    assert_eq!(path.open(0).unwrap().path(), Some(&*sibling.0));
    assert_eq!(fs::metadata(&sibling.0).unwrap().mode() & 0o777, 0o660);
    assert!(fs::read(&path.0).unwrap() == before);

    fs::remove_file(&path.0).unwrap();
    assert_eq!(path.visit(), 8);
}

#[test]
fn a_file_of_another_version_with_no_usable_one_beside_it_gives_anonymous_memory() {
    let path = Scratch::new();
    let sibling = Scratch(path.0.with_added_extension("v2"));
    path.visit();
    path.file().write_all_at(b"001", VERSION_AT).unwrap();
    fs::write(&sibling.0, "notes").unwrap();
    assert_eq!([path.visit(), path.visit()], [1, 1]);
    assert_eq!(path.open(0).unwrap().path(), None);
    assert_eq!(fs::read(&sibling.0).unwrap(), b"notes");
}

#[test]
fn a_file_that_was_cut_short_is_refused() {
    let path = Scratch::new();
    let length = path.open(0).unwrap().usage().1 as u64;
    for shorter in [length - 4096, 8192, 100] {
        path.file().set_len(shorter).unwrap();
        assert!(path.refusal().contains("cut short"));
    }
}

#[test]
fn other_files_are_refused_and_left_alone() {
    let (path, link) = (Scratch::new(), Scratch::new());
    fs::write(&path.0, "notes").unwrap();
    fs::set_permissions(&path.0, Permissions::from_mode(0o644)).unwrap();
    assert!(path.refusal().contains("chmod 600"));
    fs::set_permissions(&path.0, Permissions::from_mode(0o600)).unwrap();
    assert!(path.refusal().contains("something other"));
    symlink(&path.0, &link.0).unwrap();
    assert!(link.refusal().contains("symbolic link"));
    assert_eq!(fs::read(&path.0).unwrap(), b"notes");
}

#[test]
fn a_format_that_fails_leaves_the_file_to_the_next_process() {
    let path = Scratch::new();
    assert!(Mapping::file(&path.0, 4096, |_| Err(std::io::ErrorKind::StorageFull.into())).is_err());
    path.file().try_lock().expect("the lock was given back");
    assert_eq!(path.visit(), 1);
}
