//! Devices by kernels, with a mark for each define set.

use std::collections::{BTreeMap, BTreeSet};

use askama::Template;

use super::survey::Survey;
use super::{Device, Report, Status, TestResult, text};
use crate::redact::Text;

#[derive(Template)]
#[template(path = "grid.html")]
pub struct Grid<'a> {
    kernels: Vec<&'a Text>,
    rows: Vec<Row<'a>>,
    /// Ids mean something only within one run.
    with_ids: bool,
    /// The looks that occur.
    legend: BTreeSet<Look>,
}

struct Row<'a> {
    device: &'a Device,
    /// Each after so many empty ones, which keeps a sparse grid small.
    cells: Vec<(usize, Vec<Mark>)>,
}

struct Mark {
    look: Look,
    title: String,
    /// The id of the element that tells more.
    link: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Look {
    pub class: &'static str,
    glyph: char,
    meaning: &'static str,
}

impl Look {
    const MIXED: Self = Self { class: "warn", glyph: '±', meaning: "fails in some runs" };

    pub fn of(result: &TestResult) -> Self {
        let (class, glyph, meaning) = match result.status {
            _ if result.running => ("warn", '…', "in flight"),
            Status::Skip => ("none", '–', "skip"),
            Status::NotRun => ("none", '?', "not-run"),
            Status::Pass if result.is_unexpected() => ("warn", '✓', "passes, against the baseline"),
            Status::Pass => ("good", '✓', "pass"),
            _ if result.known.is_some() => ("warn", 'K', "known failure"),
            Status::Wrong => ("bad", '✕', "wrong"),
            Status::BuildError => ("bad", 'B', "build-error"),
            Status::Error => ("bad", 'E', "error"),
            Status::Crash => ("bad", 'C', "crash"),
            Status::Timeout => ("bad", 'T', "timeout"),
        };
        Self { class, glyph, meaning }
    }
}

/// The id of a result's card, if it has one.
pub fn anchor(number: usize, result: &TestResult) -> Option<String> {
    (result.status.is_failure() || result.is_unexpected()).then(|| format!("test-{number}"))
}

impl<'a> Grid<'a> {
    pub fn of_report(report: &'a Report) -> Self {
        let mut marks: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for (number, result) in (1..).zip(&report.results) {
            let title = format!("{}: {}, {}", result.id(), result.status, text::outcome(result));
            let mark = Mark { look: Look::of(result), title, link: anchor(number, result) };
            marks.entry(&result.device).or_default().push((&result.kernel, mark));
        }
        let rows = report.devices.iter().map(|device| (device, marks.remove(&device.id).unwrap_or_default()));
        Self { with_ids: true, ..Self::new(rows.collect()) }
    }

    pub fn of_survey(survey: &Survey<'a>) -> Self {
        let rows = (1..).zip(&survey.groups).map(|(number, group)| {
            let marks = group.tests.iter().map(|(id, runs)| {
                let look = if runs.is_mixed() { Look::MIXED } else { Look::of(runs.worst()) };
                let link = runs.worst().status.is_failure().then(|| format!("device-{number}"));
                (id.kernel, Mark { look, title: format!("{id}: {}", runs.tally()), link })
            });
            (group.device, marks.collect())
        });
        Self::new(rows.collect())
    }

    fn new(rows: Vec<(&'a Device, Vec<(&'a Text, Mark)>)>) -> Self {
        let all = || rows.iter().flat_map(|(_, marks)| marks);
        let kernels: Vec<_> = all().map(|&(kernel, _)| kernel).collect::<BTreeSet<_>>().into_iter().collect();
        let legend = all().map(|(_, mark)| mark.look).collect();
        let row = |(device, marks): (_, Vec<_>)| {
            let mut columns: BTreeMap<_, Vec<_>> = BTreeMap::new();
            for (kernel, mark) in marks {
                columns.entry(kernels.partition_point(|&other| other < kernel)).or_default().push(mark);
            }
            let mut next = 0;
            let cells =
                columns.into_iter().map(|(column, marks)| (column - std::mem::replace(&mut next, column + 1), marks));
            Row { device, cells: cells.collect() }
        };
        Self { rows: rows.into_iter().map(row).collect(), kernels, with_ids: false, legend }
    }
}
