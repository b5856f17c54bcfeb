//! `clvet list` and `clvet devices`.

use anyhow::Result;

use super::args::DeviceArgs;
use crate::exit::Exit;
use crate::plan::Selection;
use crate::redact::Text;
use crate::report::{Recorder, Report, Verdict, complain, say, say_json, text};
use crate::run::{Options, blank_report};
use crate::{reference, supervisor};

pub fn manifests(selection: &Selection, fingerprints: bool) -> Result<Exit> {
    for manifest in selection.load(selection.catalogue()?)? {
        let (name, sets) = (&manifest.name, text::plural(manifest.sets.len(), "define set"));
        let variants: indexmap::IndexSet<_> = manifest.sets.iter().filter_map(|set| set.variant.as_deref()).collect();
        let variants = variants.into_iter().collect::<Vec<_>>().join(", ");
        say(&Text::new(match (fingerprints, variants.is_empty()) {
            (true, _) => format!("{name} {}", manifest.fingerprint),
            (false, true) => format!("{name:<12} {} ({sets})", manifest.description),
            (false, false) => format!("{name:<12} {} ({sets}: {variants})", manifest.description),
        }));
    }
    Ok(Exit::Pass)
}

pub fn references() -> Exit {
    for reference in &reference::ALL {
        let takes = reference.input_bytes.map_or("any length".into(), |bytes| format!("{bytes} bytes"));
        let (name, gives) = (reference.name, reference.digest_bytes());
        say(&Text::new(format!("{name:<12} {takes} to {gives} bytes; steps: {}", reference.steps().join(", "))));
    }
    Exit::Pass
}

pub fn devices(args: &DeviceArgs, verbose: bool, json: bool) -> Exit {
    let options = Options { devices: args.device.clone(), ..Options::default() };
    let recorder = Recorder::start(blank_report(&options, chrono::Utc::now()), None);
    let found = supervisor::discover(&recorder, args.timeout);
    let devices = found.iter().map(|(device, _)| device).filter(|device| device.is_among(&args.device));
    let report = Report {
        devices: devices.map(supervisor::Device::report).collect(),
        verdict: Verdict::Untested,
        ..recorder.close()
    };
    if json {
        say_json(&report);
    } else {
        let show = if verbose { text::device_in_full } else { text::device };
        report.devices.iter().for_each(|device| say(&Text::new(show(device))));
    }
    report.problems.iter().for_each(|problem| complain(&Text::new(text::problem(problem))));
    if report.devices.is_empty() {
        complain(&Text::new(text::verdict(&report)));
        return Exit::Untested;
    }
    Exit::Pass
}
