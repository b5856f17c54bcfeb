//! The report in plain words, for the console and the zip alike.

use std::collections::{BTreeMap, HashSet};
use std::fmt::{Display, Write};

use indicatif::HumanCount;

use super::{Bench, Device, Problem, Report, Severity, Status, TestResult, Verdict};
use crate::redact::Text;

pub const PRIVACY: &str = "\
Collected: OpenCL's properties, settings and logs, the system's name, and source lines around errors. \
Nothing is uploaded.
Removed: user, real and host names, home folders, e-mail and IP addresses, and unique ids.";

pub fn summary(report: &Report) -> String {
    let heading = format!("{}\n\n{PRIVACY}\n\n{}", verdict(report), machine(report));
    let devices = report.devices.iter().map(|one| device(one) + "\n").collect();
    let results = report.results.iter().map(|one| format!("{} {}\n", status(one.status), result(one))).collect();
    paragraphs([heading, devices, findings(report, usize::MAX), results])
}

/// Parts that end in a newline, with a blank line between any two that say something.
pub fn paragraphs(parts: impl IntoIterator<Item = String>) -> String {
    parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join("\n")
}

/// As wide as the widest.
pub fn status(status: Status) -> String {
    format!("{:<11}", status.to_string())
}

/// Such as `45 pass, 2 wrong`.
pub fn tally<T: Ord + Display>(all: impl IntoIterator<Item = T>) -> String {
    let mut counts = BTreeMap::new();
    all.into_iter().for_each(|one| *counts.entry(one).or_insert(0) += 1);
    counts.iter().map(|(one, count)| format!("{count} {one}")).collect::<Vec<_>>().join(", ")
}

/// The problems, then the failures: up to `most` of them in full.
pub fn findings(report: &Report, most: usize) -> String {
    let problems = report.problems.iter().map(problem);
    let failures = report.results.iter().filter(|result| result.is_unexpected()).enumerate().map(|(index, one)| {
        if index < most { failure(report, one) } else { format!("{} {}\n", status(one.status), result(one)) }
    });
    let mut failures: Vec<_> = failures.collect();
    let brief = failures.split_off(most.min(failures.len())).concat();
    paragraphs(problems.chain(failures).chain([brief]))
}

/// One sentence.
pub fn verdict(report: &Report) -> String {
    let count = |which: &dyn Fn(&TestResult) -> bool| report.results.iter().filter(|result| which(result)).count();
    let (all, ran) = (report.results.len(), count(&|result| result.status.ran()));
    let failed = count(&|result| result.status.is_failure() && result.is_unexpected());
    let asides = [
        (
            count(&|result| result.status == Status::Pass && result.is_unexpected()),
            "passed that the baseline expects to fail",
        ),
        (count(&|result| result.status.is_failure() && !result.is_unexpected()), "failed as the baseline expects"),
        (count(&|result| result.status == Status::Skip), "skipped"),
        (count(&|result| result.status == Status::NotRun), "not run"),
    ];
    let asides: String =
        asides.iter().filter(|(count, _)| *count > 0).map(|(count, what)| format!(", {count} {what}")).collect();
    let passed = format!("{} passed", plural(count(&|result| result.status == Status::Pass), "test"));
    match report.verdict {
        Verdict::Pass if all == 0 => "PASS: this shard has no tests.".into(),
        Verdict::Pass => {
            let devices: HashSet<_> = report.results.iter().filter(|r| r.status.ran()).map(|r| &r.device).collect();
            format!("PASS: {passed} on {}{asides}.", plural(devices.len(), "device"))
        }
        Verdict::Fail if failed > 0 => format!("FAIL: {failed} of {} failed{asides}.", plural(ran, "test")),
        Verdict::Fail if report.has(Severity::Broken) => {
            format!("FAIL: a driver or a device is broken; {passed}{asides}.")
        }
        Verdict::Fail => format!("FAIL: the baseline is out of date; {passed}{asides}."),
        Verdict::Untested if ran > 0 => format!("UNTESTED: not all that was asked could be done; {passed}{asides}."),
        Verdict::Untested if report.has(Severity::Input) => "UNTESTED: an option or an input file is wrong.".into(),
        Verdict::Untested if all > 0 => format!("UNTESTED: none of {} could run{asides}.", plural(all, "test")),
        Verdict::Untested if !report.devices.is_empty() => "UNTESTED: there is no test to run.".into(),
        Verdict::Untested if report.settings.devices.is_empty() => "UNTESTED: no OpenCL device was found.".into(),
        Verdict::Untested => "UNTESTED: no OpenCL device matches --device.".into(),
        Verdict::Incomplete => {
            format!("INCOMPLETE: the run stopped after {ran} of {}, of which {failed} failed.", plural(all, "test"))
        }
    }
}

pub fn plural(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Where, when and how the run was made, in one line.
pub fn origin(Report { version, system, started, seed, settings, .. }: &Report) -> String {
    let mut parts = vec![format!("clvet {version} on {system}, {started}, seed {seed}")];
    parts.extend(settings.items.map(|items| format!("{items} items")));
    parts.extend(settings.repeat.map(|rounds| plural(rounds as usize, "round")));
    parts.extend(settings.shard.map(|(part, parts)| format!("shard {part}/{parts}")));
    parts.extend(settings.vectors.iter().map(|file| format!("vectors from {file}")));
    parts.extend(settings.build_options.iter().map(|option| format!("built with {option}")));
    parts.extend(settings.replay.iter().map(|zip| format!("a replay of {zip}")));
    parts.join(", ")
}

pub fn machine(report: &Report) -> String {
    let (mut text, seconds) = (origin(report) + "\n", report.seconds);
    _ = writeln!(
        text,
        "{:.2} s in all: start-up {:.2} s, then side by side build {:.2} s, device {:.2} s, reference {:.2} s",
        seconds.total, seconds.startup, seconds.build, seconds.device, seconds.reference
    );
    report.environment.iter().for_each(|(name, value)| _ = writeln!(text, "{name}={value}"));
    text
}

pub fn device(Device { id, name, platform, driver_version, kind, .. }: &Device) -> String {
    format!("device {id}: {name} ({kind}), {platform}, driver {driver_version}")
}

pub fn device_in_full(one: &Device) -> String {
    let properties = one.properties.iter().map(|(name, value)| format!("  {name:<50} {value}\n"));
    format!("{}\n  {:<50} {}\n{}", device(one), "driver", one.driver, properties.collect::<String>())
}

pub fn problem(problem: &Problem) -> String {
    let kind = match problem.severity {
        Severity::Note => "note",
        Severity::Broken => "problem",
        Severity::Input | Severity::Internal => "error",
    };
    let call =
        problem.call.iter().filter(|call| !problem.message.contains(call.as_str())).map(|call| format!(" [{call}]"));
    let advice = problem.advice.iter().map(|advice| format!("  {advice}\n"));
    format!("{kind}: {}{}\n{}", problem.message, call.collect::<String>(), advice.collect::<String>())
}

/// One line, to follow the status.
pub fn result(result: &TestResult) -> String {
    format!("{} {}: {}", result.device, result.id(), outcome(result))
}

/// What became of a test, in one line.
pub fn outcome(result: &TestResult) -> String {
    let mut line = match (&result.message, &result.bench) {
        _ if result.running => "in flight".into(),
        (Some(message), _) => message.lines().next().unwrap_or_default().to_owned(),
        (None, Some(bench)) => format!("build {:.2} s, {}", result.seconds.build, speed(bench)),
        (None, None) if result.status == Status::NotRun => "not begun".into(),
        (None, None) => format!("{} checked", HumanCount(result.checked)),
    };
    if result.left_out > 0 {
        _ = write!(line, "; {} left out of the vector files", plural(result.left_out as usize, "record"));
    }
    result.known.iter().for_each(|reason| _ = write!(line, " (baseline: {reason})"));
    line
}

fn speed(bench: &Bench) -> String {
    let spread = (bench.fastest - bench.slowest) / bench.hashes_per_second * 100.0;
    format!("{} (spread {spread:.1}%, {} per launch)", rate(bench.hashes_per_second), HumanCount(bench.items))
}

pub fn rate(hashes_per_second: f64) -> String {
    let (scale, unit) = if hashes_per_second < 1e6 { (1e3, "kH/s") } else { (1e6, "MH/s") };
    format!("{:.2} {unit}", hashes_per_second / scale)
}

pub fn failure(report: &Report, result: &TestResult) -> String {
    let name = report.device(&result.device).map(|device| format!(" ({:.200}, {:.200})", device.name, device.platform));
    let mut text =
        format!("{}: {} on device {}{}\n", result.status, result.id(), result.device, name.unwrap_or_default());
    let mut row = |key: &str, value: &dyn Display| {
        _ = writeln!(text, "  {key:<9} {}", value.to_string().replace('\n', "\n            "))
    };
    result.message.iter().for_each(|message| row("what", message));
    result.known.iter().for_each(|reason| row("baseline", &format_args!("expects it to fail: {reason}")));
    if let Some(mismatch) = &result.mismatch {
        let from = if mismatch.offset > 0 { format!(", from byte {}", mismatch.offset) } else { String::new() };
        row("item", &format_args!("{}: `{}` after `{}`{from}", mismatch.item, mismatch.buffer, mismatch.stage));
        row("input", &if mismatch.input.is_empty() { "none" } else { &mismatch.input });
        row("expected", &mismatch.expected);
        row("actual", &mismatch.actual);
    }
    result.excerpt.iter().for_each(|excerpt| row("source", excerpt));
    if let Some(diagnosis) = &result.diagnosis {
        row("cause", &diagnosis.cause);
        evidence(result).for_each(|line| row("evidence", line));
        row("advice", &diagnosis.advice);
    }
    result.rerun.iter().for_each(|command| row("rerun", command));
    text
}

/// The diagnosis's evidence, but for what the message has said.
pub fn evidence(result: &TestResult) -> impl Iterator<Item = &Text> {
    let all = result.diagnosis.iter().flat_map(|diagnosis| &diagnosis.evidence);
    all.filter(|line| Some(*line) != result.message.as_ref())
}

pub fn log(log: Option<&Text>) -> String {
    log.map(|log| format!("\n{log}\n")).unwrap_or_default()
}
