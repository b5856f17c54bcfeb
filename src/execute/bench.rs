//! Times a kernel by the device's own clock. Every timed launch is judged like any other.

use std::sync::Arc;

use super::Stop;
use super::scan::can_ease;
use super::trial::{Case, Trial};
use crate::check::{Batch, Window};
use crate::manifest::{Mode, Scan};
use crate::redact::Text;
use crate::report::Bench;

const LAUNCHES: usize = 9;
/// What one link of a chain hands to the next.
const MESSAGE_BYTES: usize = 64;

impl Trial<'_, '_> {
    /// Times the search if there is one, as a miner would; else the sweep's items; else the first vectors.
    pub fn bench(&mut self) -> Result<(), Stop> {
        let (manifest, workload) = (self.test.manifest(), &self.test.workload);
        let searched =
            manifest.search.as_ref().filter(|search| can_ease(search)).and_then(|_| workload.short_search(0));
        let swept = || workload.even_sample(workload.items.clamp(1, 4096), MESSAGE_BYTES).map(Arc::new);
        let (mode, case) = if let Some(scan) = searched {
            let scan = Scan {
                name: "the timed search".into(),
                target: 0,
                first: 0,
                count: 1 << 32,
                nonces: Vec::new(),
                ..scan
            };
            (Mode::Search, Case::Window(Window { nonces: 0..scan.count, scan: scan.into(), lanes: 0 }))
        } else if let Some(sample) = swept().or_else(|| workload.vectors().first().cloned()) {
            (Mode::Items, Case::Batch(Batch { rows: 0..sample.rows, sample, lanes: 0 }))
        } else {
            return Err(Stop::Skip("its hits cannot be confirmed while it is timed".into()));
        };
        // Spare lanes of a nonce range go unchecked, and those that share their only output do no work of their own.
        let repeats = |batch: &Batch| {
            batch.sample.first_nonce.is_none()
                && batch.sample.inputs.iter().all(|(id, _)| !manifest.buffers[*id].is_shared())
        };
        let wanted = match &case {
            Case::Batch(batch) if !repeats(batch) || batch.sample.inputs.is_empty() => batch.rows.len(),
            _ => usize::MAX,
        };
        self.profile = true;
        let lanes = self.work_up_to(&case, wanted)?;
        let mut launches = Vec::new();
        for _ in 0..LAUNCHES {
            if self.run(&case.resized(lanes))? {
                launches.push(self.stage_seconds.clone());
            }
        }
        let rates = |seconds: &dyn Fn(&[f64]) -> f64| {
            let mut rates: Vec<_> = launches.iter().map(|stages| lanes as f64 / seconds(stages)).collect();
            rates.sort_by(f64::total_cmp);
            rates
        };
        let whole = rates(&|stages| stages.iter().sum());
        let stages = manifest.stages_for(mode).enumerate();
        self.observed.bench = (!whole.is_empty() && !self.observed.findings.is_wrong()).then(|| Bench {
            items: lanes as u64,
            hashes_per_second: whole[whole.len() / 2],
            slowest: whole[0],
            fastest: whole[whole.len() - 1],
            stages: stages
                .map(|(n, (_, stage))| (Text::new(&stage.name), rates(&|all| all[n])[whole.len() / 2]))
                .collect(),
        });
        Ok(())
    }
}
