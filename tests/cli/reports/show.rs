use serde_json::json;

use super::*;

#[test]
fn the_format_1_zip_opens() {
    let sandbox = adder("1, 2, 'oops'");
    sandbox.write("old.zip", fs::read(fixture()).unwrap());
    let run = sandbox.run("show old.zip").exits(0).says("FAIL: 2 of 3 tests failed.");
    run.says("actual    03020304").says("add.cl:2").says("pass        0.0 add [STEP=1]");
    sandbox.run("diff old.zip old.zip").exits(0).says("3 tests ran in both");
    assert_eq!(sandbox.run("replay old.zip --manifest add.toml").exits(1).statuses(), ["wrong", "build-error"]);
}

#[test]
fn a_report_with_only_the_fixed_keys_and_unknown_ones_opens() {
    let sandbox = Sandbox::new();
    let report = json!({
        "format": 1, "version": "0.9.0", "seed": 1, "verdict": "fail", "later": [1], "problems": [],
        "devices": [{ "id": "0.0", "name": "A", "platform": "B", "driver_version": "C", "properties": {} }],
        "results": [{
            "kernel": "luffa", "variant": null, "defines": {}, "device": "0.0", "signature": "0", "items": 1,
            "status": "wrong", "checked": 1, "call": null, "message": null,
            "diagnosis": { "cause": "a-later-cause", "evidence": [], "advice": "" },
        }],
    });
    sandbox.write("a.zip", zip_of("unpacked/report.json", report.to_string().as_bytes()));
    sandbox.run("show a.zip").exits(0).says("wrong: luffa on device 0.0 (A, B)");
}

#[test]
fn the_page_in_the_zip_has_all_of_a_failure_and_needs_nothing_else() {
    let sandbox = adder("1, 2, 'oops'");
    let run = sandbox.run("--manifest add.toml").exits(1);
    let page = &run.entries["report.html"];
    has(page, "<h1>FAIL: 2 of 3 tests failed.</h1>");
    has(page, "<mark>02</mark>020304");
    has(page, "<mark>03</mark>020304");
    has(page, "2 |     out[get_global_id(0)]");
    has(page, "CL_BUILD_ERROR");
    has(page, "built with -cl-opt-disable");
    has(page, run.results()[1]["rerun"].as_str().unwrap());
    let links: Vec<_> = page.split("href=\"").skip(1).map(|rest| rest.split('"').next().unwrap()).collect();
    assert_eq!(links, ["#device-1", "#test-2", "#test-3"]);
    links.iter().for_each(|link| has(page, &format!("id=\"{}\"", &link[1..])));
    ["<script", "src=", "url(", "@import"].iter().for_each(|words| lacks(page, words));

    sandbox.finish(sandbox.command("show --html page.html").arg(run.zip.as_ref().unwrap())).exits(0);
    assert_eq!(read(&sandbox, "page.html"), *page);
}

#[test]
fn many_zips_are_grouped_by_device_and_driver_version() {
    let (sandbox, report) = (Sandbox::new(), stored());
    for (name, version, second) in [("a", "1.0", "wrong"), ("b", "1.0", "pass"), ("deep/c", "2.0", "pass")] {
        forge(&sandbox, &format!("in/{name}.zip"), &report, |report| {
            report["devices"][0] = json!({ "id": "0.0", "name": "Card", "platform": "P", "driver_version": version });
            report["results"][1]["status"] = second.into();
            report["results"][1]["diagnosis"]["cause"] = "optimiser".into();
            report["results"].as_array_mut().unwrap().pop();
            report["verdict"] = if second == "pass" { "pass" } else { "fail" }.into();
        });
    }
    forge(&sandbox, "in/none.ZIP", &report, |report| {
        (report["verdict"], report["devices"], report["results"]) = ("untested".into(), json!([]), json!([]));
    });
    sandbox.write("in/notes.txt", "not a zip").write("in/cut.zip", "PK");
    let run = sandbox.run("show in in/a.zip --html grid.html").exits(0);
    let expected = "\
Card, P, driver 1.0
  2 zips: 3 pass, 1 wrong
  add [STEP=2]: 1 pass, 1 wrong; cause optimiser; see in/a.zip

Card, P, driver 2.0
  1 zip: 2 pass

UNTESTED: no OpenCL device was found; in 1 zip, see in/none.ZIP
4 zips: 2 pass, 1 fail, 1 untested; 1 left out
";
    assert_eq!(run.stdout, expected);
    has(&run.stderr, "left out: cannot read in/cut.zip");
    let page = read(&sandbox, "grid.html");
    has(&page, r##"<a class="mark warn" title="add [STEP=2]: 1 pass, 1 wrong" href="#device-1">"##);
    has(&page, r#"<a class="mark good" title="add [STEP=2]: 1 pass">"#);
}

#[test]
fn a_shard_that_one_device_lacks_is_named() {
    let (sandbox, report) = (Sandbox::new(), stored());
    for (name, part) in [("A", 1), ("A", 2), ("B", 2)] {
        forge(&sandbox, &format!("{name}{part}.zip"), &report, |report| {
            report["devices"][0] = json!({ "id": "0.0", "name": name, "platform": "P", "driver_version": "1" });
            report["settings"]["shard"] = json!([part, 2]);
        });
    }
    sandbox.run("show .").exits(0).says("on B, P, driver 1, shard 1/2 is missing");
}
