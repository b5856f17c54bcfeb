//! Finds manifests, and puts one together from its tables and files.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use serde::de::IgnoredAny;
use sha2::{Digest, Sha256};

use super::buffers::Buffers;
use super::document::{Document, unknown};
use super::files::{Files, MIB};
use super::{Layout, Manifest, Mode, defines, paths, rsp, schema, search, stages, vectors};

/// Manifests that are found but not yet read, in the order of their names.
pub struct Catalogue(pub Vec<Entry>);

pub struct Entry {
    pub name: String,
    files: Files,
    path: PathBuf,
}

impl Catalogue {
    /// The manifests at or under `paths`, or with none, those in `embedded`.
    pub fn find(paths: &[PathBuf], embedded: Files) -> Result<Self> {
        let (files, found) = match embedded {
            Files::Embedded { manifests, .. } if paths.is_empty() => {
                (embedded, manifests.iter().map(PathBuf::from).filter(|path| !is_foreign(embedded, path)).collect())
            }
            _ => (Files::Disk, paths.iter().map(|path| on_disk(path)).collect::<Result<Vec<_>>>()?.concat()),
        };
        let mut entries: HashMap<String, Entry> = HashMap::new();
        for path in found {
            let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
            let entry = entries.entry(name.to_lowercase()).or_insert(Entry { name, files, path: path.clone() });
            if entry.path != path && files.identify(&entry.path) != files.identify(&path) {
                bail!("{} and {} are both named `{}`", entry.path.display(), path.display(), entry.name);
            }
        }
        let mut entries: Vec<_> = entries.into_values().collect();
        entries.sort_by(|a, b| a.name.cmp(&b.name));
        Ok(Self(entries))
    }

    /// Keeps those with these names, in any letter case; with no names, all.
    pub fn select(mut self, names: &[String]) -> Result<Self> {
        let known: HashSet<_> = self.0.iter().map(|entry| entry.name.to_lowercase()).collect();
        if let Some(name) = names.iter().find(|name| !known.contains(&name.to_lowercase())) {
            return Err(unknown("kernel", name, self.0.iter().map(|entry| entry.name.as_str())));
        }
        let wanted: HashSet<_> = names.iter().map(|name| name.to_lowercase()).collect();
        self.0.retain(|entry| wanted.is_empty() || wanted.contains(&entry.name.to_lowercase()));
        Ok(self)
    }
}

fn on_disk(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let mut found = paths::manifests_under(path)?;
    found.retain(|path| !is_foreign(Files::Disk, path));
    ensure!(!found.is_empty(), "there is no manifest under {}", path.display());
    Ok(found)
}

/// Whether a file in a folder is some other program's, as `Cargo.toml` is. One that is empty or cannot be read may
/// be a damaged manifest, and must not drop out of a run unseen.
fn is_foreign(files: Files, path: &Path) -> bool {
    let Ok(document) = Document::read(files, path) else { return false };
    let lacks_own_keys = |keys: HashMap<String, IgnoredAny>| {
        !keys.is_empty() && !schema::OWN_KEYS.iter().any(|&key| keys.contains_key(key))
    };
    !document.text.contains("[[stage]]") && document.parse().is_ok_and(lacks_own_keys)
}

impl Entry {
    /// Reads the manifest. The records of `only`, a vector file on the disk, take the place of all that it checks.
    pub fn load(&self, only: Option<&Path>) -> Result<Manifest> {
        let document = Document::read(self.files, &self.path)?;
        let mut written: schema::Manifest = document.parse()?;
        let buffers = Buffers::resolve(&document, &written.buffers)?;
        let sets = defines::resolve(&document, &written)?;
        let sweep = vectors::sweep(&document, &written, &buffers)?;
        let vectors = vectors::vectors(&document, &written, &buffers)?;
        let folders: Vec<_> = written.include.iter().map(|folder| document.beside(folder)).collect();
        let reference = sweep.as_ref().map(|sweep| sweep.reference);
        let stages = std::mem::take(&mut written.stage);
        let stages = stages::resolve(&document, stages, &folders, &buffers, &sets, reference)?;
        let nonce = written.nonce.map(|nonce| search::nonce(&document, &nonce, &buffers, &stages)).transpose()?;
        let search = written.search.map(|search| search::search(&document, &search, nonce.as_ref(), &buffers, &stages));
        let mut manifest = Manifest {
            name: self.name.clone(),
            path: matches!(self.files, Files::Disk).then(|| self.path.clone()),
            description: written.description,
            fingerprint: String::new(),
            search: search.transpose()?,
            buffers: buffers.into_vec(),
            scans: Vec::new(),
            left_out: 0,
            file_only: only.is_some(),
            stages,
            sets,
            vectors,
            sweep,
            nonce,
        };

        let mut hash = Sha256::new_with_prefix(&document.text);
        manifest.stages.iter().for_each(|stage| hash.update(stage.source.digest));
        for (buffer, _) in manifest.buffers.iter().zip(written.buffers.values()).filter(|(_, b)| b.file.is_some()) {
            if let Layout::Constant(contents) = &buffer.layout {
                hash.update(contents);
            }
        }
        let roles = rsp::Roles::of(&manifest);
        let mut add = |manifest: &mut Manifest, files: Files, path: &Path| {
            let text = files.text(path, 256 * MIB)?;
            hash.update(&text);
            rsp::add(manifest, path, &text, &roles)
        };
        if let Some(path) = only {
            manifest.vectors.clear();
            add(&mut manifest, Files::Disk, path)?;
        } else {
            for (index, file) in written.vector_files.iter().enumerate() {
                document.at(&[&"vector_files", &index], || add(&mut manifest, self.files, &document.file(file)?))?;
            }
        }
        manifest.fingerprint = hex::encode(&hash.finalize()[..8]);
        document.at(&[&"stage"], || refuse_hollow(&manifest))?;
        Ok(manifest)
    }
}

fn refuse_hollow(manifest: &Manifest) -> Result<()> {
    let searches = !manifest.scans.is_empty() || manifest.search.as_ref().is_some_and(|s| s.reference.is_some());
    let checks = searches || manifest.sweep.is_some() || !manifest.vectors.is_empty();
    ensure!(checks, "this manifest checks nothing: add a [[vector]], `vector_files`, a [sweep] or a [search]");
    if let Some(stage) = manifest.stages.iter().find(|stage| manifest.search.is_none() && !stage.runs_in(Mode::Items)) {
        bail!("stage `{}` runs only in searches, and there is no [search]", stage.name);
    }
    let mut taken = vec![false; manifest.buffers.len()];
    manifest.stages_for(Mode::Items).flat_map(|(_, stage)| stage.buffers()).for_each(|id| taken[id] = true);
    let expected = manifest.vectors.iter().flat_map(|vector| &vector.expect).map(|(id, _)| *id);
    let stepwise = manifest.stages.iter().flat_map(|stage| &stage.checks).map(|(id, _)| *id);
    for id in expected.chain(stepwise).chain(manifest.sweep.as_ref().and_then(|sweep| sweep.output).map(|(id, _)| id)) {
        ensure!(taken[id], "no stage takes `{}`, so comparing it checks nothing", manifest.buffers[id].name);
    }
    Ok(())
}
