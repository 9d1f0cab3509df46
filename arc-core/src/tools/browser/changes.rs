//! A page's changes as text.

use super::fold;
use super::tree::{Body, Style};
use crate::browser::{Change, Line, Tree};
use crate::budget;
use crate::error::Result;
use crate::room::sessions::PageGuard;
use crate::tools::Note;

/// Of a longer run of removed lines, only the first half of this many are listed.
const MAX_REMOVED: usize = 20;
/// More lines than this cannot fit a reply.
const MAX_LINES: usize = 3000;

/// Writes the changes, unless they do not fit or are no shorter than the `tree`.
pub(super) async fn write(
    tab: &mut PageGuard,
    page: &mut budget::Page,
    mut lines: Vec<Line>,
    tree: Option<&Tree>,
    style: Style,
) -> Result<Option<Body>> {
    let (tab, seen) = tab.with_seen();
    let whole = tree.map(Tree::lines);
    let added = lines.iter().filter(|line| line.change != Some(Change::Removed)).count();
    if added > MAX_LINES
        || whole
            .as_ref()
            .is_some_and(|whole| !lines.is_empty() && listed(&lines).len() >= listed(whole).len())
    {
        return Ok(None);
    }
    tab.prepare(&mut lines).await?;
    lines.iter_mut().filter(|_| !style.brief).for_each(|line| tab.assign_ref(&mut line.node));
    let text = listed(&lines);
    if !text.is_empty() && !page.push(&text) {
        return Ok(None);
    }
    match whole {
        Some(whole) if tree.is_some_and(|tree| tree.cover().is_none()) => seen.page = fold::as_seen(&whole),
        Some(_) => {}
        None => {
            let changed = fold::as_seen(&lines);
            seen.page.iter_mut().filter(|line| changed.contains(line)).for_each(|(_, text)| text.clear());
        }
    }
    let notes = lines.is_empty().then(|| Note::new("no changes")).into_iter().collect();
    lines.retain(|line| line.change == Some(Change::Added));
    Ok(Some(Body { text, lines, notes, next_cursor: None }))
}

fn listed(lines: &[Line]) -> String {
    let is_removed = |line: &Line| line.change == Some(Change::Removed);
    let mut text = Vec::new();
    for run in lines.chunk_by(|a, b| is_removed(a) && is_removed(b)) {
        let listed = if run.len() > MAX_REMOVED { MAX_REMOVED / 2 } else { run.len() };
        text.extend(run[..listed].iter().map(Line::to_string));
        text.extend((listed < run.len()).then(|| format!("- [{} more lines]", run.len() - listed)));
    }
    text.join("\n")
}
