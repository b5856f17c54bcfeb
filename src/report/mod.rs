//! The report, and every form that it takes.

pub mod archive;
mod console;
pub mod diff;
mod grid;
pub mod html;
pub mod junit;
mod model;
mod recorder;
pub mod stored;
pub mod survey;
pub mod text;

pub use console::{Console, complain, say, say_json};
pub use model::*;
pub use recorder::Recorder;
