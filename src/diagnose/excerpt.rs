//! The place in our source that a driver's log complains of.

use std::sync::LazyLock;

use regex::Regex;

use crate::manifest::Source;

/// Lines shown on each side.
const CONTEXT: usize = 2;

pub struct Excerpt {
    /// The compiler's own line.
    pub complaint: String,
    /// The numbered source lines, if the complaint names a place.
    pub lines: Option<String>,
}

impl Excerpt {
    /// For the first error in a log.
    pub fn of_error(log: &str, source: &Source) -> Option<Self> {
        static ERROR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"(?i-u)\berror\b").unwrap());
        let errors = || log.lines().filter(|line| ERROR.is_match(line));
        let placed = errors().find_map(|line| Some((line, Some(Self::lines(line, source)?))));
        let (complaint, lines) = placed.or_else(|| Some((errors().next()?, None)))?;
        Some(Self { complaint: format!("{:.300}", crate::redact::Text::new(complaint.trim()).as_str()), lines })
    }

    /// The lines around the place that `text` names as `a.cl:7`, `a.cl(7)` or `"a.cl", line 7`.
    pub fn lines(text: &str, source: &Source) -> Option<String> {
        let place = |(name, file): (&String, _)| {
            let whole =
                |&(at, _): &(usize, _)| !text[..at].ends_with(|c: char| c.is_alphanumeric() || "_-.".contains(c));
            text.match_indices(name.as_str()).filter(whole).find_map(|(at, _)| {
                let rest =
                    [":", "(", "\", line "].iter().find_map(|mark| text[at + name.len()..].strip_prefix(mark))?;
                Some((at, name.clone(), file, rest.split(|c: char| !c.is_ascii_digit()).next()?.parse::<usize>().ok()?))
            })
        };
        let (_, name, file, number) = source.files.iter().filter_map(place).min_by_key(|place| place.0)?;
        let around = (1..).zip(file.lines()).filter(|(other, _)| number.abs_diff(*other) <= CONTEXT);
        // Redacted before it is cut, since half a path would hide its owner's name.
        let show = |(other, line): (usize, &str)| {
            format!(
                "\n{} {other:>4} | {:.160}",
                if other == number { '>' } else { ' ' },
                crate::redact::Text::new(line).as_str()
            )
        };
        Some(format!("{name}:{number}{}", around.map(show).collect::<String>()))
    }
}
