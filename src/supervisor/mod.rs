//! Keeps drivers at arm's length: finds them, runs each in workers of its own, and turns their deaths into data.

mod advice;
mod device;
mod discover;
mod driver;
mod fault;
mod log;
mod process;
mod session;

pub use device::Device;
pub use discover::discover;
pub use fault::{Fault, FaultKind};
pub use log::Log;
pub use process::stop_all;
pub use session::{Patience, Session};
