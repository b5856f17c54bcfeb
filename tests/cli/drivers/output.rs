//! Drivers that say too much.

use serde_json::Value;

use super::rig::{Rig, TIMEOUT, has, logs};
use crate::sandbox::Run;

#[track_caller]
fn is_tidy(run: &Run, most_bytes: usize) {
    for text in run.entries.values().chain([&run.console()]) {
        assert!(text.len() < most_bytes, "{} bytes", text.len());
        assert!(!text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace()));
    }
}

#[test]
fn megabytes_of_junk_reach_neither_the_channel_nor_standard_output() {
    let run = Rig::with("load = junk 2; clFinish = junk 4; exit = junk 1").run("--json").exits(0);
    assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap(), run.report);
    has(&logs(&run), "bytes left out");
    assert!(!run.stderr.contains("junk"));
    is_tidy(&run, 1 << 20);
}

#[test]
fn a_crash_keeps_the_head_and_the_tail_of_what_was_printed() {
    let rules = ["print the beginning", "junk 8", r"puts \x0athe bitter end", "crash"];
    let run = Rig::with(&rules.map(|fault| format!("clFinish kernel:first = {fault};")).concat()).run("").exits(1);
    assert_eq!(run.statuses(), ["crash", "pass"]);
    has(&run.results()[0]["message"], "last output: the bitter end");
    has(&logs(&run), "the beginning");
    is_tidy(&run, 1 << 20);
}

#[test]
fn a_build_log_of_one_long_line_keeps_both_ends() {
    let log = format!("opening {}closing", "filler ".repeat(10_000));
    let rig =
        Rig::with(&format!("clBuildProgram kernel:first = return -11; clGetProgramBuildInfo is:0x1183 = answer {log}"));
    let logs = logs(&rig.run("").exits(1));
    ["opening filler", "bytes left out", "filler closing"].iter().for_each(|words| has(&logs, words));
}

#[test]
fn an_endless_flood_delays_no_deadline_and_drowns_no_build_log() {
    for flood in ["print", "callback"] {
        let rig = Rig::with(&format!(
            "CL_DEVICE_TYPE = 4; clCreateKernel !kernel:probe = flood {flood}; clFinish kernel:first = hang"
        ));
        let run = rig.run(TIMEOUT).exits(1);
        assert_eq!(run.statuses(), ["timeout", "pass"]);
        has(&run.results()[0]["log"], "build status of first");
        is_tidy(&run, 1 << 20);
        rig.leaves_no_process();
    }
}

#[test]
fn the_logs_of_many_noisy_failures_stay_within_bounds() {
    let rig = Rig::with("clBuildProgram kernel:first = junk 1; clBuildProgram kernel:first = return -11").matrix(60);
    let run = rig.run("").exits(1);
    assert!(logs(&run).len() < 3 << 20);
    run.results()[..60].iter().for_each(|result| has(&result["log"], "build status of first"));
}
