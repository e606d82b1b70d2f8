//! Everything that PHP sees. No other module names ext-php-rs.

mod address;
mod cache;
mod codec;
mod context;
mod copies;
mod filter;
mod hooks;
mod host;
mod images;
mod info;
mod job;
mod limiter;
mod lock;
mod messaging;
mod metrics;
pub mod module;
mod path;
mod sale;
mod settings;
mod snapshot;
mod swoole;
mod tracker;
mod traffic;
mod warmer;
mod zend;

use host::host;
use zend::exceptions;
