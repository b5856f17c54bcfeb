//! Each way to launch a kernel. The kernels write down what they were given.

use super::{ADD, ADD_ONE, edit, example, run, with};

/// A manifest for a kernel `k`, with one vector.
fn manifest(buffers: &str, stage: &str, vector: &str) -> String {
    format!("[buffers]\n{buffers}\n[[stage]]\nsource = 'k.cl'\nentry = 'k'\n{stage}\n[[vector]]\n{vector}\n")
}

#[test]
fn every_kind_of_argument_arrives() {
    let kernel = "kernel void k(global long *out, char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h,
                                uint2 raw, local long *room, constant uchar *table, global uchar *file) {
        room[127] = table[3] + file[1];
        long all[10] = {a, b, c, d, e, f, g, h, raw.y, room[127]};
        for (int i = 0; i < 10; i++) out[i] = all[i];
    }";
    let stage = "global_size = 1\nargs = ['out', { char = -128 }, { uchar = 255 }, { short = -32768 }, \
        { ushort = 65535 }, { int = -2147483648 }, { uint = 0xffffffff }, { long = -9223372036854775808 }, \
        { ulong = 0xfffffffffffffffe }, { hex = '01000000 02000000' }, { local = 1024 }, 'table', 'file']";
    let values = [-128, 255, -32768, 65535, -1 << 31, 0xffff_ffff, i64::MIN, -2, 2, 0x7b + 5];
    let expect = format!("expect = {{ out = '{}' }}", hex::encode(values.map(i64::to_le_bytes).concat()));
    let buffers = "out = { bytes = 80 }\ntable = { hex = '637c777b' }\nfile = { file = 't.bin' }";
    with(kernel, &manifest(buffers, stage, &expect)).write("t.bin", [4, 5]).run("--manifest m.toml").passes(1);
}

#[test]
fn defines_and_options_reach_the_compiler() {
    let kernel = "#if !defined(ON) || defined(OFF) || OPTION != 7\n#error\n#endif
        kernel void k(global TYPE *in, global TYPE *out) { out[get_global_id(0)] = in[get_global_id(0)] + ADD; }";
    let defines = "{ ON = true, OFF = false, TYPE = 'unsigned int', ADD = '(6 / 2 + -2)' }\noptions = ['-D OPTION=7']";
    run(kernel, &edit(ADD_ONE, "{ ADD = 1 }", defines)).passes(64);
}

#[test]
fn variants_are_crossed_with_the_matrix() {
    let sets = "[matrix]\nA = [0, 1]\nB = [true, 'x']\n\
        [[variant]]\nname = 'one'\n[[variant]]\nname = 'never'\nrequires = { version = '9.0' }\ndefines = { C = 2 }";
    let run = run(ADD, &format!("{ADD_ONE}{sets}")).exits(0);
    let name = |result: &serde_json::Value| format!("{} {} {}", result["variant"], result["defines"], result["status"]);
    let names: Vec<_> = run.results().iter().map(|result| name(result).replace('"', "")).collect();
    let matrix = ["A:0,B:true", "A:0,B:x", "A:1,B:true", "A:1,B:x"];
    let expected =
        [matrix.map(|set| format!("one {{{set}}} pass")), matrix.map(|set| format!("never {{{set},C:2}} skip"))];
    assert_eq!(names, expected.concat());
}

#[test]
fn the_work_group_is_the_declared_one_else_the_required_one_else_64() {
    let sized = |attribute: &str, stage: &str, size: u8| {
        let kernel =
            format!("{attribute} kernel void k(global uchar *o) {{ o[get_global_id(0)] = get_local_size(0); }}");
        let (stage, expect) = (format!("args = ['o']\n{stage}"), format!("expect = {{ o = '{size:02x}' }}"));
        run(&kernel, &manifest("o = { item_bytes = 1 }", &stage, &expect))
    };
    let required = "__attribute__((reqd_work_group_size(24, 1, 1)))";
    sized("", "", 64).passes(64);
    sized("", "local_size = 7", 7).passes(7);
    sized("", "local_size = 'N'\ndefines = { N = 7 }", 7).passes(7);
    sized("", "max_local_size = 128", 128).passes(128);
    sized(required, "", 24).passes(24);
    sized(required, "local_size = 7", 7).ends("error", "requires work-groups of [24, 1, 1]");
    sized("", "local_size = 1000000", 0).ends("skip", "needs a work-group of [1000000]");
}

#[test]
fn several_work_items_share_an_item_on_either_axis() {
    let reverse = |item: &str, lane: &str, stage: &str| {
        let kernel = format!(
            "kernel void k(global uchar *in, global uchar *out) {{
                out[{item} * 4 + {lane}] = in[{item} * 4 + 3 - {lane}];
            }}"
        );
        let vectors = "input = { in = '01020304' }\nexpect = { out = '04030201' }
            [[vector]]\ninput = { in = '05060708' }\nexpect = { out = '08070605' }";
        let stage = format!("args = ['in', 'out']\nlanes = 4\n{stage}");
        run(&kernel, &manifest("in = { item_bytes = 4 }\nout = { item_bytes = 4 }", &stage, vectors))
    };
    reverse("get_global_id(0) / 4", "get_global_id(0) % 4", "").passes(16);
    reverse("get_global_id(1)", "get_local_id(0)", "item_axis = 1\nlocal_size = [4, 3]").passes(3);
}

#[test]
fn swaps_reorder_inputs_tables_and_outputs() {
    let kernel = "kernel void k(constant ulong *in, constant ulong *table, global ulong *out) {
        out[get_global_id(0)] = in[get_global_id(0)] + table[0];
    }";
    let buffers = "in = { item_bytes = 8, swap = 8 }\ntable = { hex = '0000 0001 0000 0000', swap = 4 }
        out = { item_bytes = 8, swap = [4, 8] }";
    let vector = "input = { in = '01020304 050607ff' }\nexpect = { out = '04030201 00080605' }";
    run(kernel, &manifest(buffers, "args = ['in', 'table', 'out']", vector)).passes(64);
}

#[test]
fn stages_work_in_place_and_fill_whole_groups_of_each() {
    let stage = "args = ['x', 'x']\ndefines = { ADD = 1 }\nlocal_size = 6
        [[stage]]\nsource = 'k.cl'\nentry = 'k'\nargs = ['x', 'x']\ndefines = { ADD = 16 }\nlocal_size = 4";
    let vector = "input = { x = '01000000' }\nexpect = { x = '12000000' }";
    run(ADD, &manifest("x = { item_bytes = 4 }", stage, vector)).passes(12);
}

#[test]
fn a_fixed_range_runs_over_plain_buffers_that_are_reset_each_time() {
    let kernel = "kernel void k(global uchar *in, global uchar *sum) {
        size_t i = (get_global_id(2) * 3 + get_global_id(1)) * 2 + get_global_id(0);
        sum[i] += in[i % 2] + i;
    }";
    let vectors = "input = { in = '1020' }\nexpect = { sum = '1021 1223 1425 1627 1829 1a2b' }
        [[vector]]\nexpect = { sum = '0001 0203 0405 0607 0809 0a0b' }";
    let stage = "args = ['in', 'sum']\nglobal_size = [2, 3, 2]";
    run(kernel, &manifest("in = { bytes = 2 }\nsum = { bytes = 12 }", stage, vectors)).passes(2);
}

#[test]
fn vectors_of_mixed_lengths_and_shapes_each_get_their_own_values() {
    let kernel = "kernel void k(global uchar *text, global uint *length, constant uchar *key, global uchar *sum,
                                volatile global uint *total) {
        size_t i = get_global_id(0);
        sum[i] = key[0];
        for (uint at = 0; at < length[i]; at++) sum[i] += text[i * 5 + at];
        atomic_inc(total);
    }";
    let buffers = "text = { item_bytes = 5 }\nlength = { length_of = 'text' }\nkey = { hex = '10' }
        sum = { item_bytes = 1 }\ntotal = { bytes = 4 }";
    let vectors = "input = { text = '' }\nexpect = { sum = '10' }
        [[vector]]\ninput = { text = '01', key = '20' }\nexpect = { sum = '21' }
        [[vector]]\nname = 'full'\ninput = { text = '0101010101' }\nexpect = { sum = '15' }
        [[vector]]\ninput = { text = '02', key = '30' }\nexpect = { sum = '32', total = '40000000' }
        [[vector]]\nexpect = { sum = '10' }";
    let manifest = manifest(buffers, "args = ['text', 'length', 'key', 'sum', 'total']", vectors);
    run(kernel, &manifest).passes(4 * 64);
    run(kernel, &edit(&manifest, "'15'", "'16'")).ends("wrong", "32 of 256 items are wrong; first, vector `full`");
}

#[test]
fn a_sweep_takes_its_nonces_from_the_offset_or_an_argument_in_either_order() {
    let sweep = |kernel: &str, manifest: &str| {
        let sandbox = with(kernel, "");
        sandbox.write("miner.cl", kernel).write("sha256.h", example("sha256.h"));
        sandbox.write("m.toml", manifest).run("--manifest m.toml --items 100")
    };
    let kernel = example("miner.cl");
    let whole = example("miner.toml");
    let (first_stage, rest) = whole.split_at(whole.rfind("[[stage]]").unwrap());
    let manifest = format!("{first_stage}{}", &rest[rest.find("[nonce]").unwrap()..rest.find("[search]").unwrap()]);

    let unswapped = edit(&kernel, "reverse_bytes(nonce)", "nonce");
    sweep(&unswapped, &edit(&manifest, "[nonce]", "[nonce]\nbig_endian = true")).passes(100);

    let told = edit(&edit(&kernel, "*digests) {", "*digests, uint first) {"), "nonce = ", "nonce = first + ");
    let argument = edit(&manifest, r#""digest"]"#, r#""digest", { value = "first" }]"#);
    sweep(&told, &edit(&argument, "[nonce]", "[nonce]\nfrom = 'argument'")).passes(100);

    // Only the start of a longer slot is compared; and a stage's check needs no output.
    let wide = edit(&manifest, "item_bytes = 32", "item_bytes = 64");
    sweep(&edit(&kernel, "* 8 + i", "* 16 + i"), &format!("{wide}output_bytes = 32")).passes(100);
    let stepwise = edit(&edit(&manifest, "output = \"digest\"", ""), "args", "check = { digest = 'sha256' }\nargs");
    sweep(&kernel, &stepwise).passes(100);
    sweep(&unswapped, &stepwise).ends("wrong", "100 of 100 items are wrong");
}

#[test]
fn an_unmet_requirement_is_a_skip_with_its_reason() {
    for (requirement, reason) in [
        ("extensions = ['cl_none_such']", "needs the extension cl_none_such"),
        ("version = '9.1'", "needs OpenCL 9.1"),
        ("global_memory = 1_000_000_000_000_000", "bytes of global memory"),
        ("local_memory = 1_000_000_000_000", "bytes of local memory"),
    ] {
        run(ADD, &format!("{ADD_ONE}[requires]\n{requirement}")).ends("skip", reason);
    }
    let met = "[requires]\nextensions = ['cl_khr_byte_addressable_store']\nversion = '1.1'\nlocal_memory = 1024";
    run(ADD, &format!("{ADD_ONE}{met}")).passes(64);
}

#[test]
fn arguments_that_do_not_match_the_kernel_are_an_error() {
    for (args, words) in [
        ("['out']", "takes 2 arguments, but the manifest gives 1"),
        ("[{ ulong = 1 }, 'out']", "argument 1 of `k` must be a buffer"),
    ] {
        run(ADD, &edit(ADD_ONE, r#"["in", "out"]"#, args)).ends("error", words);
    }
    run(ADD, &edit(ADD_ONE, r#""k""#, "'other'")).ends("error", "CL_INVALID_KERNEL_NAME");
}

#[test]
fn a_launch_too_large_to_judge_is_an_error() {
    run(ADD, &edit(ADD_ONE, "args", "global_size = 16777217\nargs")).ends("error", "limit of 2^24");
}

#[test]
fn thousands_of_vectors_stages_and_buffers_run() {
    let repeated = |count, text: &dyn Fn(u32) -> String| (0..count).map(text).collect::<String>();
    let word = |n: u32| hex::encode(n.to_le_bytes());
    let vector = |n| format!("[[vector]]\ninput = {{ in = '{}' }}\nexpect = {{ out = '{}' }}\n", word(n), word(n + 1));
    run(ADD, &(ADD_ONE.to_owned() + &repeated(6399, &vector))).passes(6400);

    let buffers = repeated(1001, &|n| format!("b{n} = {{ item_bytes = 4 }}\n"));
    let start = "[[stage]]\nsource = 'k.cl'\nentry = 'k'\ndefines = { ADD = 1 }";
    let stages = repeated(1000, &|n| format!("{start}\nargs = ['b{n}', 'b{}']\n", n + 1));
    let vector = format!("[[vector]]\ninput = {{ b0 = '{}' }}\nexpect = {{ b1000 = '{}' }}", word(0), word(1000));
    run(ADD, &format!("[buffers]\n{buffers}{stages}{vector}")).passes(64);
}
