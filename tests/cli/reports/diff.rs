use serde_json::json;

use super::*;

/// A device's name and driver version, and the status of its one test, if it has that test.
type Device<'a> = (&'a str, &'a str, Option<&'a str>);

fn write(sandbox: &Sandbox, name: &str, devices: &[Device]) {
    forge(sandbox, name, &stored(), |report| {
        let (mut listed, mut results) = (Vec::new(), Vec::new());
        for (number, (name, version, status)) in devices.iter().enumerate() {
            let (id, mut result) = (format!("0.{number}"), report["results"][0].clone());
            listed.push(json!({ "id": id, "name": name, "platform": "P", "driver_version": version }));
            (result["device"], result["status"]) = (id.into(), json!(status));
            results.extend(status.map(|_| result));
        }
        (report["devices"], report["results"]) = (listed.into(), results.into());
    });
}

fn diff(old: &[Device], new: &[Device]) -> Run {
    let sandbox = Sandbox::new();
    write(&sandbox, "old.zip", old);
    write(&sandbox, "new.zip", new);
    sandbox.run("diff old.zip new.zip")
}

const PASS: Option<&str> = Some("pass");
const WRONG: Option<&str> = Some("wrong");

#[test]
fn an_edit_that_breaks_a_kernel_shows_with_its_signature() {
    let sandbox = adder("1");
    let old = sandbox.run("--manifest add.toml").exits(0).zip.unwrap();
    let new = sandbox.write("add.cl", KERNEL.replace('+', "-")).run("--manifest add.toml").exits(1).zip.unwrap();
    let diff = |old, new| sandbox.finish(sandbox.command("diff").args([old, new]));
    diff(&old, &new).exits(1).says("Broke:\n  add [STEP=1] on 0.0").says("Kernel signatures:\n  add [STEP=1]: ");
    diff(&new, &old).exits(0).says("Mended:\n  add [STEP=1]");
    lacks(&diff(&old, &old).exits(0).stdout, "signatures");
}

#[test]
fn each_change_of_status_has_its_heading() {
    for (old, new, code, heading) in [
        (PASS, Some("crash"), 1, "Broke"),
        (PASS, Some("not-run"), 1, "Broke"),
        (PASS, Some("skip"), 0, "No longer tested"),
        (PASS, None, 0, "No longer tested"),
        (WRONG, Some("not-run"), 0, "No longer tested"),
        (WRONG, Some("timeout"), 0, "Still fails"),
        (None, WRONG, 0, "Fails, and was not tested before"),
    ] {
        let run = diff(&[("A", "1", PASS), ("B", "1", old)], &[("A", "1", PASS), ("B", "1", new)]);
        run.exits(code).says(&format!("{heading}:\n  add [STEP=1] on 0.1 B"));
    }
}

#[test]
fn devices_are_matched_by_name_and_not_by_id() {
    let run = diff(&[("A", "1", PASS), ("B", "1", WRONG)], &[("B", "2", WRONG), ("A", "1", PASS)]);
    run.exits(0).says("0.0 B: P, driver 1 -> P, driver 2");
}

#[test]
fn devices_of_one_name_are_matched_by_driver_then_in_order() {
    diff(&[("A", "1", PASS), ("A", "2", WRONG)], &[("A", "2", WRONG), ("A", "1", PASS)]).exits(0);
    diff(&[("A", "1", PASS), ("A", "1", PASS)], &[("A", "1", PASS), ("A", "1", WRONG)]).exits(1).says("on 0.1 A");
    diff(&[("A", "1", PASS), ("A", "1", PASS)], &[("A", "1", PASS)]).exits(0).says("only in the old zip: device 0.1");
}

#[test]
fn it_does_not_pass_when_nothing_was_compared() {
    diff(&[("A", "1", PASS)], &[]).exits(1).says("the new run tested nothing");
    diff(&[("A", "1", PASS)], &[("B", "1", PASS)]).exits(3).says("0 tests ran in both");
}

#[test]
fn a_driver_that_breaks_outside_the_tests_counts() {
    let (sandbox, report) = (Sandbox::new(), stored());
    let problems = json!([{ "call": "clGetDeviceIDs", "message": "it crashed", "severity": "broken" }]);
    forge(&sandbox, "old.zip", &report, |_| {});
    forge(&sandbox, "new.zip", &report, |report| report["problems"] = problems);
    sandbox.run("diff old.zip new.zip").exits(1).says("Broke:\n  it crashed");
    sandbox.run("diff new.zip old.zip").exits(0).says("no more: it crashed");
}
