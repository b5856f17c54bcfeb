//! Variants crossed with the matrix.

use std::collections::HashSet;
use std::sync::Arc;

use anyhow::{Result, ensure};

use super::document::Document;
use super::parse_version;
use super::schema::{self, Define, Defines, Requires};

const MAX_SETS: usize = 4096;
/// Of the names and values in all sets together.
const MAX_TEXT: usize = 4 << 20;

#[derive(Clone, Default)]
pub struct DefineSet {
    pub variant: Option<String>,
    pub defines: Defines,
    /// The manifest's requirements, then the variant's.
    pub requires: Vec<Arc<Requires>>,
}

pub fn resolve(document: &Document, manifest: &schema::Manifest) -> Result<Vec<Arc<DefineSet>>> {
    let variants = variants(document, manifest)?;
    let longest = |set: &DefineSet| {
        set.defines.iter().map(|(name, value)| length(name, value)).sum::<usize>()
            + set.variant.as_ref().map_or(0, String::len)
    };
    let (mut count, mut text) = (variants.len(), variants.iter().map(longest).max().unwrap_or(0));
    for (name, values) in &manifest.matrix {
        count *= values.len();
        text += values.iter().map(|value| length(name, value)).max().unwrap_or(0);
        document.at(&[&"matrix", name], || {
            ensure!(count > 0, "`{name}` has no values, so the matrix would hold no test");
            ensure!(count <= MAX_SETS, "the matrix passes the limit of {MAX_SETS} define sets");
            ensure!(count * text <= MAX_TEXT, "the define sets together pass the limit of 4 MiB");
            let mut seen = HashSet::new();
            values.iter().try_for_each(|value| {
                ensure!(seen.insert(value.to_string()), "`{name}` has the value {value} twice");
                check(name, value)
            })
        })?;
    }
    // Counts in a mixed radix, with the variant as the first digit.
    let set = |index: usize| {
        let mut place = count / variants.len();
        let mut set = variants[index / place].clone();
        for (name, values) in &manifest.matrix {
            place /= values.len();
            set.defines.insert(name.clone(), values[index / place % values.len()].clone());
        }
        Arc::new(set)
    };
    Ok((0..count).map(set).collect())
}

/// With no variant, one nameless set.
fn variants(document: &Document, manifest: &schema::Manifest) -> Result<Vec<DefineSet>> {
    let common = document.at(&[&"requires", &"version"], || requires(&manifest.requires))?;
    if manifest.variant.is_empty() {
        return Ok(vec![DefineSet { requires: vec![common], ..DefineSet::default() }]);
    }
    let mut names = HashSet::new();
    let sets = manifest.variant.iter().enumerate().map(|(index, variant)| {
        document.at(&[&"variant", &index], || {
            ensure!(index < MAX_SETS, "there are more variants than the limit of {MAX_SETS} define sets");
            ensure!(names.insert(&variant.name), "there are two variants named `{}`", variant.name);
            variant.defines.iter().try_for_each(|(name, value)| check(name, value))?;
            Ok(DefineSet {
                variant: Some(variant.name.clone()),
                defines: variant.defines.clone(),
                requires: vec![common.clone(), requires(&variant.requires)?],
            })
        })
    });
    sets.collect()
}

fn length(name: &str, value: &Define) -> usize {
    name.len() + value.to_string().len()
}

/// The build option for a define, unless it is to stay undefined.
pub fn option(name: &str, value: &Define) -> Option<String> {
    match value {
        Define::Flag(defined) => defined.then(|| format!("-D {name}")),
        // Drivers split their options at spaces and do not agree on quoting. To a compiler, a comment is a space.
        Define::Text(text) if !text.contains(['"', '\'']) => {
            let words: Vec<_> = text.split_whitespace().collect();
            // After a slash it would open a line comment.
            Some(format!("-D {name}={}", words.join("/**/").replace("//**/", "/")))
        }
        value => Some(format!("-D {name}={value}")),
    }
}

pub fn check(name: &str, value: &Define) -> Result<()> {
    let plain = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    ensure!(plain && name.starts_with(|c: char| !c.is_ascii_digit()), "`{name}` is not a valid name for a define");
    ensure!(!value.to_string().contains(char::is_control), "the value of `{name}` has a control character");
    Ok(())
}

fn requires(requires: &Requires) -> Result<Arc<Requires>> {
    let valid = requires.version.as_deref().is_none_or(|version| parse_version(version).is_some());
    ensure!(valid, "`version` must look like \"1.2\"");
    Ok(requires.clone().into())
}
