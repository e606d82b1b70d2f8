//! What `phpinfo()` and `php --ri preheat` show.

use std::ffi::CString;

use ext_php_rs::ffi;
use ext_php_rs::zend::ModuleEntry;

use super::host;
use crate::shm::images::Images;

unsafe extern "C" {
    fn display_ini_entries(module: *mut ModuleEntry);
}

pub(super) extern "C" fn print(module: *mut ModuleEntry) {
    let rows = rows().into_iter().map(|(name, value)| (CString::new(name), CString::new(value)));
    // SAFETY: each row is two C strings, which the engine escapes, and `module` is the engine's own.
    unsafe {
        ffi::php_info_print_table_start();
        for (name, value) in rows {
            ffi::php_info_print_table_row(
                2,
                name.unwrap_or_default().as_ptr(),
                value.unwrap_or_default().as_ptr(),
            );
        }
        ffi::php_info_print_table_end();
        display_ini_entries(module);
    }
}

fn rows() -> Vec<(&'static str, String)> {
    let mut rows =
        vec![("preheat support", "enabled".to_owned()), ("Version", env!("CARGO_PKG_VERSION").to_owned())];
    match host() {
        Err(error) => rows.push(("Shared memory", format!("unavailable: {error}"))),
        Ok(host) => {
            let (usage, path) = (host.table.usage(), host.segment.path());
            let kind = path
                .map_or("anonymous, inherited by child processes".into(), |path| path.display().to_string());
            rows.extend([
                ("Shared memory", kind),
                ("Shared entries", usage.entries.to_string()),
                ("Shared bytes used", format!("{} of {}", usage.used, usage.capacity)),
                ("Shared evictions", usage.evictions.to_string()),
            ]);
            let images =
                match host.images.clone().map(|opened| opened.and_then(|_| Images::usage(host.segment))) {
                    None => "not used by this process".to_owned(),
                    Some(Ok(usage)) => {
                        format!("{} in {} of {} bytes", usage.entries, usage.used, usage.capacity)
                    }
                    Some(Err(error)) => format!("unavailable: {error}"),
                };
            rows.push(("Images", images));
        }
    }
    rows
}
