//! Makes text harmless to a terminal and legal in XML.

use std::{borrow::Cow, sync::LazyLock};

use regex::Regex;

/// No sequence reaches past its line, so one that was cut short cannot swallow the rest of a log.
static ESCAPE_CODE: LazyLock<Regex> = LazyLock::new(|| {
    let sequences = [
        r"(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]",          // colours and cursor movement
        r"\x1b[\]PX^_][^\x07\x1b\n]*(?:\x07|\x1b\\)", // titles, links and other strings
        r"\x1b[#%()*+][0-~]|\x1b[78=>DEMc]",          // character sets and modes
    ];
    Regex::new(&sequences.join("|")).expect("the pattern is valid")
});

/// Removes escape codes, turns CRLF into LF, and spells out other controls, as `␀` or `<U+202E>`.
pub fn neutralise(text: &str) -> Cow<'_, str> {
    if !text.contains(is_harmful) {
        return Cow::Borrowed(text);
    }
    let plain = if text.contains(['\x1b', '\u{9b}']) { ESCAPE_CODE.replace_all(text, "") } else { text.into() };
    let mut out = String::with_capacity(plain.len());
    for c in plain.replace("\r\n", "\n").chars() {
        match c {
            _ if !is_harmful(c) => out.push(c),
            '\0'..' ' => out.extend(char::from_u32(u32::from('␀') + u32::from(c))),
            _ => out.push_str(&format!("<U+{:04X}>", u32::from(c))),
        }
    }
    Cow::Owned(out)
}

pub fn is_harmful(c: char) -> bool {
    match c {
        '\t' | '\n' | ' '..='~' => false,
        // Direction marks, line and paragraph separators, overrides and isolates.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => true,
        // Invisible, or not allowed in XML.
        '\u{200b}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => true,
        _ => c.is_control(),
    }
}
