//! Windows.

mod registry;
mod runtimes;
mod window;
mod workers;

use std::ffi::{CStr, OsStr, c_char};
use std::path::Path;

use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
use windows_sys::Wdk::System::SystemServices::RtlGetVersion;
use windows_sys::Win32::System::LibraryLoader::SetDllDirectoryW;
use windows_sys::Win32::System::SystemInformation::OSVERSIONINFOW;
use windows_sys::w;

pub use registry::driver_entries;
pub(super) use runtimes::flush_shared_runtimes;
pub use window::double_clicked;
pub use workers::{describe_exit, die, kill_worker, spawn_worker, take_standard_streams};

pub const LOADER: &str = "OpenCL.dll";

/// Loads a library, and what it depends on from beside it. Nothing is looked for in the current folder.
///
/// # Safety
/// It runs the library's initialisers.
pub unsafe fn load_library(name: &OsStr) -> Result<libloading::Library, libloading::Error> {
    let flags = if Path::new(name).is_absolute() { LOAD_WITH_ALTERED_SEARCH_PATH } else { 0 };
    // SAFETY: the caller's, and the string is static.
    unsafe {
        // Unlike the `LOAD_LIBRARY_SEARCH_*` flags, this keeps the PATH, where some drivers have their dependencies.
        SetDllDirectoryW(w!(""));
        Library::load_with_flags(name, flags).map(Into::into)
    }
}

/// The system's name and release, without the machine's name.
pub fn system() -> String {
    let mut version = OSVERSIONINFOW { dwOSVersionInfoSize: size_of::<OSVERSIONINFOW>() as u32, ..Default::default() };
    // SAFETY: the structure states its size. `GetVersionEx` would answer Windows 8 to a program without a manifest.
    unsafe { RtlGetVersion(&mut version) };
    let wine = wine_version().map(|version| format!(" (Wine {version})")).unwrap_or_default();
    format!("Windows {}.{}.{}{wine}", version.dwMajorVersion, version.dwMinorVersion, version.dwBuildNumber)
}

fn wine_version() -> Option<String> {
    let ntdll = Library::open_already_loaded("ntdll.dll").ok()?;
    // SAFETY: Wine gives this export this signature, and its string is static.
    unsafe {
        let version = ntdll.get::<unsafe extern "C" fn() -> *const c_char>("wine_get_version").ok()?;
        Some(CStr::from_ptr(version()).to_string_lossy().into())
    }
}

/// There are no device nodes to be locked out of.
pub fn may_use(_node: &Path) -> bool {
    true
}
