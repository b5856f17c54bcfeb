//! Damaged input is refused with a place, or gives a manifest that a device cannot pass by doing nothing.

use std::fs;
use std::path::Path;

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;
use regex::Regex;

use super::files::Files;
use super::{Catalogue, Manifest};
use crate::check::{Batch, Findings, Workload};
use crate::worker::protocol::{Outcome, Output};

const MANIFEST: &str = r#"include = ["."]
vector_files = ["v.rsp"]
[buffers]
message = { item_bytes = 8, swap = 4 }
length = { length_of = "message" }
digest = { item_bytes = 32, swap = [4, 8], scratch = false }
header = { bytes = 80 }
table = { hex = "0102" }
found = { bytes = 64 }
[[stage]]
source = "k.cl"
entry = "k"
defines = { N = 4 }
args = ["message", "length", "digest", "header", "table", "found", { value = "target" }, { int = 1 }]
local_size = [2, "N"]
lanes = 2
item_axis = 1
check = { digest = "sha256" }
[matrix]
A = [1, true]
[[vector]]
input = { message = "01", table = "0304" }
expect = { length = "01000000", table = "0102" }
[sweep]
reference = "sha256"
input = "message"
output = "digest"
output_bytes = 1
[nonce]
header = "header"
[search]
reference = "sha256d"
count = 4
hits = { buffer = "found", count_at = 0, first_at = 4, stride = 4, capacity = 8 }
target = { buffer = "header", at = 0, swap = 8 }
"#;

const KERNEL: &str = "#ifndef G\n#define G\n/* é */ #include \"k.cl\" // é\n\
    #if 0\n#include <k.cl>\n#else\n#pragma once\n#endif\n#endif\n";

const WORDS: [&str; 28] = [
    "",
    "0",
    "1",
    "2",
    "4",
    "8",
    "32",
    "76",
    "80",
    "-1",
    "4294967295",
    "4294967296",
    "18446744073709551615",
    "true",
    "message",
    "length",
    "digest",
    "header",
    "table",
    "found",
    "qubit",
    "item_bytes",
    "bytes",
    "global_size",
    "é",
    "\n",
    "/*",
    "\\",
];

fn records() -> String {
    let header = "00".repeat(80);
    format!("Len = 8\nMsg = 01\nMD = 02\n\nHeader = {header}\nTarget = 1\nFirst = 4\nCount = 8\nNonces = 5, 6\n")
}

fn load(folder: &Path, files: &[String; 3]) -> anyhow::Result<Manifest> {
    for (name, text) in ["m.toml", "k.cl", "v.rsp"].iter().zip(files) {
        fs::write(folder.join(name), text)?;
    }
    Catalogue::find(&[folder.join("m.toml")], Files::Disk)?.0[0].load(None)
}

/// Judges a device that leaves every output at its pattern.
fn idle_device(workload: &Workload) -> Findings {
    let (manifest, mut findings) = (&workload.manifest, Findings::default());
    for sample in workload.vectors().iter().cloned().chain(workload.sweep(0)) {
        let batch = Batch { rows: 0..sample.rows, lanes: sample.rows, sample };
        (0..manifest.buffers.len()).for_each(|id| drop(batch.input(manifest, id)));
        let output = |(_, id, tile): (_, _, usize)| Output {
            first: vec![batch.pattern(manifest, id); tile].into(),
            rest: Vec::new(),
        };
        let outputs = batch.reads(manifest).into_iter().map(output).collect();
        batch.judge(manifest, Outcome { outputs, ..Outcome::default() }, 1, &mut findings);
    }
    findings
}

#[test]
fn the_undamaged_files_load() {
    let manifest = load(tempfile::tempdir().unwrap().path(), &[MANIFEST.into(), KERNEL.into(), records()]).unwrap();
    assert_eq!((manifest.vectors.len(), manifest.scans.len(), manifest.sets.len()), (2, 1, 2));
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn damage_is_refused_or_still_checked(
        changes in prop::collection::vec((select(&[0usize, 0, 0, 1, 2][..]), any::<Index>(), select(&WORDS[..])), 1..3),
    ) {
        static WORD: std::sync::LazyLock<Regex> = std::sync::LazyLock::new(|| Regex::new(r"\w+").unwrap());
        let mut files = [MANIFEST.to_owned(), KERNEL.into(), records()];
        for (file, place, word) in changes {
            let words: Vec<_> = WORD.find_iter(&files[file]).map(|word| word.range()).collect();
            files[file].replace_range(place.get(&words).clone(), word);
        }
        match load(tempfile::tempdir().unwrap().path(), &files) {
            Err(error) => prop_assert!(error.to_string().contains("m.toml:"), "{error:#}"),
            Ok(manifest) => {
                let workload = Workload::new(manifest, 1, Some(3));
                let findings = idle_device(&workload);
                prop_assert!(findings.checked > 0 && findings.errors == findings.checked);
                prop_assert!(workload.short_search(0).is_none_or(|scan| !scan.nonces.is_empty()));
            }
        }
    }
}
