//! The module's life: start-up, the end of each request, and shutdown.

use ext_php_rs::builders::ModuleBuilder;

use super::host;
use super::settings::Settings;
use super::zend::{self, error_log, exceptions};
use crate::os;

const SUCCESS: i32 = 0;

pub fn describe(module: ModuleBuilder) -> ModuleBuilder {
    module
        .startup_function(start)
        .info_function(super::info::print)
        .request_startup_function(begin_request)
        .request_shutdown_function(end_request)
        .post_deactivate_function(after_request)
        .shutdown_function(stop)
}

extern "C" fn start(_kind: i32, module_number: i32) -> i32 {
    host::start(Settings::register(module_number), super::images::open);
    zend::forget_classes();
    exceptions::register();
    super::cache::register();
    super::warmer::register();
    super::snapshot::register();
    super::traffic::register();
    super::filter::register();
    super::limiter::register();
    super::lock::register();
    super::messaging::register();
    super::job::register();
    super::tracker::register();
    super::sale::register();
    super::metrics::register();
    SUCCESS
}

extern "C" fn begin_request(_kind: i32, _module_number: i32) -> i32 {
    super::images::request_started();
    super::copies::set_open(true);
    super::swoole::begin_request();
    SUCCESS
}

extern "C" fn end_request(_kind: i32, _module_number: i32) -> i32 {
    super::cache::end_request();
    super::hooks::end_request();
    super::codec::restore_precision();
    error_log::flush();
    SUCCESS
}

/// No PHP code can run any more, but the request's memory still exists.
extern "C" fn after_request() -> i32 {
    super::cache::request_ended();
    super::codec::request_ended();
    super::hooks::after_request();
    SUCCESS
}

extern "C" fn stop(_kind: i32, module_number: i32) -> i32 {
    unsafe extern "C" {
        fn zend_unregister_ini_entries(module_number: i32);
    }
    os::run_exit_hooks();
    // SAFETY: the entries were registered under this number.
    unsafe { zend_unregister_ini_entries(module_number) };
    SUCCESS
}
