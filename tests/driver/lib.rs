//! A driver that misbehaves on request: a real ICD, for 64-bit systems, in front of a working driver or loader.
//!
//! A copy named `bad.so` or `bad.dll` takes its rules from the variable `MOCK_BAD`, separated by `;` or newlines:
//!
//! ```text
//! backend = libpocl.so.2                         the driver or loader that does the work
//! state = /some/folder                           counts calls across processes, and has a `trace` of them
//! CL_DEVICE_TYPE = 4                             a property from `rules::PROPERTIES`; text may have \xNN
//! clFinish kernel:luffa512 nth:2 = return -5     a call from `table::CALLS`, or `load` or `exit`; filters; a fault
//! ```
//!
//! | Filter | Holds |
//! |---|---|
//! | `kernel:NAME` | From when a source with that kernel is given, or the kernel is used, until the next one |
//! | `options:TEXT` | If the last build's options have this text |
//! | `is:N`, `above:N` | Of the call's query, its size in bytes or its global size |
//! | `nth:N`, `from:N` | Of the calls that passed the filters before this one, counted from 1 |
//! | `!FILTER` | If the filter does not |
//!
//! | Fault | The driver |
//! |---|---|
//! | `crash`, `abort`, `exit`, `hang` | Touches a bad address; aborts; calls `exit(0)`; never returns |
//! | `return CODE` | Returns this and does nothing. With 0 it skips a launch, or makes no object |
//! | `answer TEXT` | Gives these bytes for a query |
//! | `flip` | Flips the first bit that `clEnqueueReadBuffer` reads |
//! | `sleep MICROSECONDS` | Takes this long for each byte or work item, or once if the call has no size |
//! | `print TEXT`, `puts TEXT`, `callback TEXT` | Says this on stderr; on C's `stdout`; to the context's callback |
//! | `junk MEGABYTES` | Prints so much on standard output, not all of it text |
//! | `flood print`, `flood callback` | Starts a thread that does so without end |
//! | `fork` | Starts a process that inherits everything and never ends; not on Windows |
//!
//! Every rule that matches is applied, in order.

mod backend;
mod faults;
mod rules;
#[allow(dead_code, reason = "the roles are for the tests")]
mod table;

use std::ffi::{CStr, c_char};
use std::sync::LazyLock;

use rules::{RULES, Situation};
use table::{CALLS, Call};

/// Every argument is an integer or a pointer, and on 64-bit systems the caller clears the stack. So this one signature
/// can stand for any call, as long as the arguments that the call lacks are not looked at.
type Function = unsafe extern "system" fn(usize, usize, usize, usize, usize, usize, usize, usize, usize) -> usize;
type Args = [usize; 9];

const _: () = assert!(size_of::<usize>() == 8);

/// The entry points, in the order of `CALLS`.
const ENTRIES: [Function; CALLS.len()] = {
    macro_rules! entries {
        ($($row:literal)*) => { [$({
            unsafe extern "system" fn entry(
                a: usize, b: usize, c: usize, d: usize, e: usize, f: usize, g: usize, h: usize, i: usize,
            ) -> usize {
                // SAFETY: the caller keeps to OpenCL's signature, which the table describes.
                unsafe { answer(&CALLS[$row], [a, b, c, d, e, f, g, h, i]) }
            }
            entry
        }),*] };
    }
    entries!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26)
};

static DISPATCH: LazyLock<[usize; 256]> = LazyLock::new(|| {
    extern "system" fn unknown() {
        eprintln!("mock: this call is not in the table");
        std::process::abort();
    }
    let mut dispatch = [unknown as *const () as usize; 256];
    CALLS.iter().zip(ENTRIES).for_each(|(call, entry)| dispatch[call.slot] = entry as usize);
    dispatch
});

/// # Safety
/// `args` are valid for the call.
unsafe fn answer(call: &Call, args: Args) -> usize {
    // SAFETY: the caller's.
    unsafe {
        let situation = Situation::of(call, &args);
        let faults = RULES.faults(&situation);
        if let Some(code) = faults.iter().find_map(|fault| fault.before(&situation, &args)) {
            let Some(status) = call.args.find('e') else { return code as usize };
            put(args[status], code);
            return 0;
        }
        let result = backend::forward(call, args);
        faults.iter().for_each(|fault| fault.after(call, &args));
        if call.args.contains('e') {
            situation.made(result);
        }
        result
    }
}

/// # Safety
/// `place` is null or has room for the value.
unsafe fn put<T>(place: usize, value: T) {
    if place != 0 {
        // SAFETY: the caller's.
        unsafe { (place as *mut T).write(value) }
    }
}

/// The one export, from which a loader finds the rest.
///
/// # Safety
/// `name` is a C string.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn clGetExtensionFunctionAddress(name: *const c_char) -> usize {
    // SAFETY: the caller's.
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"clIcdGetPlatformIDsKHR" => DISPATCH[0],
        b"clGetPlatformInfo" => DISPATCH[1],
        _ => 0,
    }
}

#[used]
#[cfg_attr(windows, unsafe(link_section = ".CRT$XCU"))]
#[cfg_attr(target_os = "macos", unsafe(link_section = "__DATA,__mod_init_func"))]
#[cfg_attr(all(unix, not(target_os = "macos")), unsafe(link_section = ".init_array"))]
static ON_LOAD: extern "C" fn() = on_load;

extern "C" fn on_load() {
    extern "C" fn on_exit() {
        moment("exit");
    }
    moment("load");
    // SAFETY: the handler lives as long as the library.
    unsafe { libc::atexit(on_exit) };
}

fn moment(name: &'static str) {
    let situation = Situation { name, ..Situation::default() };
    // SAFETY: there is no query, so no argument is looked at.
    RULES.faults(&situation).iter().for_each(|fault| _ = unsafe { fault.before(&situation, &Args::default()) });
}
