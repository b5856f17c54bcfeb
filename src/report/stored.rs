//! Reads a zip that anyone may have made. Only `report.json` is opened, and nothing is unpacked to the disk.

use std::collections::HashSet;
use std::fs;
use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, anyhow, ensure};
use serde::Deserialize;
use zip::ZipArchive;

use super::archive::REPORT_JSON;
use super::{FORMAT, Report};
use crate::redact::display_path;

/// For the zip, and for the report in it.
const MOST_MIB: u64 = 128;
const MOST_DEVICES: usize = 1024;

pub fn read(path: &Path) -> Result<Report> {
    unpack(path).and_then(|json| parse(&json)).with_context(|| format!("cannot read {}", display_path(path)))
}

fn unpack(path: &Path) -> Result<Vec<u8>> {
    let file = fs::metadata(path)?;
    ensure!(file.is_file(), "it is not a file");
    ensure!(file.len() <= MOST_MIB << 20, "it is larger than the limit of {MOST_MIB} MiB");
    let mut zip = ZipArchive::new(Cursor::new(fs::read(path)?)).context("it is cut off, or not a zip")?;
    // Some browsers unpack what they download, and people then zip the folder.
    let in_folder = format!("/{REPORT_JSON}");
    let index = zip.index_for_name(REPORT_JSON);
    let index = index.or_else(|| zip.file_names_raw().position(|name| name.ends_with(in_folder.as_bytes())));
    let entry = zip.by_index(index.context("it holds no report.json, so it is not clvet's")?)?;
    let size = entry.size();
    ensure!(size <= MOST_MIB << 20, "its report.json is larger than the limit of {MOST_MIB} MiB");
    let mut json = Vec::with_capacity(size as usize + 1);
    // The size may be a lie.
    entry.take(size + 1).read_to_end(&mut json).context("its report.json is damaged")?;
    ensure!(json.len() as u64 == size, "its report.json is damaged: it is not of the size that the zip states");
    Ok(json)
}

fn parse(json: &[u8]) -> Result<Report> {
    #[derive(Deserialize)]
    struct AnyFormat {
        format: u64,
    }
    let report = serde_json::from_slice::<Report>(json);
    let format = match &report {
        Ok(report) => report.format.into(),
        Err(_) => serde_json::from_slice(json).map_or(0, |any: AnyFormat| any.format),
    };
    ensure!(format <= FORMAT.into(), "it has format {format}, newer than this clvet's {FORMAT}; update clvet");
    // The message may quote a value of any length.
    let report = report.map_err(|error| anyhow!("its report.json is not a report: {:.300}", error.to_string()))?;
    ensure!(format > 0, "there is no format 0");
    ensure!(report.devices.len() <= MOST_DEVICES, "it has more devices than the limit of {MOST_DEVICES}");
    let ids: HashSet<_> = report.devices.iter().map(|device| &device.id).collect();
    ensure!(ids.len() == report.devices.len(), "two of its devices have one id");
    ensure!(report.results.iter().all(|result| ids.contains(&result.device)), "a result's device is not listed");
    Ok(report)
}
