//! A manifest's text, so that every complaint about it can name a line.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow, bail, ensure};
use serde::de::DeserializeOwned;
use toml::de::{DeTable, DeValue};

use super::files::{Files, MIB};
use super::paths;

pub struct Document {
    pub files: Files,
    pub path: PathBuf,
    pub text: String,
}

impl Document {
    pub fn read(files: Files, path: &Path) -> Result<Self> {
        Ok(Self { files, path: path.to_owned(), text: files.text(path, 16 * MIB)? })
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T> {
        toml::from_str(&self.text)
            .map_err(|error| self.error(error.span().map_or(0, |span| span.start), error.message()))
    }

    pub fn beside(&self, name: &str) -> PathBuf {
        paths::join(self.path.parent().unwrap_or(Path::new("")), name)
    }

    /// The path of a file that the document names. It must be a plain one, since a pipe could keep us waiting for ever.
    pub fn file(&self, name: &str) -> Result<PathBuf> {
        let path = self.beside(name);
        ensure!(self.files.identify(&path).is_some(), "cannot read {}: there is no such file", path.display());
        Ok(path)
    }

    /// Runs `check`, and points its error at the value that `keys` leads to, or as near as there is one.
    pub fn at<T>(&self, keys: &[&dyn Display], check: impl FnOnce() -> Result<T>) -> Result<T> {
        check().map_err(|error| self.error(self.offset(keys), format!("{error:#}")))
    }

    fn offset(&self, keys: &[&dyn Display]) -> usize {
        let Ok(root) = DeTable::parse(&self.text) else { return 0 };
        let (mut value, mut offset) = (&DeValue::Table(root.into_inner()), 0);
        for key in keys.iter().map(ToString::to_string) {
            let child = match value {
                DeValue::Table(table) => table.get(key.as_str()),
                DeValue::Array(array) => key.parse().ok().and_then(|index: usize| array.get(index)),
                _ => None,
            };
            let Some(child) = child else { break };
            (value, offset) = (child.get_ref(), child.span().start);
        }
        offset
    }

    fn error(&self, offset: usize, cause: impl Display) -> Error {
        let index = self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        let line = self.text.lines().nth(index).unwrap_or_default();
        anyhow!("{}:{}: {cause}\n{:>5} | {line:.160}", self.path.display(), index + 1, index + 1)
    }
}

/// Hex digits in either case, with any white space.
pub fn parse_hex(text: &str) -> Result<Vec<u8>> {
    let words = text.split_whitespace().map(|word| word.strip_prefix("0x").or(word.strip_prefix("0X")).unwrap_or(word));
    let digits: String = words.collect();
    if let Some(other) = digits.chars().find(|c| !c.is_ascii_hexdigit()) {
        bail!("not valid hex: {other:?} is no hex digit");
    }
    hex::decode(digits).map_err(|error| anyhow!("not valid hex: {}", error.to_string().to_lowercase()))
}

/// An error for a name that is not among `known`, with the nearest that are.
pub fn unknown<'a>(kind: &str, name: &str, known: impl IntoIterator<Item = &'a str>) -> Error {
    let mut known: Vec<_> = known.into_iter().collect();
    // Comparing takes the square of a name's length.
    let plain = |name: &str| format!("{name:.80}").to_lowercase();
    let (name, wanted) = (format!("{name:.80}"), plain(name));
    known.sort_by_cached_key(|other| (1e6 * (1.0 - strsim::jaro_winkler(&wanted, &plain(other)))) as u32);
    known.truncate(3);
    match known.join(", ") {
        none if none.is_empty() => anyhow!("there is no {kind} named `{name}`"),
        nearest => anyhow!("there is no {kind} named `{name}`; nearest: {nearest}"),
    }
}
