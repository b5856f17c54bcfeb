//! Finds this machine's own home, user and host.

use std::ops::Range;

use super::{
    Identity, Kind, Span,
    names::{self, Name, Reach},
    patterns::{is_name_char, is_symbol_version},
    profiles,
    view::View,
    words::{self, among},
};

/// What follows one of these is a name.
const USER_LABELS: &[&str] =
    &["user", "username", "user name", "user_name", "login", "account", "owner", "logged in as"];
const HOST_LABELS: &[&str] =
    &["host", "hostname", "host name", "host_name", "computer", "computer name", "machine", "node", "nodename"];

/// Top folders that hold software, whose vendor may share a name with the user: `/opt/amd`, `C:\Intel`.
const SYSTEM_FOLDERS: &str = "amd applications bin boot dev etc gnu intel lib lib32 lib64 library nix nvidia opt proc \
    progra~1 progra~2 programdata run sbin snap sys system usr var vendor windows";
const TEMPORARY_FOLDERS: &[&str] = &["/tmp/", "/temp/", "/dev/shm/"];

/// Services and containers use these as a home. They are nobody's.
const SHARED_HOMES: &str = "app bin data dev/null home mnt nonexistent opt sbin srv tmp usr usr/bin usr/local usr/sbin \
    var var/empty var/tmp work workspace";
const LOCAL_DOMAINS: &str = "home internal lan local localdomain";

#[derive(Debug)]
pub struct Own {
    names: Vec<Name>,
    /// Each as its folded components.
    homes: Vec<Vec<String>>,
}

impl Own {
    pub fn new(identity: &Identity) -> Self {
        let mut homes: Vec<Vec<String>> = (identity.homes.iter().flat_map(|home| names::spellings(home)))
            .filter(|home| home.contains('/') && !among(SHARED_HOMES, home.trim_matches('/')))
            .map(|home| home.split('/').filter(|part| !matches!(*part, "" | "?" | ".")).map(Into::into).collect())
            .filter(|parts: &Vec<String>| parts.last().is_some_and(|last| !last.ends_with(':')))
            .collect();
        homes.sort();
        homes.dedup();

        // A real name may be followed by an office and telephone numbers, or be written surname first.
        let people = identity.users.iter().map(String::as_str);
        let people = people.chain(identity.real_names.iter().flat_map(|name| name.split(',').take(2)));
        let mut names: Vec<_> = people.flat_map(Name::of_person).collect();
        // An account keeps its folder when it is renamed.
        let folders = homes.iter().filter_map(|parts| parts.last()).flat_map(|folder| Name::of_person(folder));
        names.extend(folders.filter(|name| name.reach > Reach::AsName));
        names.extend(identity.hosts.iter().flat_map(|host| Name::of_host(host)));
        names.sort();
        names.dedup();
        Self { names, homes }
    }

    /// The names that need no context to be recognised.
    pub fn distinctive(&self, text: &str) -> Vec<Span> {
        let mut names = self.names.iter().filter(|name| name.reach > Reach::AsName).peekable();
        if names.peek().is_none() {
            return Vec::new();
        }
        let view = &View::literal(text);
        names
            .flat_map(|name| name.occurrences(view).filter(|at| name.is_certain(view, at)).map(|at| name.kind.at(at)))
            .collect()
    }

    pub fn find(&self, view: &View, spans: &mut Vec<Span>) {
        for home in &self.homes {
            let starts = view.folded.match_indices(&home[0]).map(|(start, _)| start);
            spans.extend(starts.filter_map(|start| home_at(view, start, home)).map(|range| Kind::Home.at(range)));
        }
        for name in &self.names {
            for range in name.occurrences(view) {
                let place = Place { view, name, before: view.before(range.start, 160), range };
                match name.kind {
                    Kind::Host => place.find_host(spans),
                    _ => place.find_user(spans),
                }
            }
        }
    }
}

/// The home whose first component starts here, with any number of separators between the components.
fn home_at(view: &View, start: usize, home: &[String]) -> Option<Range<usize>> {
    let mut end = start + home[0].len();
    for part in &home[1..] {
        let next = view.run_end(end, |c| c == '/');
        (next > end && view.folded[next..].starts_with(part)).then_some(())?;
        end = next + part.len();
    }
    let before = view.before(start, 32);
    let lead = before.trim_end_matches('/');
    let on_drive = home[0].ends_with(':');
    let from_top = !lead.ends_with(|c| is_name_char(c) || ">)~*".contains(c)) || follows_option(lead);
    let whole = from_top && (on_drive || lead.len() < before.len()) && name_end(view, end) == end;
    let start = match lead {
        _ if on_drive => start,
        _ if lead.ends_with("file:") => start.saturating_sub(1),
        _ => start - (before.len() - lead.len()),
    };
    whole.then_some(start..end)
}

/// Whether the text ends in a compiler option that is joined to its path.
fn follows_option(text: &str) -> bool {
    text.strip_suffix(['i', 'l']).and_then(|text| text.strip_suffix('-')).is_some_and(|s| !s.ends_with(is_name_char))
}

/// The end of the name that goes on at `offset`. A full stop is no part of it.
fn name_end(view: &View, offset: usize) -> usize {
    offset + view.folded[offset..view.run_end(offset, is_name_char)].trim_end_matches('.').len()
}

/// One occurrence of a name's letters.
struct Place<'a> {
    view: &'a View<'a>,
    name: &'a Name,
    before: &'a str,
    range: Range<usize>,
}

impl Place<'_> {
    fn find_user(&self, spans: &mut Vec<Span>) {
        let (host, domain) = (self.host_after_at(), self.domain_before());
        let named = self.is_whole() && (self.is_labelled(USER_LABELS) || self.is_home_shorthand() || self.is_folder());
        if named || host.is_some() || domain.is_some() || self.is_certain() || self.is_in_temporary_name() {
            spans.push(Kind::User.at(self.range.clone()));
            spans.extend(host.into_iter().chain(domain).map(|range| Kind::Host.at(range)));
        }
    }

    fn find_host(&self, spans: &mut Vec<Span>) {
        let Range { start, end } = self.range;
        let starts = !self.before.ends_with(is_name_char);
        if !starts && !self.is_certain() {
            return;
        }
        let full_end = name_end(self.view, end);
        let domain = self.view.folded[end..full_end].strip_prefix('.');
        let top = domain.and_then(|domain| domain.rsplit('.').next()).filter(|top| !words::is_extension(top));
        let top = top.filter(|top| top.starts_with(char::is_alphabetic));
        let user = self.before.strip_suffix('@').map(trailing_name).filter(|user| !user.is_empty());

        let in_uname = self.before.ends_with("linux ") || self.before.ends_with("darwin ");
        let named = self.before.ends_with('@') && (user.is_some() || self.before.ends_with(">@"))
            || self.is_labelled(HOST_LABELS)
            || in_uname && self.view.folded[full_end..].strip_prefix(' ').is_some_and(starts_with_release)
            || self.is_server()
            || top.is_some_and(|top| among(LOCAL_DOMAINS, top));
        let named = named && starts && (full_end == end || top.is_some());
        if named || self.is_certain() {
            spans.push(Kind::Host.at(start..if top.is_some() { full_end } else { end }));
            spans.extend(user.map(|user| Kind::User.at(start - 1 - user.len()..start - 1)));
        }
    }

    fn after(&self) -> &str {
        &self.view.folded[self.range.end..]
    }

    fn is_certain(&self) -> bool {
        self.name.is_certain(self.view, &self.range)
    }

    fn is_whole(&self) -> bool {
        !self.before.ends_with(is_name_char) && name_end(self.view, self.range.end) == self.range.end
    }

    /// `user: max`, `"login": "max"`, `for user max`; but not the source line `owner = max(a, b)`.
    fn is_labelled(&self, labels: &[&str]) -> bool {
        let lead = self.before.trim_end_matches([' ', '\t', ':', '=', '"', '\'', '`', '/']);
        let gap = &self.before[lead.len()..];
        let is_label =
            |label: &&str| lead.strip_suffix(label).is_some_and(|lead| !lead.ends_with(char::is_alphanumeric));
        !gap.is_empty() && !gap.ends_with('/') && !self.after().starts_with(['(', '[']) && labels.iter().any(is_label)
    }

    /// `\\rig\share`, but not an escaped separator in the middle of a path.
    fn is_server(&self) -> bool {
        let in_path = self.before.trim_end_matches('/').ends_with(|c: char| c.is_alphanumeric() || ":>)%".contains(c));
        self.view.cased[..self.range.start].ends_with(r"\\") && !in_path && self.after().starts_with('/')
    }

    /// `~max/`; without the slash it is C's complement.
    fn is_home_shorthand(&self) -> bool {
        self.before.ends_with('~') && self.after().starts_with('/')
    }

    /// `/scratch/max/`, but not a folder of the system, or one inside a profile that is hidden already.
    fn is_folder(&self) -> bool {
        let Some(path) = self.absolute_path().filter(|path| path.ends_with('/')) else { return false };
        let top = path.split('/').find(|part| !part.is_empty());
        let temporary = TEMPORARY_FOLDERS.iter().any(|folder| path.contains(folder));
        (top.is_some() || self.after().starts_with('/'))
            && (temporary || !among(SYSTEM_FOLDERS, top.unwrap_or(&self.name.folded)))
            && !among("home media mnt temp tmp users", &self.name.folded)
            && !path.split('/').any(|part| profiles::is_root(part) || part.starts_with('.'))
    }

    /// `/tmp/cache-max`, and `/tmp/uidzora` if the name is no part of a word.
    fn is_in_temporary_name(&self) -> bool {
        let Some((folder, file)) = self.before.rfind('/').map(|slash| self.before.split_at(slash + 1)) else {
            return false;
        };
        let is_suffix = || file.ends_with(['-', '_']) && name_end(self.view, self.range.end) == self.range.end;
        let is_glued = || self.name.reach == Reach::AsWord && !words::is_inside_a_word(&self.name.folded);
        TEMPORARY_FOLDERS.iter().any(|temporary| folder.ends_with(temporary))
            && file.chars().all(is_name_char)
            && (is_suffix() || is_glued())
    }

    /// The path that leads here, without its drive, if it starts at the top.
    fn absolute_path(&self) -> Option<&str> {
        let lead = self.before.trim_end_matches(|c| is_name_char(c) || "/$~+".contains(c));
        let path = &self.before[lead.len()..];
        let path = if path.get(..2).is_some_and(follows_option) { &path[2..] } else { path };
        let is_url = lead.ends_with("http:") || lead.ends_with("https:");
        (path.starts_with('/') && !is_url && !lead.ends_with([')', ']', '>', '%', '}', '*'])).then_some(path)
    }

    /// The host of `max@rig`.
    fn host_after_at(&self) -> Option<Range<usize>> {
        let rest = self.after().strip_prefix('@').filter(|_| !self.before.ends_with(is_name_char))?;
        let host = self.range.end + 1..name_end(self.view, self.range.end + 1);
        (rest.starts_with(char::is_alphabetic) && !is_symbol_version(&self.view.folded[host.clone()])).then_some(host)
    }

    /// The domain of `NORVEXA\max`. Only capitals tell it from a folder, unless the name is distinctive.
    fn domain_before(&self) -> Option<Range<usize>> {
        let lead = self.before.trim_end_matches('/');
        let domain = trailing_name(lead);
        let end = self.range.start - (self.before.len() - lead.len());
        let range = end - domain.len()..end;
        let cased = &self.view.cased[range.clone()];
        let is_telling = self.is_certain() || cased.starts_with(char::is_uppercase);
        let found = self.view.cased[end..].starts_with('\\')
            && domain.len() > 1
            && domain.starts_with(char::is_alphabetic)
            && !lead[..lead.len() - domain.len()].ends_with(['/', '%', '$'])
            && self.is_whole()
            && !self.after().starts_with('/')
            && (!cased.contains(char::is_lowercase) || is_telling && !words::is_ordinary(domain));
        found.then_some(range)
    }
}

fn trailing_name(text: &str) -> &str {
    &text[text.trim_end_matches(is_name_char).len()..]
}

fn starts_with_release(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_digit())
}
