//! A thin layer over the engine: classes, arguments, values and calls back into PHP.
//!
//! ext-php-rs's class macros cost 40 ns a call, do not coerce arguments and keep a bail-out stack
//! that coroutines corrupt, so methods here are raw handlers.

mod argument;
pub mod arrays;
mod call;
mod class;
pub mod coroutines;
mod declaration;
mod engine;
mod enumeration;
pub mod error_log;
pub mod exceptions;
mod invoke;
pub mod layout;
mod memory;
mod method;
mod stack;
mod stack_room;
pub mod sys;
mod value;

pub use argument::{Arg, kind};
pub use call::Call;
pub use class::{Class, forget_classes, push_to_slot, set_slot, slot};
pub use engine::{
    can_call, exception_pending, fiber_id, guarded, has_class, is_exiting, server_api, take_exception,
    throw_object, unless_thrown,
};
pub use enumeration::Enumeration;
pub use invoke::{Callable, for_each, for_each_key, keys_of};
pub use memory::{MemoryAlarm, allow_beyond_limit, check_memory, memory_limit};
pub(crate) use method::methods;
pub use method::{Method, Parameter};
pub use stack::forget_stacks;
pub use stack_room::StackRoom;
pub use value::{Array, IntoValue, bytes, int_spelled_by, key_of, string, type_error, type_name, zend_str};
