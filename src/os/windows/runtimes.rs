//! The C runtimes that drivers share with the system. Each has its own descriptors and buffers.

use std::ffi::{c_char, c_int, c_void};

use libloading::os::windows::Library;

fn loaded() -> impl Iterator<Item = Library> {
    ["ucrtbase.dll", "msvcrt.dll"].into_iter().filter_map(|name| Library::open_already_loaded(name).ok())
}

/// A runtime reads the standard handles once, as it loads. This turns those that have done so away from the channel.
pub fn redirect_shared_runtimes() -> Result<(), libloading::Error> {
    const OUT_TO_STDERR: c_int = 1;
    for runtime in loaded() {
        // SAFETY: these are the functions' documented signatures, and the path is a C string.
        unsafe {
            let open = runtime.get::<unsafe extern "C" fn(*const c_char, c_int, ...) -> c_int>("_open")?;
            let dup2 = runtime.get::<unsafe extern "C" fn(c_int, c_int) -> c_int>("_dup2")?;
            dup2(open(c"NUL".as_ptr(), libc::O_RDONLY), 0);
            dup2(2, 1);
            // A failed `assert` would otherwise open a message box.
            runtime.get::<unsafe extern "C" fn(c_int) -> c_int>("_set_error_mode")?(OUT_TO_STDERR);
        }
    }
    Ok(())
}

pub fn flush_shared_runtimes() {
    for runtime in loaded() {
        // SAFETY: this is the function's documented signature, and null stands for all streams.
        _ = unsafe {
            runtime.get::<unsafe extern "C" fn(*mut c_void) -> c_int>("fflush").map(|flush| flush(std::ptr::null_mut()))
        };
    }
}
