//! A thin layer over the engine: classes, arguments, values and calls back into PHP.
//!
//! ext-php-rs's class macros cost 40 ns a call, do not coerce arguments and keep a bail-out stack
//! that coroutines corrupt, so methods here are raw handlers.

pub mod arrays;
mod call;
mod class;
mod enumeration;
mod invoke;
pub mod layout;
mod memory;
mod signature;
pub mod sys;
mod value;

pub use call::Call;
pub use class::{Class, forget_classes, set_slot, slot};
pub use enumeration::Enumeration;
pub use invoke::{
    Callable, exception_pending, fiber_id, for_each, guarded, is_exiting, server_api, take_exception,
    throw_object,
};
pub use memory::{MemoryAlarm, allow_beyond_limit, check_memory, memory_limit};
pub use value::{Array, IntoValue, bytes, int_spelled_by, key_of, string, type_error, type_name, zend_str};
