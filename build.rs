//! Embeds the manifests, and lets `ocl` link on a machine without OpenCL.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

use regex::Regex;

#[path = "src/manifest/paths.rs"]
mod paths;

fn main() {
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let root = PathBuf::from(env::var_os("CARGO_MANIFEST_DIR").unwrap());

    // `ocl` asks the linker for OpenCL. We look every function up at run time, so an empty archive will do.
    for name in ["libOpenCL.a", "OpenCL.lib"] {
        fs::write(out.join(name), "!<arch>\n").unwrap();
    }
    println!("cargo::rustc-link-search=native={}", out.display());
    if env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple") {
        // There it asks for the framework, which only workers are to load.
        println!("cargo::rustc-link-arg-bins=-Wl,-dead_strip_dylibs");
    }

    println!("cargo::rerun-if-env-changed=CLVET_MANIFESTS");
    let theirs = env::var_os("CLVET_MANIFESTS").map(|folder| embed(&root.join(folder)));
    let code = format!(
        "pub const OURS: Files = {};\n/// What a plain `clvet` runs.\npub const BUILT_IN: Files = {};\n",
        embed(&root.join("manifests")),
        theirs.as_deref().unwrap_or("OURS"),
    );
    fs::write(out.join("embedded.rs"), code).unwrap();
}

/// A `Files` expression for the manifests under `folder` and all that they lead to.
fn embed(folder: &Path) -> String {
    println!("cargo::rerun-if-changed={}", folder.display());
    let manifests = paths::manifests_under(folder).unwrap_or_else(|error| panic!("{error}"));
    assert!(!manifests.is_empty(), "{} holds no manifest", folder.display());
    let manifests: Vec<_> = manifests.iter().map(|path| path.strip_prefix(folder).unwrap()).collect();
    let mut files = String::new();
    for path in manifests.iter().flat_map(|manifest| reachable(folder, manifest)).collect::<BTreeSet<_>>() {
        let source = folder.join(&path);
        println!("cargo::rerun-if-changed={}", source.display());
        write!(files, "({:?}, include_bytes!({source:?})),", portable(&path)).unwrap();
    }
    let manifests: Vec<_> = manifests.into_iter().map(portable).collect();
    format!("Files::Embedded {{ manifests: &{manifests:?}, files: &[{files}] }}")
}

/// The manifest and, in turn, each file that a quoted string names, beside its own file or in a quoted folder.
fn reachable(folder: &Path, manifest: &Path) -> BTreeSet<PathBuf> {
    let quoted = Regex::new(r#""([^"\n]{1,255})"|'([^'"\n]{1,255})'"#).unwrap();
    let mut found = BTreeSet::new();
    let mut includes = Vec::new();
    let mut pending = vec![manifest.to_path_buf()];
    while let Some(file) = pending.pop() {
        if !found.insert(file.clone()) {
            continue;
        }
        let bytes = fs::read(folder.join(&file)).unwrap();
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let beside = file.parent().unwrap().to_path_buf();
        for (_, [name]) in quoted.captures_iter(&text).map(|captures| captures.extract()) {
            let bases = includes.iter().filter(|_| file != manifest).chain([&beside]);
            for path in bases.map(|base| paths::tidy(&paths::join(base, name))).collect::<Vec<_>>() {
                if folder.join(&path).is_file() {
                    pending.push(path);
                } else if file == manifest && folder.join(&path).is_dir() {
                    includes.push(path);
                }
            }
        }
    }
    found
}

fn portable(path: &Path) -> String {
    path.to_string_lossy().replace('\\', "/")
}
