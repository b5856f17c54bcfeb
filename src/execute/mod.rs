//! Runs one test on one device: builds its stages, fits and paces its launches, and has each one judged.

mod bench;
mod build;
mod fit;
mod launch;
mod oclgrind;
mod pace;
mod probe;
mod requirements;
mod scan;
mod trial;

pub use probe::make_ready;
pub use trial::{Case, Observed, Trial};

use crate::report::Status;
use crate::supervisor::{Fault, FaultKind};

/// Why a test ended early.
#[derive(Clone)]
pub enum Stop {
    /// The device lacks what the test needs.
    Skip(String),
    /// The manifest does not match its kernel.
    Mismatch(String),
    /// With the stage that was being built, if one was.
    Fault(Box<Fault>, Option<usize>),
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault.into(), None)
    }
}

impl Stop {
    pub fn fault(&self) -> Option<&Fault> {
        if let Self::Fault(fault, _) = self { Some(fault) } else { None }
    }

    pub fn status(&self) -> Status {
        match self {
            Self::Skip(_) => Status::Skip,
            Self::Mismatch(_) => Status::Error,
            Self::Fault(fault, _) => match fault.kind {
                FaultKind::Error(_) if fault.function() == Some("clBuildProgram") => Status::BuildError,
                FaultKind::Error(_) => Status::Error,
                FaultKind::Crash(_) => Status::Crash,
                FaultKind::Timeout(_) => Status::Timeout,
            },
        }
    }
}

impl std::fmt::Display for Stop {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Skip(why) | Self::Mismatch(why) => f.write_str(why),
            Self::Fault(fault, _) => fault.fmt(f),
        }
    }
}
