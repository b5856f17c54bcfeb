//! Personal details that a pattern describes, whoever they belong to.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};

use super::{
    Kind, Span,
    view::{View, fold},
    words::{self, among},
};

/// Pieces that the patterns share. `{name}` takes in whole non-ASCII characters, without a Unicode class to compile.
const PIECES: &[(&str, &str)] =
    &[("{name}", r"[a-z0-9_.\x80-\xff-]"), ("{hex}", "[0-9a-f]"), ("{start}", r#"(?:^|[\s"'`=(\[;,])"#)];

struct Rule {
    /// The pattern is compiled only once a text has one of these.
    hints: &'static [&'static str],
    /// Matched on folded text. Each group is a span.
    pattern: &'static str,
    /// One for each group.
    kinds: &'static [Kind],
    /// Whether a match is harmless after all.
    keep: fn(&str) -> bool,
}

const fn rule(hints: &'static [&'static str], pattern: &'static str, kinds: &'static [Kind]) -> Rule {
    Rule { hints, pattern, kinds, keep: |_| false }
}

const RULES: &[Rule] = &[
    Rule {
        keep: |address| fold(address).rsplit('.').next().is_some_and(words::is_extension),
        ..rule(&["@"], r"((?:{name}|[+%]|\b'\b)+@{name}+\.[a-z\x80-\xff]{2,})(?:\b|$|[\s>])", &[Kind::Email])
    },
    // Shell prompts and remote paths.
    rule(&["@"], r"({name}+)@([a-z]{name}*)(?::[~/]| [^\s\]]+\][$#]| ~| mingw)", &[Kind::User, Kind::Host]),
    rule(&["://"], r"://([^\s/@<>]+)@({name}*)", &[Kind::User, Kind::Host]),
    // File servers. The separator before a server is longer than the one after it, however often both were escaped.
    Rule {
        keep: is_local_server,
        ..rule(&["//"], r"(?:{start}/{2,}|/unc/+|(?:file|smb|nfs|ssh|sftp)://)([a-z0-9]{name}{2,})/+", &[Kind::Host])
    },
    rule(&["user=", "name="], r"\b(?:user|username|logname|sudo_user)=[\x22']?({name}+)", &[Kind::User]),
    rule(
        &["name=", "domain="],
        r"\b(?:hostname|computername|userdomain|userdnsdomain)=[\x22']?({name}+)",
        &[Kind::Host],
    ),
    Rule { keep: |found| found.contains("=0("), ..rule(&["id="], r"\b[ug]id=[0-9]+\(([^()<>\s]+)\)", &[Kind::User]) },
    // A shell's shorthand for a home, unless it reads as C's complement and a division.
    Rule {
        keep: |found| found.split(['~', '/']).nth(1).is_some_and(words::is_ordinary),
        ..rule(&["~"], r"{start}~([a-z]{name}{2,})/[a-z.]", &[Kind::User])
    },
    // Synchronised folders carry the employer's name.
    rule(&["onedrive"], r#"onedrive(?: - |-)([^/"<>:;\n]*[^/"<>:;'\s])"#, &[Kind::Organisation]),
    rule(&["dropbox ("], r"dropbox \(([^/()<>\n]+)\)", &[Kind::Organisation]),
    // macOS derives the temporary folder from the account's id.
    rule(&["folders/"], r"/var/+folders/+([a-z0-9_+-]{2}/+[a-z0-9_+-]+)", &[Kind::Id]),
    // Windows accounts. The short ids are the same on every machine.
    rule(&["s-1-"], r"(s-1-(?:5-21|12-1)(?:-[0-9]+)+)", &[Kind::Id]),
    rule(&["gpu-"], r"\bgpu-({hex}{8,}(?:-{hex}+)*)\b", &[Kind::Id]),
    Rule {
        keep: |found| !found.contains(|c: char| c.is_ascii_digit()),
        ..rule(
            &["uid", "unique", "serial", "machine"],
            concat!(
                r"(?:(?:[ulg]uid|unique[ _]?id|machine[ _-]id)(?:_khr|_amd|_nv)?|serial[ _]?(?:number|no\.?|:))",
                r#"["']?[ \t]*[:=]?[ \t]*["']?(?:gpu-)?([a-z0-9][a-z0-9:-]{4,}[a-z0-9])"#,
            ),
            &[Kind::Id],
        )
    },
];

static COMPILED: [OnceLock<Regex>; RULES.len()] = [const { OnceLock::new() }; RULES.len()];

pub fn find(view: &View, spans: &mut Vec<Span>) {
    let text = &view.folded;
    for (rule, compiled) in RULES.iter().zip(&COMPILED) {
        if !rule.hints.iter().any(|hint| text.contains(hint)) {
            continue;
        }
        for groups in compiled.get_or_init(|| compile(rule.pattern)).captures_iter(text.as_bytes()) {
            if (rule.keep)(&view.cased[groups.get_match().range()]) {
                continue;
            }
            let found = groups.iter().skip(1).flatten().zip(rule.kinds).filter(|(group, _)| !group.is_empty());
            spans.extend(found.map(|(group, kind)| kind.at(group.range())));
        }
    }
}

fn compile(pattern: &str) -> Regex {
    let pattern = PIECES.iter().fold(pattern.to_owned(), |pattern, (name, piece)| pattern.replace(name, piece));
    RegexBuilder::new(&pattern).unicode(false).build().expect("the pattern is valid")
}

/// What logins and host names are made of.
pub fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '.' | '-')
}

/// The part after the `@` of `abort@plt` or `memcpy@GLIBC_2.14`.
pub fn is_symbol_version(text: &str) -> bool {
    among("base cxxabi gcc glibc glibcxx got gotpcrel llvm opencl plt", text.split(['_', '.']).next().unwrap_or(text))
}

/// A doubled separator or a comment before an ordinary folder, or this machine itself.
fn is_local_server(cased: &str) -> bool {
    let found = fold(cased);
    let path = found.trim_end_matches('/');
    let (lead, server) = path.rsplit_once('/').unwrap_or_default();
    let (opening, closing) = (lead.len() - lead.trim_end_matches('/').len() + 1, found.len() - path.len());
    among("dev etc home lib localhost mnt opt tmp users usr var wsl.localhost", server)
        || words::is_ordinary(server) && !cased.contains('\\')
        || opening <= closing && !found.starts_with("/unc/")
}
