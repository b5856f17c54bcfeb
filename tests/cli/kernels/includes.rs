//! `#include`, and the place that a build error names.

use super::{ADD, ADD_ONE, edit, with};
use crate::sandbox::Sandbox;

const RUN: &str = "--manifest m.toml";

/// The adding kernel after these lines, which must define `ADD` as 1.
fn after(lines: &str) -> Sandbox {
    with(&format!("{lines}\n{ADD}"), &format!("include = ['more']\n{}", edit(ADD_ONE, "defines = { ADD = 1 }", "")))
}

#[test]
fn includes_are_found_beside_their_file_and_then_in_the_folders() {
    let sandbox = after("  #  include \"a b\\one.h\" // why\n#include <four.h>\n#define ADD (TWO + THREE - FOUR)");
    sandbox.write("a b/one.h", "#include \"two.h\"\n#include \"three.h\"").write("a b/two.h", "#define TWO 2");
    sandbox.write("two.h", "#error").write("more/two.h", "#error");
    sandbox.write("more/three.h", "#define THREE 3").write("more/four.h", "#define FOUR 4").run(RUN).passes(64);
}

#[test]
fn a_missing_or_cyclic_include_is_harmless_where_the_compiler_would_not_follow_it() {
    let sandbox = after(
        "#if 0\n#include \"gone.h\"\n#include \"k.cl\"\n#endif\n/*\n#include \"gone.h\"\n*/\n// #include \"gone.h\"
         #include \"a.h\"\n#include \"b.h\"\n#include \"b.h\"",
    );
    sandbox.write("a.h", "// A.\n#ifndef A\n#define A\n#include \"b.h\"\n#endif\n");
    sandbox.write("b.h", "#pragma once\n#include \"a.h\"\n#include \"b.h\"\nenum { ADD = 1 };").run(RUN).passes(64);
}

#[test]
fn a_live_one_fails_the_build_at_its_line() {
    after("\n#include \"gone.h\"")
        .run(RUN)
        .ends("build-error", "k.cl:2")
        .says("cannot find the include file \"gone.h\"");
    let run = after("#include \"a.h\"").write("a.h", "\n\n#include \"k.cl\"").run(RUN);
    run.ends("build-error", "a.h:3").says("cyclic include of \"k.cl\"");
}

#[test]
fn a_build_error_has_its_file_line_and_excerpt() {
    let lines = "#include \"a.h\"\n#if 0\n#include \"a.h\"\n#endif\n";
    let sandbox = after(&format!("{lines}constant int x = mistake;"));
    let run = sandbox.write("a.h", "#define ADD 1\n\n\n\n\n\n").run(RUN).ends("build-error", "k.cl:5");
    assert!(run.entries["summary.txt"].contains(">    5 | constant int x = mistake;"));
    let run = after(lines).write("a.h", "// One.\nblunder x;\n// Three.").run(RUN).ends("build-error", "a.h:2");
    run.says(">    2 | blunder x;").says("3 | // Three.");
}

#[test]
fn guarded_headers_may_all_include_each_other_but_others_meet_a_limit() {
    let headers = |guarded: bool| {
        let sandbox = after("#if 0\n#include \"0.h\"\n#endif\n#include \"30.h\"\n#define ADD (N0 + 1)");
        for n in 0..=30 {
            let earlier: String = (0..n).rev().map(|other| format!("#include \"{other}.h\"\n")).collect();
            let body = format!("{earlier}enum {{ N{n} }};\n");
            let text = if guarded { format!("#ifndef H{n}\n#define H{n}\n{body}#endif") } else { body };
            sandbox.write(&format!("{n}.h"), text);
        }
        sandbox.run(RUN)
    };
    headers(true).passes(64);
    headers(false).refuses("m.toml:7", "limit of 10000 includes");
}

#[test]
fn includes_have_limits_of_depth_and_size() {
    let sandbox = after("#include \"1.h\"");
    (1..=65).for_each(|n| _ = sandbox.write(&format!("{n}.h"), format!("#include \"{}.h\"", n + 1)));
    sandbox.run(RUN).refuses("64.h:1", "depth limit of 64");
    sandbox.write("64.h", "#define ADD 1").run(RUN).passes(64);
    let sandbox = after(&"#include \"big.h\"\n".repeat(17));
    sandbox.write("big.h", " ".repeat(1 << 20)).run(RUN).refuses("big.h:1", "limit of 16 MiB");
}
