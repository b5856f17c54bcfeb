//! Each cause, planted. A kernel that has the marks of several gets the one that comes first.

use serde_json::Value;

use crate::sandbox::{Run, Sandbox, driver};

/// Each item's output is its input with 1 added to both words.
const MANIFEST: &str = r#"
buffers = { in = { item_bytes = 8 }, out = { item_bytes = 8 } }
stage = [{ source = "k.cl", entry = "k", args = ["in", "out"] }]
vector = [
    { name = "low", input = { in = "01020304 05060708" }, expect = { out = "02020304 06060708" } },
    { name = "high", input = { in = "11121314 15161718" }, expect = { out = "12121314 16161718" } },
]
"#;

/// PoCL's compiler alone defines this.
const ON_POCL: &str = "defined POCL_DEVICE_ADDRESS_BITS";
/// A value that no two launches share.
const CLOCK: &str = "(uint)__builtin_readcyclecounter()";

/// A kernel that has `i` and the right value `v`, and goes on with `rest`, which begins on line 4.
fn planted(rest: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let start =
        "kernel void k(global uint2 *in, global uint2 *out) {\nsize_t i = get_global_id(0);\nuint2 v = in[i] + 1;";
    sandbox.write("k.toml", MANIFEST).write("k.cl", format!("{start}\n{rest}\n}}\n"));
    sandbox
}

/// A statement that runs only in an optimised build.
fn optimised(statement: &str) -> String {
    format!("\n#ifdef __OPTIMIZE__\n{statement}\n#endif\n")
}

fn run(sandbox: &Sandbox) -> Run {
    sandbox.run("--manifest k.toml").exits(1)
}

fn with_rusticl(sandbox: &Sandbox) -> Run {
    sandbox.write("vendors/rusticl.icd", driver("rusticl"));
    sandbox.finish(sandbox.command("--manifest k.toml").env("RUSTICL_ENABLE", "llvmpipe")).exits(1)
}

fn on_oclgrind(sandbox: &Sandbox) -> Run {
    std::fs::remove_file(sandbox.path("vendors/pocl.icd")).unwrap();
    sandbox.write("vendors/oclgrind.icd", "/usr/lib/oclgrind/liboclgrind-rt-icd.so");
    let checks = [("OCLGRIND_DATA_RACES", "1"), ("OCLGRIND_UNINITIALIZED", "1")];
    sandbox.finish(sandbox.command("--manifest k.toml").envs(checks))
}

/// Checks the first result's status and cause, and gives its diagnosis in words, without the devices' names.
#[track_caller]
fn diagnosed(run: &Run, status: &str, cause: &str) -> String {
    let (result, text) = (&run.results()[0], |value: &Value| value.as_str().unwrap().to_owned());
    let diagnosis = &result["diagnosis"];
    assert_eq!([&result["status"], &diagnosis["cause"]], [status, cause], "{}", run.console());
    let evidence = diagnosis["evidence"].as_array().unwrap().iter().map(|line| format!("- {}\n", text(line)));
    let words = evidence.collect::<String>() + &text(&diagnosis["advice"]);
    assert!(run.stdout.contains(&text(&diagnosis["advice"])));
    run.report["devices"]
        .as_array()
        .unwrap()
        .iter()
        .fold(words, |words, device| words.replace(&text(&device["name"]), "NAME"))
}

#[test]
fn a_write_past_the_end_comes_before_an_unwritten_output() {
    insta::assert_snapshot!(diagnosed(&run(&planted("out[i + 64 + i / 63] = v;")), "wrong", "out-of-bounds"));
}

#[test]
fn a_changed_input_is_out_of_bounds_although_the_output_is_right() {
    insta::assert_snapshot!(diagnosed(
        &run(&planted("out[i] = v; if (i == 3) in[i].y = 0;")),
        "wrong",
        "out-of-bounds"
    ));
}

#[test]
fn an_unwritten_output_comes_before_the_optimiser() {
    let sandbox = planted(&(optimised("if (i % 32 == 7) return;") + "out[i] = v;"));
    insta::assert_snapshot!(diagnosed(&run(&sandbox), "wrong", "unwritten"));
}

#[test]
fn swapped_bytes_come_before_the_optimiser() {
    let sandbox = planted(&(optimised("v = as_uint2(as_uchar8(v).s32107654);") + "out[i] = v;"));
    insta::assert_snapshot!(diagnosed(&run(&sandbox), "wrong", "byte-order"));
}

#[test]
fn swapped_words_are_told_from_swapped_bytes() {
    insta::assert_snapshot!(diagnosed(&run(&planted("out[i] = v.yx;")), "wrong", "byte-order"));
}

#[test]
fn a_changing_result_comes_before_the_optimiser() {
    let sandbox = planted(&(optimised(&format!("v.x ^= {CLOCK} | 3;")) + "out[i] = v;"));
    insta::assert_snapshot!(diagnosed(&run(&sandbox), "wrong", "intermittent"));
}

#[test]
fn the_optimiser_comes_before_the_work_group_size() {
    let sandbox = planted(&(optimised("if (get_local_size(0) > 1) v.y ^= 16;") + "out[i] = v;"));
    insta::assert_snapshot!(diagnosed(&run(&sandbox), "wrong", "optimiser"));
}

#[test]
fn the_work_group_size_comes_before_another_device() {
    let sandbox = planted(&format!("#if {ON_POCL}\nif (get_local_id(0) >= 48) v += 9;\n#endif\nout[i] = v;"));
    insta::assert_snapshot!(diagnosed(&with_rusticl(&sandbox), "wrong", "work-group-size"));
}

#[test]
fn a_size_that_the_kernel_requires_is_not_changed() {
    let sandbox = planted("out[i] = v + 9 * (uint)(get_local_size(0) > 1);");
    let source = std::fs::read_to_string(sandbox.path("k.cl")).unwrap();
    sandbox.write("k.cl", format!("__attribute__((reqd_work_group_size(16, 1, 1))) {source}"));
    insta::assert_snapshot!(diagnosed(&run(&sandbox), "wrong", "unknown"));
}

/// Runs on a PoCL whose `rotate` is `max`, beside a sound rusticl.
fn with_a_broken_rotate(sandbox: &Sandbox, args: &str) -> Run {
    sandbox.write("vendors/rusticl.icd", driver("rusticl"));
    let settings = [("POCL_EXTRA_BUILD_FLAGS", "-D_cl_rotate=_cl_max"), ("RUSTICL_ENABLE", "llvmpipe")];
    sandbox.finish(sandbox.command(args).envs(settings)).exits(1)
}

#[test]
fn a_broken_operation_comes_before_another_device_and_a_built_in_kernel_blames_the_driver() {
    let run = with_a_broken_rotate(&Sandbox::new(), "--kernel luffa --variant tuned --items 64");
    assert_eq!(run.statuses(), ["wrong", "pass"]);
    insta::assert_snapshot!(diagnosed(&run, "wrong", "builtin"));
}

#[test]
fn a_broken_operation_that_the_kernel_only_mentions_is_no_cause() {
    let sandbox = planted(&format!("// rotate(v, v)\n#if {ON_POCL}\nv += 9;\n#endif\nout[i] = v;"));
    insta::assert_snapshot!(diagnosed(&with_a_broken_rotate(&sandbox, "--manifest k.toml"), "wrong", "this-device"));
}

#[test]
fn a_fault_on_two_drivers_points_at_the_kernel() {
    let run = with_rusticl(&planted("out[i] = v + 9;"));
    assert_eq!(run.statuses(), ["wrong", "wrong"]);
    insta::assert_snapshot!(diagnosed(&run, "wrong", "all-devices"));
}

#[test]
fn two_devices_of_one_driver_prove_nothing() {
    let sandbox = planted("out[i] = v + 9;");
    let run = sandbox.finish(sandbox.command("--manifest k.toml").env("POCL_DEVICES", "basic basic")).exits(1);
    assert_eq!(run.statuses(), ["wrong", "wrong"]);
    insta::assert_snapshot!(diagnosed(&run, "wrong", "unknown"));
}

#[test]
fn the_define_value_that_fails_is_named() {
    let sandbox = planted("out[i] = v + 9 * (A == 2);");
    sandbox.write("k.toml", format!("{MANIFEST}\n[matrix]\nA = [2, 3]\nB = [5, 6]"));
    let run = run(&sandbox);
    assert_eq!(run.statuses(), ["wrong", "wrong", "pass", "pass"]);
    assert!(diagnosed(&run, "wrong", "unknown").contains("no define set with A=2 does"));
    let rerun = run.results()[0]["rerun"].as_str().unwrap().strip_prefix("clvet").unwrap();
    assert_eq!(sandbox.run(rerun).exits(1).results()[0]["defines"], run.results()[0]["defines"]);
}

#[test]
fn the_lengths_that_fail_are_named() {
    let sandbox = Sandbox::new();
    let source = std::fs::read_to_string(sandbox.copy("manifests").copy("kernels").path("kernels/message.cl")).unwrap();
    let lengths = "lengths[item] - (lengths[item] == 777 || lengths[item] == 778 || lengths[item] == 1001)";
    sandbox.write("kernels/message.cl", source.replace("lengths[item]", lengths));
    let run = sandbox.run("--manifest manifests/sha256.toml --variant compact").exits(1);
    assert!(diagnosed(&run, "wrong", "unknown").contains("only messages of these lengths were wrong: 777-778, 1001\n"));
}

#[test]
fn a_build_error_on_one_driver_is_this_device() {
    let run = with_rusticl(&planted(&format!("#if {ON_POCL}\nv = nope;\n#endif\nout[i] = v;")));
    assert_eq!(run.statuses(), ["build-error", "pass"]);
    insta::assert_snapshot!(diagnosed(&run, "build-error", "this-device"));
}

#[test]
fn a_compiler_crash_that_needs_the_optimiser_is_the_optimiser() {
    let run = run(&planted(&(optimised("#pragma clang __debug llvm_fatal_error") + "out[i] = v;")));
    assert_eq!(run.results()[0]["call"], "clBuildProgram");
    assert!(diagnosed(&run, "crash", "optimiser").contains("The compiler gave up inside its optimiser"));
}

#[test]
fn a_stability_test_counts_errors_over_fresh_inputs() {
    let sandbox = Sandbox::new();
    let source = std::fs::read_to_string(sandbox.copy("manifests").copy("kernels").path("kernels/message.cl")).unwrap();
    // One input in 64, whatever its place.
    let lengths = "lengths[item] - (lengths[item] >= 8 && messages[(item) * 128].x % 64 == 5)";
    sandbox.write("kernels/message.cl", source.replace("lengths[item]", lengths));
    let errors = |rounds: u64| {
        let run =
            sandbox.run(&format!("--manifest manifests/sha256.toml --variant compact --repeat {rounds}")).exits(1);
        let [errors, checked] = ["errors", "checked"].map(|key| run.results()[0][key].as_u64().unwrap());
        assert!(checked >= 4096 * rounds && (40..90).contains(&(errors / rounds)), "{errors} in {checked}");
        run.says(&format!("{:.2} errors per million hashes", errors as f64 * 1e6 / checked as f64));
        errors
    };
    assert_ne!(errors(6), 3 * errors(2), "the rounds had the same inputs");
}

#[test]
fn a_passing_test_has_no_diagnosis() {
    let run = planted("out[i] = v;").run("--manifest k.toml --repeat 3").exits(0).says("0.00 errors per million");
    assert_eq!((&run.results()[0]["diagnosis"], &run.results()[0]["checked"]), (&Value::Null, &192.into()));
}

#[test]
fn what_oclgrind_prints_fails_the_test_with_its_line() {
    for (fault, words) in [
        ("local uint shared; shared = i;", "data race"),
        ("if (i == 0) v.x += in[64].x & 0;", "Invalid read"),
        ("uint unset; if (unset == 7) v.x += 0;", "uninitialized value"),
        ("if (i < 3) barrier(CLK_LOCAL_MEM_FENCE);", "divergence"),
    ] {
        let run = on_oclgrind(&planted(&format!("{fault}\nout[i] = v;"))).exits(1).says(words);
        assert_eq!(run.statuses(), ["wrong"]);
        run.says(&format!(">    4 | {fault}"));
    }
    on_oclgrind(&planted("out[i] = v;")).exits(0);
}

#[test]
fn a_build_error_on_oclgrind_names_our_file_and_line() {
    let sandbox = planted("#include \"h.cl\"\nout[i] = nope;");
    sandbox.write("h.cl", "\n\n\n");
    on_oclgrind(&sandbox).exits(1).says("k.cl:5:10: error").says(">    5 | out[i] = nope;");
}
