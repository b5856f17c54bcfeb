//! From what a test was seen to do to its result in the report.

use std::path::Path;

use super::Options;
use crate::diagnose::Excerpt;
use crate::execute::{Observed, Stop};
use crate::plan::Test;
use crate::redact::{Text, display_path};
use crate::report::{Status, TestResult};

pub fn result(blank: TestResult, options: &Options, test: &Test, observed: &Observed, log: &str) -> TestResult {
    let (Observed { findings, stop, .. }, manifest, status) = (observed, test.manifest(), observed.status());
    let (mut parts, mut excerpt) = (Vec::new(), None);
    parts.extend(stop.as_ref().map(Stop::to_string));
    if let Some(Stop::Fault(_, Some(stage))) = stop {
        let stage = &manifest.stages[*stage];
        parts.extend((manifest.stages.len() > 1).then(|| format!("building stage `{}`", stage.name)));
        if let Some(Excerpt { complaint, lines }) =
            Excerpt::of_error(log, &stage.source).filter(|_| status == Status::BuildError)
        {
            parts.push(complaint);
            excerpt = lines;
        }
    }
    parts.extend(findings.is_wrong().then(|| findings.describe(manifest)));
    if let Some(finding) = &findings.printed {
        excerpt = manifest.stages.iter().find_map(|stage| Excerpt::lines(finding, &stage.source));
    }
    if options.repeat.is_some_and(|rounds| rounds > 1) && findings.checked > 0 {
        let rate = findings.errors as f64 * 1e6 / findings.checked as f64;
        parts.push(format!("{rate:.2} errors per million hashes ({} in {})", findings.errors, findings.checked));
    }
    let failed = status.is_failure();
    TestResult {
        status,
        checked: findings.checked,
        errors: findings.errors,
        call: stop.as_ref().and_then(Stop::fault).and_then(|fault| fault.function()).map(Text::new),
        message: (!parts.is_empty()).then(|| Text::new(parts.join("; "))),
        mismatch: findings.mismatch.clone(),
        excerpt: excerpt.map(Text::new),
        log: failed.then(|| Text::new(log)),
        rerun: failed.then(|| rerun(options, test, &blank.device)),
        seconds: observed.seconds,
        bench: observed.bench.clone(),
        running: false,
        ..blank
    }
}

fn rerun(options: &Options, test: &Test, device: &str) -> Text {
    let (manifest, selection) = (test.manifest(), &options.selection);
    let quoted = |text: &str| shell_escape::escape(text.into()).into_owned();
    let path = |path: &Path| match display_path(path) {
        shown if shown.starts_with("~/") => format!("~/{}", quoted(&shown[2..])),
        shown => quoted(&shown),
    };
    let mut words = vec![
        manifest
            .path
            .as_deref()
            .map_or(format!("--kernel {}", quoted(&manifest.name)), |file| format!("--manifest {}", path(file))),
    ];
    words.extend(test.set.variant.iter().map(|name| format!("--variant {}", quoted(name))));
    // The variant's name brings the defines that all its sets share.
    let siblings = || manifest.sets.iter().filter(|set| set.variant == test.set.variant);
    let picked =
        test.set.defines.iter().filter(|(name, value)| siblings().any(|set| set.defines.get(*name) != Some(value)));
    words.extend(picked.map(|(name, value)| format!("--define {}", quoted(&format!("{name}={value}")))));
    words.extend(selection.build_options.iter().map(|option| format!("--build-option={}", quoted(option))));
    words.extend(selection.vectors.iter().map(|file| format!("--vectors {}", path(file))));
    let resized = manifest.sweep.as_ref().is_some_and(|sweep| ![0, sweep.items].contains(&test.workload.items));
    words.extend(selection.items.or(resized.then_some(test.workload.items)).map(|items| format!("--items {items}")));
    words.extend(options.repeat.map(|rounds| format!("--repeat {rounds}")));
    Text::new(format!("clvet {} --seed {} --device {device}", words.join(" "), selection.seed))
}
