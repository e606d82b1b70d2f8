//! Declaring a method once: its signature for PHP, and its arguments by name for Rust.

use std::mem;
use std::panic::{AssertUnwindSafe, catch_unwind};

use ext_php_rs::ffi::zend_execute_data;
use ext_php_rs::types::Zval;

use super::{Call, IntoValue, error_log, exceptions};
use crate::error::Result;

/// Declares a file's methods, each with the function or closure that handles it.
///
/// ```text
/// methods! {
///     take(tokens: int = 1, wait: float = INF) -> bool => take;
///     #[static] decay(dsn: ?string = null) -> self => decay;
///     add(keys: ...string) -> void => |call| call.state(&CLASS)?.add(&call.keys().all()?);
/// }
///
/// fn take(call: &args::take) -> Result<bool> {
///     call.state(&CLASS)?.take(call.tokens().at_least(1)?, call.wait().duration_or_zero()?)
/// }
/// ```
///
/// It defines `METHODS`, for [`Declaration::methods`](super::declaration::Declaration::methods), and in
/// the module `args` a type for each method. That type is a [`Call`] with one function for each
/// argument, which returns an [`Arg`](super::Arg), or a [`Nullable`](super::Nullable) for a type with `?`.
/// Positions and defaults are compile-time constants.
///
/// Types are PHP's, and class names are within `Preheat\`. A default is a literal, `null`, `[]` or `INF`.
macro_rules! methods {
    ($(
        $(#[$modifier:ident])? $method:ident($(
            $name:ident: $(? $($nullable:ident)|+)? $(... $variadic:ident)? $($type:ident)|* $(= $default:tt)?
        ),* $(,)?) $(-> $(? $returns_nullable:ident)? $($returns:ident)?)? => $handler:expr;
    )*) => {
        pub const METHODS: &[$crate::ext::zend::Method] = &[$($crate::ext::zend::Method {
            modifier: stringify!($($modifier)?),
            name: stringify!($method),
            parameters: &[$($crate::ext::zend::Parameter {
                name: stringify!($name),
                declared_type: concat!(
                    $("?", stringify!($($nullable)|+),)? $("...", stringify!($variadic),)? stringify!($($type)|*)
                ),
                default: stringify!($($default)?),
            }),*],
            returns: concat!($($("?", stringify!($returns_nullable))? $(stringify!($returns))?)?),
            handler: $crate::ext::zend::handler_for::<args::$method, _, _>($handler),
        }),*];

        #[allow(non_camel_case_types, non_snake_case, reason = "the names are PHP's")]
        mod args {
            #[allow(unused_imports, reason = "the declarations decide which are used")]
            use $crate::ext::zend::{Arg, Call, Nullable, kind, methods};
            $(
                pub struct $method(Call);

                impl From<Call> for $method {
                    fn from(call: Call) -> Self {
                        Self(call)
                    }
                }

                impl std::ops::Deref for $method {
                    type Target = Call;

                    fn deref(&self) -> &Call {
                        &self.0
                    }
                }

                const _: () = {
                    #[allow(dead_code, reason = "a method may have no arguments")]
                    enum Position { $($name),* }

                    impl $method {$(
                        methods!(@accessor $name: $(? $($nullable)|+)? $(... $variadic)? $($type)|* $(= $default)?);
                    )*}
                };
            )*
        }
    };

    (@accessor $name:ident: ? $($type:ident)|+ $(= null)?) => {
        #[inline(always)]
        pub fn $name(&self) -> Nullable<'_, methods!(@kind $($type)+)> {
            Arg::new(self, Position::$name as usize, None).nullable()
        }
    };
    (@accessor $name:ident: $(... $variadic:ident)? $($type:ident)|* $(= $default:tt)?) => {
        #[inline(always)]
        pub fn $name(&self) -> Arg<'_, methods!(@kind $(... $variadic)? $($type)*)> {
            Arg::new(self, Position::$name as usize, methods!(@default $($default)?))
        }
    };

    (@kind bool) => { bool };
    (@kind int) => { i64 };
    (@kind float) => { f64 };
    (@kind string) => { kind::Str };
    (@kind ...string) => { kind::Strings };
    (@kind array) => { kind::Array };
    (@kind iterable) => { kind::Iterable };
    (@kind callable) => { kind::Callable };
    (@kind $($mixed_class_or_union:ident)+) => { kind::Mixed };

    (@default) => { None };
    (@default null) => { Some(kind::Mixed::NULL) };
    (@default []) => { Some(Default::default()) };
    (@default INF) => { Some(f64::INFINITY) };
    (@default $literal:literal) => { Some($literal.into()) };
}

pub(crate) use methods;

/// One line of [`methods!`]. A part that it leaves out is an empty string.
pub struct Method {
    /// `static` or `private`.
    pub modifier: &'static str,
    pub name: &'static str,
    pub parameters: &'static [Parameter],
    pub returns: &'static str,
    pub handler: Handler,
}

pub struct Parameter {
    pub name: &'static str,
    pub declared_type: &'static str,
    pub default: &'static str,
}

type Handler = unsafe extern "C" fn(*mut zend_execute_data, *mut Zval);

/// The function that the engine calls: it runs `body`, and turns an error or a panic into an exception.
pub const fn handler_for<A: From<Call>, R: IntoValue, F: Fn(&A) -> Result<R> + Copy>(_body: F) -> Handler {
    const { assert!(size_of::<F>() == 0, "a method's handler cannot capture anything") };
    handler::<A, R, F>
}

unsafe extern "C" fn handler<A: From<Call>, R: IntoValue, F: Fn(&A) -> Result<R> + Copy>(
    frame: *mut zend_execute_data,
    result: *mut Zval,
) {
    // SAFETY: `F` has no bytes, and `handler_for` was given a value of it. The pointers are the engine's.
    let (body, call) = unsafe { (mem::zeroed::<F>(), Call::new(frame, result)) };
    let run = || {
        call.check_count()?;
        // SAFETY: the engine passes a place for the result that holds null.
        body(&A::from(call)).map(|value| value.write_to(unsafe { &mut *result }))
    };
    match catch_unwind(AssertUnwindSafe(run)) {
        Ok(Ok(())) => error_log::flush(),
        Ok(Err(error)) => exceptions::raise(error),
        Err(panic) => exceptions::raise_panic(panic),
    }
}
