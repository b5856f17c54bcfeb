//! Rows of a sample in one launch: what goes into its buffers, and whether what came out is right.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use serde_bytes::ByteBuf;

use super::sample::Expect;
use super::{Findings, Reorder, Sample};
use crate::manifest::{Buffer, BufferId, Layout, Manifest};
use crate::redact::Text;
use crate::report::Mismatch;
use crate::worker::protocol::{Content, JUNK, Outcome, Output};

/// The most bytes of one value that a mismatch shows.
const SHOWN: usize = 1024;

#[derive(Clone)]
pub struct Batch {
    pub sample: Arc<Sample>,
    pub rows: Range<usize>,
    /// Items in the launch. The rows are repeated to fill it.
    pub lanes: usize,
}

impl Batch {
    /// The launch's first nonce. It is moved back if the launch would pass the last one.
    pub fn first_nonce(&self) -> Option<u32> {
        Some((self.sample.first_nonce? + self.rows.start as u32).min(u32::MAX - (self.lanes - 1) as u32))
    }

    /// The row that a lane must give. The spare lanes of a nonce range have none.
    fn row(&self, lane: usize) -> Option<usize> {
        match self.first_nonce().zip(self.sample.first_nonce) {
            Some((launch, sample)) => {
                (launch as usize + lane).checked_sub(sample as usize).filter(|row| self.rows.contains(row))
            }
            None => Some(self.rows.start + lane % self.rows.len()),
        }
    }

    fn rows_of(&self, buffer: &Buffer) -> Range<usize> {
        if buffer.is_shared() { 0..1 } else { self.rows.clone() }
    }

    /// The value that the sample gives to a buffer, in the device's byte order.
    pub fn input(&self, manifest: &Manifest, id: BufferId) -> Option<Content> {
        let buffer = &manifest.buffers[id];
        let rows = self.rows_of(buffer);
        let measured = if let Layout::LengthOf(measured) = buffer.layout { Some(measured) } else { None };
        let (mut bytes, mut lengths) = (Vec::new(), Vec::new());
        if let Some(measured) = measured {
            let length = |row| self.sample.given(measured).map_or(0, |column| column.row(row).len() as u32);
            bytes.extend(rows.flat_map(|row| length(row).to_le_bytes()));
        } else if buffer.measured {
            let column = self.sample.given(id)?;
            for row in rows.map(|row| column.row(row)) {
                let length = row.len().next_multiple_of(buffer.swap.width());
                bytes.extend(row.iter().chain(std::iter::repeat_n(&JUNK, length - row.len())));
                lengths.push(length as u32);
            }
        } else if buffer.is_shared() {
            // A header need not fill its buffer, and the buffer need not have room for the nonce.
            bytes = buffer.starting_with(self.sample.given(id)?.row(0));
        } else {
            bytes = self.sample.given(id)?.rows(rows).to_vec();
        }
        buffer.swap.apply(&mut bytes);
        let bytes = ByteBuf::from(bytes);
        Some(if buffer.measured { Content::Rows { slot: buffer.bytes, lengths, bytes } } else { Content::Tiles(bytes) })
    }

    /// What an output is set to beforehand: the byte that its expected values have least, so that none is right by
    /// being left alone.
    pub fn pattern(&self, manifest: &Manifest, id: BufferId) -> u8 {
        let mut counts = [0u32; 256];
        for expect in self.sample.expected(id) {
            let expected = expect.column.rows(self.rows_of(&manifest.buffers[id]));
            expected.iter().take(1 << 14).for_each(|&byte| counts[byte as usize] += 1);
        }
        (0xa5..0xff).chain(1..0xa5).min_by_key(|&byte: &u8| counts[byte as usize]).unwrap()
    }

    /// For each expected value: the stage after which to read, the buffer, and the size after which it repeats.
    pub fn reads(&self, manifest: &Manifest) -> Vec<(usize, BufferId, usize)> {
        let rows = if self.sample.first_nonce.is_some() { self.lanes } else { self.rows.len() };
        self.sample.expects.iter().map(|e| (e.stage, e.buffer, rows * manifest.buffers[e.buffer].bytes)).collect()
    }

    /// Adds to `findings` what the launch gave. `group` is the number of items in a work-group.
    pub fn judge(&self, manifest: &Manifest, mut outcome: Outcome, group: usize, findings: &mut Findings) {
        findings.add_changes(manifest, &outcome.changes);
        let per_item = self.sample.expects.iter().any(|expect| !manifest.buffers[expect.buffer].is_shared());
        let lanes = if per_item { self.lanes } else { 1 };
        findings.checked += (0..lanes).filter(|&lane| !per_item || self.row(lane).is_some()).count() as u64;

        // For each lane, the first expected value that it misses.
        let mut first_wrong: Vec<Option<usize>> = vec![None; lanes];
        for (index, (expect, output)) in self.sample.expects.iter().zip(&mut outcome.outputs).enumerate() {
            let buffer = &manifest.buffers[expect.buffer];
            std::iter::once(&mut output.first)
                .chain(output.rest.iter_mut().flatten())
                .for_each(|tile| buffer.swap.apply(tile));
            let all_right =
                output.rest.iter().all(Option::is_none) && *output.first == expect.column.rows(self.rows_of(buffer));
            if all_right && self.sample.first_nonce.is_none() {
                continue;
            }
            for (lane, wrong) in first_wrong.iter_mut().enumerate().take(if buffer.is_shared() { 1 } else { lanes }) {
                if self.values(buffer, expect, output, lane).is_some_and(|(expected, actual)| expected != actual) {
                    wrong.get_or_insert(index);
                    findings.wrong_stages.insert(expect.stage);
                }
            }
        }
        if first_wrong.iter().any(Option::is_some) {
            self.study(manifest, &outcome.outputs, &first_wrong, group, findings);
        }
        findings.remember((&outcome.outputs, &outcome.changes));
    }

    /// A lane's expected and actual values.
    fn values<'a>(
        &self,
        buffer: &Buffer,
        expect: &'a Expect,
        output: &'a Output,
        lane: usize,
    ) -> Option<(&'a [u8], &'a [u8])> {
        let row = if buffer.is_shared() { 0 } else { self.row(lane)? };
        let (tile, at) = (lane * buffer.bytes / output.first.len(), lane * buffer.bytes % output.first.len());
        let tile = tile.checked_sub(1).and_then(|tile| output.rest[tile].as_ref()).unwrap_or(&output.first);
        let expected = expect.column.row(row);
        Some((expected, &tile[at..at + expected.len()]))
    }

    /// Reads the pattern in the wrong lanes.
    fn study(
        &self,
        manifest: &Manifest,
        outputs: &[Output],
        first_wrong: &[Option<usize>],
        group: usize,
        findings: &mut Findings,
    ) {
        let measured = self.sample.inputs.iter().find(|(id, _)| manifest.buffers[*id].measured);
        let length = |row| measured.map_or(0, |(_, column)| column.row(row).len());
        let mut patterns = HashMap::new();
        let mut shortest = None;
        for (lane, wrong) in first_wrong.iter().enumerate() {
            let row = self.row(lane).unwrap_or(0);
            if wrong.is_some() || self.row(lane).is_some() {
                findings.lengths.add(length(row), wrong.is_some());
                findings.places.add(lane % group, wrong.is_some());
            }
            let Some(index) = *wrong else { continue };
            let expect = &self.sample.expects[index];
            let (expected, actual) =
                self.values(&manifest.buffers[expect.buffer], expect, &outputs[index], lane).unwrap();
            let pattern = *patterns.entry(expect.buffer).or_insert_with(|| self.pattern(manifest, expect.buffer));
            let before = self.before(manifest, index, row, pattern);
            let differing = || (0..actual.len()).filter(|&at| actual[at] != expected[at]);
            // A few bytes may have their old values by chance.
            let untouched = differing().all(|at| actual[at] == before[at])
                && (differing().count() >= 4 || before.starts_with(actual));
            findings.errors += 1;
            findings.unwritten += u64::from(untouched);
            findings.single_bits +=
                u64::from(differing().map(|at| (actual[at] ^ expected[at]).count_ones()).sum::<u32>() == 1);
            findings
                .reorders
                .get_or_insert_with(|| Reorder::ALL.into())
                .retain(|order| order.explains(expected, actual));
            let candidate = (index, length(row), lane, row, expected, actual);
            shortest = Some(shortest.map_or(candidate, |best| candidate.min(best)));
        }
        if let Some((index, _, _, row, expected, actual)) = shortest.filter(|_| findings.mismatch.is_none()) {
            findings.mismatch = Some(self.mismatch(manifest, &self.sample.expects[index], row, expected, actual));
        }
    }

    /// What a row's slot held before the stage that was to give it its expected value.
    fn before(&self, manifest: &Manifest, index: usize, row: usize, pattern: u8) -> Vec<u8> {
        let Expect { buffer: id, stage, .. } = self.sample.expects[index];
        let buffer = &manifest.buffers[id];
        let earlier = self.sample.expected(id).rfind(|earlier| earlier.stage < stage);
        let given =
            earlier.map(|earlier| earlier.column.row(row).to_vec()).or_else(|| self.sample.input(manifest, id, row));
        let (mut before, filler) = match (given, &buffer.layout) {
            (Some(given), _) => (given, JUNK),
            (None, Layout::Constant(_) | Layout::Zeroed) => (buffer.starting_with(&[]), 0),
            (None, _) => (Vec::new(), pattern),
        };
        before.resize(buffer.bytes, filler);
        before
    }

    fn mismatch(&self, manifest: &Manifest, expect: &Expect, row: usize, expected: &[u8], actual: &[u8]) -> Mismatch {
        let difference = expected.iter().zip(actual).position(|(a, b)| a != b).unwrap_or(0);
        let offset = if expected.len() > 256 { difference / 32 * 32 } else { 0 };
        let shown = |value: &[u8]| Text::new(hex::encode(&value[offset..value.len().min(offset + 256)]));
        let input = |(id, _): &(BufferId, _)| {
            let value = self.sample.input(manifest, *id, row).unwrap_or_default();
            let more = if value.len() > SHOWN { "…" } else { "" };
            let hex = hex::encode(&value[..value.len().min(SHOWN)]);
            format!("{hex}{more} (`{}`, {} bytes)", manifest.buffers[*id].name, value.len())
        };
        Mismatch {
            item: Text::new(self.sample.name(row)),
            stage: Text::new(&manifest.stages[expect.stage].name),
            buffer: Text::new(&manifest.buffers[expect.buffer].name),
            input: Text::new(self.sample.inputs.iter().map(input).collect::<Vec<_>>().join(", ").trim()),
            offset: offset as u64,
            expected: shown(expected),
            actual: shown(actual),
        }
    }
}
