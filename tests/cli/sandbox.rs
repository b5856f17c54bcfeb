//! A folder to run clvet in, with PoCL as its only driver, and what a run left there.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use serde_json::Value;
use tempfile::TempDir;

pub const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The library of the installed driver whose `.icd` file has this in its name.
pub fn driver(name: &str) -> String {
    let files = fs::read_dir("/etc/OpenCL/vendors").into_iter().flatten().flatten();
    let file = files.map(|file| file.path()).find(|path| path.to_string_lossy().contains(name));
    let file = file.unwrap_or_else(|| panic!("the tests need the {name} driver; scripts/test installs it"));
    fs::read_to_string(file).unwrap().trim().into()
}

/// The folder of outside data that `CLVET_DATA` names, for tests that are ignored without it.
pub fn data() -> PathBuf {
    std::env::var_os("CLVET_DATA").expect("CLVET_DATA names the folder of outside data").into()
}

pub struct Sandbox(TempDir);

impl Sandbox {
    pub fn new() -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        sandbox.write("vendors/pocl.icd", driver("pocl"));
        fs::create_dir(sandbox.path("tmp")).unwrap();
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    /// Copies a folder of the project, such as `kernels`.
    pub fn copy(&self, folder: &str) -> &Self {
        for entry in walkdir::WalkDir::new(Path::new(ROOT).join(folder)).into_iter().map(Result::unwrap) {
            if entry.file_type().is_file() {
                self.write(entry.path().strip_prefix(ROOT).unwrap().to_str().unwrap(), fs::read(entry.path()).unwrap());
            }
        }
        self
    }

    /// clvet with these arguments, split at spaces.
    pub fn command(&self, args: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_clvet"));
        command.args(args.split_whitespace()).current_dir(self.path(""));
        command.env("OCL_ICD_VENDORS", self.path("vendors")).env_remove("OCL_ICD_FILENAMES");
        command.env("POCL_CACHE_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("pocl"));
        command.env("TMPDIR", self.path("tmp"));
        command
    }

    pub fn run(&self, args: &str) -> Run {
        self.finish(&mut self.command(args))
    }

    /// Runs a command, and opens the zip that it leaves in the sandbox, if it leaves one.
    pub fn finish(&self, command: &mut Command) -> Run {
        let before = self.zips();
        let output = command.output().unwrap();
        let new: Vec<_> = self.zips().into_iter().filter(|zip| !before.contains(zip)).collect();
        assert!(new.len() <= 1, "one run left {new:?}");
        Run::new(output, new.into_iter().next())
    }

    pub fn zips(&self) -> Vec<PathBuf> {
        let files = walkdir::WalkDir::new(self.path("")).into_iter().flatten().map(|entry| entry.into_path());
        files.filter(|path| path.extension().is_some_and(|end| end == "zip")).collect()
    }
}

/// Each entry's text, by name.
pub fn unzip(path: &Path) -> BTreeMap<String, String> {
    let mut zip = zip::ZipArchive::new(File::open(path).unwrap()).unwrap();
    let mut entries = BTreeMap::new();
    for index in 0..zip.len() {
        let (mut entry, mut text) = (zip.by_index(index).unwrap(), String::new());
        entry.read_to_string(&mut text).unwrap();
        entries.insert(entry.name().unwrap().to_string(), text);
    }
    entries
}

pub struct Run {
    /// `None` after a signal.
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub zip: Option<PathBuf>,
    pub entries: BTreeMap<String, String>,
    /// From the zip; null without one.
    pub report: Value,
}

impl Run {
    pub fn new(output: Output, zip: Option<PathBuf>) -> Self {
        let entries = zip.as_deref().map(unzip).unwrap_or_default();
        let report = entries.get("report.json").map_or(Value::Null, |json| serde_json::from_str(json).unwrap());
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { code: output.status.code(), stdout, stderr, zip, entries, report }
    }

    pub fn console(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.console());
        self
    }

    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.console().contains(words), "`{words}` is not in:\n{}", self.console());
        self
    }

    pub fn results(&self) -> &[Value] {
        self.report["results"].as_array().expect("the run left a zip")
    }

    pub fn statuses(&self) -> Vec<&str> {
        self.results().iter().map(|result| result["status"].as_str().unwrap()).collect()
    }
}
