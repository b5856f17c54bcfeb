//! `clvet show` and `clvet diff`.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use walkdir::WalkDir;

use crate::exit::Exit;
use crate::redact::{Text, display_path};
use crate::report::archive::write_file;
use crate::report::diff::Diff;
use crate::report::survey::{Survey, Zip};
use crate::report::{complain, html, say, stored, text};

/// A small zip can hold more text than anyone would read, and redacting it all would take long.
const MOST_PRINTED: usize = 8 << 20;

fn print(mut text: String) {
    if text.len() > MOST_PRINTED {
        // Whole lines, since half a path could hide a name from redaction.
        text.truncate(text.as_bytes()[..MOST_PRINTED].iter().rposition(|&byte| byte == b'\n').unwrap_or(0));
        text += &format!("\nThe rest is past the limit of {} MiB.", MOST_PRINTED >> 20);
    }
    say(&Text::new(text));
}

pub fn show(paths: &[PathBuf], page: Option<&Path>) -> Result<Exit> {
    match paths {
        [path] if !path.is_dir() => {
            let report = stored::read(path)?;
            print(text::summary(&report));
            page.map(|page| write_file(page, &html::report(&report))).transpose()?;
        }
        _ => {
            let (zips, left_out) = read_all(paths);
            ensure!(!zips.is_empty(), "there is no zip to show");
            let survey = Survey::new(&zips, left_out);
            print(survey.to_string());
            page.map(|page| write_file(page, &html::survey(&survey))).transpose()?;
        }
    }
    Ok(Exit::Pass)
}

/// The zips at or under these paths, each once, and how many could not be read.
fn read_all(paths: &[PathBuf]) -> (Vec<Zip>, usize) {
    let is_zip = |path: &Path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("zip"));
    let mut seen = HashSet::new();
    let found = paths.iter().flat_map(|path| WalkDir::new(path).sort_by_file_name()).filter_map(|entry| match entry {
        Ok(entry) if entry.path().is_dir() || entry.depth() > 0 && !is_zip(entry.path()) => None,
        Ok(entry) => Some(entry.into_path()),
        // Reading it says what is wrong.
        Err(error) => error.path().map(Into::into),
    });
    let found: Vec<_> = found.filter(|path| seen.insert(path.canonicalize().unwrap_or(path.clone()))).collect();
    let read = |path: &PathBuf| Ok(Zip { path: path.clone(), report: stored::read(path)? });
    let read: Vec<Result<_>> = found.par_iter().map(read).collect();
    let named = |error: &anyhow::Error| complain(&Text::new(format!("left out: {error:#}")));
    let zips: Vec<_> = read.into_iter().filter_map(|zip| zip.inspect_err(named).ok()).collect();
    let left_out = found.len() - zips.len();
    (zips, left_out)
}

pub fn diff(old_path: &Path, new_path: &Path) -> Result<Exit> {
    let (old, new) = (stored::read(old_path)?, stored::read(new_path)?);
    let diff = Diff::new(&old, &new);
    let heading = |side, path, report| format!("{side}: {}, {}", display_path(path), text::origin(report));
    print(format!("{}\n{}\n\n{diff}", heading("old", old_path, &old), heading("new", new_path, &new)));
    Ok(match (diff.broke(), diff.compared) {
        (true, _) => Exit::Fail,
        (false, 0) => Exit::Untested,
        (false, _) => Exit::Pass,
    })
}
