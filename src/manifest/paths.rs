//! How manifests name files. The build script uses this too, so that it embeds what the loader will ask for.

use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

/// `name` under `base`, written with either kind of slash.
pub fn join(base: &Path, name: &str) -> PathBuf {
    base.join(name.replace('\\', "/"))
}

/// The path without its `.` and `folder/..` steps.
pub fn tidy(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if tidy.file_name().is_some() => _ = tidy.pop(),
            other => tidy.push(other),
        }
    }
    tidy
}

/// Every `.toml` file under `folder`, by name. Hidden ones are editors' and archivers' droppings.
pub fn manifests_under(folder: &Path) -> Result<Vec<PathBuf>, walkdir::Error> {
    let visible =
        |entry: &walkdir::DirEntry| entry.depth() == 0 || !entry.file_name().to_string_lossy().starts_with('.');
    let is_toml = |path: &Path| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("toml"));
    let mut found = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(visible) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_toml(entry.path()) => found.push(entry.into_path()),
            Ok(_) => {}
            // A link that leads in a circle or nowhere hides no manifest.
            Err(error) if error.path().is_some_and(|path| path.is_symlink() && !is_toml(path)) => {}
            Err(error) => return Err(error),
        }
    }
    Ok(found)
}
