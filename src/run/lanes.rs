//! Shares out the tests. Devices run side by side, each with a few long-lived workers, since a driver builds only one
//! program at a time in a process.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::Mutex;
use std::thread::{self, Scope};

use super::{Run, outcome};
use crate::diagnose::{Inquiry, Laboratory, Peers};
use crate::execute::{Trial, make_ready};
use crate::plan::Test;
use crate::redact::Text;
use crate::report::{Problem, Severity, Status};
use crate::supervisor::{Device, Session};

/// A device is given up after this many tests in a row have timed out.
const MOST_TIMEOUTS: u32 = 4;
const MOST_WORKERS: usize = 8;
/// Each worker has a context of its own, which takes a GPU's memory.
const MEMORY_PER_WORKER: u64 = 2 << 30;
/// One test's share of the progress bar.
const TEST_WORK: u64 = 1000;
/// The most of a device's output in passing tests that is kept.
const DEVICE_LOG_BYTES: usize = 64 << 10;

pub fn longest_first(tests: &[Test]) -> impl Iterator<Item = usize> + use<> {
    let mut order: Vec<_> = (0..tests.len()).collect();
    order.sort_by_cached_key(|&index| Reverse(tests[index].weight()));
    order.into_iter()
}

pub fn run_all(run: &Run, tests: &[Test], devices: Vec<(Device, Session)>) {
    let (devices, sessions): (Vec<_>, Vec<_>) = devices.into_iter().unzip();
    let on = |device: &Device, test: &Test| crate::report::TestResult {
        device: Text::new(&device.id),
        ..test.blank_result()
    };
    let results: Vec<_> = devices.iter().flat_map(|device| tests.iter().map(move |test| on(device, test))).collect();
    run.console.begin(TEST_WORK * results.len() as u64);
    run.recorder.update(|report| report.results = results);

    let cores = thread::available_parallelism().map_or(1, usize::from);
    let station = |(number, device)| {
        let jobs = longest_first(tests).map(|index| Job { test: &tests[index], result: number * tests.len() + index });
        Station::new(run, device, number, jobs.collect())
    };
    let stations: Vec<_> = devices.iter().enumerate().map(station).collect();
    thread::scope(|scope| {
        for (station, session) in stations.iter().zip(sessions) {
            if run.options.bench {
                // Timings are of a machine that does nothing else.
                station.lead(scope, session, 1);
            } else {
                scope.spawn(|| station.lead(scope, session, cores.div_ceil(stations.len())));
            }
        }
    });

    run.recorder.update(|report| {
        let peers = Peers::new(
            report.results.iter().enumerate().map(|(index, result)| (result, &devices[index / tests.len()])),
        );
        let mut inquiries: Vec<_> =
            stations.into_iter().flat_map(|station| station.state.into_inner().unwrap().inquiries).collect();
        inquiries.iter_mut().for_each(|(index, inquiry)| peers.consult(&report.results[*index], inquiry));
        inquiries.iter().for_each(|(index, inquiry)| report.results[*index].diagnosis = Some(inquiry.diagnosis()));
    });
}

struct Job<'a> {
    test: &'a Test,
    /// Its place among the report's results.
    result: usize,
}

/// One device's tests, and the workers that take them.
struct Station<'a> {
    run: &'a Run,
    device: &'a Device,
    /// Its place among the report's devices.
    number: usize,
    laboratory: Laboratory<'a>,
    state: Mutex<State<'a>>,
}

struct State<'a> {
    jobs: VecDeque<Job<'a>>,
    workers: usize,
    timeouts: u32,
    inquiries: Vec<(usize, Inquiry)>,
}

impl<'a> Station<'a> {
    fn new(run: &'a Run, device: &'a Device, number: usize, jobs: VecDeque<Job<'a>>) -> Self {
        let state = Mutex::new(State { jobs, workers: 1, timeouts: 0, inquiries: Vec::new() });
        Self { run, device, number, laboratory: Laboratory::new(device), state }
    }

    /// The first worker. It tries the device alone, so that one that allows a single context is not taken for broken.
    fn lead<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>, mut session: Session, cores: usize) {
        let jobs = self.state.lock().unwrap().jobs.len();
        if jobs > 0 && self.ready(&mut session) {
            let memory = self.device.number("CL_DEVICE_GLOBAL_MEM_SIZE").filter(|_| !self.device.is_cpu());
            let room = memory.map_or(MOST_WORKERS, |memory| (memory / MEMORY_PER_WORKER) as usize);
            for _ in 1..cores.min(jobs).min(room).min(MOST_WORKERS) {
                scope.spawn(|| self.assist());
            }
            self.serve(&mut session);
        }
        self.close(session);
    }

    fn assist(&self) {
        let mut session = Session::on(self.device, &self.run.recorder);
        if session.ensure_open(self.device).is_ok() {
            self.state.lock().unwrap().workers += 1;
            self.serve(&mut session);
        }
        self.close(session);
    }

    fn close(&self, mut session: Session) {
        session.close();
        self.keep_output(&mut session);
    }

    fn serve(&self, session: &mut Session) {
        while !self.state.lock().unwrap().jobs.is_empty() && (session.is_open() || self.ready(session)) {
            let mut state = self.state.lock().unwrap();
            // Tests that are alike lie together, and may hang alike. After a timeout, try the other end.
            let job = if state.timeouts % 2 == 1 { state.jobs.pop_back() } else { state.jobs.pop_front() };
            drop(state);
            job.into_iter().for_each(|job| self.perform(session, &job));
        }
    }

    /// Whether a new worker can use the device. When the last one cannot, the device is given up.
    fn ready(&self, session: &mut Session) -> bool {
        let Err(problem) = make_ready(session, self.device) else {
            self.keep_output(session);
            return true;
        };
        let mut state = self.state.lock().unwrap();
        state.workers -= 1;
        if state.workers == 0 {
            self.give_up(&mut state, *problem);
        }
        false
    }

    fn give_up(&self, state: &mut State, problem: Problem) {
        if state.jobs.is_empty() {
            return;
        }
        self.run.recorder.problem(problem);
        self.run.console.advance(TEST_WORK * state.jobs.len() as u64);
        let message = Text::new("the device could not be used");
        self.run.recorder.update(|report| {
            state.jobs.drain(..).for_each(|job| report.results[job.result].message = Some(message.clone()))
        });
    }

    fn perform(&self, session: &mut Session, &Job { test, result: index }: &Job) {
        let Run { options, recorder, console, .. } = self.run;
        let blank = recorder.update(|report| {
            report.results[index].running = true;
            report.results[index].clone()
        });
        console.started(&blank.label());

        let rounds = options.repeat.unwrap_or(1);
        let (size, done, shown) =
            (test.workload.size().saturating_mul(rounds.into()), std::cell::Cell::new(0), std::cell::Cell::new(0));
        let show = |work: u64| console.advance(work - shown.replace(work));
        let progress = |more: u64| {
            done.set(done.get() + more);
            show((done.get() as f64 / size as f64 * TEST_WORK as f64).min(TEST_WORK as f64) as u64);
        };
        let mut trial = Trial::new(session, self.device, test);
        trial.progress = &progress;
        let observed = trial.conduct(|trial| if options.bench { trial.bench() } else { trial.everything(rounds) });

        let status = observed.status();
        let log = if status.is_failure() { session.take_log() } else { String::new() };
        let mut result = outcome::result(blank, options, test, &observed, &log);
        let mut inquiry = status
            .is_failure()
            .then(|| Inquiry::open(test, &observed, result.message.as_deref().unwrap_or_default(), &log));
        result.diagnosis = inquiry.as_ref().map(Inquiry::diagnosis);
        recorder.update(|report| report.results[index] = result.clone());
        console.finished(&result);
        show(TEST_WORK);
        self.count_timeouts(&result);

        // A kernel that wrote astray may have damaged the worker.
        if observed.findings.damage.is_empty() {
            session.release()
        } else {
            session.stop()
        }
        self.keep_output(session);
        if let Some(mut inquiry) = inquiry.take() {
            self.laboratory.investigate(session, test, &observed, &mut inquiry);
            recorder.update(|report| report.results[index].diagnosis = Some(inquiry.diagnosis()));
            self.state.lock().unwrap().inquiries.push((index, inquiry));
        }
    }

    fn count_timeouts(&self, result: &crate::report::TestResult) {
        let mut state = self.state.lock().unwrap();
        state.timeouts = match result.status {
            Status::Timeout => state.timeouts + 1,
            Status::Skip => state.timeouts,
            _ => 0,
        };
        if state.timeouts >= MOST_TIMEOUTS {
            let Device { id, .. } = self.device;
            let message = format!(
                "device {id} ({}) was given up: {MOST_TIMEOUTS} tests in a row timed out",
                self.device.platform()
            );
            let (call, device) = (result.call.clone(), Some(Text::new(id)));
            self.give_up(
                &mut state,
                Problem { call, message: Text::new(message), severity: Severity::Broken, device, ..Problem::default() },
            );
        }
    }

    /// Empties the session's log, keeping what the driver printed.
    fn keep_output(&self, session: &mut Session) {
        let printed = Text::new(session.printed());
        session.take_log();
        if !printed.is_empty() {
            self.run.recorder.update(|report| match &mut report.devices[self.number].log {
                Some(log) if log.len() > DEVICE_LOG_BYTES => {}
                Some(log) => *log = Text::new(format!("{log}\n{printed}")),
                none => *none = Some(printed),
            });
        }
    }
}
