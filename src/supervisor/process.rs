//! One worker process. Nothing here blocks on it: threads do the reading and writing, and every wait has an end.

use std::io::{self, BufRead, BufReader};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

use super::log::Tap;
use crate::os::{self, DriverEntry};
use crate::worker::protocol::{self, Event, GREETING, Request};

/// `None` once the run is over.
static WORKERS: Mutex<Option<Vec<Weak<Mutex<Child>>>>> = Mutex::new(Some(Vec::new()));

/// How long to wait for the exit status of a worker whose channel has closed. A GPU's driver is slow to clean up.
const DYING: Duration = Duration::from_secs(5);
/// How long to wait for a killed worker to free its device.
const KILLED: Duration = Duration::from_secs(1);

pub struct Process {
    child: Arc<Mutex<Child>>,
    requests: Sender<Request>,
    events: Receiver<Event>,
    pub tap: Tap,
}

pub enum Silence {
    /// With the exit status, unless the worker only stopped making sense.
    Died(Option<ExitStatus>),
    Late,
}

impl Process {
    pub fn spawn(entry: &DriverEntry) -> io::Result<Self> {
        let tap = Tap::new()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.arg("worker").args(entry.direct.then_some("--direct")).arg("--").args(&entry.library);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(tap.pipe()?);
        // Oclgrind cannot run what its own optimiser makes of a rotation.
        const OCLGRIND: &str = "OCLGRIND_BUILD_OPTIONS";
        command.env(OCLGRIND, std::env::var_os(OCLGRIND).unwrap_or("-cl-opt-disable".into()));

        let mut workers = WORKERS.lock().unwrap();
        let workers = workers.as_mut().ok_or(io::ErrorKind::Interrupted)?;
        let mut child = os::spawn_worker(&mut command, entry)?;
        let (mut input, output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
        let child = Arc::new(Mutex::new(child));
        workers.retain(|worker| worker.strong_count() > 0);
        workers.push(Arc::downgrade(&child));

        let (requests, outbox) = mpsc::channel();
        thread::Builder::new()
            .spawn(move || outbox.iter().try_for_each(|request| protocol::send(&mut input, &request)))?;
        let (inbox, events) = mpsc::sync_channel(256);
        thread::Builder::new().spawn(move || {
            let (mut output, mut line) = (BufReader::new(output), Vec::new());
            while !line.ends_with(GREETING) && output.read_until(b'\n', &mut line).is_ok_and(|read| read > 0) {}
            while protocol::receive(&mut output).is_ok_and(|event| inbox.send(event).is_ok()) {}
        })?;
        Ok(Self { child, requests, events, tap })
    }

    /// A worker that has died shows in `next`.
    pub fn send(&self, request: Request) {
        _ = self.requests.send(request);
    }

    pub fn next(&self, since: Instant, limit: Duration) -> Result<Event, Silence> {
        loop {
            let left = limit.saturating_sub(since.elapsed());
            match self.events.recv_timeout(left.min(Duration::from_millis(250))) {
                Ok(event) => return Ok(event),
                Err(RecvTimeoutError::Disconnected) => return Err(Silence::Died(wait(&self.child, DYING))),
                Err(RecvTimeoutError::Timeout) => {}
            }
            // The channel outlives the worker if the driver has forked.
            if let Ok(Some(status)) = self.child.lock().unwrap().try_wait() {
                return self.events.recv_timeout(Duration::from_millis(50)).or(Err(Silence::Died(Some(status))));
            }
            if left.is_zero() {
                return Err(Silence::Late);
            }
        }
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        os::kill_worker(&mut self.child.lock().unwrap());
        wait(&self.child, KILLED);
    }
}

/// Waits a little for the end. A process that is stuck in the kernel may never have one.
fn wait(child: &Mutex<Child>, limit: Duration) -> Option<ExitStatus> {
    let start = Instant::now();
    loop {
        let status = child.lock().unwrap().try_wait().ok()?;
        if status.is_some() || start.elapsed() > limit {
            return status;
        }
        thread::sleep(Duration::from_millis(1));
    }
}

/// Kills every worker, and lets no other start.
pub fn stop_all() {
    let workers = WORKERS.lock().unwrap_or_else(std::sync::PoisonError::into_inner).take();
    let workers: Vec<_> = workers.iter().flatten().filter_map(Weak::upgrade).collect();
    workers.iter().for_each(|worker| os::kill_worker(&mut worker.lock().unwrap()));
    workers.iter().for_each(|worker| _ = wait(worker, KILLED));
}
