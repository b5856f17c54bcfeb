//! Devices of every kind, and what they say of themselves.

use serde_json::Value;

use super::rig::{Rig, TIMEOUT, has, kernel, problem, problems};

fn three_kinds() -> Rig {
    Rig::with("CL_DEVICE_TYPE = 4; CL_DEVICE_NAME = Gadget 9000")
        .and("card", "CL_DEVICE_TYPE = 8")
        .and("phone", "CL_DEVICE_PROFILE = EMBEDDED_PROFILE; CL_DEVICE_EXTENSIONS = cl_khr_icd")
}

#[test]
fn every_device_of_every_driver_is_tested() {
    let rig = three_kinds();
    rig.write("m/other.cl", kernel("other").replace("= in", "= (ulong)in"));
    let run = rig.finish(rig.command("").env("POCL_DEVICES", "basic basic")).exits(0).says("needs 64-bit integers");
    let devices = run.report["devices"].as_array().unwrap().iter();
    let devices: Vec<_> = devices.map(|one| format!("{} {}", one["id"], one["type"]).replace('"', "")).collect();
    assert_eq!(devices, ["0.0 gpu", "0.1 gpu", "1.0 accelerator", "1.1 accelerator", "2.0 cpu", "2.1 cpu"]);
    assert_eq!(run.statuses(), [&["pass"; 8][..], &["pass", "skip", "pass", "skip"]].concat());
    assert!(problems(&run).is_empty(), "{}", run.console());
}

#[test]
fn a_device_is_chosen_by_id_type_or_name() {
    let rig = three_kinds();
    for (text, id) in [("2.0", "2.0"), ("GPU", "0.0"), ("accelerator", "1.0"), ("gadget", "0.0"), ("phone", "2.0")] {
        let run = rig.run(&format!("--kernel first --device {text}")).exits(0);
        assert_eq!(run.results().iter().map(|result| &result["device"]).collect::<Vec<_>>(), [id]);
    }
    assert_eq!(rig.run("--device 7.7").exits(3).says("Gadget 9000").report["verdict"], "untested");
}

#[test]
fn the_devices_command_lists_what_it_can_and_leaves_nothing_behind() {
    let rig = three_kinds().and("stuck", "clGetDeviceIDs = fork; clGetDeviceIDs = hang");
    let run = rig.finish(&mut rig.bare(&format!("devices {TIMEOUT}")));
    assert!(run.says("0.0: Gadget 9000 (gpu)").says("(accelerator)").says("stuck.icd").zip.is_none());
    rig.leaves_no_process();

    let rig = three_kinds();
    rig.finish(&mut rig.bare("devices --verbose")).exits(0).says("CL_DEVICE_MAX_WORK_GROUP_SIZE");
    let json = rig.finish(&mut rig.bare("devices --json --device phone")).exits(0).stdout;
    let report: Value = serde_json::from_str(&json).unwrap();
    assert_eq!(report["devices"][0]["properties"]["CL_DEVICE_PROFILE"], "EMBEDDED_PROFILE");
    assert!(rig.trace().iter().all(|traced| traced.call != "clCreateContext"));

    let rig = Rig::driverless();
    rig.finish(&mut rig.bare("devices")).exits(3).says("no OpenCL platform");
}

#[test]
fn a_query_that_fails_costs_that_one_value() {
    let rig = Rig::with(
        "clGetDeviceInfo is:0x102B = crash; clGetDeviceInfo is:0x1004 = return -30; clGetDeviceInfo is:0x1028 = return 0
        clGetDeviceInfo is:0x101F = exit",
    );
    let run = rig.run("").exits(0);
    let properties = run.report["devices"][0]["properties"].as_object().unwrap();
    let lost: Vec<_> = properties.iter().filter(|(_, value)| *value == "unavailable").map(|(name, _)| name).collect();
    let broken = ["NAME", "COMPILER_AVAILABLE", "MAX_WORK_GROUP_SIZE", "GLOBAL_MEM_SIZE"];
    assert_eq!(lost.len(), broken.len(), "{lost:?}");
    for name in broken.map(|name| format!("CL_DEVICE_{name}")) {
        assert!(lost.contains(&&name));
        problem(&run, "clGetDeviceInfo", &[&name]);
    }
}

#[test]
fn a_device_that_answers_no_query_is_still_tested() {
    for fault in ["return -30", "return 0", "crash", "hang"] {
        let run = Rig::with(&format!("clGetDeviceInfo = {fault}")).run(TIMEOUT).exits(0);
        assert_eq!(run.statuses(), ["pass", "pass"]);
    }
}

#[test]
fn odd_strings_stay_readable() {
    for version in ["OpenCL 1.0", "OpenCL 3.0.1", "1.2 1.0", "", "OpenCL 99999999999.x"] {
        let rig = Rig::with(&format!(
            r"CL_DEVICE_VERSION = {version}; CL_DEVICE_NAME = \x20 Caf\xe9\x00\x1b[2JGPU\x20\x00\x00
            CL_DRIVER_VERSION = 31.0.101.5186 {}end; CL_DEVICE_MAX_COMPUTE_UNITS = 0
            CL_DEVICE_MAX_WORK_ITEM_SIZES = 0",
            "long ".repeat(500)
        ));
        let run = rig.run("").exits(0);
        let device = &run.report["devices"][0];
        assert_eq!(device["name"], "Caf\u{fffd} GPU");
        assert_eq!(device["properties"]["CL_DEVICE_VERSION"], version);
        has(&device["driver_version"], "31.0.101.5186 long");
        has(&device["driver_version"], "long end");
    }
}

#[test]
fn a_1_1_device_gets_only_1_1_calls_options_and_queries() {
    let rig = Rig::with(
        "CL_DEVICE_VERSION = OpenCL 1.1; clGetKernelArgInfo = crash; clBuildProgram options:-cl-kernel-arg-info = crash
        clGetDeviceInfo above:0x103D !above:0x1FFF = crash",
    );
    let run = rig.run("").exits(0);
    assert!(problems(&run).is_empty(), "{}", run.console());
}

#[test]
fn a_device_without_a_compiler_is_skipped() {
    for rule in ["CL_DEVICE_COMPILER_AVAILABLE = 0", "clBuildProgram = return -3"] {
        assert_eq!(Rig::with(rule).run("").exits(3).says("no compiler").statuses(), ["skip", "skip"]);
    }
}

#[test]
fn a_device_that_cannot_run_a_trivial_kernel_is_one_problem() {
    for (call, fault) in
        [("clBuildProgram", "return -11"), ("clFinish", "crash"), ("clEnqueueNDRangeKernel", "return 0")]
    {
        let rig = Rig::with(&format!("{call} = {fault}"));
        let run = rig.run("").exits(3);
        assert_eq!((run.statuses(), problems(&run).len()), (vec!["not-run"; 2], 1));
        assert_eq!(problem(&run, call, &["trivial kernel"])["device"], "0.0");
        assert_eq!(rig.and("good", "").run("").exits(1).statuses(), ["not-run", "not-run", "pass", "pass"]);
    }
}
