//! Everything that PHP sees. No other module names ext-php-rs.

pub mod address;
pub mod cache;
pub mod codec;
mod context;
pub mod copies;
pub mod filter;
mod hooks;
pub mod host;
mod images;
pub mod info;
pub mod job;
pub mod limiter;
pub mod lock;
pub mod messaging;
mod metrics;
pub mod module;
pub mod path;
pub mod sale;
pub mod settings;
pub mod snapshot;
pub mod swoole;
pub mod tracker;
pub mod traffic;
pub mod warmer;
pub mod zend;

pub use host::host;
pub use zend::exceptions;
