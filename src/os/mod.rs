//! What differs between operating systems. Each side exports the same names.

#[cfg(unix)]
mod unix;
#[cfg(unix)]
pub use unix::*;

#[cfg(windows)]
mod windows;
#[cfg(windows)]
pub use windows::*;

use std::ffi::OsString;

/// One installed driver, as the system lists it.
#[derive(Clone, Default)]
pub struct DriverEntry {
    /// The file or key that names it. Empty for the loader as it is.
    pub origin: String,
    /// `None` leaves the choice to the loader.
    pub library: Option<OsString>,
    /// Whether a worker loads the library itself, because the loader cannot be made to load it alone.
    pub direct: bool,
    /// Why the entry is of no use, if that is plain without loading it.
    pub fault: Option<String>,
}

/// A console that closes when clvet ends.
pub struct Window {
    /// Where its user will find the zip.
    pub folder: std::path::PathBuf,
    /// That folder in words.
    pub place: &'static str,
}

impl Window {
    pub fn hold(&self) {
        let line = format!("The zip is {}. Press Enter to close this window.", self.place);
        crate::report::say(&crate::redact::Text::new(line));
        _ = std::io::stdin().read_line(&mut String::new());
    }
}

/// Pushes out what a driver has left in C's output buffers.
pub fn flush_c_streams() {
    // SAFETY: null stands for all streams.
    unsafe { libc::fflush(std::ptr::null_mut()) };
    #[cfg(windows)]
    flush_shared_runtimes();
}
