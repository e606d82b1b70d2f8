//! One call of one of our methods: its arguments, coerced as PHP's own functions coerce them.

use std::ffi::CString;
use std::mem::{self, ManuallyDrop};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr;

use ext_php_rs::ffi::{self, zend_execute_data};
use ext_php_rs::types::{ZendStr, Zval};

use super::{Callable, Class, IntoValue, exception_pending, sys, type_name};
use crate::clock::{self, Millis};
use crate::error::{Error, Result};
use crate::ext::{error_log, exceptions};

/// Arguments are numbered from 0. `call.optional(1, Call::float)` is `None` for one that was left
/// out, and `call.nullable(1, Call::float)` also for null.
pub struct Call {
    frame: *mut zend_execute_data,
    result: *mut Zval,
}

pub type Handler = unsafe extern "C" fn(*mut zend_execute_data, *mut Zval);

/// Arguments follow their frame, which takes the room of this many.
const FIRST: usize = size_of::<zend_execute_data>().div_ceil(size_of::<Zval>());

pub(super) fn handler_for<R: IntoValue, F: Fn(&Call) -> Result<R> + Copy>(_body: F) -> Handler {
    unsafe extern "C" fn handler<R: IntoValue, F: Fn(&Call) -> Result<R> + Copy>(
        frame: *mut zend_execute_data,
        result: *mut Zval,
    ) {
        const { assert!(size_of::<F>() == 0, "a method's body cannot capture anything") };
        // SAFETY: `F` has no bytes, and `handler_for` was given a value of it.
        let body: F = unsafe { mem::zeroed() };
        let call = Call { frame, result };
        let run = || {
            call.check_count()?;
            // SAFETY: the engine passes a place for the result that holds null.
            body(&call).map(|value| value.write_to(unsafe { &mut *result }))
        };
        match catch_unwind(AssertUnwindSafe(run)) {
            Ok(Ok(())) => error_log::flush(),
            Ok(Err(error)) => exceptions::raise(error),
            Err(panic) => exceptions::raise_panic(panic),
        }
    }
    handler::<R, F>
}

impl Call {
    #[inline]
    pub fn count(&self) -> usize {
        // SAFETY: the frame is live for the whole call, and keeps its argument count here.
        unsafe { (*self.frame).This.u2.num_args as usize }
    }

    #[inline]
    fn check_count(&self) -> Result<()> {
        // SAFETY: the frame is that of an internal function.
        let (function, frame_flags) =
            unsafe { (&(*(*self.frame).func).common, (*self.frame).This.u1.type_info) };
        let count = self.count() as u32;
        let variadic = function.fn_flags & ffi::ZEND_ACC_VARIADIC != 0;
        if count < function.required_num_args || (count > function.num_args && !variadic) {
            let most = if variadic { u32::MAX } else { function.num_args };
            // SAFETY: a call is in progress.
            unsafe { ffi::zend_wrong_parameters_count_error(function.required_num_args, most) };
            return Err(Error::Thrown);
        }
        if variadic && frame_flags & sys::ZEND_CALL_HAS_EXTRA_NAMED_PARAMS != 0 {
            // SAFETY: a call is in progress.
            unsafe { sys::zend_unexpected_extra_named_error() };
            return Err(Error::Thrown);
        }
        Ok(())
    }

    /// `$this`, borrowed.
    #[inline]
    fn borrowed_this(&self) -> &Zval {
        // SAFETY: the frame is live for the whole call.
        unsafe { &(*self.frame).This }
    }

    /// `$this`, to return or to reach its slots.
    pub fn this(&self) -> Zval {
        assert!(self.borrowed_this().is_object());
        // The frame's own value has call flags mixed into its type.
        let mut this = ManuallyDrop::new(Zval::new());
        this.value = self.borrowed_this().value;
        this.u1.type_info = ffi::IS_OBJECT_EX;
        this.shallow_clone()
    }

    #[inline]
    pub fn state<T: 'static>(&self, class: &Class<T>) -> Result<&T> {
        class.state(self.borrowed_this())
    }

    /// Gives `$this` its state, from a constructor.
    pub fn construct<T: 'static>(&self, class: &Class<T>, state: T) -> Result<()> {
        let cell = class.cell(self.borrowed_this()).expect("a constructor runs on its own class");
        cell.set(state).map_err(|_| Error::invalid("the object has already been constructed"))
    }

    /// Lets a method that returns `()` write its result in place.
    #[inline]
    pub fn with_result<R>(&self, write: impl FnOnce(&mut Zval) -> R) -> R {
        // SAFETY: nothing else refers to the result until the method has returned.
        write(unsafe { &mut *self.result })
    }

    #[inline]
    fn address(&self, number: usize) -> *mut Zval {
        assert!(number < self.count());
        self.frame.cast::<Zval>().wrapping_add(FIRST + number)
    }

    /// A required argument as it is.
    #[inline]
    pub fn value(&self, number: usize) -> &Zval {
        // SAFETY: the frame holds its arguments until the call ends.
        unsafe { &*self.address(number) }
    }

    #[inline]
    fn type_of(&self, number: usize) -> u32 {
        // SAFETY: every value has a type.
        u32::from(unsafe { self.value(number).u1.v.type_ })
    }

    #[inline]
    pub fn optional<'a, T>(
        &'a self,
        number: usize,
        read: impl FnOnce(&'a Self, usize) -> Result<T>,
    ) -> Result<Option<T>> {
        if number < self.count() { read(self, number).map(Some) } else { Ok(None) }
    }

    #[inline]
    pub fn nullable<'a, T>(
        &'a self,
        number: usize,
        read: impl FnOnce(&'a Self, usize) -> Result<T>,
    ) -> Result<Option<T>> {
        if number < self.count() && self.type_of(number) != ffi::IS_NULL {
            read(self, number).map(Some)
        } else {
            Ok(None)
        }
    }

    #[inline]
    pub fn string(&self, number: usize) -> Result<&ZendStr> {
        if self.type_of(number) != ffi::IS_STRING {
            self.coerce(number, "string", ptr::null_mut(), sys::zend_parse_arg_str_slow)?;
        }
        // SAFETY: the argument is a string, by now at least: coercion converts it in place.
        Ok(unsafe { &*self.value(number).value.str_ })
    }

    #[inline]
    pub fn bytes(&self, number: usize) -> Result<&[u8]> {
        self.string(number).map(bytes_of)
    }

    /// The arguments from `first` on, for `string ...$names`.
    pub fn rest(&self, first: usize) -> Result<Vec<&[u8]>> {
        (first..self.count()).map(|number| self.bytes(number)).collect()
    }

    #[inline]
    pub fn int(&self, number: usize) -> Result<i64> {
        match self.type_of(number) {
            // SAFETY: the type says which part of the union is in use.
            ffi::IS_LONG => Ok(unsafe { self.value(number).value.lval }),
            _ => self.coerce(number, "int", 0, sys::zend_parse_arg_long_slow),
        }
    }

    #[inline]
    pub fn float(&self, number: usize) -> Result<f64> {
        match self.type_of(number) {
            // SAFETY: the type says which part of the union is in use.
            ffi::IS_DOUBLE => Ok(unsafe { self.value(number).value.dval }),
            ffi::IS_LONG => Ok(self.int(number)? as f64),
            _ => self.coerce(number, "float", 0.0, sys::zend_parse_arg_double_slow),
        }
    }

    pub fn bool(&self, number: usize) -> Result<bool> {
        match self.type_of(number) {
            ffi::IS_TRUE => Ok(true),
            ffi::IS_FALSE => Ok(false),
            _ => self.coerce(number, "bool", false, sys::zend_parse_arg_bool_slow),
        }
    }

    /// An `int` of at least `least`.
    pub fn at_least(&self, number: usize, least: u64) -> Result<u64> {
        let given = u64::try_from(self.int(number)?).ok().filter(|given| *given >= least);
        given.ok_or_else(|| self.value_error(number, &format!("must be at least {least}")))
    }

    /// A `float` over zero, which may be `INF`.
    #[inline]
    pub fn positive(&self, number: usize) -> Result<f64> {
        let given = self.float(number)?;
        if given > 0.0 { Ok(given) } else { Err(self.value_error(number, "must be greater than 0")) }
    }

    /// A `float` of zero or more, which may be `INF`.
    pub fn not_negative(&self, number: usize) -> Result<f64> {
        let given = self.float(number)?;
        if given >= 0.0 { Ok(given) } else { Err(self.value_error(number, "must be 0 or greater")) }
    }

    /// Seconds over zero.
    pub fn span(&self, number: usize) -> Result<Millis> {
        self.positive(number).map(clock::from_seconds)
    }

    pub fn span_or_zero(&self, number: usize) -> Result<Millis> {
        self.not_negative(number).map(clock::from_seconds)
    }

    #[inline]
    pub fn array(&self, number: usize) -> Result<&Zval> {
        if self.type_of(number) == ffi::IS_ARRAY {
            Ok(self.value(number))
        } else {
            Err(self.type_error(number, "array"))
        }
    }

    /// To be read with [`for_each`](super::for_each).
    pub fn iterable(&self, number: usize) -> Result<&Zval> {
        let value = self.value(number);
        if value.is_iterable() { Ok(value) } else { Err(self.type_error(number, "Traversable|array")) }
    }

    #[inline]
    pub fn callable(&self, number: usize) -> Result<Callable<'_>> {
        Callable::new(self.value(number)).ok_or_else(|| self.type_error(number, "callable"))
    }

    /// An argument that must be an object of `class`.
    pub fn object<T: 'static>(&self, number: usize, class: &Class<T>) -> Result<&Zval> {
        let value = self.value(number);
        class.cell(value).map(|_| value).ok_or_else(|| self.type_error(number, &class.name()))
    }

    #[cold]
    fn coerce<T>(
        &self,
        number: usize,
        expected: &str,
        mut out: T,
        parse: unsafe extern "C" fn(*mut Zval, *mut T, u32) -> bool,
    ) -> Result<T> {
        // SAFETY: the parsers take an argument of the running call and honour its strict mode.
        let parsed = unsafe { parse(self.address(number), &mut out, number as u32 + 1) };
        if parsed && !exception_pending() { Ok(out) } else { Err(self.type_error(number, expected)) }
    }

    /// Throws a `TypeError` that names the method and the argument.
    #[cold]
    pub fn type_error(&self, number: usize, expected: &str) -> Error {
        let problem = format!("must be of type {expected}, {} given", type_name(self.value(number)));
        throw_for_argument(sys::zend_argument_type_error, number, &problem)
    }

    /// Throws a `ValueError` that names the method and the argument.
    #[cold]
    pub fn value_error(&self, number: usize, problem: &str) -> Error {
        throw_for_argument(sys::zend_argument_value_error, number, problem)
    }
}

/// The same as `ZendStr::as_bytes`, which is not inlined.
#[inline]
fn bytes_of(string: &ZendStr) -> &[u8] {
    // SAFETY: a string's `len` bytes follow its header.
    unsafe { std::slice::from_raw_parts((&raw const string.val).cast(), string.len) }
}

fn throw_for_argument(
    throw: unsafe extern "C" fn(u32, *const std::ffi::c_char, ...),
    number: usize,
    problem: &str,
) -> Error {
    let problem = CString::new(problem.replace('\0', "\\0")).unwrap_or_default();
    // SAFETY: the format takes one C string. It does nothing if an exception is already pending.
    unsafe { throw(number as u32 + 1, c"%s".as_ptr(), problem.as_ptr()) };
    Error::Thrown
}
