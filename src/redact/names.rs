//! A name of this machine or its owner: how it may be spelt, and how safely it can be told from other text.

use std::ops::Range;

use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

use super::{
    Kind,
    view::{View, fold},
    words,
};

/// Where a name can be removed without harm to other text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    /// Short or ordinary: only where it stands as a name.
    AsName,
    /// Wherever no letter touches it: `eric`, but not `generic`.
    AsWord,
    /// Even inside a word.
    Anywhere,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Name {
    pub kind: Kind,
    pub folded: String,
    pub reach: Reach,
}

impl Name {
    /// A user's login or real name, and the distinctive parts of it, which compilers split at spaces.
    pub fn of_person(name: &str) -> Vec<Self> {
        let parts: Vec<_> = name.split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c)).collect();
        let mut others: Vec<String> = parts.iter().map(|&part| part.into()).collect();
        others.extend(["", ".", "_", "-"].map(|glue| parts.join(glue)));
        // What is left of `Kärnvik` in any code page.
        others.extend(name.split(|c: char| !c.is_ascii_alphanumeric()).filter(|run| run.len() > 4).map(Into::into));
        // A Windows short name, up to its number.
        others
            .extend(parts.concat().get(..7).filter(|start| start.is_ascii()).map(|start| format!("{}~", &start[..6])));
        let login = name.rsplit('\\').next().and_then(|name| name.split('@').next()).unwrap_or(name);
        Self::all(Kind::User, &[name, login], &others)
    }

    /// A host with and without its domain, that domain, and the 15 characters that Windows keeps of it.
    pub fn of_host(name: &str) -> Vec<Self> {
        let name = name.trim_start_matches('\\');
        let (host, domain) = name.split_once('.').unwrap_or((name, ""));
        if host.eq_ignore_ascii_case("localhost") || host.bytes().all(|byte| byte.is_ascii_digit()) {
            return Vec::new();
        }
        let mut others = vec![domain.to_owned(), host.chars().take(15).collect()];
        others.retain(|other| !other.split('.').all(|label| words::is_ordinary(&fold(label))));
        Self::all(Kind::Host, &[name, host], &others)
    }

    fn all(kind: Kind, names: &[&str], others: &[String]) -> Vec<Self> {
        let spell = |name: &str| spellings(name.trim()).map(|folded| Self { kind, reach: reach(&folded), folded });
        let others = others.iter().flat_map(|other| spell(other)).filter(|other| other.reach > Reach::AsName);
        names.iter().flat_map(|name| spell(name)).chain(others).filter(|name| !name.folded.is_empty()).collect()
    }

    pub fn occurrences<'a>(&'a self, view: &'a View) -> impl Iterator<Item = Range<usize>> + 'a {
        // `contains` is much the faster search, and most texts have no match.
        let text = if view.folded.contains(&self.folded) { &view.folded } else { "" };
        text.match_indices(&self.folded).map(|(start, name)| start..start + name.len())
    }

    /// Whether this occurrence is the name, whatever the text around it says.
    pub fn is_certain(&self, view: &View, range: &Range<usize>) -> bool {
        // Digits continue a digest or a number.
        let numeric = is_hex(&self.folded) || self.folded.ends_with(|c: char| c.is_ascii_digit());
        let joins = |c: char| (c.is_alphabetic() && !is_unspaced(c)) || (c.is_ascii_digit() && numeric);
        let before = &view.cased[..range.start];
        let after_escape = [r"\n", r"\r", r"\t"].iter().any(|escape| before.ends_with(escape));
        match self.reach {
            Reach::AsName => false,
            Reach::AsWord => (after_escape || !before.ends_with(joins)) && !view.cased[range.end..].starts_with(joins),
            Reach::Anywhere => true,
        }
    }
}

/// Folded: composed, decomposed as on macOS, in capitals, without accents, and as UTF-8 taken for Latin-1.
pub fn spellings(name: &str) -> impl Iterator<Item = String> + use<> {
    let mut all = vec![name.to_owned()];
    if !name.is_ascii() {
        let bare: String = name.nfd().filter(|&c| !is_combining_mark(c)).collect();
        all.extend([name.nfc().collect(), name.nfd().collect(), name.to_uppercase(), name.to_lowercase()]);
        all.extend([name.bytes().map(char::from).collect(), bare]);
    }
    all.into_iter().map(|spelling| fold(&spelling))
}

fn reach(name: &str) -> Reach {
    let length = name.chars().count();
    // Replacing one of these could break JSON or HTML.
    let has_syntax = name.contains(['"', '/', '<', '>', '&', ':', ',', '{', '}', '[', ']', '=', ';']);
    if has_syntax || !name.contains(char::is_alphabetic) || words::is_ordinary(name) {
        Reach::AsName
    } else if is_hex(name) {
        // A container's id is long enough to be told from a constant.
        if length >= 10 { Reach::AsWord } else { Reach::AsName }
    } else if name.chars().filter(|&c| is_unspaced(c)).count() >= 2 {
        Reach::Anywhere
    } else if length < 3 || name.len() < 4 {
        Reach::AsName
    } else if length < 6 || words::is_inside_a_word(name) || name.split([' ', '.', '-', '_']).all(words::is_ordinary) {
        Reach::AsWord
    } else {
        Reach::Anywhere
    }
}

fn is_hex(name: &str) -> bool {
    name.trim_start_matches("0x").bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Thai, Chinese, Japanese and Korean put no space between a name and the next word.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{11ff}' | '\u{2e80}'..='\u{d7ff}' | '\u{20000}'..='\u{3ffff}')
}
