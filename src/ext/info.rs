//! What `phpinfo()` and `php --ri preheat` show.

use ext_php_rs::zend::ModuleEntry;
use ext_php_rs::{info_table_end, info_table_row, info_table_start};

use super::host::{Host, host};
use crate::shm::images::Images;

unsafe extern "C" {
    fn display_ini_entries(module: *mut ModuleEntry);
}

pub(super) extern "C" fn print(module: *mut ModuleEntry) {
    info_table_start!();
    row("preheat support", "enabled");
    row("Version", env!("CARGO_PKG_VERSION"));
    match host() {
        Ok(host) => print_memory(host),
        Err(error) => row("Shared memory", &format!("unavailable: {error}")),
    }
    info_table_end!();
    // SAFETY: `module` is the engine's own.
    unsafe { display_ini_entries(module) };
}

fn print_memory(host: &Host) {
    let (usage, path) = (host.table.usage(), host.segment.path());
    let kind =
        path.map_or("anonymous, inherited by child processes".into(), |path| path.display().to_string());
    let images = match host.images.clone().map(|opened| opened.and_then(|_| Images::usage(host.segment))) {
        None => "not used by this process".to_owned(),
        Some(Ok(usage)) => format!("{} in {} of {} bytes", usage.entries, usage.used, usage.capacity),
        Some(Err(error)) => format!("unavailable: {error}"),
    };
    row("Shared memory", &kind);
    row("Shared entries", &usage.entries.to_string());
    row("Shared bytes used", &format!("{} of {}", usage.used, usage.capacity));
    row("Shared evictions", &usage.evictions.to_string());
    row("Images", &images);
}

fn row(name: &str, value: &str) {
    info_table_row!(name, value.replace('\0', ""));
}
