//! The credentials for each new connection: from the address, from files, or from a callback.
//!
//! Files are read for each connection. The other two kinds reach a process only through PHP, which
//! may be idle or blocked while the helper threads need them. So a process whose credentials have
//! expired uses the newest that worked on its `host`.

mod callback;
mod files;
mod host;
mod login;
mod source;

pub use callback::{Ask, Provided, set_provider};
pub(super) use files::read_files;
pub(super) use login::Login;
pub(super) use source::CredentialSource;
pub use source::refresh_requested;
