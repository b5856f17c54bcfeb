//! Reads this copy's rules, and finds those that a call sets off. A rule that makes no sense aborts the process.

use std::collections::BTreeMap;
use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{LazyLock, Mutex};

use crate::Args;
use crate::faults::{CALLBACK, Fault};
use crate::table::{CALLS, Call};

/// Those that a rule can set: the name, the query, and the size of each number, or 0 for text.
const PROPERTIES: &[(&str, u64, usize)] = &[
    ("CL_PLATFORM_NAME", 0x0902, 0),
    ("CL_PLATFORM_VERSION", 0x0901, 0),
    ("CL_DEVICE_TYPE", 0x1000, 8),
    ("CL_DEVICE_VENDOR_ID", 0x1001, 4),
    ("CL_DEVICE_MAX_COMPUTE_UNITS", 0x1002, 4),
    ("CL_DEVICE_MAX_WORK_GROUP_SIZE", 0x1004, 8),
    ("CL_DEVICE_MAX_WORK_ITEM_SIZES", 0x1005, 8),
    ("CL_DEVICE_MAX_MEM_ALLOC_SIZE", 0x1010, 8),
    ("CL_DEVICE_GLOBAL_MEM_SIZE", 0x101F, 8),
    ("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE", 0x1020, 8),
    ("CL_DEVICE_LOCAL_MEM_SIZE", 0x1023, 8),
    ("CL_DEVICE_COMPILER_AVAILABLE", 0x1028, 4),
    ("CL_DEVICE_NAME", 0x102B, 0),
    ("CL_DEVICE_VENDOR", 0x102C, 0),
    ("CL_DRIVER_VERSION", 0x102D, 0),
    ("CL_DEVICE_PROFILE", 0x102E, 0),
    ("CL_DEVICE_VERSION", 0x102F, 0),
    ("CL_DEVICE_EXTENSIONS", 0x1030, 0),
    ("CL_KERNEL_WORK_GROUP_SIZE", 0x11B0, 8),
];

pub static RULES: LazyLock<Rules> = LazyLock::new(|| {
    let name = own_path().file_stem().unwrap().to_string_lossy().to_uppercase();
    Rules::parse(&std::env::var(format!("MOCK_{name}")).unwrap_or_default())
});

#[derive(Default)]
pub struct Rules {
    pub backend: Option<String>,
    state: Option<PathBuf>,
    rules: Vec<Rule>,
}

struct Rule {
    call: String,
    filters: Vec<String>,
    fault: Fault,
    count: AtomicU64,
}

impl Rules {
    fn parse(text: &str) -> Self {
        let mut all = Self::default();
        for line in text.split([';', '\n']).filter(|line| !line.trim().is_empty()) {
            let (left, right) = line.split_once('=').unwrap_or_else(|| panic!("mock: `{line}` has no `=`"));
            let (mut words, right) = (left.split_whitespace().map(String::from), right.trim());
            let (name, mut filters) = (words.next().unwrap(), words.collect::<Vec<_>>());
            let (call, fault) = match (name.as_str(), PROPERTIES.iter().find(|(known, ..)| *known == name)) {
                ("backend", _) => {
                    all.backend = Some(right.into());
                    continue;
                }
                ("state", _) => {
                    all.state = Some(right.into());
                    continue;
                }
                (_, Some(&(_, query, width))) => {
                    filters.insert(0, format!("is:{query}"));
                    property(query, width, right)
                }
                (call, None) => {
                    let known = ["load", "exit"].contains(&call) || CALLS.iter().any(|known| known.name == call);
                    assert!(known, "mock: there is no call or property `{call}`");
                    (call, Fault::parse(right))
                }
            };
            all.rules.push(Rule { call: call.into(), filters, fault, count: AtomicU64::new(0) });
        }
        all
    }

    pub fn faults(&self, situation: &Situation) -> Vec<&Fault> {
        let Situation { name, size, subject, .. } = situation;
        let kernel = if subject.is_empty() || subject.contains('(') { "-" } else { subject };
        self.append("trace", &format!("{} {name} {kernel} {size}\n", std::process::id()));
        let rules = self.rules.iter().enumerate().filter(|(_, rule)| rule.call == *name);
        let holds = |&(index, rule): &(usize, &Rule)| {
            let own_count = || rule.count.fetch_add(1, Ordering::Relaxed) + 1;
            let count = || self.append(&format!("rule-{index}"), ".").unwrap_or_else(own_count);
            rule.filters.iter().all(|filter| situation.meets(filter, &count))
        };
        rules.filter(holds).map(|(_, rule)| &rule.fault).collect()
    }

    /// Adds to a file in the state folder, and gives the offset of the end of what was added.
    fn append(&self, name: &str, text: &str) -> Option<u64> {
        let mut file = File::options().create(true).append(true).open(self.state.as_ref()?.join(name)).ok()?;
        file.write_all(text.as_bytes()).and_then(|()| file.stream_position()).ok()
    }
}

fn property(query: u64, width: usize, value: &str) -> (&'static str, Fault) {
    let call = match query {
        ..0x1000 => "clGetPlatformInfo",
        0x1000..0x1080 => "clGetDeviceInfo",
        _ => "clGetKernelWorkGroupInfo",
    };
    let numbers = || value.split(' ').flat_map(|word| number(word).to_le_bytes().into_iter().take(width)).collect();
    (call, Fault::Answer(if width == 0 { [bytes(value), vec![0]].concat() } else { numbers() }))
}

/// Kernels' names, by handle.
static KERNELS: Mutex<BTreeMap<usize, String>> = Mutex::new(BTreeMap::new());

#[derive(Default)]
pub struct Situation {
    pub name: &'static str,
    /// Which argument is the query.
    pub query: Option<usize>,
    /// The query, the size in bytes, or the global size along the first axis.
    pub size: u64,
    /// The source or the kernel's name that came last.
    pub subject: String,
    pub options: String,
}

impl Situation {
    /// # Safety
    /// `args` are valid for the call.
    pub unsafe fn of(call: &Call, args: &Args) -> Self {
        static LAST: Mutex<(String, String)> = Mutex::new((String::new(), String::new()));
        let (mut last, mut size) = (LAST.lock().unwrap(), 0);
        for (index, (kind, &arg)) in call.args.bytes().zip(args).enumerate() {
            // SAFETY: the caller's. clvet ends a source with a NUL.
            unsafe {
                let text = |text: usize| CStr::from_ptr(text as *const c_char).to_string_lossy().into_owned();
                match kind {
                    b'q' => size = u64::from(arg as u32),
                    b'n' => size = arg as u64,
                    b'g' => size = *(arg as *const u64),
                    b's' => last.0 = text(*(arg as *const usize)),
                    b'k' => last.0 = text(arg),
                    b'b' if arg != 0 => last.1 = text(arg),
                    b'c' => *CALLBACK.lock().unwrap() = (*(&raw const args[index]).cast(), args[index + 1]),
                    b'h' => KERNELS.lock().unwrap().get(&arg).into_iter().for_each(|name| last.0.clone_from(name)),
                    _ => {}
                }
            }
        }
        let (subject, options) = last.clone();
        Self { name: call.name, query: call.args.find('q'), size, subject, options }
    }

    /// Hears of the object that the call made. Its handle may once have been a kernel's.
    pub fn made(self, handle: usize) {
        let mut kernels = KERNELS.lock().unwrap();
        _ = if self.name == "clCreateKernel" { kernels.insert(handle, self.subject) } else { kernels.remove(&handle) };
    }

    fn meets(&self, filter: &str, count: &dyn Fn() -> u64) -> bool {
        if let Some(opposite) = filter.strip_prefix('!') {
            return !self.meets(opposite, count);
        }
        match filter.split_once(':') {
            Some(("kernel", name)) => self.subject == name || self.subject.contains(&format!(" {name}(")),
            Some(("options", text)) => self.options.contains(text),
            Some(("is", value)) => self.size == number(value),
            Some(("above", value)) => self.size > number(value),
            Some(("nth", value)) => count() == number(value),
            Some(("from", value)) => count() >= number(value),
            _ => panic!("mock: there is no filter `{filter}`"),
        }
    }
}

pub fn number(text: &str) -> u64 {
    let number = text.strip_prefix("0x").map_or_else(|| text.parse(), |hex| i128::from_str_radix(hex, 16));
    number.unwrap_or_else(|_| panic!("mock: `{text}` is no number")) as u64
}

/// Text in which `\xNN` stands for a byte.
pub fn bytes(text: &str) -> Vec<u8> {
    let mut parts = text.split(r"\x");
    let first = parts.next().unwrap_or_default().bytes();
    let escaped = |part: &str| [&[u8::from_str_radix(&part[..2], 16).unwrap()], &part.as_bytes()[2..]].concat();
    first.chain(parts.flat_map(escaped)).collect()
}

#[cfg(unix)]
fn own_path() -> PathBuf {
    // SAFETY: zeros are a valid `Dl_info`, and for an address in a library `dladdr` leaves that library's name.
    unsafe {
        let mut found: libc::Dl_info = std::mem::zeroed();
        libc::dladdr(own_path as *const _, &mut found);
        CStr::from_ptr(found.dli_fname).to_string_lossy().into_owned().into()
    }
}

#[cfg(windows)]
fn own_path() -> PathBuf {
    unsafe extern "system" {
        /// The linker's name for the start of this module, which is also its handle.
        static __ImageBase: u8;
        fn GetModuleFileNameW(module: *const u8, name: *mut u16, room: u32) -> u32;
    }
    let mut name = [0; 4096];
    // SAFETY: the room is as large as the call is told.
    let length = unsafe { GetModuleFileNameW(&raw const __ImageBase, name.as_mut_ptr(), name.len() as u32) };
    String::from_utf16_lossy(&name[..length as usize]).into()
}
