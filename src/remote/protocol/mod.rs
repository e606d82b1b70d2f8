//! RESP2 and RESP3, with no I/O.
//!
//! The redis crate encodes commands and classifies errors. Replies are parsed here, in place:
//! the crate's parser allocates for every value, and makes a `getMany` of 100 rows 26% slower.

mod batch;
mod parser;
mod replies;
mod reply;
mod script;

pub use batch::Batch;
pub(super) use batch::encode;
pub(super) use parser::Framer;
pub use parser::Reply;
pub use replies::Replies;
pub(super) use reply::{error_text, read_frame, server_error};
pub use script::{Retry, Script};
