//! Vector files, and all files as editors save them.

use super::{ADD, ADD_ONE, edit, example, with};
use crate::sandbox::{Run, Sandbox};

const RECORDS: &str = "# FNV-1a
[L = 4]

Len = 0
Msg = 00
MD = 811c9dc5

Len = 48
Msg = 666f6f626172
MD = bf9cf968
";

fn fnv(records: &str) -> Run {
    let manifest = example("fnv.toml");
    let sandbox = with("", &manifest[..manifest.find("[[vector]]").unwrap()]);
    sandbox.write("fnv.cl", example("fnv.cl")).write("v.rsp", records).run("--manifest m.toml --vectors v.rsp")
}

#[test]
fn records_that_do_not_fit_are_left_out_and_counted() {
    let unfit = format!("Len = 5\nMsg = 48\nMD = 00000000\nLen = 264\nMsg = {}\nMD = 00000000\n", "00".repeat(33));
    assert_eq!(fnv(&format!("{RECORDS}{unfit}")).passes(64).results()[0]["left_out"], 2);
    fnv(&unfit).refuses("v.rsp", "no usable record: 2 are not whole bytes or do not fit");
    fnv("# Nothing.\n").refuses("v.rsp", "no usable record");
}

#[test]
fn a_file_takes_the_place_of_the_manifests_own_checks() {
    let sandbox = with(ADD, &edit(ADD_ONE, "02000000", "03000000"));
    sandbox
        .write("v.rsp", "Len = 32\nMsg = 07000000\nMD = 08000000")
        .run("--manifest m.toml --vectors v.rsp")
        .passes(64);
    fnv(&edit(RECORDS, "bf9c", "0f9c")).ends("wrong", "v.rsp:8");
}

#[test]
fn lines_come_in_any_order_and_others_set_their_buffers() {
    let kernel = "kernel void k(global uchar *out, global uchar *key, global uchar *in, global uint *length) {
        out[get_global_id(0)] = in[get_global_id(0) * 2] - key[get_global_id(0)];
    }";
    let manifest = "vector_files = ['v.rsp']\n[buffers]\nout = { item_bytes = 1 }\nkey = { item_bytes = 1 }
        in = { item_bytes = 2 }\nlength = { length_of = 'in' }
        [[stage]]\nsource = 'k.cl'\nentry = 'k'\nargs = ['out', 'key', 'in', 'length']
        [[vector]]\ninput = { in = '09', key = '01' }\nexpect = { out = '08' }";
    let records = "COUNT = 0\nKey = 02\nLen = 8\nMsg = 09\nMD = 07\n\nKey = 03\nMD = 06\nMsg = 09\nLen = 8
        Len = 8\nMsg = 09\nMD = 05\nKey = 04";
    with(kernel, manifest).write("v.rsp", records).run("--manifest m.toml").passes(64);
}

#[test]
fn a_bad_record_is_refused_at_its_line() {
    for (old, new, line, cause) in [
        ("Len = 48", "Len 48", 8, "expected `Key = value`"),
        ("Len = 48", "Len = many", 8, "not a decimal number"),
        ("Len = 48", "Len = 40", 9, "it has 6 bytes, but `Len` says 40 bits"),
        ("Len = 48\n", "", 8, "lacks `Len`"),
        ("MD = 811c9dc5\n", "", 4, "lacks `MD`"),
        ("bf9cf968", "bf9cf9", 10, "it has 3 bytes, but `hash` holds 4"),
        ("bf9cf968", "bf9cf96z", 10, "not valid hex"),
        ("Msg = 00", "Msg = 00\nSalt = 00", 6, "unknown key `Salt`"),
        ("Len = 0\nMsg = 00\nMD = 811c9dc5", "Header = 00\nNonces =", 4, "this is a search"),
    ] {
        fnv(&edit(RECORDS, old, new)).refuses(&format!("v.rsp:{line}:"), cause);
    }
}

fn utf16(text: &str, unit: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(unit).collect()
}

#[test]
fn files_as_windows_editors_save_them_give_the_same_result() {
    let result = |save: fn(&str) -> Vec<u8>| {
        let sandbox = Sandbox::new();
        sandbox.write("m.toml", save(&format!("vector_files = ['v.rsp']\n{}", example("fnv.toml"))));
        sandbox.write("fnv.cl", save("// Grüße\n#include \"body.h\"\n")).write("body.h", save(&example("fnv.cl")));
        let run = sandbox.write("v.rsp", save(RECORDS)).run("--manifest m.toml").passes(64);
        run.results()[0]["signature"].clone()
    };
    let clean = result(|text| text.into());
    assert_eq!(result(|text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into()), clean);
    assert_eq!(result(|text| utf16(&format!("\u{feff}{}", text.replace('\n', "\r\n")), u16::to_le_bytes)), clean);
    assert_eq!(result(|text| utf16(&format!("\u{feff}{text}"), u16::to_be_bytes)), clean);
    assert_eq!(result(|text| format!("{}\x1a", text.replace('\n', "\r")).into()), clean);
    assert_eq!(result(|text| text.replace("bf9cf968", "BF 9c\tF9 68").replace("666f", "0X666F ").into()), clean);
}

#[test]
fn a_legacy_code_page_in_a_comment_is_harmless_and_unmarked_utf16_is_named() {
    let sandbox = with("", ADD_ONE);
    sandbox.write("k.cl", [b"// Gr\xfc\xdfe\n", ADD.as_bytes()].concat()).run("--manifest m.toml").passes(64);
    sandbox.write("k.cl", utf16(ADD, u16::to_le_bytes)).run("--manifest m.toml").refuses("k.cl:1", "byte-order mark");
}
