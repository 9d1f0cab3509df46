//! The names by which a link or a reader calls a heading.

use std::collections::HashMap;
use std::ops::Range;

use crate::text;

/// A heading's level and text.
pub(super) type Entry<'a> = (u8, &'a str);

/// What is compared: letters and digits only, since sites differ in what they make of the rest.
pub(super) fn key(name: &str) -> String {
    text::fold_case(name).chars().filter(|c| c.is_alphanumeric()).collect()
}

/// Each heading's anchor, as GitHub makes it: the second `Notes` is `notes-1`. `{#id}` overrides that.
pub(super) fn slugs<'a>(headings: impl Iterator<Item = &'a str>) -> impl Iterator<Item = String> {
    let mut seen = HashMap::<String, usize>::new();
    headings.map(move |heading| {
        if let Some((_, id)) = split_id(heading) {
            return text::fold_case(id);
        }
        let kept = |c: &char| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_');
        let slug = text::fold_case(heading).chars().filter(kept).collect::<String>().replace(' ', "-");
        let count = seen.entry(slug.clone()).and_modify(|count| *count += 1).or_default();
        if *count == 0 { slug } else { format!("{slug}-{count}") }
    })
}

/// The text and the id of `Setup {#install}`.
fn split_id(heading: &str) -> Option<(&str, &str)> {
    let (text, id) = heading.strip_suffix('}')?.rsplit_once('{')?;
    Some((text.trim_end(), id.trim().strip_prefix('#')?))
}

/// A heading's text without its `{#id}`.
pub(super) fn plain(heading: &str) -> &str {
    split_id(heading).map_or(heading, |(text, _)| text)
}

/// The index of the first heading after that one which is not under it.
pub(super) fn end_of(headings: &[Entry], index: usize) -> usize {
    let after = headings[index + 1..].iter().position(|(level, _)| *level <= headings[index].0);
    after.map_or(headings.len(), |after| index + 1 + after)
}

/// The indexes of the headings that a name means.
pub(super) fn find(headings: &[Entry], name: &str) -> Vec<usize> {
    let slugs: Vec<_> = slugs(headings.iter().map(|(_, text)| *text)).collect();
    let whole = among(headings, &slugs, 0..headings.len(), name);
    if !whole.is_empty() {
        return whole;
    }
    let steps = name.split(" > ").flat_map(|step| step.split('#')).filter(|step| !step.trim().is_empty());
    let (mut range, mut found) = (0..headings.len(), Vec::new());
    for step in steps {
        found = among(headings, &slugs, range, step);
        let Some(&first) = found.first() else { break };
        range = first + 1..end_of(headings, first);
    }
    found
}

/// Those that match in the strictest way in which any does.
fn among(headings: &[Entry], slugs: &[String], range: Range<usize>, name: &str) -> Vec<usize> {
    let name = name.trim();
    let bare =
        percent_encoding::percent_decode_str(name.trim_start_matches('#').trim_start()).decode_utf8_lossy();
    let (folded, loose, text) = (text::fold_case(&bare), key(&bare), |index: usize| plain(headings[index].1));
    let ways: [&dyn Fn(&usize) -> bool; 4] = [
        &|&index| text(index) == name || headings[index].1 == name,
        &|&index| text::fold_case(text(index)) == folded,
        &|&index| slugs[index] == folded,
        &|&index| !loose.is_empty() && key(text(index)) == loose,
    ];
    let mut found = ways.iter().map(|matches| range.clone().filter(matches).collect::<Vec<_>>());
    found.find(|found| !found.is_empty()).unwrap_or_default()
}
