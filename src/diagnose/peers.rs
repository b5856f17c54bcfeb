//! What the rest of the run says about a failure.

use std::collections::{BTreeSet, HashMap};

use super::Inquiry;
use crate::redact::Text;
use crate::report::{Cause, Status, TestResult};
use crate::supervisor::Device;

/// The results that ran, by kernel, each with its device.
pub struct Peers<'a>(HashMap<&'a Text, Vec<(&'a TestResult, &'a Device)>>);

impl<'a> Peers<'a> {
    pub fn new(results: impl IntoIterator<Item = (&'a TestResult, &'a Device)>) -> Self {
        let mut kernels: HashMap<_, Vec<_>> = HashMap::new();
        for (result, device) in results.into_iter().filter(|(result, _)| result.status.ran()) {
            kernels.entry(&result.kernel).or_default().push((result, device));
        }
        Self(kernels)
    }

    pub fn consult(&self, failed: &TestResult, inquiry: &mut Inquiry) {
        let kernel = &self.0[&failed.kernel];
        let same_test = |result: &TestResult| (&result.variant, &result.defines) == (&failed.variant, &failed.defines);
        let everywhere: Vec<_> = kernel.iter().filter(|(result, _)| same_test(result)).collect();
        let drivers: BTreeSet<_> = everywhere.iter().map(|(_, device)| device.library()).collect();
        match everywhere.iter().find(|(result, _)| result.status == Status::Pass) {
            Some((_, device)) => {
                inquiry.establish(
                    Cause::ThisDevice,
                    format!("device {} ({} on {}) gets it right", device.id, device.name(), device.platform()),
                );
            }
            None if drivers.len() > 1 => {
                inquiry.establish(
                    Cause::AllDevices,
                    format!("it fails on every device: {} of them, with {} drivers", everywhere.len(), drivers.len()),
                );
            }
            None => inquiry.note("no other driver ran this test"),
        }

        let here = kernel.iter().map(|(result, _)| result).filter(|result| result.device == failed.device);
        let passed: Vec<_> = here.filter(|result| result.status == Status::Pass).collect();
        let unmatched = failed
            .defines
            .iter()
            .filter(|(name, value)| passed.iter().all(|other| other.defines.get(*name) != Some(value)));
        let unmatched: Vec<_> = unmatched.map(|(name, value)| format!("{name}={value}")).collect();
        match (passed.first(), unmatched.join(", ")) {
            (None, _) => {}
            (Some(other), none) if none.is_empty() => inquiry.note(format!("{} passes on this device", other.label())),
            (Some(other), defines) => {
                inquiry.note(format!("{} passes on this device, but no define set with {defines} does", other.label()))
            }
        }
    }
}
