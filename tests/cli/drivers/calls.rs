//! Every call that clvet makes, broken in every way.

use std::collections::BTreeSet;
use std::path::Path;
use std::{fs, thread};

use regex::Regex;

use super::rig::{Rig, TIMEOUT, has, kernel, logs, manifest, problem, problems};
use crate::sandbox::ROOT;

#[allow(dead_code, reason = "slots and arguments are for the mock")]
#[path = "../../driver/table.rs"]
mod table;
use table::{CALLS, Call, Role};

/// Gives `first` a buffer so large that it is filled by copies, and the arguments with which a run makes this call.
fn reaching(rig: &Rig, call: &str) -> &'static str {
    if call == "clEnqueueCopyBuffer" {
        let manifest = manifest("first").replace("buffers = {", "buffers = { big = { bytes = 3000000 },");
        rig.write("m/first.toml", manifest.replace(r#""out"]"#, r#""out", "big"]"#));
        rig.write("m/first.cl", kernel("first").replace("*out", "*out, global uint *big"));
        rig.finish(rig.command("").env("MOCK_BAD", format!("backend={}", crate::sandbox::driver("pocl")))).exits(0);
    }
    if call.contains("Event") { "bench" } else { "" }
}

#[test]
fn the_table_has_the_calls_that_clvet_makes_and_no_others() {
    let table: BTreeSet<_> = CALLS.iter().map(|call| call.name.to_owned()).collect();
    let call = Regex::new(r"\b(cl[A-Z]\w+)\(").unwrap();
    let files = walkdir::WalkDir::new(Path::new(ROOT).join("src/worker")).into_iter().flatten();
    let source: String = files.filter_map(|file| fs::read_to_string(file.path()).ok()).collect();
    assert_eq!(call.captures_iter(&source).map(|found| found[1].to_owned()).collect::<BTreeSet<_>>(), table);

    let rig = Rig::with("");
    reaching(&rig, "clEnqueueCopyBuffer");
    let run = rig.run("bench").exits(0);
    assert!(problems(&run).is_empty(), "{}", run.console());
    let made = rig.trace().into_iter().map(|traced| traced.call).filter(|call| call.starts_with("cl"));
    assert_eq!(made.collect::<BTreeSet<_>>(), table);
}

/// Breaks one call, and checks that it costs what its role says and no more.
fn breaks(&Call { name, role, .. }: &Call, fault: &str, status: &str, words: &str) {
    let filter = match name {
        "clGetPlatformInfo" => "is:0x0903",
        "clGetDeviceInfo" => "is:0x100C",
        "clGetEventProfilingInfo" => "is:0x1282",
        "clGetProgramBuildInfo" => "is:0x1183",
        "clGetKernelWorkGroupInfo" => "is:0x11B0",
        _ if role == Role::Testing => "kernel:first !options:-cl-opt-disable",
        _ => "",
    };
    let rig = Rig::with(&format!("{name} {filter} = print last words; {name} {filter} = {fault}"));
    let rig = if matches!(role, Role::Listing | Role::Opening) { rig.and("good", "") } else { rig };
    let args = format!("{} {}", reaching(&rig, name), if fault == "hang" { TIMEOUT } else { "" });
    let run = rig.run(&args).exits(i32::from(role != Role::Nothing));
    let statuses = match role {
        Role::Listing | Role::Nothing => &["pass", "pass"][..],
        Role::Opening => &["not-run", "not-run", "pass", "pass"],
        Role::Testing if (name, status) == ("clBuildProgram", "error") => &["build-error", "pass"],
        Role::Testing => &[status, "pass"],
    };
    assert_eq!(run.statuses(), statuses, "{}", run.console());
    let message = match role {
        Role::Testing => {
            assert_eq!(run.results()[0]["call"], name);
            has(&logs(&run), "last words");
            &run.results()[0]["message"]
        }
        // A driver is free not to know what kind an argument is.
        _ if (name, status) == ("clGetKernelArgInfo", "error") => return,
        _ => &problem(&run, name, &["bad"])["message"],
    };
    has(message, words);
    if status != "error" {
        has(message, "last output: last words");
    }
    if role != Role::Nothing {
        assert_eq!(problems(&run).len(), usize::from(role != Role::Testing), "{}", run.console());
    }
    rig.leaves_no_process();
}

fn breaks_each_call(fault: &str, status: &str, words: &str) {
    // A hang only waits, so several can do so at once.
    for calls in CALLS.chunks(if fault == "hang" { 4 } else { 1 }) {
        thread::scope(|scope| {
            for call in calls {
                let thread = thread::Builder::new().name(format!("{} = {fault}", call.name));
                thread.spawn_scoped(scope, || breaks(call, fault, status, words)).unwrap();
            }
        });
    }
}

#[test]
fn any_call_may_crash() {
    breaks_each_call("crash", "crash", "SIGSEGV (signal 11)");
}

#[test]
fn any_call_may_abort() {
    breaks_each_call("abort", "crash", "SIGABRT (signal 6)");
}

#[test]
fn any_call_may_exit_as_if_all_were_well() {
    breaks_each_call("exit", "crash", "exit status 0");
}

#[test]
fn any_call_may_hang() {
    breaks_each_call("hang", "timeout", "hung in");
}

#[test]
fn any_call_may_return_an_error() {
    breaks_each_call("return -5", "error", "CL_OUT_OF_RESOURCES (-5)");
}

#[test]
fn any_code_is_shown() {
    for (code, words) in [("999", "code 999"), ("0xC0000005", "(0xC0000005)"), ("-72", "RESTRICTION_EXCEEDED (-72)")] {
        let run = Rig::with(&format!("clFinish kernel:first = return {code}")).run("").exits(1).says(words);
        assert_eq!(run.statuses(), ["error", "pass"]);
    }
}

#[test]
fn a_call_that_does_nothing_and_reports_success_never_passes() {
    for (call, status) in [
        ("clEnqueueNDRangeKernel", "wrong"),
        ("clEnqueueWriteBuffer", "wrong"),
        ("clEnqueueReadBuffer", "wrong"),
        ("clCreateBuffer", "error"),
        ("clBuildProgram", "error"),
    ] {
        let run = Rig::with(&format!("{call} kernel:first = return 0")).run("").exits(1);
        assert_eq!(run.statuses(), [status, "pass"], "{call}");
    }
}

#[test]
fn one_flipped_bit_in_one_repeat_is_wrong() {
    let run = Rig::with("clEnqueueReadBuffer kernel:first is:256 nth:5 = flip").run("--repeat 8").exits(1);
    assert_eq!(run.statuses(), ["wrong", "pass"]);
}

#[test]
fn a_launch_that_fails_after_a_good_build_has_the_build_s_status_and_log_and_the_callback() {
    let rig = Rig::with(
        "clGetProgramBuildInfo is:0x1183 = answer linked\\x00 in \\xff\\x1b[1mhaste
        clEnqueueNDRangeKernel kernel:first = callback no code for this chip
        clEnqueueNDRangeKernel kernel:first = return -45",
    );
    let run = rig.run("").exits(1).says("clEnqueueNDRangeKernel returned CL_INVALID_PROGRAM_EXECUTABLE (-45)");
    assert_eq!(run.statuses(), ["error", "pass"]);
    for words in ["CL_BUILD_SUCCESS", "linked  in \u{fffd}haste", "context callback: no code for this chip"] {
        has(&logs(&run), words);
    }
}

#[test]
fn a_crash_or_a_hang_at_exit_changes_no_verdict() {
    for (fault, words) in [("crash", "SIGSEGV"), ("hang", "hung")] {
        let rig = Rig::with(&format!("exit = {fault}"));
        let run = rig.run("").exits(0);
        assert_eq!(run.statuses(), ["pass", "pass"]);
        problem(&run, "exit", &["bad.icd", words]);
        rig.leaves_no_process();
    }
}
