//! The driver or loader behind the mock. Each of its handles is wrapped in one that points to the mock's own table.

use std::collections::BTreeMap;
use std::ffi::c_char;
use std::sync::{LazyLock, Mutex};

use libloading::Library;

use crate::rules::RULES;
use crate::table::Call;
use crate::{Args, DISPATCH, Function, put};

/// Wrappers by what they wrap. They are never freed, so an address that the back end reuses gets the same one.
static WRAPPERS: Mutex<BTreeMap<usize, &[usize; 2]>> = Mutex::new(BTreeMap::new());

fn wrap(inner: usize) -> usize {
    if inner == 0 {
        return 0;
    }
    let new = || &*Box::leak(Box::new([DISPATCH.as_ptr() as usize, inner]));
    WRAPPERS.lock().unwrap().entry(inner).or_insert_with(new).as_ptr() as usize
}

/// Anything that is not a wrapper stays as it is.
fn unwrap(value: usize) -> usize {
    let wrappers = WRAPPERS.lock().unwrap();
    wrappers.values().find(|wrapper| wrapper.as_ptr() as usize == value).map_or(value, |wrapper| wrapper[1])
}

/// A driver's functions are in the table that its platform points to; a loader exports them.
fn function(call: &Call) -> Function {
    static BACKEND: LazyLock<(Library, Option<(usize, usize)>)> = LazyLock::new(|| {
        type LookUp = unsafe extern "system" fn(*const c_char) -> Option<Lister>;
        type Lister = unsafe extern "system" fn(u32, *mut *const usize, *mut u32) -> i32;
        // SAFETY: `cl_khr_icd` gives these signatures, and starts a platform with a pointer to its table.
        unsafe {
            let library = Library::new(RULES.backend.as_deref().expect("the rules name a backend")).unwrap();
            let look_up = library.get::<LookUp>("clGetExtensionFunctionAddress").ok();
            let driver = look_up.and_then(|look_up| look_up(c"clIcdGetPlatformIDsKHR".as_ptr())).map(|list| {
                let mut platform = std::ptr::null();
                assert_eq!(list(1, &mut platform, std::ptr::null_mut()), 0, "the backend has a platform");
                (list as usize, *platform)
            });
            (library, driver)
        }
    });
    // SAFETY: see `Function`. The library is never unloaded.
    unsafe {
        match *BACKEND {
            (_, Some((list, _))) if call.slot == 0 => std::mem::transmute::<usize, Function>(list),
            (_, Some((_, table))) => *(table as *const Function).add(call.slot),
            (ref loader, None) => *loader.get(call.name).unwrap(),
        }
    }
}

/// # Safety
/// `args` are valid for the call.
pub unsafe fn forward(call: &Call, mut args: Args) -> usize {
    let kinds = || call.args.bytes().enumerate();
    // SAFETY: the caller's. The lists outlive the call.
    unsafe {
        let word = |list: usize, index| (list as *const usize).add(index).read_unaligned();
        let (mut properties, mut list) = ([0; 3], [0]);
        for (index, kind) in kinds() {
            let arg = args[index];
            args[index] = match kind {
                b'h' => unwrap(arg),
                b'p' if arg != 0 => {
                    properties[..2].copy_from_slice(&[word(arg, 0), unwrap(word(arg, 1))]);
                    properties.as_ptr() as usize
                }
                b'l' | b'a' if arg != 0 && (kind == b'l' || args[index - 1] == size_of::<usize>()) => {
                    list[0] = unwrap(word(arg, 0));
                    list.as_ptr() as usize
                }
                _ => arg,
            };
        }
        let [a, b, c, d, e, f, g, h, i] = args;
        let result = function(call)(a, b, c, d, e, f, g, h, i);
        if call.args.contains('e') {
            return wrap(result);
        }
        for (index, kind) in kinds().filter(|&(index, _)| result as i32 == 0 && args[index] != 0) {
            let handles = match (kind, args.get(index + 1)) {
                (b'o', Some(0)) => args[index - 1] as u32,
                (b'o', Some(&count)) => (args[index - 1] as u32).min(*(count as *const u32)),
                (b'v', _) => 1,
                _ => 0,
            };
            (0..handles as usize).for_each(|n| put(args[index] + n * size_of::<usize>(), wrap(word(args[index], n))));
        }
        result
    }
}
