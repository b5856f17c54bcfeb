//! A trivial kernel, to tell a device that can run nothing from a test that fails.

use std::sync::LazyLock;

use super::{Stop, Trial};
use crate::manifest::Catalogue;
use crate::manifest::files::Files;
use crate::plan::{Selection, Test};
use crate::redact::Text;
use crate::report::{Problem, Severity};
use crate::supervisor::{Device, Session};

const MANIFEST: &str = r#"
buffers = { in = { item_bytes = 4 }, out = { item_bytes = 4 } }
stage = [{ source = "probe.cl", entry = "probe", args = ["in", "out"] }]
vector = [
    { input = { in = "01000000" }, expect = { out = "02000000" } },
    { input = { in = "ffff2211" }, expect = { out = "00002311" } },
]
"#;

const KERNEL: &str = "kernel void probe(global const uint *in, global uint *out) {
    out[get_global_id(0)] = in[get_global_id(0)] + 1;
}";

static PROBE: LazyLock<Test> = LazyLock::new(|| {
    const FILES: &[(&str, &[u8])] = &[("probe.toml", MANIFEST.as_bytes()), ("probe.cl", KERNEL.as_bytes())];
    let catalogue = Catalogue::find(&[], Files::Embedded { manifests: &["probe.toml"], files: FILES });
    catalogue.and_then(|catalogue| Selection::default().plan_from(catalogue)).expect("the probe is valid").remove(0)
});

/// Opens the device and runs the trivial kernel on it, or says why the device cannot be used.
pub fn make_ready(session: &mut Session, device: &Device) -> Result<(), Box<Problem>> {
    let observed = Trial::new(session, device, &PROBE).conduct(|trial| trial.everything(1));
    if !observed.status().is_failure() {
        session.release();
        return Ok(());
    }
    let subject =
        format!("device {} ({} on {}) cannot run even a trivial kernel", device.id, device.name(), device.platform());
    let why = observed.stop.as_ref().map_or_else(|| observed.findings.describe(PROBE.manifest()), Stop::to_string);
    let call = observed.stop.as_ref().and_then(Stop::fault).and_then(|fault| fault.function());
    session.stop();
    Err(Box::new(Problem {
        call: Some(Text::new(call.unwrap_or("clEnqueueNDRangeKernel"))),
        message: Text::new(format!("{subject}: {why}")),
        severity: Severity::Broken,
        device: Some(Text::new(&device.id)),
        advice: None,
        log: Some(Text::new(session.take_log())),
    }))
}
