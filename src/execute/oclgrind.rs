//! Oclgrind only prints what it finds: every call still succeeds.

use std::sync::LazyLock;

use regex::Regex;

/// The first finding in what Oclgrind printed, with its place in the source.
pub fn finding(printed: &str) -> Option<String> {
    // A finding is a heading with indented details, of which the first names the kernel.
    static FINDING: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?m)^(\S.*)\n(?:\t*\n|\S.*\n)?\tKernel: .*((?:\n\t.*)*)").unwrap());
    static PLACE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"At line ([0-9]+) .* of (.*):").unwrap());
    let (_, [heading, details]) = FINDING.captures(printed)?.extract();
    // The source text that it quotes is from the wrong line wherever `#line` is used.
    let place = PLACE.captures(details).map(|place| format!(", at {}:{}", &place[2], &place[1]));
    Some(format!("Oclgrind: {heading}{}", place.unwrap_or_default()))
}
