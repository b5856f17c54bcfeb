//! A sandbox whose drivers are copies of the mock in `tests/driver`, with two tiny manifests to run on them.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::Value;

use crate::sandbox::{ROOT, Run, Sandbox, driver};

/// For a run in which a call hangs. Healthy calls must meet it on a busy machine, so the kernels are cached first.
pub const TIMEOUT: &str = "--timeout 5";

/// `cargo test --test cli` builds no example.
static MOCK: LazyLock<PathBuf> = LazyLock::new(|| {
    let profile = Path::new(env!("CARGO_BIN_EXE_clvet")).parent().unwrap();
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--example", "mock_driver"]).current_dir(ROOT);
    cargo.args(profile.ends_with("release").then_some("--release")).arg("--target-dir").arg(profile.parent().unwrap());
    assert!(cargo.status().unwrap().success());
    profile.join(format!("examples/{}mock_driver{}", env::consts::DLL_PREFIX, env::consts::DLL_SUFFIX))
});

/// A kernel that copies its input.
pub fn kernel(name: &str) -> String {
    let copy = "out[get_global_id(0)] = in[get_global_id(0)];";
    format!("kernel void {name}(global const uint *in, global uint *out) {{ {copy} }}")
}

pub fn manifest(name: &str) -> String {
    format!(
        r#"buffers = {{ in = {{ item_bytes = 4 }}, out = {{ item_bytes = 4 }} }}
        stage = [{{ source = "{name}.cl", entry = "{name}", args = ["in", "out"] }}]
        vector = [{{ input = {{ in = "01020304" }}, expect = {{ out = "01020304" }} }}]
        "#
    )
}

pub struct Rig {
    sandbox: Sandbox,
    rules: Vec<(String, String)>,
}

impl Deref for Rig {
    type Target = Sandbox;

    fn deref(&self) -> &Sandbox {
        &self.sandbox
    }
}

impl Rig {
    /// With PoCL as the driver, and the manifests `m/first.toml` and `m/other.toml`, which are run in that order.
    pub fn healthy() -> Self {
        static CACHED: LazyLock<Run> = LazyLock::new(|| Rig::uncached().run("").exits(0));
        LazyLock::force(&CACHED);
        Self::uncached()
    }

    fn uncached() -> Self {
        let rig = Self { sandbox: Sandbox::new(), rules: Vec::new() };
        for name in ["first", "other"] {
            rig.write(&format!("m/{name}.cl"), kernel(name)).write(&format!("m/{name}.toml"), manifest(name));
        }
        rig
    }

    pub fn driverless() -> Self {
        let rig = Self::healthy();
        fs::remove_file(rig.path("vendors/pocl.icd")).unwrap();
        rig
    }

    /// With one mock, `bad`, in PoCL's place.
    pub fn with(rules: &str) -> Self {
        Self::driverless().and("bad", rules)
    }

    /// Adds a mock, whose platform has its name.
    pub fn and(mut self, name: &str, rules: &str) -> Self {
        let (library, state) = (self.path(&format!("{name}.so")), self.path(name));
        fs::copy(&*MOCK, &library).unwrap();
        fs::create_dir(&state).unwrap();
        self.write(&format!("vendors/{name}.icd"), library.to_str().unwrap());
        let rules = format!("backend={}; state={}; {rules}; CL_PLATFORM_NAME={name}", driver("pocl"), state.display());
        self.rules.push((format!("MOCK_{}", name.to_uppercase()), rules));
        self
    }

    /// Makes `first` so many tests.
    pub fn matrix(self, tests: usize) -> Self {
        let values: Vec<_> = (0..tests).collect();
        self.write("m/first.toml", manifest("first") + &format!("matrix = {{ N = {values:?} }}"));
        self
    }

    /// clvet with these arguments alone.
    pub fn bare(&self, args: &str) -> Command {
        let mut command = self.sandbox.command(args);
        command.envs(self.rules.iter().cloned());
        command
    }

    /// clvet on the manifests in `m`.
    pub fn command(&self, args: &str) -> Command {
        self.bare(&format!("{args} --manifest m"))
    }

    pub fn run(&self, args: &str) -> Run {
        self.finish(&mut self.command(args))
    }

    /// The calls that `bad` has had.
    pub fn trace(&self) -> Vec<Traced> {
        let trace = fs::read_to_string(self.path("bad/trace")).unwrap_or_default();
        let parse = |line: &str| {
            let [process, call, kernel, size] = line.split(' ').collect::<Vec<_>>()[..] else { return None };
            Some(Traced { process: process.into(), call: call.into(), kernel: kernel.into(), size: size.parse().ok()? })
        };
        trace.lines().filter_map(parse).collect()
    }

    /// The sizes of these calls for this kernel.
    pub fn sizes(&self, call: &str, kernel: &str) -> Vec<u64> {
        self.trace().iter().filter(|one| one.call == call && one.kernel == kernel).map(|one| one.size).collect()
    }

    /// Waits until no process is left that was started in this sandbox.
    #[track_caller]
    pub fn leaves_no_process(&self) {
        let here = self.path("").canonicalize().unwrap();
        let is_ours = |process: fs::DirEntry| fs::read_link(process.path().join("cwd")).is_ok_and(|cwd| cwd == here);
        eventually(|| !fs::read_dir("/proc").unwrap().flatten().any(is_ours));
    }
}

pub struct Traced {
    pub process: String,
    pub call: String,
    pub kernel: String,
    /// In bytes or work items; or the query.
    pub size: u64,
}

#[track_caller]
pub fn eventually(holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < Duration::from_secs(60), "it never came to that");
        thread::sleep(Duration::from_millis(20));
    }
}

pub fn problems(run: &Run) -> &[Value] {
    run.report["problems"].as_array().expect("the run left a zip")
}

/// The problem of this call whose message or advice has all these words. The summary must have it too.
#[track_caller]
pub fn problem<'a>(run: &'a Run, call: &str, words: &[&str]) -> &'a Value {
    let says = |problem: &Value, word| format!("{} {}", problem["message"], problem["advice"]).contains(word);
    let found = problems(run).iter().find(|one| one["call"] == call && words.iter().all(|word| says(one, word)));
    let found = found.unwrap_or_else(|| panic!("no problem of {call} has {words:?}:\n{}", run.console()));
    has(&run.entries["summary.txt"], found["message"].as_str().unwrap());
    found
}

/// All that is in the zip's `logs/`.
pub fn logs(run: &Run) -> String {
    run.entries.iter().filter(|(name, _)| name.starts_with("logs/")).map(|(_, text)| text.as_str()).collect()
}

#[track_caller]
pub fn has(text: &(impl ToString + ?Sized), words: &str) {
    assert!(text.to_string().contains(words), "`{words}` is not in:\n{:.4000}", text.to_string());
}
