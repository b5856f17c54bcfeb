//! Reads input files, from the disk or from the binary, within a size limit.

use std::borrow::Cow;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::paths;

pub const MIB: u64 = 1 << 20;

#[derive(Clone, Copy)]
pub enum Files {
    Disk,
    Embedded { manifests: &'static [&'static str], files: &'static [(&'static str, &'static [u8])] },
}

include!(concat!(env!("OUT_DIR"), "/embedded.rs"));

impl Files {
    /// The one name that all ways to a file share, if there is such a file.
    pub fn identify(self, path: &Path) -> Option<PathBuf> {
        match self {
            Self::Disk => path.canonicalize().ok().filter(|path| path.is_file()),
            Self::Embedded { .. } => self.bytes(path, u64::MAX).is_ok().then(|| paths::tidy(path)),
        }
    }

    pub fn bytes(self, path: &Path, limit: u64) -> Result<Cow<'static, [u8]>> {
        let bytes = match self {
            Self::Disk => read(path, limit).map(Cow::from),
            Self::Embedded { files, .. } => {
                let path = paths::tidy(path);
                let file = files.iter().find(|(name, _)| path == Path::new(name));
                file.map(|&(_, bytes)| bytes.into()).context("it is not in this binary")
            }
        };
        bytes.with_context(|| format!("cannot read {}", path.display()))
    }

    /// The file as text with `\n` line ends.
    pub fn text(self, path: &Path, limit: u64) -> Result<String> {
        let text = encoding_rs::UTF_8.decode(&self.bytes(path, limit)?).0.replace("\r\n", "\n").replace('\r', "\n");
        // DOS tools end a file with Ctrl-Z, and a dumped C string ends with its NUL.
        let text = text.trim_end_matches(['\x1a', '\0']);
        if let Some((before, _)) = text.split_once('\0') {
            let (path, line) = (path.display(), before.matches('\n').count() + 1);
            bail!("{path}:{line}: a NUL byte is not text; save the file as UTF-8, or as UTF-16 with a byte-order mark");
        }
        Ok(text.into())
    }
}

fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let file = File::open(path)?;
    let mut bytes = Vec::new();
    // A pipe has no size until it is read.
    let fits = file.metadata()?.len() <= limit && file.take(limit + 1).read_to_end(&mut bytes)? as u64 <= limit;
    ensure!(fits, "it is larger than the limit of {} MiB", limit / MIB);
    Ok(bytes)
}
