//! However a run ends, it leaves a zip and no worker.

use std::fs;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use super::rig::{Rig, eventually, has, problems};
use crate::sandbox::{Run, unzip};

/// Starts a run in a process group of its own, as a shell does.
fn start(mut command: Command) -> Child {
    command.process_group(0).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
}

/// A run whose zip shows that `first` has passed, while `other` hangs.
fn stuck() -> (Rig, Child) {
    let rig = Rig::with("clFinish kernel:other = fork; clFinish kernel:other = hang");
    let child = start(rig.command(""));
    eventually(|| !rig.sizes("clFinish", "other").is_empty());
    eventually(|| {
        let report: serde_json::Value = serde_json::from_str(&unzip(&rig.zips()[0])["report.json"]).unwrap();
        report["results"][0]["status"] == "pass" && report["results"][1]["running"] == true
    });
    (rig, child)
}

fn signal(rig: &Rig, child: Child, name: &str) -> Run {
    let kill = format!("kill -s {name} -- -{}", child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
    let output = child.wait_with_output().unwrap();
    rig.leaves_no_process();
    let [zip] = &rig.zips()[..] else { panic!("{:?}", rig.zips()) };
    let run = Run::new(output, Some(zip.clone()));
    assert_eq!(run.report["verdict"], "incomplete");
    run
}

#[test]
fn a_killed_run_leaves_its_results_and_the_test_in_flight() {
    let (rig, child) = stuck();
    let run = signal(&rig, child, "KILL");
    assert_eq!(run.statuses(), ["pass", "not-run"]);
    has(&run.entries["summary.txt"], "other: in flight");
}

#[test]
fn an_interrupted_run_finishes_its_zip() {
    for name in ["INT", "TERM", "HUP"] {
        let (rig, child) = stuck();
        let run = signal(&rig, child, name).exits(130).says("INCOMPLETE").says("reports/clvet-");
        assert_eq!(run.statuses(), ["pass", "not-run"]);
        assert_eq!(fs::read_dir(rig.path("reports")).unwrap().count(), 1);
    }
}

#[test]
fn there_is_a_zip_before_any_driver_has_loaded() {
    for (name, code) in [("KILL", None), ("INT", Some(130))] {
        let rig = Rig::with("load = hang");
        let child = start(rig.command(""));
        eventually(|| !rig.trace().is_empty());
        assert_eq!(signal(&rig, child, name).code, code);
    }
}

#[test]
fn a_folder_that_cannot_be_written_gives_way_to_the_temporary_one() {
    let rig = Rig::healthy();
    let run =
        rig.run("--out m/first.cl/reports").exits(0).says("cannot write to m/first.cl/reports").says("tmp/clvet-");
    assert!(run.zip.unwrap().starts_with(rig.path("tmp")));
}

#[test]
fn so_does_one_that_fails_in_the_middle_of_a_run() {
    let (rig, child) = stuck();
    fs::remove_dir_all(rig.path("reports")).unwrap();
    rig.write("reports", "");
    let run = signal(&rig, child, "INT").says("cannot write to reports").says("tmp/clvet-");
    assert_eq!(run.statuses(), ["pass", "not-run"]);
}

#[test]
fn a_panic_ends_in_the_zip() {
    // With room for the stacks of only eight threads, rayon panics as it starts its pool.
    let rig = Rig::healthy();
    let mut command = rig.command("");
    command.env("RUST_MIN_STACK", (1 << 30).to_string()).env("RAYON_NUM_THREADS", "64").env("MALLOC_ARENA_MAX", "1");
    let limit = libc::rlimit { rlim_cur: 17 << 29, rlim_max: 17 << 29 };
    // SAFETY: the call is safe between fork and exec, and the limit outlives it.
    unsafe {
        command.pre_exec(move || match libc::setrlimit(libc::RLIMIT_AS, &limit) {
            0 => Ok(()),
            _ => Err(std::io::Error::last_os_error()),
        })
    };
    let run = rig.finish(&mut command).exits(101).says("reports/clvet-");
    assert_eq!(run.report["verdict"], "incomplete");
    assert_eq!(problems(&run)[0]["severity"], "internal");
    has(&run.entries["summary.txt"], "panicked");
}
