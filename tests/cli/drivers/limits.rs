//! Launches are sized to a device's speed, memory and width.

use super::rig::{Rig, kernel, manifest};

const LAUNCH: &str = "clEnqueueNDRangeKernel";

/// Gives `first` 1,024 vectors and one more buffer.
fn with_buffer(rig: &Rig, buffer: &str, parameter: &str) {
    let vectors = (0..1024).map(|n| format!(r#"{{ input = {{ in = "{n:08x}" }}, expect = {{ out = "{n:08x}" }} }},"#));
    let manifest = manifest("first").replace("buffers = {", &format!("buffers = {{ extra = {{ {buffer} }},"));
    let manifest = manifest.replace("vector = [", &format!("vector = [{}", vectors.skip(1).collect::<String>()));
    rig.write("m/first.toml", manifest.replace(r#""out"]"#, r#""out", "extra"]"#));
    rig.write("m/first.cl", kernel("first").replace("*out", &format!("*out, {parameter} uint *extra")));
}

#[test]
fn a_slow_kernel_gets_launches_far_below_the_watchdog() {
    // At 2 ms an item, all at once would take 2 s.
    let rig = Rig::with("clEnqueueNDRangeKernel kernel:first = sleep 2000");
    with_buffer(&rig, "bytes = 4", "global");
    assert_eq!(rig.run("--kernel first").exits(0).results()[0]["checked"], 1024);
    assert!(rig.sizes(LAUNCH, "first").iter().all(|&items| items <= 150), "{:?}", rig.sizes(LAUNCH, "first"));
}

#[test]
fn a_gpu_gets_work_for_every_compute_unit() {
    for (kind, fills) in [(4, true), (2, false)] {
        let rig = Rig::with(&format!("CL_DEVICE_TYPE = {kind}; CL_DEVICE_MAX_COMPUTE_UNITS = 40"));
        rig.finish(&mut rig.bare("--kernel blake2s --variant compact --items 64")).exits(0);
        let sizes = rig.sizes(LAUNCH, "blake2s256");
        assert_eq!(sizes.iter().max().unwrap() >= &(40 * 64), fills, "{sizes:?}");
    }
}

#[test]
fn batches_fit_the_largest_allocation() {
    let rig = Rig::with("CL_DEVICE_MAX_MEM_ALLOC_SIZE = 200000; clCreateBuffer above:200000 = return -61");
    with_buffer(&rig, "item_bytes = 1024, scratch = true", "global");
    assert_eq!(rig.run("--kernel first").exits(0).results()[0]["checked"], 1024);
}

#[test]
fn batches_shrink_when_memory_is_refused() {
    for rule in [
        "clCreateBuffer above:20000000 = return -4",
        "clCreateBuffer above:20000000 = return -6",
        "clEnqueueNDRangeKernel above:300 = return -4",
    ] {
        let rig = Rig::with(&format!("CL_DEVICE_GLOBAL_MEM_SIZE = 0x100000000; {rule}"));
        with_buffer(&rig, "item_bytes = 65536, scratch = true", "global");
        assert_eq!(rig.run("--kernel first").exits(0).results()[0]["checked"], 1024);
        let large: Vec<_> = rig.sizes("clCreateBuffer", "first").into_iter().filter(|&size| size > 1 << 20).collect();
        assert!(large.last() < large.iter().max(), "the large buffer was not given back: {large:?}");
    }
}

#[test]
fn a_test_that_cannot_fit_is_skipped_with_the_reason() {
    for (rule, buffer, space, words) in [
        ("CL_DEVICE_MAX_MEM_ALLOC_SIZE = 100000", "item_bytes = 4096", "global", "limit is 100000"),
        ("CL_DEVICE_GLOBAL_MEM_SIZE = 100000", "item_bytes = 4096", "global", "the device has 100000"),
        ("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE = 65536", "bytes = 65540", "constant", "limit is 65536"),
        ("clCreateBuffer above:9000000 = return -4", "bytes = 10000000", "global", "cannot spare"),
    ] {
        let rig = Rig::with(rule);
        with_buffer(&rig, buffer, space);
        assert_eq!(rig.run("").exits(0).says(words).statuses(), ["skip", "pass"]);
    }
}

#[test]
fn work_groups_keep_to_the_kernel_s_and_the_device_s_limits() {
    for limit in
        ["CL_KERNEL_WORK_GROUP_SIZE = 8", "CL_DEVICE_MAX_WORK_GROUP_SIZE = 8", "CL_DEVICE_MAX_WORK_ITEM_SIZES = 8 1 1"]
    {
        let rig = Rig::with(limit);
        rig.write("m/other.toml", manifest("other").replace("args =", "local_size = 64, args ="));
        assert_eq!(rig.run("").exits(0).says("room for").statuses(), ["pass", "skip"]);
        assert_eq!(rig.sizes(LAUNCH, "first"), [8]);
    }
}

#[test]
fn guards_give_way_to_the_limit_on_constant_memory() {
    for version in ["1.1", "1.2"] {
        for (bytes, allocated) in [(65536, 65536), (65000, 65536), (60000, 64096)] {
            let rig =
                Rig::with(&format!("CL_DEVICE_VERSION = OpenCL {version}; CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE = 65536"));
            with_buffer(&rig, &format!("bytes = {bytes}"), "constant");
            rig.run("--kernel first").exits(0);
            assert_eq!(rig.sizes("clCreateBuffer", "first").into_iter().max(), Some(allocated));
        }
    }
}

#[test]
fn two_constant_buffers_and_their_guards_share_the_limit() {
    let rig = Rig::with("CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE = 65536");
    let manifest =
        manifest("first").replace("buffers = {", "buffers = { a = { bytes = 32000 }, b = { bytes = 32000 },");
    rig.write("m/first.toml", manifest.replace(r#""out"]"#, r#""out", "a", "b"]"#));
    rig.write("m/first.cl", kernel("first").replace("*out", "*out, constant uint *a, constant uint *b"));
    rig.run("--kernel first").exits(0);
    assert_eq!(rig.sizes("clCreateBuffer", "first").into_iter().filter(|&size| size >= 32000).sum::<u64>(), 65536);
}

#[test]
fn a_preferred_work_group_is_cut_to_a_power_of_two() {
    for (limit, size) in [(1024, 192), (100, 64)] {
        let rig = Rig::with(&format!("CL_KERNEL_WORK_GROUP_SIZE = {limit}"));
        rig.write("m/first.toml", manifest("first").replace("args =", "max_local_size = 192, args ="));
        rig.run("--kernel first").exits(0);
        assert_eq!(rig.sizes(LAUNCH, "first"), [size]);
    }
}

#[test]
fn a_launch_that_memory_caps_is_whole_waves_on_a_gpu_if_they_are_many() {
    for (units, items) in [(1, 512), (3, 576)] {
        let rig = Rig::with(&format!(
            "CL_DEVICE_TYPE = 4; CL_DEVICE_MAX_COMPUTE_UNITS = {units}; CL_DEVICE_MAX_MEM_ALLOC_SIZE = 600000"
        ));
        with_buffer(&rig, "item_bytes = 1024, scratch = true", "global");
        rig.run("--kernel first --repeat 4").exits(0);
        assert_eq!(rig.sizes(LAUNCH, "first").into_iter().max(), Some(items));
    }
}

#[test]
fn a_declared_need_for_local_memory_counts_above_the_driver_s_figure() {
    let rig = Rig::with(
        r"CL_DEVICE_LOCAL_MEM_SIZE = 32768; clGetKernelWorkGroupInfo !kernel:probe is:0x11B2 = answer \xff\xff",
    );
    rig.write("m/first.toml", manifest("first") + "requires = { local_memory = 32768 }");
    assert_eq!(rig.run("").exits(0).says("65535 bytes of local memory").statuses(), ["pass", "skip"]);
}

#[test]
fn a_launch_too_large_to_judge_is_refused() {
    let rig = Rig::healthy();
    rig.write("m/first.toml", manifest("first").replace("args =", "global_size = 20000000, args ="));
    assert_eq!(rig.run("").exits(1).says("limit of 2^24").statuses(), ["error", "pass"]);
}

#[test]
fn a_device_s_clock_is_not_believed_when_it_cannot_be_right() {
    for end in [r"\x03", r"\xff\xff\xff\xff\xff\xff\xff"] {
        let rig = Rig::with(&format!(
            r"clGetEventProfilingInfo is:0x1282 = answer \x02; clGetEventProfilingInfo is:0x1283 = answer {end}"
        ));
        let run = rig.run("bench --kernel first").exits(0);
        let bench = &run.results()[0]["bench"];
        let seconds = bench["items"].as_f64().unwrap() / bench["hashes_per_second"].as_f64().unwrap();
        assert!((1e-8..1e6).contains(&seconds), "{bench}");
    }
}

#[test]
fn oclgrind_gets_each_buffer_in_one_write() {
    let rig = Rig::with("CL_PLATFORM_NAME = Oclgrind; clEnqueueCopyBuffer = crash");
    with_buffer(&rig, "item_bytes = 32768, scratch = true", "global");
    rig.run("--kernel first").exits(0);
    assert!(rig.sizes("clEnqueueWriteBuffer", "first").contains(&(64 * 32768)));
}
