//! What a report says of the machine and the command, apart from what drivers say.

use chrono::{DateTime, SecondsFormat, Utc};

use super::Options;
use crate::redact::{Text, display_path};
use crate::report::{FORMAT, Report, Settings};

/// The only variables that are collected: those that begin with one of these.
const OPENCL_VARIABLES: &[&str] = &[
    "AMD_OCL_",
    "CL_CONFIG_",
    "CUDA_CACHE_",
    "CUDA_VISIBLE_DEVICES",
    "GPU_DEVICE_ORDINAL",
    "GPU_FORCE_64BIT_PTR",
    "GPU_MAX_",
    "GPU_SINGLE_ALLOC_PERCENT",
    "GPU_USE_SYNC_OBJECTS",
    "HSA_OVERRIDE_GFX_VERSION",
    "MESA_SHADER_CACHE_",
    "OCL_DEFAULT_",
    "OCL_ICD_",
    "OCLGRIND_",
    "OPENCL_LAYERS",
    "OPENCL_VENDOR_PATH",
    "POCL_",
    "ROCR_VISIBLE_DEVICES",
    "RUSTICL_",
];

/// No driver takes a secret, but a script may keep one under a driver's prefix.
const SECRETS: &[&str] = &["KEY", "PASS", "SECRET", "TOKEN"];

pub fn blank_report(options: &Options, started: DateTime<Utc>) -> Report {
    let variables = std::env::vars_os().map(|(name, value)| (name.to_string_lossy().into_owned(), value));
    let environment = variables
        .filter(|(name, _)| OPENCL_VARIABLES.iter().any(|start| name.starts_with(start)))
        .filter(|(name, _)| !SECRETS.iter().any(|word| name.contains(word)))
        .map(|(name, value)| (Text::new(name), Text::new(value.to_string_lossy())));
    let selection = &options.selection;
    Report {
        format: FORMAT,
        version: Text::new(env!("CARGO_PKG_VERSION")),
        seed: selection.seed,
        started: Text::new(started.to_rfc3339_opts(SecondsFormat::Secs, true)),
        system: Text::new(format!("{} {}", crate::os::system(), std::env::consts::ARCH)),
        environment: environment.collect(),
        settings: Settings {
            items: selection.items,
            repeat: options.repeat,
            devices: options.devices.iter().map(Text::new).collect(),
            replay: options.replay.as_deref().map(display_path),
            shard: selection.shard,
            vectors: selection.vectors.as_deref().map(display_path),
            build_options: selection.build_options.iter().map(Text::new).collect(),
        },
        ..Report::default()
    }
}

pub fn where_to_send(path: &Text) -> String {
    format!("The report to send, with personal details removed, is {path}")
}

/// The line of whoever built this binary that says where zips go. It is theirs, and an address in it must survive.
pub const SEND_TO: Option<&str> = option_env!("CLVET_SEND_TO");
