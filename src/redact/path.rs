//! Shows a file's path so that its owner can find it and nobody else learns a name.

use std::{
    env,
    path::{Path, PathBuf},
};

use super::Text;

/// Folders that a shell finds by a short name: the variable, and that name. The innermost comes first.
#[cfg(windows)]
const SHORTHANDS: &[(&str, &str)] = &[("TEMP", "%TEMP%"), ("TMP", "%TMP%"), ("USERPROFILE", "%USERPROFILE%")];
#[cfg(not(windows))]
const SHORTHANDS: &[(&str, &str)] = &[("HOME", "~"), ("TMPDIR", "$TMPDIR")];

/// The path from the current folder; else from the home or temporary folder, if that hides something; else redacted.
pub fn display_path(path: &Path) -> Text {
    let redacted = Text::new(path.to_string_lossy());
    let current = env::current_dir().ok().filter(|folder| folder.parent().is_some());
    let shorthands = SHORTHANDS
        .iter()
        .filter(|_| *redacted != *path.to_string_lossy())
        .filter_map(|&(variable, shorthand)| Some((PathBuf::from(env::var_os(variable)?), shorthand)));

    let short = current.map(|folder| (folder, "")).into_iter().chain(shorthands).find_map(|(folder, shorthand)| {
        let rest = path.strip_prefix(folder).ok()?;
        // Seen from `/home`, the rest would start with a name that no longer looks like one.
        redacted.ends_with(&*rest.to_string_lossy()).then(|| Path::new(shorthand).iter().chain(rest).collect())
    });
    match short {
        None => redacted,
        Some::<PathBuf>(short) if short.as_os_str().is_empty() => Text::new("."),
        Some(short) => Text::new(short.to_string_lossy()),
    }
}
