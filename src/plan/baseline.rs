//! Failures that are known, and so do not fail a run. The doc comments become the descriptions in its JSON Schema.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::manifest::Document;
use crate::manifest::files::Files;
use crate::manifest::schema::Define;
use crate::redact::Text;
use crate::report::{Device, Report, Status, TestResult};

const FORMAT: u32 = 1;

/// Known failures.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Baseline {
    /// Always 1.
    #[serde(rename = "format")]
    _format: u32,
    #[serde(default)]
    known: Vec<Known>,
}

/// The tests that match every key given here. Text must match whole, in any letter case, and `*` stands for anything.
#[derive(Clone, Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Known {
    /// The manifest's name.
    kernel: Option<String>,
    variant: Option<String>,
    /// The test may have other defines too.
    #[serde(default, skip_serializing)]
    defines: BTreeMap<String, Define>,
    /// The device's name.
    device: Option<String>,
    /// Such as "0.1", to tell devices of one name apart.
    id: Option<String>,
    /// The platform's name.
    platform: Option<String>,
    /// The driver's version.
    driver: Option<String>,
    /// How it fails. A failure of another kind is not covered.
    status: Option<Status>,
    /// Why it fails, or where that is tracked.
    reason: String,
}

impl Baseline {
    pub fn read(path: &Path) -> Result<Self> {
        #[derive(Deserialize)]
        struct AnyFormat {
            format: u32,
        }
        let document = Document::read(Files::Disk, path)?;
        let AnyFormat { format } = document.parse()?;
        document.at(&[&"format"], || {
            ensure!(format == FORMAT, "this clvet reads baselines of format {FORMAT}, not {format}");
            Ok(())
        })?;
        let baseline: Self = document.parse()?;
        for (index, known) in baseline.known.iter().enumerate() {
            document.at(&[&"known", &index], || known.check())?;
        }
        Ok(baseline)
    }

    /// Why this test is expected to fail, if it is.
    pub fn reason(&self, device: &Device, result: &TestResult) -> Option<Text> {
        self.known.iter().find(|known| known.covers(device, result)).map(|known| Text::new(&known.reason))
    }

    /// The text of a baseline that this run would meet: without entries that cover a pass, and with new ones for the
    /// failures that the rest do not cover.
    pub fn updated(mut self, report: &Report) -> String {
        let all = report.by_device().flat_map(|(device, results)| results.into_iter().map(move |one| (device, one)));
        let (passes, others): (Vec<_>, Vec<_>) = all.partition(|(_, result)| result.status == Status::Pass);
        let covers_a_pass = |known: &Known| passes.iter().any(|(device, result)| known.covers(device, result));
        self.known.retain(|known| !covers_a_pass(known));
        for (device, result) in others {
            if result.status.is_failure() && self.reason(device, result).is_none() {
                let mut known = Known::of(device, result);
                known.id = covers_a_pass(&known).then(|| device.id.to_string());
                self.known.push(known);
            }
        }
        format!("format = {FORMAT}\n{}", self.known.iter().map(Known::toml).collect::<String>())
    }
}

impl Known {
    fn of(device: &Device, result: &TestResult) -> Self {
        let defines = result.defines.iter().map(|(name, value)| (name.to_string(), Define::Text(value.to_string())));
        let reason = result.known.as_ref().or(result.message.as_ref()).and_then(|text| text.lines().next());
        Self {
            kernel: Some(result.kernel.to_string()),
            variant: result.variant.as_ref().map(Text::to_string),
            defines: defines.collect(),
            device: Some(device.name.to_string()),
            id: None,
            platform: Some(device.platform.to_string()),
            driver: Some(device.driver_version.to_string()),
            status: Some(result.status),
            reason: reason.unwrap_or("it failed when this file was written").into(),
        }
    }

    fn check(&self) -> Result<()> {
        let Self { kernel, variant, device, id, platform, driver, .. } = self;
        let narrow = [kernel, variant, device, id, platform, driver].iter().any(|key| key.is_some());
        ensure!(narrow || !self.defines.is_empty(), "this entry names no kernel, defines, device or driver");
        ensure!(!self.reason.trim().is_empty(), "this entry's `reason` is empty");
        ensure!(self.status.is_none_or(Status::is_failure), "this entry's `status` is not a kind of failure");
        Ok(())
    }

    fn covers(&self, device: &Device, result: &TestResult) -> bool {
        let keys = [
            (&self.kernel, result.kernel.as_str()),
            (&self.variant, result.variant.as_deref().unwrap_or_default()),
            (&self.device, &device.name),
            (&self.id, &device.id),
            (&self.platform, &device.platform),
            (&self.driver, &device.driver_version),
        ];
        // A define that a test lacks is as undefined as one that it sets to `false`.
        let has = |(name, value): (&String, &Define)| {
            result.defines.get(name.as_str()).map_or("false", Text::as_str) == value.to_string()
        };
        result.status.ran()
            && self.status.is_none_or(|status| result.status == status || result.status == Status::Pass)
            && keys.iter().all(|(pattern, text)| pattern.as_ref().is_none_or(|pattern| matches(pattern, text)))
            && self.defines.iter().all(has)
    }

    /// With its defines on one line, where the serialiser would give them a table of their own.
    fn toml(&self) -> String {
        let keys = toml::to_string(self).expect("these keys are all text");
        let defines = self.defines.iter().map(|(name, value)| (name.clone(), value.to_string().into()));
        let defines =
            (!self.defines.is_empty()).then(|| format!("defines = {}\n", toml::Value::Table(defines.collect())));
        format!("\n[[known]]\n{keys}{}", defines.unwrap_or_default())
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    let (pattern, text) = (pattern.to_lowercase(), text.to_lowercase());
    let mut parts = pattern.split('*');
    let (first, last) = (parts.next().unwrap_or_default(), parts.next_back());
    let rest =
        text.strip_prefix(first).and_then(|rest| parts.try_fold(rest, |rest, part| Some(rest.split_once(part)?.1)));
    rest.is_some_and(|rest| last.map_or(rest.is_empty(), |last| rest.ends_with(last)))
}
