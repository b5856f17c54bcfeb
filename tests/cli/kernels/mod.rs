//! Anybody's kernels: manifests, includes, vector files and searches.

mod checks;
mod includes;
mod launches;
mod refusals;
mod searches;
mod text;

use std::fs;

use crate::sandbox::{ROOT, Run, Sandbox};

/// Adds `ADD` to each item's word.
const ADD: &str = "kernel void k(global uint *in, global uint *out) {
    size_t i = get_global_id(0);
    out[i] = in[i] + ADD;
}
";

const ADD_ONE: &str = r#"[buffers]
in = { item_bytes = 4 }
out = { item_bytes = 4 }

[[stage]]
source = "k.cl"
entry = "k"
defines = { ADD = 1 }
args = ["in", "out"]

[[vector]]
input = { in = "01000000" }
expect = { out = "02000000" }
"#;

/// A sandbox with `k.cl` and `m.toml`.
fn with(kernel: &str, manifest: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("k.cl", kernel).write("m.toml", manifest);
    sandbox
}

fn run(kernel: &str, manifest: &str) -> Run {
    with(kernel, manifest).run("--manifest m.toml")
}

/// `text` with a part that it must have replaced.
#[track_caller]
fn edit(text: &str, old: &str, new: &str) -> String {
    assert!(text.contains(old), "`{old}` is not in:\n{text}");
    text.replacen(old, new, 1)
}

fn example(name: &str) -> String {
    fs::read_to_string(format!("{ROOT}/docs/example/{name}")).unwrap()
}

impl Run {
    /// The run's one test passed, having compared so many items.
    #[track_caller]
    fn passes(self, checked: u64) -> Self {
        let run = self.exits(0);
        assert_eq!((run.statuses(), run.results()[0]["checked"].as_u64()), (vec!["pass"], Some(checked)));
        run
    }

    /// The run's one test ended with this status, and with these words in its message.
    #[track_caller]
    fn ends(self, status: &str, words: &str) -> Self {
        let run = self.exits(if status == "skip" { 3 } else { 1 });
        assert_eq!(run.statuses(), [status], "{}", run.console());
        assert!(run.message().contains(words), "`{words}` is not in: {}", run.message());
        run
    }

    fn message(&self) -> &str {
        self.results()[0]["message"].as_str().unwrap()
    }

    /// The input was refused at this place and for this cause, on the console and in the zip.
    #[track_caller]
    fn refuses(self, place: &str, cause: &str) {
        let run = self.exits(2).says(place).says(cause);
        assert_eq!(run.report["verdict"], "untested");
        assert!(run.entries["summary.txt"].contains(place) && run.entries["summary.txt"].contains(cause));
    }
}

#[test]
fn the_examples_pass_and_are_quoted_as_they_are() {
    let run = Sandbox::new().copy("docs/example").run("--manifest docs/example").exits(0);
    let checked: Vec<_> = run.results().iter().map(|result| result["checked"].as_u64().unwrap()).collect();
    assert_eq!(checked, [64, 4096 + 1024]);
    let guide = fs::read_to_string(format!("{ROOT}/docs/own-kernels.md")).unwrap();
    for name in ["fnv.cl", "fnv.toml", "miner.toml"] {
        assert!(guide.contains(&example(name)), "{name}");
    }
}

#[test]
fn a_folder_gives_its_manifests_and_passes_over_other_programs_files() {
    let sandbox = with(ADD, ADD_ONE);
    sandbox.write("deep/N.TOML", edit(ADD_ONE, "k.cl", r"..\\k.cl")).write(".hidden/bad.toml", "?");
    sandbox.write("Cargo.toml", "[package]\ndescription = 'x'").write("deep/Cargo.toml", "[workspace]");
    #[cfg(unix)]
    for (target, link) in [("nowhere", "dangling"), ("..", "deep/circle")] {
        std::os::unix::fs::symlink(target, sandbox.path(link)).unwrap();
    }
    let run = sandbox.run("--manifest . --manifest m.toml").exits(0);
    assert_eq!(run.results().iter().map(|result| &result["kernel"]).collect::<Vec<_>>(), ["N", "m"]);

    sandbox.run("--manifest Cargo.toml").refuses("Cargo.toml:1", "unknown field `package`");
    for (damaged, cause) in
        [("", "missing field `stage`"), ("[buffers]\n", "missing field `stage`"), ("[x", "unclosed")]
    {
        sandbox.write("damaged.toml", damaged).run("--manifest .").refuses("damaged.toml:1", cause);
    }
    sandbox.write("deep/m.toml", ADD_ONE).run("--manifest .").refuses("m.toml", "are both named `m`");
}
