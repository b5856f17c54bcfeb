//! Variants crossed with the matrix.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::document::Document;
use super::parse_version;
use super::schema::{self, Define, Defines, Requires};

const MAX_SETS: usize = 4096;

#[derive(Clone, Default)]
pub struct DefineSet {
    pub variant: Option<String>,
    pub defines: Defines,
    /// The manifest's requirements, then the variant's.
    pub requires: Vec<Requires>,
}

pub fn resolve(document: &Document, manifest: &schema::Manifest) -> Result<Vec<Arc<DefineSet>>> {
    document.at(&[&"requires", &"version"], || check_requires(&manifest.requires))?;
    let base = DefineSet { requires: vec![manifest.requires.clone()], ..DefineSet::default() };
    let mut sets = Vec::new();
    let mut names = HashSet::new();
    for (index, variant) in manifest.variant.iter().enumerate() {
        document.at(&[&"variant", &index], || {
            ensure!(index < MAX_SETS, "there are more variants than the limit of {MAX_SETS} define sets");
            ensure!(names.insert(&variant.name), "there are two variants named `{}`", variant.name);
            check_requires(&variant.requires)?;
            variant.defines.iter().try_for_each(|(name, value)| check(name, value))
        })?;
        sets.push(DefineSet {
            variant: Some(variant.name.clone()),
            defines: variant.defines.clone(),
            requires: vec![manifest.requires.clone(), variant.requires.clone()],
        });
    }
    if sets.is_empty() {
        sets.push(base);
    }
    for (name, values) in &manifest.matrix {
        document.at(&[&"matrix", name], || {
            ensure!(!values.is_empty(), "`{name}` has no values, so the matrix would hold no test");
            ensure!(sets.len() * values.len() <= MAX_SETS, "the matrix passes the limit of {MAX_SETS} define sets");
            let mut seen = HashSet::new();
            values.iter().try_for_each(|value| {
                ensure!(seen.insert(value.to_string()), "`{name}` has the value {value} twice");
                check(name, value)
            })
        })?;
        let with = |mut set: DefineSet, value: &Define| {
            set.defines.insert(name.clone(), value.clone());
            set
        };
        sets = sets.into_iter().flat_map(|set| values.iter().map(move |value| with(set.clone(), value))).collect();
    }
    Ok(sets.into_iter().map(Arc::new).collect())
}

pub fn check(name: &str, value: &Define) -> Result<()> {
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    ensure!(plain && name.starts_with(|c: char| !c.is_ascii_digit()), "`{name}` is not a valid name for a define");
    ensure!(!value.to_string().contains(char::is_control), "the value of `{name}` has a control character");
    Ok(())
}

fn check_requires(requires: &Requires) -> Result<()> {
    let valid = requires.version.as_deref().is_none_or(|version| parse_version(version).is_some());
    ensure!(valid, "`version` must look like \"1.2\"");
    Ok(())
}
