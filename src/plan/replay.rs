//! Picks the local tests that failed in someone's zip. The zip only ever selects: it gives numbers, and no text that
//! could reach a compiler or name a file.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};

use super::{Selection, Test};
use crate::manifest::Manifest;
use crate::redact::Text;
use crate::report::{Problem, Settings, Severity, TestResult, stored};

/// The most items times rounds that a zip may ask of a test.
const MOST_WORK: u64 = 1 << 28;
/// A round costs about this much even with no sweep.
const LEAST_ITEMS: u64 = 4096;
const MOST_NAMED: usize = 20;

pub struct Replay {
    failed: Vec<TestResult>,
    settings: Settings,
}

impl Replay {
    /// Reads the zip and takes its seed; and its size and rounds, unless they are given.
    pub fn open(zip: &Path, selection: &mut Selection, repeat: &mut Option<u32>) -> Result<Self> {
        let report = stored::read(zip)?;
        let mut failed = report.results;
        // A test that was in flight may be what took the machine down.
        failed.retain(|result| (result.status.is_failure() || result.running) && selection.asks_for(result));
        let settings = Settings { items: report.settings.items.filter(|&items| items > 0), ..report.settings };
        let items =
            settings.items.or(failed.iter().map(|result| result.items).max()).filter(|_| selection.items.is_none());
        let rounds = settings.repeat.filter(|&rounds| rounds > 0 && repeat.is_none());
        let (size, times) = (items.unwrap_or(0), rounds.unwrap_or(1));
        ensure!(
            size.max(LEAST_ITEMS).saturating_mul(times.into()) <= MOST_WORK,
            "the zip asks for {size} items {times} times over, which is past the limit; give --items and --repeat"
        );
        selection.seed = report.seed;
        selection.items = selection.items.or(settings.items);
        *repeat = repeat.or(rounds);
        Ok(Self { failed, settings })
    }

    /// The tests to run. Whatever of the zip's failures they leave out is an error, so that the run cannot pass.
    pub fn plan(&self, selection: &Selection, tell: impl Fn(Problem)) -> Result<Vec<Test>> {
        let tell =
            |severity, message: &str| tell(Problem { message: Text::new(message), severity, ..Problem::default() });
        if self.failed.is_empty() {
            tell(Severity::Note, "the zip has no failed test to replay");
            return Ok(Vec::new());
        }
        let sizes: BTreeMap<_, _> = self.failed.iter().map(|result| (&result.kernel, result.items)).collect();
        let items = |manifest: &Manifest| {
            let differs =
                |items: &u64| *items > 0 && manifest.sweep.as_ref().is_some_and(|sweep| sweep.items != *items);
            selection.items.or(sizes.get(&Text::new(&manifest.name)).copied().filter(differs))
        };
        let mut catalogue = selection.catalogue()?.select(&selection.kernels)?;
        catalogue.0.retain(|entry| sizes.contains_key(&Text::new(&entry.name)));
        let manifests = Selection { kernels: Vec::new(), ..selection.clone() }.load(catalogue)?;
        let local = selection.tests(manifests, items)?.into_iter().map(|test| (test.blank_result(), test));
        let local: Vec<_> = local.collect();

        let failed: BTreeMap<_, _> = self.failed.iter().map(|result| (result.id(), &result.signature)).collect();
        let mut tests = Vec::new();
        for (here, test) in &local {
            let Some(&there) = failed.get(&here.id()) else { continue };
            if *there != here.signature {
                let signatures = format!("its signature is {} here and {there:.64} in the zip", here.signature);
                tell(Severity::Note, &format!("the source or options of {} differ: {signatures}", here.id()));
            }
            tests.push(test.clone());
        }
        let found: BTreeSet<_> = local.iter().map(|(here, _)| here.id()).collect();
        for id in failed.keys().filter(|id| !found.contains(id)).take(MOST_NAMED) {
            let id = id.to_string();
            tell(
                Severity::Input,
                &format!("{id:.300} is in no local manifest; give --manifest or --define if you trust it"),
            );
        }
        if let (Some(file), None) = (&self.settings.vectors, &selection.vectors) {
            tell(Severity::Input, &format!("the zip's run checked {file:.300}; give your copy with --vectors"));
        }
        if !self.settings.build_options.is_empty() && selection.build_options.is_empty() {
            let options = self.settings.build_options.join(" ");
            tell(
                Severity::Input,
                &format!("the zip's run added `{options:.300}`; give --build-option if you trust that"),
            );
        }
        Ok(tests)
    }
}

impl Selection {
    fn asks_for(&self, result: &TestResult) -> bool {
        let kernel = |name: &String| name.to_lowercase() == result.kernel.to_lowercase();
        let variant = |name: &String| result.variant.as_deref() == Some(name);
        (self.kernels.is_empty() || self.kernels.iter().any(kernel))
            && (self.variants.is_empty() || self.variants.iter().any(variant))
    }
}
