//! Fits a test's built stages to a device: the size of each work-group, and how many items a launch can have.

use num_integer::{gcd, lcm};

use super::Stop;
use crate::manifest::{Arg, Manifest, Mode, Shape, Stage};
use crate::plan::Test;
use crate::supervisor::Device;
use crate::worker::protocol::{Kernel, Space};

const DEFAULT_GROUP: usize = 64;
/// PoCL compiles a kernel again for a range of 65,536 or more.
const MOST_CPU_WORK_ITEMS: usize = 1 << 15;
const MOST_ITEMS: usize = 1 << 22;
/// Even if a manifest demands more: the parent needs memory for each item that it judges.
const LARGEST_LAUNCH: usize = 1 << 24;
/// Work items that keep all of one compute unit's schedulers equally busy.
const WAVE: usize = 128;
/// The most bytes that one launch sends and fetches.
const MOST_MOVED: usize = 64 << 20;

pub struct Fitted {
    /// Its place among the manifest's stages.
    pub index: usize,
    pub kernel: Kernel,
    pub shape: Shape,
    pub local: Vec<usize>,
}

impl Fitted {
    pub fn global(&self, items: usize) -> Vec<usize> {
        let mut global = match (&self.shape.global, self.shape.item_axis) {
            (Some(global), _) => global.clone(),
            (None, 0) => vec![items * self.shape.lanes],
            (None, _) => vec![self.shape.lanes, items],
        };
        global.resize(self.local.len(), 1);
        global
    }

    /// The fewest items that fill whole work-groups.
    fn group(&self) -> usize {
        match (&self.shape.global, self.shape.item_axis) {
            (Some(_), _) => 1,
            (None, 0) => self.local[0] / gcd(self.local[0], self.shape.lanes),
            (None, _) => self.local[1],
        }
    }
}

pub struct Fit {
    pub stages: Vec<Fitted>,
    /// A launch has a multiple of this many items,
    pub group: usize,
    /// and no more than this.
    pub most: usize,
    /// For each buffer that a stage takes, the size up to which guard bytes can be added.
    pub ceilings: Vec<Option<usize>>,
}

impl Fit {
    /// `resize` asks for work-groups of that many items wherever the kernel leaves the choice.
    pub fn new(
        test: &Test,
        device: &Device,
        mode: Mode,
        kernels: Vec<Kernel>,
        resize: Option<usize>,
    ) -> Result<Self, Stop> {
        let manifest = test.manifest();
        let mut stages = Vec::new();
        for ((index, stage), kernel) in manifest.stages_for(mode).zip(kernels) {
            check_arguments(stage, &kernel)?;
            // A declared need has been checked already, and some drivers overstate a kernel's.
            if test.set.requires.iter().all(|requires| requires.local_memory.is_none()) {
                check_local_memory(stage, &kernel, limit(device, "CL_DEVICE_LOCAL_MEM_SIZE") as u64)?;
            }
            let shape = stage.shape(&test.set).expect("shapes are checked when tests are planned");
            let local = local_size(stage, &shape, &kernel, device, resize)?;
            stages.push(Fitted { index, kernel, shape, local });
        }

        let mut group = stages.iter().map(Fitted::group).fold(1, |all, one| lcm(all, one).min(1 << 31));
        // A stage of a fixed size that works on slots fixes the number of items.
        let on_slots =
            |fitted: &&Fitted| manifest.stages[fitted.index].buffers().any(|id| !manifest.buffers[id].is_shared());
        let items = |fitted: &Fitted| {
            Some(fitted.shape.global.as_ref()?.iter().product::<usize>().div_ceil(fitted.shape.lanes))
        };
        let fixed = stages.iter().filter(on_slots).filter_map(items).max();
        let most = match fixed {
            Some(items) => {
                group = items.next_multiple_of(group);
                group
            }
            None if device.is_cpu() => MOST_CPU_WORK_ITEMS / stages.iter().map(|s| s.shape.lanes).max().unwrap_or(1),
            None => MOST_ITEMS,
        };

        if group > LARGEST_LAUNCH && stages.iter().any(|fitted| on_slots(&fitted)) {
            return Err(Stop::Mismatch(format!(
                "one launch would have {group} items, more than the limit of 2^24; see `global_size` and `local_size`"
            )));
        }

        let ceilings = ceilings(manifest, device, &stages);
        let most = most.min(items_in_memory(manifest, device, mode, &ceilings, group)?);
        // On a GPU, all compute units would wait for those that have one work-group more. With only a few waves,
        // rounding down would lose more than that.
        let wave = lcm(group, device.compute_units() * WAVE);
        let step = if !device.is_cpu() && most >= 4 * wave { wave } else { group };
        Ok(Self { stages, group, most: (most - most % step).max(group), ceilings })
    }
}

/// A size that the device states. One that it would not say is no limit.
fn limit(device: &Device, property: &str) -> usize {
    device.number(property).map_or(usize::MAX, |limit| limit.try_into().unwrap_or(usize::MAX))
}

/// See [`Fit::ceilings`].
fn ceilings(manifest: &Manifest, device: &Device, stages: &[Fitted]) -> Vec<Option<usize>> {
    let mut constant = vec![false; manifest.buffers.len()];
    let mut ceilings = vec![None; manifest.buffers.len()];
    for Fitted { index, kernel, .. } in stages {
        for (place, arg) in manifest.stages[*index].args.iter().enumerate() {
            let Arg::Buffer(id) = *arg else { continue };
            let (buffer, most) = (&manifest.buffers[id], limit(device, "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE"));
            let space = kernel.args.as_ref().and_then(|spaces| spaces[place]);
            constant[id] |= space.map_or(buffer.is_shared() && buffer.bytes <= most, |space| space == Space::Constant);
            ceilings[id] =
                Some(limit(device, "CL_DEVICE_MAX_MEM_ALLOC_SIZE").min(if constant[id] { most } else { usize::MAX }));
        }
    }
    for stage in stages.iter().map(|fitted| &manifest.stages[fitted.index]) {
        // Some devices hold all of a kernel's constant buffers to the limit together, guards included.
        let tables: Vec<_> = stage.buffers().filter(|&id| constant[id] && manifest.buffers[id].is_shared()).collect();
        let bytes = tables.iter().map(|&id| manifest.buffers[id].bytes).sum();
        let Some(spare) = limit(device, "CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE").checked_sub(bytes) else { continue };
        for &id in &tables {
            ceilings[id] = ceilings[id].min(Some(manifest.buffers[id].bytes + spare / tables.len()));
        }
    }
    ceilings
}

/// The most items that a launch has the memory for. It is a skip if not even `group` of them fit.
fn items_in_memory(
    manifest: &Manifest,
    device: &Device,
    mode: Mode,
    ceilings: &[Option<usize>],
    group: usize,
) -> Result<usize, Stop> {
    let mut most = usize::MAX;
    let (mut shared, mut per_item, mut moved) = (0usize, 0usize, 0usize);
    for (buffer, ceiling) in manifest.buffers.iter().zip(ceilings).filter_map(|(buffer, c)| Some((buffer, (*c)?))) {
        let least = if buffer.is_shared() { buffer.bytes } else { buffer.bytes.saturating_mul(group) };
        if least > ceiling {
            return Err(Stop::Skip(format!(
                "`{}` needs {least} bytes of memory; the device's limit is {ceiling}",
                buffer.name
            )));
        }
        if buffer.is_shared() {
            shared += buffer.bytes;
        } else {
            most = most.min(ceiling.saturating_sub(super::launch::GUARD) / buffer.bytes);
            per_item += buffer.bytes;
            moved += if mode == Mode::Items && !buffer.scratch { buffer.bytes } else { 0 };
        }
    }
    let (least, memory) =
        (per_item.saturating_mul(group).saturating_add(shared), limit(device, "CL_DEVICE_GLOBAL_MEM_SIZE"));
    if least > memory {
        return Err(Stop::Skip(format!("one work-group needs {least} bytes of memory; the device has {memory}")));
    }
    // Other workers, and a desktop, need their share.
    let cap = if device.is_cpu() || memory == usize::MAX { 64 << 20 } else { u32::MAX as usize };
    let budget = (memory / 16).min(cap).saturating_sub(shared);
    Ok(most.min(budget / per_item.max(1)).min(MOST_MOVED / moved.max(1)))
}

fn check_arguments(stage: &Stage, kernel: &Kernel) -> Result<(), Stop> {
    let Some(spaces) = &kernel.args else { return Ok(()) };
    let (entry, takes, given) = (stage.entry(), spaces.len(), stage.args.len());
    if takes != given {
        return Err(Stop::Mismatch(format!("`{entry}` takes {takes} arguments, but the manifest gives {given}")));
    }
    for (number, (arg, space)) in (1..).zip(stage.args.iter().zip(spaces)) {
        let wanted = match (space, arg) {
            (None, _)
            | (Some(Space::Global | Space::Constant), Arg::Buffer(_))
            | (Some(Space::Local), Arg::Local(_)) => continue,
            (Some(Space::Private), Arg::Bytes(_) | Arg::Value(_)) => continue,
            (Some(Space::Global | Space::Constant), _) => "a buffer",
            (Some(Space::Local), _) => "local memory, as in { local = 1024 }",
            (Some(Space::Private), _) => "a value, as in { uint = 14 }",
        };
        return Err(Stop::Mismatch(format!("argument {number} of `{entry}` must be {wanted}")));
    }
    Ok(())
}

fn check_local_memory(stage: &Stage, kernel: &Kernel, has: u64) -> Result<(), Stop> {
    let given = stage.args.iter().filter_map(|arg| if let Arg::Local(bytes) = arg { Some(*bytes) } else { None });
    let needs = given.fold(kernel.local_bytes.unwrap_or(0), u64::saturating_add);
    if needs > has {
        return Err(Stop::Skip(format!(
            "`{}` needs {needs} bytes of local memory; the device has {has}",
            stage.entry()
        )));
    }
    Ok(())
}

fn local_size(
    stage: &Stage,
    shape: &Shape,
    kernel: &Kernel,
    device: &Device,
    resize: Option<usize>,
) -> Result<Vec<usize>, Stop> {
    let limit =
        kernel.max_group.into_iter().chain(device.number("CL_DEVICE_MAX_WORK_GROUP_SIZE").map(|most| most as usize));
    let limit = limit.min().unwrap_or(usize::MAX);
    let extents = device.text("CL_DEVICE_MAX_WORK_ITEM_SIZES").unwrap_or_default().split(' ');
    let extents: Vec<usize> = extents.map_while(|extent| extent.parse().ok().filter(|&extent| extent > 0)).collect();
    let extent = |axis: usize| extents.get(axis).map_or(limit, |&extent| extent.min(limit));
    let holding = |items: usize| match (&shape.global, shape.item_axis) {
        (Some(global), _) => vec![(1..=items).rfind(|&size| global[0].is_multiple_of(size)).unwrap_or(1)],
        (None, 0) => vec![items * shape.lanes],
        (None, _) => vec![shape.lanes, items],
    };
    let mut local = match (kernel.required_group, resize, &shape.local) {
        (None, Some(items), _) if stage.size_define().is_none() => holding(items),
        (_, _, Some(declared)) => declared.clone(),
        (Some(required), ..) => {
            required[..required.iter().rposition(|&extent| extent > 1).map_or(1, |last| last + 1)].to_vec()
        }
        (None, ..) => {
            let wanted = shape.max_local.unwrap_or(DEFAULT_GROUP);
            // With powers of two, the stages' sizes have a small common multiple.
            let size = if wanted > extent(0) { 1 << extent(0).ilog2() } else { wanted };
            holding((size / shape.lanes).clamp(1, extent(shape.item_axis)))
        }
    };
    local.resize(local.len().max(shape.global.as_ref().map_or(shape.item_axis + 1, Vec::len)), 1);

    let entry = stage.entry();
    if let Some(required) =
        kernel.required_group.filter(|all| (0..3).any(|axis| all[axis] != *local.get(axis).unwrap_or(&1)))
    {
        return Err(Stop::Mismatch(format!(
            "`{entry}` requires work-groups of {required:?}, but `local_size` is {local:?}"
        )));
    }
    if !shape.is_divided_by(&local) {
        let why = "which do not divide its range; see `global_size`, `lanes` and `item_axis`";
        return Err(Stop::Mismatch(format!("`{entry}` requires work-groups of {local:?}, {why}")));
    }
    if local.iter().product::<usize>() > limit || local.iter().enumerate().any(|(axis, &size)| size > extent(axis)) {
        let room = (0..local.len()).map(extent).collect::<Vec<_>>();
        return Err(Stop::Skip(format!(
            "`{entry}` needs a work-group of {local:?}; the device has room for {limit} within {room:?}"
        )));
    }
    Ok(local)
}
