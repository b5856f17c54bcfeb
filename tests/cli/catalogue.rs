//! The built-in kernels and their host references.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use blake2::digest::{KeyInit, Mac};
use clvet::reference;

use crate::sandbox::{ROOT, Sandbox, data};

/// Each hash, with a file of its kernel and a constant there.
const HASHES: &[(&str, &str, &str)] = &[
    ("blake", "blake.cl", "0x6a09e667f3bcc908"),
    ("blake2s", "blake2s_core.cl", "0x6a09e667"),
    ("bmw", "bmw.cl", "0x8081828384858687"),
    ("cubehash", "cubehash.cl", "0x2aea2a61"),
    ("echo", "echo.cl", "0 : 512"),
    ("groestl", "groestl.cl", "0x30201000"),
    ("jh", "jh.cl", "0x964bd16f"),
    ("keccak", "keccak.cl", "0x0000000000008082"),
    ("luffa", "luffa.cl", "0x6d251e69"),
    ("sha256", "sha256_core.cl", "0x6a09e667"),
    ("shavite", "shavite.cl", "0x72fccdd8"),
    ("simd", "simd.cl", "0x0ba16b95"),
    ("skein", "skein.cl", "0x4903adff749c51ce"),
];
const CHAINS: [&str; 7] = ["fresh", "myr-groestl", "neoscrypt", "qubit", "scrypt", "sha256d", "x11"];

#[test]
fn the_default_run_passes_every_kernel_in_two_define_sets_or_more() {
    let run = Sandbox::new().run("").exits(0).says("PASS: ");
    let names = HASHES.iter().map(|hash| hash.0).chain(CHAINS).chain(["builtins"]).collect::<BTreeSet<_>>();
    assert_eq!(run.results().iter().map(|result| result["kernel"].as_str().unwrap()).collect::<BTreeSet<_>>(), names);
    for name in names {
        let results: Vec<_> = run.results().iter().filter(|result| result["kernel"] == name).collect();
        assert!(
            results.iter().map(|result| result["signature"].as_str()).collect::<BTreeSet<_>>().len() >= 2,
            "{name}"
        );
        let least = if name.ends_with("scrypt") { 256 } else { 4096 };
        for result in results {
            assert_eq!(result["status"], "pass");
            assert!(result["items"].as_u64() >= Some(least) && result["checked"].as_u64() > Some(least), "{result}");
        }
    }
    assert_eq!(run.report["problems"], serde_json::json!([]));
}

#[test]
fn every_kernel_is_opencl_c_1_1() {
    let run = Sandbox::new().run("--items 64 --build-option -cl-std=CL1.1").exits(0);
    assert!(run.statuses().iter().all(|status| *status == "pass"));
    assert_eq!(run.report["devices"][0]["log"], serde_json::Value::Null, "the compiler warned");
}

/// The project's manifests and kernels, with the last digit of one constant changed.
fn with_a_changed_constant(file: &str, constant: &str) -> Sandbox {
    let (sandbox, file) = (Sandbox::new(), format!("kernels/{file}"));
    let source = fs::read_to_string(sandbox.copy("manifests").copy("kernels").path(&file)).unwrap();
    assert!(source.contains(constant), "{file} has no {constant}");
    sandbox.write(&file, source.replacen(constant, &format!("{}3", &constant[..constant.len() - 1]), 1));
    sandbox
}

#[test]
fn one_changed_constant_makes_each_hash_wrong_and_the_driver_is_not_blamed() {
    for (name, file, constant) in HASHES {
        let sandbox = with_a_changed_constant(file, constant);
        let run = sandbox.run(&format!("--manifest manifests/{name}.toml --variant compact --items 32")).exits(1);
        assert_eq!(run.statuses(), ["wrong"], "{name}");
        let (mismatch, diagnosis) = (&run.results()[0]["mismatch"], &run.results()[0]["diagnosis"]);
        assert_ne!(mismatch["expected"], mismatch["actual"]);
        for value in ["item", "input", "expected", "actual"].map(|key| mismatch[key].as_str().unwrap()) {
            assert!(run.stdout.contains(value) && run.entries["summary.txt"].contains(value), "{name}: {value}");
        }
        assert_eq!(diagnosis["cause"], "unknown", "{name}");
        assert!(!diagnosis["advice"].as_str().unwrap().contains("driver"), "{diagnosis}");
    }
}

#[test]
fn a_chain_names_its_first_wrong_stage() {
    for (chain, file, constant, stage) in
        [("qubit", "shavite.cl", "0x72fccdd8", "shavite"), ("neoscrypt", "blake2s_core.cl", "0x6a09e667", "fastkdf")]
    {
        let sandbox = with_a_changed_constant(file, constant);
        let run = sandbox.run(&format!("--manifest manifests/{chain}.toml --variant compact --items 32")).exits(1);
        assert_eq!(run.results()[0]["mismatch"]["stage"], stage);
        run.says(&format!("the first wrong stage is `{stage}`"));
    }
}

#[test]
fn the_list_of_proven_manifests_is_current() {
    let listed = Sandbox::new().run("list --fingerprints").exits(0).stdout;
    let how =
        "once scripts/matrix passes, run: cargo run -q -- list --fingerprints > new && mv new manifests/proven.txt";
    assert_eq!(listed, fs::read_to_string(Path::new(ROOT).join("manifests/proven.txt")).unwrap(), "{how}");
}

/// Each record's `Key`, `Msg` and `MD`. This reader shares nothing with the product's.
fn records(path: &Path) -> Vec<[Vec<u8>; 3]> {
    let text = fs::read_to_string(path).unwrap();
    let record = |lines: &str| {
        let field = |key| lines.lines().find_map(|line| line.strip_prefix(key)).unwrap_or_default();
        let [key, mut message, digest] = ["Key = ", "Msg = ", "MD = "].map(|key| hex::decode(field(key)).unwrap());
        message.truncate(lines.lines().next().unwrap().parse::<usize>().unwrap() / 8);
        [key, message, digest]
    };
    text.split("\nLen = ").skip(1).map(record).collect()
}

fn vector_files(folder: &Path) -> Vec<(String, PathBuf)> {
    let paths = fs::read_dir(folder).unwrap().map(|file| file.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|end| end == "rsp"));
    let files: Vec<_> = paths.map(|path| (path.file_stem().unwrap().to_str().unwrap().to_owned(), path)).collect();
    assert!(files.len() >= HASHES.len() + CHAINS.len());
    files
}

fn check_on_the_host(folder: &Path) {
    for (name, path) in vector_files(folder) {
        let records = records(&path);
        assert!(!records.is_empty(), "{name}");
        for [key, message, expected] in records {
            let mut digest = vec![0; expected.len()];
            match name.as_str() {
                "neoscrypt-fastkdf" => reference::neoscrypt::fastkdf(&message, &message, &mut digest),
                "blake2s256-keyed" => {
                    let mac = blake2::Blake2sMac256::new_from_slice(&key).unwrap().chain_update(&message);
                    digest = mac.finalize().into_bytes().to_vec();
                }
                name => digest = reference::find(name).unwrap().digest(&message),
            }
            assert_eq!(hex::encode(digest), hex::encode(expected), "{name}, {} bytes", message.len());
        }
    }
}

#[test]
fn the_references_give_the_embedded_answers() {
    check_on_the_host(&Path::new(ROOT).join("manifests/vectors"));
}

#[test]
#[ignore = "needs CLVET_DATA"]
fn the_references_give_every_outside_answer() {
    check_on_the_host(&data().join("vectors"));
}

#[test]
#[ignore = "needs CLVET_DATA"]
fn the_kernels_give_every_outside_answer() {
    let sandbox = Sandbox::new();
    for (name, path) in vector_files(&data().join("vectors")) {
        if reference::find(&name).is_none() {
            continue;
        }
        let kernel = if name == "blake2s256" { "blake2s" } else { name.trim_end_matches("512") };
        let run = sandbox.finish(sandbox.command(&format!("--kernel {kernel} --vectors")).arg(&path)).exits(0);
        let records = records(&path);
        let too_long = records.iter().filter(|[_, message, _]| message.len() > 1024).count();
        for result in run.results() {
            assert_eq!((&result["status"], &result["left_out"]), (&"pass".into(), &too_long.into()), "{name}");
            assert!(result["checked"].as_u64().unwrap() as usize >= records.len() - too_long, "{name}");
        }
    }
}
