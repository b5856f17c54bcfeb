//! The `[[vector]]` and `[sweep]` tables.

use anyhow::{Result, ensure};

use super::buffers::Buffers;
use super::document::{Document, parse_hex, unknown};
use super::{BufferId, HEADER_BYTES, Layout, schema};
use crate::reference::{self, Reference};

const MAX_ITEMS: u64 = 1 << 32;

/// Values are in the order of their buffers.
pub struct Vector {
    pub name: String,
    pub input: Vec<(BufferId, Vec<u8>)>,
    pub expect: Vec<(BufferId, Vec<u8>)>,
}

pub struct Sweep {
    pub reference: &'static Reference,
    pub input: BufferId,
    /// The buffer, and how many bytes at the start of each slot are compared.
    pub output: Option<(BufferId, usize)>,
    pub items: u64,
}

pub fn reference(name: &str) -> Result<&'static Reference> {
    reference::find(name).ok_or_else(|| unknown("reference", name, reference::ALL.iter().map(|known| known.name)))
}

pub fn sweep(document: &Document, written: &schema::Manifest, buffers: &Buffers) -> Result<Option<Sweep>> {
    let Some(sweep) = &written.sweep else { return Ok(None) };
    let reference = document.at(&[&"sweep", &"reference"], || reference(&sweep.reference))?;
    let input = document.at(&[&"sweep", &"input"], || {
        let by_nonce = written.nonce.as_ref().is_some_and(|nonce| nonce.header == sweep.input);
        let (id, buffer) = if by_nonce { buffers.shared(&sweep.input) } else { buffers.per_item(&sweep.input) }?;
        let bytes = if by_nonce { HEADER_BYTES } else { buffer.bytes };
        if let Some(wanted) = reference.input_bytes {
            let name = reference.name;
            ensure!(bytes == wanted || buffer.takes(wanted), "`{name}` takes {wanted} bytes, not {bytes}");
        }
        Ok(id)
    })?;
    let output = document.at(&[&"sweep", &"output"], || output(sweep, reference, written, buffers))?;
    let items = sweep.items.unwrap_or(4096);
    document.at(&[&"sweep", &"items"], || {
        ensure!(items > 0, "a sweep of 0 items checks nothing");
        ensure!(items <= MAX_ITEMS, "{items} items are more than the limit of 2^32");
        Ok(Some(Sweep { reference, input, output, items }))
    })
}

fn output(
    sweep: &schema::Sweep,
    reference: &Reference,
    written: &schema::Manifest,
    buffers: &Buffers,
) -> Result<Option<(BufferId, usize)>> {
    let Some(name) = &sweep.output else {
        let stepwise = written.stage.iter().any(|stage| !stage.check.is_empty());
        ensure!(stepwise, "this sweep checks nothing: it needs an `output`, or a stage with a `check`");
        return Ok(None);
    };
    let (id, buffer) = buffers.per_item(name)?;
    let (slot, gives) = (buffer.bytes as u64, reference.digest_bytes() as u64);
    let bytes = sweep.output_bytes.unwrap_or(slot);
    ensure!((1..=slot).contains(&bytes), "`output_bytes` must be from 1 to the {slot} that `{name}` holds");
    let reference = reference.name;
    ensure!(bytes <= gives, "`{reference}` gives {gives} bytes, not the {bytes} of `{name}`; see `output_bytes`");
    Ok(Some((id, bytes as usize)))
}

pub fn vectors(document: &Document, written: &schema::Manifest, buffers: &Buffers) -> Result<Vec<Vector>> {
    let header = written.nonce.as_ref().map(|nonce| nonce.header.as_str());
    let resolve = |(index, vector): (usize, &schema::Vector)| {
        let name = vector.name.as_ref().map_or(format!("vector {}", index + 1), |name| format!("vector `{name}`"));
        let values = |key: &str, values: &indexmap::IndexMap<String, String>| {
            let resolve = |(buffer_name, hex): (&String, &String)| {
                document.at(&[&"vector", &index, &key, buffer_name], || {
                    let ((id, buffer), value) = (buffers.find(buffer_name)?, parse_hex(hex)?);
                    let (has, room) = (value.len(), buffer.bytes);
                    let is_header = header == Some(buffer_name) && has == HEADER_BYTES;
                    let fits = if key == "input" { buffer.takes(has) || is_header } else { has == room };
                    ensure!(fits, "{name} has {has} bytes for `{buffer_name}`, which holds {room}");
                    let derived = key == "input" && matches!(buffer.layout, Layout::LengthOf(_));
                    ensure!(!derived, "`{buffer_name}` is set from the length of another input");
                    Ok((id, value))
                })
            };
            let mut values = values.iter().map(resolve).collect::<Result<Vec<_>>>()?;
            values.sort();
            anyhow::Ok(values)
        };
        let (input, expect) = (values("input", &vector.input)?, values("expect", &vector.expect)?);
        document.at(&[&"vector", &index], || {
            ensure!(!expect.is_empty(), "{name} expects nothing");
            Ok(Vector { name, input, expect })
        })
    };
    written.vector.iter().enumerate().map(resolve).collect()
}
