//! A request that forks: the child holds the same images, and may outlive its parent's pins.

use std::cell::Cell;
use std::io::{self, PipeReader, PipeWriter, Read, Write};
use std::sync::Once;

use super::reader::ImageReader;

// The child says on this pipe that it has pins of its own.
thread_local!(static PIPE: Cell<Option<(PipeReader, PipeWriter)>> = const { Cell::new(None) });

pub fn watch() {
    static WATCHING: Once = Once::new();
    // SAFETY: the library is never unloaded, and the handlers only use the forking thread's state.
    WATCHING.call_once(|| unsafe {
        libc::pthread_atfork(Some(before), Some(in_parent), Some(in_child));
    });
}

extern "C" fn before() {
    if ImageReader::existing().is_some_and(|ours| ours.reader.borrow().has_pins()) {
        PIPE.set(io::pipe().ok());
    }
}

extern "C" fn in_parent() {
    if let Some((mut from_child, to_parent)) = PIPE.take() {
        // The read then also ends if the child has died, or was never made.
        drop(to_parent);
        let _ = from_child.read_exact(&mut [0]);
    }
}

extern "C" fn in_child() {
    let Some(ours) = ImageReader::existing() else { return };
    let pipe = PIPE.take();
    ours.reader.borrow_mut().repin_after_fork();
    pipe.map(|(_from_child, mut to_parent)| to_parent.write_all(&[0]));
}
