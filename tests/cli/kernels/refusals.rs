//! Bad manifests: each is refused with its file, line and cause, exit 2 and a zip.

use std::fs::File;

use super::{ADD, ADD_ONE, edit, example, run, with};

#[test]
fn a_bad_value_is_refused_at_its_line() {
    let (slot, args) = ("item_bytes = 4", r#"args = ["in", "out"]"#);
    for (old, new, line, cause) in [
        (slot, "item_bytes 4", 2, "expected `=`"),
        (slot, "item_byte = 4", 2, "unknown field `item_byte`"),
        (slot, "item_bytes = -4", 2, "invalid value"),
        (slot, "item_bytes = 0", 2, "is empty"),
        (slot, "item_bytes = 4, bytes = 4", 2, "exactly one of"),
        (slot, "item_bytes = 1073741825", 2, "limit of 1 GiB"),
        (slot, "item_bytes = 4, swap = 8", 2, "no whole number of 8-byte words"),
        (slot, "length_of = 'in'", 2, "needs a buffer with `item_bytes`"),
        (slot, "file = 'gone.bin'", 2, "cannot read gone.bin"),
        ("k.cl", "gone.cl", 6, "cannot read gone.cl"),
        ("k.cl", ".", 6, "no such file"),
        ("ADD = 1", "'A B' = 1", 8, "not a valid name"),
        (args, "args = ['in', 'otu']", 9, "no buffer named `otu`; nearest: out"),
        (args, "args = [{ uchar = 256 }]", 9, "from 0 to 255"),
        (args, "args = [{ int = 1.5 }]", 9, "not a whole number"),
        (args, "args = [{ word = 1 }]", 9, "one of the keys"),
        (args, "args = [{ local = 0 }]", 9, "cannot be empty"),
        (args, "local_size = 0", 9, "from 1 to"),
        (args, "local_size = 'N'", 9, "`N` is not a define"),
        (args, "local_size = 3\nglobal_size = 4", 9, "does not divide"),
        (args, "max_local_size = 3\nlocal_size = 4", 9, "not both"),
        (args, "global_size = [1, 1, 1, 1]", 9, "one to three dimensions"),
        (args, "global_size = [65536, 65537]", 9, "limit of 2^32"),
        (args, "lanes = 65537", 9, "limit of 65536"),
        (args, "item_axis = 2", 9, "0 or 1"),
        ("01000000", "010000", 12, "has 3 bytes for `in`, which holds 4"),
        ("01000000", "0100000g", 12, "'g' is no hex digit"),
        ("02000000", "0200000", 13, "odd number of digits"),
        ("02000000", "0200000000", 13, "has 5 bytes for `out`"),
    ] {
        run(ADD, &edit(ADD_ONE, old, new)).refuses(&format!("m.toml:{line}:"), cause);
    }
}

#[test]
fn a_manifest_that_would_check_nothing_is_refused() {
    let unchecked = &ADD_ONE[..ADD_ONE.find("[[vector]]").unwrap()];
    let sweep = format!("{unchecked}[sweep]\nreference = 'sha256'\ninput = 'in'\n");
    for (manifest, cause) in [
        (unchecked.into(), "checks nothing"),
        (edit(ADD_ONE, r#"{ out = "02000000" }"#, "{}"), "vector 1 expects nothing"),
        (edit(ADD_ONE, r#", "out"]"#, "]"), "no stage takes `out`"),
        (edit(ADD_ONE, "args", "only = 'search'\nargs"), "there is no [search]"),
        (edit(ADD_ONE, "args", "check = { out = 'sha256' }\nargs"), "needs a [sweep]"),
        (format!("{ADD_ONE}[matrix]\nA = []"), "would hold no test"),
        (format!("{sweep}output = 'out'\nitems = 0"), "0 items checks nothing"),
        (format!("{sweep}output = 'out'\noutput_bytes = 0"), "must be from 1"),
        (edit(&sweep, "args", "only = 'search'\ncheck = { out = 'sha256' }\nargs"), "this stage is left out"),
        (sweep, "this sweep checks nothing"),
    ] {
        run(ADD, &manifest).refuses("m.toml:", cause);
    }
}

#[test]
fn a_search_that_cannot_work_is_refused() {
    let hits = r#"buffer = "found""#;
    for (old, new, cause) in [
        ("[nonce]\nheader = \"header\"", "[nonce]\nheader = 'header'\nfrom = 'argument'", "a stage must take"),
        ("bytes = 76", "bytes = 72", "needs 76 bytes or more"),
        (r#"{ value = "target" }"#, "{ ulong = 0 }", "a search needs `target`"),
        (hits, "buffer = 'found', capacity = 256", "room for 255 hits"),
        (hits, "buffer = 'found', first_at = 0", "overlap"),
        (hits, "buffer = 'digest'", "must be a `bytes` buffer"),
        ("hits =", "count = 16777217\nhits =", "limit of 16777216"),
    ] {
        let sandbox = with("", &edit(&example("miner.toml"), old, new));
        sandbox.write("miner.cl", "").run("--manifest m.toml").refuses("m.toml:", cause);
    }
}

#[test]
fn define_sets_have_limits() {
    let matrix = |keys: usize, more: &str| {
        format!("{ADD_ONE}[matrix]\n{}{more}", (0..keys).map(|n| format!("A{n} = [0, 1]\n")).collect::<String>())
    };
    run(ADD, &matrix(100, "")).refuses("m.toml:27:", "limit of 4096 define sets");
    run(ADD, &matrix(12, &format!("B = ['{}']", "x".repeat(2000)))).refuses("m.toml:27:", "limit of 4 MiB");
}

#[test]
fn an_oversized_file_is_refused() {
    for (name, mebibytes) in [("m.toml", 16), ("k.cl", 16), ("v.rsp", 256)] {
        let sandbox = with(ADD, ADD_ONE);
        File::create(sandbox.path(name)).unwrap().set_len((mebibytes << 20) + 1).unwrap();
        sandbox.run("--manifest m.toml --vectors v.rsp").refuses(name, &format!("limit of {mebibytes} MiB"));
    }
}

#[cfg(unix)]
#[test]
fn a_pipe_that_a_manifest_names_is_not_waited_for() {
    let sandbox = with(ADD, &edit(ADD_ONE, "k.cl", "pipe"));
    assert!(std::process::Command::new("mkfifo").arg(sandbox.path("pipe")).status().unwrap().success());
    sandbox.run("--manifest m.toml").refuses("m.toml:6:", "cannot read pipe");
}
