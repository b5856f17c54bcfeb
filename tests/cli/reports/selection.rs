use super::*;

#[test]
fn kernels_are_chosen_in_any_case_and_unknown_ones_get_the_nearest() {
    let sandbox = adder("1");
    sandbox.write("other.toml", manifest("2"));
    assert_eq!(steps(&sandbox.run("--manifest . --kernel ADD --kernel add").exits(0)), ["1"]);
    let run = sandbox.run("--kernel lufa").exits(2).says("nearest: luffa");
    assert_eq!(run.report["verdict"], "untested");
}

#[test]
fn devices_are_chosen_by_id_type_name_or_platform() {
    let sandbox = adder("1");
    let name = sandbox.run("--manifest add.toml --device 0.0").exits(0).report["devices"][0]["name"].clone();
    for text in ["CPU", "portable", &name.as_str().unwrap()[..3], "gpu --device cpu"] {
        assert_eq!(sandbox.run(&format!("--manifest add.toml --device {text}")).exits(0).statuses(), ["pass"]);
    }
    for text in ["0.1", "gpu", "nothing"] {
        let run = sandbox.run(&format!("--manifest add.toml --device {text}")).exits(3);
        run.says("no OpenCL device matches --device").says("device 0.0: ");
    }
}

#[test]
fn variants_choose_and_defines_override() {
    let sandbox = adder("1, 2");
    sandbox.write("add.toml", manifest("1, 2") + "\nvariant = [{ name = 'one' }, { name = 'two' }]");
    let run = sandbox.run("--manifest add.toml --variant two -D STEP=1").exits(0);
    assert_eq!((steps(&run), &run.results()[0]["variant"]), (vec!["1"], &"two".into()));
    sandbox.run("--manifest add.toml --variant tow").exits(2).says("nearest: two");
    sandbox.run("--manifest add.toml -D 1x=2").exits(2).says("not a valid name");
}

#[test]
fn the_rerun_command_runs_that_test_alone() {
    let sandbox = adder("1, 2, 3");
    let first = sandbox.run("--manifest add.toml --seed 5").exits(1);
    let again = sandbox.run(first.results()[1]["rerun"].as_str().unwrap().strip_prefix("clvet ").unwrap()).exits(1);
    assert_eq!((steps(&again), &again.report["seed"]), (vec!["2"], &5.into()));
    assert_eq!(again.results()[0]["signature"], first.results()[1]["signature"]);
}

#[test]
fn a_command_line_that_does_not_parse_leaves_no_zip() {
    let sandbox = Sandbox::new();
    for args in ["--nonsense", "--items 0", "--timeout nan", "--shard 0/2", "--shard 3/2", "--shard 2", "show"] {
        assert_eq!(sandbox.run(args).exits(2).zip, None, "{args}");
    }
}

#[test]
fn shards_are_even_disjoint_and_stable_and_show_puts_them_together() {
    let sandbox = adder("1, '01', '0x1', '1u', 2");
    let shard = |part, code| sandbox.run(&format!("--manifest add.toml --shard {part}/3")).exits(code);
    let (first, second) = (shard(1, 0), shard(2, 1));
    sandbox.run("show reports").exits(0).says("shard 3/3 is missing");
    let third = shard(3, 0);
    assert_eq!([&first, &second, &third].map(steps), [vec!["1", "1u"], vec!["01", "2"], vec!["0x1"]]);
    sandbox.run("show reports").exits(0).says("all 3 shards are here").says("3 zips: 4 pass, 1 wrong");
}

#[test]
fn an_empty_shard_passes() {
    let run = adder("2").run("--manifest add.toml --shard 2/2").exits(0).says("this shard has no tests");
    assert!(run.results().is_empty());
}
