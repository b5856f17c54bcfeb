//! Items with their inputs and expected values, in plain byte order.

use std::collections::HashMap;
use std::ops::Range;

use indexmap::IndexMap;
use rayon::prelude::*;

use crate::manifest::{BufferId, HEADER_BYTES, Manifest, Mode, NONCE_AT, Sweep, Vector};
use crate::reference::Trace;

/// One value for each row.
#[derive(Default)]
pub struct Column {
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Column {
    pub fn rows(&self, rows: Range<usize>) -> &[u8] {
        let start = |row: usize| row.checked_sub(1).map_or(0, |before| self.ends[before]);
        &self.bytes[start(rows.start)..start(rows.end)]
    }

    pub fn row(&self, row: usize) -> &[u8] {
        self.rows(row..row + 1)
    }
}

impl<T: AsRef<[u8]>> FromIterator<T> for Column {
    fn from_iter<I: IntoIterator<Item = T>>(rows: I) -> Self {
        let mut column = Self::default();
        for row in rows {
            column.bytes.extend_from_slice(row.as_ref());
            column.ends.push(column.bytes.len());
        }
        column
    }
}

pub struct Expect {
    /// The stage after which it holds.
    pub stage: usize,
    pub buffer: BufferId,
    /// A value may be shorter than its slot, of which it is the start.
    pub column: Column,
}

/// Items that set and expect the same buffers. A column of a shared buffer has one row.
pub struct Sample {
    pub rows: usize,
    /// In the order of their buffers.
    pub inputs: Vec<(BufferId, Column)>,
    /// In the order of their stages.
    pub expects: Vec<Expect>,
    /// If the items are the nonces from this one on, rather than rows that can be repeated.
    pub first_nonce: Option<u32>,
    names: Names,
    /// For each buffer, its places in `expects`.
    places: HashMap<BufferId, Vec<usize>>,
}

enum Names {
    Listed(Vec<String>),
    Sweep { first: u64, round: u32 },
}

impl Sample {
    fn new(
        manifest: &Manifest,
        rows: usize,
        inputs: Vec<(BufferId, Column)>,
        expects: Vec<Expect>,
        names: Names,
    ) -> Self {
        let mut places: HashMap<_, Vec<_>> = HashMap::new();
        expects.iter().enumerate().for_each(|(place, expect)| places.entry(expect.buffer).or_default().push(place));
        Self { rows, first_nonce: first_nonce(manifest, &inputs), inputs, expects, names, places }
    }

    /// Packs the vectors into as few samples as can be.
    pub fn of_vectors(manifest: &Manifest) -> Vec<Self> {
        let stepwise = manifest.sweep.as_ref().filter(|_| manifest.stages.iter().any(|stage| !stage.checks.is_empty()));
        let tracer = |vector: &Vector| stepwise.filter(|sweep| can_trace(sweep, vector));
        let mut groups: IndexMap<_, Vec<&Vector>> = IndexMap::new();
        for (index, vector) in manifest.vectors.iter().enumerate() {
            let buffers = |values: &[(BufferId, Vec<u8>)]| values.iter().map(|(id, _)| *id).collect::<Vec<_>>();
            let (input, expect) = (buffers(&vector.input), buffers(&vector.expect));
            let alone = input.iter().chain(&expect).any(|&id| manifest.buffers[id].is_shared());
            groups.entry((input, expect, alone.then_some(index), tracer(vector).is_some())).or_default().push(vector);
        }
        groups.into_values().map(|vectors| Self::of_like_vectors(manifest, &vectors, tracer(vectors[0]))).collect()
    }

    fn of_like_vectors(manifest: &Manifest, vectors: &[&Vector], tracer: Option<&Sweep>) -> Self {
        let model = vectors[0];
        let mut expects = tracer.map_or(Vec::new(), |sweep| {
            steps(
                manifest,
                &vectors.par_iter().map(|vector| sweep.reference.trace(&vector.input[0].1)).collect::<Vec<_>>(),
            )
        });
        for (index, &(buffer, _)) in model.expect.iter().enumerate() {
            let column = vectors.iter().map(|vector| &vector.expect[index].1).collect();
            expects.push(Expect { stage: last_stage(manifest), buffer, column });
        }
        let input =
            |(index, (id, _)): (usize, &(_, _))| (*id, vectors.iter().map(|vector| &vector.input[index].1).collect());
        let inputs: Vec<_> = model.input.iter().enumerate().map(input).collect();
        let names = Names::Listed(vectors.iter().map(|vector| vector.name.clone()).collect());
        Self::new(manifest, vectors.len(), inputs, expects, names)
    }

    /// The sweep's items from number `first` on.
    pub fn of_messages(manifest: &Manifest, sweep: &Sweep, messages: &[Vec<u8>], first: u64, round: u32) -> Self {
        let traces: Vec<_> = messages.par_iter().map(|message| sweep.reference.trace(message)).collect();
        let mut expects = steps(manifest, &traces);
        if let Some((buffer, bytes)) = sweep.output {
            let column = traces.iter().map(|trace| &trace[trace.len() - 1][..bytes]).collect();
            expects.push(Expect { stage: last_stage(manifest), buffer, column });
        }
        let rows = if manifest.buffers[sweep.input].is_shared() { 1 } else { messages.len() };
        let inputs = vec![(sweep.input, messages[..rows].iter().collect())];
        let names = Names::Sweep { first, round };
        Self::new(manifest, messages.len(), inputs, expects, names)
    }

    pub fn name(&self, row: usize) -> String {
        match &self.names {
            Names::Listed(names) => names[row].clone(),
            Names::Sweep { first, round: 0 } => format!("sweep item {}", first + row as u64),
            Names::Sweep { first, round } => format!("sweep item {} of round {}", first + row as u64, round + 1),
        }
    }

    pub fn given(&self, buffer: BufferId) -> Option<&Column> {
        Some(&self.inputs[self.inputs.binary_search_by_key(&buffer, |(id, _)| *id).ok()?].1)
    }

    /// In the order of their stages.
    pub fn expected(&self, buffer: BufferId) -> impl DoubleEndedIterator<Item = &Expect> {
        self.places.get(&buffer).into_iter().flatten().map(|&place| &self.expects[place])
    }

    /// What a row gives to a buffer.
    pub fn input(&self, manifest: &Manifest, buffer: BufferId, row: usize) -> Option<Vec<u8>> {
        let value = self.given(buffer)?.row(if manifest.buffers[buffer].is_shared() { 0 } else { row });
        Some(match (&manifest.nonce, self.first_nonce) {
            (Some(nonce), Some(first)) if nonce.header == buffer && row > 0 => {
                with_nonce(value, first + row as u32, nonce.big_endian)
            }
            _ => value.to_vec(),
        })
    }

    pub fn bytes(&self) -> usize {
        let columns = self.inputs.iter().map(|(_, column)| column).chain(self.expects.iter().map(|e| &e.column));
        columns.map(|column| column.bytes.len() + size_of_val(&column.ends[..])).sum()
    }
}

pub fn with_nonce(header: &[u8], nonce: u32, big_endian: bool) -> Vec<u8> {
    [&header[..NONCE_AT], &if big_endian { nonce.to_be_bytes() } else { nonce.to_le_bytes() }].concat()
}

fn first_nonce(manifest: &Manifest, inputs: &[(BufferId, Column)]) -> Option<u32> {
    let nonce = manifest.nonce.as_ref()?;
    let (_, header) = inputs.iter().find(|(id, _)| *id == nonce.header)?;
    let bytes = header.row(0).get(NONCE_AT..HEADER_BYTES).map_or([0; 4], |bytes| bytes.try_into().unwrap());
    Some(if nonce.big_endian { u32::from_be_bytes(bytes) } else { u32::from_le_bytes(bytes) })
}

fn last_stage(manifest: &Manifest) -> usize {
    manifest.stages.iter().rposition(|stage| stage.runs_in(Mode::Items)).expect("a stage takes the output")
}

/// Whether the sweep's reference can say what the stages must make of this vector.
fn can_trace(sweep: &Sweep, vector: &Vector) -> bool {
    let [(buffer, message)] = &vector.input[..] else { return false };
    *buffer == sweep.input && sweep.reference.input_bytes.is_none_or(|bytes| bytes == message.len())
}

fn steps(manifest: &Manifest, traces: &[Trace]) -> Vec<Expect> {
    let checks =
        manifest.stages_for(Mode::Items).flat_map(|(index, stage)| stage.checks.iter().map(move |c| (index, c)));
    let expect = |(stage, &(buffer, step)): (usize, &(BufferId, usize))| {
        let column = traces.iter().map(|trace| &trace[step][..manifest.buffers[buffer].bytes]).collect();
        Expect { stage, buffer, column }
    };
    checks.map(expect).collect()
}
