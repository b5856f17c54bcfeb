//! Vector files, in NIST's response-file format.

use std::path::Path;

use anyhow::{Context, Error, Result, anyhow, ensure};

use super::document::parse_hex;
use super::{BufferId, HEADER_BYTES, Layout, Manifest, NONCE_AT, Scan, Vector};

/// Adds the records of a file to the manifest.
pub fn add(manifest: &mut Manifest, path: &Path, text: &str, ends: Option<(BufferId, BufferId)>) -> Result<()> {
    let (usable, left_out) = (manifest.vectors.len() + manifest.scans.len(), manifest.left_out);
    let mut record = Record { path, fields: Vec::new() };
    for (line, text) in (1..).zip(text.lines()) {
        let text = text.split('#').next().unwrap_or_default().trim();
        if text.is_empty() || text.starts_with('[') {
            continue;
        }
        let (key, value) = text.split_once('=').ok_or_else(|| record.error(line, "expected `Key = value`"))?;
        let field = Field { key: key.trim(), value: value.trim(), line };
        if field.is("Len") || field.is("Header") || record.fields.len() > MAX_FIELDS || record.find(field.key).is_some()
        {
            record.add_to(manifest, ends)?;
            record.fields.clear();
        }
        record.fields.push(field);
    }
    record.add_to(manifest, ends)?;
    let (path, left_out) = (path.display(), manifest.left_out - left_out);
    let why = format!(": {left_out} are not whole bytes or do not fit the input of `{}`", manifest.name);
    let why = if left_out > 0 { &why } else { "" };
    ensure!(manifest.vectors.len() + manifest.scans.len() > usable, "{path} has no usable record{why}");
    Ok(())
}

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

    fn add_to(&self, manifest: &mut Manifest, ends: Option<(BufferId, BufferId)>) -> Result<()> {
        // Some official files number their records.
        let Some(first) = self.others(&["Count"]).next() else { return Ok(()) };
        if self.find("Header").is_some() {
            let no_search = || self.error(first.line, format!("this is a search, but `{}` has none", manifest.name));
            manifest.search.as_ref().ok_or_else(no_search)?;
            manifest.scans.push(self.scan()?);
        } else {
            let no_ends = || self.error(first.line, format!("`{}` has no buffers for `Msg` and `MD`", manifest.name));
            match self.vector(manifest, ends.ok_or_else(no_ends)?)? {
                Some(vector) => manifest.vectors.push(vector),
                None => manifest.left_out += 1,
            }
        }
        Ok(())
    }

    fn vector(&self, manifest: &Manifest, (from, to): (BufferId, BufferId)) -> Result<Option<Vector>> {
        let bits: u64 = self.get("Len", number)?;
        let message = self.get("Msg", |hex| {
            let message = parse_hex(hex)?;
            let agrees = message.len() as u64 == bits.div_ceil(8) || bits == 0 && message == [0];
            ensure!(agrees, "it has {} bytes, but `Len` says {bits} bits", message.len());
            Ok(if bits == 0 { Vec::new() } else { message })
        })?;
        let digest = self.get("MD", |hex| {
            let (digest, output) = (parse_hex(hex)?, &manifest.buffers[to]);
            ensure!(
                digest.len() == output.bytes,
                "it has {} bytes, but `{}` holds {}",
                digest.len(),
                output.name,
                output.bytes
            );
            Ok(digest)
        })?;
        let mut input = vec![(from, message)];
        // Any other line, such as `Key`, sets the buffer of that name.
        for field in self.others(&["Len", "Msg", "MD", "Count"]) {
            let id =
                manifest.buffers.iter().position(|b| field.is(&b.name) && !matches!(b.layout, Layout::LengthOf(_)));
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
        if let Some(field) = self.others(&["Header", "Target", "First", "Count", "Nonces"]).next() {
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
