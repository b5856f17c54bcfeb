//! Finds anyone's profile folder by the shape of its path.

use std::{collections::HashSet, ops::Range};

use super::{
    Kind, Span,
    view::View,
    words::{self, among},
};

/// Folders that hold one folder per person, wherever they are. A number or `$` may follow.
#[rustfmt::skip]
const ROOTS: &[&str] = &[
    "home", "homes", "homedirs", "users", "userhome", "userprofiles", "per-user",
    "benutzer", "brugere", "brukere", "användare", "gebruikers", "käyttäjät", "kullanıcılar", "usuarios", "usuários",
    "utenti", "utilisateurs", "utilizadores", "utilizatori", "użytkownicy", "uživatelé", "felhasználók", "χρήστεσ",
    "пользователи", "користувачі", "ユーザー", "用户", "使用者", "사용자",
    "documents and settings", "dokumente und einstellungen", "documenti e impostazioni", "documentos y configuración",
    "documents et paramètres", "documenten en instellingen", "documentos e configurações", "docume~", "dokume~",
];

/// The same, but only at the top of a path: `drivers/media/` is source code.
const TOP_ROOTS: &[&str] =
    &["/media", "/run/media", "/var/run/media", "/var/mail", "/var/spool/mail", "/profiles", "/winnt/profiles", "/u"];

/// Whatever holds one of these is a profile.
const PROFILE_MARKS: &[&str] = &["appdata", "local settings", "locals~1", "lokale einstellungen", "ntuser.dat"];
/// One of these confirms that the words before it were all one name.
const PROFILE_FOLDERS: &str = "appdata desktop documents downloads onedrive source";

const NOBODY: &str = "cdrom default include lib linuxbrew localservice networkservice public shared systemprofile";
const PARTICLES: &str = "al bin da de del della den der di dos du el la le ten ter van von y zu";
const MAX_WORDS: usize = 6;

/// Runs after the search for this machine's own home, whose spans it reads.
pub fn find(view: &View, spans: &mut Vec<Span>) {
    let text = &view.folded;
    // A home may itself be called `home`.
    let home_ends: HashSet<_> =
        spans.iter().filter(|span| span.kind == Kind::Home).map(|span| span.range.end).collect();
    let mut start = 0;
    for (index, part) in text.split('/').enumerate() {
        let end = start + part.len();
        if index > 0 && !part.is_empty() {
            if (is_root(part) || is_top_root(view, end)) && !home_ends.contains(&end) {
                spans.extend(name_after(view, end).map(|name| Kind::User.at(name)));
            }
            if PROFILE_MARKS
                .iter()
                .any(|mark| part.strip_prefix(mark).is_some_and(|rest| !rest.starts_with(char::is_alphanumeric)))
            {
                spans.extend(folder_before(view, start).map(|name| Kind::User.at(name)));
            }
        }
        start = end + 1;
    }
}

pub fn is_root(folder: &str) -> bool {
    ROOTS.contains(&folder.trim_end_matches(|c: char| c.is_ascii_digit() || c == '$'))
}

fn is_top_root(view: &View, end: usize) -> bool {
    let at_top = |lead: &str| !lead.ends_with(|c: char| c.is_alphanumeric() || c == '>') || lead.ends_with("-i");
    view.folded[end..].starts_with('/')
        && TOP_ROOTS.iter().any(|root| view.folded[..end].strip_suffix(root).is_some_and(at_top))
}

/// The name that follows a root's separator.
fn name_after(view: &View, root_end: usize) -> Option<Range<usize>> {
    let text = &view.folded;
    let start = text.len() - text[root_end..].trim_start_matches('/').len();
    let field = start..view.run_end(start, |c| !"/\"<>|:;*=`\t\n".contains(c));
    let name = &text[start..start + name_length(view, field)];
    let is_variable = name.starts_with(['$', '{']) || name.starts_with('%') && name.ends_with('%');
    let is_folder = text[start + name.len()..].starts_with('/');
    let is_file = !is_folder && name.rsplit_once('.').is_some_and(|(_, extension)| words::is_extension(extension));
    let is_structure = is_file || name.starts_with('.') || is_folder && is_root(name);
    let is_shared = among(NOBODY, name) || ["all users", "default user"].iter().any(|s| text[start..].starts_with(s));
    (!name.is_empty() && !is_variable && !is_structure && !is_shared).then_some(start..start + name.len())
}

/// How much of a field is the name. Names have spaces in them, and so does the sentence around a path.
fn name_length(view: &View, field: Range<usize>) -> usize {
    let (folded, rest) = (&view.folded[field.clone()], &view.folded[field.end..]);
    let words: Vec<_> = folded.split(' ').zip(view.cased[field.clone()].split(' ')).take(MAX_WORDS + 1).collect();
    let is_capital =
        |cased: &str| cased.starts_with(|c: char| !c.is_lowercase() && (c.is_alphabetic() || !c.is_ascii()));

    if words.len() <= MAX_WORDS && !folded.starts_with(' ') && folded.ends_with(|c| !" ',(".contains(c)) {
        let next = rest.trim_start_matches('/');
        let confirmed = PROFILE_FOLDERS.split(' ').any(|folder| next.starts_with(folder));
        let plausible = |&(word, cased): &(&str, &str)| {
            is_capital(cased) || !word.starts_with(['-', '.', '\'', '~']) && !words::is_ordinary(word)
        };
        let all_plausible = !folded.contains(',') && words[1..].iter().all(plausible);
        if rest.starts_with('/') && (confirmed || all_plausible) || rest.starts_with('"') && all_plausible {
            return if rest.starts_with('/') { folded.len() } else { without_punctuation(folded).len() };
        }
    }

    let (mut length, mut offset) = (0, 0);
    for (index, &(word, cased)) in words.iter().enumerate() {
        let bare = without_punctuation(word);
        let is_key =
            offset + word.len() == folded.len() && (rest.starts_with('=') || word.len() == 1 && rest.starts_with(':'));
        if index == 0 || is_capital(cased) && !is_key && !words::is_ordinary(bare) {
            length = offset + bare.len();
        } else if !among(PARTICLES, word) {
            break;
        }
        if bare.is_empty() || bare.len() < word.len() && bare.len() > 1 {
            break;
        }
        offset += word.len() + 1;
    }
    length
}

fn without_punctuation(word: &str) -> &str {
    word.split(',').next().unwrap_or(word).trim_end_matches(['.', '\'', ')', ']', '}', '!', '’', '”', '»'])
}

/// The folder that holds the one at `start`, unless the path begins with a drive, a variable or a placeholder.
fn folder_before(view: &View, start: usize) -> Option<Range<usize>> {
    let before = view.before(start, 128);
    let path = before.trim_end_matches('/');
    let (_, name) = path.rsplit_once('/')?;
    let end = start - (before.len() - path.len());
    let is_name = !name.contains(['<', '>', ':', '"', '%', '$', '=', ';']) && !name.ends_with([' ', '~', '.']);
    (is_name && name.split(' ').count() <= MAX_WORDS && !among(NOBODY, name)).then_some(end - name.len()..end)
}
