//! The command line.

use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroU64};
use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, Parser, Subcommand, ValueEnum};

use crate::manifest::schema::Define;
use crate::plan::Selection;
use crate::run::Options;

const EXAMPLES: &str = "\
Examples:
  clvet                                      every built-in kernel on every device
  clvet --kernel luffa --device gpu          one kernel, on GPUs only
  clvet --manifest my-kernel.toml            your own kernel
  clvet --kernel sha256 --vectors NIST.rsp   a file of known answers
  clvet --kernel qubit --repeat 1000         a stability test
  clvet --shard 2/4 --junit junit.xml        a quarter of the tests, for CI
  clvet show received/ --html grid.html      which kernel fails on which driver
  clvet diff before.zip after.zip            what a driver update changed
  clvet replay theirs.zip                    their failures, on your devices

Exit codes: 0 pass, 1 fail, 2 bad input, 3 nothing tested, 130 interrupted.";

/// Checks hashing kernels on every OpenCL device, and leaves a zip that is safe to post.
#[derive(Parser)]
#[command(name = "clvet", bin_name = "clvet", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Option<Command>,
    #[command(flatten)]
    pub run: RunArgs,
}

#[derive(Subcommand)]
pub enum Command {
    /// List the manifests and their define sets
    List {
        #[command(flatten)]
        kernels: KernelArgs,
        /// List the host references and their steps instead
        #[arg(long)]
        references: bool,
        /// List each manifest's fingerprint instead, as in manifests/proven.txt
        #[arg(long, hide = true)]
        fingerprints: bool,
    },
    /// List the OpenCL devices
    Devices {
        /// Show every property
        #[arg(long, short)]
        verbose: bool,
        #[command(flatten)]
        devices: DeviceArgs,
        /// Print a report without results on standard output
        #[arg(long)]
        json: bool,
    },
    /// Print a zip; or sum up many, shards too, by device and driver version
    Show {
        /// Zips, or folders of them
        #[arg(required = true, value_name = "ZIP")]
        zips: Vec<PathBuf>,
        /// Also write a page: one zip's report, or the compatibility grid of many
        #[arg(long, value_name = "FILE")]
        html: Option<PathBuf>,
    },
    /// Say what broke, what was mended and what changed between two zips; exit 1 if something broke
    Diff {
        /// The earlier zip
        old: PathBuf,
        /// The later zip
        new: PathBuf,
    },
    /// Run a zip's failed tests here, from the local manifests, with its seed, size and repeats
    #[command(mut_arg("seed", |arg| arg.hide(true).conflicts_with("zip")))]
    #[command(mut_arg("shard", |arg| arg.hide(true).conflicts_with("zip")))]
    Replay {
        /// The zip with the failures
        zip: PathBuf,
        #[command(flatten)]
        run: RunArgs,
    },
    /// Measure build times and hashes per second, verifying what is timed
    Bench(RunArgs),
    /// Print the JSON Schema of a kind of file
    Schema { file: FileKind },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    #[command(hide = true)]
    Worker {
        #[arg(long)]
        direct: bool,
        library: Option<OsString>,
    },
}

#[derive(Clone, Copy, ValueEnum)]
pub enum FileKind {
    Manifest,
    Report,
    Baseline,
}

#[derive(Args)]
pub struct KernelArgs {
    /// Only this manifest, in any letter case; repeatable
    #[arg(long, value_name = "NAME")]
    kernel: Vec<String>,
    /// This file, or every manifest under this folder, in place of the built-in ones; repeatable
    #[arg(long, value_name = "PATH")]
    manifest: Vec<PathBuf>,
}

#[derive(Args)]
pub struct DeviceArgs {
    /// Only the device with this id (0.1), type (gpu, cpu) or part of its name or platform; repeatable
    #[arg(long, value_name = "TEXT")]
    pub device: Vec<String>,
    /// Deadline for any one driver call [default: 300 for a build or first launch, 20 for enumeration, else 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    kernels: KernelArgs,
    /// Only the define sets of this variant; repeatable
    #[arg(long, value_name = "NAME")]
    variant: Vec<String>,
    /// Set this define in every define set; NAME=false leaves it undefined; repeatable
    #[arg(long, short = 'D', value_name = "NAME[=VALUE]", value_parser = define)]
    define: Vec<(String, Define)>,
    /// Add this to every build, such as -cl-std=CL1.1; repeatable
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    build_option: Vec<String>,
    #[command(flatten)]
    devices: DeviceArgs,
    /// Check the one selected manifest against this .rsp file only
    #[arg(long, value_name = "FILE")]
    vectors: Option<PathBuf>,
    /// Size of the sweeps [default: the manifest's]
    #[arg(long, value_name = "N")]
    items: Option<NonZeroU64>,
    /// Seed of the sweeps
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Run each test N times, with fresh inputs, and report errors per million hashes
    #[arg(long, value_name = "N")]
    repeat: Option<NonZeroU32>,
    /// Where the zip goes; if that cannot be written, the temporary folder [default: reports]
    #[arg(long, value_name = "DIR")]
    pub out: Option<PathBuf>,
    /// Print report.json on standard output, and nothing else there
    #[arg(long)]
    json: bool,
    /// Write the results as JUnit XML
    #[arg(long, value_name = "FILE", help_heading = "For CI")]
    junit: Option<PathBuf>,
    /// Known failures: they do not fail the run, but one that passes does
    #[arg(long, value_name = "FILE", help_heading = "For CI")]
    baseline: Option<PathBuf>,
    /// Write this run's failures as a baseline, with what still holds of --baseline
    #[arg(long, value_name = "FILE", help_heading = "For CI")]
    write_baseline: Option<PathBuf>,
    /// Run part K, from 1, of an even split of the tests
    #[arg(long, value_name = "K/N", value_parser = shard, help_heading = "For CI")]
    shard: Option<(u32, u32)>,
}

impl KernelArgs {
    pub fn selection(self) -> Selection {
        Selection { manifests: self.manifest, kernels: self.kernel, ..Selection::default() }
    }
}

impl RunArgs {
    pub fn options(self) -> Options {
        let selection = Selection {
            variants: self.variant,
            defines: self.define,
            build_options: self.build_option,
            vectors: self.vectors,
            items: self.items.map(Into::into),
            seed: self.seed,
            shard: self.shard,
            ..self.kernels.selection()
        };
        let DeviceArgs { device: devices, timeout } = self.devices;
        Options {
            selection,
            devices,
            repeat: self.repeat.map(Into::into),
            timeout,
            out: self.out.unwrap_or("reports".into()),
            json: self.json,
            junit: self.junit,
            baseline: self.baseline,
            write_baseline: self.write_baseline,
            ..Options::default()
        }
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let duration = text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    duration.filter(|duration| !duration.is_zero()).ok_or("expected a number of seconds above 0")
}

fn shard(text: &str) -> Result<(u32, u32), &'static str> {
    let parts = text.split_once('/').and_then(|(part, parts)| Some((part.parse().ok()?, parts.parse().ok()?)));
    parts.filter(|(part, parts)| (1..=*parts).contains(part)).ok_or("expected K/N with K from 1 to N, such as 2/4")
}

fn define(text: &str) -> Result<(String, Define), std::convert::Infallible> {
    let (name, value) = text.split_once('=').unwrap_or((text, "true"));
    let typed =
        value.parse().map(Define::Flag).or_else(|_| value.parse::<i64>().map(|number| Define::Number(number.into())));
    // `007` is not 7 to a compiler.
    Ok((name.into(), typed.ok().filter(|typed| typed.to_string() == value).unwrap_or(Define::Text(value.into()))))
}
