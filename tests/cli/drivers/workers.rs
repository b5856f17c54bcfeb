//! Who is blamed when a worker dies, and when a device is given up.

use std::os::unix::process::CommandExt;

use super::rig::{Rig, TIMEOUT, kernel, manifest, problem, problems};

fn count(statuses: &[&str], status: &str) -> usize {
    statuses.iter().filter(|one| **one == status).count()
}

/// Rules by which these kernels' builds hang, but not a second time in an experiment.
fn hanging(filter: &str) -> String {
    format!("clBuildProgram options:-cl-opt-disable = return -11; clBuildProgram {filter} = hang")
}

#[test]
fn a_wild_kernel_fails_alone() {
    for stray in ["out[(size_t)1 << 44] = 1;", "for (int i = 0; i < 1 << 20; i++) out[i] = 0xdeadbeef;"] {
        let rig = Rig::healthy();
        rig.write("m/first.cl", kernel("first").replace("; }", &format!("; {stray} }}")));
        let run = rig.run("").exits(1);
        assert!(matches!(run.statuses()[..], ["crash" | "wrong", "pass"]), "{}", run.console());
    }
}

#[test]
fn one_crash_after_a_kernel_does_not_cost_the_driver_a_query() {
    // Without the kernel's limit, the launch would be too large.
    let rig = Rig::with(
        "clGetKernelWorkGroupInfo kernel:first is:0x11B0 nth:1 = crash; CL_KERNEL_WORK_GROUP_SIZE = 16
        clEnqueueNDRangeKernel above:16 = return -54",
    );
    let run = rig.run("--kernel first").exits(0);
    problem(&run, "clGetKernelWorkGroupInfo", &["after running `probe`", "SIGSEGV"]);
}

#[test]
fn a_crash_in_a_release_names_the_kernel_and_keeps_its_verdict() {
    let rig = Rig::with("clReleaseMemObject kernel:first = abort; clEnqueueReadBuffer kernel:first is:256 = flip");
    let run = rig.run("").exits(1);
    assert_eq!(run.statuses(), ["wrong", "pass"]);
    let run = Rig::with("clReleaseMemObject kernel:first = abort").run("").exits(0);
    problem(&run, "clReleaseMemObject", &["after running `first`"]);
}

#[test]
fn a_device_may_refuse_a_second_context() {
    let run = Rig::with("clCreateContext from:2 = return -2").run("").exits(0);
    assert!(problems(&run).is_empty(), "{}", run.console());
}

#[test]
fn a_further_worker_s_crash_is_noted_and_costs_no_test() {
    let run = Rig::with("clCreateContext from:2 = crash").run("").exits(0);
    assert_eq!(run.statuses(), ["pass", "pass"]);
    if std::thread::available_parallelism().unwrap().get() > 1 {
        problem(&run, "clCreateContext", &["a further worker", "SIGSEGV"]);
    }
}

#[test]
fn a_device_that_does_not_come_back_after_a_crash_is_given_up() {
    let rig = Rig::with("clFinish kernel:first = crash; clCreateContext from:2 = return -2");
    let run = rig.run("").exits(1);
    assert_eq!(run.statuses(), ["crash", "not-run"]);
    assert_eq!(problem(&run, "clCreateContext", &["CL_DEVICE_NOT_AVAILABLE"])["severity"], "broken");
}

#[test]
fn a_device_on_which_every_test_hangs_is_given_up() {
    let rig = Rig::with(&hanging("!kernel:probe")).matrix(40);
    let run = rig.run(TIMEOUT).exits(1);
    let (timeouts, left) = (count(&run.statuses(), "timeout"), count(&run.statuses(), "not-run"));
    assert!((4..12).contains(&timeouts) && timeouts + left == 41, "{}", run.console());
    problem(&run, "clBuildProgram", &["given up"]);
    rig.leaves_no_process();
}

#[test]
fn many_tests_that_hang_alike_do_not_keep_a_healthy_one_from_running() {
    let rig = Rig::with(&hanging("kernel:first")).matrix(20);
    let run = rig.run(TIMEOUT).exits(1);
    assert_eq!(run.statuses().last(), Some(&"pass"));
    problem(&run, "clBuildProgram", &["given up"]);
}

#[test]
fn a_driver_s_own_children_hide_no_crash_and_do_not_outlive_the_run() {
    let rig = Rig::with("clCreateCommandQueue = fork; clFinish kernel:first = crash");
    assert_eq!(rig.run("").exits(1).says("SIGSEGV").statuses(), ["crash", "pass"]);
    rig.leaves_no_process();
}

#[test]
fn thousands_of_tests_share_a_few_workers_and_keep_a_small_zip() {
    let rig = Rig::with("clCreateProgramWithSource kernel:first = return -6");
    let values: Vec<_> = (0..40).collect();
    rig.write("m/first.toml", manifest("first") + &format!("matrix = {{ A = {values:?}, B = {values:?} }}"));
    let run = rig.run("").exits(1);
    assert_eq!((count(&run.statuses(), "error"), count(&run.statuses(), "pass")), (1600, 1));
    assert!(rig.trace().iter().filter(|traced| traced.call == "load").count() <= 8);
    assert!(std::fs::metadata(run.zip.unwrap()).unwrap().len() < 4 << 20);
}

#[test]
fn a_worker_s_end_is_known_even_if_clvet_was_started_with_its_children_ignored() {
    let rig = Rig::with("clFinish kernel:first = crash");
    let mut command = rig.command("");
    // SAFETY: the call is safe between fork and exec.
    unsafe {
        command.pre_exec(|| {
            libc::signal(libc::SIGCHLD, libc::SIG_IGN);
            Ok(())
        })
    };
    assert!(problems(&rig.finish(&mut command).exits(1).says("SIGSEGV (signal 11)")).is_empty());
}

#[test]
fn stages_that_are_compiled_side_by_side_are_built_once_and_fail_by_name() {
    let run = |rules: &str, ending: &str| {
        let rig = Rig::with(&format!("CL_PLATFORM_NAME = NVIDIA CUDA; {rules}"));
        let stages = manifest("first").replace("] }]", "] }, { source = 'b.cl', entry = 'b', args = ['in', 'out'] }]");
        rig.write("m/first.toml", stages).write("m/b.cl", kernel("b") + ending);
        rig.run("--kernel first")
    };
    // The trivial kernel's build, then one for each stage.
    run("clBuildProgram from:4 = crash", "").exits(0);
    run("", "\nnope").exits(1).says("building stage `b`").says("b.cl:2");
}

#[test]
fn a_gpu_that_hangs_in_every_context_gets_one_problem() {
    let run = Rig::with("CL_DEVICE_TYPE = 4; clCreateContext = hang").run(TIMEOUT).exits(3);
    assert_eq!((problems(&run).len(), run.statuses()), (1, vec!["not-run", "not-run"]), "{}", run.console());
}
