//! What we ask of a platform and a device. Nothing here tells one machine from another of its kind.

use ocl::ffi::{cl_device_id, cl_platform_id};

use super::api::{self, Result, info};
use super::protocol::{Call, Cause, Error, Properties};
use crate::manifest::parse_version;

#[derive(Clone, Copy)]
enum Kind {
    Text,
    Number,
    Hex,
    Flag,
    Sizes,
    /// The names of the values 0, 1, 2 and so on.
    Choice(&'static [&'static str]),
    /// The names of the bits, lowest first.
    Bits(&'static [&'static str]),
    /// `cl_name_version` entries.
    Names,
}

/// When a device has to know a query.
#[derive(Clone, Copy)]
enum When {
    Always,
    Since(u32, u32),
    With(&'static str),
}

use Kind::{Bits, Choice, Flag, Hex, Names, Number, Sizes, Text};
use When::{Always, Since, With};

type Row = (&'static str, u32, Kind, When);

macro_rules! row {
    ($name:ident, $kind:expr, $when:expr) => {
        (stringify!($name), ocl::ffi::$name, $kind, $when)
    };
}

const FLOAT: Kind = Bits(&["denorm", "inf-nan", "nearest", "zero", "inf", "fma", "soft", "exact-divide-sqrt"]);
const ATOMIC: Kind = Bits(&["relaxed", "acq-rel", "seq-cst", "work-item", "work-group", "device", "all-devices"]);
const NVIDIA: When = With("cl_nv_device_attribute_query");
const AMD: When = With("cl_amd_device_attribute_query");

const PLATFORM: &[Row] = &[
    row!(CL_PLATFORM_NAME, Text, Always),
    row!(CL_PLATFORM_VENDOR, Text, Always),
    row!(CL_PLATFORM_VERSION, Text, Always),
    row!(CL_PLATFORM_PROFILE, Text, Always),
    row!(CL_PLATFORM_EXTENSIONS, Text, Always),
];

/// The version and the extensions come before the rows that depend on them.
const DEVICE: &[Row] = &[
    row!(CL_DEVICE_NAME, Text, Always),
    row!(CL_DEVICE_VENDOR, Text, Always),
    row!(CL_DEVICE_VENDOR_ID, Hex, Always),
    row!(CL_DEVICE_TYPE, Bits(&["default", "cpu", "gpu", "accelerator", "custom"]), Always),
    row!(CL_DRIVER_VERSION, Text, Always),
    row!(CL_DEVICE_VERSION, Text, Always),
    row!(CL_DEVICE_PROFILE, Text, Always),
    row!(CL_DEVICE_EXTENSIONS, Text, Always),
    row!(CL_DEVICE_OPENCL_C_VERSION, Text, Since(1, 1)),
    ("CL_DEVICE_OPENCL_C_FEATURES", 0x106F, Names, Since(3, 0)),
    row!(CL_DEVICE_AVAILABLE, Flag, Always),
    row!(CL_DEVICE_COMPILER_AVAILABLE, Flag, Always),
    row!(CL_DEVICE_LINKER_AVAILABLE, Flag, Since(1, 2)),
    row!(CL_DEVICE_MAX_COMPUTE_UNITS, Number, Always),
    row!(CL_DEVICE_MAX_CLOCK_FREQUENCY, Number, Always),
    row!(CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS, Number, Always),
    row!(CL_DEVICE_MAX_WORK_ITEM_SIZES, Sizes, Always),
    row!(CL_DEVICE_MAX_WORK_GROUP_SIZE, Number, Always),
    ("CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE", 0x1067, Number, Since(3, 0)),
    ("CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT", 0x1065, Flag, Since(3, 0)),
    ("CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT", 0x1068, Flag, Since(3, 0)),
    row!(CL_DEVICE_MAX_NUM_SUB_GROUPS, Number, Since(2, 1)),
    row!(CL_DEVICE_ADDRESS_BITS, Number, Always),
    row!(CL_DEVICE_ENDIAN_LITTLE, Flag, Always),
    row!(CL_DEVICE_GLOBAL_MEM_SIZE, Number, Always),
    row!(CL_DEVICE_MAX_MEM_ALLOC_SIZE, Number, Always),
    row!(CL_DEVICE_GLOBAL_MEM_CACHE_TYPE, Choice(&["none", "read-only", "read-write"]), Always),
    row!(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE, Number, Always),
    row!(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, Number, Always),
    row!(CL_DEVICE_LOCAL_MEM_TYPE, Choice(&["none", "local", "global"]), Always),
    row!(CL_DEVICE_LOCAL_MEM_SIZE, Number, Always),
    row!(CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE, Number, Always),
    row!(CL_DEVICE_MAX_CONSTANT_ARGS, Number, Always),
    row!(CL_DEVICE_MAX_PARAMETER_SIZE, Number, Always),
    row!(CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE, Number, Since(2, 0)),
    row!(CL_DEVICE_MEM_BASE_ADDR_ALIGN, Number, Always),
    row!(CL_DEVICE_MIN_DATA_TYPE_ALIGN_SIZE, Number, Always),
    row!(CL_DEVICE_HOST_UNIFIED_MEMORY, Flag, Since(1, 1)),
    row!(CL_DEVICE_ERROR_CORRECTION_SUPPORT, Flag, Always),
    row!(CL_DEVICE_SVM_CAPABILITIES, Bits(&["coarse-buffer", "fine-buffer", "fine-system", "atomics"]), Since(2, 0)),
    ("CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES", 0x1063, ATOMIC, Since(3, 0)),
    ("CL_DEVICE_ATOMIC_FENCE_CAPABILITIES", 0x1064, ATOMIC, Since(3, 0)),
    ("CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT", 0x1069, Flag, Since(3, 0)),
    row!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR, Number, Always),
    row!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT, Number, Always),
    row!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT, Number, Always),
    row!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG, Number, Always),
    row!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT, Number, Always),
    row!(CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE, Number, Always),
    row!(CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR, Number, Since(1, 1)),
    row!(CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT, Number, Since(1, 1)),
    row!(CL_DEVICE_NATIVE_VECTOR_WIDTH_INT, Number, Since(1, 1)),
    row!(CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG, Number, Since(1, 1)),
    row!(CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, Number, Since(1, 1)),
    row!(CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE, Number, Since(1, 1)),
    row!(CL_DEVICE_SINGLE_FP_CONFIG, FLOAT, Always),
    row!(CL_DEVICE_DOUBLE_FP_CONFIG, FLOAT, With("cl_khr_fp64")),
    row!(CL_DEVICE_IMAGE_SUPPORT, Flag, Always),
    row!(CL_DEVICE_EXECUTION_CAPABILITIES, Bits(&["kernel", "native-kernel"]), Always),
    row!(CL_DEVICE_QUEUE_PROPERTIES, Bits(&["out-of-order", "profiling"]), Always),
    row!(CL_DEVICE_PROFILING_TIMER_RESOLUTION, Number, Always),
    row!(CL_DEVICE_PRINTF_BUFFER_SIZE, Number, Since(1, 2)),
    row!(CL_DEVICE_PARTITION_MAX_SUB_DEVICES, Number, Since(1, 2)),
    row!(CL_DEVICE_IL_VERSION, Text, With("cl_khr_il_program")),
    ("CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", 0x4000, Number, NVIDIA),
    ("CL_DEVICE_COMPUTE_CAPABILITY_MINOR_NV", 0x4001, Number, NVIDIA),
    ("CL_DEVICE_REGISTERS_PER_BLOCK_NV", 0x4002, Number, NVIDIA),
    ("CL_DEVICE_WARP_SIZE_NV", 0x4003, Number, NVIDIA),
    ("CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV", 0x4005, Flag, NVIDIA),
    ("CL_DEVICE_BOARD_NAME_AMD", 0x4038, Text, AMD),
    ("CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD", 0x4040, Number, AMD),
    ("CL_DEVICE_WAVEFRONT_WIDTH_AMD", 0x4043, Number, AMD),
    ("CL_DEVICE_LOCAL_MEM_BANKS_AMD", 0x4048, Number, AMD),
    ("CL_DEVICE_SUB_GROUP_SIZES_INTEL", 0x4108, Sizes, With("cl_intel_required_subgroup_size")),
];

pub fn of_platform(platform: cl_platform_id) -> Properties {
    // SAFETY: the handle is the driver's own, and `info!` passes the room that it names.
    query("clGetPlatformInfo", PLATFORM, |name, id| unsafe { info!(name, clGetPlatformInfo(platform, id)) })
}

pub fn of_device(device: cl_device_id) -> Properties {
    // SAFETY: as above.
    query("clGetDeviceInfo", DEVICE, |name, id| unsafe { info!(name, clGetDeviceInfo(device, id)) })
}

fn query(function: &str, rows: &[Row], ask: impl Fn(&str, u32) -> Result<Vec<u8>>) -> Properties {
    let mut answers = Properties::new();
    for &(name, id, kind, when) in rows {
        let known =
            |name: &str| answers.iter().find(|(known, _)| known == name).and_then(|(_, value)| value.as_deref().ok());
        let applies = match when {
            Always => true,
            Since(major, minor) => {
                known("CL_DEVICE_VERSION").and_then(parse_version).unwrap_or((1, 1)) >= (major, minor)
            }
            With(extension) => {
                known("CL_DEVICE_EXTENSIONS").is_some_and(|all| all.split(' ').any(|one| one == extension))
            }
        };
        if applies {
            let answer = ask(name, id).and_then(|bytes| match kind {
                // No answer is not 0 or `false`.
                Number | Hex | Flag | Choice(_) | Bits(_) if bytes.is_empty() => {
                    let call = Call { function: function.into(), query: Some(name.into()) };
                    Err(Error { call, cause: Cause::Other("gave no value and no error".into()) })
                }
                _ => Ok(render(kind, &bytes)),
            });
            answers.push((name.into(), answer));
        }
    }
    answers
}

fn render(kind: Kind, bytes: &[u8]) -> String {
    let number = api::number(bytes);
    let words: Vec<String> = match kind {
        Text => api::text(&bytes[..bytes.len().min(1 << 16)]).split_whitespace().map(Into::into).collect(),
        Number => return number.to_string(),
        Hex => return format!("{number:#x}"),
        Flag => return (number != 0).to_string(),
        Choice(names) => return names.get(number as usize).map_or(number.to_string(), ToString::to_string),
        Sizes => api::sizes(bytes).iter().take(64).map(usize::to_string).collect(),
        Bits(names) => {
            (0..).zip(names).filter(|(bit, _)| number >> bit & 1 != 0).map(|(_, name)| name.to_string()).collect()
        }
        // Each entry is a version of 4 bytes and a name of up to 64.
        Names => bytes
            .chunks_exact(68)
            .take(256)
            .flat_map(|entry| entry[4..].split(|&b| b == 0).next())
            .map(api::text)
            .collect(),
    };
    words.join(" ")
}
