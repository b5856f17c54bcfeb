//! Manifests and the files that they name, read and checked. What leaves this module can be run as it is.

mod buffers;
mod defines;
mod directives;
mod document;
pub mod files;
mod load;
mod paths;
mod rsp;
pub mod schema;
mod search;
mod source;
mod stages;
#[cfg(test)]
mod tests;
mod vectors;

use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result};

pub use buffers::{Buffer, Layout, Swap};
pub use defines::DefineSet;
pub use document::{Document, unknown};
pub use load::Catalogue;
pub use schema::{Mode, NonceFrom, Value};
pub use search::{HEADER_BYTES, Hits, NONCE_AT, Nonce, Scan, Search};
pub use source::Source;
pub use stages::{Arg, Shape, Stage};
pub use vectors::{Sweep, Vector};

/// A buffer's place in [`Manifest::buffers`].
pub type BufferId = usize;

pub struct Manifest {
    pub name: String,
    /// `None` for one that is embedded.
    pub path: Option<PathBuf>,
    pub description: String,
    /// A hash of the manifest and all that it names.
    pub fingerprint: String,
    pub buffers: Vec<Buffer>,
    pub stages: Vec<Stage>,
    pub sets: Vec<Arc<DefineSet>>,
    pub vectors: Vec<Vector>,
    pub scans: Vec<Scan>,
    /// Records of vector files that do not fit the kernel.
    pub left_out: u64,
    /// Whether one file's records stand in for the manifest's own vectors, sweep and short search.
    pub file_only: bool,
    pub sweep: Option<Sweep>,
    pub nonce: Option<Nonce>,
    pub search: Option<Search>,
}

impl Manifest {
    /// Whether this is one of ours, unchanged since it passed on every driver that we test on. Only then can a failure
    /// be laid at the driver's door.
    pub fn is_proven(&self) -> bool {
        include_str!("../../manifests/proven.txt").lines().any(|line| line.ends_with(&self.fingerprint))
    }

    /// A define set with some values changed or added, if the stages can still be launched with it.
    pub fn override_defines(&self, set: &DefineSet, defines: &[(String, schema::Define)]) -> Result<DefineSet> {
        defines.iter().try_for_each(|(name, value)| defines::check(name, value))?;
        let mut set = set.clone();
        set.defines.extend(defines.iter().cloned());
        let valid = self.stages.iter().try_for_each(|stage| stage.shape(&set).map(drop));
        valid.map(|()| set).with_context(|| format!("these defines do not suit `{}`", self.name))
    }

    /// The stages of one kind of pass, each with its place in `stages`.
    pub fn stages_for(&self, mode: Mode) -> impl Iterator<Item = (usize, &Stage)> {
        self.stages.iter().enumerate().filter(move |(_, stage)| stage.runs_in(mode))
    }
}

/// `OpenCL 3.0 CUDA` and `1.2` alike give their first two numbers.
pub fn parse_version(text: &str) -> Option<(u32, u32)> {
    let (major, rest) = text.trim_start_matches(|c: char| !c.is_ascii_digit()).split_once('.')?;
    Some((major.parse().ok()?, rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
}
