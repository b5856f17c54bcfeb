//! A few bounded experiments on a failed test. They change no status.

use std::collections::BTreeSet;
use std::sync::{Arc, LazyLock, Mutex, OnceLock};
use std::time::{Duration, Instant};

use regex::Regex;

use super::Inquiry;
use crate::execute::{Case, Observed, Stop, Trial};
use crate::manifest::schema::Define;
use crate::manifest::{Catalogue, files};
use crate::plan::{Selection, Test};
use crate::reference::builtins::OPERATIONS;
use crate::report::{Cause, Status};
use crate::supervisor::{Device, Session};

/// For all of one device's experiments.
const BUDGET: Duration = Duration::from_secs(120);
/// For each call in one.
const DEADLINE: Duration = Duration::from_secs(30);
const RERUNS: usize = 5;

/// One device's experiments.
pub struct Laboratory<'a> {
    device: &'a Device,
    spent: Mutex<Duration>,
    /// Places in `OPERATIONS`, unless the probes could not be run.
    wrong_operations: OnceLock<Option<BTreeSet<usize>>>,
}

impl<'a> Laboratory<'a> {
    pub fn new(device: &'a Device) -> Self {
        Self { device, spent: Mutex::default(), wrong_operations: OnceLock::new() }
    }

    /// Runs the experiments in their order of precedence, until one gives a cause.
    pub fn investigate(&self, session: &mut Session, test: &Test, observed: &Observed, inquiry: &mut Inquiry) {
        if inquiry.is_settled() || matches!(observed.stop, Some(Stop::Mismatch(_))) {
            return;
        }
        let hung = observed.status() == Status::Timeout;
        if hung && observed.failed.is_some() && !self.device.is_cpu() {
            return inquiry.note("no experiment was run, since each hang puts a GPU's whole machine at risk");
        }
        session.hurry = Some(DEADLINE);
        let mut experiment = Experiment { laboratory: self, session, test, observed, inquiry };
        let steps = [Experiment::again, Experiment::unoptimised, Experiment::other_sizes, Experiment::operations];
        // Each experiment on a hang may cost another.
        for step in &steps[if hung { 1..2 } else { 0..4 }] {
            if *self.spent.lock().unwrap() > BUDGET {
                experiment.inquiry.note("further experiments were left out: this device's time for them is used up");
                break;
            }
            let start = Instant::now();
            step(&mut experiment);
            *self.spent.lock().unwrap() += start.elapsed();
            if experiment.inquiry.is_settled() {
                break;
            }
        }
        session.hurry = None;
    }
}

struct Experiment<'a, 's> {
    laboratory: &'a Laboratory<'a>,
    session: &'a mut Session<'s>,
    test: &'a Test,
    observed: &'a Observed,
    inquiry: &'a mut Inquiry,
}

impl Experiment<'_, '_> {
    fn conduct(
        &mut self,
        test: &Test,
        resize: Option<usize>,
        work: impl Fn(&mut Trial) -> Result<(), Stop>,
    ) -> Observed {
        let mut trial = Trial::new(self.session, self.laboratory.device, test);
        trial.resize = resize;
        let observed = trial.conduct(work);
        self.session.release();
        self.session.take_log();
        observed
    }

    fn case(&self) -> Option<Case> {
        self.observed.failed.as_ref().map(|(case, _)| case.clone())
    }

    /// Whether the launch that failed, or the whole test if none was made, is right this way. `None` if it cannot be run.
    fn is_right(&mut self, test: &Test, resize: Option<usize>) -> Option<bool> {
        let case = self.case();
        let status = self.conduct(test, resize, |trial| trial.repeat(case.as_ref())).status();
        status.ran().then_some(status == Status::Pass)
    }

    fn again(&mut self) {
        let (case, status) = (self.case(), self.observed.status());
        let fingerprint =
            |observed: &Observed| observed.failed.as_ref().filter(|_| status == Status::Wrong).map(|(_, print)| *print);
        let reruns = if status == Status::Wrong { RERUNS } else { 1 };
        for _ in 0..reruns {
            let again = self.conduct(self.test, None, |trial| trial.repeat_at_once(case.as_ref()));
            match again.status() {
                Status::Pass => {
                    return self.inquiry.establish(Cause::Intermittent, "run again, the same launch was right");
                }
                other if other != status && other.ran() => {
                    return self.inquiry.establish(Cause::Intermittent, format!("run again, it gave `{other}`"));
                }
                _ if fingerprint(&again) != fingerprint(self.observed) => {
                    return self
                        .inquiry
                        .establish(Cause::Intermittent, "run again, the same launch gave another wrong result");
                }
                _ => {}
            }
        }
        self.inquiry.note("run again, it failed in the same way");
    }

    fn unoptimised(&mut self) {
        let mut test = self.test.clone();
        test.build_options.push("-cl-opt-disable".into());
        match self.is_right(&test, None) {
            Some(true) => self.inquiry.establish(Cause::Optimiser, "built with -cl-opt-disable, it is right"),
            Some(false) => self.inquiry.note("built with -cl-opt-disable, it fails too"),
            None => self.inquiry.note("built with -cl-opt-disable, it could not be run at the same size"),
        }
    }

    fn other_sizes(&mut self) {
        let (manifest, Observed { group, rigid_stages, failed, .. }) = (self.test.manifest(), self.observed);
        if failed.is_none() {
            return;
        }
        if rigid_stages.len() == manifest.stages.len() {
            return self.inquiry.note("the kernel requires its work-group size, so no other was tried");
        }
        let mut tried = Vec::new();
        for items in
            indexmap::IndexSet::from([1, group / 2, group * 2]).into_iter().filter(|items| ![0, *group].contains(items))
        {
            // A size that comes from a define must change there too, for the kernel may size its arrays by it.
            let free = manifest.stages.iter().enumerate().filter(|(index, _)| !rigid_stages.contains(index));
            let defines = free.filter_map(|(_, stage)| {
                let shape = stage.shape(&self.test.set).ok()?;
                Some((stage.size_define()?.to_owned(), Define::Number((items * shape.work_items_per_item()).into())))
            });
            let Ok(set) = manifest.override_defines(&self.test.set, &defines.collect::<Vec<_>>()) else { continue };
            match self.is_right(&Test { set: Arc::new(set), ..self.test.clone() }, Some(items)) {
                Some(true) => {
                    let evidence = format!("it is right with work-groups of size {items}, and fails with {group}");
                    return self.inquiry.establish(Cause::WorkGroupSize, evidence);
                }
                Some(false) => tried.push(items.to_string()),
                None => {}
            }
        }
        if !tried.is_empty() {
            self.inquiry.note(format!("it fails too with work-groups of size {}", tried.join(", ")));
        }
    }

    fn operations(&mut self) {
        if self.observed.status() != Status::Wrong {
            return;
        }
        let laboratory = self.laboratory;
        let Some(wrong) = laboratory.wrong_operations.get_or_init(|| self.probe_operations()) else {
            return self.inquiry.note("the probes in `builtins` could not be run on this device");
        };
        let stages = &self.test.manifest().stages;
        let (used, unused): (Vec<_>, Vec<_>) = wrong.iter().map(|&index| &OPERATIONS[index]).partition(|operation| {
            let pattern = Regex::new(operation.used_by).expect("the patterns are valid");
            stages.iter().any(|stage| stage.source.mentions(&pattern))
        });
        let names = |operations: Vec<&_>| {
            operations
                .into_iter()
                .map(|o: &crate::reference::builtins::Operation| o.name)
                .collect::<Vec<_>>()
                .join(", ")
        };
        match (names(used), names(unused)) {
            (used, _) if !used.is_empty() => {
                self.inquiry.establish(
                    Cause::Builtin,
                    format!("the source uses operations that fail their probes in `builtins`: {used}"),
                );
            }
            (_, unused) if !unused.is_empty() => {
                self.inquiry.note(format!("these fail in `builtins`, but the source does not use them: {unused}"))
            }
            _ => self.inquiry.note("every operation in `builtins` is right on this device"),
        }
    }

    fn probe_operations(&mut self) -> Option<BTreeSet<usize>> {
        static BUILTINS: LazyLock<Vec<Test>> = LazyLock::new(|| {
            let selection = Selection { kernels: vec!["builtins".into()], items: Some(256), ..Selection::default() };
            Catalogue::find(&[], files::OURS).and_then(|ours| selection.plan_from(ours)).expect("`builtins` is valid")
        });
        let mut wrong = None;
        // Oclgrind needs minutes for them, and has no compiler of its own to get them wrong.
        for test in BUILTINS.iter().filter(|_| !self.laboratory.device.is_oclgrind()) {
            let observed = self.conduct(test, None, |trial| trial.everything(1));
            let steps = observed.findings.wrong_stages.iter().map(|&stage| &test.manifest().stages[stage].checks);
            if observed.stop.is_none() {
                let operations = steps.map(|checks| checks.first().map_or(OPERATIONS.len() - 1, |&(_, step)| step));
                wrong.get_or_insert_with(BTreeSet::new).extend(operations);
            }
        }
        wrong
    }
}
