//! What each algorithm must give, computed on the host. Nothing here knows of OpenCL.

mod aes;
mod blake;
mod bmw;
pub mod builtins;
mod cubehash;
mod echo;
mod luffa;
pub mod neoscrypt;
mod romix;
mod scrypt;
mod shavite;
mod simd;

use std::sync::OnceLock;

use sha2::Digest;

struct Hash(&'static str, fn(&[u8]) -> Vec<u8>);

fn rust_crypto<D: Digest>(message: &[u8]) -> Vec<u8> {
    D::digest(message).to_vec()
}

const BLAKE: Hash = Hash("blake512", |message| blake::blake512(message).into());
const BLAKE2S: Hash = Hash("blake2s256", rust_crypto::<blake2::Blake2s256>);
const BMW: Hash = Hash("bmw512", |message| bmw::bmw512(message).into());
const CUBEHASH: Hash = Hash("cubehash512", |message| cubehash::cubehash512(message).into());
const ECHO: Hash = Hash("echo512", |message| echo::echo512(message).into());
const GROESTL: Hash = Hash("groestl512", rust_crypto::<groestl::Groestl512>);
const JH: Hash = Hash("jh512", rust_crypto::<jh::Jh512>);
const KECCAK: Hash = Hash("keccak512", rust_crypto::<sha3::Keccak512>);
const LUFFA: Hash = Hash("luffa512", |message| luffa::luffa512(message).into());
const SHA256: Hash = Hash("sha256", rust_crypto::<sha2::Sha256>);
const SHAVITE: Hash = Hash("shavite512", |message| shavite::shavite512(message).into());
const SIMD: Hash = Hash("simd512", |message| simd::simd512(message).into());
const SKEIN: Hash = Hash("skein512", rust_crypto::<skein::Skein512_512>);

pub static ALL: [Reference; 21] = [
    hash(BLAKE),
    hash(BLAKE2S),
    hash(BMW),
    hash(CUBEHASH),
    hash(ECHO),
    hash(GROESTL),
    hash(JH),
    hash(KECCAK),
    hash(LUFFA),
    hash(SHA256),
    hash(SHAVITE),
    hash(SIMD),
    hash(SKEIN),
    on_header("fresh", Method::Chain(&[SHAVITE, SIMD, SHAVITE, SIMD, ECHO])),
    on_header("myr-groestl", Method::Chain(&[GROESTL, SHA256])),
    on_header("neoscrypt", Method::Traced(neoscrypt::STEPS, neoscrypt::trace)),
    on_header("qubit", Method::Chain(&[LUFFA, CUBEHASH, SHAVITE, SIMD, ECHO])),
    on_header("scrypt", Method::Traced(scrypt::STEPS, scrypt::trace)),
    on_header("sha256d", Method::Chain(&[SHA256, SHA256])),
    on_header("x11", Method::Chain(&[BLAKE, BMW, GROESTL, SKEIN, JH, KECCAK, LUFFA, CUBEHASH, SHAVITE, SIMD, ECHO])),
    Reference::new("builtins", Some(64), Method::Operations),
];

pub fn find(name: &str) -> Option<&'static Reference> {
    ALL.iter().find(|reference| reference.name == name)
}

pub struct Reference {
    pub name: &'static str,
    /// `None` if it takes any length.
    pub input_bytes: Option<usize>,
    method: Method,
    step_bytes: OnceLock<Vec<usize>>,
}

/// The value after each step. The last is the digest.
pub type Trace = Vec<Vec<u8>>;

enum Method {
    Single(Hash),
    /// Each hash takes the whole digest of the one before, and the last digest is cut to 32 bytes.
    Chain(&'static [Hash]),
    /// The names of all steps but the last, and a function that gives them all.
    Traced(&'static [&'static str], fn(&[u8]) -> Trace),
    Operations,
}

const fn hash(hash: Hash) -> Reference {
    Reference::new(hash.0, None, Method::Single(hash))
}

const fn on_header(name: &'static str, method: Method) -> Reference {
    Reference::new(name, Some(80), method)
}

impl Reference {
    const fn new(name: &'static str, input_bytes: Option<usize>, method: Method) -> Self {
        Self { name, input_bytes, method, step_bytes: OnceLock::new() }
    }

    /// The steps' names. A hash that a chain uses for the second time ends in `-2`.
    pub fn steps(&self) -> Vec<String> {
        let names: Vec<_> = match &self.method {
            Method::Single(hash) => vec![hash.0],
            Method::Chain(hashes) => hashes.iter().map(|hash| hash.0).collect(),
            Method::Traced(steps, _) => steps.iter().copied().chain([self.name]).collect(),
            Method::Operations => builtins::OPERATIONS.iter().map(|operation| operation.name).collect(),
        };
        let number = |(index, name): (usize, &&str)| match names[..index].contains(name) {
            true => format!("{name}-2"),
            false => name.to_string(),
        };
        names.iter().enumerate().map(number).collect()
    }

    /// # Panics
    /// If the message is not of `input_bytes`.
    pub fn trace(&self, message: &[u8]) -> Trace {
        match &self.method {
            Method::Single(hash) => vec![hash.1(message)],
            Method::Chain(hashes) => {
                let mut trace = Trace::with_capacity(hashes.len());
                for hash in *hashes {
                    trace.push(hash.1(trace.last().map_or(message, Vec::as_slice)));
                }
                trace[hashes.len() - 1].truncate(32);
                trace
            }
            Method::Traced(_, trace) => trace(message),
            Method::Operations => {
                let input = message.try_into().expect("the operations take 64 bytes");
                builtins::OPERATIONS.iter().map(|operation| (operation.compute)(input).into()).collect()
            }
        }
    }

    pub fn digest(&self, message: &[u8]) -> Vec<u8> {
        self.trace(message).pop().expect("a reference has a step")
    }

    pub fn step_bytes(&self) -> &[usize] {
        self.step_bytes
            .get_or_init(|| self.trace(&vec![0; self.input_bytes.unwrap_or(0)]).iter().map(Vec::len).collect())
    }

    pub fn digest_bytes(&self) -> usize {
        *self.step_bytes().last().expect("a reference has a step")
    }
}
