//! How a worker starts and ends.

use std::collections::BTreeMap;
use std::fs::File;
use std::io;
use std::os::windows::io::{
    AsHandle, AsRawHandle, BorrowedHandle, FromRawHandle, HandleOrNull, IntoRawHandle, OwnedHandle,
};
use std::os::windows::process::CommandExt;
use std::process::{Child, Command, ExitStatus};
use std::ptr::null;
use std::sync::{Mutex, OnceLock};

use windows_sys::Win32::Foundation::{self, HANDLE_FLAG_INHERIT, HANDLE_FLAG_PROTECT_FROM_CLOSE, SetHandleInformation};
use windows_sys::Win32::System::Console::{STD_INPUT_HANDLE, STD_OUTPUT_HANDLE, SetStdHandle};
use windows_sys::Win32::System::Diagnostics::Debug::{
    EXCEPTION_POINTERS, SEM_FAILCRITICALERRORS, SEM_NOGPFAULTERRORBOX, SEM_NOOPENFILEERRORBOX, SetErrorMode,
    SetUnhandledExceptionFilter,
};
use windows_sys::Win32::System::JobObjects::{
    AssignProcessToJobObject, CreateJobObjectW, JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION,
    JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE, JOBOBJECT_EXTENDED_LIMIT_INFORMATION, JobObjectExtendedLimitInformation,
    SetInformationJobObject,
};
use windows_sys::Win32::System::Threading::{CREATE_NO_WINDOW, GetCurrentProcess, TerminateProcess};

use super::runtimes::redirect_shared_runtimes;
use crate::os::DriverEntry;

/// Each worker's job, by process id.
static JOBS: Mutex<BTreeMap<u32, OwnedHandle>> = Mutex::new(BTreeMap::new());

/// Starts a worker in a job, and in a hidden console of its own, which Ctrl-C does not reach.
pub fn spawn_worker(command: &mut Command, _entry: &DriverEntry) -> io::Result<Child> {
    // Workers inherit both: no dialog for a crash or a missing DLL, and a job that holds them from their first moment.
    static OWN_JOB: OnceLock<Option<OwnedHandle>> = OnceLock::new();
    // SAFETY: the calls take no pointer, and a process's handle to itself is always valid.
    OWN_JOB.get_or_init(|| unsafe {
        SetErrorMode(SEM_FAILCRITICALERRORS | SEM_NOGPFAULTERRORBOX | SEM_NOOPENFILEERRORBOX);
        job_for(BorrowedHandle::borrow_raw(GetCurrentProcess()))
    });
    let worker = command.creation_flags(CREATE_NO_WINDOW).spawn()?;
    // It loads no driver until it is asked to. Where a sandbox forbids jobs, it still ends when its channel closes.
    JOBS.lock().unwrap().extend(job_for(worker.as_handle()).map(|job| (worker.id(), job)));
    Ok(worker)
}

/// A job that kills all that is in it when its handle is closed, as it is when clvet ends.
fn job_for(process: BorrowedHandle) -> Option<OwnedHandle> {
    let mut limits = JOBOBJECT_EXTENDED_LIMIT_INFORMATION::default();
    limits.BasicLimitInformation.LimitFlags =
        JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION;
    let (data, size) = ((&raw const limits).cast(), size_of_val(&limits) as u32);
    // SAFETY: the new handle is ours alone, and the limits are passed with their size.
    unsafe {
        let job = OwnedHandle::try_from(HandleOrNull::from_raw_handle(CreateJobObjectW(null(), null()))).ok()?;
        let joined = SetInformationJobObject(job.as_raw_handle(), JobObjectExtendedLimitInformation, data, size) != 0
            && AssignProcessToJobObject(job.as_raw_handle(), process.as_raw_handle()) != 0;
        joined.then_some(job)
    }
}

/// Kills a worker, and whatever its driver started.
pub fn kill_worker(worker: &mut Child) {
    _ = worker.kill();
    JOBS.lock().unwrap().remove(&worker.id());
}

/// Ends this worker at once, without the driver's exit handlers.
pub fn die() -> ! {
    terminate(1)
}

fn terminate(status: u32) -> ! {
    // SAFETY: the calls take no pointer.
    unsafe { TerminateProcess(GetCurrentProcess(), status) };
    std::process::abort()
}

/// A debugger that is set to attach to crashes, as Wine's is, would make one look like a hang.
unsafe extern "system" fn end_with_the_exception(exception: *const EXCEPTION_POINTERS) -> i32 {
    // SAFETY: Windows passes the exception's record.
    terminate(unsafe { (*(*exception).ExceptionRecord).ExceptionCode } as u32)
}

/// Gives a worker its standard input and output for itself. What is printed from then on goes to standard error.
pub fn take_standard_streams() -> io::Result<(File, File)> {
    let (input, output) = (io::stdin().as_raw_handle(), io::stdout().as_raw_handle());
    let null = File::open("NUL")?.into_raw_handle();
    for (stream, ours, theirs) in
        [(STD_INPUT_HANDLE, input, null), (STD_OUTPUT_HANDLE, output, io::stderr().as_raw_handle())]
    {
        // Each C runtime tries to close our handle as it is redirected.
        let (mask, flags) = (HANDLE_FLAG_INHERIT | HANDLE_FLAG_PROTECT_FROM_CLOSE, HANDLE_FLAG_PROTECT_FROM_CLOSE);
        // SAFETY: the calls only take handles.
        if unsafe { SetHandleInformation(ours, mask, flags) == 0 || SetStdHandle(stream, theirs) == 0 } {
            return Err(io::Error::last_os_error());
        }
    }
    redirect_shared_runtimes().map_err(io::Error::other)?;
    // SAFETY: the filter has the right signature. The handles are open, and nothing else refers to them any more.
    unsafe {
        SetUnhandledExceptionFilter(Some(end_with_the_exception));
        Ok((File::from_raw_handle(input), File::from_raw_handle(output)))
    }
}

pub fn describe_exit(status: ExitStatus) -> String {
    macro_rules! named {
        ($($name:ident),*) => { &[$((Foundation::$name, stringify!($name))),*] };
    }
    const NAMES: &[(i32, &str)] = named![
        STATUS_ACCESS_VIOLATION,
        STATUS_ASSERTION_FAILURE,
        STATUS_BREAKPOINT,
        STATUS_CONTROL_C_EXIT,
        STATUS_DATATYPE_MISALIGNMENT,
        STATUS_DLL_INIT_FAILED,
        STATUS_DLL_NOT_FOUND,
        STATUS_ENTRYPOINT_NOT_FOUND,
        STATUS_FAIL_FAST_EXCEPTION,
        STATUS_FATAL_APP_EXIT,
        STATUS_HEAP_CORRUPTION,
        STATUS_ILLEGAL_INSTRUCTION,
        STATUS_INTEGER_DIVIDE_BY_ZERO,
        STATUS_INTEGER_OVERFLOW,
        STATUS_INVALID_CRUNTIME_PARAMETER,
        STATUS_INVALID_HANDLE,
        STATUS_INVALID_IMAGE_FORMAT,
        STATUS_IN_PAGE_ERROR,
        STATUS_NO_MEMORY,
        STATUS_PRIVILEGED_INSTRUCTION,
        STATUS_STACK_BUFFER_OVERRUN,
        STATUS_STACK_OVERFLOW
    ];
    const CPP_EXCEPTION: (i32, &str) = (0xE06D_7363_u32 as i32, "an uncaught C++ exception");
    let code = status.code().unwrap_or_default();
    match NAMES.iter().chain([&CPP_EXCEPTION]).find(|(known, _)| *known == code) {
        Some((_, name)) => format!("{name} ({code:#010X})"),
        None if code < 0 => format!("exit status {code:#010X}"),
        None => format!("exit status {code}"),
    }
}
