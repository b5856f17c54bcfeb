//! The `[nonce]` and `[search]` tables.

use anyhow::{Context, Result, ensure};

use super::buffers::Buffers;
use super::document::Document;
use super::{Arg, BufferId, Layout, Mode, NonceFrom, Stage, Swap, Value, schema, vectors};
use crate::reference::Reference;

pub const HEADER_BYTES: usize = 80;
pub const NONCE_AT: usize = 76;
/// The short search is computed on the host and held in memory.
const MAX_SHORT_SEARCH: u64 = 1 << 24;

pub struct Nonce {
    pub header: BufferId,
    pub from: NonceFrom,
    pub big_endian: bool,
}

pub struct Search {
    pub reference: Option<&'static Reference>,
    pub count: u64,
    pub hits: Hits,
    /// Where in a shared buffer the target goes, if not into an argument.
    pub target: Option<(BufferId, usize, Swap)>,
}

pub struct Hits {
    pub buffer: BufferId,
    pub count_at: usize,
    pub first_at: usize,
    pub stride: usize,
    pub capacity: usize,
    pub big_endian: bool,
    pub atomic: bool,
}

/// A range of nonces, and those among them that meet the target.
#[derive(Clone)]
pub struct Scan {
    pub name: String,
    pub header: [u8; HEADER_BYTES],
    pub target: u64,
    pub first: u32,
    pub count: u64,
    /// In ascending order.
    pub nonces: Vec<u32>,
}

pub fn nonce(document: &Document, nonce: &schema::Nonce, buffers: &Buffers, stages: &[Stage]) -> Result<Nonce> {
    document.at(&[&"nonce"], || {
        let (header, buffer) = buffers.shared(&nonce.header)?;
        ensure!(buffer.bytes >= NONCE_AT, "the header buffer `{}` needs {NONCE_AT} bytes or more", buffer.name);
        let told = nonce.from == NonceFrom::GlobalId || takes(stages.iter(), Value::First);
        ensure!(told, "with `from = \"argument\"` a stage must take {{ value = \"first\" }}");
        let moves = nonce.from == NonceFrom::Argument || stages.iter().any(|stage| !stage.has_fixed_size());
        ensure!(moves, "a stage with `global_size` gets no offset, so no stage would learn the nonces");
        Ok(Nonce { header, from: nonce.from, big_endian: nonce.big_endian })
    })
}

pub fn search(
    document: &Document,
    search: &schema::Search,
    nonce: Option<&Nonce>,
    buffers: &Buffers,
    stages: &[Stage],
) -> Result<Search> {
    let scanning = || stages.iter().filter(|stage| stage.runs_in(Mode::Search));
    let hits = document.at(&[&"search", &"hits"], || hits(&search.hits, buffers))?;
    let target = document.at(&[&"search", &"target"], || {
        let Some(target) = &search.target else {
            ensure!(
                takes(scanning(), Value::Target),
                "a search needs `target`, or a stage that takes {{ value = \"target\" }}"
            );
            return Ok(None);
        };
        let (id, buffer) = buffers.shared(&target.buffer)?;
        ensure!(target.at.saturating_add(8) <= buffer.bytes as u64, "the target does not fit in `{}`", buffer.name);
        Ok(Some((id, target.at as usize, Swap::new(target.swap.as_ref(), 8)?)))
    })?;
    let reference = document.at(&[&"search", &"reference"], || {
        let Some(reference) = search.reference.as_deref().map(vectors::reference).transpose()? else { return Ok(None) };
        ensure!(
            reference.input_bytes.is_none_or(|bytes| bytes == HEADER_BYTES),
            "`{}` takes no header",
            reference.name
        );
        Ok(Some(reference))
    })?;
    document.at(&[&"search"], || {
        let nonce = nonce.context("a search needs a [nonce] table")?;
        ensure!(!nonce.big_endian, "a search's nonces are little-endian, so [nonce] cannot have `big_endian`");
        let written = scanning().any(|stage| stage.buffers().any(|id| id == hits.buffer));
        ensure!(written, "no stage of the search takes the hit list `{}`", search.hits.buffer);
        let count = search.count.unwrap_or(1024);
        ensure!((1..=MAX_SHORT_SEARCH).contains(&count), "`count` must be from 1 to the limit of {MAX_SHORT_SEARCH}");
        Ok(Search { reference, count, hits, target })
    })
}

fn takes<'a>(mut stages: impl Iterator<Item = &'a Stage>, value: Value) -> bool {
    stages.any(|stage| stage.args.contains(&Arg::Value(value)))
}

fn hits(hits: &schema::Hits, buffers: &Buffers) -> Result<Hits> {
    let (id, buffer) = buffers.find(&hits.buffer)?;
    ensure!(matches!(buffer.layout, Layout::Zeroed), "the hit list `{}` must be a `bytes` buffer", buffer.name);
    let (bytes, first_at, stride) = (buffer.bytes as u64, hits.first_at.unwrap_or(4), hits.stride.unwrap_or(4));
    ensure!(stride >= 4, "`stride` must be 4 or more");
    ensure!(hits.count_at.saturating_add(4) <= bytes, "the counter does not fit in `{}`", buffer.name);
    ensure!(hits.count_at.abs_diff(first_at) >= 4, "the counter and the first nonce overlap; see `first_at`");
    let span = (if hits.count_at > first_at { hits.count_at } else { bytes }).saturating_sub(first_at);
    // The last entry needs room for its nonce alone, which may not be the entry's first word.
    let room = span.checked_sub(4).map_or(0, |rest| rest / stride + 1);
    let capacity = hits.capacity.unwrap_or(span / stride);
    ensure!((1..=room).contains(&capacity), "`capacity` is {capacity}, and `{}` has room for {room} hits", buffer.name);
    Ok(Hits {
        buffer: id,
        count_at: hits.count_at as usize,
        first_at: first_at as usize,
        stride: stride as usize,
        capacity: capacity as usize,
        big_endian: hits.big_endian,
        atomic: hits.atomic.unwrap_or(true),
    })
}
