//! The list of the robust mutexes that a thread holds, which the kernel frees when the thread dies.
//!
//! Its links lie in the mutexes, and so in shared memory. glibc gives a forked child an empty list, but musl leaves
//! it the parent's. The child's first lock then rewrites a link of the parent's, after which the kernel may miss a
//! mutex when the parent dies, or a later owner may write through a pointer of another process.

use std::cell::Cell;
use std::ptr;

/// The start of the kernel's `robust_list_head`. An empty list points at itself.
#[repr(C)]
struct Head {
    first: *mut Head,
}

thread_local!(static HEAD: Cell<*mut Head> = const { Cell::new(ptr::null_mut()) });

/// Call it once, before installing any fork handler that locks a robust mutex: a child runs them in that order.
pub(super) fn empty_in_children() {
    // SAFETY: the library is never unloaded, and the handlers only use the forking thread's state.
    unsafe { libc::pthread_atfork(Some(find_head), None, Some(empty)) };
}

/// In the parent, as the kernel forgets a child's list. There is none before the thread's first lock.
extern "C" fn find_head() {
    let (mut head, mut size) = (ptr::null_mut::<Head>(), 0_usize);
    // SAFETY: the kernel writes one word to each place. 0 is the calling thread.
    unsafe { libc::syscall(libc::SYS_get_robust_list, 0, &raw mut head, &raw mut size) };
    HEAD.set(head);
}

extern "C" fn empty() {
    let head = HEAD.get();
    if !head.is_null() {
        // SAFETY: the head is in this process's copy of the thread's descriptor, and the thread holds no mutex here.
        unsafe { (*head).first = head };
    }
}
