//! A manifest as it is written. The doc comments here become the descriptions in its JSON Schema.

use indexmap::IndexMap;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::Number;

/// A TOML file with none of these at its top level is some other program's.
pub const OWN_KEYS: [&str; 11] = [
    "description",
    "vector_files",
    "requires",
    "buffers",
    "stage",
    "matrix",
    "variant",
    "vector",
    "sweep",
    "nonce",
    "search",
];

/// How to launch a kernel, and what must come out.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Manifest {
    /// One line, for `clvet list`.
    #[serde(default)]
    pub description: String,
    /// Folders searched for `#include "…"` after the including file's own.
    #[serde(default)]
    pub include: Vec<String>,
    /// Response files that are part of every run.
    #[serde(default)]
    pub vector_files: Vec<String>,
    #[serde(default)]
    pub requires: Requires,
    #[serde(default)]
    pub buffers: IndexMap<String, Buffer>,
    /// Kernels, run in order on the same buffers.
    pub stage: Vec<Stage>,
    /// Each combination of these defines is a test.
    #[serde(default)]
    pub matrix: IndexMap<String, Vec<Define>>,
    /// Define sets picked by hand, each crossed with the matrix.
    #[serde(default)]
    pub variant: Vec<Variant>,
    /// Known answers.
    #[serde(default)]
    pub vector: Vec<Vector>,
    pub sweep: Option<Sweep>,
    pub nonce: Option<Nonce>,
    pub search: Option<Search>,
}

/// What a device must have; the test is skipped on any other.
#[derive(Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Requires {
    #[serde(default)]
    pub extensions: Vec<String>,
    /// The least OpenCL version, such as "1.2".
    pub version: Option<String>,
    /// In bytes.
    pub global_memory: Option<u64>,
    /// In bytes.
    pub local_memory: Option<u64>,
    /// Whether the kernel needs 64-bit integers. Default: whether its source names such a type.
    pub int64: Option<bool>,
}

/// Takes exactly one of `item_bytes`, `length_of`, `hex`, `file` and `bytes`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Buffer {
    /// One slot of this size per item.
    pub item_bytes: Option<u64>,
    /// One uint per item: how many bytes of that buffer's slot are set.
    pub length_of: Option<String>,
    /// Shared by all items, with these contents.
    pub hex: Option<String>,
    /// Shared by all items, with this file's contents.
    pub file: Option<String>,
    /// Shared by all items, zeroed.
    pub bytes: Option<u64>,
    /// The kernel may overwrite what it was given.
    #[serde(default)]
    pub scratch: bool,
    /// On the device, the bytes in each word of this size are reversed.
    pub swap: Option<List<u64>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// The OpenCL C file.
    pub source: String,
    /// The kernel in that file.
    pub entry: String,
    /// What failures call this stage. Default: its entry.
    pub name: Option<String>,
    #[serde(default)]
    pub defines: Defines,
    /// Other build options.
    #[serde(default)]
    pub options: Vec<String>,
    #[serde(default)]
    pub args: Vec<Arg>,
    /// Default: the size that the kernel requires, else 64 or its limit.
    pub local_size: Option<List<Size>>,
    /// In place of that 64: this many work items, or as many as the kernel allows.
    pub max_local_size: Option<Size>,
    /// Launch at exactly this size, whatever the number of items.
    pub global_size: Option<List<Size>>,
    /// Work items per item. Default: 1.
    pub lanes: Option<Size>,
    /// 0: the range is items * lanes. 1: it is [lanes, items].
    #[serde(default)]
    pub item_axis: usize,
    /// For each buffer, the step of the sweep's reference that it holds after this stage.
    #[serde(default)]
    pub check: IndexMap<String, String>,
    pub only: Option<Mode>,
}

/// What a pass through the stages is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Items,
    Search,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a value, or a list of values, of the kind that this key takes")]
pub enum List<T> {
    One(T),
    Many(Vec<T>),
}

impl<T> List<T> {
    pub fn as_slice(&self) -> &[T] {
        match self {
            Self::One(one) => std::slice::from_ref(one),
            Self::Many(many) => many,
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected a positive number or the name of a define")]
pub enum Size {
    Number(u64),
    Define(String),
}

pub type Defines = IndexMap<String, Define>;

/// `true` defines the name, `false` leaves it undefined, and the rest is its value as written.
#[derive(Clone, PartialEq, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "expected true, false, a number or a string")]
pub enum Define {
    Flag(bool),
    Number(Number),
    Text(String),
}

impl std::fmt::Display for Define {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Flag(flag) => flag.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Text(text) => text.fmt(f),
        }
    }
}

#[derive(Deserialize, JsonSchema)]
#[serde(
    untagged,
    expecting = "expected a buffer's name, or a table such as { uint = 14 } with one of the keys \
    char, uchar, short, ushort, int, uint, long, ulong, hex, local, value (\"items\", \"first\" or \"target\")"
)]
pub enum Arg {
    Buffer(String),
    Given(Given),
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Given {
    Char(Number),
    Uchar(Number),
    Short(Number),
    Ushort(Number),
    Int(Number),
    Uint(Number),
    Long(Number),
    Ulong(Number),
    /// Raw bytes.
    Hex(String),
    /// Bytes of local memory.
    Local(u64),
    Value(Value),
}

/// An argument that changes from launch to launch.
#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Value {
    /// The number of items, a uint.
    Items,
    /// The first nonce, a uint.
    First,
    /// The search's target, 8 bytes.
    Target,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Variant {
    pub name: String,
    #[serde(default)]
    pub defines: Defines,
    #[serde(default)]
    pub requires: Requires,
}

/// One item's inputs and expected outputs, in hex, by buffer.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Vector {
    pub name: Option<String>,
    #[serde(default)]
    pub input: IndexMap<String, String>,
    #[serde(default)]
    pub expect: IndexMap<String, String>,
}

/// Seeded random inputs, checked against a host reference.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Sweep {
    /// See `clvet list --references`.
    pub reference: String,
    pub input: String,
    /// It may be left out if a stage has a `check`.
    pub output: Option<String>,
    /// How many bytes at the start of each output slot are compared. Default: all.
    pub output_bytes: Option<u64>,
    /// Default: 4096.
    pub items: Option<u64>,
}

/// For kernels that take one shared header and derive each item's nonce.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Nonce {
    /// A shared buffer of 76 bytes or more.
    pub header: String,
    #[serde(default)]
    pub from: NonceFrom,
    /// The kernel puts the nonce into bytes 76..80 big-endian.
    #[serde(default)]
    pub big_endian: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum NonceFrom {
    /// The first nonce is the launch's global offset.
    #[default]
    GlobalId,
    /// The kernel takes { value = "first" }.
    Argument,
}

/// A scan for the nonces whose result meets a target.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Search {
    /// The host reference that confirms hits.
    pub reference: Option<String>,
    /// Nonces in the short search that is part of every run. Default: 1024.
    pub count: Option<u64>,
    pub hits: Hits,
    pub target: Option<Target>,
}

/// The layout of the hit list. Offsets are in bytes.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Hits {
    pub buffer: String,
    /// Where the uint that counts hits is. Default: 0.
    #[serde(default)]
    pub count_at: u64,
    /// Where the first nonce is. Default: 4.
    pub first_at: Option<u64>,
    /// From one nonce to the next. Default: 4.
    pub stride: Option<u64>,
    /// Entries in the list. Default: as many as fit.
    pub capacity: Option<u64>,
    /// Nonces are stored big-endian.
    #[serde(default)]
    pub big_endian: bool,
    /// False if hits that come at the same time can overwrite each other. Default: true.
    pub atomic: Option<bool>,
}

/// A place in a shared buffer for the target, a little-endian u64.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Target {
    pub buffer: String,
    #[serde(default)]
    pub at: u64,
    pub swap: Option<List<u64>>,
}
