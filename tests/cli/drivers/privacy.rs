//! Nothing personal leaves the real binary. All names are invented.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;

use clvet::redact::{Identity, Redactor};
use regex::Regex;

use super::rig::{Rig, has, kernel, logs, manifest};
use crate::sandbox::Run;

const SECRETS: [&str; 6] = ["velmira", "thistledown", "quorrin", "198.51.100.23", "hunter2", "3f2a9c1e"];
const GOSSIP: &str = r"Velmira on THISTLEDOWN (198.51.100.23) read C:\Users\Quorrin\k.cl and /home/quorrin/k.cl:3:4 \
    for GPU-3f2a9c1e-77aa-4b1c-9d0e-5c6b7a8d9e0f, vel\x1b[1mmira";

fn as_velmira(rig: &Rig, mut command: Command) -> Run {
    command.env("USER", "velmira").env("HOME", rig.path("velmira")).env("HOSTNAME", "thistledown");
    command.env("POCL_NOTE", rig.path("velmira/x")).env("POCL_TOKEN", "hunter2").env("WALLET", "hunter2");
    let run = rig.finish(&mut command);
    let texts = run.entries.iter().flat_map(|(name, text)| [name, text]).chain([&run.stdout, &run.stderr]);
    for line in texts.flat_map(|text| text.lines()) {
        assert!(!SECRETS.iter().any(|secret| line.to_lowercase().contains(secret)), "{line}");
    }
    run
}

/// Failures of every kind, with `words` wherever a driver can put them.
fn failing(words: &str) -> Rig {
    let rig = Rig::with(&format!(
        "CL_DEVICE_NAME = {words}; CL_PLATFORM_NAME = {words}; CL_DRIVER_VERSION = 31.0.101.5186 {words}
        load = print {words}; exit = puts {words}; exit = abort; clGetProgramBuildInfo is:0x1183 = answer {words}
        clFinish = callback {words}; clFinish = print {words}; clFinish kernel:first = crash
        clEnqueueReadBuffer kernel:other is:256 = flip"
    ));
    for name in ["passes", "broken"] {
        rig.write(&format!("m/{name}.toml"), manifest(name)).write(&format!("m/{name}.cl"), kernel(name));
    }
    rig.write("m/broken.cl", format!("#error {words}")).write("vendors/stale.icd", "/opt/gone.so");
    rig
}

#[test]
fn what_drivers_and_paths_bring_in_is_redacted_everywhere() {
    let rig = failing(&GOSSIP.replace("\\\n", "")).and("velmira", "load = crash");
    rig.write("m/velmira-kernel.toml", manifest("passes") + r#"matrix = { BY = ["velmira"] }"#);
    let run = as_velmira(&rig, rig.command(&format!("--out {}", rig.path("velmira/out").display()))).exits(1);
    for kept in ["<user> on <host> (<address>)", r"C:\Users\<user>\k.cl", "k.cl:3:4", "31.0.101.5186", "<home>/x"] {
        has(&logs(&run), kept);
    }
    as_velmira(&rig, rig.command("--json")).exits(1).says("<host>");
    as_velmira(&rig, rig.bare("devices --verbose")).says("<host>");
    as_velmira(&rig, rig.bare("devices --json")).says("<host>");
    assert_eq!(fs::read_dir(rig.path("tmp")).unwrap().count(), 0);
}

#[test]
fn the_zip_can_be_found_from_the_home_folder() {
    let rig = Rig::healthy();
    let mut command = rig.bare(&format!("--manifest ../m --out {}", rig.path("velmira/out").display()));
    command.current_dir(rig.path("tmp"));
    as_velmira(&rig, command).exits(0).says(" ~/out/clvet-");
}

#[test]
fn errors_are_redacted() {
    let rig = Rig::healthy();
    rig.write("velmira/bad.toml", "velmira = [");
    for args in [
        "--manifest velmira/bad.toml",
        "--manifest /home/quorrin/missing.toml",
        "list --manifest velmira/bad.toml",
        "--kernel velmira",
        "--kernel sha256 --vectors /home/quorrin/missing.rsp",
        "--items velmira",
        "--thistledown",
    ] {
        as_velmira(&rig, rig.bare(args)).exits(2).says("<");
    }
    as_velmira(&rig, rig.command("--device velmira")).exits(3).says("<user>");
    as_velmira(&rig, rig.command("--out velmira/bad.toml/out")).exits(0).says("cannot write");
}

#[test]
fn no_word_of_the_report_s_own_structure_is_lost_when_it_is_a_name() {
    let rig = failing("x");
    let runs = [rig.run("").exits(1), rig.run("bench --kernel passes").exits(0)];
    // JSON's keys and the values that are ours; HTML's tags, styles and entities.
    let json = r#""[a-z_]+":|"(status|verdict|severity|cause|call)": "[^"]*""#;
    let structure = [(".json", json), (".html", r"(?s)<style.*?</style>|<script.*?</script>|<[^>]*>|&\w+;")];
    let mut ours = BTreeSet::new();
    for (name, text) in runs.iter().flat_map(|run| &run.entries) {
        for (_, pattern) in structure.iter().filter(|(end, _)| name.ends_with(end)) {
            ours.extend(Regex::new(pattern).unwrap().find_iter(text).map(|found| found.as_str()));
        }
    }
    let ours = Vec::from_iter(ours).join("\n");
    let words = Regex::new("[A-Z]?[a-z]+|[a-z]+([-_][a-z]+)+").unwrap();
    let names: BTreeSet<_> = words.find_iter(&ours).map(|word| word.as_str().to_lowercase()).collect();
    assert!(names.contains("verdict") && names.contains("crash"));
    let harms = |name: &&String| {
        let identity = Identity { users: vec![name.to_string()], hosts: vec![name.to_string()], ..Identity::default() };
        Redactor::new(&identity).scrub(&ours) != ours
    };
    let harmful: Vec<_> = names.iter().filter(harms).collect();
    assert!(harmful.is_empty(), "add these to src/redact/words.txt: {harmful:?}");

    let run = rig.finish(rig.command("").env("USER", "status").env("HOSTNAME", "results")).exits(1);
    assert_eq!(run.statuses(), runs[0].statuses());
}
