//! One launch of a search: what goes into its buffers, and whether its hits are the right ones.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::Arc;

use rayon::prelude::*;

use super::Findings;
use super::sample::with_nonce;
use super::workload::timed;
use crate::manifest::{BufferId, Hits, Layout, Manifest, Scan, Search};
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

    pub fn overflowed(&self) -> bool {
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

    /// The header and the target, for the buffers that hold them, in the device's byte order.
    pub fn input(&self, manifest: &Manifest, id: BufferId, target: u64) -> Option<Content> {
        let buffer = &manifest.buffers[id];
        let is_header = manifest.nonce.as_ref()?.header == id;
        let place = manifest.search.as_ref()?.target.filter(|&(buffer, ..)| buffer == id);
        if !is_header && place.is_none() {
            return None;
        }
        let mut bytes =
            if let Layout::Constant(contents) = &buffer.layout { contents.clone() } else { vec![0; buffer.bytes] };
        if is_header {
            bytes.iter_mut().zip(self.scan.header).for_each(|(byte, value)| *byte = value);
        }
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

    /// Adds to `findings` how the hits for `target`, the scan's own or an easier one, differ from the known ones.
    pub fn judge(&self, search: &Search, target: u64, mut list: HitList, findings: &mut Findings) {
        let (scan, launched) = (&self.scan, self.launched());
        let score = |nonce| search.reference.map(|reference| score(reference, &scan.header, nonce));
        list.nonces.sort_unstable();
        let scores: Vec<_> = timed(|| list.nonces.par_iter().map(|&nonce| score(nonce)).collect());
        let (mut found, mut wrong) = (BTreeSet::new(), Vec::new());
        for (index, (&nonce, score)) in list.nonces.iter().zip(scores).enumerate() {
            let twice = index > 0 && list.nonces[index - 1] == nonce;
            if twice || !launched.contains(&nonce.into()) || score.is_some_and(|score| score > target) {
                wrong.push(nonce);
            } else if self.nonces.contains(&nonce.into()) && score.is_none_or(|score| score <= scan.target) {
                found.insert(nonce);
            }
        }
        // One work-group has more hits than the list has room. Those that it counted but could not list are found.
        if list.overflowed() {
            let hits: Vec<_> = match search.reference {
                Some(_) => launched.map(|nonce| nonce as u32).filter(|&nonce| score(nonce) <= Some(target)).collect(),
                None => self.known(&launched).to_vec(),
            };
            // Without a reference, hits beyond the scan's ends are not known.
            let beyond =
                self.launched().filter(|nonce| !(0..scan.count).contains(&nonce.wrapping_sub(scan.first.into())));
            let unknown = if search.reference.is_none() { beyond.count() } else { 0 };
            if (hits.len()..=hits.len() + unknown).contains(&list.count) {
                found.extend(
                    hits.into_iter().filter(|&n| self.nonces.contains(&n.into()) && score(n) <= Some(scan.target)),
                );
            } else {
                findings.miscount =
                    Some(format!("{} counted {} hits where there are {}", scan.name, list.count, hits.len()));
            }
        }
        let known = self.known(&self.nonces);
        wrong.extend(found.iter().filter(|nonce| known.binary_search(nonce).is_err()));
        let missed: Vec<_> = known.iter().copied().filter(|nonce| !found.contains(nonce)).collect();
        findings.checked += self.nonces.end - self.nonces.start;
        findings.add_nonces(&scan.name, &missed, &wrong);
        findings.remember((list.count, missed, wrong));
    }

    /// Judges a second launch with the easier target `easier`, after one with `target` listed nothing.
    pub fn judge_proof(&self, search: &Search, target: u64, easier: u64, list: &HitList, findings: &mut Findings) {
        let reference = search.reference.expect("only a target that the host can confirm is eased");
        let scored = list.nonces.iter().map(|&nonce| (nonce, score(reference, &self.scan.header, nonce)));
        let (wrong, right): (Vec<_>, Vec<_>) =
            scored.partition(|&(nonce, score)| score > easier || !self.launched().contains(&nonce.into()));
        // The scan's own hits are counted as missed with the first launch.
        let overlooked =
            |&(nonce, score): &(u32, u64)| score <= target && self.known(&self.nonces).binary_search(&nonce).is_err();
        let missed: Vec<_> = right.into_iter().filter(overlooked).map(|(nonce, _)| nonce).collect();
        findings.add_nonces(&self.scan.name, &missed, &wrong.into_iter().map(|(nonce, _)| nonce).collect::<Vec<_>>());
    }
}
