//! The ordinary words: those that drivers, compilers, kernels and clvet itself write. All arguments are folded.

use std::{collections::HashSet, sync::LazyLock};

const LIST: &str = include_str!("words.txt");
const ENDINGS: &[&str] = &["s", "es", "ed", "ing"];

/// Followed by a number, these name a chip, a type or an algorithm.
const NUMBERED: &str = "a aarch adreno amd arc arm armv base blake bmw char cubehash cuda double echo float fp gen \
    gfx groestl gt gtx h half hd int jh keccak llvm long luffa mali md mesa mi navi opencl pocl polaris ppc radeon \
    riscv rtx rx ryzen sha shavite short simd skein sm_ system u uchar uint ulong ushort utf v vega win x zen";

/// A file's extension, which a domain does not end in.
const EXTENSIONS: &str = "a bc bin c cl cpp dll dylib exe gz h hpp html icd inc ini json ll log o plt ptx rsp service \
    so spv sys tmp toml txt xml zip";

static WORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| entries().collect());

fn entries() -> impl Iterator<Item = &'static str> {
    LIST.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_ascii_whitespace)
}

/// Whether a table of words separated by spaces has this one.
pub fn among(table: &str, word: &str) -> bool {
    table.split(' ').any(|entry| entry == word)
}

/// A listed word with or without an ending, several of them joined by `-` or `_`, or a name like `gfx1100`.
pub fn is_ordinary(word: &str) -> bool {
    is_listed(word) || word.split(['-', '_']).all(|part| is_listed(part) || is_numbered(part)) || is_numbered(word)
}

/// Whether these letters also occur inside an ordinary word, as `eric` does in `generic`.
pub fn is_inside_a_word(letters: &str) -> bool {
    LIST.contains(letters)
}

pub fn is_extension(word: &str) -> bool {
    among(EXTENSIONS, word)
}

fn is_listed(word: &str) -> bool {
    // Short stems would make words of too many names: `al` and `ed`, `an` and `ing`.
    let inflects = |ending: &&str| word.strip_suffix(ending).is_some_and(|stem| stem.len() > 3 && WORDS.contains(stem));
    WORDS.contains(word)
        || ENDINGS.iter().any(inflects)
        || (word.ends_with("ed") && WORDS.contains(&word[..word.len() - 1]))
}

fn is_numbered(word: &str) -> bool {
    let Some(digit) = word.find(|c: char| c.is_ascii_digit()) else { return false };
    let suffix = word[digit..].trim_start_matches(|c: char| c.is_ascii_digit());
    among(NUMBERED, &word[..digit]) && word.len() - digit - suffix.len() <= 4 && suffix.len() <= 2
}
