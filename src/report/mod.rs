//! The report, and every form that it takes.

pub mod archive;
mod console;
mod model;
mod recorder;
pub mod text;

pub use console::{Console, complain, say, say_json};
pub use model::*;
pub use recorder::Recorder;
