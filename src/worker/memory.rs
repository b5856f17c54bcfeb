//! A test's buffers on the device: filling them, reading them, and finding what changed.

use std::ptr::{null, null_mut};

use ocl::ffi::{CL_MEM_READ_WRITE, CL_TRUE, cl_command_queue, cl_context, cl_mem};
use serde_bytes::ByteBuf;

use super::api::{Result, create, status};
use super::channel::optional;
use super::protocol::{Buffer, Change, Content, JUNK, Output};

/// The size from which a tile is repeated by copies on the device, and in which a large buffer is read back.
const PIECE: usize = 1 << 20;

pub struct Memory {
    context: cl_context,
    queue: cl_command_queue,
    slots: Vec<Slot>,
    /// Where reads land.
    inbox: Vec<u8>,
}

struct Slot {
    handle: cl_mem,
    capacity: usize,
    /// What was written, over and over.
    tile: Vec<u8>,
}

impl Memory {
    pub fn new(context: cl_context, queue: cl_command_queue) -> Self {
        Self { context, queue, slots: Vec::new(), inbox: Vec::new() }
    }

    pub fn handle(&self, buffer: usize) -> &cl_mem {
        &self.slots[buffer].handle
    }

    pub fn prepare(&mut self, buffers: &[Buffer]) -> Result<()> {
        self.slots.resize_with(buffers.len(), || Slot { handle: null_mut(), capacity: 0, tile: Vec::new() });
        for (id, buffer) in buffers.iter().enumerate().filter(|(_, buffer)| buffer.bytes > 0) {
            let (slot, needed) = (&mut self.slots[id], buffer.bytes + buffer.guard);
            // Without a guard, the driver's own bounds must be the buffer's.
            if slot.capacity < needed || slot.capacity > needed && buffer.guard == 0 {
                slot.release();
                // SAFETY: there is no host pointer.
                slot.handle = unsafe { create!(clCreateBuffer(self.context, CL_MEM_READ_WRITE, needed, null_mut())) }?;
                slot.capacity = needed;
            }
            lay_tile(&mut slot.tile, buffer);
            let (handle, tile) = (slot.handle, &self.slots[id].tile);
            self.write(handle, 0, tile)?;
            let mut done = tile.len();
            while (1..buffer.bytes).contains(&done) {
                let more = done.min(buffer.bytes - done);
                // SAFETY: both ranges are inside the buffer, and they do not overlap.
                unsafe {
                    status!(clEnqueueCopyBuffer(self.queue, handle, handle, 0, done, more, 0, null(), null_mut()))
                }?;
                done += more;
            }
            self.write(handle, buffer.bytes, &guard(buffer.guard))?;
        }
        Ok(())
    }

    fn write(&self, handle: cl_mem, at: usize, bytes: &[u8]) -> Result<()> {
        if bytes.is_empty() {
            return Ok(());
        }
        let (size, from) = (bytes.len(), bytes.as_ptr().cast());
        // SAFETY: the call blocks, and reads only `bytes`.
        unsafe { status!(clEnqueueWriteBuffer(self.queue, handle, CL_TRUE, at, size, from, 0, null(), null_mut())) }
    }

    fn read(&mut self, buffer: usize, at: usize, size: usize) -> Result<()> {
        // A read that does nothing must not leave the last one's bytes.
        self.inbox.clear();
        self.inbox.resize(size, !JUNK);
        let (handle, to) = (self.slots[buffer].handle, self.inbox.as_mut_ptr().cast());
        // SAFETY: the call blocks, and writes only the inbox.
        unsafe { status!(clEnqueueReadBuffer(self.queue, handle, CL_TRUE, at, size, to, 0, null(), null_mut())) }
    }

    pub fn output(&mut self, buffer: usize, bytes: usize, tile: usize) -> Result<Output> {
        self.read(buffer, 0, bytes)?;
        let (first, rest) = self.inbox.split_at(tile.min(bytes));
        let rest = rest.chunks(tile).map(|other| (!first.starts_with(other)).then(|| ByteBuf::from(other)));
        Ok(Output { first: ByteBuf::from(first), rest: rest.collect() })
    }

    pub fn changes(&mut self, buffers: &[Buffer]) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for (id, buffer) in buffers.iter().enumerate().filter(|(_, buffer)| buffer.bytes > 0) {
            let mut note = |in_guard, (first, last)| changes.push(Change { buffer: id, in_guard, first, last });
            if buffer.guard > 0 {
                self.read(id, buffer.bytes, buffer.guard)?;
                difference(&self.inbox, &guard(buffer.guard)).into_iter().for_each(|span| note(true, span));
            }
            let tile = self.slots[id].tile.len();
            let mut span: Option<(usize, usize)> = None;
            for at in (0..buffer.bytes).step_by(tile.max(1)).take_while(|_| buffer.watch) {
                self.read(id, at, tile.min(buffer.bytes - at))?;
                if let Some((first, last)) = difference(&self.inbox, &self.slots[id].tile) {
                    span = Some((span.map_or(at + first, |span| span.0), at + last));
                }
            }
            span.into_iter().for_each(|span| note(false, span));
        }
        Ok(changes)
    }

    pub fn release(&mut self) {
        self.slots.drain(..).for_each(|mut slot| slot.release());
    }
}

impl Slot {
    fn release(&mut self) {
        let handle = std::mem::replace(&mut self.handle, null_mut());
        if std::mem::take(&mut self.capacity) > 0 {
            // SAFETY: the handle was live, and is forgotten.
            optional(unsafe { status!(clReleaseMemObject(handle)) });
        }
    }
}

/// Lays out the start of a buffer, up to a point from which it repeats.
fn lay_tile(tile: &mut Vec<u8>, buffer: &Buffer) {
    // Oclgrind, whose buffers have no guard, takes only the range of the last write for initialised.
    let whole = buffer.guard == 0;
    tile.clear();
    match &buffer.content {
        Content::Keep if whole => tile.push(JUNK),
        Content::Keep => return,
        Content::Fill(byte) => tile.push(*byte),
        Content::Tiles(bytes) => tile.extend_from_slice(bytes),
        Content::Rows { slot, lengths, bytes } => {
            let mut rest = &bytes[..];
            for &length in lengths {
                tile.extend_from_slice(rest.split_off(..length as usize).expect("the rows are all there"));
                tile.resize(tile.len() + slot - length as usize, JUNK);
            }
        }
    }
    while (1..if whole { buffer.bytes } else { PIECE.min(buffer.bytes) }).contains(&tile.len()) {
        tile.extend_from_within(..);
    }
    tile.truncate(buffer.bytes);
}

/// Bytes that are never zero and differ from their neighbours, so that no plain store leaves them as they were.
fn guard(size: usize) -> Vec<u8> {
    (0..size).map(|index| ((index * 37 + 90) % 251 + 1) as u8).collect()
}

/// The first and last places at which `actual` is not the start of `written`.
fn difference(actual: &[u8], written: &[u8]) -> Option<(usize, usize)> {
    if written.starts_with(actual) {
        return None;
    }
    let differs = |&index: &usize| actual[index] != written[index];
    (0..actual.len()).find(differs).zip((0..actual.len()).rfind(differs))
}
