//! RESP2 and RESP3, with no I/O.

mod batch;
mod framer;
mod replies;
mod reply;
mod script;

pub use batch::Batch;
pub(super) use batch::encode;
pub(super) use framer::Framer;
pub use replies::Replies;
pub use reply::{Elements, Reply};
pub(super) use reply::{error_text, read_frame, server_error};
pub use script::{Retry, Script};
