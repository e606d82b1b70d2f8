use std::fs::{self, File, Permissions};
use std::os::unix::fs::{FileExt, MetadataExt, OpenOptionsExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use super::child::{Child, raise};
use crate::clock::FOREVER;
use crate::error::Result;
use crate::os;
use crate::shm::label::{self, Contents, FINGERPRINT};
use crate::shm::mapping::Mapping;
use crate::shm::{Key, Meta, Priority, Segment, SegmentConfig, Table};

const VERSION_AT: u64 = 12;
const BOOT_ID_AT: u64 = 16;
const FINGERPRINT_AT: u64 = 52;
const OTHER_BUILD: &str = "0123456789abcdef";

/// A path in a folder that is removed with it.
struct Scratch(PathBuf);

impl Scratch {
    fn new() -> Self {
        let folder = std::env::temp_dir().join(format!("preheat-{:x}", os::random()));
        fs::create_dir(&folder).unwrap();
        Self(folder.join("shop.shm"))
    }

    fn of_build(&self, build: &str) -> PathBuf {
        self.0.with_added_extension(build)
    }

    fn own(&self) -> PathBuf {
        self.of_build(FINGERPRINT)
    }

    /// Visits from a process that then ends. A mapping made here would also live on in other tests' children.
    fn expect_visit(&self, sum: u64) {
        Child::fork(|| assert_eq!(self.visit(), sum)).join();
    }

    fn files(&self) -> usize {
        fs::read_dir(self.0.parent().unwrap()).unwrap().count()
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
        create(&self.own())
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = fs::remove_dir_all(self.0.parent().unwrap());
    }
}

fn create(path: &Path) -> File {
    File::options().read(true).write(true).create(true).truncate(false).mode(0o600).open(path).unwrap()
}

/// A process of another build. It has only a mapping of the file: no descriptor and no lock.
fn user_of(path: &Path, version: &[u8; 3]) -> Child {
    let mut user = Child::fork(|| {
        let file = create(path);
        Mapping::file(&file, 4096, |_| Ok(())).unwrap();
        file.write_all_at(version, VERSION_AT).unwrap();
        file.write_all_at(OTHER_BUILD.as_bytes(), FINGERPRINT_AT).unwrap();
        drop(file);
        raise(libc::SIGSTOP);
    });
    user.wait_until_stopped();
    user
}

#[test]
fn mappings_of_a_file_share_a_table_of_the_first_ones_size() {
    let path = Scratch::new();
    let [first, second] = [256 << 10, 4 << 20].map(|size| Table::open(path.open(size).unwrap()).unwrap());
    let (key, meta) = (Key::new(1, b"key"), Meta { expires: FOREVER, epoch: 0, priority: Priority::Normal });
    first.put(&key, b"value", meta, 0).unwrap();
    assert_eq!(second.read(&key, 0, &mut Vec::new()).unwrap().value, b"value");
    assert_eq!(second.usage(), first.usage());
    assert_eq!([&path.0, &path.own()].map(|file| fs::metadata(file).unwrap().mode() & 0o777), [0o600; 2]);
    assert_eq!(fs::metadata(&path.0).unwrap().len(), 0);
}

#[test]
fn processes_that_start_together_format_the_file_once() {
    let path = Scratch::new();
    [(); 6].map(|()| Child::fork(|| _ = path.visit())).into_iter().for_each(Child::join);
    assert_eq!(path.visit(), 7);
}

/// Otherwise a build that starts at the same moment takes the same room, or the same file in a closed folder.
#[test]
fn other_starts_wait_until_a_new_file_is_formatted_and_has_the_room_for_its_table() {
    const TABLE_SIZE: usize = 4 << 20;
    let path = Scratch::new();
    let anchor = create(&path.0);
    let mut first = Child::traced(|| _ = path.open(TABLE_SIZE).unwrap());
    while first.step() {
        if anchor.try_lock().is_ok() {
            if let Ok(file) = File::open(path.own()) {
                assert!(label::read(&file).unwrap() == Contents::ThisBuild);
                assert!(file.metadata().unwrap().blocks() * 512 >= TABLE_SIZE as u64);
                return;
            }
            anchor.unlock().unwrap();
        }
    }
    panic!("the file was never made");
}

#[test]
fn a_file_whose_maker_died_is_formatted_again() {
    let path = Scratch::new();
    let die = |_: &Mapping| {
        raise(libc::SIGKILL);
        Ok(())
    };
    create(&path.0);
    Child::fork(|| drop(Mapping::file(&path.file(), 4096, die))).expect_killed();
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
    let _user = user_of(&path.0, b"001");
    fs::set_permissions(&path.0, Permissions::from_mode(0o660)).unwrap();
    let before = fs::read(&path.0).unwrap();
    [(); 6].map(|()| Child::fork(|| _ = path.visit())).into_iter().for_each(Child::join);
    assert_eq!(path.visit(), 7);
    assert_eq!(path.open(0).unwrap().path(), Some(&*path.own()));
    assert_eq!(fs::metadata(path.own()).unwrap().mode() & 0o777, 0o660);
    assert!(fs::read(&path.0).unwrap() == before);

    fs::remove_file(&path.0).unwrap();
    assert_eq!(path.visit(), 8);
}

#[test]
fn a_file_of_another_version_with_no_usable_one_beside_it_gives_anonymous_memory() {
    let path = Scratch::new();
    let _user = user_of(&path.0, b"001");
    fs::write(path.own(), "notes").unwrap();
    assert_eq!([path.visit(), path.visit()], [1, 1]);
    assert_eq!(path.open(0).unwrap().path(), None);
    assert_eq!(fs::read(path.own()).unwrap(), b"notes");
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
    create(&path.0);
    assert!(Mapping::file(&path.file(), 4096, |_| Err(std::io::ErrorKind::StorageFull.into())).is_err());
    path.file().try_lock().expect("the lock was given back");
    assert_eq!(path.visit(), 1);
}

#[test]
fn a_file_with_another_fingerprint_is_not_joined_whatever_its_name() {
    let path = Scratch::new();
    create(&path.0);
    let _user = user_of(&path.own(), b"003");
    let before = fs::read(path.own()).unwrap();
    assert!(path.refusal().contains("another version"));
    assert!(fs::read(path.own()).unwrap() == before);
}

#[test]
fn the_files_of_other_builds_are_freed_once_no_process_maps_them() {
    let path = Scratch::new();
    let files =
        [(path.0.clone(), b"001"), (path.of_build("v2"), b"002"), (path.of_build(OTHER_BUILD), b"003")];
    let users = files.each_ref().map(|(file, version)| user_of(file, version));
    let have_memory =
        || files.each_ref().map(|(file, _)| fs::metadata(file).is_ok_and(|file| file.len() > 0));
    path.expect_visit(1);
    assert_eq!(have_memory(), [true; 3]);
    for (ended, user) in users.into_iter().enumerate() {
        user.kill();
        path.expect_visit(ended as u64 + 2);
        assert_eq!(have_memory(), [0, 1, 2].map(|file| file > ended));
    }
    assert_eq!(path.files(), 2);
}

#[test]
fn files_that_only_resemble_another_builds_are_kept() {
    let path = Scratch::new();
    for name in ["backup", "0123", "0123456789abcdef.old", "x.0123456789abcdef"] {
        user_of(&path.of_build(name), b"003").kill();
    }
    create(&path.of_build(OTHER_BUILD)).write_all_at(b"notes", 0).unwrap();
    symlink(path.of_build("backup"), path.of_build("v2")).unwrap();
    path.expect_visit(1);
    assert_eq!(path.files(), 8);
}

#[test]
fn removing_the_named_file_after_its_users_have_gone_starts_empty() {
    let path = Scratch::new();
    path.expect_visit(1);
    path.expect_visit(2);
    fs::remove_file(&path.0).unwrap();
    // Files are dated by the kernel's tick.
    std::thread::sleep(std::time::Duration::from_millis(30));
    let has_birth_times = fs::metadata(path.own()).unwrap().created().is_ok();
    path.expect_visit(if has_birth_times { 1 } else { 3 });
}

#[test]
fn in_a_folder_that_takes_no_new_file_the_named_one_serves_one_build_at_a_time() {
    let path = Scratch::new();
    let folder = path.0.parent().unwrap();
    let user = user_of(&path.0, b"003");
    // Root may write to any folder, so the visitors give that up.
    const NOBODY: u32 = 65534;
    let is_root = std::os::unix::fs::chown(&path.0, Some(NOBODY), None).is_ok();
    fs::set_permissions(folder, Permissions::from_mode(0o555)).unwrap();
    let expect = |file: Option<&Path>, sum| {
        Child::fork(|| {
            // SAFETY: the call touches no memory.
            assert!(!is_root || unsafe { libc::syscall(libc::SYS_setuid, NOBODY) } == 0);
            assert_eq!((path.open(0).unwrap().path(), path.visit()), (file, sum));
        })
        .join();
    };
    expect(None, 1);
    user.kill();
    expect(Some(&path.0), 1);
    expect(Some(&path.0), 2);
    // Those who could make a file join the others.
    fs::set_permissions(folder, Permissions::from_mode(0o755)).unwrap();
    assert_eq!((path.visit(), path.files()), (3, 1));
}
