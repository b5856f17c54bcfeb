//! Has a worker build a test's stages.

use std::cmp::Reverse;
use std::sync::LazyLock;

use indexmap::IndexSet;
use ocl::ffi::CL_COMPILER_NOT_AVAILABLE;
use regex::Regex;

use super::{Stop, requirements};
use crate::plan::Test;
use crate::supervisor::{Device, Fault, Patience, Session};
use crate::worker::protocol::{Build, Cause, Kernel, Reply, Request};

pub fn stage(session: &mut Session, device: &Device, test: &Test, index: usize) -> Result<Kernel, Stop> {
    match session.ask(Request::Build(request(device, test, index)), Patience::Compiling) {
        Ok(Reply::Built(kernel)) => Ok(kernel),
        Ok(_) => unreachable!(),
        Err(fault) => Err(failure(fault, index, &session.notes())),
    }
}

/// Compiles these stages' programs side by side, on the one driver that is known to gain from it and to bear it.
pub fn ahead(session: &mut Session, device: &Device, test: &Test, stages: &[usize]) -> Result<(), Stop> {
    if device.platform() != "NVIDIA CUDA" {
        return Ok(());
    }
    let program = |&index: &usize| Build { entry: String::new(), ..request(device, test, index) };
    let mut programs: IndexSet<_> = stages.iter().map(program).collect();
    programs.sort_by_cached_key(|program| Reverse(program.source.len()));
    if programs.len() > 1 {
        session.ask(Request::BuildAhead(programs.into_iter().collect()), Patience::Compiling)?;
    }
    Ok(())
}

fn request(device: &Device, test: &Test, index: usize) -> Build {
    let stage = &test.manifest().stages[index];
    // A driver may crash on an argument of the wrong kind. Those of proven manifests are known to be right.
    let describe_args = !test.manifest().is_proven() && device.version() >= Some((1, 2));
    let options = test.options(stage) + if describe_args { " -cl-kernel-arg-info" } else { "" };
    Build {
        source: stage.source.text.clone(),
        options: options.trim().into(),
        entry: stage.entry().into(),
        describe_args,
    }
}

fn failure(fault: Fault, stage: usize, log: &str) -> Stop {
    // Some compilers refuse a kernel that wants too much local memory, before it can be asked how much.
    static NO_ROOM: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u)(uses too much shared data|(local|threadgroup) memory[ -~]* exceeds)[ -~]*").unwrap()
    });
    match (fault.cause(), NO_ROOM.find(log)) {
        (Some(Cause::Code(CL_COMPILER_NOT_AVAILABLE)), _) => {
            Stop::Skip(format!("{}: {fault}", requirements::NO_COMPILER))
        }
        (Some(_), Some(words)) => Stop::Skip(format!("the device has too little local memory: {}", words.as_str())),
        _ => Stop::Fault(fault.into(), Some(stage)),
    }
}
