//! Pages that need no network and run no script. The templates escape every value.

use askama::Template;

use super::grid::{self, Grid, Look};
use super::survey::Survey;
use super::{Mismatch, Report, Severity, TestResult, Verdict, text};

/// How many failures start unfolded.
const OPEN: usize = 5;

#[derive(Template)]
#[template(path = "report.html")]
struct ReportPage<'a> {
    report: &'a Report,
    grid: Grid<'a>,
    /// Each with its anchor.
    failures: Vec<(String, &'a TestResult)>,
}

#[derive(Template)]
#[template(path = "survey.html")]
struct SurveyPage<'a> {
    survey: &'a Survey<'a>,
    grid: Grid<'a>,
}

pub fn report(report: &Report) -> String {
    let failures = (1..).zip(&report.results).filter_map(|(number, one)| Some((grid::anchor(number, one)?, one)));
    let mut failures: Vec<_> = failures.collect();
    failures.sort_by_key(|(_, result)| !result.is_unexpected());
    ReportPage { report, grid: Grid::of_report(report), failures }.to_string()
}

pub fn survey(survey: &Survey) -> String {
    SurveyPage { survey, grid: Grid::of_survey(survey) }.to_string()
}

impl ReportPage<'_> {
    fn tone(&self) -> &'static str {
        match self.report.verdict {
            Verdict::Pass => "good",
            Verdict::Fail => "bad",
            Verdict::Untested | Verdict::Incomplete => "warn",
        }
    }
}

/// The expected and the actual value, each by its name and in runs of bytes that do or do not differ from the other.
fn marked(Mismatch { expected, actual, .. }: &Mismatch) -> [(&'static str, Vec<(bool, String)>); 2] {
    let runs = |own: &str, other: &str| {
        let [own, other] = [own, other].map(|hex| hex.chars().collect::<Vec<_>>());
        let (mut others, mut runs) = (other.chunks(2), Vec::<(bool, String)>::new());
        for byte in own.chunks(2) {
            let differs = others.next() != Some(byte);
            match runs.last_mut() {
                Some((alike, run)) if *alike == differs => run.extend(byte),
                _ => runs.push((differs, byte.iter().collect())),
            }
        }
        runs
    };
    [("Expected", runs(expected, actual)), ("Actual", runs(actual, expected))]
}
