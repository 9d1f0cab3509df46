//! A patch that has only the changed words, each in a little context.

use std::fmt::Write;

use crate::history::{Edit, TextDiff};

/// About four words on each side. Bytes also suit scripts that have no spaces.
const CONTEXT_BYTES: usize = 28;

/// One hunk for each group of edits: `@@ -old +new @@ words [-removed-]{+added+} words`.
pub(super) fn of(diff: &TextDiff) -> String {
    let (before, after, mut patch) = (diff.before(), diff.after(), String::new());
    let is_near = |a: &Edit, b: &Edit| {
        let gap = &after[a.after.end..b.after.start];
        gap.len() <= 2 * CONTEXT_BYTES && !gap.contains("\n\n")
    };
    for group in diff.words().chunk_by(is_near) {
        let mut shown = group[0].after.start;
        let lead = lead(&after[..shown]);
        let _ = write!(patch, "@@ -{} +{} @@ {}", group[0].before_line, group[0].after_line, unwrapped(lead));
        for edit in group {
            patch.push_str(&unwrapped(&after[shown..edit.after.start]));
            // Words that were only removed have their place at the end of the word before them.
            if edit.after.is_empty() && before[..edit.before.start].ends_with(char::is_whitespace) {
                patch.push(' ');
            }
            for (open, words, close) in
                [("[-", &before[edit.before.clone()], "-]"), ("{+", &after[edit.after.clone()], "+}")]
            {
                if !words.is_empty() {
                    // The indent keeps a document's line from passing for one of the reply's.
                    patch.extend([open, &words.replace('\n', "\n "), close]);
                }
            }
            shown = edit.after.end;
        }
        let space = if shown == 0 && !after.is_empty() { " " } else { "" };
        patch.extend([space, unwrapped(tail(&after[shown..])).trim_end(), "\n"]);
    }
    patch
}

/// With one space for each run of spaces and line breaks.
fn unwrapped(context: &str) -> String {
    let mut chars: Vec<_> = context.chars().map(|c| if c == '\n' { ' ' } else { c }).collect();
    chars.dedup_by(|a, b| (*a, *b) == (' ', ' '));
    chars.into_iter().collect()
}

/// The last whole words of the paragraph that `text` ends in.
fn lead(text: &str) -> &str {
    let start = text.ceil_char_boundary(text.len().saturating_sub(CONTEXT_BYTES));
    let near = &text[start..];
    let cut = near.find(char::is_whitespace).filter(|_| start > 0).map_or(near, |space| &near[space..]);
    cut.rsplit("\n\n").next().unwrap_or(cut).trim_start()
}

/// The first whole words of the paragraph that `text` starts in.
fn tail(text: &str) -> &str {
    let near = &text[..text.floor_char_boundary(CONTEXT_BYTES)];
    let cut = near.rfind(char::is_whitespace).filter(|&space| space > 0 && near.len() < text.len());
    let cut = cut.map_or(near, |space| &near[..space]);
    cut.split("\n\n").next().unwrap_or(cut)
}
