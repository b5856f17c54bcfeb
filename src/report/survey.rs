//! Many reports as one, by device and driver version. Shards come together by the same rule.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::path::PathBuf;

use super::{Device, Report, Severity, Status, TestId, TestResult, Verdict, text};
use crate::redact::{Text, display_path};

const MOST_NAMED: usize = 20;

pub struct Zip {
    pub path: PathBuf,
    pub report: Report,
}

pub struct Survey<'a> {
    pub zips: &'a [Zip],
    left_out: usize,
    pub groups: Vec<Group<'a>>,
}

/// Devices of one name, platform and driver version.
pub struct Group<'a> {
    pub device: &'a Device,
    zips: Vec<&'a Zip>,
    pub tests: BTreeMap<TestId<'a>, Runs<'a>>,
}

/// One test's results in a group.
#[derive(Default)]
pub struct Runs<'a>(Vec<(&'a Zip, &'a TestResult)>);

impl<'a> Survey<'a> {
    pub fn new(zips: &'a [Zip], left_out: usize) -> Self {
        let mut groups = BTreeMap::new();
        for zip in zips {
            for (device, results) in zip.report.by_device() {
                let key = (&device.name, &device.platform, &device.driver_version);
                let group = groups.entry(key).or_insert(Group { device, zips: Vec::new(), tests: BTreeMap::new() });
                if group.zips.last().is_none_or(|last| last.path != zip.path) {
                    group.zips.push(zip);
                }
                results.into_iter().for_each(|one| group.tests.entry(one.id()).or_default().0.push((zip, one)));
            }
        }
        Self { zips, left_out, groups: groups.into_values().collect() }
    }

    pub fn heading(&self) -> String {
        let verdicts = text::tally(self.zips.iter().map(|zip| zip.report.verdict));
        let left_out = if self.left_out > 0 { format!("; {} left out", self.left_out) } else { String::new() };
        format!("{}: {verdicts}{left_out}", text::plural(self.zips.len(), "zip"))
    }

    /// What the groups do not show: missing shards, and runs that went wrong outside any test.
    pub fn remarks(&self) -> Vec<String> {
        let all = shards(self.zips);
        let mut remarks: Vec<_> = all.iter().map(|(&parts, given)| missing(parts, given)).collect();
        for group in &self.groups {
            let fewer = shards(group.zips.iter().copied()).into_iter().filter(|(parts, given)| *given != all[parts]);
            remarks.extend(fewer.map(|(parts, given)| format!("on {}, {}", group.name(), missing(parts, &given))));
        }
        let mut troubles: BTreeMap<_, (usize, &Zip)> = BTreeMap::new();
        for zip in self.zips {
            let grave = zip.report.problems.iter().filter(|problem| problem.severity != Severity::Note);
            let mut lines: BTreeSet<_> =
                grave.map(|one| one.message.lines().next().unwrap_or_default().into()).collect();
            if matches!(zip.report.verdict, Verdict::Untested | Verdict::Incomplete) {
                lines.insert(text::verdict(&zip.report).trim_end_matches('.').to_owned());
            }
            lines.into_iter().for_each(|line| troubles.entry(line).or_insert((0, zip)).0 += 1);
        }
        let trouble = |(line, (count, zip)): (String, (usize, &Zip))| {
            format!("{line}; in {}, see {}", text::plural(count, "zip"), display_path(&zip.path))
        };
        remarks.into_iter().chain(troubles.into_iter().map(trouble)).collect()
    }
}

/// For each number of parts, those that are here.
fn shards<'a>(zips: impl IntoIterator<Item = &'a Zip>) -> BTreeMap<u32, BTreeSet<u32>> {
    let mut shards: BTreeMap<_, BTreeSet<_>> = BTreeMap::new();
    for (part, parts) in zips.into_iter().filter_map(|zip| zip.report.settings.shard) {
        shards.entry(parts).or_default().insert(part);
    }
    shards
}

fn missing(parts: u32, given: &BTreeSet<u32>) -> String {
    let mut missing = (1..=parts).filter(|part| !given.contains(part)).map(|part| format!("{part}/{parts}"));
    let named: Vec<_> = missing.by_ref().take(MOST_NAMED).collect();
    match named.as_slice() {
        [] => format!("all {parts} shards are here"),
        [one] => format!("shard {one} is missing"),
        _ => format!("shards {}{} are missing", named.join(", "), missing.next().map_or("", |_| " and more")),
    }
}

impl<'a> Group<'a> {
    pub fn name(&self) -> String {
        let Device { name, platform, driver_version, .. } = self.device;
        format!("{name:.200}, {platform:.200}, driver {driver_version:.200}")
    }

    pub fn tally(&self) -> String {
        let statuses = self.tests.values().flat_map(|runs| &runs.0).map(|(_, result)| result.status);
        let zips = text::plural(self.zips.len(), "zip");
        if self.tests.is_empty() { format!("{zips}: no tests") } else { format!("{zips}: {}", text::tally(statuses)) }
    }

    pub fn failures(&self) -> Vec<&Runs<'a>> {
        self.tests.values().filter(|runs| runs.worst().status.is_failure()).collect()
    }
}

impl<'a> Runs<'a> {
    fn worst_run(&self) -> (&'a Zip, &'a TestResult) {
        let rank = |one: &TestResult| (!one.status.is_failure(), !one.is_unexpected(), one.status);
        *self.0.iter().min_by_key(|(_, result)| rank(result)).expect("a test is here because it has a result")
    }

    pub fn worst(&self) -> &'a TestResult {
        self.worst_run().1
    }

    /// Whether it both passed and failed.
    pub fn is_mixed(&self) -> bool {
        self.worst().status.is_failure() && self.0.iter().any(|(_, result)| result.status == Status::Pass)
    }

    pub fn tally(&self) -> String {
        text::tally(self.0.iter().map(|(_, result)| result.status))
    }

    /// The tally, the causes and the baseline's reason.
    pub fn account(&self) -> String {
        let results = || self.0.iter().map(|(_, result)| result);
        let causes: BTreeSet<_> = results().filter_map(|result| Some(result.diagnosis.as_ref()?.cause)).collect();
        let signatures: BTreeSet<_> = results().map(|result| &result.signature).collect();
        let mut parts = vec![self.tally()];
        parts.extend(causes.iter().map(|cause| format!("cause {cause}")));
        parts.extend((signatures.len() > 1).then(|| format!("{} versions of the kernel", signatures.len())));
        parts.extend(self.worst().known.iter().map(|reason| format!("baseline: {reason}")));
        parts.join("; ")
    }

    /// A zip that shows the worst result.
    pub fn example(&self) -> Text {
        display_path(&self.worst_run().0.path)
    }
}

impl fmt::Display for Survey<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for group in &self.groups {
            writeln!(f, "{}\n  {}", group.name(), group.tally())?;
            for runs in group.failures() {
                writeln!(f, "  {}: {}; see {}", runs.worst().id(), runs.account(), runs.example())?;
            }
            writeln!(f)?;
        }
        self.remarks().iter().try_for_each(|remark| writeln!(f, "{remark}"))?;
        writeln!(f, "{}", self.heading())
    }
}
