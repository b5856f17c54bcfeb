use std::process::{Command, Stdio};

use super::*;

#[test]
fn a_failure_is_repeated_before_the_verdict_and_the_file_to_send() {
    let run = adder("1, 2").run("--manifest add.toml").exits(1);
    let run = run.says("input     01020304").says("expected  02020304").says("actual    03020304");
    let last: Vec<_> = run.stdout.lines().rev().take(2).collect();
    assert_eq!(last[1], "FAIL: 1 of 2 tests failed.");
    assert!(last[0].ends_with(&format!(" reports/{}", run.zip.as_ref().unwrap().file_name().unwrap().display())));
    assert!(!run.console().contains(['\x1b', '\r']));
}

#[test]
fn json_is_alone_on_standard_output() {
    let sandbox = adder("1, 2");
    for (args, code) in [("--manifest add.toml", 1), ("--kernel nothing", 2), ("--device nothing --items 1", 3)] {
        let run = sandbox.run(&format!("{args} --json")).exits(code);
        assert_eq!(serde_json::from_str::<Value>(&run.stdout).unwrap(), run.report);
    }
}

#[test]
fn a_closed_pipe_is_quiet_and_loses_no_zip() {
    let sandbox = adder("1");
    let show = format!("show {}", fixture().file_name().unwrap().display());
    sandbox.write("format-1.zip", fs::read(fixture()).unwrap());
    for args in ["--manifest add.toml", "list", "devices -v", "--help", "completions bash", "schema report", &show] {
        let (_, writer) = std::io::pipe().unwrap();
        let run = sandbox.finish(sandbox.command(args).stdout(writer)).exits(0);
        assert_eq!(run.stderr, "", "{args}");
        assert_eq!(run.report["verdict"] == "pass", args.starts_with("--manifest"));
    }
}

/// A shell in the sandbox, where `$CLVET` is the binary.
#[cfg(unix)]
fn shell(sandbox: &Sandbox, line: &str) -> Command {
    let (clvet, mut shell) = (sandbox.command(""), Command::new("sh"));
    shell.args(["-c", line]).current_dir(sandbox.path("")).env("CLVET", clvet.get_program());
    shell.envs(clvet.get_envs().filter_map(|(name, value)| Some((name, value?))));
    shell
}

#[cfg(unix)]
#[test]
fn a_run_under_nohup_outlives_a_hang_up() {
    let sandbox = adder("1");
    // Opening the pipe waits for clvet to get that far, and holds it there.
    let line = r#"mkfifo known; nohup "$CLVET" --manifest add.toml --baseline known &
        { kill -HUP $!; echo 'format = 1'; } > known; wait $!"#;
    sandbox.finish(&mut shell(&sandbox, line)).exits(0).says("PASS");
}

/// `script` gives clvet a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_a_bar_and_colours_unless_no_color_is_set() {
    let sandbox = adder("1");
    let on_terminal = |no_color: Option<&str>| {
        let mut script = shell(&sandbox, r#"script -qec '"$CLVET" --manifest add.toml' /dev/null"#);
        script.env("TERM", "xterm").env_remove("NO_COLOR");
        script.envs(no_color.map(|value| ("NO_COLOR", value)));
        sandbox.finish(script.stdin(Stdio::null())).exits(0).says("% ").stdout
    };
    has(&on_terminal(None), "\x1b[32mpass");
    lacks(&on_terminal(Some("1")), "\x1b[32m");
}

#[test]
fn runs_at_one_time_get_a_zip_each() {
    let sandbox = Sandbox::new();
    let start = |seed| {
        sandbox.command(&format!("--kernel none --seed {seed}")).stderr(Stdio::null()).stdout(Stdio::null()).spawn()
    };
    let runs: Vec<_> = (0..6).map(|seed| start(seed).unwrap()).collect();
    runs.into_iter().for_each(|mut run| _ = run.wait());
    let report = |zip: &PathBuf| serde_json::from_str::<Value>(&unzip(zip)["report.json"]).unwrap();
    let mut seeds: Vec<_> = sandbox.zips().iter().map(|zip| report(zip)["seed"].as_u64().unwrap()).collect();
    seeds.sort();
    assert_eq!(seeds, [0, 1, 2, 3, 4, 5]);
    assert_eq!(fs::read_dir(sandbox.path("reports")).unwrap().count(), 6);
}

#[test]
fn the_zip_goes_to_the_temporary_folder_if_need_be() {
    let sandbox = adder("1");
    let run = sandbox.run("--manifest add.toml --out add.cl/reports").exits(0).says("cannot write to add.cl/reports");
    assert_eq!(run.zip.unwrap().parent().unwrap(), sandbox.path("tmp"));
}

#[test]
fn list_and_devices_run_nothing() {
    let sandbox = adder("1, 2");
    sandbox.run("list").exits(0).says("luffa ").says("x11 ");
    assert_eq!(sandbox.run("list --manifest add.toml").exits(0).stdout, "add          Adds a step (2 define sets)\n");
    sandbox.run("list --references").exits(0).says("luffa512");
    sandbox.run("list --kernel lufa").exits(2).says("nearest: luffa");
    sandbox.run("devices --verbose").exits(0).says("device 0.0: ").says("CL_DEVICE_MAX_WORK_GROUP_SIZE");
    sandbox.run("devices --device gpu").exits(3).says("no OpenCL device matches");
    let report: Value = serde_json::from_str(&sandbox.run("devices --json").exits(0).stdout).unwrap();
    assert_eq!(report["devices"][0]["type"], "cpu");
    assert!(sandbox.zips().is_empty());
}

#[test]
fn bench_gives_a_rate_only_for_right_answers() {
    let run = adder("1, 2").run("bench --manifest add.toml").exits(1);
    let line = |step| run.stdout.lines().find(|line| line.contains(&format!("[STEP={step}]"))).unwrap();
    ["build ", "H/s (spread "].iter().for_each(|words| has(line(1), words));
    lacks(line(2), "H/s");
    assert!(run.results()[0]["bench"]["hashes_per_second"].as_f64().unwrap() > 0.0);
    assert_eq!(run.results()[1]["bench"], Value::Null);
}

#[test]
fn help_has_examples_that_parse_and_completions_know_the_options() {
    let sandbox = Sandbox::new();
    let help = sandbox.run("--help").exits(0).stdout;
    let examples: Vec<_> = help.lines().filter_map(|line| line.strip_prefix("  clvet")).collect();
    assert!(examples.len() > 5);
    for example in examples {
        // Arguments are read in order, so a wrong one is met before `--help`.
        sandbox.run(&format!("{} --help", example.split("  ").next().unwrap())).exits(0);
    }
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        sandbox.run(&format!("completions {shell}")).exits(0).says("write-baseline").says("replay");
    }
}

#[test]
fn the_committed_schemas_are_current() {
    let sandbox = Sandbox::new();
    for name in ["manifest", "report", "baseline"] {
        let committed = fs::read_to_string(format!("{ROOT}/schemas/{name}.json")).unwrap();
        let current = sandbox.run(&format!("schema {name}")).exits(0).stdout;
        assert!(committed.lines().eq(current.lines()), "run `cargo run -- schema {name} > schemas/{name}.json`");
    }
}
