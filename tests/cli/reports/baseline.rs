use super::*;
use crate::drivers::rig::Rig;

const RUN: &str = "--manifest add.toml --baseline known.toml";

fn entry(keys: &str) -> String {
    format!("format = 1\n[[known]]\nreason = \"ticket 7\"\n{keys}\n")
}

#[test]
fn a_known_failure_does_not_fail_the_run() {
    let sandbox = adder("1, 2");
    let keys = "kernel = 'ADD'\ndefines = { STEP = 2, OTHER = false }\nplatform = 'portable*lang*'\ndriver = '*.*'";
    let run = sandbox.write("known.toml", entry(keys)).run(RUN).exits(0).says("1 failed as the baseline expects");
    has(&run.stdout, "(baseline: ticket 7)");
    assert_eq!(run.statuses(), ["pass", "wrong"]);
    assert_eq!(run.report["verdict"], "pass");
    assert_eq!(run.results()[1]["known"], "ticket 7");
}

#[test]
fn an_entry_covers_only_what_matches_every_key() {
    let sandbox = adder("2");
    let misses = ["kernel = 'ad'", "kernel = 'add*d'", "defines = { STEP = 22 }", "device = '*no such*'"];
    let more = ["driver = '0.0.0'", "id = '0.1'", "variant = 'tuned'", "kernel = 'add'\nstatus = 'crash'"];
    for keys in misses.iter().chain(&more) {
        sandbox.write("known.toml", entry(keys)).run(RUN).exits(1);
    }
}

#[test]
fn a_known_failure_that_passes_fails_the_run() {
    let sandbox = adder("1");
    let run = sandbox.write("known.toml", entry("kernel = 'add'\nstatus = 'wrong'")).run(RUN).exits(1);
    assert_eq!(run.says("the baseline is out of date").says("ticket 7").statuses(), ["pass"]);
}

#[test]
fn a_written_baseline_is_met_by_the_same_run_and_no_worse_one() {
    let sandbox = adder("1, 2, 'oops'");
    sandbox.run("--manifest add.toml --write-baseline known.toml").exits(1);
    sandbox.run(RUN).exits(0).says("2 failed as the baseline expects");
    sandbox.write("add.toml", manifest("1, 2, 3")).run(RUN).exits(1).says("1 of 3 tests failed");
}

#[test]
fn rewriting_keeps_what_holds_and_drops_what_passes() {
    let sandbox = adder("1, 2");
    let entries = [("{ STEP = 1 }", "mended"), ("{ STEP = 2 }", "holds"), ("{ STEP = 9 }", "elsewhere")];
    let entries = entries.map(|(defines, reason)| format!("[[known]]\ndefines = {defines}\nreason = '{reason}'\n"));
    sandbox.write("known.toml", format!("format = 1\n{}", entries.concat()));
    sandbox.run(&format!("{RUN} --write-baseline known.toml")).exits(1);
    let written = read(&sandbox, "known.toml");
    let reasons: Vec<_> = written.lines().filter_map(|line| line.strip_prefix("reason = ")).collect();
    assert_eq!(reasons, ["\"holds\"", "\"elsewhere\""]);
    sandbox.run(RUN).exits(0);

    sandbox.run("--manifest add.toml --device nothing --write-baseline known.toml").exits(3);
    assert_eq!(read(&sandbox, "known.toml"), written, "a run that tested nothing must not empty it");
}

#[test]
fn a_written_baseline_tells_devices_of_one_name_apart() {
    let rig = Rig::driverless().and("bad", "clFinish kernel:first = return -5").and("good", "");
    let run = |args| {
        let mut command = rig.command(args);
        let (_, rules) = command.get_envs().find(|(name, _)| *name == "MOCK_GOOD").unwrap();
        let rules = rules.unwrap().to_str().unwrap().replace("NAME=good", "NAME=bad");
        rig.finish(command.env("MOCK_GOOD", rules))
    };
    run("--write-baseline known.toml").exits(1);
    has(&read(&rig, "known.toml"), "id = \"0.0\"");
    run("--baseline known.toml").exits(0).says("3 tests passed on 2 devices, 1 failed as the baseline expects");
}

#[test]
fn a_baseline_saved_on_windows_is_read() {
    let sandbox = adder("2");
    let text = format!("\u{feff}{}", entry("kernel = 'add'").replace('\n', "\r\n"));
    sandbox.write("known.toml", &text).run(RUN).exits(0);
    sandbox.write("known.toml", text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).run(RUN).exits(0);
}

#[test]
fn a_bad_baseline_is_refused_with_its_line_and_a_zip() {
    let sandbox = adder("1");
    sandbox.run(RUN).exits(2).says("cannot read known.toml");
    for (text, words) in [
        (entry("kernal = 'add'"), "known.toml:4: unknown field `kernal`"),
        (entry("kernel = "), "known.toml:4: "),
        (entry(""), "known.toml:2: this entry names no kernel"),
        (entry("kernel = 'add'\nstatus = 'pass'"), "known.toml:2: this entry's `status` is not a kind of failure"),
        ("format = 1\n\n[[known]]\nkernel = 'add'".into(), "known.toml:3: missing field `reason`"),
        ("\nformat = 2\nnew = true".into(), "known.toml:2: this clvet reads baselines of format 1, not 2"),
        (String::new(), "known.toml:1: missing field `format`"),
    ] {
        let run = sandbox.write("known.toml", text).run(RUN).exits(2).says(words);
        has(&run.entries["summary.txt"], words);
    }
}
