//! Reading a snapshot: once to check all of it, and again to store it.

use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::path::Path;

use super::format::{Header, Reader, Record};
use super::{BATCH, file_error};
use crate::cache::{Cache, Import, Imported};
use crate::clock::{self, FOREVER, LONGEST, Millis};
use crate::error::{Error, Result};

const BATCH_BYTES: usize = 4 << 20;

/// A file that has been checked from end to end. It stays open, so a new snapshot may replace it.
pub struct VerifiedSnapshot<'a> {
    cache: &'a Cache,
    path: &'a Path,
    file: File,
    pub saved_at: Millis,
    pub entries: u64,
    pub expired: u64,
}

/// What became of the entries.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Restored {
    pub stored: u64,
    pub kept: u64,
    pub expired: u64,
    pub invalidated: u64,
}

impl<'a> VerifiedSnapshot<'a> {
    pub fn open(cache: &'a Cache, path: &'a Path, max_age: Millis) -> Result<Self> {
        let open = || {
            let (file, now) = (File::open(path)?, clock::unix_now());
            let (mut reader, Header { codec, saved_at }) = Reader::new(BufReader::new(&file))?;
            if codec != cache.levels.codec {
                return Err(io::Error::other(format!("it needs a cache with the {} codec", codec.name())));
            }
            let age = now.saturating_sub(saved_at);
            if age > max_age {
                let (age, allowed) = (clock::to_seconds(age), clock::to_seconds(max_age));
                return Err(io::Error::other(format!("it is {age} seconds old, and {allowed} are allowed")));
            }
            let (mut entries, mut expired) = (0, 0);
            while let Some(record) = reader.record()? {
                entries += 1;
                expired += u64::from(record.deadline <= now);
            }
            Ok(Self { cache, path, file, saved_at, entries, expired })
        };
        open().map_err(|error| unreadable(path, &error))
    }

    /// `progress` gets the number of entries dealt with.
    pub fn load(&self, trusts_tags: bool, mut progress: impl FnMut(u64) -> Result<()>) -> Result<Restored> {
        let unreadable = |error| unreadable(self.path, &error);
        (&self.file).rewind().map_err(unreadable)?;
        let (mut reader, _) = Reader::new(BufReader::new(&self.file)).map_err(unreadable)?;
        let (mut restored, mut done, mut has_more) = (Restored::default(), 0, true);
        while has_more {
            let (mut batch, mut bytes) = (Vec::with_capacity(BATCH), 0);
            while has_more && batch.len() < BATCH && bytes < BATCH_BYTES {
                let record = reader.record().map_err(unreadable)?;
                has_more = record.is_some();
                bytes += record.as_ref().map_or(0, |record| record.entry.len());
                batch.extend(record);
            }
            done += batch.len() as u64;
            self.import(batch, trusts_tags, &mut restored)?;
            progress(done)?;
        }
        Ok(restored)
    }

    fn import(&self, batch: Vec<Record>, trusts_tags: bool, restored: &mut Restored) -> Result<()> {
        let (now, mut imports) = (clock::unix_now(), Vec::with_capacity(batch.len()));
        for Record { name, entry, deadline } in batch {
            match if deadline == FOREVER { FOREVER } else { deadline.saturating_sub(now).min(LONGEST) } {
                0 => restored.expired += 1,
                life => imports.push(Import { key: self.cache.key(&name)?, entry, life }),
            }
        }
        for outcome in self.cache.import(&imports, trusts_tags)? {
            match outcome {
                Imported::Stored => restored.stored += 1,
                Imported::Kept => restored.kept += 1,
                Imported::Invalidated => restored.invalidated += 1,
            }
        }
        Ok(())
    }
}

fn unreadable(path: &Path, cause: &io::Error) -> Error {
    file_error("load", path, cause)
}
