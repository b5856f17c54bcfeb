//! One launch of a search: what goes into its buffers, and whether its hits are the right ones.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rayon::iter::Either;
use rayon::prelude::*;

use super::Findings;
use super::sample::with_nonce;
use super::workload::timed;
use crate::manifest::{BufferId, Hits, Manifest, Scan, Search};
use crate::reference::Reference;
use crate::worker::protocol::Content;

/// What a nonce's result is compared with the target as.
pub(super) fn score(reference: &Reference, header: &[u8], nonce: u32) -> u64 {
    u64::from_le_bytes(reference.digest(&with_nonce(header, nonce, false))[24..32].try_into().unwrap())
}

pub struct HitList {
    /// What the counter says, which may be more than the list holds.
    pub count: usize,
    pub nonces: Vec<u32>,
}

impl HitList {
    pub fn read(hits: &Hits, buffer: &[u8]) -> Self {
        let word = |at: usize| buffer[at..at + 4].try_into().unwrap();
        let count = u32::from_le_bytes(word(hits.count_at)) as usize;
        let decode = if hits.big_endian { u32::from_be_bytes } else { u32::from_le_bytes };
        let nonces = (0..count.min(hits.capacity)).map(|index| decode(word(hits.first_at + index * hits.stride)));
        Self { count, nonces: nonces.collect() }
    }

    fn overflowed(&self) -> bool {
        self.count > self.nonces.len()
    }
}

/// A part of a scan.
#[derive(Clone)]
pub struct Window {
    pub scan: Arc<Scan>,
    /// The nonces that this launch answers for.
    pub nonces: Range<u64>,
    /// Items in the launch: those nonces, and as many more as fill the last work-group.
    pub lanes: usize,
}

impl Window {
    /// The nonces launched. They are moved back if they would pass the last one.
    pub fn launched(&self) -> Range<u64> {
        let first = self.nonces.start.min((1 << 32) - self.lanes as u64);
        first..first + self.lanes as u64
    }

    /// The same nonces in one or two smaller launches of whole work-groups.
    pub fn halves(&self, group: usize) -> impl Iterator<Item = Self> {
        let lanes = (self.lanes / 2).next_multiple_of(group);
        self.nonces.clone().step_by(lanes).map(move |start| Self {
            scan: self.scan.clone(),
            nonces: start..self.nonces.end.min(start + lanes as u64),
            lanes,
        })
    }

    /// The header and the target, for the buffers that hold them, in the device's byte order.
    pub fn input(&self, manifest: &Manifest, id: BufferId, target: u64) -> Option<Content> {
        let buffer = &manifest.buffers[id];
        let is_header = manifest.nonce.as_ref()?.header == id;
        let place = manifest.search.as_ref()?.target.filter(|&(buffer, ..)| buffer == id);
        if !is_header && place.is_none() {
            return None;
        }
        let mut bytes = buffer.starting_with(if is_header { &self.scan.header } else { &[] });
        if let Some((_, at, swap)) = place {
            bytes[at..at + 8].copy_from_slice(&target.to_le_bytes());
            swap.apply(&mut bytes[at..at + 8]);
        }
        buffer.swap.apply(&mut bytes);
        Some(Content::Tiles(bytes.into()))
    }

    /// The scan's hits among these nonces.
    fn known(&self, nonces: &Range<u64>) -> &[u32] {
        let place = |bound| self.scan.nonces.partition_point(|&nonce| u64::from(nonce) < bound);
        &self.scan.nonces[place(nonces.start)..place(nonces.end)]
    }

    /// Whether hits are known to lie here, so that a launch that did not run would miss them.
    pub fn has_hits(&self) -> bool {
        !self.known(&self.nonces).is_empty()
    }

    /// Splits a list into its true hits for `target`, each with its score if the host can tell, and its false ones.
    fn sift(&self, search: &Search, target: u64, list: &HitList) -> (Vec<(u32, Option<u64>)>, Vec<u32>) {
        // A longer list is wrong by its count.
        let mut nonces = list.nonces[..list.nonces.len().min(self.lanes)].to_vec();
        nonces.sort_unstable();
        let is_true = |index: usize, score: Option<u64>| {
            let twice = index > 0 && nonces[index - 1] == nonces[index];
            !twice && self.launched().contains(&nonces[index].into()) && score <= Some(target)
        };
        timed(|| {
            nonces.par_iter().enumerate().partition_map(|(index, &nonce)| match self.score(search, nonce) {
                score if is_true(index, score) => Either::Left((nonce, score)),
                _ => Either::Right(nonce),
            })
        })
    }

    /// `None`, which is less than any target, without a reference.
    fn score(&self, search: &Search, nonce: u32) -> Option<u64> {
        search.reference.map(|reference| score(reference, &self.scan.header, nonce))
    }

    /// Adds to `findings` how the hits for `target`, the scan's own or an easier one, differ from the known ones.
    pub fn judge(&self, search: &Search, target: u64, list: &HitList, findings: &mut Findings) {
        let (mut hits, mut wrong) = self.sift(search, target, list);
        if list.count > self.lanes {
            findings.miscount =
                Some(format!("{} counted {} hits among {} nonces", self.scan.name, list.count, self.lanes));
        } else if list.overflowed() {
            match self.unlisted(search, target, list.count) {
                Ok(all) => hits.extend(all),
                Err(miscount) => findings.miscount = Some(miscount),
            }
        }
        hits.retain(|&(nonce, score)| self.nonces.contains(&nonce.into()) && score <= Some(self.scan.target));
        let (found, known) = (BTreeSet::from_iter(hits.into_iter().map(|(nonce, _)| nonce)), self.known(&self.nonces));
        wrong.extend(found.iter().filter(|nonce| known.binary_search(nonce).is_err()));
        let missed: Vec<_> = known.iter().copied().filter(|nonce| !found.contains(nonce)).collect();
        findings.checked += self.nonces.end - self.nonces.start;
        findings.add_nonces(&self.scan.name, &missed, &wrong);
        findings.remember((list.count, missed, wrong));
    }

    /// The hits of one work-group that has more than the list has room for. It found them if it counted them.
    fn unlisted(&self, search: &Search, target: u64, count: usize) -> Result<Vec<(u32, Option<u64>)>, String> {
        let (scan, launched) = (&self.scan, self.launched());
        let (hits, unknown): (Vec<_>, _) = if search.reference.is_some() {
            let scored = launched.map(|nonce| (nonce as u32, self.score(search, nonce as u32)));
            (scored.filter(|&(_, score)| score <= Some(target)).collect(), 0)
        } else {
            let range = u64::from(scan.first)..u64::from(scan.first) + scan.count;
            let known = self.known(&launched).iter().map(|&nonce| (nonce, None)).collect();
            (known, launched.filter(|nonce| !range.contains(nonce)).count())
        };
        match (hits.len()..=hits.len() + unknown).contains(&count) {
            true => Ok(hits),
            false => Err(format!("{} counted {count} hits where there are {}", scan.name, hits.len())),
        }
    }

    /// Judges a further launch with the target `easier`, after one with `target` listed nothing.
    pub fn judge_proof(&self, search: &Search, target: u64, easier: u64, list: &HitList, findings: &mut Findings) {
        let (hits, wrong) = self.sift(search, easier, list);
        let overlooked = hits.into_iter().filter(|(_, score)| score.is_some_and(|score| score <= target));
        findings.add_nonces(&self.scan.name, &overlooked.map(|(nonce, _)| nonce).collect::<Vec<_>>(), &wrong);
    }
}
