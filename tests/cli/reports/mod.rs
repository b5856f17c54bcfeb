//! The command line, the files that a run writes, and what can be done with zips.

mod baseline;
mod console;
mod diff;
mod junit;
mod replay;
mod selection;
mod show;
mod strangers;

use std::fs;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};

use serde_json::Value;
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use crate::drivers::rig::has;
use crate::sandbox::{ROOT, Run, Sandbox, unzip};

const KERNEL: &str = "kernel void add(global const uint *in, global uint *out) {
    out[get_global_id(0)] = in[get_global_id(0)] + STEP;
}
";

/// A sandbox with `add.toml`, which has a test for each of these steps. Only a step of 1 passes.
fn adder(steps: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("add.cl", KERNEL).write("add.toml", manifest(steps));
    sandbox
}

fn manifest(steps: &str) -> String {
    format!(
        r#"description = "Adds a step"
        buffers = {{ in = {{ item_bytes = 4 }}, out = {{ item_bytes = 4 }} }}
        stage = [{{ source = "add.cl", entry = "add", args = ["in", "out"] }}]
        vector = [{{ input = {{ in = "01020304" }}, expect = {{ out = "02020304" }} }}]
        matrix = {{ STEP = [{steps}] }}"#
    )
}

/// A zip of format 1, from `adder("1, 2, \"oops\"")`: a pass, a wrong answer and a build error. Never replace it.
fn fixture() -> PathBuf {
    Path::new(ROOT).join("tests/fixtures/format-1.zip")
}

/// The fixture's report.
fn stored() -> Value {
    serde_json::from_str(&unzip(&fixture())["report.json"]).unwrap()
}

fn zip_of(name: &str, contents: &[u8]) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.start_file(name, SimpleFileOptions::default().compression_level(Some(1))).unwrap();
    zip.write_all(contents).unwrap();
    zip.finish().unwrap().into_inner()
}

/// Writes a zip with a changed copy of this report.
fn forge(sandbox: &Sandbox, name: &str, report: &Value, change: impl FnOnce(&mut Value)) {
    let mut report = report.clone();
    change(&mut report);
    sandbox.write(name, zip_of("report.json", report.to_string().as_bytes()));
}

fn read(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

fn steps(run: &Run) -> Vec<&str> {
    run.results().iter().map(|result| result["defines"]["STEP"].as_str().unwrap()).collect()
}

#[track_caller]
fn lacks(text: &str, words: &str) {
    assert!(!text.contains(words), "`{words}` is in:\n{text}");
}
