//! A run from its first zip to its exit code. However it ends, it ends here.

mod lanes;
mod outcome;
mod setting;

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};
use std::{panic, thread};

use anyhow::Result;

use crate::check::reference_seconds;
use crate::diagnose::recognise;
use crate::exit::Exit;
use crate::plan::{Baseline, Replay, Selection, Test};
use crate::redact::{Text, display_path};
use crate::report::archive::{Archive, write_file};
use crate::report::{
    self, Console, Problem, Recorder, Report, Severity, Status, TestResult, Verdict, complain, junit, text,
};
use crate::supervisor::{self, Device, Session};
pub use setting::blank_report;

/// Failures that the console shows in full.
const MOST_SHOWN: usize = 30;

#[derive(Default)]
pub struct Options {
    pub selection: Selection,
    /// Ids, types or parts of names. With none, every device.
    pub devices: Vec<String>,
    pub repeat: Option<u32>,
    pub timeout: Option<Duration>,
    pub out: PathBuf,
    pub json: bool,
    /// Whether to time the kernels.
    pub bench: bool,
    pub junit: Option<PathBuf>,
    pub baseline: Option<PathBuf>,
    pub write_baseline: Option<PathBuf>,
    /// A zip whose failed tests are the ones to run.
    pub replay: Option<PathBuf>,
}

/// What all of a run's threads share.
struct Run {
    options: Options,
    recorder: Arc<Recorder>,
    console: Console,
    baseline: OnceLock<Baseline>,
    start: Instant,
}

enum Ending {
    Finished,
    Interrupted,
    Panicked(String),
}

pub fn run(mut options: Options) -> Exit {
    let (start, started) = (Instant::now(), chrono::Utc::now());
    let replay = options.replay.as_ref().map(|zip| Replay::open(zip, &mut options.selection, &mut options.repeat));
    let (ending, ended) = mpsc::channel();
    catch_endings(&ending);
    let recorder = Recorder::start(blank_report(&options, started), Some(Archive::new(&options.out, started)));
    let run =
        Arc::new(Run { console: Console::new(options.json), baseline: OnceLock::new(), options, recorder, start });
    let working = run.clone();
    thread::spawn(move || {
        if let Err(error) = working.work(replay) {
            working.recorder.problem(bad_input(&error));
        }
        ending.send(Ending::Finished)
    });
    run.finish(&ended.recv().expect("the handlers keep the channel open"))
}

fn bad_input(error: &anyhow::Error) -> Problem {
    Problem { message: Text::new(format!("{error:#}")), severity: Severity::Input, ..Problem::default() }
}

fn catch_endings(ending: &Sender<Ending>) {
    let (interrupted, panicked) = (ending.clone(), ending.clone());
    // Without the handler, Ctrl-C still leaves the last zip that was saved.
    let install = || _ = ctrlc::set_handler(move || _ = interrupted.send(Ending::Interrupted));
    #[cfg(unix)]
    crate::os::keeping_nohup(install);
    #[cfg(not(unix))]
    install();
    let print = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        print(panic);
        _ = panicked.send(Ending::Panicked(panic.to_string()));
    }));
}

impl Run {
    /// An error is bad input.
    fn work(&self, replay: Option<Result<Replay>>) -> Result<()> {
        // A run that is killed must not leave an earlier run's file. A pipe can take only one.
        if let Some(path) = self.options.junit.as_ref().filter(|path| path.is_file() || !path.exists()) {
            write_file(path, &junit::xml(&self.recorder.update(|report| report.clone())))?;
        }
        if let Some(path) = &self.options.baseline {
            _ = self.baseline.set(Baseline::read(path)?);
        }
        let selection = &self.options.selection;
        let tests = match replay {
            Some(replay) => replay?.plan(selection, |problem| self.recorder.problem(problem))?,
            None => selection.plan()?,
        };
        if !self.options.bench {
            prepare(&tests);
        }
        let devices = self.choose(supervisor::discover(&self.recorder, self.options.timeout));
        self.recorder.update(|report| report.seconds.startup = self.start.elapsed().as_secs_f64());
        lanes::run_all(self, &tests, devices);
        Ok(())
    }

    fn choose<'a>(&self, found: Vec<(Device, Session<'a>)>) -> Vec<(Device, Session<'a>)> {
        let wanted = &self.options.devices;
        for name in wanted.iter().filter(|name| !found.iter().any(|(device, _)| device.matches(name))) {
            let all: Vec<_> = found.iter().map(|(device, _)| text::device(&device.report())).collect();
            let message = Text::new(format!("no device matches `{name}`"));
            self.recorder.problem(Problem {
                message,
                advice: Some(Text::new(all.join("\n  "))).filter(|all| !all.is_empty()),
                ..Problem::default()
            });
        }
        let chosen = found.into_iter().filter(|(device, _)| device.is_among(wanted));
        let chosen: Vec<_> = chosen.collect();
        let devices: Vec<_> = chosen.iter().map(|(device, _)| device.report()).collect();
        devices.iter().for_each(|device| self.console.remark(&Text::new(text::device(device))));
        self.recorder.update(|report| report.devices = devices);
        chosen
    }

    /// Notes whether the baseline expects this test to fail.
    fn consult_baseline(&self, device: &report::Device, result: &mut TestResult) {
        result.known = self.baseline.get().and_then(|baseline| baseline.reason(device, result));
    }

    fn finish(&self, ending: &Ending) -> Exit {
        self.console.end();
        let mut report = self.recorder.close();
        self.complete(&mut report, ending);
        self.write_files(&mut report);
        let (path, refusals) = self.recorder.save(&report);
        supervisor::stop_all();

        if self.options.json {
            report::say_json(&report);
        }
        let findings = Text::new(format!("\n{}", text::findings(&report, MOST_SHOWN)));
        match findings.trim() {
            "" => {}
            _ if report.has(Severity::Input) => complain(&findings),
            _ => self.console.say(&findings),
        }
        refusals.iter().for_each(|refusal| complain(&Text::new(refusal)));
        self.console.say(&Text::new(format!("\n{}", text::verdict(&report))));
        let place = path.map(|path| setting::where_to_send(&display_path(&path)));
        self.console
            .say(&Text::new(place.unwrap_or("No zip could be written; a screenshot of this is safe to send.".into())));
        setting::SEND_TO.into_iter().for_each(|line| self.console.say(&Text::verbatim(line)));
        Exit::of(&report)
    }

    /// Writes the files that options ask for. It comes before the last zip, which tells of any that failed.
    fn write_files(&self, report: &mut Report) {
        let write = |report: &mut Report, path, contents: String| {
            let Err(problem) = write_file(path, &contents).map_err(|error| bad_input(&error)) else { return };
            if !report.problems.contains(&problem) {
                report.problems.push(problem);
            }
            if report.verdict != Verdict::Incomplete {
                report.verdict = report.judge();
            }
        };
        let tested = matches!(report.verdict, Verdict::Pass | Verdict::Fail);
        if let Some(path) = self.options.write_baseline.as_ref().filter(|_| tested) {
            write(report, path, self.baseline.get().cloned().unwrap_or_default().updated(report));
        }
        if let Some(path) = &self.options.junit {
            write(report, path, junit::xml(report));
        }
    }

    fn complete(&self, report: &mut Report, ending: &Ending) {
        if let Ending::Panicked(panic) = ending {
            let message = Text::new(format!("clvet itself has a fault: it {panic}"));
            report.problems.push(Problem { message, severity: Severity::Internal, ..Problem::default() });
        }
        for problem in report.problems.iter_mut().filter(|problem| problem.severity == Severity::Broken) {
            let remedy = recognise(&problem.message, problem.log.as_deref().unwrap_or_default());
            problem.advice = remedy.map(Text::new).or(problem.advice.take());
        }
        for result in report.results.iter_mut().filter(|result| result.status == Status::NotRun) {
            result.message.get_or_insert_with(|| Text::new("the run ended first"));
        }
        report.verdict = if matches!(ending, Ending::Finished) { report.judge() } else { Verdict::Incomplete };
        report.seconds.build = report.results.iter().fold(0.0, |sum, result| sum + result.seconds.build);
        report.seconds.device = report.results.iter().fold(0.0, |sum, result| sum + result.seconds.device);
        report.seconds.reference = reference_seconds();
        report.seconds.total = self.start.elapsed().as_secs_f64();
    }
}

/// Computes expected values while the drivers load and compile, in the order in which they will be wanted.
fn prepare(tests: &[Test]) {
    let workloads: Vec<_> = lanes::longest_first(tests).map(|index| tests[index].workload.clone()).collect();
    thread::spawn(move || workloads.iter().for_each(|workload| workload.prepare()));
}
