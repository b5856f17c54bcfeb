//! The place in our source that a driver's log complains of.

use std::sync::LazyLock;

use regex::Regex;

use crate::manifest::Source;
use crate::redact::Text;

/// Lines shown on each side.
const CONTEXT: usize = 2;
/// NVIDIA's compiler and Oclgrind's ignore `#line`, and count the lines of the expanded source under these names.
const EXPANDED: [&str; 2] = ["<kernel>", "input.cl"];

pub struct Excerpt {
    /// The compiler's own line.
    pub complaint: String,
    /// The numbered source lines, if the complaint names a place.
    pub lines: Option<String>,
}

impl Excerpt {
    /// For the first error in the last build log of `log`.
    pub fn of_error(log: &str, source: &Source) -> Option<Self> {
        static ERROR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i-u)\berror\b").unwrap());
        let errors = || log.rsplit("\nbuild log:").take(1).flat_map(str::lines).filter(|line| ERROR.is_match(line));
        let errors = || errors().map(|line| in_our_terms(line.trim(), source));
        let placed = errors().find_map(|line| Self::lines(&line, source).map(|lines| (line, Some(lines))));
        let (complaint, lines) = placed.or_else(|| Some((errors().next()?, None)))?;
        Some(Self { complaint: shortened(&complaint, 300), lines })
    }

    /// The lines around the first place that `text` names as `a.cl:7`, `a.cl(7)` or `"a.cl", line 7`.
    pub fn lines(text: &str, source: &Source) -> Option<String> {
        let named =
            source.files.keys().filter_map(|name| mention(text, name).map(|(at, line)| (at, name.as_str(), line)));
        let (_, name, number) = named.min()?;
        let around = (1..).zip(source.files.get(name)?.lines()).filter(|(other, _)| number.abs_diff(*other) <= CONTEXT);
        let show = |(other, line): (usize, &str)| {
            format!("\n{} {other:>4} | {}", if other == number { '>' } else { ' ' }, shortened(line, 160))
        };
        Some(format!("{name}:{number}{}", around.map(show).collect::<String>()))
    }
}

/// Redacted before it is cut, since half a path would hide its owner's name from redaction.
fn shortened(text: &str, characters: usize) -> String {
    Text::new(text).chars().take(characters).collect()
}

/// Where `text` first names a line of this file, and that line's number.
fn mention(text: &str, name: &str) -> Option<(usize, usize)> {
    let whole = |&(at, _): &(usize, _)| !text[..at].ends_with(|c: char| c.is_alphanumeric() || "_-.".contains(c));
    text.match_indices(name).filter(whole).find_map(|(at, _)| {
        let rest = [":", "(", "\", line "].iter().find_map(|mark| text[at + name.len()..].strip_prefix(mark))?;
        Some((at, rest.split(|c: char| !c.is_ascii_digit()).next()?.parse().ok()?))
    })
}

/// A complaint about a line of the expanded source, made to name the file and line from which that came.
fn in_our_terms(complaint: &str, source: &Source) -> String {
    let translated = EXPANDED.iter().find_map(|expanded| {
        let (_, number) = mention(complaint, expanded)?;
        let (name, line) = origin(&source.text, number)?;
        Some(complaint.replacen(&format!("{expanded}:{number}"), &format!("{name}:{line}"), 1))
    });
    translated.unwrap_or_else(|| complaint.into())
}

/// The file and line from which a line of the expanded source came.
fn origin(expanded: &str, number: usize) -> Option<(&str, usize)> {
    let directives =
        (1..number).zip(expanded.lines()).filter_map(|(at, line)| Some((at, line.strip_prefix("#line ")?)));
    let (at, directive) = directives.last()?;
    let (first, name) = directive.split_once(' ')?;
    Some((name.trim_matches('"'), first.parse::<usize>().ok()?.saturating_add(number - at - 1)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_compiler_s_way_of_naming_a_line_is_understood() {
        for log in ["k.cl:88:3: error", "error: k.cl:88: bad", "\"k.cl\", line 88: error", "k.cl(88): error"] {
            assert_eq!(mention(log, "k.cl").map(|(_, line)| line), Some(88), "{log}");
        }
        assert_eq!(mention("quick.cl:88:3: error", "k.cl"), None);
    }
}
