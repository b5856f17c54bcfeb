//! One driver, and what its workers have learnt about it.

use std::sync::Mutex;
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
    /// Optional calls that have killed a worker, and whether by hanging.
    fatal: Mutex<Vec<(Call, bool)>>,
}

impl Driver {
    pub fn new(entry: DriverEntry, timeout: Option<Duration>) -> Self {
        Self { entry, timeout, fatal: Mutex::default() }
    }

    pub fn name(&self) -> String {
        match &self.entry.library {
            Some(library) => format!("{} ({})", self.entry.origin, library.display()),
            None if self.entry.origin.is_empty() => crate::os::LOADER.into(),
            None => self.entry.origin.clone(),
        }
    }

    pub fn avoid(&self, fault: &Fault) {
        let hung = matches!(fault.kind, FaultKind::Timeout(_));
        self.fatal.lock().unwrap().extend(fault.call.clone().map(|call| (call, hung)));
    }

    pub fn avoided(&self) -> Vec<Call> {
        let fatal = self.fatal.lock().unwrap();
        let hangs = |function: &str| fatal.iter().filter(|(call, hung)| *hung && call.function == function).count();
        let widen =
            |call: &Call| if hangs(&call.function) < MOST_HANGS { call.clone() } else { Call::new(&call.function) };
        fatal.iter().map(|(call, _)| widen(call)).collect()
    }
}
