//! As much of the C preprocessor's syntax as it takes to expand includes.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

/// Blanks out comments, leaving all else at its byte offset.
pub fn without_comments(text: &str) -> Cow<'_, str> {
    // An open string ends with its line, so that no line is searched twice.
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r#""(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)'|//(?:\\\n|.)*|(?s:/\*.*?(?:\*/|\z))"#).unwrap()
    });
    TOKEN.replace_all(text, |token: &Captures| match &token[0] {
        comment if comment.starts_with('/') => comment.bytes().map(|b| if b == b'\n' { '\n' } else { ' ' }).collect(),
        literal => literal.to_owned(),
    })
}

pub enum Directive<'a> {
    /// `end` is where the directive ends in its line.
    Include {
        name: &'a str,
        quoted: bool,
        end: usize,
    },
    Once,
    /// With the macro, if all that it asks is whether that is undefined.
    If(Option<&'a str>),
    Else,
    End,
    Define(&'a str),
}

impl Directive<'_> {
    /// What it adds to the number of open conditions.
    pub fn nesting(&self) -> isize {
        match self {
            Self::If(_) => 1,
            Self::End => -1,
            _ => 0,
        }
    }
}

/// For a line without comments.
pub fn directive(line: &str) -> Option<Directive<'_>> {
    let (keyword, rest) = word(line.trim_start().strip_prefix('#')?);
    Some(match keyword {
        "include" => {
            let quoted = rest.starts_with('"');
            let (name, rest) = rest.strip_prefix(['"', '<'])?.split_once(if quoted { '"' } else { '>' })?;
            Directive::Include { name, quoted, end: line.len() - rest.len() }
        }
        "pragma" if rest.trim_end() == "once" => Directive::Once,
        "ifndef" => Directive::If(Some(word(rest).0)),
        "if" | "ifdef" => Directive::If(not_defined(rest)),
        "else" | "elif" => Directive::Else,
        "endif" => Directive::End,
        "define" => Directive::Define(word(rest).0),
        _ => return None,
    })
}

/// The `X` of `!defined(X)`.
fn not_defined(condition: &str) -> Option<&str> {
    let ("defined", rest) = word(condition.strip_prefix('!')?) else { return None };
    let (name, rest) = word(rest.trim_start_matches('('));
    matches!(rest.trim_end(), "" | ")").then_some(name)
}

/// The first word, and what follows it and its spaces.
fn word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    let (word, rest) = text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()));
    (word, rest.trim_start())
}

/// The macro of an include guard that encloses all the code.
pub fn guard(code: &str) -> Option<&str> {
    let mut lines = code.lines().filter(|line| !line.trim().is_empty()).map(directive);
    let (Directive::If(Some(name)), Directive::Define(defined)) = (lines.next()??, lines.next()??) else { return None };
    let mut depth = 1;
    let last = lines.by_ref().flatten().find(|directive| {
        depth += directive.nesting();
        depth == 0 || depth == 1 && matches!(directive, Directive::Else)
    });
    (name == defined && matches!(last, Some(Directive::End)) && lines.next().is_none()).then_some(name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_guard_must_enclose_everything() {
        for (code, expected) in [
            ("\n#ifndef A\n#define A\n#if B\nx\n#else\n#endif\n#endif\n", Some("A")),
            ("# if !defined( A )\n# define A 1\n#endif", Some("A")),
            ("#if !defined(A) || B\n#define A\n#endif", None),
            ("#ifndef A\n#define B\n#endif", None),
            ("#ifndef A\n#define A\n#else\nx\n#endif", None),
            ("#ifndef A\n#define A\n#endif\nx", None),
            ("x\n#ifndef A\n#define A\n#endif", None),
        ] {
            assert_eq!(guard(code), expected, "{code}");
        }
    }
}
