use super::*;
use crate::drivers::rig::Rig;

/// Each case's `failure`, `error` or `skipped`, or `pass`.
pub fn cases(xml: &str) -> Vec<String> {
    let document = roxmltree::Document::parse(xml).unwrap();
    let kinds = ["failure", "error", "skipped"];
    let kind = |case: roxmltree::Node| {
        assert!(case.has_attribute("name") && case.has_attribute("classname"));
        kinds.into_iter().find(|&kind| case.children().any(|child| child.has_tag_name(kind))).unwrap_or("pass").into()
    };
    let cases: Vec<String> = document.descendants().filter(|node| node.has_tag_name("testcase")).map(kind).collect();
    assert_eq!(document.root_element().attribute("tests"), Some(&*cases.len().to_string()));
    cases
}

#[test]
fn each_result_is_a_case() {
    let sandbox = adder("1, 2, 'a<b&c]]>'");
    sandbox.run("--manifest add.toml --junit new/folder/junit.xml").exits(1);
    let xml = read(&sandbox, "new/folder/junit.xml");
    assert_eq!(cases(&xml), ["pass", "failure", "error"]);
    has(&xml, "actual    03020304");
    has(&xml, "CL_BUILD_ERROR");
}

#[test]
fn a_known_failure_is_skipped_and_one_that_passes_fails() {
    let sandbox = adder("1, 2");
    sandbox.write("known.toml", "format = 1\nknown = [{ kernel = 'add', reason = 'ticket 7' }]");
    sandbox.run("--manifest add.toml --baseline known.toml --junit junit.xml").exits(1);
    assert_eq!(cases(&read(&sandbox, "junit.xml")), ["failure", "skipped"]);
}

#[test]
fn it_is_red_when_nothing_ran() {
    let sandbox = adder("1");
    sandbox.write("needy.toml", manifest("1") + "\nrequires = { extensions = ['cl_no_such'] }");
    for (args, code, expected) in [
        ("--manifest missing.toml", 2, &["error"][..]),
        ("--manifest add.toml --device nothing", 3, &["error"]),
        ("--manifest needy.toml", 3, &["skipped", "error"]),
        ("replay missing.zip", 2, &["error"]),
    ] {
        sandbox.write("junit.xml", "stale").run(&format!("{args} --junit junit.xml")).exits(code);
        assert_eq!(cases(&read(&sandbox, "junit.xml")), expected, "{args}");
    }
}

#[test]
fn it_is_red_when_a_driver_broke() {
    for (rules, expected) in [("load = crash", &["error"][..]), ("clCreateContext = return -6", &["error", "error"])] {
        let rig = Rig::healthy().and("bad", rules);
        rig.run("--junit junit.xml").exits(1);
        let (passed, rest): (Vec<_>, Vec<_>) =
            cases(&read(&rig, "junit.xml")).into_iter().partition(|case| case == "pass");
        assert_eq!(passed.len(), 2);
        assert_eq!(rest, expected);
    }
}

#[test]
fn a_file_that_cannot_be_written_is_an_error_that_loses_no_zip() {
    let sandbox = adder("1");
    // The first is found out before the tests, and the second after them.
    for (path, tests) in [("add.cl/junit.xml", 0), ("tmp", 1)] {
        let run = sandbox.run(&format!("--manifest add.toml --junit {path}")).exits(2).says("cannot write");
        assert_eq!((run.results().len(), run.report["problems"].as_array().unwrap().len()), (tests, 1));
    }
}

#[cfg(unix)]
#[test]
fn it_is_red_while_the_run_lasts_and_after_an_interrupt() {
    use std::io::{BufRead, BufReader};
    use std::process::{Command, Stdio};

    let sandbox = adder("1");
    let mut command = sandbox.command("--manifest add.toml --repeat 4000000000 --junit junit.xml");
    let mut child = command.stdout(Stdio::piped()).spawn().unwrap();
    BufReader::new(child.stdout.take().unwrap()).read_line(&mut String::new()).unwrap();
    let meanwhile = read(&sandbox, "junit.xml");
    Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!(child.wait().unwrap().code(), Some(130));
    assert_eq!(cases(&meanwhile), ["error"]);
    assert_eq!(cases(&read(&sandbox, "junit.xml")), ["error"]);
    has(&unzip(&sandbox.zips()[0])["summary.txt"], "INCOMPLETE");
}
