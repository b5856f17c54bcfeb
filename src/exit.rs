//! The exit codes, on which people's scripts rely.

use crate::report::{Report, Severity, Verdict};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Exit {
    Pass = 0,
    Fail = 1,
    BadInput = 2,
    Untested = 3,
    /// Rust's own code for one.
    Panic = 101,
    Interrupted = 130,
}

impl Exit {
    pub fn of(report: &Report) -> Self {
        match report.verdict {
            Verdict::Pass => Self::Pass,
            Verdict::Fail => Self::Fail,
            Verdict::Untested if report.has(Severity::Input) => Self::BadInput,
            Verdict::Untested => Self::Untested,
            Verdict::Incomplete if report.has(Severity::Internal) => Self::Panic,
            Verdict::Incomplete => Self::Interrupted,
        }
    }
}
