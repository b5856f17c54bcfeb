//! A start by double-click.

use std::env;
use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use windows_sys::Win32::System::Console::GetConsoleProcessList;
use windows_sys::Win32::System::Threading::{GetStartupInfoW, STARTF_USESHOWWINDOW, STARTUPINFOW};
use winreg::HKCU;

use crate::os::Window;

pub fn double_clicked() -> Option<Window> {
    if !(io::stdin().is_terminal() && io::stdout().is_terminal() && has_own_window()) {
        return None;
    }
    let places = [(program_folder(), "beside this program"), (desktop(), "on your desktop")];
    let usable = |(folder, place): (Option<PathBuf>, _)| {
        folder.filter(|folder| tempfile::tempfile_in(folder).is_ok()).map(|folder| Window { folder, place })
    };
    places.into_iter().find_map(usable).or(Some(Window { folder: env::temp_dir(), place: "in the folder %TEMP%" }))
}

/// A shell would share the console. A service, or a terminal that starts us without a shell, asks to show no window.
fn has_own_window() -> bool {
    const SW_HIDE: u16 = 0;
    let mut startup = STARTUPINFOW::default();
    // SAFETY: there is room for the structure, and for one process id.
    let sharers = unsafe {
        GetStartupInfoW(&mut startup);
        GetConsoleProcessList(&mut 0, 1)
    };
    sharers == 1 && startup.dwFlags & STARTF_USESHOWWINDOW != 0 && startup.wShowWindow != SW_HIDE
}

/// A program that is started inside an archive runs from a temporary folder, where nobody would look.
fn program_folder() -> Option<PathBuf> {
    let real = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.into());
    let folder = env::current_exe().ok()?.parent()?.to_owned();
    (!real(&folder).starts_with(real(&env::temp_dir()))).then_some(folder)
}

/// OneDrive moves it, so it is not always in the profile.
fn desktop() -> Option<PathBuf> {
    let folders = HKCU.open_subkey(r"Software\Microsoft\Windows\CurrentVersion\Explorer\Shell Folders").ok()?;
    folders.get_value::<std::ffi::OsString, _>("Desktop").ok().map(Into::into)
}
