//! What a failure shows by itself, without another launch.

use std::collections::BTreeSet;

use super::{Inquiry, recognise};
use crate::check::{Findings, Reorder};
use crate::execute::Observed;
use crate::manifest::Manifest;
use crate::plan::Test;
use crate::report::Cause;

impl Inquiry {
    pub fn open(test: &Test, observed: &Observed, message: &str, log: &str) -> Self {
        let mut inquiry = Self { proven: test.is_proven(), remedy: recognise(message, log), ..Self::default() };
        inquiry.evidence.extend(observed.stop.as_ref().map(ToString::to_string));
        inquiry.read_writes(&observed.findings);
        inquiry.read_values(&observed.findings);
        inquiry.read_spread(test.manifest(), observed);
        inquiry
    }

    fn read_writes(&mut self, findings: &Findings) {
        for damage in &findings.damage {
            self.establish(Cause::OutOfBounds, format!("the kernel {damage}"));
        }
        match &findings.printed {
            Some(finding) if finding.contains("Invalid") || finding.contains("exceeds") => {
                self.establish(Cause::OutOfBounds, finding)
            }
            finding => self.evidence.extend(finding.clone()),
        }
        if let Some(silent) = &findings.silent {
            self.establish(Cause::Unwritten, silent);
        }
    }

    fn read_values(&mut self, findings: &Findings) {
        let (missed, false_nonces) = (findings.missed.count, findings.false_nonces.count);
        if missed + false_nonces > 0 {
            self.note(format!("the search missed {missed} of its nonces and listed {false_nonces} false ones"));
        }
        let (Some(mismatch), wrong) = (&findings.mismatch, findings.wrong_items()) else { return };
        let buffer = &mismatch.buffer;
        match findings.unwritten {
            0 => {}
            all if all == wrong => {
                self.establish(Cause::Unwritten, format!("where `{buffer}` is wrong it was never written"))
            }
            some => self.note(format!("{some} of the {wrong} wrong items were never written")),
        }
        if let Some(order) = findings.reorders.iter().flatten().next() {
            let how = match *order {
                Reorder::Within(1, span) => format!("the bytes of each {span}-byte word swapped"),
                Reorder::Within(unit, span) => format!("the {unit}-byte words in each {span} bytes swapped"),
                Reorder::Whole(1) => "all its bytes in reverse".into(),
                Reorder::Whole(unit) => format!("its {unit}-byte words in reverse"),
            };
            self.establish(Cause::ByteOrder, format!("`{buffer}` holds the expected value with {how}"));
        }
        if findings.single_bits == wrong {
            self.note("each wrong item differs from the expected one in a single bit");
        }
    }

    fn read_spread(&mut self, manifest: &Manifest, Observed { findings, group, .. }: &Observed) {
        if manifest.stages.iter().any(|stage| !stage.checks.is_empty()) && findings.mismatch.is_some() {
            let first = findings.wrong_stages.first().map(|&stage| &manifest.stages[stage].name);
            self.evidence.extend(first.map(|name| format!("the first wrong stage is `{name}`")));
        }
        // One wrong item has a length and a lane of its own, which shows nothing.
        if findings.lengths.decides() && (findings.wrong_items() > 1 || !findings.places.decides()) {
            self.note(format!("only messages of these lengths were wrong: {}", ranges(&findings.lengths.wrong)));
        }
        if findings.places.decides() && findings.wrong_items() > 1 {
            self.note(format!(
                "only these lanes of each work-group of {group} were wrong: {}",
                ranges(&findings.places.wrong)
            ));
        }
    }
}

/// Such as `0, 3-7`.
fn ranges(numbers: &BTreeSet<usize>) -> String {
    let numbers: Vec<_> = numbers.iter().copied().collect();
    let runs = numbers.chunk_by(|a, b| a + 1 == *b).map(|run| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run[0].to_string(),
    });
    let mut runs: Vec<_> = runs.take(13).collect();
    runs.iter_mut().skip(12).for_each(|run| *run = "…".into());
    runs.join(", ")
}
