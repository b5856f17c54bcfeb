//! One go at a test, in one worker.

use std::sync::Arc;
use std::time::Instant;

use ocl::ffi::{CL_INVALID_BUFFER_SIZE, CL_MEM_OBJECT_ALLOCATION_FAILURE, CL_OUT_OF_HOST_MEMORY, CL_OUT_OF_RESOURCES};

use super::fit::Fit;
use super::launch::Pass;
use super::pace::Pace;
use super::{Stop, build, oclgrind, requirements};
use crate::check::{Batch, Findings, Sample, Window};
use crate::manifest::Mode;
use crate::plan::Test;
use crate::report::{Bench, Status, TestSeconds};
use crate::supervisor::{Device, Fault, Patience, Session};
use crate::worker::protocol::{Cause, Kernel, Outcome, Reply, Request};

/// Once a test is wrong it goes on for this many items, for the pattern's sake.
const AFTERMATH: u64 = 1 << 14;
/// A launch of less than this that cannot be allocated is the driver's error, not a lack of memory.
const LARGE_BYTES: usize = 8 << 20;

/// A launch that can be made again.
#[derive(Clone)]
pub enum Case {
    Batch(Batch),
    Window(Window),
}

impl Case {
    fn mode(&self) -> Mode {
        if matches!(self, Self::Batch(_)) { Mode::Items } else { Mode::Search }
    }

    fn lanes(&self) -> usize {
        match self {
            Self::Batch(batch) => batch.lanes,
            Self::Window(window) => window.lanes,
        }
    }

    /// As much of it as fits a launch of another size.
    pub(super) fn resized(&self, lanes: usize) -> Self {
        match self.clone() {
            Self::Batch(Batch { sample, rows, .. }) => {
                Self::Batch(Batch { sample, rows: rows.start..rows.end.min(rows.start + lanes), lanes })
            }
            Self::Window(Window { scan, nonces, .. }) => {
                Self::Window(Window { scan, nonces: nonces.start..nonces.end.min(nonces.start + lanes as u64), lanes })
            }
        }
    }
}

#[derive(Default)]
pub struct Observed {
    pub findings: Findings,
    pub stop: Option<Stop>,
    /// The first launch that went wrong, and the fingerprint of what it gave.
    pub failed: Option<(Case, u64)>,
    /// Items in a work-group, and the stages whose kernel requires its size.
    pub group: usize,
    pub rigid_stages: Vec<usize>,
    pub seconds: TestSeconds,
    pub bench: Option<Bench>,
}

impl Observed {
    pub fn status(&self) -> Status {
        match self.stop.as_ref().map(Stop::status) {
            None | Some(Status::Skip) if self.findings.is_wrong() => Status::Wrong,
            None if self.findings.checked == 0 => Status::Skip,
            status => status.unwrap_or(Status::Pass),
        }
    }
}

pub struct Trial<'a, 's> {
    session: &'a mut Session<'s>,
    pub(super) device: &'a Device,
    pub(super) test: &'a Test,
    /// Work-groups of this many items, in place of the manifest's.
    pub resize: Option<usize>,
    /// Hears of each number of planned items or nonces that is done.
    pub progress: &'a dyn Fn(u64),
    pub(super) observed: Observed,
    kernels: Vec<Option<Kernel>>,
    /// By mode.
    fits: [Option<(Fit, Pace, Patience)>; 2],
    /// The value of `checked` at which a wrong test ends.
    enough: u64,
    /// Each stage's time in the last launch, by the device's clock if `profile` is set.
    pub(super) stage_seconds: Vec<f64>,
    pub(super) profile: bool,
}

impl<'a, 's> Trial<'a, 's> {
    pub fn new(session: &'a mut Session<'s>, device: &'a Device, test: &'a Test) -> Self {
        Self {
            session,
            device,
            test,
            resize: None,
            progress: &|_| {},
            observed: Observed::default(),
            kernels: Vec::new(),
            fits: [None, None],
            enough: u64::MAX,
            stage_seconds: Vec::new(),
            profile: false,
        }
    }

    /// Does `work`, and again from its start if a call that it can do without kills the worker.
    pub fn conduct(mut self, work: impl Fn(&mut Self) -> Result<(), Stop>) -> Observed {
        if let Some(lack) = requirements::lack(self.test, self.device) {
            return Observed { stop: Some(Stop::Skip(lack)), ..Observed::default() };
        }
        loop {
            (self.observed, self.fits, self.enough) = (Observed::default(), [None, None], u64::MAX);
            self.kernels = vec![None; self.test.manifest().stages.len()];
            let stop = self.session.ensure_open(self.device).map_err(Stop::from).and_then(|()| work(&mut self)).err();
            if !stop.as_ref().and_then(Stop::fault).is_some_and(Fault::can_be_avoided) {
                return Observed { stop, ..self.observed };
            }
            // Another go might come out right, and hide this one.
            if self.observed.findings.is_wrong() {
                return self.observed;
            }
        }
    }

    /// Everything that the test checks, `rounds` times over.
    pub fn everything(&mut self, rounds: u32) -> Result<(), Stop> {
        let workload = &self.test.workload;
        for round in 0..rounds {
            // A stability test is there to count its errors.
            let over = |trial: &Self| rounds == 1 && trial.observed.findings.checked >= trial.enough;
            let mut largest = None;
            for sample in workload.vectors().iter().cloned().chain(workload.sweep(round)) {
                if over(self) {
                    return Ok(());
                }
                largest = larger(largest, self.sample(&sample)?);
            }
            largest.map_or(Ok(()), |batch| self.fill_device(batch))?;
            for scan in self.scans(round) {
                self.scan(scan.into(), &over)?;
            }
        }
        Ok(())
    }

    /// Checks every row, and gives the largest batch.
    fn sample(&mut self, sample: &Arc<Sample>) -> Result<Option<Batch>, Stop> {
        let (mut done, mut largest) = (0, None::<Batch>);
        while done < sample.rows {
            let lanes = self.lanes(Mode::Items, sample.rows - done)?;
            let batch = Batch { sample: sample.clone(), rows: done..sample.rows.min(done + lanes), lanes };
            if self.run(&Case::Batch(batch.clone()))? {
                (self.progress)(batch.rows.len() as u64);
                done = batch.rows.end;
                largest = larger(largest, Some(batch));
            }
        }
        Ok(largest)
    }

    /// Repeats a sweep's items until every compute unit of a GPU has work: some faults show only then.
    fn fill_device(&mut self, batch: Batch) -> Result<(), Stop> {
        let full = self.device.compute_units() * self.fit(Mode::Items)?.group.max(64);
        let applies = self.test.workload.items > 0 && batch.sample.first_nonce.is_none() && full > batch.lanes;
        if applies && !self.device.is_cpu() && !self.device.is_oclgrind() && !self.observed.findings.is_wrong() {
            self.work_up_to(&Case::Batch(batch), full)?;
        }
        Ok(())
    }

    /// Makes a launch again just as it was; with none, runs the test.
    pub fn repeat_at_once(&mut self, case: Option<&Case>) -> Result<(), Stop> {
        let Some(case) = case else { return self.everything(1) };
        self.fit(case.mode())?;
        self.run(case).map(drop)
    }

    /// The same by way of smaller launches, for a build that may be far slower.
    pub fn repeat(&mut self, case: Option<&Case>) -> Result<(), Stop> {
        let Some(case) = case else { return self.everything(1) };
        let reached = self.work_up_to(case, case.lanes())? >= case.lanes();
        if reached { Ok(()) } else { Err(Stop::Skip("the launch would take too long".into())) }
    }

    /// Launches ever more of a case, as far towards `wanted` items as time and memory allow. Gives the last size.
    pub(super) fn work_up_to(&mut self, case: &Case, wanted: usize) -> Result<usize, Stop> {
        let (mut reached, mut stalls) = (0, 0);
        // The first launch may be slow only because the driver compiles in it.
        while reached < wanted && stalls < 2 {
            let lanes = self.lanes(case.mode(), wanted)?;
            stalls += u32::from(lanes <= reached);
            if stalls > 0 && reached >= self.fit(case.mode())?.most {
                break;
            }
            if self.run(&case.resized(lanes))? {
                reached = lanes;
            }
        }
        Ok(reached)
    }

    /// The size of the next launch, with `left` items to go.
    pub(super) fn lanes(&mut self, mode: Mode, left: usize) -> Result<usize, Stop> {
        self.fit(mode)?;
        let (fit, pace, _) = self.fits[mode as usize].as_ref().unwrap();
        Ok(left.min(fit.most).next_multiple_of(fit.group).min(pace.items(fit.group)))
    }

    /// Launches and judges a case. Says whether it did, for the case may have to be made smaller.
    pub(super) fn run(&mut self, case: &Case) -> Result<bool, Stop> {
        let done = match case {
            Case::Batch(batch) => self.launch(&Pass::Batch(batch)).map(|outcome| {
                let (manifest, Observed { group, findings, .. }) = (self.test.manifest(), &mut self.observed);
                outcome.map(|outcome| batch.judge(manifest, outcome, *group, findings)).is_some()
            }),
            Case::Window(window) => self.window(window),
        };
        let Observed { findings, failed, .. } = &mut self.observed;
        if failed.is_none() && (done.is_err() || findings.is_wrong()) {
            *failed = Some((case.clone(), findings.fingerprint));
            // A kernel that writes astray may not be survived twice.
            self.enough =
                findings.checked + if findings.damage.is_empty() && findings.printed.is_none() { AFTERMATH } else { 0 };
        }
        done
    }

    /// `None` if the device has not the memory for so many items; the next launch will be smaller.
    pub(super) fn launch(&mut self, pass: &Pass) -> Result<Option<Outcome>, Stop> {
        let mode = if matches!(pass, Pass::Batch(_)) { Mode::Items } else { Mode::Search };
        let (fit, pace, patience) = self.fits[mode as usize].as_mut().expect("the size of a launch comes from its fit");
        let launch = pass.launch(self.test.manifest(), fit, !self.device.is_oclgrind(), self.profile);
        let bytes: usize = launch.buffers.iter().map(|buffer| buffer.bytes).sum();
        let start = Instant::now();
        let reply = self.session.ask(Request::Launch(launch), std::mem::replace(patience, Patience::Normal));
        self.observed.seconds.device += start.elapsed().as_secs_f64();
        if self.device.is_oclgrind() && self.observed.findings.printed.is_none() {
            self.observed.findings.printed = oclgrind::finding(&self.session.printed());
        }
        match reply {
            Ok(Reply::Launched(outcome)) => {
                pace.record(pass.lanes(), outcome.seconds.iter().copied().fold(0.0, f64::max));
                self.stage_seconds.clone_from(&outcome.seconds);
                Ok(Some(outcome))
            }
            Ok(_) => unreachable!(),
            Err(fault) if bytes > LARGE_BYTES && is_lack_of_memory(&fault) => {
                if pass.lanes() <= fit.group {
                    return Err(Stop::Skip(format!("the device cannot spare {bytes} bytes of memory: {fault}")));
                }
                fit.most = (pass.lanes() / 2).next_multiple_of(fit.group).min(pass.lanes() - fit.group);
                Ok(None)
            }
            Err(fault) => {
                // After a failed launch a context may fail every later call.
                self.session.stop();
                Err(fault.into())
            }
        }
    }

    /// Builds the stages of a mode, the first time that it is needed.
    pub(super) fn fit(&mut self, mode: Mode) -> Result<&mut Fit, Stop> {
        if self.fits[mode as usize].is_none() {
            let start = Instant::now();
            let kernels = self.kernels(mode);
            self.observed.seconds.build += start.elapsed().as_secs_f64();
            let fit = Fit::new(self.test, self.device, mode, kernels?, self.resize)?;
            self.observed.group = fit.group;
            self.fits[mode as usize] = Some((fit, Pace::default(), Patience::Compiling));
        }
        Ok(&mut self.fits[mode as usize].as_mut().unwrap().0)
    }

    fn kernels(&mut self, mode: Mode) -> Result<Vec<Kernel>, Stop> {
        let stages: Vec<_> = self.test.manifest().stages_for(mode).map(|(index, _)| index).collect();
        let missing: Vec<_> = stages.iter().copied().filter(|&index| self.kernels[index].is_none()).collect();
        build::ahead(self.session, self.device, self.test, &missing)?;
        for index in missing {
            let kernel = build::stage(self.session, self.device, self.test, index)?;
            self.observed.rigid_stages.extend(kernel.required_group.map(|_| index));
            self.kernels[index] = Some(kernel);
        }
        Ok(stages.into_iter().filter_map(|index| self.kernels[index].clone()).collect())
    }
}

fn is_lack_of_memory(fault: &Fault) -> bool {
    match fault.cause() {
        Some(Cause::Code(CL_MEM_OBJECT_ALLOCATION_FAILURE)) => true,
        // From any other call, these can mean anything.
        Some(Cause::Code(CL_INVALID_BUFFER_SIZE | CL_OUT_OF_HOST_MEMORY | CL_OUT_OF_RESOURCES)) => {
            fault.function() == Some("clCreateBuffer")
        }
        _ => false,
    }
}

fn larger(one: Option<Batch>, other: Option<Batch>) -> Option<Batch> {
    one.into_iter().chain(other).max_by_key(|batch| batch.rows.len())
}
