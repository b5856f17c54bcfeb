//! A conversation with one driver, through as many workers, one after another, as it takes.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::driver::Driver;
use super::log::Log;
use super::process::{Process, Silence};
use super::{Device, Fault, FaultKind};
use crate::os;
use crate::redact::Text;
use crate::report::{Problem, Recorder, Severity};
use crate::worker::protocol::{Call, Error, Event, Reply, Request};

/// The default deadline, in seconds, for each call that a request makes.
#[derive(Clone, Copy, PartialEq)]
pub enum Patience {
    Teardown = 5,
    Listing = 20,
    Normal = 60,
    /// For a build, and for a first launch, in which some drivers do most of their compiling.
    Compiling = 300,
}

pub struct Session<'a> {
    pub(super) driver: Arc<Driver>,
    recorder: &'a Recorder,
    worker: Option<Process>,
    /// Whether the worker has a device open.
    open: bool,
    last_call: Option<Call>,
    /// The kernel that the worker built last, and the last of those that it has gone on to launch.
    built: Option<String>,
    launched: Option<String>,
    notes: Log,
    printed: Log,
    /// A tighter deadline than the default, for work that is not worth a long wait.
    pub hurry: Option<Duration>,
}

impl<'a> Session<'a> {
    pub(super) fn new(driver: Arc<Driver>, recorder: &'a Recorder) -> Self {
        let (notes, printed, built, launched) = Default::default();
        Self {
            driver,
            recorder,
            worker: None,
            open: false,
            last_call: None,
            built,
            launched,
            notes,
            printed,
            hurry: None,
        }
    }

    pub fn on(device: &Device, recorder: &'a Recorder) -> Self {
        Self::new(device.driver.clone(), recorder)
    }

    /// Starts a new worker, and gives each platform's number of devices.
    pub(super) fn start(&mut self) -> Result<Vec<Result<usize, Error>>, Fault> {
        self.stop();
        let refused =
            |error| Fault { call: None, kind: FaultKind::Crash(format!("{error}")), last_words: String::new() };
        self.worker = Some(Process::spawn(&self.driver.entry).map_err(refused)?);
        self.ask(Request::Avoid(self.driver.avoided()), Patience::Listing)?;
        let Reply::Platforms(platforms, file) = self.ask(Request::List, Patience::Listing)? else { unreachable!() };
        file.into_iter().for_each(|file| _ = self.driver.file.set(file.into()));
        Ok(platforms)
    }

    pub(super) fn ensure_started(&mut self) -> Result<(), Fault> {
        if self.worker.is_some() { Ok(()) } else { self.start().map(drop) }
    }

    pub fn is_open(&self) -> bool {
        self.open
    }

    pub fn ensure_open(&mut self, device: &Device) -> Result<(), Fault> {
        if !self.open {
            self.ensure_started()?;
            self.ask(Request::Open(device.place), Patience::Normal)?;
            self.open = true;
        }
        Ok(())
    }

    /// Ends the worker without a word to its driver.
    pub fn stop(&mut self) {
        self.printed();
        (self.worker, self.open, self.last_call, self.launched) = (None, false, None, None);
    }

    /// Frees a test's objects.
    pub fn release(&mut self) {
        let leaks = self.driver.avoided().iter().any(|call| call.function.starts_with("clRelease"));
        if self.open && (leaks || self.ask(Request::Release, Patience::Teardown).is_err()) {
            self.stop();
        }
    }

    /// Lets the driver shut down in its own way, to see whether it can.
    pub fn close(&mut self) {
        if self.worker.is_some() {
            _ = self.ask(Request::Close, Patience::Teardown);
        }
        self.stop();
    }

    pub fn ask(&mut self, request: Request, patience: Patience) -> Result<Reply, Fault> {
        let default = Duration::from_secs(patience as u64);
        let limit = match self.driver.timeout {
            Some(limit) if patience != Patience::Teardown || limit < default => limit,
            _ => default,
        };
        let limit = self.hurry.map_or(limit, |hurry| hurry.min(limit));
        match &request {
            Request::Build(build) => self.built = Some(build.entry.clone()),
            Request::Launch(_) => self.launched.clone_from(&self.built),
            _ => {}
        }
        let worker = self.worker.as_ref().expect("a worker is started first");
        worker.send(request);
        let mut since = Instant::now();
        let silence = loop {
            // The user's deadline is for the driver, not for starting a process.
            match worker.next(since, if self.last_call.is_some() { limit } else { limit.max(default) }) {
                Ok(Event::Entering(call)) => (self.last_call, since) = (Some(call), Instant::now()),
                // So that one huge build log leaves room for the notes around it.
                Ok(Event::Note(note)) => self.notes.push_line(&Log::shorten(&note, 12 << 10)),
                Ok(Event::Trouble(call, message)) => self.recorder.problem(Problem {
                    call: Some(Text::new(call.function)),
                    message: Text::new(format!("{}: {message}", self.driver.name())),
                    ..Problem::default()
                }),
                Ok(Event::Done(reply)) => return reply.map_err(Fault::from),
                Err(silence) => break silence,
            }
        };
        let (call, launched) = (self.last_call.take(), self.launched.take());
        self.stop();
        let kind = match silence {
            Silence::Died(Some(status)) if status.success() && call == Some(Call::new("exit")) => {
                return Ok(Reply::Ready);
            }
            Silence::Died(status) => FaultKind::Crash(status.map_or("its channel broke".into(), os::describe_exit)),
            Silence::Late => FaultKind::Timeout(limit),
        };
        let last_line = Text::new(self.printed().lines().last().unwrap_or_default());
        let fault = Fault { call, kind, last_words: format!("{:.300}", &*last_line) };
        if fault.can_be_avoided() {
            self.driver.blame(&fault, launched.is_some());
            let after = launched.map(|kernel| format!(", after running `{kernel}`")).unwrap_or_default();
            self.recorder.problem(fault.problem(&(self.driver.name() + &after), Severity::Note));
        }
        Err(fault)
    }

    /// Builds' statuses and logs, and the context callback's words, since the log was last taken.
    pub fn notes(&self) -> String {
        self.notes.text()
    }

    /// What workers have printed since the log was last taken.
    pub fn printed(&mut self) -> String {
        self.worker.iter_mut().for_each(|worker| self.printed.push_line(&worker.tap.take()));
        self.printed.text()
    }

    /// The notes and what was printed. Empties both.
    pub fn take_log(&mut self) -> String {
        let (notes, printed) = (std::mem::take(&mut self.notes).text(), self.printed());
        self.printed = Log::default();
        let heading = if printed.is_empty() { "" } else { "\nprinted by the driver:\n" };
        format!("{notes}{heading}{printed}").trim().into()
    }
}
