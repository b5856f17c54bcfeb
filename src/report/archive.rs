//! The zip on the disk. Whenever the process ends, what is there is whole.

use std::fs::{self, File};
use std::io::{self, Cursor, ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::Context;
use chrono::{DateTime, Datelike, Timelike, Utc};
use tempfile::{Builder, TempPath};
use zip::ZipWriter;
use zip::write::SimpleFileOptions;

use super::{Report, html, text};
use crate::redact::{display_path, scrub};

pub const REPORT_JSON: &str = "report.json";

pub fn json(report: &Report) -> String {
    serde_json::to_string_pretty(report).expect("a report's maps have text for keys") + "\n"
}

/// Writes a file that an option names, and the folders that lead to it.
pub fn write_file(path: &Path, contents: &str) -> anyhow::Result<()> {
    let written = path.parent().map_or(Ok(()), fs::create_dir_all).and_then(|()| fs::write(path, &*scrub(contents)));
    written.with_context(|| format!("cannot write {}", display_path(path)))
}

pub struct Archive {
    /// Those not yet found to be unwritable, best first.
    folders: Vec<PathBuf>,
    started: DateTime<Utc>,
    path: Option<PathBuf>,
    /// Why the folders before these could not be used.
    pub refusals: Vec<String>,
}

impl Archive {
    pub fn new(folder: &Path, started: DateTime<Utc>) -> Self {
        Self { folders: vec![folder.to_owned(), std::env::temp_dir()], started, path: None, refusals: Vec::new() }
    }

    /// Writes or replaces the zip, in the first folder that takes it.
    pub fn save(&mut self, report: &Report) -> Option<&Path> {
        let bytes = self.pack(report).expect("writing to memory cannot fail");
        let mut stale = None;
        while let Some(folder) = self.folders.first() {
            let saved = match &self.path {
                Some(path) => replace(path, &bytes).map(|()| path.clone()),
                None => self.create(folder, &bytes),
            };
            match saved {
                Ok(path) => {
                    stale.into_iter().for_each(|stale| _ = fs::remove_file(stale));
                    return Some(self.path.insert(path));
                }
                Err(error) => {
                    let refusal = format!("cannot write to {}: {error}", display_path(folder));
                    if !self.refusals.contains(&refusal) {
                        self.refusals.push(refusal);
                    }
                    // The last folder is tried again next time: room may come free.
                    if self.folders.len() == 1 {
                        break;
                    }
                    self.folders.remove(0);
                    stale = self.path.take();
                }
            }
        }
        None
    }

    fn create(&self, folder: &Path, bytes: &[u8]) -> io::Result<PathBuf> {
        fs::create_dir_all(folder)?;
        let stem = self.started.format("clvet-%Y%m%dT%H%M%SZ");
        let (mut number, mut draft) = (1, draft(folder, bytes)?);
        loop {
            let path = folder.join(if number == 1 { format!("{stem}.zip") } else { format!("{stem}-{number}.zip") });
            let Err(refusal) = draft.persist_noclobber(&path) else { return Ok(path) };
            draft = refusal.path;
            // The name is taken, or this file system can only rename over whatever is there.
            match File::create_new(&path).map(drop) {
                Err(error) if error.kind() == ErrorKind::AlreadyExists => number += 1,
                claimed => return claimed.and_then(|()| Ok(draft.persist(&path)?)).map(|()| path),
            }
        }
    }

    fn pack(&self, report: &Report) -> zip::result::ZipResult<Vec<u8>> {
        let time = self.started;
        let (date, clock) =
            ([time.month(), time.day()].map(|n| n as u8), [time.hour(), time.minute(), time.second()].map(|n| n as u8));
        let time =
            zip::DateTime::from_date_and_time(time.year() as u16, date[0], date[1], clock[0], clock[1], clock[2]);
        let options =
            SimpleFileOptions::default().compression_level(Some(2)).last_modified_time(time.unwrap_or_default());
        let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
        let pages = [
            ("summary.txt".into(), text::summary(report)),
            ("report.html".into(), html::report(report)),
            (REPORT_JSON.into(), json(report)),
        ];
        for (name, contents) in pages.into_iter().chain(logs(report)) {
            zip.start_file(name, options)?;
            zip.write_all(scrub(&contents).as_bytes())?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

/// Their names are numbers and words of our own, so that none can hold a name or a path.
fn logs(report: &Report) -> impl Iterator<Item = (String, String)> {
    let problems = report.problems.iter().map(|problem| text::problem(problem) + &text::log(problem.log.as_ref()));
    let run = [text::machine(report)].into_iter().chain(problems).collect::<Vec<_>>().join("\n");
    let devices = (1..).zip(&report.devices).map(|(number, device)| {
        (format!("logs/device-{number}.txt"), text::device_in_full(device) + &text::log(device.log.as_ref()))
    });
    let failures =
        (1..).zip(&report.results).filter(|(_, result)| result.status.is_failure()).map(|(number, result)| {
            (
                format!("logs/test-{number}-{}.txt", result.status),
                text::failure(report, result) + &text::log(result.log.as_ref()),
            )
        });
    [("logs/run.txt".into(), run)].into_iter().chain(devices).chain(failures)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    Ok(draft(path.parent().unwrap_or(Path::new("")), bytes)?.persist(path)?)
}

/// A hidden file that is removed unless it is renamed. It waits for the disk, since a GPU can take the machine down at
/// any moment.
fn draft(folder: &Path, bytes: &[u8]) -> io::Result<TempPath> {
    // Opened here so that it gets the usual permissions, and not a temporary file's.
    let mut file = Builder::new().prefix(".clvet-").suffix(".part").make_in(folder, |path| File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file.into_temp_path())
}
