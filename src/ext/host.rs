//! What this process shares with the others on its host.

use once_cell::sync::OnceCell;

use super::settings::Settings;
use crate::error::{Error, Result};
use crate::log;
use crate::shm::images::Images;
use crate::shm::{Segment, Table};

/// `None` where images are not used. Reads work without them, so a failure is only reported.
type OpenedImages = Option<Result<&'static Images>>;

pub struct Host {
    pub settings: Settings,
    pub segment: &'static Segment,
    pub table: &'static Table,
    pub images: OpenedImages,
}

static HOST: OnceCell<Result<Host>> = OnceCell::new();

/// Maps the segment, before any worker is forked.
///
/// A failure does not stop PHP from starting: constructors throw it, and `php --ri` shows it.
pub fn start(settings: Result<Settings>, open_images: fn(&'static Segment, usize) -> OpenedImages) {
    HOST.get_or_init(|| {
        let settings = settings.map_err(|error| Error::SharedMemory(error.to_string()))?;
        let segment = Segment::open(&settings.segment)?;
        let table = Table::open(segment)?;
        let images = open_images(segment, settings.image_size);
        if let Some(Err(error)) = &images {
            log::warn("images", || format!("{error}, so each request decodes what it reads"));
        }
        Ok(Host { settings, segment, table, images })
    });
}

pub fn host() -> Result<&'static Host> {
    HOST.get().expect("the module has started").as_ref().map_err(Error::clone)
}
