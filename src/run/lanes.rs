//! Shares out the tests. Devices run side by side, each with a few long-lived workers, since a driver builds only one
//! program at a time in a process.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::sync::{Condvar, Mutex};
use std::thread::{self, Scope};
use std::time::{Duration, Instant};

use super::{Run, outcome};
use crate::diagnose::{Inquiry, Laboratory, Peers};
use crate::execute::{Stop, Trial, make_ready};
use crate::plan::Test;
use crate::redact::Text;
use crate::report::{self, Problem, Severity, Status, TestResult};
use crate::supervisor::{Device, Log, Session};

/// A device is given up after this many tests have timed out in its last worker, in a row or in all.
const MOST_TIMEOUTS_IN_A_ROW: u32 = 4;
const MOST_TIMEOUTS: u32 = 16;
const MOST_WORKERS: usize = 8;
/// A GPU's driver makes and ends contexts one at a time, at 0.2 s each. So workers beyond these start only once the
/// others have taken no new test for `SLOW`, as when they compile with a cold cache.
const EAGER_WORKERS: usize = 4;
const SLOW: Duration = Duration::from_millis(500);
/// Each worker has a context of its own, which takes a GPU's memory.
const MEMORY_PER_WORKER: u64 = 2 << 30;
/// One test's share of the progress bar.
const TEST_WORK: u64 = 1000;
/// Once the logs of a device's failures come to this, only `SHORT_LOG_END` bytes are kept of each end of the next ones.
const FULL_LOG_BYTES: usize = 2 << 20;
const SHORT_LOG_END: usize = 512;

pub fn longest_first(tests: &[Test]) -> impl Iterator<Item = usize> + use<> {
    let mut order: Vec<_> = (0..tests.len()).collect();
    order.sort_by_cached_key(|&index| Reverse(tests[index].weight()));
    order.into_iter()
}

pub fn run_all(run: &Run, tests: &[Test], devices: Vec<(Device, Session)>) {
    let (devices, sessions): (Vec<_>, Vec<_>) = devices.into_iter().unzip();
    let on = |device: &Device, test: &Test| TestResult { device: Text::new(&device.id), ..test.blank_result() };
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
    described: report::Device,
    /// Its place among the report's devices.
    number: usize,
    laboratory: Laboratory<'a>,
    state: Mutex<State<'a>>,
    changed: Condvar,
}

#[derive(Default)]
struct State<'a> {
    jobs: VecDeque<Job<'a>>,
    workers: usize,
    /// Whether the trivial kernel has run.
    usable: bool,
    last_taken: Option<Instant>,
    timeouts: Timeouts,
    /// What the driver printed outside failed tests.
    output: Log,
    logged_bytes: usize,
    inquiries: Vec<(usize, Inquiry)>,
}

#[derive(Default)]
struct Timeouts {
    in_a_row: u32,
    in_all: u32,
}

impl Timeouts {
    fn count(&mut self, status: Status) {
        match status {
            Status::Timeout => (self.in_a_row, self.in_all) = (self.in_a_row + 1, self.in_all + 1),
            Status::Skip => {}
            _ => self.in_a_row = 0,
        }
    }

    fn are_too_many(&self) -> bool {
        self.in_a_row >= MOST_TIMEOUTS_IN_A_ROW || self.in_all >= MOST_TIMEOUTS
    }
}

impl<'a> Station<'a> {
    fn new(run: &'a Run, device: &'a Device, number: usize, jobs: VecDeque<Job<'a>>) -> Self {
        let state = Mutex::new(State { jobs, workers: 1, ..State::default() });
        Self {
            run,
            device,
            described: device.report(),
            number,
            laboratory: Laboratory::new(device),
            state,
            changed: Condvar::new(),
        }
    }

    /// The first worker. No other takes a test until this one has run the trivial kernel.
    fn lead<'scope>(&'scope self, scope: &'scope Scope<'scope, '_>, mut session: Session, cores: usize) {
        let jobs = self.state.lock().unwrap().jobs.len();
        let memory = self.device.number("CL_DEVICE_GLOBAL_MEM_SIZE").filter(|_| !self.device.is_cpu());
        let room = memory.map_or(MOST_WORKERS, |memory| (memory / MEMORY_PER_WORKER) as usize);
        for number in 1..cores.min(jobs).min(room).min(MOST_WORKERS) {
            scope.spawn(move || self.assist(number));
        }
        if jobs > 0 && self.ready(&mut session) {
            self.state.lock().unwrap().usable = true;
            self.changed.notify_all();
            self.serve(&mut session);
        }
        self.close(session);
    }

    /// Waits until `due` holds or no test is left to take, and says whether it holds.
    fn wait(&self, due: impl Fn(&State) -> bool) -> bool {
        let mut state = self.state.lock().unwrap();
        while !state.jobs.is_empty() && !due(&state) {
            state = self.changed.wait_timeout(state, SLOW / 16).unwrap().0;
        }
        due(&state)
    }

    /// A further worker. The first has a head start, so that a device that allows one context is not taken for broken.
    fn assist(&self, number: usize) {
        let (start, is_cpu) = (Instant::now(), self.device.is_cpu());
        let due = |state: &State| match number {
            _ if is_cpu => state.usable,
            ..EAGER_WORKERS => state.usable || start.elapsed() > SLOW / 2,
            _ => state.last_taken.unwrap_or(start).elapsed() > SLOW,
        };
        if !self.wait(due) {
            return;
        }
        let mut session = Session::on(self.device, &self.run.recorder);
        let opened = session.ensure_open(self.device);
        match opened {
            _ if !self.wait(|state| state.usable) => session.stop(),
            Ok(()) => {
                self.state.lock().unwrap().workers += 1;
                self.serve(&mut session);
            }
            // A device is free to refuse a second context.
            Err(fault) if fault.cause().is_some() => {}
            Err(fault) => {
                let problem = fault.problem(&format!("a further worker on device {}", self.device.id), Severity::Note);
                let (device, log) = (Some(Text::new(&self.device.id)), Some(Text::new(session.take_log())));
                self.run.recorder.problem(Problem { device, log, ..problem });
            }
        }
        self.close(session);
    }

    fn close(&self, mut session: Session) {
        session.close();
        self.keep_output(&mut session);
        self.report_output(&self.state.lock().unwrap());
    }

    fn serve(&self, session: &mut Session) {
        let mut trusted = true;
        while !self.state.lock().unwrap().jobs.is_empty() && (trusted || self.ready(session)) {
            let mut state = self.state.lock().unwrap();
            // Tests that are alike lie together, and may hang alike. After a timeout, try the other end.
            let job = if state.timeouts.in_all % 2 == 1 { state.jobs.pop_back() } else { state.jobs.pop_front() };
            state.last_taken = Some(Instant::now());
            drop(state);
            let Some(job) = job else { return };
            let result;
            (result, trusted) = self.perform(session, &job);
            if !self.goes_on_after(&result) {
                return;
            }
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
        if state.workers == 0 && !state.jobs.is_empty() {
            self.give_up(&mut state, *problem);
        } else {
            let message = Text::new(format!("in one worker, {}", problem.message));
            self.run.recorder.problem(Problem { message, severity: Severity::Note, ..*problem });
        }
        false
    }

    fn give_up(&self, state: &mut State, problem: Problem) {
        self.run.recorder.problem(problem);
        self.run.console.advance(TEST_WORK * state.jobs.len() as u64);
        let message = Text::new("the device could not be used");
        self.run.recorder.update(|report| {
            state.jobs.drain(..).for_each(|job| report.results[job.result].message = Some(message.clone()))
        });
    }

    /// Gives the result, and whether the device can be trusted to run the next test.
    fn perform(&self, session: &mut Session, &Job { test, result: index }: &Job) -> (TestResult, bool) {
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
        let trusted = session.is_open() || observed.stop.as_ref().and_then(Stop::fault).is_none();
        let log = if status.is_failure() { session.take_log() } else { String::new() };
        let mut result = outcome::result(blank, options, test, &observed, &log);
        let mut inquiry = status
            .is_failure()
            .then(|| Inquiry::open(test, &observed, result.message.as_deref().unwrap_or_default(), &log));
        self.run.consult_baseline(&self.described, &mut result);
        result.log = result.log.map(|log| self.ration(log));
        result.diagnosis = inquiry.as_ref().map(Inquiry::diagnosis);
        recorder.update(|report| report.results[index] = result.clone());
        console.finished(&result);
        show(TEST_WORK);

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
        // So may one that missed the guards, where it runs in the worker's own memory.
        if self.device.is_cpu() && matches!(status, Status::Wrong | Status::Crash) {
            session.stop();
        }
        (result, trusted)
    }

    fn ration(&self, log: Text) -> Text {
        let mut state = self.state.lock().unwrap();
        state.logged_bytes += log.len();
        if state.logged_bytes > FULL_LOG_BYTES { Text::new(Log::shorten(&log, SHORT_LOG_END)) } else { log }
    }

    /// A worker retires at its first timeout, unless it is the last. Workers that hang side by side, on tests that are
    /// alike, would otherwise have the device given up before any other test was tried.
    fn goes_on_after(&self, result: &TestResult) -> bool {
        let mut state = self.state.lock().unwrap();
        if result.status == Status::Timeout && state.workers > 1 {
            state.workers -= 1;
            return false;
        }
        state.timeouts.count(result.status);
        if state.timeouts.are_too_many() && !state.jobs.is_empty() {
            let (id, name) = (&self.device.id, self.device.name());
            let problem = Problem {
                call: result.call.clone(),
                message: Text::new(format!("device {id} ({name}) was given up, since its tests keep timing out")),
                severity: Severity::Broken,
                device: Some(Text::new(id)),
                ..Problem::default()
            };
            self.give_up(&mut state, problem);
        }
        true
    }

    /// Empties the session's log, keeping what the driver printed.
    fn keep_output(&self, session: &mut Session) {
        let printed = session.printed();
        session.take_log();
        let mut state = self.state.lock().unwrap();
        state.output.push_line(&printed);
        // A long log's tail can wait for the end: redacting it after every test would cost more than the tests.
        if !printed.is_empty() && !state.output.is_cut() {
            self.report_output(&state);
        }
    }

    fn report_output(&self, state: &State) {
        let log = Some(Text::new(state.output.text())).filter(|log| !log.is_empty());
        self.run.recorder.update(|report| report.devices[self.number].log = log);
    }
}

#[cfg(test)]
mod tests {
    use super::Status::{Pass, Skip, Timeout};
    use super::*;

    #[test]
    fn tests_that_pass_between_timeouts_only_put_off_giving_up() {
        let tests_run = |pattern: &[Status]| {
            let mut timeouts = Timeouts::default();
            let is_last = |&status| {
                timeouts.count(status);
                timeouts.are_too_many()
            };
            pattern.iter().cycle().take(100).position(is_last).map(|last| last + 1)
        };
        assert_eq!(tests_run(&[Timeout]), Some(4));
        assert_eq!(tests_run(&[Skip, Timeout]), Some(8));
        assert_eq!(tests_run(&[Pass, Timeout]), Some(32));
        assert_eq!(tests_run(&[Pass]), None);
    }
}
