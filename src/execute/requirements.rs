//! Whether a device has what a test needs. What the driver would not say, it is taken to have.

use std::sync::LazyLock;

use regex::Regex;

use crate::manifest::parse_version;
use crate::plan::Test;
use crate::supervisor::Device;

pub const NO_COMPILER: &str = "the device has no compiler";

/// The first thing that is lacking.
pub fn lack(test: &Test, device: &Device) -> Option<String> {
    if device.text("CL_DEVICE_COMPILER_AVAILABLE") == Some("false") {
        return Some(NO_COMPILER.into());
    }
    for requires in &test.set.requires {
        if let Some(name) = requires.extensions.iter().find(|name| device.has_extension(name) == Some(false)) {
            return Some(format!("needs the extension {name}"));
        }
        let versions = requires.version.as_deref().and_then(parse_version).zip(device.version());
        if let Some((needs, has)) = versions.filter(|(needs, has)| needs > has) {
            return Some(format!("needs OpenCL {}.{}; the device has {}.{}", needs.0, needs.1, has.0, has.1));
        }
        for (kind, needs, property) in [
            ("global", requires.global_memory, "CL_DEVICE_GLOBAL_MEM_SIZE"),
            ("local", requires.local_memory, "CL_DEVICE_LOCAL_MEM_SIZE"),
        ] {
            if let Some((needs, has)) = needs.zip(device.number(property)).filter(|(needs, has)| needs > has) {
                return Some(format!("needs {needs} bytes of {kind} memory; the device has {has}"));
            }
        }
    }
    let embedded = device.text("CL_DEVICE_PROFILE") == Some("EMBEDDED_PROFILE");
    (embedded && device.has_extension("cles_khr_int64") == Some(false) && needs_int64(test))
        .then(|| "needs 64-bit integers (cles_khr_int64)".into())
}

fn needs_int64(test: &Test) -> bool {
    static TYPE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?-u)\bu?long\d*\b").unwrap());
    let declared = test.set.requires.iter().rev().find_map(|requires| requires.int64);
    declared.unwrap_or_else(|| test.manifest().stages.iter().any(|stage| stage.source.mentions(&TYPE)))
}
