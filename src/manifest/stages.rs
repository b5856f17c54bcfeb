//! The `[[stage]]` tables.

use std::collections::hash_map::{Entry, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::{Context, Result, bail, ensure};
use serde_json::Number;

use super::buffers::Buffers;
use super::document::{Document, parse_hex, unknown};
use super::schema::{self, Given, List, Mode, Size, Value};
use super::{BufferId, DefineSet, Source, defines};
use crate::reference::Reference;

const MAX_WORK_ITEMS: u64 = 1 << 32;
const MAX_LANES: u64 = 1 << 16;

pub struct Stage {
    pub name: String,
    pub source: Arc<Source>,
    pub args: Vec<Arg>,
    /// Each buffer, with the step of the sweep's reference that it holds after this stage.
    pub checks: Vec<(BufferId, usize)>,
    written: schema::Stage,
}

#[derive(PartialEq)]
pub enum Arg {
    Buffer(BufferId),
    Bytes(Vec<u8>),
    Local(u64),
    Value(Value),
}

/// A stage's range under one define set.
#[derive(Clone)]
pub struct Shape {
    pub local: Option<Vec<usize>>,
    /// Without `local`, the work items in a work-group if the kernel allows so many.
    pub max_local: Option<usize>,
    pub global: Option<Vec<usize>>,
    pub lanes: usize,
    pub item_axis: usize,
}

impl Shape {
    /// Along the items' axis.
    pub fn work_items_per_item(&self) -> usize {
        if self.item_axis == 0 { self.lanes } else { 1 }
    }

    /// Whether some number of items makes a range of whole work-groups of this size.
    pub fn is_divided_by(&self, local: &[usize]) -> bool {
        let extent = |axis: usize| match &self.global {
            Some(global) => global.get(axis).copied().unwrap_or(1),
            None if axis == self.item_axis => local[axis],
            None if axis == 0 => self.lanes,
            None => 1,
        };
        local.iter().enumerate().all(|(axis, &size)| extent(axis).is_multiple_of(size))
    }
}

impl Stage {
    pub fn entry(&self) -> &str {
        &self.written.entry
    }

    pub fn runs_in(&self, mode: Mode) -> bool {
        self.written.only.is_none_or(|only| only == mode)
    }

    pub fn has_fixed_size(&self) -> bool {
        self.written.global_size.is_some()
    }

    pub fn buffers(&self) -> impl Iterator<Item = BufferId> {
        self.args.iter().filter_map(|arg| if let Arg::Buffer(id) = arg { Some(*id) } else { None })
    }

    /// The define that sets the work-group's extent along the items, if one does.
    pub fn size_define(&self) -> Option<&str> {
        let declared = self.written.local_size.as_ref().and_then(|sizes| sizes.as_slice().get(self.written.item_axis));
        match declared.or(self.written.max_local_size.as_ref())? {
            Size::Define(name) => Some(name),
            Size::Number(_) => None,
        }
    }

    pub fn options(&self, set: &DefineSet) -> Vec<String> {
        let mut defines = self.written.defines.clone();
        defines.extend(set.defines.clone());
        // One order, so that a driver's cache knows the same program in another manifest.
        defines.sort_keys();
        let defines = defines.iter().filter_map(|(name, value)| defines::option(name, value));
        defines.chain(self.written.options.iter().cloned()).collect()
    }

    pub fn shape(&self, set: &DefineSet) -> Result<Shape> {
        shape(&self.written, set)
    }
}

pub fn resolve(
    document: &Document,
    written: Vec<schema::Stage>,
    folders: &[PathBuf],
    buffers: &Buffers,
    sets: &[Arc<DefineSet>],
    reference: Option<&Reference>,
) -> Result<Vec<Stage>> {
    let mut sources: HashMap<_, Arc<Source>> = HashMap::new();
    let mut stages = Vec::new();
    for (index, stage) in written.into_iter().enumerate() {
        let valid = |key: &str, check: &dyn Fn() -> Result<()>| document.at(&[&"stage", &index, &key], check);
        valid("defines", &|| stage.defines.iter().try_for_each(|(name, value)| defines::check(name, value)))?;
        valid("entry", &|| no_nul(&stage.entry))?;
        valid("options", &|| no_nul(&stage.options.concat()))?;
        for (key, sizes) in [("local_size", &stage.local_size), ("global_size", &stage.global_size)] {
            valid(key, &|| sets.iter().try_for_each(|set| extents(sizes, &stage, set).map(drop)))?;
        }
        valid("lanes", &|| sets.iter().try_for_each(|set| lanes(&stage, set).map(drop)))?;
        valid("max_local_size", &|| sets.iter().try_for_each(|set| max_local(&stage, set).map(drop)))?;
        valid("item_axis", &|| {
            ensure!(stage.item_axis <= 1, "`item_axis` is 0 or 1, not {}", stage.item_axis);
            Ok(())
        })?;
        valid("local_size", &|| sets.iter().try_for_each(|set| shape(&stage, set).map(drop)))?;
        valid("check", &|| {
            let runs = stage.check.is_empty() || stage.only != Some(Mode::Search);
            ensure!(runs, "`check` is done in sweeps, which this stage is left out of");
            Ok(())
        })?;
        let source = document.at(&[&"stage", &index, &"source"], || {
            let path = document.file(&stage.source)?;
            Ok(match sources.entry(document.files.identify(&path)) {
                Entry::Occupied(known) => known.get().clone(),
                Entry::Vacant(new) => new.insert(Source::load(document.files, &path, folders)?.into()).clone(),
            })
        })?;
        let args = stage.args.iter().enumerate();
        let args = args.map(|(n, written)| document.at(&[&"stage", &index, &"args", &n], || arg(written, buffers)));
        let checks = stage.check.iter().map(|(buffer, step)| check(buffer, step, buffers, reference));
        stages.push(Stage {
            name: stage.name.clone().unwrap_or_else(|| stage.entry.clone()),
            source,
            args: args.collect::<Result<_>>()?,
            checks: document.at(&[&"stage", &index, &"check"], || checks.collect())?,
            written: stage,
        });
    }
    Ok(stages)
}

fn no_nul(text: &str) -> Result<()> {
    ensure!(!text.contains('\0'), "a NUL cannot be passed to a driver");
    Ok(())
}

fn check(name: &str, step: &str, buffers: &Buffers, reference: Option<&Reference>) -> Result<(BufferId, usize)> {
    let reference = reference.context("`check` needs a [sweep], whose reference gives the steps")?;
    let steps = reference.steps();
    let found = steps.iter().position(|name| name == step);
    let index = found.ok_or_else(|| unknown("step", step, steps.iter().map(String::as_str)))?;
    let ((id, buffer), bytes) = (buffers.per_item(name)?, reference.step_bytes()[index]);
    ensure!(buffer.bytes <= bytes, "`{name}` has {} bytes per item, but `{step}` gives {bytes}", buffer.bytes);
    Ok((id, index))
}

fn arg(arg: &schema::Arg, buffers: &Buffers) -> Result<Arg> {
    let given = match arg {
        schema::Arg::Buffer(name) => return Ok(Arg::Buffer(buffers.find(name)?.0)),
        schema::Arg::Given(given) => given,
    };
    let integer = |number: &Number, bytes: usize, signed: bool| {
        let least = if signed { -1 << (8 * bytes - 1) } else { 0i128 };
        let most = least + (1 << (8 * bytes)) - 1;
        match number.as_i128() {
            Some(value) if (least..=most).contains(&value) => Ok(Arg::Bytes(value.to_le_bytes()[..bytes].to_vec())),
            _ => bail!("{number} is not a whole number from {least} to {most}"),
        }
    };
    match given {
        Given::Char(number) => integer(number, 1, true),
        Given::Uchar(number) => integer(number, 1, false),
        Given::Short(number) => integer(number, 2, true),
        Given::Ushort(number) => integer(number, 2, false),
        Given::Int(number) => integer(number, 4, true),
        Given::Uint(number) => integer(number, 4, false),
        Given::Long(number) => integer(number, 8, true),
        Given::Ulong(number) => integer(number, 8, false),
        Given::Hex(hex) if !hex.trim().is_empty() => parse_hex(hex).map(Arg::Bytes),
        Given::Local(bytes @ 1..) => Ok(Arg::Local(*bytes)),
        Given::Hex(_) | Given::Local(_) => bail!("an argument cannot be empty"),
        Given::Value(value) => Ok(Arg::Value(*value)),
    }
}

fn extent(size: &Size, stage: &schema::Stage, set: &DefineSet) -> Result<u64> {
    let extent = match size {
        Size::Number(number) => *number,
        Size::Define(name) => {
            let value = set.defines.get(name).or(stage.defines.get(name));
            let value = value.with_context(|| format!("the size `{name}` is not a define in every define set"))?;
            value.to_string().parse().ok().with_context(|| format!("the size `{name}` is {value}, not a number"))?
        }
    };
    ensure!((1..=MAX_WORK_ITEMS).contains(&extent), "a size must be from 1 to the limit of 2^32, not {extent}");
    Ok(extent)
}

fn extents(sizes: &Option<List<Size>>, stage: &schema::Stage, set: &DefineSet) -> Result<Option<Vec<usize>>> {
    let Some(sizes) = sizes else { return Ok(None) };
    let extents = sizes.as_slice().iter().map(|size| extent(size, stage, set)).collect::<Result<Vec<_>>>()?;
    ensure!((1..=3).contains(&extents.len()), "a size has one to three dimensions");
    let total = extents.iter().fold(1, |total: u64, &extent| total.saturating_mul(extent));
    ensure!(total <= MAX_WORK_ITEMS, "{extents:?} is more than the limit of 2^32 work items");
    Ok(Some(extents.into_iter().map(|extent| extent as usize).collect()))
}

fn max_local(stage: &schema::Stage, set: &DefineSet) -> Result<Option<usize>> {
    let Some(size) = &stage.max_local_size else { return Ok(None) };
    ensure!(stage.local_size.is_none(), "a stage takes `local_size` or `max_local_size`, not both");
    Ok(Some(extent(size, stage, set)? as usize))
}

fn lanes(stage: &schema::Stage, set: &DefineSet) -> Result<usize> {
    let lanes = stage.lanes.as_ref().map_or(Ok(1), |lanes| extent(lanes, stage, set))?;
    ensure!(lanes <= MAX_LANES, "{lanes} lanes are more than the limit of {MAX_LANES}");
    Ok(lanes as usize)
}

fn shape(stage: &schema::Stage, set: &DefineSet) -> Result<Shape> {
    let (local, global) = (extents(&stage.local_size, stage, set)?, extents(&stage.global_size, stage, set)?);
    let shape = Shape {
        local,
        max_local: max_local(stage, set)?,
        global,
        lanes: lanes(stage, set)?,
        item_axis: stage.item_axis,
    };
    if let Some(local) = shape.local.as_ref().filter(|local| !shape.is_divided_by(local)) {
        bail!("`local_size` {local:?} does not divide the range; see `global_size`, `lanes` and `item_axis`");
    }
    Ok(shape)
}
