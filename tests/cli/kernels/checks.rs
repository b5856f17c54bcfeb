//! Faults that a careless comparison would pass.

use super::{ADD, ADD_ONE, edit, run, with};

/// The adding kernel, with a further statement.
fn and_then(statement: &str) -> String {
    edit(ADD, "ADD;", &format!("ADD;\n    {statement}"))
}

#[test]
fn a_kernel_that_writes_nothing_fails_whatever_is_expected() {
    let idle = "kernel void k(global uint *in, global uint *out) {}";
    for expected in ["a5a5a5a5", "a6a5a7a8", "00000000", "ffffffff", "e7e7e7e7"] {
        let run = run(idle, &edit(ADD_ONE, "02000000", expected)).ends("wrong", "64 of 64 items are wrong");
        assert_eq!(run.results()[0]["diagnosis"]["cause"], "unwritten");
    }
    run(ADD, &edit(&edit(ADD_ONE, "01000000", "a4a5a5a5"), "02000000", "a5a5a5a5")).passes(64);
}

#[test]
fn what_an_earlier_pass_left_is_gone() {
    // The first stage idles for the second vector, which has the first one's answer.
    let kernel = "kernel void k(global uint *in, global uint *out) { out[get_global_id(0)] = in[get_global_id(0)]; }
        kernel void first(global uint *go, global uint *out) { if (*go) out[get_global_id(0)] = 2; }";
    let manifest = "[buffers]\ngo = { bytes = 4 }\nmid = { item_bytes = 4, scratch = true }\nout = { item_bytes = 4 }
        [[stage]]\nsource = 'k.cl'\nentry = 'first'\nargs = ['go', 'mid']
        [[stage]]\nsource = 'k.cl'\nentry = 'k'\nargs = ['mid', 'out']
        [[vector]]\ninput = { go = '01000000' }\nexpect = { out = '02000000' }
        [[vector]]\nexpect = { out = '02000000' }";
    run(kernel, manifest).ends("wrong", "64 of 128 items are wrong; first, vector 2");
}

#[test]
fn a_fault_in_one_lane_is_found_and_shown() {
    let run = run(&and_then("if (i == 63) out[i] ^= 0x80000000;"), ADD_ONE).ends("wrong", "1 of 64 items");
    run.says("01000000").says("02000000").says("02000080");
}

#[test]
fn a_write_past_any_buffer_is_wrong() {
    run(&and_then("if (i == 63) out[64] = 0;"), ADD_ONE).ends("wrong", "out of bounds of `out`: from 1 to 4 bytes");
    run(&and_then("if (i == 0) in[1000] = 0;"), ADD_ONE).ends("wrong", "out of bounds of `in`");
}

#[test]
fn a_write_into_an_input_is_wrong_unless_it_is_scratch() {
    let kernel = and_then("if (i == 5) in[i] = 0;");
    run(&kernel, ADD_ONE).ends("wrong", "changed the input `in`, first at byte 0 of item 5");
    run(&kernel, &edit(ADD_ONE, "item_bytes = 4", "item_bytes = 4, scratch = true")).passes(64);

    let table = edit(&edit(ADD_ONE, "item_bytes = 4", "file = 't.bin'"), "input = { in = \"01000000\" }", "");
    let run = with(&kernel, &table).write("t.bin", [1, 0, 0, 0].repeat(64)).run("--manifest m.toml");
    run.ends("wrong", "changed the input `in`, from byte 20 to byte 20");
}

#[test]
fn a_kernel_that_reads_past_its_message_finds_no_zeros() {
    let manifest = edit(&edit(ADD_ONE, "[buffers]", "[buffers]\nlength = { length_of = 'in' }"), "01000000", "01");
    run(ADD, &manifest).ends("wrong", "64 of 64 items");
}
