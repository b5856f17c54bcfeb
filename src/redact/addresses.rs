//! Network addresses and UUIDs: runs of digits that must be told from driver versions, digests and PCI addresses.

use std::{
    net::{Ipv4Addr, Ipv6Addr},
    ops::Range,
};

use super::{Kind, Span, view::View, words::among};

const VERSION_WORDS: &str = "amd build cuda driver firmware intel llvm mesa nvidia opencl release rev revision rocm \
    runtime sdk updated upgraded v ver version";
const NETWORK_WORDS: &str = "addr address bind client connect connected connecting connection dns gateway host inet ip \
    listening peer ping proxy reach remote server ssh";
/// Drivers with four-part versions have not counted beyond this.
const HIGHEST_MAJOR_VERSION: u8 = 40;

/// Windows' device classes for displays and software components, the same on every machine.
const PUBLIC_GUIDS: &[&str] = &["4d36e968-e325-11ce-bfc1-08002be10318", "5c4c3332-344d-483c-8739-259e934c9cc8"];
const UUID: &str = "########-####-####-####-############";
const MAC_ADDRESSES: &[&str] = &["##:##:##:##:##:##", "##-##-##-##-##-##"];

pub fn find(view: &View, spans: &mut Vec<Span>) {
    let text = view.folded.as_bytes();
    let mut start = 0;
    for run in text.split(|&byte| !byte.is_ascii_hexdigit() && !matches!(byte, b'.' | b':' | b'-')) {
        // An address can start only where a group of digits does.
        let groups = (start..start + run.len().saturating_sub(6))
            .filter(|&at| text[at].is_ascii_hexdigit() && (at == start || !text[at - 1].is_ascii_hexdigit()));
        for at in groups {
            spans.extend(uuid(view, at).map(|range| Kind::Id.at(range)));
            if !view.folded[..at].ends_with(|c: char| c.is_ascii_alphanumeric()) {
                let address = mac(view, at).or_else(|| ipv4(view, at)).or_else(|| ipv6(view, at));
                spans.extend(address.map(|range| Kind::Address.at(range)));
            }
        }
        start += run.len() + 1;
    }
}

/// The text at `start`, if it has a hex digit for each `#` and does not go on with another.
fn shaped(view: &View, start: usize, shape: &str) -> Option<Range<usize>> {
    let range = start..start + shape.len();
    let fits = |(byte, want): (u8, u8)| if want == b'#' { byte.is_ascii_hexdigit() } else { byte == want };
    let found = view.folded.get(range.clone())?.bytes().zip(shape.bytes()).all(fits);
    (found && !view.folded[range.end..].starts_with(|c: char| c.is_ascii_hexdigit())).then_some(range)
}

fn uuid(view: &View, start: usize) -> Option<Range<usize>> {
    let range = shaped(view, start, UUID)?;
    let is_class = view.before(start, 16).trim_end_matches(['{', '/']).ends_with("/class");
    (!is_class && !PUBLIC_GUIDS.contains(&&view.folded[range.clone()])).then_some(range)
}

/// Six bytes exactly: more are a digest.
fn mac(view: &View, start: usize) -> Option<Range<usize>> {
    let range = MAC_ADDRESSES.iter().find_map(|shape| shaped(view, start, shape))?;
    let is_byte = |word: Option<&str>| word.is_some_and(|word| word.len() == 2 && u8::from_str_radix(word, 16).is_ok());
    let is_gap = |c: char| !c.is_alphanumeric();
    let before = view.before(start, 4).strip_suffix([':', '-']).and_then(|text| text.rsplit(is_gap).next());
    let after = &view.folded[range.end..view.run_end(range.end, |c| !c.is_whitespace())];
    let after = after.strip_prefix([':', '-']).and_then(|text| text.split(is_gap).next());
    (!is_byte(before) && !is_byte(after)).then_some(range)
}

fn ipv4(view: &View, start: usize) -> Option<Range<usize>> {
    let lead = &view.folded[..start];
    if lead.strip_suffix('.').is_some_and(|lead| lead.ends_with(|c: char| c.is_ascii_alphanumeric())) {
        return None;
    }
    let digits = view.folded[start..view.run_end(start, |c| c.is_ascii_digit() || c == '.')].trim_end_matches('.');
    let address: Ipv4Addr = digits.parse().ok()?;
    let (before, after) = (view.before(start, 48), &view.folded[start + digits.len()..]);
    if address.is_loopback() || address.is_unspecified() || after.starts_with(|c: char| c.is_ascii_alphabetic()) {
        return None;
    }

    let fields = before.split_whitespace().rev().take(3);
    let nearest: Vec<_> =
        fields.flat_map(|field| field.rsplit(|c: char| !c.is_alphabetic())).filter(|word| !word.is_empty()).collect();
    let said = |table| nearest.iter().position(|word| among(table, word));
    let (version, network) = (said(VERSION_WORDS), said(NETWORK_WORDS));
    let has_port = after.strip_prefix(':').is_some_and(|port| port.starts_with(|c: char| c.is_ascii_digit()));
    let is_address = match address.octets()[0] {
        _ if has_port || before.ends_with('@') || before.ends_with("//") => true,
        192 | 172 if address.is_private() => true,
        _ if network.is_some_and(|network| version.is_none_or(|version| network < version)) => true,
        _ if version == Some(0) => false,
        major if major > HIGHEST_MAJOR_VERSION => true,
        // Part of a file's name, or the whole of a driver's version property.
        _ if before.ends_with(['-', '_', '/']) || digits.len() == view.folded.trim().len() => false,
        major => version.is_none() && (major == 10 || nearest.first() == Some(&"from")),
    };
    is_address.then_some(start..start + digits.len())
}

/// Only the ranges in use, so that `add::face` and `12::` stay.
fn ipv6(view: &View, start: usize) -> Option<Range<usize>> {
    shaped(view, start, "####").filter(|first| view.folded[first.end..].starts_with(':'))?;
    let digits = view.folded[start..view.run_end(start, |c| c.is_ascii_hexdigit() || c == ':')].trim_end_matches(':');
    let address: Ipv6Addr = digits.parse().ok()?;
    let in_use = matches!(address.segments()[0], 0x2001..=0x2c0f | 0xfc00..=0xfe80);
    let inside_longer_run =
        start >= 5 && shaped(view, start - 5, "####").is_some() && view.folded[..start].ends_with(':');
    (in_use && !inside_longer_run).then_some(start..start + digits.len())
}
