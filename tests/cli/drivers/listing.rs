//! Finding drivers, and saying why there is none.

use std::os::unix::fs::symlink;

use super::rig::{Rig, TIMEOUT, problem, problems};
use crate::sandbox::{Run, driver};

#[track_caller]
fn untested(run: Run, call: &str, words: &[&str]) {
    let run = run.exits(3).says(words[0]);
    assert_eq!(run.report["verdict"], "untested");
    problem(&run, call, words);
}

#[test]
fn without_a_loader_the_zip_says_what_to_install() {
    for rig in [Rig::healthy(), Rig::driverless()] {
        rig.write("lib/libOpenCL.so.1", "");
        let run = rig.finish(rig.command("").env("LD_LIBRARY_PATH", rig.path("lib")));
        untested(run, "clGetPlatformIDs", &["OpenCL is not installed", "libOpenCL.so.1", "ocl-icd-libopencl1"]);
    }
}

#[test]
fn without_a_driver_the_zip_says_what_to_install() {
    untested(Rig::driverless().run(""), "clGetPlatformIDs", &["no OpenCL platform", "pocl-opencl-icd"]);
}

#[test]
fn a_driver_without_a_platform_or_a_device_is_named_and_fails_no_other() {
    for (rule, call, words) in [
        ("clGetPlatformIDs = return -1001", "clGetPlatformIDs", "offers no platform"),
        ("clGetPlatformInfo = return -30", "clGetPlatformIDs", "does not accept its platform"),
        ("clGetDeviceIDs = return -1", "clGetDeviceIDs", "has no devices"),
    ] {
        let rig = Rig::with(rule);
        untested(rig.run(""), call, &[words, "bad.icd"]);
        assert_eq!(rig.and("good", "").run("").exits(0).statuses(), ["pass", "pass"]);
    }
}

#[test]
fn a_stale_entry_is_named_with_the_reason_and_fails_no_other() {
    for (library, words) in [
        ("/opt/gone/libgone.so", "cannot open shared object file"),
        ("./m/first.cl", "invalid ELF header"),
        ("libm.so.6", "no clIcdGetPlatformIDsKHR"),
        ("\n", "names no library"),
    ] {
        let rig = Rig::driverless();
        rig.write("vendors/stale.icd", library);
        untested(rig.run(""), "clGetPlatformIDs", &[words, "stale.icd", "Reinstall"]);
        rig.write("vendors/working.icd", driver("pocl"));
        problem(&rig.run("").exits(0), "clGetPlatformIDs", &[words]);
    }
}

#[test]
fn a_driver_that_breaks_while_loading_is_named_and_the_others_are_tested() {
    for (fault, words) in [("crash", "SIGSEGV"), ("abort", "SIGABRT"), ("exit", "exit status 0"), ("hang", "hung")] {
        let rig = Rig::with(&format!("load = {fault}"));
        untested(rig.run(TIMEOUT), "clGetPlatformIDs", &[words, "bad.icd"]);
        let rig = rig.and("good", "");
        let run = rig.run(TIMEOUT).exits(1);
        assert_eq!(run.statuses(), ["pass", "pass"]);
        problem(&run, "clGetPlatformIDs", &[words, "bad.icd", "bad.so"]);
        rig.leaves_no_process();
    }
}

#[test]
fn two_drivers_never_share_a_process() {
    let rig = Rig::with("").and("good", "");
    rig.run("").exits(0);
    let theirs = std::fs::read_to_string(rig.path("good/trace")).unwrap();
    assert!(!theirs.is_empty() && !rig.trace().is_empty());
    assert!(rig.trace().iter().all(|call| !theirs.lines().any(|line| line.split(' ').next() == Some(&call.process))));
}

#[test]
fn two_copies_of_a_driver_are_both_tested_and_noted() {
    let run = Rig::with("").and("twin", "CL_PLATFORM_NAME = bad").run("").exits(0);
    assert_eq!(run.statuses(), ["pass"; 4]);
    problem(&run, "clGetPlatformIDs", &["duplicate platform", "bad.icd", "twin.icd"]);
}

#[test]
fn two_names_for_one_file_are_one_driver() {
    let rig = Rig::with("");
    symlink("bad.so", rig.path("bad.1")).unwrap();
    let run = rig.finish(rig.command("").env("OCL_ICD_FILENAMES", "bad.1").env("LD_LIBRARY_PATH", rig.path("")));
    assert_eq!(run.statuses(), ["pass", "pass"]);
    assert!(problems(&run).is_empty(), "{}", run.console());
}

#[test]
fn a_driver_can_be_named_by_a_variable_alone() {
    let rig = Rig::driverless();
    for variable in ["OCL_ICD_FILENAMES", "OCL_ICD_VENDORS"] {
        assert_eq!(rig.finish(rig.command("").env(variable, driver("pocl"))).exits(0).statuses(), ["pass", "pass"]);
    }
}

#[test]
fn an_unusable_cache_folder_is_explained() {
    let rig = Rig::healthy();
    let run = rig.finish(rig.command("").env("POCL_CACHE_DIR", rig.path("m/first.cl/cache")));
    untested(run, "clGetDeviceIDs", &["cannot use its cache folder", "POCL_CACHE_DIR"]);
}

#[test]
fn rusticl_without_its_variable_is_explained() {
    let rig = Rig::with("CL_PLATFORM_NAME = rusticl; clGetDeviceIDs = return -1");
    untested(rig.finish(rig.command("").env_remove("RUSTICL_ENABLE")), "clGetDeviceIDs", &["RUSTICL_ENABLE"]);
}
