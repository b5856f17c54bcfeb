//! A worker's end of its channel. It is global because drivers call back from threads of their own.

use std::fs::File;
use std::io::{self, BufReader, Write};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Mutex, OnceLock};

use super::protocol::{self, Call, Cause, Error, Event, Request};
use crate::os;

static EVENTS: OnceLock<Mutex<File>> = OnceLock::new();
static AVOIDED: Mutex<Vec<Call>> = Mutex::new(Vec::new());
/// In this request.
static CALLBACKS: AtomicU64 = AtomicU64::new(0);
const MOST_CALLBACKS: u64 = 16;

/// Takes over standard input and output, before any driver can touch them.
pub fn open() -> io::Result<Receiver<Request>> {
    let (requests, mut events) = os::take_standard_streams()?;
    events.write_all(protocol::GREETING)?;
    EVENTS.get_or_init(|| Mutex::new(events));
    let (sender, receiver) = mpsc::channel();
    // This thread is never inside the driver, so it sees the parent go even while a call hangs.
    std::thread::spawn(move || {
        let mut requests = BufReader::new(requests);
        while protocol::receive(&mut requests).is_ok_and(|request| sender.send(request).is_ok()) {}
        os::die();
    });
    Ok(receiver)
}

pub fn send(event: &Event) {
    let mut events = EVENTS.get().expect("the channel is open").lock().unwrap();
    if protocol::send(&mut *events, event).is_err() {
        os::die();
    }
}

/// Passes on what the context's callback said. A driver that says it without end must not drown the channel.
pub fn callback(text: impl FnOnce() -> String) {
    match CALLBACKS.fetch_add(1, Ordering::Relaxed) {
        ..MOST_CALLBACKS => send(&Event::Note(format!("context callback: {}", text()))),
        MOST_CALLBACKS => send(&Event::Note("[further context callbacks left out]".into())),
        _ => {}
    }
}

pub fn allow_callbacks() {
    CALLBACKS.store(0, Ordering::Relaxed);
}

pub fn avoid(calls: Vec<Call>) {
    *AVOIDED.lock().unwrap() = calls;
}

/// Tells the parent of a call, unless it is one to leave out.
pub fn announce(call: &Call) -> bool {
    let covers = |avoided: &Call| avoided.function == call.function && (avoided.query.is_none() || avoided == call);
    let allowed = !AVOIDED.lock().unwrap().iter().any(covers);
    if allowed {
        send(&Event::Entering(call.clone()));
    }
    allowed
}

/// The result of a call that the work can do without. The parent hears of its failure.
pub fn optional<T>(result: Result<T, Error>) -> Option<T> {
    let report = |error: Error| {
        if !matches!(error.cause, Cause::Avoided) {
            send(&Event::Trouble(error.call.clone(), error.to_string()));
        }
    };
    result.map_err(report).ok()
}
