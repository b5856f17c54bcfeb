//! Windows.

mod registry;
mod runtimes;
mod unlinked;
mod window;
mod workers;

use std::ffi::{CStr, OsStr, OsString, c_char};
use std::os::windows::ffi::{OsStrExt, OsStringExt};
use std::path::{Path, PathBuf};

use libloading::os::windows::{LOAD_WITH_ALTERED_SEARCH_PATH, Library};
use windows_sys::Wdk::System::SystemServices::RtlGetVersion;
use windows_sys::Win32::Foundation::MAX_PATH;
use windows_sys::Win32::System::LibraryLoader::SetDllDirectoryW;
use windows_sys::Win32::System::SystemInformation::{GetSystemDirectoryW, OSVERSIONINFOW};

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
    let system: Vec<_> = system_folder().as_os_str().encode_wide().chain([0]).collect();
    // SAFETY: the caller's, and the path ends in a NUL.
    unsafe {
        // This folder takes the current one's place, also in the driver's own searches. The `LOAD_LIBRARY_SEARCH_*`
        // flags would drop the PATH as well, where some drivers have their dependencies.
        SetDllDirectoryW(system.as_ptr());
        Library::load_with_flags(name, flags).map(Into::into)
    }
}

fn system_folder() -> PathBuf {
    let mut name = [0; MAX_PATH as usize];
    // SAFETY: the room is as large as the call is told.
    let length = unsafe { GetSystemDirectoryW(name.as_mut_ptr(), MAX_PATH) };
    OsString::from_wide(name.get(..length as usize).unwrap_or_default()).into()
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
