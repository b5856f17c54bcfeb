//! What must come out of a launch, and whether it did. Nothing here needs a driver.

mod compare;
mod findings;
mod hits;
mod sample;
mod workload;

pub use compare::Batch;
pub use findings::{Findings, Reorder};
pub use hits::{HitList, Window};
pub use sample::Sample;
pub use workload::{Workload, reference_seconds};
