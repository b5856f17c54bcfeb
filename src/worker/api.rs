//! The one way into a driver. Each call is announced to the parent, then looked up by name.
//!
//! `ocl` gives the types, constants and signatures. Its safe layer is not used: it panics on codes that it does not
//! know, and loses text that is not UTF-8.

use std::error::Error as _;
use std::ffi::{CStr, OsStr, OsString, c_char, c_void};
use std::mem::ManuallyDrop;
use std::ptr::null_mut;
use std::sync::OnceLock;

use libloading::Library;

use super::channel;
use super::protocol::{Call, Cause, Error};
use crate::os;

pub type Result<T> = std::result::Result<T, Error>;

/// Where each call that we make is in the dispatch table of `cl_khr_icd`.
const SLOTS: &[(&str, usize)] = &[
    ("clGetPlatformInfo", 1),
    ("clGetDeviceIDs", 2),
    ("clGetDeviceInfo", 3),
    ("clCreateContext", 4),
    ("clReleaseContext", 7),
    ("clCreateCommandQueue", 9),
    ("clReleaseCommandQueue", 11),
    ("clCreateBuffer", 14),
    ("clReleaseMemObject", 18),
    ("clCreateProgramWithSource", 26),
    ("clReleaseProgram", 29),
    ("clBuildProgram", 30),
    ("clGetProgramBuildInfo", 33),
    ("clCreateKernel", 34),
    ("clReleaseKernel", 37),
    ("clSetKernelArg", 38),
    ("clGetKernelInfo", 39),
    ("clGetKernelWorkGroupInfo", 40),
    ("clReleaseEvent", 44),
    ("clGetEventProfilingInfo", 45),
    ("clFinish", 47),
    ("clEnqueueReadBuffer", 48),
    ("clEnqueueWriteBuffer", 49),
    ("clEnqueueCopyBuffer", 50),
    ("clEnqueueNDRangeKernel", 59),
    ("clGetKernelArgInfo", 101),
];

/// A driver to load without the loader.
pub static DIRECT: OnceLock<OsString> = OnceLock::new();

/// Calls an OpenCL function and gives what it returns. A first argument `[query]` names what it asks for.
macro_rules! call {
    ($([$query:expr])? $function:ident($first:expr $(, $arg:expr)*)) => {{
        let first = $first;
        let query = None$(.or(Some(String::from($query))))?;
        let call = $crate::worker::protocol::Call { function: stringify!($function).into(), query };
        $crate::worker::api::enter(&call, first as usize).map(|address| {
            // The dead branch takes the signature from the bindings without linking to the symbol.
            let function: unsafe extern "system" fn(_ $(, $crate::worker::api::call!(@blank $arg))*) -> _ = if false {
                ocl::ffi::$function
            } else {
                #[allow(clippy::missing_transmute_annotations)]
                std::mem::transmute(address)
            };
            (function(first $(, $arg)*), call)
        })
    }};
    (@blank $arg:expr) => { _ };
}

/// Calls a function that returns a status.
macro_rules! status {
    ($($call:tt)*) => {
        $crate::worker::api::call!($($call)*).and_then(|(code, call)| $crate::worker::api::check(call, code))
    };
}

/// Calls a function that returns a handle and has its status as a last argument.
macro_rules! create {
    ($function:ident($($arg:expr),*)) => {{
        let mut code = 0;
        $crate::worker::api::call!($function($($arg),*, &mut code))
            .and_then(|(handle, call)| $crate::worker::api::check_handle(call, code, handle))
    }};
}

/// Asks an information function, first for the size and then for the bytes.
macro_rules! info {
    ($name:expr, $function:ident($($arg:expr),*)) => {
        $crate::worker::api::sized(|size, value, size_out| {
            $crate::worker::api::status!([$name] $function($($arg),*, size, value, size_out))
        })
    };
}

pub(super) use {call, create, info, status};

pub fn check(call: Call, code: i32) -> Result<()> {
    if code == 0 { Ok(()) } else { Err(Error { call, cause: Cause::Code(code) }) }
}

pub fn check_handle(call: Call, code: i32, handle: *mut c_void) -> Result<*mut c_void> {
    if code == 0 && handle.is_null() {
        return Err(Error { call, cause: Cause::Other("returned no object and no error".into()) });
    }
    check(call, code).map(|()| handle)
}

pub fn sized(mut ask: impl FnMut(usize, *mut c_void, *mut usize) -> Result<()>) -> Result<Vec<u8>> {
    let mut size = 0;
    ask(0, null_mut(), &mut size)?;
    // Given less room than it asked for, a driver refuses; so an absurd size costs this one value.
    let mut bytes = vec![0u8; size.min(1 << 28)];
    if !bytes.is_empty() {
        ask(bytes.len(), bytes.as_mut_ptr().cast(), null_mut())?;
    }
    Ok(bytes)
}

/// An answer of any integer type.
pub fn number(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

/// An answer that is a list of `size_t`.
pub fn sizes(bytes: &[u8]) -> Vec<usize> {
    bytes.chunks(size_of::<usize>()).map(|size| number(size) as usize).collect()
}

pub fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).trim_matches(|c: char| c == '\0' || c.is_whitespace()).replace('\0', " ")
}

/// Announces a call and finds its address.
///
/// # Safety
/// `first` is the call's first argument: a live handle, or for `clCreateContext` properties that begin with the
/// platform.
pub unsafe fn enter(call: &Call, first: usize) -> Result<*const c_void> {
    let fail = |cause| Error { call: call.clone(), cause };
    if !channel::announce(call) {
        return Err(fail(Cause::Avoided));
    }
    static LIBRARY: OnceLock<std::result::Result<Library, Cause>> = OnceLock::new();
    let library = LIBRARY.get_or_init(|| match DIRECT.get() {
        Some(driver) => load(driver).map_err(Cause::BadLibrary),
        None => load(os::LOADER.as_ref()).map_err(Cause::NoLoader),
    });
    let library = library.as_ref().map_err(|cause| fail(cause.clone()))?;
    let name = call.function.as_str();
    // SAFETY: the library is never unloaded, and `cl_khr_icd` starts every object with a pointer to its dispatch table.
    let address = unsafe {
        match (DIRECT.get(), SLOTS.iter().find(|(known, _)| *known == name)) {
            (None, _) => library.get::<*const c_void>(name).map_or(std::ptr::null(), |symbol| *symbol),
            (Some(_), None) => platform_lister(library).map_err(|why| fail(Cause::BadLibrary(why)))?,
            (Some(_), Some(&(_, slot))) => {
                let handle = if name == "clCreateContext" { *(first as *const usize).add(1) } else { first };
                *(*(handle as *const *const *const c_void)).add(slot)
            }
        }
    };
    if address.is_null() { Err(fail(Cause::Other("is missing from the library".into()))) } else { Ok(address) }
}

fn load(name: &OsStr) -> std::result::Result<Library, String> {
    // SAFETY: a library's initialisers can do anything, which is why this is a worker.
    unsafe { os::load_library(name) }.map_err(|error| match error.source() {
        Some(source) if source.to_string().contains(&*name.to_string_lossy()) => source.to_string(),
        source => format!("{}: {}", name.display(), source.unwrap_or(&error)),
    })
}

fn platform_lister(driver: &Library) -> std::result::Result<*const c_void, String> {
    const NAME: &CStr = c"clIcdGetPlatformIDsKHR";
    type LookUp = unsafe extern "system" fn(*const c_char) -> *const c_void;
    // SAFETY: `cl_khr_icd` gives this export this signature.
    let address =
        unsafe { driver.get::<LookUp>("clGetExtensionFunctionAddress").map(|look_up| look_up(NAME.as_ptr())) };
    address.ok().filter(|address| !address.is_null()).ok_or_else(|| format!("it has no {}", NAME.to_string_lossy()))
}

/// A loader passes over a driver in silence. This asks the driver why, and is `Ok` if it just has no platform.
pub fn examine(driver: &OsStr) -> std::result::Result<(), Cause> {
    type Lister = unsafe extern "system" fn(u32, *mut c_void, *mut u32) -> i32;
    let lister = load(driver).and_then(|library| platform_lister(&ManuallyDrop::new(library)));
    let (lister, mut count) = (lister.map_err(Cause::BadLibrary)?, 0);
    // SAFETY: `cl_khr_icd` gives the function this signature, and the library is never unloaded.
    match unsafe { std::mem::transmute::<*const c_void, Lister>(lister)(0, null_mut(), &mut count) } {
        0 if count > 0 => Err(Cause::BadLibrary("the loader does not accept its platform".into())),
        0 | ocl::ffi::CL_PLATFORM_NOT_FOUND_KHR => Ok(()),
        code => Err(Cause::Code(code)),
    }
}

/// The file behind a driver's name, which may be a link or be found on the search path.
pub fn file_of(driver: &OsStr) -> Option<OsString> {
    // Windows lists its drivers by their paths.
    #[cfg(unix)]
    let driver = os::loaded_file(driver)?;
    std::fs::canonicalize(driver).ok().map(Into::into)
}
