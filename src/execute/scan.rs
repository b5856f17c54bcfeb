//! Searches. A launch that never ran lists no hit, like most that did; so each gets a target at which some are due.

use std::sync::Arc;

use super::Stop;
use super::launch::Pass;
use super::trial::{Case, Trial};
use crate::check::{HitList, Window};
use crate::manifest::{Mode, Scan, Search};

/// Hits due in each launch. One in 3,000 has none by chance, and is proven with a second.
const DUE: u64 = 8;

/// Whether the target can be eased: the host can confirm the hits, and the list is sure to hold them.
pub fn can_ease(search: &Search) -> bool {
    search.reference.is_some() && search.hits.atomic && search.hits.capacity as u64 >= 8 * DUE
}

impl<'a> Trial<'a, '_> {
    fn search(&self) -> &'a Search {
        self.test.manifest().search.as_ref().expect("a scan has a search")
    }

    pub(super) fn scans(&self, round: u32) -> Vec<Scan> {
        let manifest = self.test.manifest();
        // A file's searches prove themselves if their targets are eased.
        let needs_proof = |search| !manifest.file_only || !manifest.scans.is_empty() && !can_ease(search);
        let short = manifest.search.as_ref().filter(|search| needs_proof(search)).and_then(|search| {
            let all_hits = |scan: &Scan| Scan {
                name: "the proof that it ran".into(),
                target: u64::MAX,
                count: 1,
                nonces: vec![scan.first],
                ..scan.clone()
            };
            if search.reference.is_some() {
                self.test.workload.short_search(round)
            } else {
                manifest.scans.first().map(all_hits)
            }
        });
        short.into_iter().chain(manifest.scans.iter().cloned()).collect()
    }

    pub(super) fn scan(&mut self, scan: Arc<Scan>, over: &dyn Fn(&Self) -> bool) -> Result<(), Stop> {
        let (mut next, end) = (u64::from(scan.first), u64::from(scan.first) + scan.count);
        // As many nonces as are expected to fill half the list.
        let room = (self.search().hits.capacity as f64 / 2.0 * u64::MAX as f64 / (scan.target as f64 + 1.0)) as u64;
        let mut most = room.clamp(1, u32::MAX.into());
        // Wrong nonces do not end a search: they are all to be listed.
        while next < end && !(over(self) && self.observed.findings.is_beyond_listing()) {
            let lanes = self.lanes(Mode::Search, (end - next).min(most) as usize)?;
            let nonces = next..end.min(next + lanes as u64);
            if self.run(&Case::Window(Window { scan: scan.clone(), nonces: nonces.clone(), lanes }))? {
                (self.progress)(nonces.end - next);
                next = nonces.end;
            } else {
                most = lanes as u64 / 2;
            }
        }
        Ok(())
    }

    /// Says whether the window was judged. One whose hits overflow the list is not, unless it cannot be split.
    pub(super) fn window(&mut self, window: &Window) -> Result<bool, Stop> {
        let search = self.search();
        let eased = (u64::MAX / window.lanes as u64).saturating_mul(DUE);
        let target = if can_ease(search) { window.scan.target.max(eased) } else { window.scan.target };
        let Some(list) = self.hits(window, target)? else { return Ok(false) };
        // A counter beyond the number of nonces is wrong at any size.
        if list.overflowed() && list.count <= window.lanes && window.lanes > self.fit(Mode::Search)?.group {
            return Ok(false);
        }
        let mut proven = list.count > 0 || !can_ease(search);
        window.judge(search, target, list, &mut self.observed.findings);
        let mut easier = target;
        while !proven {
            if easier == u64::MAX {
                let name = &window.scan.name;
                self.observed.findings.silent = Some(format!("{name} lists no hit even when every nonce is one"));
                break;
            }
            easier = easier.saturating_mul(8);
            let Some(list) = self.hits(window, easier)? else { return Ok(false) };
            window.judge_proof(search, target, easier, &list, &mut self.observed.findings);
            proven = list.count > 0;
        }
        Ok(true)
    }

    fn hits(&mut self, window: &Window, target: u64) -> Result<Option<HitList>, Stop> {
        let Some(mut outcome) = self.launch(&Pass::Window(window, target))? else { return Ok(None) };
        let (manifest, hits) = (self.test.manifest(), &self.search().hits);
        self.observed.findings.add_changes(manifest, &outcome.changes);
        let buffer = &mut outcome.outputs[0].first;
        manifest.buffers[hits.buffer].swap.apply(buffer);
        Ok(Some(HitList::read(hits, buffer)))
    }
}
