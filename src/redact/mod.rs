//! Takes personal details out of text before it is shown or stored.
//!
//! Rules only point at spans of a [`View`]; this file alone replaces them. Every rule looks a bounded distance
//! around a match, or never over the same text twice, so time is linear in the input.

mod addresses;
mod controls;
mod identity;
mod names;
mod own;
mod path;
mod patterns;
mod profiles;
mod text;
mod view;
mod words;

use std::{borrow::Cow, ops::Range, sync::LazyLock};

pub use identity::Identity;
use own::Own;
pub use path::display_path;
pub use text::Text;
use view::View;

static THIS_MACHINE: LazyLock<Redactor> = LazyLock::new(|| Redactor::new(&Identity::of_this_machine()));

/// A replacement can uncover a neighbour, so redaction repeats until nothing changes. The cap keeps junk linear.
const MAX_PASSES: usize = 8;

/// [`Redactor::scrub`] for this machine.
pub fn scrub(text: &str) -> Cow<'_, str> {
    THIS_MACHINE.scrub(text)
}

/// Removes one machine's names, and whatever has the shape of anyone's personal details.
#[derive(Debug)]
pub struct Redactor {
    own: Own,
}

impl Redactor {
    pub fn new(identity: &Identity) -> Self {
        Self { own: Own::new(identity) }
    }

    /// The text without escape codes or control characters, and with `<user>` and the like for personal details.
    pub fn redact(&self, text: &str) -> String {
        let mut text = controls::neutralise(text).into_owned();
        for _ in 0..MAX_PASSES {
            let spans = self.find(&text);
            if spans.is_empty() {
                break;
            }
            text = replace(&text, spans, |out, kind| out.extend(["<", kind.label(), ">"]));
        }
        text
    }

    /// Replaces only the distinctive names, with `[user]` or `[host]`. JSON and HTML stay well formed.
    pub fn scrub<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut spans = self.own.distinctive(text);
        spans.retain(|span| !starts_inside_unicode_escape(text, span.range.start));
        if spans.is_empty() {
            return Cow::Borrowed(text);
        }
        Cow::Owned(replace(text, spans, |out, kind| {
            // A name can begin with the letter of a JSON escape, and `\[` is not one.
            if out.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1 {
                out.push('\\');
            }
            out.extend(["[", kind.label(), "]"]);
        }))
    }

    fn find(&self, text: &str) -> Vec<Span> {
        let mut all = Vec::new();
        for view in View::readings(text) {
            let mut spans = Vec::new();
            self.own.find(&view, &mut spans);
            profiles::find(&view, &mut spans);
            patterns::find(&view, &mut spans);
            addresses::find(&view, &mut spans);
            spans.retain(|span| !is_placeholder(&view, &span.range));
            all.extend(spans.into_iter().map(|span| span.kind.at(view.source_range(span.range))));
        }
        all
    }
}

/// What a span held. Where two spans are equal, the earlier kind names the placeholder.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    Home,
    User,
    Host,
    Email,
    Organisation,
    Address,
    Id,
}

impl Kind {
    const LABELS: [&str; 7] = ["home", "user", "host", "email", "organisation", "address", "id"];

    fn label(self) -> &'static str {
        Self::LABELS[self as usize]
    }

    fn at(self, range: Range<usize>) -> Span {
        Span { range, kind: self }
    }
}

struct Span {
    range: Range<usize>,
    kind: Kind,
}

/// Overlapping spans become one placeholder, named by the span that starts first and reaches furthest.
fn replace(text: &str, mut spans: Vec<Span>, write: impl Fn(&mut String, Kind)) -> String {
    spans.sort_by_key(|span| (span.range.start, std::cmp::Reverse(span.range.end), span.kind));
    let mut out = String::with_capacity(text.len());
    let mut done = 0;
    for Span { range, kind } in spans {
        if range.start >= done {
            out.push_str(&text[done..range.start]);
            write(&mut out, kind);
        }
        done = done.max(range.end);
    }
    out + &text[done..]
}

fn is_placeholder(view: &View, range: &Range<usize>) -> bool {
    view.folded[..range.start].ends_with('<')
        && view.folded[range.end..].starts_with('>')
        && Kind::LABELS.contains(&&view.folded[range.clone()])
}

fn starts_inside_unicode_escape(text: &str, start: usize) -> bool {
    let before = &text.as_bytes()[..start];
    let digits = before.iter().rev().take(4).take_while(|byte| byte.is_ascii_hexdigit()).count();
    digits < 4
        && before[..start - digits].ends_with(br"\u")
        && text.as_bytes()[start - digits..].iter().take(4).all(u8::is_ascii_hexdigit)
}
