//! Linux, macOS and their kin.

use std::ffi::{CStr, OsStr};
use std::fs::{self, File};
use std::io;
use std::os::fd::{AsFd, AsRawFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

use super::DriverEntry;

pub const LOADER: &str =
    if cfg!(target_os = "macos") { "/System/Library/Frameworks/OpenCL.framework/OpenCL" } else { "libOpenCL.so.1" };

/// # Safety
/// It runs the library's initialisers.
pub unsafe fn load_library(name: &OsStr) -> Result<libloading::Library, libloading::Error> {
    // SAFETY: the caller's.
    unsafe { libloading::Library::new(name) }
}

/// The file from which a driver of this name has been loaded.
pub fn loaded_file(name: &OsStr) -> Option<PathBuf> {
    // SAFETY: with this flag nothing is loaded. Zeros are a valid `Dl_info`, and `dladdr` leaves a C string in it.
    unsafe {
        let library = libloading::os::unix::Library::open(Some(name), libc::RTLD_LAZY | libc::RTLD_NOLOAD).ok()?;
        let export = library.get::<*const libc::c_void>("clGetExtensionFunctionAddress").ok()?;
        let mut found: libc::Dl_info = std::mem::zeroed();
        (libc::dladdr(*export, &mut found) != 0)
            .then(|| OsStr::from_bytes(CStr::from_ptr(found.dli_fname).to_bytes()).into())
    }
}

/// The drivers that the loader would load; with none, the loader itself, which may be a driver.
pub fn driver_entries() -> Vec<DriverEntry> {
    let variable = |name| std::env::var_os(name).filter(|value| !value.is_empty());
    let folder = PathBuf::from(variable("OPENCL_VENDOR_PATH").unwrap_or("/etc/OpenCL/vendors".into()));
    let vendors = variable("OCL_ICD_VENDORS").map_or(folder.clone(), PathBuf::from);
    let is_icd = |path: &Path| path.extension().is_some_and(|end| end == "icd");
    let named = |origin: &str, library: &OsStr| DriverEntry {
        origin: origin.into(),
        library: Some(library.into()),
        ..DriverEntry::default()
    };
    let mut entries: Vec<_> = match fs::read_dir(&vendors) {
        _ if cfg!(target_os = "macos") => return vec![DriverEntry::default()],
        Ok(files) => files.flatten().map(|file| file.path()).filter(|path| is_icd(path)).map(icd_file).collect(),
        // Besides a folder, ocl-icd takes the name of one `.icd` file or of one library.
        Err(_) if is_icd(&vendors) => {
            vec![icd_file(Some(folder.join(&vendors)).filter(|path| path.exists()).unwrap_or(vendors))]
        }
        Err(_) if vendors.to_string_lossy().contains(".so") => vec![named("OCL_ICD_VENDORS", vendors.as_os_str())],
        Err(_) => Vec::new(),
    };
    entries.sort_by(|a, b| a.origin.cmp(&b.origin));
    for library in variable("OCL_ICD_FILENAMES").iter().flat_map(std::env::split_paths) {
        let library = library.as_os_str();
        if !library.is_empty() && entries.iter().all(|entry| entry.library.as_deref() != Some(library)) {
            entries.push(named("OCL_ICD_FILENAMES", library));
        }
    }
    if entries.iter().all(|entry| entry.fault.is_some()) {
        entries.push(DriverEntry::default());
    }
    entries
}

fn icd_file(path: PathBuf) -> DriverEntry {
    let library = fs::read(&path).map_err(|error| format!("it cannot be read: {error}")).and_then(|bytes| {
        let line = bytes.split(|&byte| byte == b'\n' || byte == 0).next().unwrap_or_default().trim_ascii();
        if line.is_empty() { Err("it names no library".into()) } else { Ok(OsStr::from_bytes(line).to_owned()) }
    });
    DriverEntry {
        origin: path.display().to_string(),
        fault: library.clone().err(),
        library: library.ok(),
        direct: false,
    }
}

/// Starts a worker in a process group of its own, which Ctrl-C does not reach and which can be killed whole.
pub fn spawn_worker(command: &mut Command, entry: &DriverEntry) -> io::Result<Child> {
    if let Some(library) = &entry.library {
        // ocl-icd takes a library in the first variable. Khronos' loader finds no folder there and reads the second.
        command.env("OCL_ICD_VENDORS", library).env("OCL_ICD_FILENAMES", library);
    }
    // SAFETY: no handler is installed. Whoever started clvet may have had this ignored, which discards exit statuses.
    unsafe { libc::signal(libc::SIGCHLD, libc::SIG_DFL) };
    // To sort platforms ocl-icd would list their devices, and a crash there would be pinned to the wrong call.
    command.env("OCL_ICD_PLATFORM_SORT", "none").process_group(0).spawn()
}

/// Kills a worker that has not been waited for, and whatever its driver started.
pub fn kill_worker(worker: &mut Child) {
    // SAFETY: the call takes no pointer.
    unsafe { libc::killpg(worker.id() as i32, libc::SIGKILL) };
}

/// Ends this worker at once, without the driver's exit handlers.
pub fn die() -> ! {
    // SAFETY: the calls take no pointer. Only a worker leads a group with its own id.
    unsafe {
        libc::killpg(libc::getpid(), libc::SIGKILL);
        libc::_exit(1)
    }
}

/// Gives a worker its standard input and output for itself. What is printed from then on goes to standard error.
pub fn take_standard_streams() -> io::Result<(File, File)> {
    unsafe extern "C" {
        #[cfg_attr(any(target_vendor = "apple", target_os = "freebsd"), link_name = "__stdoutp")]
        static stdout: *mut libc::FILE;
    }
    let (input, output) = (io::stdin().as_fd().try_clone_to_owned()?, io::stdout().as_fd().try_clone_to_owned()?);
    let null = File::open("/dev/null")?;
    // SAFETY: the descriptors and the stream are open, and the limit outlives the call.
    unsafe {
        if libc::dup2(null.as_raw_fd(), 0) < 0 || libc::dup2(2, 1) < 0 {
            return Err(io::Error::last_os_error());
        }
        // What is left in a buffer is lost in a crash, and a driver's last words matter most.
        libc::setvbuf(stdout, std::ptr::null_mut(), libc::_IONBF, 0);
        // A core file would hold the environment, unredacted.
        libc::setrlimit(libc::RLIMIT_CORE, &libc::rlimit { rlim_cur: 0, rlim_max: 0 });
        // Rust's handlers are for its own stack overflows, and swallow a signal that a driver raises.
        libc::signal(libc::SIGSEGV, libc::SIG_DFL);
        libc::signal(libc::SIGBUS, libc::SIG_DFL);
    }
    Ok((input.into(), output.into()))
}

pub fn describe_exit(status: ExitStatus) -> String {
    const NAMES: &[(i32, &str)] = &[
        (libc::SIGSEGV, "SIGSEGV"),
        (libc::SIGABRT, "SIGABRT"),
        (libc::SIGBUS, "SIGBUS"),
        (libc::SIGILL, "SIGILL"),
        (libc::SIGFPE, "SIGFPE"),
        (libc::SIGTRAP, "SIGTRAP"),
        (libc::SIGKILL, "SIGKILL"),
        (libc::SIGTERM, "SIGTERM"),
        (libc::SIGSYS, "SIGSYS"),
        (libc::SIGXCPU, "SIGXCPU"),
    ];
    let Some(signal) = status.signal() else { return format!("exit status {}", status.code().unwrap_or_default()) };
    match NAMES.iter().find(|(known, _)| *known == signal) {
        Some((_, name)) => format!("{name} (signal {signal})"),
        None => format!("signal {signal}"),
    }
}

/// The system's name and release, without the machine's name.
pub fn system() -> String {
    // SAFETY: zeros are a valid `utsname`, and `uname` leaves a C string in each field.
    unsafe {
        let mut names: libc::utsname = std::mem::zeroed();
        libc::uname(&mut names);
        [&names.sysname, &names.release].map(|field| CStr::from_ptr(field.as_ptr()).to_string_lossy()).join(" ")
    }
}

/// Whether this user may read and write a device node. Opening it to find out could hang in a stuck driver.
pub fn may_use(node: &Path) -> bool {
    let node = std::ffi::CString::new(node.as_os_str().as_bytes()).unwrap_or_default();
    // SAFETY: the path is a C string.
    unsafe { libc::access(node.as_ptr(), libc::R_OK | libc::W_OK) == 0 }
}

/// A terminal here outlives what runs in it.
pub fn double_clicked() -> Option<super::Window> {
    None
}

/// Installs signal handlers, but leaves a hang-up ignored if it was, as under `nohup`.
pub fn keeping_nohup(install: impl FnOnce()) {
    // SAFETY: ignoring a signal runs no code of ours.
    let ignore = || unsafe { libc::signal(libc::SIGHUP, libc::SIG_IGN) };
    let was_ignored = ignore() == libc::SIG_IGN;
    install();
    if was_ignored {
        ignore();
    }
}
