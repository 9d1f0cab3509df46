use std::ops::Not;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::commit::{Change, Commit};
use super::listing::names_other_file;
use super::paging::{self, Spot};
use crate::budget::{Page, Placed, cursor};
use crate::error::Result;
use crate::history::{CommitId, Delta, Details, Patch, View};
use crate::policy::Selection;
use crate::text;
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};

/// A page ends at the end of a line if one lies within this many bytes of where it is full.
const MAX_BYTES_GIVEN_UP: usize = 400;

/// `show_commit`: a commit's message, and what it changed in each document.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ShowCommit {
    /// A hash (7+ digits), HEAD or HEAD~n
    commit: String,
    /// Only this file or folder
    path: Option<String>,
    cursor: Option<String>,
}

impl ShowCommit {
    /// Shows `HEAD`, `HEAD~n`, or the ancestor of HEAD whose hash starts with these 7 or more digits.
    pub fn new(commit: impl Into<String>) -> Self {
        Self { commit: commit.into(), path: None, cursor: None }
    }

    setters! {
        /// Shows only the changes to this file or folder. A renamed file answers to both its names.
        path: impl Into<String>,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }
}

/// The reply to [`ShowCommit`]. Of a commit that changed no document in scope, it has only the hash.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ShownCommit {
    /// Who made it, when and why.
    #[serde(flatten)]
    pub commit: Commit,
    /// The part of the message that is on this page: usually all of it on the first, and none after.
    pub message: String,
    /// Whether the message goes on in the next page.
    #[serde(skip_serializing_if = "Not::not")]
    pub continues: bool,
    /// The documents on this page, in path order.
    pub files: Vec<FilePatch>,
    /// How many documents there are on all the pages.
    pub total_files: usize,
    /// What a shallow or partial clone could not tell.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Set when more remains.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// A change with its patch, or with a piece of a patch that is too long for one reply.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct FilePatch {
    /// The document, and what happened to it.
    #[serde(flatten)]
    pub change: Change,
    /// A unified diff of the decoded text. Empty if the text is the same or cannot be shown.
    pub patch: String,
    /// Why the patch is empty.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub note: Option<String>,
    /// Whether the patch goes on in the first item of the next page.
    #[serde(skip_serializing_if = "Not::not")]
    pub continues: bool,
}

/// Where a page starts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Start {
    /// At this byte of the message.
    Message(usize),
    File(Spot),
}

impl Tool for ShowCommit {
    type Output = ShownCommit;

    const SPEC: Spec = Spec::new("show_commit", "Show a commit's author, date, message and Markdown diff.")
        .needs(Needs::Repository)
        .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<ShownCommit>> {
        call.blocking(move |call| self.show(call)).await
    }
}

impl ShowCommit {
    fn show(&self, call: &Call) -> Result<Reply<ShownCommit>> {
        let scope = call.room.scope()?;
        let selection = scope.selection(self.path.as_deref())?;
        let identity = (Self::SPEC.name, &self.commit, text::nfc(selection.as_str()));
        let from = self.cursor.as_deref().map(|given| cursor::decode::<(String, Start)>(&identity, given));
        let mut view = call.room.history.view(scope, &call.cancel)?;
        let (id, start) = match from.transpose()? {
            Some((pin, start)) => (view.resolve_pin(&pin)?, start),
            None => (view.resolve(&self.commit)?, Start::Message(0)),
        };

        let (details, mut deltas) = view.commit(id)?.unzip();
        let deltas = select(deltas.take().unwrap_or_default(), &selection, &mut view)?;
        let Some(details) = details else { return Ok(withheld(id)) };
        let mut shown =
            ShownCommit { commit: Commit::of(&details), total_files: deltas.len(), ..ShownCommit::default() };
        let mut page = paging::page(call);
        let rest = shown.fill(&mut page, &mut view, &details, &deltas, start)?;
        if rest == Some(start) {
            return Err(paging::no_room(&page));
        }

        shown.next_cursor = rest.map(|rest| cursor::encode(&identity, &(id.to_string(), rest)));
        let footer = match &shown.next_cursor {
            Some(next) => cursor::footer(&shown.summary(), next),
            None if deltas.is_empty() => {
                format!("[it changed no document at {}]", text::inline(selection.as_str(), 100))
            }
            None => String::new(),
        };
        let (text, notes) = paging::finish(page, view.gaps(), &footer);
        Ok(Reply::new(text, ShownCommit { notes, ..shown }))
    }
}

fn select(mut deltas: Vec<Delta>, selection: &Selection, view: &mut View<'_>) -> Result<Vec<Delta>> {
    deltas.retain(|delta| {
        [delta.before(), delta.after()].into_iter().flatten().any(|side| selection.contains(&side.path))
    });
    if deltas.is_empty() && (names_other_file(selection) || view.is_linked(selection.as_str())?) {
        return Err(selection.out_of_scope());
    }
    Ok(deltas)
}

fn withheld(id: CommitId) -> Reply<ShownCommit> {
    let commit = Commit { hash: id.in_full(), ..Commit::default() };
    let text = format!("[commit {id} changed no document in scope; `git_log` lists those that did]");
    Reply::new(text, ShownCommit { commit, ..ShownCommit::default() })
}

impl ShownCommit {
    /// Puts on the page what fits from `start` on, and returns where the next one starts.
    fn fill(
        &mut self,
        page: &mut Page,
        view: &mut View<'_>,
        details: &Details,
        deltas: &[Delta],
        start: Start,
    ) -> Result<Option<Start>> {
        let first_page = start == Start::Message(0);
        page.push(&if first_page {
            self.title(details)
        } else {
            format!("commit {} [continued]", details.id)
        });
        let (first, mut offset) = match start {
            Start::File(spot) => spot.among(deltas)?,
            Start::Message(offset) => {
                let body = paging::rest_of(&details.message, offset)?;
                let taken = if body.is_empty() { 0 } else { put(page, "\n", body).unwrap_or(0) };
                (self.message, self.continues) = (body[..taken].to_owned(), taken < body.len());
                if self.continues {
                    return Ok(Some(Start::Message(offset + taken)));
                }
                (0, 0)
            }
        };

        for (index, delta) in deltas.iter().enumerate().skip(first) {
            let offset = std::mem::take(&mut offset);
            let from = |taken| Some(Start::File(Spot::new(index, offset + taken, delta)));
            let (hunks, note) = explain(view.patch(delta)?, delta);
            let (change, body) = (Change::of(delta), paging::rest_of(&hunks, offset)?);
            let label = match note {
                Some(note) => format!("\n{change} [{note}]"),
                None if offset > 0 => format!("\n{change} [continued]\n"),
                None => format!("\n{change}\n"),
            };
            let Some(taken) = put(page, &label, body) else { return Ok(from(0)) };
            let header = if offset == 0 && taken > 0 { patch_header(delta) } else { String::new() };
            let (patch, continues) = (header + &body[..taken], taken < body.len());
            self.files.push(FilePatch { change, patch, note: note.map(String::from), continues });
            if continues {
                return Ok(from(taken));
            }
        }
        Ok(None)
    }

    fn title(&self, details: &Details) -> String {
        let Commit { author, email, date, .. } = &self.commit;
        let who = text::inline(&format!("{author} <{email}>"), usize::MAX);
        let merge = details.merged_into.map(|parent| format!("\n[merge, against its first parent {parent}]"));
        format!("commit {}\n{who} {date}{}", details.id, merge.unwrap_or_default())
    }

    fn summary(&self) -> String {
        let cut =
            if self.files.last().is_some_and(|file| file.continues) { ", the last one cut" } else { "" };
        if self.continues {
            "the message is cut".into()
        } else {
            format!("{} of {}{cut}", self.files.len(), text::counted(self.total_files, "file"))
        }
    }
}

/// Places as much of `body` as fits, in whole lines where it can. Returns how many bytes that is.
fn put(page: &mut Page, label: &str, body: &str) -> Option<usize> {
    // The page ends each item with a newline of its own.
    let unended = |lines: &'_ str| lines.len() - usize::from(lines.ends_with('\n'));
    let mut trial = page.clone();
    let taken = match trial.place(label, &body[..unended(body)]) {
        Placed::Whole => body.len(),
        Placed::Nothing => return None,
        Placed::Part(bytes) => {
            let line_end = body[..bytes].rfind('\n').filter(|end| bytes - end <= MAX_BYTES_GIVEN_UP);
            match line_end {
                Some(end) if page.push(&[label, &body[..end]].concat()) => return Some(end + 1),
                _ => bytes,
            }
        }
    };
    *page = trial;
    Some(taken)
}

/// The hunks, or why there are none.
fn explain(patch: Patch, delta: &Delta) -> (String, Option<&'static str>) {
    let note = match (patch, delta) {
        (Patch::Hunks(hunks), _) => return (hunks, None),
        (Patch::SameContent, Delta::Modified(..)) => "only its mode changed",
        (Patch::SameContent, _) => "unchanged",
        (Patch::SameText, Delta::Added(_) | Delta::Deleted(_)) => "empty",
        (Patch::SameText, _) => "only its encoding or line endings changed",
        (Patch::Binary, _) => "not text",
        (Patch::Missing, _) => "not in this partial clone",
        (Patch::Oversized, _) => "over 32 MiB",
    };
    (String::new(), Some(note))
}

/// Only `data` has these lines, for programs that apply patches. The text has named the file already.
fn patch_header(delta: &Delta) -> String {
    let [old, new] = [("a", delta.before()), ("b", delta.after())].map(|(side, version)| match version {
        // The tab is how `patch` knows where a name with spaces ends.
        Some(version) if version.path.as_str().contains(' ') => format!("{side}/{}\t", version.path),
        Some(version) => format!("{side}/{}", version.path),
        None => "/dev/null".into(),
    });
    format!("--- {old}\n+++ {new}\n")
}
