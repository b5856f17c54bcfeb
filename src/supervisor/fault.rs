//! How a request to a worker can fail.

use std::fmt;
use std::time::Duration;

use crate::redact::Text;
use crate::report::{Problem, Severity};
use crate::worker::protocol::{Call, Cause, Error};

#[derive(Clone)]
pub struct Fault {
    /// `None` if the worker had made none yet.
    pub call: Option<Call>,
    pub kind: FaultKind,
    /// The driver's last line of output, if it died.
    pub last_words: String,
}

#[derive(Clone)]
pub enum FaultKind {
    Error(Box<Error>),
    /// How the worker ended.
    Crash(String),
    Timeout(Duration),
}

impl From<Error> for Fault {
    fn from(error: Error) -> Self {
        Self { call: Some(error.call.clone()), kind: FaultKind::Error(error.into()), last_words: String::new() }
    }
}

impl Fault {
    pub fn cause(&self) -> Option<&Cause> {
        if let FaultKind::Error(error) = &self.kind { Some(&error.cause) } else { None }
    }

    pub fn function(&self) -> Option<&str> {
        self.call.as_ref().map(|call| call.function.as_str())
    }

    /// Whether a new worker that leaves the call out can do the same work.
    pub fn can_be_avoided(&self) -> bool {
        self.cause().is_none() && self.call.as_ref().is_some_and(Call::is_optional)
    }

    /// This fault as a problem of `subject`, such as a driver.
    pub fn problem(&self, subject: &str, severity: Severity) -> Problem {
        let (call, message) = (self.function().map(Text::new), Text::new(format!("{subject}: {self}")));
        Problem { call, message, severity, ..Problem::default() }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let call = self.call.as_ref().map_or("its start".into(), Call::to_string);
        match &self.kind {
            FaultKind::Error(error) => write!(f, "{error}"),
            FaultKind::Crash(how) => write!(f, "the worker died in {call}: {how}"),
            FaultKind::Timeout(limit) => write!(f, "the worker hung in {call} for {} s", limit.as_secs_f64()),
        }?;
        if self.last_words.is_empty() { Ok(()) } else { write!(f, "; last output: {}", self.last_words) }
    }
}
