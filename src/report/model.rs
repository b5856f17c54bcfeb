//! The report, from which every output is rendered. It holds no string but [`Text`], so nothing unredacted.
//!
//! A stored report must open in every later version: add fields with a default, and change none.

use std::collections::BTreeMap;
use std::fmt;

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::redact::Text;

pub const FORMAT: u32 = 1;

/// One run of clvet.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Report {
    pub format: u32,
    /// Of clvet.
    pub version: Text,
    pub seed: u64,
    pub verdict: Verdict,
    /// UTC, in RFC 3339.
    #[serde(default)]
    pub started: Text,
    /// The operating system and the processor's architecture.
    #[serde(default)]
    pub system: Text,
    /// The variables that bear on OpenCL.
    #[serde(default)]
    pub environment: BTreeMap<Text, Text>,
    #[serde(default)]
    pub settings: Settings,
    #[serde(default)]
    pub seconds: RunSeconds,
    pub devices: Vec<Device>,
    /// Faults that belong to no test.
    pub problems: Vec<Problem>,
    /// One for each manifest, define set and device.
    pub results: Vec<TestResult>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Pass,
    Fail,
    Untested,
    #[default]
    Incomplete,
}

/// The options that changed what was run.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Settings {
    pub items: Option<u64>,
    pub repeat: Option<u32>,
    /// What was given to `--device`.
    pub devices: Vec<Text>,
    /// The zip whose failures were run again.
    pub replay: Option<Text>,
    /// Part K of N.
    pub shard: Option<(u32, u32)>,
    /// The file given to `--vectors`.
    pub vectors: Option<Text>,
    pub build_options: Vec<Text>,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct RunSeconds {
    pub total: f64,
    /// Until manifests were read and devices listed.
    pub startup: f64,
    /// Summed over the tests, which run side by side.
    pub build: f64,
    /// Likewise.
    pub device: f64,
    /// Spent on expected values, mostly while drivers compile.
    pub reference: f64,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Device {
    /// The platform's number and the device's, such as `0.1`.
    pub id: Text,
    pub name: Text,
    pub platform: Text,
    pub driver_version: Text,
    /// `gpu`, `cpu`, `accelerator` or `custom`.
    #[serde(default, rename = "type")]
    pub kind: Text,
    /// The driver's entry and library.
    #[serde(default)]
    pub driver: Text,
    /// By their names in OpenCL.
    #[serde(default)]
    pub properties: IndexMap<Text, Text>,
    /// What the driver printed outside failed tests.
    #[serde(default)]
    pub log: Option<Text>,
}

#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    /// The OpenCL function that failed, crashed or hung.
    pub call: Option<Text>,
    pub message: Text,
    #[serde(default)]
    pub severity: Severity,
    /// The id of the device that it concerns.
    #[serde(default)]
    pub device: Option<Text>,
    #[serde(default)]
    pub advice: Option<Text>,
    #[serde(default)]
    pub log: Option<Text>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Severity {
    /// It changes no result and no exit code.
    #[default]
    Note,
    /// A driver or a device could not be tested, so the run cannot pass.
    Broken,
    /// A bad option or input file.
    Input,
    /// A fault of clvet's own.
    Internal,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct TestResult {
    /// The manifest's name.
    pub kernel: Text,
    pub variant: Option<Text>,
    /// The variant's and the matrix's.
    pub defines: BTreeMap<Text, Text>,
    /// The device's id.
    pub device: Text,
    /// A hash of the sources and build options.
    pub signature: Text,
    /// The size of the sweep.
    pub items: u64,
    pub status: Status,
    /// Items compared and nonces scanned.
    pub checked: u64,
    /// The OpenCL function that failed, crashed or hung.
    pub call: Option<Text>,
    pub message: Option<Text>,
    pub diagnosis: Option<Diagnosis>,
    /// How many of `checked` were wrong.
    #[serde(default)]
    pub errors: u64,
    /// Records of vector files that do not fit the kernel.
    #[serde(default)]
    pub left_out: u64,
    /// Whether the test was in flight when this report was written.
    #[serde(default)]
    pub running: bool,
    #[serde(default)]
    pub seconds: TestSeconds,
    /// The baseline's reason, if it expects this test to fail.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub known: Option<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub mismatch: Option<Mismatch>,
    /// The source lines around an error.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub excerpt: Option<Text>,
    /// Of a failed test: build status and log, the context's callback, and what the driver printed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub log: Option<Text>,
    /// The command that runs a failed test again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rerun: Option<Text>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub bench: Option<Bench>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Status {
    Pass,
    Wrong,
    BuildError,
    Error,
    Crash,
    Timeout,
    Skip,
    #[default]
    NotRun,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TestSeconds {
    pub build: f64,
    /// Launches and transfers. Some drivers finish compiling in the first launch.
    pub device: f64,
}

/// One wrong item. Values are in hex; a long one is cut to the part around its first difference.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Mismatch {
    pub item: Text,
    pub stage: Text,
    pub buffer: Text,
    pub input: Text,
    /// The byte at which `expected` and `actual` begin.
    pub offset: u64,
    pub expected: Text,
    pub actual: Text,
}

#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Diagnosis {
    pub cause: Cause,
    pub evidence: Vec<Text>,
    pub advice: Text,
}

/// In order of precedence.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Cause {
    OutOfBounds,
    Unwritten,
    ByteOrder,
    Intermittent,
    Optimiser,
    WorkGroupSize,
    Builtin,
    ThisDevice,
    AllDevices,
    #[default]
    #[serde(other)]
    Unknown,
}

/// Rates over several verified launches of `items` hashes, by the device's own clock.
#[derive(Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Bench {
    pub items: u64,
    /// The median.
    pub hashes_per_second: f64,
    pub slowest: f64,
    pub fastest: f64,
    /// Each stage's name and median rate.
    pub stages: Vec<(Text, f64)>,
}

/// Shows each of these as the JSON does.
macro_rules! display_as_serialised {
    ($($kind:ty),*) => {$(
        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
                self.serialize(f)
            }
        }
    )*};
}

display_as_serialised!(Verdict, Severity, Status, Cause);

impl Status {
    pub fn is_failure(self) -> bool {
        self.ran() && self != Self::Pass
    }

    pub fn ran(self) -> bool {
        !matches!(self, Self::Skip | Self::NotRun)
    }
}

/// What makes a test the same one on another device or in another run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TestId<'a> {
    pub kernel: &'a Text,
    variant: &'a Option<Text>,
    defines: &'a BTreeMap<Text, Text>,
}

/// Such as `luffa [tuned GROUP=256 UNROLL]`.
impl fmt::Display for TestId<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let defines = self.defines.iter().map(|(name, value)| match &**value {
            "true" => name.to_string(),
            value => format!("{name}={value}"),
        });
        let set: Vec<_> = self.variant.iter().map(Text::to_string).chain(defines).collect();
        if set.is_empty() { self.kernel.fmt(f) } else { write!(f, "{} [{}]", self.kernel, set.join(" ")) }
    }
}

impl TestResult {
    pub fn id(&self) -> TestId<'_> {
        TestId { kernel: &self.kernel, variant: &self.variant, defines: &self.defines }
    }

    pub fn label(&self) -> Text {
        Text::new(self.id().to_string())
    }

    /// Whether this fails the run: a failure that the baseline does not know, or a pass where it expects a failure.
    pub fn is_unexpected(&self) -> bool {
        self.status.ran() && self.status.is_failure() != self.known.is_some()
    }
}

impl Report {
    pub fn device(&self, id: &str) -> Option<&Device> {
        self.devices.iter().find(|device| *device.id == *id)
    }

    pub fn has(&self, severity: Severity) -> bool {
        self.problems.iter().any(|problem| problem.severity == severity)
    }

    pub fn ran_any(&self) -> bool {
        self.results.iter().any(|result| result.status.ran())
    }

    /// Each device, with its results.
    pub fn by_device(&self) -> impl Iterator<Item = (&Device, Vec<&TestResult>)> {
        let mut results: BTreeMap<_, Vec<_>> = BTreeMap::new();
        self.results.iter().for_each(|result| results.entry(&result.device).or_default().push(result));
        self.devices.iter().map(move |device| (device, results.remove(&device.id).unwrap_or_default()))
    }

    /// The verdict of a run that came to its end.
    pub fn judge(&self) -> Verdict {
        let empty_shard = self.settings.shard.is_some() && self.results.is_empty() && !self.devices.is_empty();
        if self.results.iter().any(TestResult::is_unexpected) {
            Verdict::Fail
        } else if self.has(Severity::Input) || !empty_shard && !self.ran_any() {
            Verdict::Untested
        } else if self.has(Severity::Broken) {
            Verdict::Fail
        } else {
            Verdict::Pass
        }
    }
}
