//! What changed between two reports.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::{Device, Report, Severity, Status, TestResult, text};

#[derive(Default)]
pub struct Diff {
    lines: BTreeMap<Change, BTreeSet<String>>,
    /// Tests that ran in both.
    pub compared: usize,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    Broke,
    Mended,
    FailsAnew,
    StillFails,
    Untested,
    Drivers,
    Signatures,
}

impl Change {
    fn heading(self) -> &'static str {
        match self {
            Self::Broke => "Broke",
            Self::Mended => "Mended",
            Self::FailsAnew => "Fails, and was not tested before",
            Self::StillFails => "Still fails",
            Self::Untested => "No longer tested",
            Self::Drivers => "Devices and drivers",
            Self::Signatures => "Kernel signatures",
        }
    }

    /// `None` stands for a test that the report lacks.
    fn between(old: Option<Status>, new: Option<Status>) -> Option<Self> {
        let (old, new) = (old.filter(|status| status.ran()), new.unwrap_or(Status::Skip));
        match (old, new) {
            (None, _) => new.is_failure().then_some(Self::FailsAnew),
            (Some(Status::Pass), Status::Pass) => None,
            (_, Status::Pass) => Some(Self::Mended),
            (_, Status::Skip) => Some(Self::Untested),
            (Some(Status::Pass), _) => Some(Self::Broke),
            (_, Status::NotRun) => Some(Self::Untested),
            _ => Some(Self::StillFails),
        }
    }
}

type Side<'a> = (&'a Device, Vec<&'a TestResult>);

impl Diff {
    pub fn new(old: &Report, new: &Report) -> Self {
        let mut diff = Self::default();
        for (before, after) in pair(old, new) {
            diff.compare_devices(before.as_ref().map(|side| side.0), after.as_ref().map(|side| side.0));
            diff.compare_tests(before, after);
        }
        let signatures: BTreeMap<_, _> = old.results.iter().map(|result| (result.id(), &result.signature)).collect();
        for result in &new.results {
            if let Some(before) = signatures.get(&result.id()).filter(|before| ***before != result.signature) {
                diff.add(Change::Signatures, format!("{}: {before:.64} -> {}", result.id(), result.signature));
            }
        }
        // Counted, since the words for one fault vary from run to run.
        let broken = |report: &Report| {
            let problems = report.problems.iter().filter(|problem| problem.severity == Severity::Broken);
            problems.map(|problem| problem.message.to_string()).collect::<BTreeSet<_>>()
        };
        let (before, after) = (broken(old), broken(new));
        if after.len() > before.len() {
            after.difference(&before).for_each(|message| diff.add(Change::Broke, message.clone()));
        } else if after.len() < before.len() {
            before.difference(&after).for_each(|message| diff.add(Change::Drivers, format!("no more: {message}")));
        }
        if !new.ran_any() && old.results.iter().any(|result| result.status == Status::Pass) {
            diff.add(Change::Broke, format!("the new run tested nothing: {}", text::verdict(new)));
        }
        diff
    }

    pub fn broke(&self) -> bool {
        self.lines.contains_key(&Change::Broke)
    }

    fn add(&mut self, change: Change, line: String) {
        self.lines.entry(change).or_default().insert(line);
    }

    fn compare_devices(&mut self, old: Option<&Device>, new: Option<&Device>) {
        let driver = |device: &Device| format!("{}, driver {}", device.platform, device.driver_version);
        let line = match (old, new) {
            (Some(old), Some(new)) if driver(old) != driver(new) => {
                format!("{} {}: {} -> {}", new.id, new.name, driver(old), driver(new))
            }
            (Some(old), None) => format!("only in the old zip: {}", text::device(old)),
            (None, Some(new)) => format!("only in the new zip: {}", text::device(new)),
            _ => return,
        };
        self.add(Change::Drivers, line);
    }

    fn compare_tests(&mut self, old: Option<Side>, new: Option<Side>) {
        let Some(&(device, _)) = new.as_ref().or(old.as_ref()) else { return };
        let mut tests: BTreeMap<_, [Option<&TestResult>; 2]> = BTreeMap::new();
        for (place, side) in [old, new].into_iter().enumerate() {
            let results = side.into_iter().flat_map(|(_, results)| results);
            results.for_each(|result| tests.entry(result.id()).or_default()[place] = Some(result));
        }
        for (id, results) in tests {
            let statuses = results.map(|result| result.map(|result| result.status));
            self.compared += usize::from(statuses.iter().all(|status| status.is_some_and(Status::ran)));
            let Some(change) = Change::between(statuses[0], statuses[1]) else { continue };
            let [old, new] = statuses.map(|status| status.map_or("absent".into(), |status| status.to_string()));
            let why = results[1].filter(|result| result.status != Status::Pass).map(text::outcome);
            let why = why.map_or(String::new(), |why| format!(": {why}"));
            self.add(change, format!("{id} on {:.20} {:.200}: {old} -> {new}{why}", device.id, device.name));
        }
    }
}

/// Devices are matched by name. Among those of one name, by platform and driver as far as they agree, then in order.
fn pair<'a>(old: &'a Report, new: &'a Report) -> Vec<(Option<Side<'a>>, Option<Side<'a>>)> {
    let mut pairs: Vec<_> = old.by_device().map(|side| (Some(side), None)).collect();
    let mut single: Vec<_> = new.by_device().collect();
    let key = |device: &'a Device| [&device.name, &device.platform, &device.driver_version];
    for parts in [3, 2, 1] {
        for (old, new) in pairs.iter_mut().filter(|(_, new)| new.is_none()) {
            let alike = |side: &Side<'a>| old.as_ref().is_some_and(|old| key(old.0)[..parts] == key(side.0)[..parts]);
            *new = single.iter().position(alike).map(|place| single.remove(place));
        }
    }
    pairs.extend(single.into_iter().map(|side| (None, Some(side))));
    pairs
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        for (change, lines) in &self.lines {
            writeln!(f, "{}:", change.heading())?;
            lines.iter().try_for_each(|line| writeln!(f, "  {line}"))?;
            writeln!(f)?;
        }
        let count = |change| self.lines.get(&change).map_or(0, BTreeSet::len);
        let [broke, mended, untested] = [Change::Broke, Change::Mended, Change::Untested].map(count);
        let compared = text::plural(self.compared, "test");
        writeln!(f, "{compared} ran in both: {broke} broke, {mended} mended, {untested} no longer tested.")
    }
}
