//! What clvet does when a driver is missing, odd or broken.

mod calls;
mod devices;
mod endings;
mod limits;
mod listing;
mod output;
mod privacy;
pub mod rig;
mod workers;
