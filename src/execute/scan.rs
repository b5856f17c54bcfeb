//! Searches. A launch that never ran lists no hit, like most that did; so each gets a target at which some are due.

use std::ops::Range;
use std::sync::Arc;

use super::Stop;
use super::launch::Pass;
use super::trial::{Case, Trial};
use crate::check::{HitList, Window};
use crate::manifest::{Mode, Scan, Search};

/// The most hits due in a launch. One in 3,000 then has none by chance, and is proven with a second.
const MOST_DUE: f64 = 8.0;
/// Many kernels do not check for the end of their list, so it has this many times the room that is due.
const MARGIN: f64 = 12.0;
/// Chance could overflow a shorter list all the same.
const LEAST_CAPACITY: usize = 8;
/// With this many due, chance leaves one launch in 10^13 without a hit.
const CERTAIN: f64 = 30.0;

/// Whether the target can be eased: the host can confirm the hits, and the list is sure to hold them.
pub fn can_ease(search: &Search) -> bool {
    search.reference.is_some() && has_room(search)
}

fn has_room(search: &Search) -> bool {
    search.hits.capacity >= LEAST_CAPACITY
}

/// The target at which so many of these nonces are expected to be hits.
fn target_for(hits: f64, nonces: usize) -> u64 {
    (hits / nonces as f64 * u64::MAX as f64) as u64
}

impl<'a> Trial<'a, '_> {
    fn search(&self) -> &'a Search {
        self.test.manifest().search.as_ref().expect("a scan has a search")
    }

    pub(super) fn scans(&self, round: u32) -> Vec<Scan> {
        let manifest = self.test.manifest();
        let Some(search) = &manifest.search else { return Vec::new() };
        let all_hits = |scan: &Scan| Scan {
            name: "the proof that it ran".into(),
            target: u64::MAX,
            count: 1,
            nonces: vec![scan.first],
            ..scan.clone()
        };
        // With room in the list, each launch of a file's searches proves itself.
        let unproven = manifest.scans.first().filter(|_| !has_room(search));
        let short = (!manifest.file_only || unproven.is_some()).then(|| self.test.workload.short_search(round));
        short.flatten().or(unproven.map(all_hits)).into_iter().chain(manifest.scans.iter().cloned()).collect()
    }

    pub(super) fn scan(&mut self, scan: Arc<Scan>, over: &dyn Fn(&Self) -> bool) -> Result<(), Stop> {
        let (mut next, end) = (u64::from(scan.first), u64::from(scan.first) + scan.count);
        // As many nonces as are expected to fill half the list, or seldom to race for a place in it.
        let hits = &self.search().hits;
        let due = if hits.atomic { hits.capacity as f64 / 2.0 } else { 0.25 };
        let room = (due * u64::MAX as f64 / (scan.target as f64 + 1.0)) as u64;
        let most = room.clamp(1, u32::MAX.into());
        // A few wrong nonces do not end a search: they are all to be listed.
        while next < end && !(over(self) && self.observed.findings.is_beyond_listing()) {
            let lanes = self.lanes(Mode::Search, (end - next).min(most) as usize)?;
            let nonces = next..end.min(next + lanes as u64);
            if self.run(&Case::Window(Window { scan: scan.clone(), nonces: nonces.clone(), lanes }))? {
                (self.progress)(nonces.end - next);
                next = nonces.end;
            }
        }
        Ok(())
    }

    /// Says whether the window was judged. It is not if the device has not the memory for it.
    pub(super) fn window(&mut self, window: &Window) -> Result<bool, Stop> {
        let search = self.search();
        let step = MOST_DUE.min(search.hits.capacity as f64 / MARGIN);
        // Known hits are proof enough, and only the true target tells `<` from `<=`.
        let needs_proof = !window.has_hits() && has_room(search);
        let mut due = if needs_proof && can_ease(search) { step } else { 0.0 };
        let target = window.scan.target.max(target_for(due, window.lanes));
        let Some(mut list) = self.hits(window, target)? else { return Ok(false) };
        // A counter beyond the number of nonces is wrong at any size.
        let is_full = (search.hits.capacity..=window.lanes).contains(&list.count);
        let group = self.fit(Mode::Search)?.group;
        if is_full && window.lanes > group {
            return window.halves(group).try_fold(true, |judged, half| Ok(judged && self.window(&half)?));
        }
        window.judge(search, target, &list, &mut self.observed.findings);
        while needs_proof && list.count == 0 {
            if due >= CERTAIN.min(window.lanes as f64) {
                let (name, Range { start, end }) = (&window.scan.name, &window.nonces);
                let silent = format!("{name} lists no hit from {start} to {}, even with an easy target", end - 1);
                self.observed.findings.silent.get_or_insert(silent);
                break;
            }
            due += step;
            let easier = target.max(target_for(due, window.lanes));
            let Some(again) = self.hits(window, easier)? else { return Ok(false) };
            window.judge_proof(search, target, easier, &again, &mut self.observed.findings);
            list = again;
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
