//! The report while it grows. A thread keeps the zip on the disk up to date.

use std::path::PathBuf;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;
use std::time::{Duration, Instant};

use super::archive::Archive;
use super::{Problem, Report, Severity};

/// Saving may take this long, and one part in `SHARE` of the time that has passed. So a small report is always fresh,
/// and a large one costs no more than linear time.
const ALLOWANCE: Duration = Duration::from_millis(200);
const SHARE: u32 = 20;
const MOST_NOTES: usize = 500;

pub struct Recorder {
    state: Mutex<State>,
    changed: Condvar,
    archive: Mutex<Option<Archive>>,
}

struct State {
    report: Report,
    unsaved: bool,
    closed: bool,
}

/// After a panic the report is still worth saving.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Recorder {
    /// With an archive, the first zip is on the disk when this returns.
    pub fn start(report: Report, mut archive: Option<Archive>) -> Arc<Self> {
        archive.iter_mut().for_each(|archive| _ = archive.save(&report));
        let state = Mutex::new(State { report, unsaved: false, closed: false });
        let recorder = Arc::new(Self { state, changed: Condvar::new(), archive: Mutex::new(archive) });
        let keeper = recorder.clone();
        thread::spawn(move || keeper.keep_saved());
        recorder
    }

    fn keep_saved(&self) {
        let (start, mut spent) = (Instant::now(), Duration::ZERO);
        loop {
            drop(self.changed.wait_while(lock(&self.state), |state| !state.unsaved));
            // One change seldom comes alone.
            thread::sleep(Duration::from_millis(5));
            let (began, mut archive, mut state) = (Instant::now(), lock(&self.archive), lock(&self.state));
            let Some(archive_in_use) = archive.as_mut().filter(|_| !state.closed) else { return };
            state.unsaved = false;
            let report = state.report.clone();
            drop(state);
            archive_in_use.save(&report);
            drop(archive);
            spent += began.elapsed();
            thread::sleep((spent.saturating_sub(ALLOWANCE) * SHARE).saturating_sub(start.elapsed()));
        }
    }

    pub fn update<T>(&self, change: impl FnOnce(&mut Report) -> T) -> T {
        let mut state = lock(&self.state);
        state.unsaved = true;
        self.changed.notify_one();
        change(&mut state.report)
    }

    pub fn problem(&self, problem: Problem) {
        self.update(|Report { problems, .. }| {
            let known = problems.iter().any(|known| known.message == problem.message);
            if !known && (problems.len() < MOST_NOTES || problem.severity != Severity::Note) {
                problems.push(problem);
            }
        });
    }

    /// The report as it stands. Later changes reach no zip.
    pub fn close(&self) -> Report {
        let mut state = lock(&self.state);
        state.closed = true;
        state.report.clone()
    }

    /// Writes the last zip. Gives where it is, and why any folder could not be used.
    pub fn save(&self, report: &Report) -> (Option<PathBuf>, Vec<String>) {
        let Some(mut archive) = lock(&self.archive).take() else { return (None, Vec::new()) };
        (archive.save(report).map(Into::into), archive.refusals)
    }
}
