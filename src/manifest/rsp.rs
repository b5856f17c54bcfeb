//! Vector files, in NIST's response-file format.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, ensure};

use super::document::parse_hex;
use super::{BufferId, HEADER_BYTES, Layout, Manifest, Mode, NONCE_AT, Scan, Vector};

/// The buffers that a record's lines stand for.
pub struct Roles {
    message: Option<BufferId>,
    /// With the digest's size.
    digest: Option<(BufferId, usize)>,
    /// By their names in lower case.
    others: HashMap<String, BufferId>,
}

impl Roles {
    pub fn of(manifest: &Manifest) -> Self {
        let buffers = &manifest.buffers;
        let (message, digest) = match &manifest.sweep {
            Some(sweep) => (Some(sweep.input), sweep.output),
            None => {
                let (message, digest) = guess(manifest);
                (message, digest.map(|id| (id, buffers[id].bytes)))
            }
        };
        let settable = |&id: &BufferId| Some(id) != message && !matches!(buffers[id].layout, Layout::LengthOf(_));
        let others = (0..buffers.len()).filter(settable).map(|id| (buffers[id].name.to_lowercase(), id)).collect();
        Self { message, digest, others }
    }
}

/// The message's and the digest's buffers in a manifest that has no sweep to name them.
fn guess(manifest: &Manifest) -> (Option<BufferId>, Option<BufferId>) {
    let buffers = &manifest.buffers;
    let only = |values: &[(BufferId, Vec<u8>)]| (values.len() == 1).then(|| values[0].0);
    let set = manifest.vectors.iter().find_map(|vector| only(&vector.input));
    let expected = manifest.vectors.iter().find_map(|vector| only(&vector.expect));
    let taken = manifest.stages_for(Mode::Items).flat_map(|(_, stage)| stage.buffers());
    let slots: Vec<_> = taken.filter(|&id| matches!(buffers[id].layout, Layout::PerItem)).collect();
    let message = set
        .or(manifest.nonce.as_ref().map(|nonce| nonce.header))
        .or(slots.iter().copied().find(|&id| buffers[id].measured))
        .or(slots.first().copied());
    let last = slots.iter().copied().rfind(|&id| Some(id) != message && !buffers[id].scratch);
    (message, expected.or(last).or(slots.last().copied()))
}

/// Adds the records of a file to the manifest.
pub fn add(manifest: &mut Manifest, path: &Path, text: &str, roles: &Roles) -> Result<()> {
    let (usable, left_out) = (manifest.vectors.len() + manifest.scans.len(), manifest.left_out);
    let mut record = Record { path, fields: Vec::new() };
    let mut gap = false;
    for (line, text) in (1..).zip(text.lines()) {
        gap |= text.trim().is_empty();
        let text = text.split('#').next().unwrap_or_default().trim();
        if text.is_empty() || text.starts_with('[') {
            continue;
        }
        let (key, value) = text.split_once('=').ok_or_else(|| record.error(line, "expected `Key = value`"))?;
        let field = Field { key: key.trim(), value: value.trim(), line };
        // Lines come in any order, and some files have no blank lines, or one after every line.
        let may_start = std::mem::take(&mut gap) || field.is("Len") || field.is("Header");
        if may_start && record.is_complete() || record.fields.len() > MAX_FIELDS || record.find(field.key).is_some() {
            record.add_to(manifest, roles)?;
            record.fields.clear();
        }
        record.fields.push(field);
    }
    record.add_to(manifest, roles)?;
    let (path, left_out) = (path.display(), manifest.left_out - left_out);
    let why = format!(": {left_out} are not whole bytes or do not fit the input of `{}`", manifest.name);
    let why = if left_out > 0 { &why } else { "" };
    ensure!(manifest.vectors.len() + manifest.scans.len() > usable, "{path} has no usable record{why}");
    Ok(())
}

const KNOWN_ANSWER: [&str; 3] = ["Len", "Msg", "MD"];
const SEARCH: [&str; 5] = ["Header", "Target", "First", "Count", "Nonces"];
/// More lines than this are no record, and are refused before searching them gets slow.
const MAX_FIELDS: usize = 32;

struct Field<'a> {
    key: &'a str,
    value: &'a str,
    line: usize,
}

impl Field<'_> {
    fn is(&self, key: &str) -> bool {
        self.key.eq_ignore_ascii_case(key)
    }
}

struct Record<'a> {
    path: &'a Path,
    fields: Vec<Field<'a>>,
}

impl Record<'_> {
    fn error(&self, line: usize, cause: impl std::fmt::Display) -> Error {
        anyhow!("{}:{line}: {cause}", self.path.display())
    }

    fn find(&self, key: &str) -> Option<&Field<'_>> {
        self.fields.iter().find(|field| field.is(key))
    }

    fn is_complete(&self) -> bool {
        [&KNOWN_ANSWER[..], &SEARCH].iter().any(|keys| keys.iter().all(|key| self.find(key).is_some()))
    }

    fn get<T>(&self, key: &str, parse: impl FnOnce(&str) -> Result<T>) -> Result<T> {
        let field =
            self.find(key).ok_or_else(|| self.error(self.fields[0].line, format!("this record lacks `{key}`")))?;
        parse(field.value).map_err(|error| self.error(field.line, format!("`{key}`: {error:#}")))
    }

    fn name(&self) -> String {
        format!("{}:{}", self.path.file_name().unwrap_or_default().display(), self.fields[0].line)
    }

    fn others<'a>(&'a self, known: &'a [&str]) -> impl Iterator<Item = &'a Field<'a>> {
        self.fields.iter().filter(|field| !known.iter().any(|key| field.is(key)))
    }

    fn add_to(&self, manifest: &mut Manifest, roles: &Roles) -> Result<()> {
        // Some official files number their records.
        let Some(first) = self.others(&["Count"]).next() else { return Ok(()) };
        if self.find("Nonces").is_some() || self.find("Header").is_some() && self.find("MD").is_none() {
            let no_search = || self.error(first.line, format!("this is a search, but `{}` has none", manifest.name));
            manifest.search.as_ref().ok_or_else(no_search)?;
            manifest.scans.push(self.scan()?);
        } else {
            match self.vector(manifest, roles)? {
                Some(vector) => manifest.vectors.push(vector),
                None => manifest.left_out += 1,
            }
        }
        Ok(())
    }

    fn vector(&self, manifest: &Manifest, roles: &Roles) -> Result<Option<Vector>> {
        let lacking = || format!("`{}` has no buffers for `Msg` and `MD`", manifest.name);
        let (from, (to, size)) =
            roles.message.zip(roles.digest).ok_or_else(|| self.error(self.fields[0].line, lacking()))?;
        let bits: u64 = self.get("Len", number)?;
        let message = self.get("Msg", |hex| {
            let message = parse_hex(hex)?;
            let agrees = message.len() as u64 == bits.div_ceil(8) || bits == 0 && message == [0];
            ensure!(agrees, "it has {} bytes, but `Len` says {bits} bits", message.len());
            Ok(if bits == 0 { Vec::new() } else { message })
        })?;
        let digest = self.get("MD", |hex| {
            let (digest, output) = (parse_hex(hex)?, &manifest.buffers[to].name);
            ensure!(digest.len() == size, "it has {} bytes, but `{output}` holds {size}", digest.len());
            Ok(digest)
        })?;
        let mut input = vec![(from, message)];
        // Any other line, such as `Key`, sets the buffer of that name.
        for field in self.others(&["Len", "Msg", "MD", "Count"]) {
            let id = roles.others.get(&field.key.to_lowercase()).copied();
            let id = id.ok_or_else(|| self.error(field.line, format!("unknown key `{:.40}`", field.key)))?;
            input.push((id, self.get(field.key, parse_hex)?));
        }
        input.sort();
        let fits = |(id, value): &(BufferId, Vec<u8>)| match &manifest.nonce {
            Some(nonce) if nonce.header == *id => value.len() == HEADER_BYTES,
            _ => manifest.buffers[*id].takes(value.len()),
        };
        let usable = bits.is_multiple_of(8) && input.iter().all(fits);
        Ok(usable.then(|| Vector { name: self.name(), input, expect: vec![(to, digest)] }))
    }

    fn scan(&self) -> Result<Scan> {
        if let Some(field) = self.others(&SEARCH).next() {
            return Err(self.error(field.line, format!("unknown key `{:.40}` in a search", field.key)));
        }
        let header = self.get("Header", |hex| {
            let mut header = parse_hex(hex)?;
            ensure!([NONCE_AT, HEADER_BYTES].contains(&header.len()), "it has {} bytes, not 80", header.len());
            header.resize(HEADER_BYTES, 0);
            Ok(header[..].try_into()?)
        })?;
        let target = self.get("Target", |hex| {
            let digits: String = hex.to_lowercase().trim_start_matches("0x").split_whitespace().collect();
            u64::from_str_radix(&digits, 16).context("not a hex number of up to 64 bits")
        })?;
        let first: u32 = self.get("First", number)?;
        let count = self.get("Count", |text| {
            let (count, most) = (number(text)?, (1 << 32) - u64::from(first));
            ensure!((1..=most).contains(&count), "it must be from 1 to {most}, which reaches the last nonce");
            Ok(count)
        })?;
        let mut nonces = self.get("Nonces", |list| {
            let parse = |text| {
                let nonce: u32 = number(text)?;
                ensure!(nonce >= first && u64::from(nonce - first) < count, "{nonce} is outside the range");
                Ok(nonce)
            };
            list.split([',', ' ', '\t']).filter(|text| !text.is_empty()).map(parse).collect::<Result<Vec<_>>>()
        })?;
        nonces.sort_unstable();
        nonces.dedup();
        Ok(Scan { name: format!("the search at {}", self.name()), header, target, first, count, nonces })
    }
}

fn number<T: std::str::FromStr>(text: &str) -> Result<T> {
    text.parse().ok().with_context(|| format!("`{text:.40}` is not a decimal number in range"))
}
