//! The types that may live in shared memory.

use std::sync::atomic::{AtomicI64, AtomicU8, AtomicU16, AtomicU32, AtomicU64};

/// A type that can live in shared memory. Declare structs with [`shared_struct!`](crate::shared_struct).
///
/// # Safety
/// Any bytes must be a valid value, and it may hold no pointers.
pub unsafe trait Shared: Sync + 'static {
    /// Runs once on the zeroed value, before any other process can see it.
    fn prepare(&self) {}
}

macro_rules! shared_atomics {
    ($($atomic:ty),*) => {$(
        // SAFETY: an atomic integer is plain bytes.
        unsafe impl Shared for $atomic {}
    )*};
}
shared_atomics!(AtomicU8, AtomicU16, AtomicU32, AtomicU64, AtomicI64);

// SAFETY: an array has nothing but its items.
unsafe impl<T: Shared, const N: usize> Shared for [T; N] {
    fn prepare(&self) {
        self.iter().for_each(T::prepare);
    }
}

/// Declares a struct of [`Shared`] fields as [`Shared`] itself.
#[macro_export]
macro_rules! shared_struct {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[repr(C)]
        $vis struct $name { $($(#[$field_meta])* $field_vis $field: $type),* }

        #[allow(unsafe_code)]
        // SAFETY: `prepare` compiles only if every field is `Shared`.
        unsafe impl $crate::shm::Shared for $name {
            fn prepare(&self) {
                $($crate::shm::Shared::prepare(&self.$field);)*
            }
        }
    };
}
