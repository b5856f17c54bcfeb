//! What the parent and a worker say to each other. A worker answers each request with events, the last being `Done`.

use std::ffi::OsString;
use std::io::{self, Read, Write};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_bytes::ByteBuf;

#[derive(Serialize, Deserialize)]
pub enum Request {
    /// Calls that killed an earlier worker and that this one must leave out.
    Avoid(Vec<Call>),
    /// Loads the driver and lists its platforms and devices.
    List,
    DescribePlatform(usize),
    DescribeDevice(Place),
    /// Makes the context and the queue.
    Open(Place),
    /// Compiles these side by side, so that `Build` finds them ready, and tells of any that failed.
    BuildAhead(Vec<Build>),
    Build(Build),
    Launch(Launch),
    /// Releases all kernels, programs and buffers.
    Release,
    /// Releases the rest and exits, so its only answer is an error.
    Close,
}

/// A device's platform and its place there.
pub type Place = (usize, usize);

/// Values by their names in OpenCL.
pub type Properties = Vec<(String, Result<String, Error>)>;

#[derive(Serialize, Deserialize)]
pub enum Event {
    Entering(Call),
    /// For the log: a build's status and log, or what the context's callback said.
    Note(String),
    /// A failed call that the work can do without.
    Trouble(Call, String),
    Done(Result<Reply, Error>),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    Ready,
    /// For each platform, its number of devices; and the driver's file, if that is known.
    Platforms(Vec<Result<usize, Error>>, Option<OsString>),
    Properties(Properties),
    Built(Kernel),
    Launched(Outcome),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Call {
    pub function: String,
    /// What an information call asks for. In `Avoid`, `None` stands for everything.
    pub query: Option<String>,
}

impl Call {
    pub fn new(function: &str) -> Self {
        Self { function: function.into(), query: None }
    }

    /// Whether a test can reach its verdict without this call.
    pub fn is_optional(&self) -> bool {
        self.function.ends_with("Info") || self.function.starts_with("clRelease") || self.function == "exit"
    }
}

impl std::fmt::Display for Call {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.query {
            Some(query) => write!(f, "{}({query})", self.function),
            None => f.write_str(&self.function),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Error {
    pub call: Call,
    pub cause: Cause,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Cause {
    Code(i32),
    NoLoader(String),
    /// The driver's library cannot be loaded, or is no driver.
    BadLibrary(String),
    Avoided,
    Other(String),
}

#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Build {
    pub source: String,
    pub options: String,
    pub entry: String,
    /// Whether to ask what kind each argument is.
    pub describe_args: bool,
}

/// What the driver would say of a kernel.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Kernel {
    pub id: usize,
    pub required_group: Option<[usize; 3]>,
    pub max_group: Option<usize>,
    pub local_bytes: Option<u64>,
    pub args: Option<Vec<Option<Space>>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Space {
    Global,
    Constant,
    Local,
    Private,
}

/// One pass through a test's stages.
#[derive(Serialize, Deserialize)]
pub struct Launch {
    pub buffers: Vec<Buffer>,
    pub steps: Vec<Step>,
    /// Whether to take each step's time from its event, not from the clock.
    pub profile: bool,
}

#[derive(Serialize, Deserialize)]
pub struct Buffer {
    /// 0 for one that no step takes.
    pub bytes: usize,
    pub guard: usize,
    pub content: Content,
    /// Whether to look for changes to `content` afterwards.
    pub watch: bool,
}

#[derive(Serialize, Deserialize)]
pub enum Content {
    /// Whatever the last pass left.
    Keep,
    Fill(u8),
    /// These bytes, over and over.
    Tiles(ByteBuf),
    /// Rows of these lengths, each at the start of a slot that is otherwise [`JUNK`], over and over.
    Rows {
        slot: usize,
        lengths: Vec<u32>,
        bytes: ByteBuf,
    },
}

/// Not zero, so that a kernel that reads past its message's end goes wrong.
pub const JUNK: u8 = 0xe7;

#[derive(Serialize, Deserialize)]
pub struct Step {
    pub kernel: usize,
    pub args: Vec<Arg>,
    pub offset: Option<Vec<usize>>,
    pub global: Vec<usize>,
    pub local: Vec<usize>,
    /// Buffers to read after this step, each with the size after which it should repeat itself.
    pub reads: Vec<(usize, usize)>,
}

#[derive(Serialize, Deserialize)]
pub enum Arg {
    Buffer(usize),
    Bytes(Vec<u8>),
    Local(usize),
}

#[derive(Default, Serialize, Deserialize)]
pub struct Outcome {
    /// In the order of the steps' `reads`.
    pub outputs: Vec<Output>,
    pub changes: Vec<Change>,
    /// For each step.
    pub seconds: Vec<f64>,
}

/// A buffer, cut into tiles. Those that repeat the first are not sent again.
#[derive(Serialize, Deserialize, Hash)]
pub struct Output {
    pub first: ByteBuf,
    pub rest: Vec<Option<ByteBuf>>,
}

/// Bytes that are no longer what was written.
#[derive(Serialize, Deserialize, Hash)]
pub struct Change {
    pub buffer: usize,
    /// If so, the offsets count from the buffer's end.
    pub in_guard: bool,
    pub first: usize,
    pub last: usize,
}

/// Opens a worker's stream, which until then is its standard output and may hold anything.
pub const GREETING: &[u8] = b"\0clvet worker\n";

pub fn send(stream: &mut impl Write, message: &impl Serialize) -> io::Result<()> {
    let mut frame = postcard::to_extend(message, vec![0; 8]).map_err(io::Error::other)?;
    let length = frame.len() as u64 - 8;
    frame[..8].copy_from_slice(&length.to_le_bytes());
    stream.write_all(&frame)
}

pub fn receive<T: DeserializeOwned>(stream: &mut impl Read) -> io::Result<T> {
    let mut length = [0; 8];
    stream.read_exact(&mut length)?;
    let length = u64::from_le_bytes(length);
    // A worker whose memory a kernel has overwritten may claim any length.
    let mut frame = Vec::with_capacity(length.min(1 << 24) as usize);
    stream.take(length).read_to_end(&mut frame)?;
    postcard::from_bytes(&frame).map_err(io::Error::other)
}
