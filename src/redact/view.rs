//! Reduces the many spellings of a text to one, so that each rule is written once.

use std::{borrow::Cow, ops::Range, sync::LazyLock};

use regex::Regex;

use super::controls;

static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    let escapes = [
        r"(?:%HH)+|(?:\\+xHH)+|(?:<[89A-F]H>)+|(?:\\+[23][0-7][0-7])+", // bytes: URLs, C, clang, octal
        r"\\+u(?:HHHH|\{H{1,6}\})|<U\+H{4,6}>|&#(?:xH{1,6}|[0-9]{1,7});", // characters: JSON, Rust, clang, XML
        r"\\+[nrt ']|&apos;|␀|¥|₩",
    ];
    Regex::new(&escapes.join("|").replace('H', "[0-9a-fA-F]")).expect("the pattern is valid")
});

/// One reading of a text. Offsets are the same in `cased` and `folded`.
pub struct View<'a> {
    pub cased: Cow<'a, str>,
    /// In lower case, with `/` for every backslash.
    pub folded: String,
    /// Each offset here at which the distance to the source changes, with the offset there.
    shifts: Vec<(usize, usize)>,
}

impl<'a> View<'a> {
    /// The text as it stands and, if that differs, with its escapes decoded: `\tavrin` is a folder, or a tab.
    pub fn readings(text: &'a str) -> impl Iterator<Item = Self> {
        std::iter::once(Self::literal(text)).chain(Self::decoded(text))
    }

    pub fn literal(text: &'a str) -> Self {
        Self { cased: text.into(), folded: fold(text), shifts: Vec::new() }
    }

    fn decoded(text: &str) -> Option<Self> {
        if !text.contains(['%', '\\', '␀', '¥', '₩']) && !["<U+", "&#", "&apos"].iter().any(|s| text.contains(s)) {
            // Clang's `<E9>` is the only other escape.
            text.as_bytes().windows(4).find(|w| w[0] == b'<' && w[3] == b'>')?;
        }
        let (mut cased, mut shifts, mut done) = (String::new(), Vec::new(), 0);
        for escape in ESCAPE.find_iter(text) {
            for (range, c) in decode(escape.as_str()) {
                cased.push_str(&text[done..escape.start() + range.start]);
                cased.extend(c);
                done = escape.start() + range.end;
                shifts.push((cased.len(), done));
            }
        }
        if shifts.is_empty() {
            return None;
        }
        cased.push_str(&text[done..]);
        Some(Self { folded: fold(&cased), cased: cased.into(), shifts })
    }

    /// Where a range of this reading lies in the text that it was made from.
    pub fn source_range(&self, range: Range<usize>) -> Range<usize> {
        let source = |offset| match self.shifts[..self.shifts.partition_point(|&(here, _)| here <= offset)].last() {
            Some((here, there)) => there + (offset - here),
            None => offset,
        };
        source(range.start)..source(range.end)
    }

    /// Up to `limit` bytes of the folded line before `offset`.
    pub fn before(&self, offset: usize, limit: usize) -> &str {
        let start = (offset.saturating_sub(limit)..offset).find(|&at| self.folded.is_char_boundary(at));
        self.folded[start.unwrap_or(offset)..offset].rsplit('\n').next().unwrap_or_default()
    }

    /// The end of the run of at most 255 folded characters from `offset` that `belongs` accepts.
    pub fn run_end(&self, offset: usize, belongs: impl Fn(char) -> bool) -> usize {
        offset + self.folded[offset..].chars().take(255).take_while(|&c| belongs(c)).map(char::len_utf8).sum::<usize>()
    }
}

/// Lower case and forward slashes, without moving any offset.
pub fn fold(text: &str) -> String {
    let ascii = text.bytes().map(|byte| if byte == b'\\' { b'/' } else { byte.to_ascii_lowercase() }).collect();
    let ascii = String::from_utf8(ascii).expect("only ASCII bytes changed");
    if ascii.is_ascii() {
        return ascii;
    }
    let mut folded = String::with_capacity(ascii.len());
    for piece in ascii.split_inclusive(|c: char| !c.is_ascii()) {
        let mut chars = piece.chars();
        let last = chars.next_back().expect("pieces are not empty");
        // By way of upper case, so that both Greek sigmas meet.
        let lower = last.to_uppercase().flat_map(char::to_lowercase).next();
        folded.push_str(chars.as_str());
        folded.push(lower.filter(|lower| lower.len_utf8() == last.len_utf8()).unwrap_or(last));
    }
    folded
}

/// The characters that an escape stands for, each with its place in the escape. Invisible ones stand for nothing.
fn decode(escape: &str) -> Vec<(Range<usize>, Option<char>)> {
    let body = escape.trim_start_matches('\\');
    let slashes = escape.len() - body.len();
    // One backslash belongs to the escape, or two if it was escaped again. Any others are a path's separator.
    let start = slashes.saturating_sub(2 - slashes % 2);
    let number = |radix| u32::from_str_radix(body.trim_matches(|c: char| !c.is_ascii_hexdigit()), radix);
    let character = |radix| number(radix).ok().and_then(char::from_u32).unwrap_or(char::REPLACEMENT_CHARACTER);
    let c = match body {
        "n" | "r" | "t" | " " if slashes.is_multiple_of(2) => return Vec::new(),
        "n" | "r" => '\n',
        "t" => '\t',
        " " => ' ',
        "'" | "&apos;" => '\'',
        "␀" => '\0',
        // Japanese and Korean code pages show the backslash as their currency.
        "¥" | "₩" => '\\',
        _ if body.starts_with('u') || body.starts_with("<U") || body.starts_with("&#x") => character(16),
        _ if body.starts_with("&#") => character(10),
        _ => return decode_bytes(escape, start),
    };
    vec![(start..escape.len(), Some(c).filter(|&c| !controls::is_harmful(c)))]
}

fn decode_bytes(escape: &str, mut start: usize) -> Vec<(Range<usize>, Option<char>)> {
    let (mut bytes, mut ends, mut offset) = (Vec::new(), Vec::new(), 0);
    for piece in escape.split_inclusive(|c: char| !c.is_ascii_hexdigit()) {
        let digits = piece.trim_end_matches(|c: char| !c.is_ascii_hexdigit());
        if let Ok(byte) = u8::from_str_radix(digits, if digits.len() == 3 { 8 } else { 16 }) {
            bytes.push(byte);
            ends.push(offset + digits.len() + usize::from(piece.ends_with('>')));
        }
        offset += piece.len();
    }
    let (mut decoded, mut used) = (Vec::new(), 0);
    for chunk in bytes.utf8_chunks() {
        let invalid = chunk.invalid().iter().map(|_| (char::REPLACEMENT_CHARACTER, 1));
        for (c, length) in chunk.valid().chars().map(|c| (c, c.len_utf8())).chain(invalid) {
            used += length;
            decoded.push((start..ends[used - 1], Some(c)));
            start = ends[used - 1];
        }
    }
    decoded
}
