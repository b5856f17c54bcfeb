//! What was wrong with a test's outputs, summed over its launches in bounded room.

use std::collections::BTreeSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};

use crate::manifest::Manifest;
use crate::report::Mismatch;
use crate::worker::protocol::Change;

#[derive(Default)]
pub struct Findings {
    /// Items compared and nonces scanned.
    pub checked: u64,
    /// Items that were wrong, and nonces that were missed or false.
    pub errors: u64,
    /// Writes outside a buffer or into an input, in words, for the first launch that made any.
    pub damage: Vec<String>,
    /// The shortest wrong item of the first launch that had one.
    pub mismatch: Option<Mismatch>,
    pub wrong_stages: BTreeSet<usize>,
    /// Of the wrong items, how many still hold what they held before.
    pub unwritten: u64,
    /// Of the wrong items, how many differ in one bit.
    pub single_bits: u64,
    /// The orders that would put every wrong item right.
    pub reorders: Option<Vec<Reorder>>,
    /// Message lengths and places in the work-group, of launches with a wrong item.
    pub lengths: Split,
    pub places: Split,
    pub missed: Nonces,
    pub false_nonces: Nonces,
    /// A search's launch that reported nothing although hits were certain.
    pub silent: Option<String>,
    /// A search's launch whose counter was wrong.
    pub miscount: Option<String>,
    /// The first race or stray access that Oclgrind printed.
    pub printed: Option<String>,
    /// Of what came back from the last wrong launch.
    pub fingerprint: u64,
}

#[derive(Default)]
pub struct Split {
    pub right: BTreeSet<usize>,
    pub wrong: BTreeSet<usize>,
}

impl Split {
    pub fn add(&mut self, value: usize, wrong: bool) {
        if wrong {
            self.wrong.insert(value)
        } else {
            self.right.insert(value)
        };
    }

    /// Whether the value alone tells wrong items from right ones.
    pub fn decides(&self) -> bool {
        !self.right.is_empty() && !self.wrong.is_empty() && self.wrong.is_disjoint(&self.right)
    }
}

#[derive(Default)]
pub struct Nonces {
    pub count: u64,
    /// The first search that had any, and the first few there.
    scan: String,
    first: Vec<u32>,
}

impl Nonces {
    fn add(&mut self, scan: &str, nonce: u32) {
        if self.count == 0 {
            self.scan = scan.into();
        }
        if self.first.len() < 16 && self.scan == scan {
            self.first.push(nonce);
        }
        self.count += 1;
    }

    fn describe(&self, kind: &str) -> Option<String> {
        let list = self.first.iter().map(u32::to_string).collect::<Vec<_>>().join(", ");
        let more = self.count - self.first.len() as u64;
        let more = if more > 0 { format!(", and {more} more") } else { String::new() };
        (self.count > 0).then(|| format!("{kind} nonces in {}: {list}{more}", self.scan))
    }
}

/// A wrong order of the right bytes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Reorder {
    /// In each span of the second size, the units of the first are in reverse.
    Within(usize, usize),
    /// The whole value's units of this size are in reverse.
    Whole(usize),
}

impl Reorder {
    pub const ALL: [Self; 12] = {
        use Reorder::{Whole, Within};
        [
            Within(1, 4),
            Within(1, 8),
            Within(1, 2),
            Within(4, 8),
            Whole(1),
            Whole(4),
            Whole(8),
            Within(2, 4),
            Within(1, 16),
            Within(4, 16),
            Within(8, 16),
            Within(1, 32),
        ]
    };

    pub fn explains(self, expected: &[u8], actual: &[u8]) -> bool {
        let (unit, span) = match self {
            Self::Within(unit, span) => (unit, span),
            Self::Whole(unit) => (unit, expected.len()),
        };
        let reversed = |(expected, actual): (&[u8], &[u8])| expected.chunks(unit).eq(actual.rchunks(unit));
        expected.len().is_multiple_of(span) && expected.chunks(span).zip(actual.chunks(span)).all(reversed)
    }
}

impl Findings {
    pub fn is_wrong(&self) -> bool {
        self.errors > 0 || !self.damage.is_empty() || self.remarks().next().is_some()
    }

    /// Whether going on with a search could add nothing that a report has room for.
    pub fn is_beyond_listing(&self) -> bool {
        self.errors > 64 || self.mismatch.is_some() || !self.damage.is_empty() || self.remarks().next().is_some()
    }

    pub fn wrong_items(&self) -> u64 {
        self.errors - self.missed.count - self.false_nonces.count
    }

    fn remarks(&self) -> impl Iterator<Item = String> {
        [&self.silent, &self.miscount, &self.printed].into_iter().flatten().cloned()
    }

    pub(super) fn remember(&mut self, launch: impl Hash) {
        if self.is_wrong() {
            self.fingerprint = BuildHasherDefault::<DefaultHasher>::default().hash_one(launch);
        }
    }

    pub(super) fn add_nonces(&mut self, scan: &str, missed: &[u32], false_nonces: &[u32]) {
        missed.iter().for_each(|&nonce| self.missed.add(scan, nonce));
        false_nonces.iter().for_each(|&nonce| self.false_nonces.add(scan, nonce));
        self.errors += (missed.len() + false_nonces.len()) as u64;
    }

    pub fn add_changes(&mut self, manifest: &Manifest, changes: &[Change]) {
        let describe = |&Change { buffer, in_guard, first, last }: &Change| {
            let buffer = &manifest.buffers[buffer];
            let name = &buffer.name;
            match in_guard {
                true => {
                    format!("wrote out of bounds of `{name}`: from {} to {} bytes past its end", first + 1, last + 1)
                }
                false if buffer.is_shared() => format!("changed the input `{name}`, from byte {first} to byte {last}"),
                false => format!(
                    "changed the input `{name}`, first at byte {} of item {}",
                    first % buffer.bytes,
                    first / buffer.bytes
                ),
            }
        };
        if self.damage.is_empty() {
            self.damage = changes.iter().map(describe).collect();
        }
    }

    /// One line that says what is wrong.
    pub fn describe(&self, manifest: &Manifest) -> String {
        let items = self.mismatch.as_ref().map(|mismatch| {
            let stage = match manifest.stages.len() {
                1 => String::new(),
                _ => format!(" after stage `{}`", mismatch.stage),
            };
            format!("{} of {} items are wrong; first, {}{stage}", self.wrong_items(), self.checked, mismatch.item)
        });
        let damage = self.damage.iter().map(|damage| format!("the kernel {damage}"));
        let nonces = [self.missed.describe("missed"), self.false_nonces.describe("false")];
        damage.chain(items).chain(nonces.into_iter().flatten()).chain(self.remarks()).collect::<Vec<_>>().join("; ")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_reorder_explains_its_own_case_only() {
        let expected: Vec<u8> = (0..64).collect();
        let explained =
            |actual: Vec<u8>| Reorder::ALL.into_iter().filter(|r| r.explains(&expected, &actual)).collect::<Vec<_>>();
        assert_eq!(explained((0..64).map(|i| i ^ 3).collect()), [Reorder::Within(1, 4)]);
        assert_eq!(explained((0..64).map(|i| i ^ 4).collect()), [Reorder::Within(4, 8)]);
        assert_eq!(explained((0..64).rev().collect()), [Reorder::Whole(1)]);
        assert_eq!(explained((1..65).collect()), []);
    }
}
