//! Where the calling thread's stack lies.

use std::ops::Range;
use std::{mem, ptr};

const SMALLEST_PAGE: usize = 4 << 10;
const LARGEST_PAGE: usize = 64 << 10;
/// What a stack with no limit is taken to have.
const LARGEST_STACK: usize = 1 << 30;

/// An address near the innermost frame. Stacks grow downwards.
#[inline(always)]
pub fn position() -> usize {
    let local = 0_u8;
    std::hint::black_box(&raw const local).addr()
}

/// Empty if the system does not say.
pub fn of_thread() -> Range<usize> {
    // For the main thread, glibc reads a file to answer.
    thread_local!(static BOUNDS: Range<usize> = look_up());
    BOUNDS.with(Range::clone)
}

fn look_up() -> Range<usize> {
    // SAFETY: each call fills in a place of the right type, and the attributes are read only once set.
    unsafe {
        let (mut attributes, mut start, mut size) = (mem::zeroed(), ptr::null_mut(), 0);
        if libc::pthread_getattr_np(libc::pthread_self(), &mut attributes) != 0 {
            return 0..0;
        }
        libc::pthread_attr_getstack(&attributes, &mut start, &mut size);
        libc::pthread_attr_destroy(&mut attributes);
        let end = start.addr() + size;
        // musl ends the stack that the process started on at the auxiliary vector, which `AT_RANDOM`'s bytes follow,
        // and counts only the part that has been used. A thread's id would not tell: a child has its forker's stack.
        let is_first = end.abs_diff(libc::getauxval(libc::AT_RANDOM) as usize) <= LARGEST_PAGE;
        if cfg!(target_env = "musl") && is_first { first_stack() } else { start.addr()..end }
    }
}

/// The limit counts from the very top, where the program's name lies above its arguments and environment.
fn first_stack() -> Range<usize> {
    let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // SAFETY: `limit` is a valid place to write, and the other call takes no pointer.
    let name = unsafe {
        libc::getrlimit(libc::RLIMIT_STACK, &mut limit);
        libc::getauxval(libc::AT_EXECFN) as usize
    };
    let end = name.next_multiple_of(SMALLEST_PAGE);
    end - (limit.rlim_cur as usize).min(LARGEST_STACK)..end
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_child_has_the_stack_of_the_thread_that_forked() {
        let fork = || {
            let ours = look_up();
            assert!(ours.contains(&position()) && ours.len() < 1 << 20);
            let mut status = -1;
            // SAFETY: the child never returns into the test harness, and `status` is a valid place to write.
            unsafe {
                match libc::fork() {
                    0 => libc::_exit((look_up() != ours).into()),
                    child => libc::waitpid(child, &mut status, 0),
                };
            }
            status
        };
        let thread = std::thread::Builder::new().stack_size(256 << 10).spawn(fork).unwrap();
        assert_eq!(thread.join().unwrap(), 0);
    }
}
