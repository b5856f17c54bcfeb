//! Whose fault a failure is. Each source of evidence adds to an [`Inquiry`], and the first cause that holds wins.

mod advice;
mod excerpt;
mod experiments;
mod peers;
mod reading;
mod signatures;

pub use excerpt::Excerpt;
pub use experiments::Laboratory;
pub use peers::Peers;
pub use signatures::recognise;

use crate::redact::Text;
use crate::report::{Cause, Diagnosis};

#[derive(Clone, Default)]
pub struct Inquiry {
    cause: Cause,
    evidence: Vec<String>,
    /// What helped others with the same words or code.
    remedy: Option<&'static str>,
    /// Whether the test is known to pass on sound drivers.
    proven: bool,
}

impl Inquiry {
    fn note(&mut self, evidence: impl Into<String>) {
        self.evidence.push(evidence.into());
    }

    fn establish(&mut self, cause: Cause, evidence: impl Into<String>) {
        self.cause = self.cause.min(cause);
        self.note(evidence);
    }

    fn is_settled(&self) -> bool {
        self.cause != Cause::Unknown
    }

    pub fn diagnosis(&self) -> Diagnosis {
        let advice = [self.remedy, Some(advice::advice(self.cause, self.proven))];
        Diagnosis {
            cause: self.cause,
            evidence: self.evidence.iter().map(Text::new).collect(),
            advice: Text::new(advice.into_iter().flatten().collect::<Vec<_>>().join(" ")),
        }
    }
}
