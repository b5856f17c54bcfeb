//! From manifests and options to the list of tests that each device gets.

mod baseline;
mod replay;

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Result, ensure};
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use crate::check::Workload;
use crate::manifest::schema::Define;
use crate::manifest::{Catalogue, DefineSet, Manifest, Stage, files, unknown};
use crate::redact::Text;
use crate::report::TestResult;
pub use baseline::Baseline;
pub use replay::Replay;

#[derive(Clone, Default)]
pub struct Selection {
    pub manifests: Vec<PathBuf>,
    pub kernels: Vec<String>,
    pub variants: Vec<String>,
    /// These override every define set's.
    pub defines: Vec<(String, Define)>,
    pub build_options: Vec<String>,
    pub vectors: Option<PathBuf>,
    pub items: Option<u64>,
    pub seed: u64,
    /// Part K, from 1, of N.
    pub shard: Option<(u32, u32)>,
}

/// One manifest with one define set.
#[derive(Clone)]
pub struct Test {
    pub workload: Arc<Workload>,
    pub set: Arc<DefineSet>,
    /// Added to every stage's.
    pub build_options: Vec<String>,
}

impl Selection {
    pub fn catalogue(&self) -> Result<Catalogue> {
        Catalogue::find(&self.manifests, files::BUILT_IN)
    }

    pub fn load(&self, catalogue: Catalogue) -> Result<Vec<Manifest>> {
        let Catalogue(entries) = catalogue.select(&self.kernels)?;
        let one = self.vectors.is_none() || entries.len() == 1;
        ensure!(one, "--vectors is for one manifest, but {} are selected; choose one with --kernel", entries.len());
        // Collected in two steps, so that of several errors the first is always the one shown.
        entries.par_iter().map(|entry| entry.load(self.vectors.as_deref())).collect::<Vec<_>>().into_iter().collect()
    }

    pub fn plan(&self) -> Result<Vec<Test>> {
        self.plan_from(self.catalogue()?)
    }

    pub fn plan_from(&self, catalogue: Catalogue) -> Result<Vec<Test>> {
        let (part, parts) = self.shard.unwrap_or((1, 1));
        let tests = self.tests(self.load(catalogue)?, |_| self.items)?;
        Ok(tests.into_iter().skip(part as usize - 1).step_by(parts as usize).collect())
    }

    fn tests(&self, manifests: Vec<Manifest>, items: impl Fn(&Manifest) -> Option<u64>) -> Result<Vec<Test>> {
        let variants = manifests.iter().flat_map(|manifest| &manifest.sets).filter_map(|set| set.variant.as_deref());
        let variants: BTreeSet<_> = variants.collect();
        if let Some(name) = self.variants.iter().find(|name| !variants.contains(name.as_str())) {
            return Err(unknown("variant", name, variants));
        }
        let mut tests = Vec::new();
        for manifest in manifests {
            let (sets, items) = (self.sets(&manifest)?, items(&manifest));
            let workload = Arc::new(Workload::new(manifest, self.seed, items));
            tests.extend(sets.into_iter().map(|set| Test {
                workload: workload.clone(),
                set,
                build_options: self.build_options.clone(),
            }));
        }
        Ok(tests)
    }

    fn sets(&self, manifest: &Manifest) -> Result<Vec<Arc<DefineSet>>> {
        let wanted = |set: &&Arc<DefineSet>| {
            self.variants.is_empty() || set.variant.as_ref().is_some_and(|name| self.variants.contains(name))
        };
        let mut seen = HashSet::new();
        let mut sets = Vec::new();
        for set in manifest.sets.iter().filter(wanted) {
            let set = manifest.override_defines(set, &self.defines)?;
            if seen.insert((set.variant.clone(), written(&set))) {
                sets.push(Arc::new(set));
            }
        }
        Ok(sets)
    }
}

fn written(set: &DefineSet) -> BTreeMap<String, String> {
    set.defines.iter().map(|(name, value)| (name.clone(), value.to_string())).collect()
}

impl Test {
    pub fn manifest(&self) -> &Manifest {
        &self.workload.manifest
    }

    pub fn options(&self, stage: &Stage) -> String {
        [stage.options(&self.set), self.build_options.clone()].concat().join(" ")
    }

    /// Whether this very test is known to pass on sound drivers.
    pub fn is_proven(&self) -> bool {
        let own_set = self.manifest().sets.iter().any(|set| set.defines == self.set.defines);
        self.manifest().is_proven() && own_set && self.build_options.is_empty()
    }

    /// A guess at how long it takes, most of which is compiling.
    pub fn weight(&self) -> usize {
        let programs: HashSet<_> = self.manifest().stages.iter().map(|stage| &stage.source.text).collect();
        programs.iter().map(|text| text.len()).sum::<usize>() * (2 + self.set.defines.len())
    }

    /// The result before anything has run.
    pub fn blank_result(&self) -> TestResult {
        let manifest = self.manifest();
        let mut signature = Sha256::new();
        for stage in &manifest.stages {
            signature.update(stage.source.digest);
            signature.update(format!("{}\0{}\0", stage.entry(), self.options(stage)));
        }
        TestResult {
            kernel: Text::new(&manifest.name),
            variant: self.set.variant.as_ref().map(Text::new),
            defines: written(&self.set).into_iter().map(|(name, value)| (Text::new(name), Text::new(value))).collect(),
            signature: Text::new(hex::encode(&signature.finalize()[..8])),
            items: self.workload.items,
            left_out: manifest.left_out,
            ..TestResult::default()
        }
    }
}
