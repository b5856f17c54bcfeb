//! The `[buffers]` table.

use anyhow::{Result, bail, ensure};
use indexmap::IndexMap;

use super::document::{Document, parse_hex, unknown};
use super::files::MIB;
use super::{BufferId, schema};

const MAX_BYTES: u64 = 1024 * MIB;

pub struct Buffer {
    pub name: String,
    pub layout: Layout,
    /// The size of a slot, or of a shared buffer.
    pub bytes: usize,
    pub scratch: bool,
    pub swap: Swap,
    /// Whether a `length_of` buffer names this one, so that an input may be shorter than the slot.
    pub measured: bool,
}

pub enum Layout {
    PerItem,
    LengthOf(BufferId),
    Constant(Vec<u8>),
    Zeroed,
}

impl Buffer {
    pub fn is_shared(&self) -> bool {
        matches!(self.layout, Layout::Constant(_) | Layout::Zeroed)
    }

    /// What a shared buffer holds when `start` is all that it is given.
    pub fn starting_with(&self, start: &[u8]) -> Vec<u8> {
        let mut bytes =
            if let Layout::Constant(contents) = &self.layout { contents.clone() } else { vec![0; self.bytes] };
        bytes.iter_mut().zip(start).for_each(|(byte, value)| *byte = *value);
        bytes
    }

    pub fn takes(&self, bytes: usize) -> bool {
        bytes == self.bytes || self.measured && bytes < self.bytes
    }
}

/// A reordering of bytes that undoes itself: byte `i` changes places with byte `i ^ self.0`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Swap(pub usize);

impl Swap {
    pub(super) fn new(widths: Option<&schema::List<u64>>, bytes: usize) -> Result<Self> {
        widths.map_or(&[][..], schema::List::as_slice).iter().try_fold(Self(0), |swap, &width| {
            ensure!([2, 4, 8, 16, 32].contains(&width), "`swap` takes 2, 4, 8, 16 or 32, not {width}");
            ensure!(bytes.is_multiple_of(width as usize), "{bytes} bytes are no whole number of {width}-byte words");
            Ok(Self(swap.0 ^ (width as usize - 1)))
        })
    }

    /// The size of the words within which bytes move.
    pub fn width(self) -> usize {
        (self.0 + 1).next_power_of_two()
    }

    pub fn apply(self, bytes: &mut [u8]) {
        if self.0 != 0 {
            (0..bytes.len()).filter(|i| i ^ self.0 < *i).for_each(|i| bytes.swap(i, i ^ self.0));
        }
    }
}

pub struct Buffers(IndexMap<String, Buffer>);

impl Buffers {
    pub fn resolve(document: &Document, written: &IndexMap<String, schema::Buffer>) -> Result<Self> {
        let (mut buffers, mut held) = (IndexMap::new(), 0);
        for (name, buffer) in written {
            let buffer = document.at(&[&"buffers", name], || {
                let buffer = resolve(document, name, buffer, written)?;
                held += if matches!(buffer.layout, Layout::Constant(_)) { buffer.bytes as u64 } else { 0 };
                ensure!(held <= MAX_BYTES, "the buffers' contents together pass the limit of 1 GiB");
                Ok(buffer)
            })?;
            buffers.insert(name.clone(), buffer);
        }
        for id in 0..buffers.len() {
            if let Layout::LengthOf(measured) = buffers[id].layout {
                buffers[measured].measured = true;
            }
        }
        Ok(Self(buffers))
    }

    pub fn find(&self, name: &str) -> Result<(BufferId, &Buffer)> {
        let found = self.0.get_full(name).map(|(id, _, buffer)| (id, buffer));
        found.ok_or_else(|| unknown("buffer", name, self.0.keys().map(String::as_str)))
    }

    pub fn shared(&self, name: &str) -> Result<(BufferId, &Buffer)> {
        let (id, buffer) = self.find(name)?;
        ensure!(buffer.is_shared(), "`{name}` must be a buffer that all items share");
        Ok((id, buffer))
    }

    pub fn per_item(&self, name: &str) -> Result<(BufferId, &Buffer)> {
        let (id, buffer) = self.find(name)?;
        ensure!(matches!(buffer.layout, Layout::PerItem), "`{name}` must be a buffer with `item_bytes`");
        Ok((id, buffer))
    }

    pub fn into_vec(self) -> Vec<Buffer> {
        self.0.into_values().collect()
    }
}

impl std::ops::Deref for Buffers {
    type Target = IndexMap<String, Buffer>;

    fn deref(&self) -> &Self::Target {
        &self.0
    }
}

fn resolve(
    document: &Document,
    name: &str,
    buffer: &schema::Buffer,
    all: &IndexMap<String, schema::Buffer>,
) -> Result<Buffer> {
    let constant = |contents: Vec<u8>| (contents.len() as u64, Layout::Constant(contents));
    let (bytes, layout) = match (buffer.item_bytes, &buffer.length_of, &buffer.hex, &buffer.file, buffer.bytes) {
        (Some(bytes), None, None, None, None) => (bytes, Layout::PerItem),
        (None, Some(other), None, None, None) => match all.get_full(other) {
            Some((id, _, measured)) if measured.item_bytes.is_some() => (4, Layout::LengthOf(id)),
            Some(_) => bail!("`length_of` needs a buffer with `item_bytes`, and `{other}` has none"),
            None => return Err(unknown("buffer", other, all.keys().map(String::as_str))),
        },
        (None, None, Some(hex), None, None) => constant(parse_hex(hex)?),
        (None, None, None, Some(file), None) => {
            constant(document.files.bytes(&document.file(file)?, 256 * MIB)?.into())
        }
        (None, None, None, None, Some(bytes)) => (bytes, Layout::Zeroed),
        _ => bail!("buffer `{name}` needs exactly one of `item_bytes`, `length_of`, `hex`, `file` and `bytes`"),
    };
    ensure!(bytes > 0, "buffer `{name}` is empty");
    ensure!(bytes <= MAX_BYTES, "buffer `{name}` has {bytes} bytes, more than the limit of 1 GiB");
    let bytes = bytes as usize;
    let swap = Swap::new(buffer.swap.as_ref(), bytes)?;
    Ok(Buffer { name: name.to_owned(), layout, bytes, scratch: buffer.scratch, swap, measured: false })
}
