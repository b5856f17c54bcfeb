//! Puts one pass through the stages into the terms that a worker takes.

use std::collections::HashSet;

use super::fit::Fit;
use crate::check::{Batch, Window};
use crate::manifest::{self, BufferId, Layout, Manifest, NonceFrom, Value};
use crate::worker::protocol::{Arg, Buffer, Content, Launch, Step};

pub const GUARD: usize = 4096;
/// For outputs that nothing compares.
const PATTERN: u8 = 0xa5;
/// A `scratch` slot larger than this is a work area, which would take longer to reset than to use.
const MOST_RESET: usize = 4096;

pub enum Pass<'a> {
    Batch(&'a Batch),
    /// With the target to give the kernel.
    Window(&'a Window, u64),
}

impl Pass<'_> {
    pub fn lanes(&self) -> usize {
        match self {
            Self::Batch(batch) => batch.lanes,
            Self::Window(window, _) => window.lanes,
        }
    }

    pub fn launch(&self, manifest: &Manifest, fit: &Fit, guarded: bool, profile: bool) -> Launch {
        let lanes = self.lanes();
        let (first, target, reads) = match *self {
            Self::Batch(batch) => (batch.first_nonce(), 0, batch.reads(manifest)),
            Self::Window(window, target) => {
                let hits = manifest.search.as_ref().expect("a scan has a search").hits.buffer;
                let last = fit.stages.last().expect("a stage takes the hit list").index;
                (Some(window.launched().start as u32), target, vec![(last, hits, manifest.buffers[hits].bytes)])
            }
        };
        let compared: HashSet<_> = reads.iter().map(|&(_, id, _)| id).collect();
        let buffers = manifest.buffers.iter().zip(&fit.ceilings).enumerate().map(|(id, (buffer, ceiling))| {
            let Some(ceiling) = ceiling else {
                return Buffer { bytes: 0, guard: 0, content: Content::Keep, watch: false };
            };
            let bytes = if buffer.is_shared() { buffer.bytes } else { buffer.bytes * lanes };
            let compared = compared.contains(&id);
            let (content, given) = self.content(manifest, id, compared);
            let guard = if guarded { GUARD.min(ceiling - bytes) } else { 0 };
            Buffer { bytes, guard, content, watch: given && !compared && !buffer.scratch }
        });
        let by_offset = manifest.nonce.as_ref().is_some_and(|nonce| nonce.from == NonceFrom::GlobalId);
        let steps = fit.stages.iter().map(|fitted| {
            let args = manifest.stages[fitted.index].args.iter().map(|arg| match arg {
                manifest::Arg::Buffer(id) => Arg::Buffer(*id),
                manifest::Arg::Bytes(bytes) => Arg::Bytes(bytes.clone()),
                manifest::Arg::Local(bytes) => Arg::Local(*bytes as usize),
                manifest::Arg::Value(Value::Items) => Arg::Bytes((lanes as u32).to_le_bytes().into()),
                manifest::Arg::Value(Value::First) => Arg::Bytes(first.unwrap_or(0).to_le_bytes().into()),
                manifest::Arg::Value(Value::Target) => Arg::Bytes(target.to_le_bytes().into()),
            });
            let offset = first.filter(|_| by_offset && fitted.shape.global.is_none()).map(|first| {
                let mut offset = vec![0; fitted.local.len()];
                offset[fitted.shape.item_axis] = first as usize * fitted.shape.work_items_per_item();
                offset
            });
            let reads = reads[reads.partition_point(|&(stage, ..)| stage < fitted.index)..].iter();
            let reads = reads.take_while(|&&(stage, ..)| stage == fitted.index).map(|&(_, id, tile)| (id, tile));
            let (global, local) = (fitted.global(lanes), fitted.local.clone());
            Step { kernel: fitted.kernel.id, args: args.collect(), offset, global, local, reads: reads.collect() }
        });
        Launch { buffers: buffers.collect(), steps: steps.collect(), profile }
    }

    /// What a buffer holds before the pass, and whether that is a value that the kernel is given.
    fn content(&self, manifest: &Manifest, id: BufferId, compared: bool) -> (Content, bool) {
        let buffer = &manifest.buffers[id];
        let input = match *self {
            Self::Batch(batch) => batch.input(manifest, id),
            Self::Window(window, target) => window.input(manifest, id, target),
        };
        match (input, &buffer.layout, self) {
            (Some(input), ..) => (input, true),
            (None, Layout::Constant(contents), _) => {
                let mut contents = contents.clone();
                buffer.swap.apply(&mut contents);
                (Content::Tiles(contents.into()), true)
            }
            (None, Layout::Zeroed | Layout::LengthOf(_), _) => (Content::Fill(0), false),
            (None, Layout::PerItem, Self::Batch(batch)) if compared => {
                (Content::Fill(batch.pattern(manifest, id)), false)
            }
            // In a search, what another launch left gives false nonces.
            (None, Layout::PerItem, Self::Window(..)) if buffer.scratch => (Content::Keep, false),
            (None, Layout::PerItem, _) if buffer.scratch && buffer.bytes > MOST_RESET => (Content::Keep, false),
            (None, Layout::PerItem, _) => (Content::Fill(PATTERN), false),
        }
    }
}
