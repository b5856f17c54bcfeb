//! One driver, and what its workers have learnt about it.

use std::path::PathBuf;
use std::sync::{Mutex, OnceLock};
use std::time::Duration;

use super::{Fault, FaultKind};
use crate::os::DriverEntry;
use crate::worker::protocol::Call;

/// After this many of its queries have hung, a function is left out altogether.
const MOST_HANGS: usize = 5;

pub struct Driver {
    pub entry: DriverEntry,
    /// The user's deadline for any one call.
    pub timeout: Option<Duration>,
    /// The file that the entry's library turned out to be.
    pub file: OnceLock<PathBuf>,
    deaths: Mutex<Vec<Death>>,
}

/// A worker's end in an optional call.
struct Death {
    call: Call,
    hung: bool,
    /// Whether the call is to blame, and not a kernel that had damaged the worker.
    certain: bool,
}

impl Driver {
    pub fn new(entry: DriverEntry, timeout: Option<Duration>) -> Self {
        Self { entry, timeout, file: OnceLock::new(), deaths: Mutex::default() }
    }

    pub fn name(&self) -> String {
        match &self.entry.library {
            Some(library) => format!("{} ({})", self.entry.origin, library.display()),
            None if self.entry.origin.is_empty() => crate::os::LOADER.into(),
            None => self.entry.origin.clone(),
        }
    }

    /// Has later workers leave out the call. A crash after a kernel has run must first happen again.
    pub fn blame(&self, fault: &Fault, after_kernel: bool) {
        let (mut deaths, hung) = (self.deaths.lock().unwrap(), matches!(fault.kind, FaultKind::Timeout(_)));
        let Some(call) = fault.call.clone() else { return };
        let certain = hung || !after_kernel || deaths.iter().any(|death| death.call == call);
        deaths.push(Death { call, hung, certain });
    }

    pub fn avoided(&self) -> Vec<Call> {
        let deaths = self.deaths.lock().unwrap();
        let hangs = |call: &Call| deaths.iter().filter(|d| d.hung && d.call.function == call.function).count();
        let widen = |call: &Call| if hangs(call) < MOST_HANGS { call.clone() } else { Call::new(&call.function) };
        deaths.iter().filter(|death| death.certain).map(|death| widen(&death.call)).collect()
    }
}
