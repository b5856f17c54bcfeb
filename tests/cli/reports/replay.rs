use serde_json::json;

use super::*;

const REPLAY: &str = "replay theirs.zip --manifest add.toml";

#[test]
fn only_the_failed_tests_run_and_a_changed_source_is_said() {
    let sandbox = adder("1, 2");
    forge(&sandbox, "theirs.zip", &sandbox.run("--manifest add.toml").report, |_| {});
    let run = sandbox.run(REPLAY).exits(1);
    assert_eq!(steps(&run), ["2"]);
    lacks(&run.console(), "signature");
    sandbox.write("add.cl", KERNEL.replace("STEP", "1")).run(REPLAY).exits(0).says("its signature is");
}

#[test]
fn seed_size_and_rounds_come_from_the_zip() {
    let sandbox = Sandbox::new();
    let first = sandbox.run("--kernel sha256 --variant compact --items 64 --seed 77 --repeat 2").exits(0);
    forge(&sandbox, "theirs.zip", &first.report, |report| report["results"][0]["status"] = "wrong".into());
    let again = sandbox.run("replay theirs.zip").exits(0);
    assert_eq!((again.results().len(), &again.report["seed"]), (1, &77.into()));
    for key in ["variant", "defines", "signature", "items", "checked"] {
        assert_eq!(again.results()[0][key], first.results()[0][key]);
    }
    // The sender's manifest had another size than ours.
    forge(&sandbox, "theirs.zip", &first.report, |report| {
        (report["results"][0]["status"], report["settings"]) = ("wrong".into(), json!({}));
    });
    assert_eq!(sandbox.run("replay theirs.zip").exits(0).results()[0]["items"], 64);
}

#[test]
fn a_test_that_was_in_flight_is_replayed() {
    let sandbox = adder("1");
    forge(&sandbox, "theirs.zip", &stored(), |report| {
        report["results"].as_array_mut().unwrap().truncate(1);
        (report["results"][0]["status"], report["results"][0]["running"]) = ("not-run".into(), true.into());
    });
    assert_eq!(sandbox.run(REPLAY).exits(0).statuses(), ["pass"]);
}

#[test]
fn no_define_option_or_path_is_taken_from_the_zip_and_what_is_left_out_is_no_pass() {
    let sandbox = adder("1");
    let mut report = stored();
    report["results"].as_array_mut().unwrap().truncate(2);
    report["results"][0]["status"] = "wrong".into();
    for (pointer, value, words) in [
        ("/results/1/defines", json!({ "STEP": "1 -I /" }), "add [STEP=1 -I /] is in no local manifest"),
        ("/results/1/defines", json!({ "STEP": "1", "MORE": "1" }), "add [MORE=1 STEP=1] is in no local manifest"),
        ("/results/1/kernel", json!("./add.toml"), "./add.toml [STEP=2] is in no local manifest"),
        ("/settings/build_options", json!(["-DSTEP=oops"]), "give --build-option if you trust that"),
        ("/settings/vectors", json!("add.cl"), "give your copy with --vectors"),
    ] {
        forge(&sandbox, "theirs.zip", &report, |report| *report.pointer_mut(pointer).unwrap() = value);
        let run = sandbox.run(REPLAY).exits(2).says(words);
        assert_eq!((steps(&run), run.statuses()), (vec!["1"], vec!["pass"]));
    }
    assert!(sandbox.run("replay theirs.zip").exits(2).results().is_empty());
}

#[test]
fn a_zip_without_failures_is_no_pass() {
    let sandbox = adder("1");
    forge(&sandbox, "theirs.zip", &stored(), |report| report["results"].as_array_mut().unwrap().truncate(1));
    sandbox.run(REPLAY).exits(3).says("no failed test to replay");
    sandbox.run(&format!("{REPLAY} --shard 1/2")).exits(2);
}

#[test]
fn a_zip_cannot_ask_for_endless_work() {
    let sandbox = adder("2, 'oops'");
    for (pointer, value) in
        [("/settings/items", u64::MAX), ("/results/1/items", 1 << 40), ("/settings/repeat", 1 << 31)]
    {
        forge(&sandbox, "theirs.zip", &stored(), |report| {
            report["settings"]["items"] = 0.into();
            *report.pointer_mut(pointer).unwrap() = value.into();
        });
        sandbox.run(REPLAY).exits(2).says("give --items and --repeat");
        sandbox.run(&format!("{REPLAY} --items 64 --repeat 1")).exits(1);
    }
}
