//! clvet checks hashing kernels on every OpenCL device. `docs/architecture.md` shows how these modules fit together.

mod check;
pub mod cli;
mod diagnose;
mod execute;
mod exit;
mod manifest;
mod os;
mod plan;
pub mod redact;
pub mod reference;
pub mod report;
mod run;
mod supervisor;
mod worker;
