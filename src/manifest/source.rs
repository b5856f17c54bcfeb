//! A kernel's source with its includes expanded. No spelling of `-I` works on every driver.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use regex::{Captures, Regex};
use sha2::{Digest, Sha256};

use super::files::{Files, MIB};
use super::paths;

const MAX_BYTES: u64 = 16 * MIB;
const MAX_DEPTH: usize = 64;
const MAX_INCLUDES: usize = 10_000;

pub struct Source {
    /// What the driver gets. `#line` directives keep our file names and line numbers in its log.
    pub text: String,
    pub digest: [u8; 32],
    /// Each file as written, by the name that the log will use.
    pub files: IndexMap<String, Arc<str>>,
}

impl Source {
    pub fn load(files: Files, path: &Path, folders: &[PathBuf]) -> Result<Self> {
        let mut expansion = Expansion {
            files,
            folders,
            text: String::new(),
            read: IndexMap::new(),
            names: HashMap::new(),
            open: Vec::new(),
            includes: 0,
        };
        expansion.append(path)?;
        let Expansion { text, read, .. } = expansion;
        Ok(Self { digest: Sha256::digest(&text).into(), text, files: read })
    }

    /// Whether the code, comments aside, matches `pattern`.
    pub fn mentions(&self, pattern: &Regex) -> bool {
        pattern.is_match(&without_comments(&self.text))
    }
}

/// Blanks out comments, leaving all else at its byte offset.
fn without_comments(text: &str) -> Cow<'_, str> {
    static TOKEN: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r#""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)'|//.*|(?s:/\*.*?(?:\*/|\z))"#).unwrap());
    TOKEN.replace_all(text, |token: &Captures| match &token[0] {
        comment if comment.starts_with('/') => comment.bytes().map(|b| if b == b'\n' { '\n' } else { ' ' }).collect(),
        literal => literal.to_owned(),
    })
}

enum Directive<'a> {
    /// The file's name, and where the directive ends in its line.
    Include(&'a str, usize),
    Once,
    BranchEnd,
}

fn directive(line: &str) -> Option<Directive<'_>> {
    let words = line.trim_start().strip_prefix('#')?.trim_start();
    if let Some(quoted) = words.strip_prefix("include") {
        let (name, rest) = quoted.trim_start().strip_prefix('"')?.split_once('"')?;
        Some(Directive::Include(name, line.len() - rest.len()))
    } else if words.split_whitespace().eq(["pragma", "once"]) {
        Some(Directive::Once)
    } else {
        ["else", "elif", "endif"].iter().any(|word| words.starts_with(word)).then_some(Directive::BranchEnd)
    }
}

struct Expansion<'a> {
    files: Files,
    folders: &'a [PathBuf],
    text: String,
    read: IndexMap<String, Arc<str>>,
    /// Each file's place in `read`.
    names: HashMap<PathBuf, usize>,
    open: Vec<PathBuf>,
    includes: usize,
}

impl Expansion<'_> {
    /// Reads a file once, under a name that no other has and that shows no folder.
    fn read(&mut self, path: &Path, identity: &Path) -> Result<usize> {
        if let Some(&index) = self.names.get(identity) {
            return Ok(index);
        }
        let index = self.read.len();
        let mut name = path.file_name().unwrap_or_default().to_string_lossy().replace(['"', '\\', '\n'], "_");
        if self.read.contains_key(&name) {
            name = format!("{index}-{name}");
        }
        self.read.insert(name, self.files.text(path, MAX_BYTES)?.into());
        self.names.insert(identity.to_owned(), index);
        Ok(index)
    }

    fn append(&mut self, path: &Path) -> Result<()> {
        let identity = self.files.identify(path).unwrap_or_else(|| path.to_owned());
        let index = self.read(path, &identity)?;
        let (name, text) = self.read.get_index(index).map(|(name, text)| (name.clone(), text.clone())).unwrap();
        let code = without_comments(&text);
        let once = code.lines().any(|line| matches!(directive(line), Some(Directive::Once)));
        if once {
            writeln!(self.text, "#ifndef CLVET_ONCE_{index}\n#define CLVET_ONCE_{index}")?;
        }
        self.open.push(identity);
        writeln!(self.text, "#line 1 \"{name}\"")?;
        let mut grown = false;
        for (number, (line, code)) in (1..).zip(text.lines().zip(code.lines())) {
            match directive(code) {
                Some(Directive::Include(include, end)) => {
                    // Comments around the directive may span lines, so they stay.
                    writeln!(self.text, "{}", &line[..code.find('#').unwrap_or(0)])?;
                    self.include(path, include, &name, number)?;
                    writeln!(self.text, "#line {number} \"{name}\"\n{}", &line[end..])?;
                    grown = true;
                }
                Some(Directive::Once) => {
                    let (start, end) = (code.len() - code.trim_start().len(), code.trim_end().len());
                    writeln!(self.text, "{}{}", &line[..start], &line[end..])?;
                }
                // The `#line` after an include in a dead branch is never seen.
                Some(Directive::BranchEnd) if grown && !line.ends_with('\\') => {
                    writeln!(self.text, "{line}\n#line {} \"{name}\"", number + 1)?;
                }
                _ => writeln!(self.text, "{line}")?,
            }
        }
        self.open.pop();
        self.text += if once { "\n#endif\n" } else { "\n" };
        let limit = MAX_BYTES / MIB;
        ensure!(
            self.text.len() as u64 <= MAX_BYTES,
            "{name}: with includes the source passes the limit of {limit} MiB"
        );
        Ok(())
    }

    fn include(&mut self, from: &Path, include: &str, name: &str, line: usize) -> Result<()> {
        self.includes += 1;
        ensure!(self.includes <= MAX_INCLUDES, "{name}:{line}: more than the limit of {MAX_INCLUDES} includes");
        ensure!(self.open.len() <= MAX_DEPTH, "{name}:{line}: includes nest past the depth limit of {MAX_DEPTH}");
        let folders = from.parent().into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        let mut candidates = folders.map(|folder| paths::join(folder, include));
        let fault = match candidates.find_map(|path| Some((self.files.identify(&path)?, path))) {
            Some((identity, path)) if !self.open.contains(&identity) => return self.append(&path),
            Some(_) => "cyclic include of",
            None => "cannot find the include file",
        };
        // Only the compiler knows whether this branch is live.
        Ok(writeln!(self.text, "#line {line} \"{name}\"\n#error {fault} {include:?}")?)
    }
}
