//! Oclgrind only prints what it finds: every call still succeeds.

use std::sync::LazyLock;

use regex::Regex;

/// The first finding in what Oclgrind printed, with its place in the source.
pub fn finding(printed: &str) -> Option<String> {
    static HEAD: LazyLock<Regex> = LazyLock::new(|| {
        let kinds =
            "data race|Invalid (read|write|memory)|Uninitialized|divergence|Index .* exceeds|unaligned|FATAL ERROR";
        Regex::new(&format!(r"(?m)^(\S.*)?({kinds}).*$")).unwrap()
    });
    let head = HEAD.find(printed)?;
    let mut rest = printed[head.end()..].lines().map(str::trim).skip_while(|line| !line.starts_with("At line"));
    let place = [rest.next(), rest.next()].into_iter().flatten().map(|line| format!(" {line:.200}"));
    Some(format!("Oclgrind: {}.{}", head.as_str(), place.collect::<String>()))
}
