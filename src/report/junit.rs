//! The report as JUnit XML. It is red exactly when the verdict is not `pass`.

use std::time::Duration;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use super::{Device, Report, Status, TestResult, Verdict, text};

pub fn xml(report: &Report) -> String {
    let mut junit = quick_junit::Report::new("clvet");
    junit.set_time(Duration::from_secs_f64(report.seconds.total));
    for (device, results) in report.by_device() {
        let mut suite = TestSuite::new(text::device(device));
        suite.add_test_cases(results.into_iter().map(|result| case(report, device, result)));
        suite.set_time(suite.test_cases.iter().filter_map(|case| case.time).sum());
        junit.add_test_suite(suite);
    }
    let problems = text::paragraphs(report.problems.iter().map(text::problem));
    if report.verdict != Verdict::Pass && junit.failures + junit.errors == 0 {
        let mut status = TestCaseStatus::non_success(NonSuccessKind::Error);
        status.set_type(report.verdict.to_string()).set_message(text::verdict(report)).set_description(problems);
        let (mut suite, mut case) = (TestSuite::new("clvet"), TestCase::new("the run", status));
        case.set_classname("clvet.run");
        suite.add_test_case(case);
        junit.add_test_suite(suite);
    } else if let Some(suite) = junit.test_suites.first_mut().filter(|_| !problems.is_empty()) {
        suite.set_system_err(problems);
    }
    junit.to_string().expect("writing to memory cannot fail")
}

fn case(report: &Report, device: &Device, result: &TestResult) -> TestCase {
    let mut status = match result.status {
        Status::Pass | Status::Wrong if result.is_unexpected() => TestCaseStatus::non_success(NonSuccessKind::Failure),
        _ if result.is_unexpected() => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::NotRun if report.verdict != Verdict::Pass => TestCaseStatus::non_success(NonSuccessKind::Error),
        Status::Pass => TestCaseStatus::success(),
        _ => TestCaseStatus::skipped(),
    };
    status.set_message(text::outcome(result));
    if result.is_unexpected() {
        status.set_type(result.status.to_string()).set_description(text::failure(report, result));
    }
    // GitLab merges cases of one class and name, and Jenkins splits a class at its last dot.
    let mut case = TestCase::new(format!("{} on {} {}", result.id(), device.id, device.name), status);
    case.set_classname(format!("clvet.{}", result.kernel.replace('.', "_")));
    case.set_time(Duration::try_from_secs_f64(result.seconds.build + result.seconds.device).unwrap_or_default());
    result.log.iter().for_each(|log| _ = case.set_system_out(log.as_str()));
    case
}
