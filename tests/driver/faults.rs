//! What the mock can do wrong.

use std::ffi::{CString, c_char};
use std::io::Write;
use std::sync::Mutex;
use std::thread;
use std::time::Duration;

use crate::rules::{Situation, bytes, number};
use crate::table::Call;
use crate::{Args, put};

type Callback = unsafe extern "system" fn(*const c_char, usize, usize, usize);

/// The last context's callback, and its user's data.
pub static CALLBACK: Mutex<(Option<Callback>, usize)> = Mutex::new((None, 0));

const CL_INVALID_VALUE: i32 = -30;

pub enum Fault {
    Crash,
    Abort,
    Exit,
    Hang,
    Return(i32),
    Answer(Vec<u8>),
    Flip,
    Sleep(u64),
    Print(Vec<u8>),
    Puts(CString),
    Callback(Vec<u8>),
    Junk(u64),
    Flood(fn()),
    #[cfg(unix)]
    Fork,
}

impl Fault {
    pub fn parse(text: &str) -> Self {
        match text.split_once(' ').unwrap_or((text, "")) {
            ("crash", "") => Self::Crash,
            ("abort", "") => Self::Abort,
            ("exit", "") => Self::Exit,
            ("hang", "") => Self::Hang,
            ("return", code) => Self::Return(number(code) as i32),
            ("answer", text) => Self::Answer([bytes(text), vec![0]].concat()),
            ("flip", "") => Self::Flip,
            ("sleep", microseconds) => Self::Sleep(number(microseconds)),
            ("print", text) => Self::Print([bytes(text), vec![b'\n']].concat()),
            ("puts", text) => Self::Puts(CString::new(bytes(text)).unwrap()),
            ("callback", text) => Self::Callback(bytes(text)),
            ("junk", megabytes) => Self::Junk(number(megabytes)),
            ("flood", "print") => Self::Flood(junk),
            ("flood", "callback") => Self::Flood(|| call_back(&b"the same complaint again ".repeat(40))),
            #[cfg(unix)]
            ("fork", "") => Self::Fork,
            _ => panic!("mock: there is no fault `{text}`"),
        }
    }

    /// Gives the call's status if the call is to go no further.
    ///
    /// # Safety
    /// `args` are valid for the call.
    pub unsafe fn before(&self, situation: &Situation, args: &Args) -> Option<i32> {
        match self {
            // SAFETY: none, on purpose.
            Self::Crash => unsafe { std::ptr::dangling_mut::<u64>().write_volatile(0) },
            Self::Abort => std::process::abort(),
            // SAFETY: the call takes no pointer.
            Self::Exit => unsafe { libc::exit(0) },
            Self::Hang => hang(),
            Self::Return(code) => return Some(*code),
            Self::Answer(answer) => {
                let [size, room, size_out] = [1, 2, 3].map(|n| args[situation.query.expect("it is a query") + n]);
                if room != 0 && size < answer.len() {
                    return Some(CL_INVALID_VALUE);
                }
                // SAFETY: the caller's, and the room is large enough.
                unsafe {
                    answer.iter().zip(room..).filter(|_| room != 0).for_each(|(&byte, place)| put(place, byte));
                    put(size_out, answer.len());
                }
                return Some(0);
            }
            Self::Flip => {}
            Self::Sleep(each) => {
                let size = if situation.query.is_some() { 1 } else { situation.size.max(1) };
                thread::sleep(Duration::from_micros(each * size));
            }
            Self::Print(line) => _ = std::io::stderr().write_all(line),
            // SAFETY: it is a C string.
            Self::Puts(line) => _ = unsafe { libc::puts(line.as_ptr()) },
            Self::Callback(text) => call_back(text),
            Self::Junk(megabytes) => (0..megabytes * 16).for_each(|_| junk()),
            &Self::Flood(say) => {
                _ = thread::spawn(move || {
                    loop {
                        say()
                    }
                })
            }
            #[cfg(unix)]
            Self::Fork => {
                // SAFETY: the child only sleeps.
                if unsafe { libc::fork() } == 0 {
                    hang();
                }
            }
        }
        None
    }

    /// # Safety
    /// `args` are valid for the call.
    pub unsafe fn after(&self, call: &Call, args: &Args) {
        if matches!(self, Self::Flip) {
            assert_eq!(call.name, "clEnqueueReadBuffer");
            // SAFETY: the read has blocked, and filled at least this byte.
            unsafe { *(args[5] as *mut u8) ^= 1 };
        }
    }
}

fn hang() {
    loop {
        thread::sleep(Duration::from_secs(60));
    }
}

/// 64 KiB of every byte there is, with escape codes.
fn junk() {
    let line: Vec<u8> = b"\x1b[31mjunk ".iter().copied().chain((0..=255).rev()).collect();
    _ = std::io::stdout().write_all(&line.repeat(256)[..1 << 16]);
}

fn call_back(text: &[u8]) {
    let (callback, data) = *CALLBACK.lock().unwrap();
    let text = CString::new(text).unwrap();
    // SAFETY: the callback is the one that was given for a context, and gets a C string.
    unsafe { callback.expect("a context has a callback")(text.as_ptr(), 0, 0, data) }
}
