//! Lists every driver's devices, each driver in a process of its own and all at once.

use std::collections::HashSet;
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use indexmap::IndexMap;

use super::driver::Driver;
use super::{Device, Fault, Patience, Session, advice};
use crate::os;
use crate::redact::Text;
use crate::report::{Problem, Recorder, Severity};
use crate::worker::protocol::{Cause, Error, Reply, Request};

type Properties = IndexMap<String, Option<String>>;

struct Platform {
    properties: Properties,
    devices: Vec<Properties>,
}

impl Platform {
    fn text(&self, property: &str) -> &str {
        self.properties.get(property).and_then(Option::as_deref).unwrap_or("unknown")
    }

    fn is_twin_of(&self, other: &Self) -> bool {
        let names =
            |platform: &Self| platform.devices.iter().map(|d| d.get("CL_DEVICE_NAME").cloned()).collect::<Vec<_>>();
        self.text("CL_PLATFORM_NAME") == other.text("CL_PLATFORM_NAME") && names(self) == names(other)
    }
}

/// Every device, each with a session. The worker that listed a driver's first device goes on in its session.
pub fn discover(recorder: &Recorder, timeout: Option<Duration>) -> Vec<(Device, Session<'_>)> {
    let mut started = side_by_side(os::driver_entries(), |entry| {
        let mut session = Session::new(Arc::new(Driver::new(entry, timeout)), recorder);
        let counts = session.driver.entry.fault.is_none().then(|| session.start());
        (session, counts)
    });
    // A loader loads a file once, however many entries lead to it.
    let mut files = HashSet::new();
    started.retain(|(session, _)| session.driver.file.get().is_none_or(|file| files.insert(file.clone())));
    let listed = side_by_side(started, |(mut session, counts)| {
        let platforms = counts.map(|counts| platforms(&mut session, recorder, counts?));
        (session, platforms.unwrap_or(Ok(Vec::new())))
    });
    let mut found = Vec::new();
    let mut platforms: Vec<(String, Platform)> = Vec::new();
    let mut any_broke = false;
    for (mut session, listing) in listed {
        let driver = session.driver.clone();
        driver.entry.fault.iter().for_each(|fault| recorder.problem(advice::unusable_entry(&driver.name(), fault)));
        // Beside drivers that are loaded directly, the loader only adds those that the system does not list.
        let is_second_look = driver.entry.library.is_none() && (any_broke || !platforms.is_empty());
        let listing = listing.unwrap_or_else(|fault| {
            any_broke |= fault.cause().is_none();
            recorder.problem(unlisted(&fault, &mut session, is_second_look));
            Vec::new()
        });
        let mut first_session = Some(session);
        for (index, platform) in listing.into_iter().enumerate() {
            if let Some((other, _)) = platforms.iter().find(|(_, other)| other.is_twin_of(&platform)) {
                if is_second_look {
                    continue;
                }
                recorder.problem(advice::duplicate(platform.text("CL_PLATFORM_NAME"), other, &driver.name()));
            }
            for (number, properties) in platform.devices.iter().enumerate() {
                let device = Device {
                    id: format!("{}.{number}", platforms.len()),
                    driver: driver.clone(),
                    place: (index, number),
                    properties: platform.properties.clone().into_iter().chain(properties.clone()).collect(),
                };
                let session = first_session.take().unwrap_or_else(|| Session::on(&device, recorder));
                found.push((device, session));
            }
            platforms.push((driver.name(), platform));
        }
    }
    advice::about_the_machine(found.iter().map(|(device, _)| device)).for_each(|problem| recorder.problem(problem));
    found
}

fn side_by_side<A: Send, B: Send>(all: Vec<A>, work: impl Fn(A) -> B + Sync) -> Vec<B> {
    thread::scope(|scope| {
        let threads: Vec<_> = all.into_iter().map(|one| scope.spawn(|| work(one))).collect();
        threads.into_iter().filter_map(|thread| thread.join().ok()).collect()
    })
}

fn unlisted(fault: &Fault, session: &mut Session, is_second_look: bool) -> Problem {
    let (subject, severity, advice) = match fault.cause() {
        Some(Cause::NoLoader(_)) => ("OpenCL is not installed".into(), Severity::Note, advice::NO_LOADER),
        Some(Cause::BadLibrary(_)) => (session.driver.name(), Severity::Note, advice::STALE_ENTRY),
        _ if is_second_look => (session.driver.name(), Severity::Note, advice::BROKEN_DRIVER),
        _ => (session.driver.name(), Severity::Broken, advice::BROKEN_DRIVER),
    };
    Problem { advice: Some(Text::new(advice)), log: log_of(session), ..fault.problem(&subject, severity) }
}

fn log_of(session: &mut Session) -> Option<Text> {
    Some(Text::new(session.take_log())).filter(|log| !log.is_empty())
}

fn platforms(
    session: &mut Session,
    recorder: &Recorder,
    counts: Vec<Result<usize, Error>>,
) -> Result<Vec<Platform>, Fault> {
    let driver = session.driver.clone();
    if counts.is_empty() {
        recorder.problem(Problem { log: log_of(session), ..advice::no_platform(&driver) });
    }
    let mut platforms = Vec::new();
    for (index, count) in counts.into_iter().enumerate() {
        let properties = describe(session, recorder, || Request::DescribePlatform(index))?;
        let devices = (0..*count.as_ref().unwrap_or(&0))
            .map(|n| describe(session, recorder, || Request::DescribeDevice((index, n))));
        let platform = Platform { properties, devices: devices.collect::<Result<_, _>>()? };
        let subject = format!("platform {} of {}", platform.text("CL_PLATFORM_NAME"), driver.name());
        let problem = match count.map_err(Fault::from) {
            Ok(0) => Some(advice::no_devices(&subject, platform.text("CL_PLATFORM_NAME"))),
            Ok(_) => None,
            Err(fault) => Some(Problem {
                advice: Some(Text::new(advice::BROKEN_DRIVER)),
                ..fault.problem(&subject, Severity::Broken)
            }),
        };
        problem.into_iter().for_each(|problem| recorder.problem(Problem { log: log_of(session), ..problem }));
        platforms.push(platform);
    }
    Ok(platforms)
}

/// A query that fails, crashes or hangs costs its one value.
fn describe(session: &mut Session, recorder: &Recorder, request: impl Fn() -> Request) -> Result<Properties, Fault> {
    let properties = loop {
        session.ensure_started()?;
        match session.ask(request(), Patience::Listing) {
            Ok(Reply::Properties(properties)) => break properties,
            Ok(_) => unreachable!(),
            Err(fault) if fault.can_be_avoided() => {}
            Err(fault) => return Err(fault),
        }
    };
    let errors = properties.iter().filter_map(|(_, value)| value.as_ref().err());
    let errors: Vec<_> = errors.filter(|error| !matches!(error.cause, Cause::Avoided)).collect();
    if let Some(first) = errors.first() {
        let list = errors.iter().map(ToString::to_string).take(5).collect::<Vec<_>>().join("; ");
        let more =
            if errors.len() > 5 { format!("; and {} more queries failed", errors.len() - 5) } else { String::new() };
        let message = Text::new(format!("{}: {list}{more}", session.driver.name()));
        recorder.problem(Problem { call: Some(Text::new(&first.call.function)), message, ..Problem::default() });
    }
    Ok(properties.into_iter().map(|(name, value)| (name, value.ok())).collect())
}
