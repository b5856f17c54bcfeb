//! A kernel's source with its includes expanded. No spelling of `-I` works on every driver.

use std::collections::HashSet;
use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use anyhow::{Result, ensure};
use indexmap::IndexMap;
use regex::Regex;
use sha2::{Digest, Sha256};

use super::directives::{Directive, directive, guard, without_comments};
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
        let expand = |frugal| {
            let mut expansion = Expansion {
                files,
                folders,
                frugal,
                text: String::new(),
                read: IndexMap::new(),
                open: Vec::new(),
                settled: HashSet::new(),
                includes: 0,
            };
            expansion.append(path, true).map(|()| expansion)
        };
        // Guarded headers that include each other can come an exponential number of times.
        let Expansion { text, read, .. } = expand(false).or_else(|_| expand(true))?;
        let files = read.into_values().map(|file| (file.name.clone(), file.text.clone())).collect();
        Ok(Self { digest: Sha256::digest(&text).into(), text, files })
    }

    /// Whether the code, comments aside, matches `pattern`.
    pub fn mentions(&self, pattern: &Regex) -> bool {
        pattern.is_match(&without_comments(&self.text))
    }
}

/// A file as it was read.
struct File {
    /// One that no other has, and that shows no folder.
    name: String,
    text: Arc<str>,
    /// The text without its comments.
    code: String,
    once: bool,
    /// The macro that, once defined, leaves nothing of the file.
    guard: Option<String>,
}

struct Expansion<'a> {
    files: Files,
    folders: &'a [PathBuf],
    /// Whether to leave out the files that are `settled`. That is wrong if a guard is set or undone from outside.
    frugal: bool,
    text: String,
    /// By their identities. The numbers below are places in it.
    read: IndexMap<PathBuf, Rc<File>>,
    open: Vec<usize>,
    /// Guarded files that have been included under no condition but guards.
    settled: HashSet<usize>,
    includes: usize,
}

impl Expansion<'_> {
    fn read(&mut self, path: &Path) -> Result<(usize, Rc<File>)> {
        let identity = self.files.identify(path).unwrap_or_else(|| path.to_owned());
        if let Some((index, _, file)) = self.read.get_full(&identity) {
            return Ok((index, file.clone()));
        }
        let index = self.read.len();
        let mut name = path.file_name().unwrap_or_default().to_string_lossy().replace(['"', '\\', '\n'], "_");
        if self.read.values().any(|file| file.name == name) {
            name = format!("{index}-{name}");
        }
        let text = self.files.text(path, MAX_BYTES)?;
        let code = without_comments(&text).into_owned();
        let once = code.lines().any(|line| matches!(directive(line), Some(Directive::Once)));
        let guard = if once { Some(format!("CLVET_ONCE_{index}")) } else { guard(&code).map(String::from) };
        let file = Rc::new(File { name, text: text.into(), code, once, guard });
        self.read.insert(identity, file.clone());
        Ok((index, file))
    }

    /// `certain` says that no condition but a guard stands over this place.
    fn append(&mut self, path: &Path, certain: bool) -> Result<()> {
        let (index, file) = self.read(path)?;
        let File { name, text, code, once, guard } = &*file;
        if self.frugal && self.settled.contains(&index) {
            return Ok(());
        }
        self.settled.extend((certain && guard.is_some()).then_some(index));
        if *once {
            writeln!(self.text, "#ifndef CLVET_ONCE_{index}\n#define CLVET_ONCE_{index}")?;
        }
        self.open.push(index);
        writeln!(self.text, "#line 1 \"{name}\"")?;
        let (mut grown, mut conditions) = (false, -isize::from(guard.is_some() && !once));
        for (number, (line, code)) in (1..).zip(text.lines().zip(code.lines())) {
            let directive = directive(code);
            conditions += directive.as_ref().map_or(0, Directive::nesting);
            match directive {
                Some(Directive::Include { name: wanted, quoted, end })
                    if quoted || self.find(None, wanted).is_some() =>
                {
                    // Comments around the directive may span lines, so they stay.
                    writeln!(self.text, "{}", &line[..code.find('#').unwrap_or(0)])?;
                    let found = self.find(path.parent().filter(|_| quoted), wanted);
                    self.include(found, wanted, (name, number), certain && conditions == 0)?;
                    writeln!(self.text, "#line {number} \"{name}\"\n{}", &line[end..])?;
                    grown = true;
                }
                Some(Directive::Once) => {
                    let (start, end) = (code.len() - code.trim_start().len(), code.trim_end().len());
                    writeln!(self.text, "{}{}", &line[..start], &line[end..])?;
                }
                // The `#line` after an include in a dead branch is never seen.
                Some(Directive::Else | Directive::End) if grown && !line.ends_with('\\') => {
                    writeln!(self.text, "{line}\n#line {} \"{name}\"", number + 1)?;
                }
                _ => writeln!(self.text, "{line}")?,
            }
            let fits = self.text.len() as u64 <= MAX_BYTES;
            ensure!(fits, "{name}:{number}: with includes the source passes the limit of {} MiB", MAX_BYTES / MIB);
        }
        self.open.pop();
        self.text += if *once { "\n#endif\n" } else { "\n" };
        Ok(())
    }

    fn find(&self, beside: Option<&Path>, name: &str) -> Option<PathBuf> {
        let folders = beside.into_iter().chain(self.folders.iter().map(PathBuf::as_path));
        folders.map(|folder| paths::join(folder, name)).find(|path| self.files.identify(path).is_some())
    }

    fn include(
        &mut self,
        found: Option<PathBuf>,
        wanted: &str,
        (name, line): (&str, usize),
        certain: bool,
    ) -> Result<()> {
        self.includes += 1;
        ensure!(self.includes <= MAX_INCLUDES, "{name}:{line}: more than the limit of {MAX_INCLUDES} includes");
        ensure!(self.open.len() <= MAX_DEPTH, "{name}:{line}: includes nest past the depth limit of {MAX_DEPTH}");
        // Only the compiler knows whether this branch is live.
        let error = |fault| format!("#line {line} \"{name}\"\n#error {fault} {wanted:?}\n");
        let Some(path) = found else {
            self.text += &error("cannot find the include file");
            return Ok(());
        };
        let (index, file) = self.read(&path)?;
        if !self.open.contains(&index) {
            return self.append(&path, certain);
        }
        let error = error("cyclic include of");
        self.text += &file.guard.as_ref().map_or(error.clone(), |guard| format!("#ifndef {guard}\n{error}#endif\n"));
        Ok(())
    }
}
