use std::ops::Not;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::commit::Commit;
use super::open;
use super::paging::{self, Position};
use super::patches::{self, Detail, FilePatch, Style};
use crate::budget::{Page, cursor};
use crate::error::{Remedy, Result};
use crate::history::{self, CommitId, Repository};
use crate::policy::Glob;
use crate::text;
use crate::tools::{Call, Effect, Needs, Note, Reply, Spec, Tool, list_setters, setters};

/// `show_commit`: a commit's message, and what it changed in each document.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct ShowCommit {
    /// A hash (7+ digits), HEAD or HEAD~n
    commit: String,
    path: Option<String>,
    glob: Option<Vec<String>>,
    cursor: Option<String>,
}

impl ShowCommit {
    /// Shows `HEAD`, `HEAD~n`, or the ancestor of HEAD whose hash starts with these 7 or more digits.
    pub fn new(commit: impl Into<String>) -> Self {
        Self { commit: commit.into(), path: None, glob: None, cursor: None }
    }

    setters! {
        /// Shows only the changes to this file or folder. A renamed file answers to both its names.
        path: impl Into<String>,
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }

    list_setters! {
        /// Narrows it to the documents that these patterns choose. See [`Glob`].
        glob,
    }
}

/// The reply to [`ShowCommit`]. Of a commit that changed no document in scope, it has only the hash.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ShownCommit {
    /// Who made it, when and why.
    #[serde(flatten)]
    pub commit: Commit,
    /// The part of the message that is on this page: usually all of it on the first, and none after.
    pub message: String,
    /// Whether the message goes on in the next page.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub continues: bool,
    /// The documents on this page, in path order.
    pub files: Vec<FilePatch>,
    /// How many documents there are on all the pages.
    pub total_files: usize,
    /// What a shallow or partial clone could not tell.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// Set when more remains.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

/// Where a page starts.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Start {
    /// At this byte of the message.
    Message(usize),
    File(Position),
}

impl Tool for ShowCommit {
    type Output = ShownCommit;

    const SPEC: Spec = Spec::new("show_commit", "Show a commit's message and Markdown diff.")
        .needs(Needs::Repository)
        .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<ShownCommit>> {
        call.blocking(move |call| self.show(call)).await
    }
}

impl ShowCommit {
    fn show(&self, call: &Call) -> Result<Reply<ShownCommit>> {
        let selection = call.room.scope()?.selection(self.path.as_deref())?;
        let path = selection.as_str();
        let patterns = self.glob.as_deref().unwrap_or_default();
        let glob = Glob::new(patterns)?;
        let identity =
            [&[Self::SPEC.name.into(), self.commit.clone(), text::nfc(path).into()], patterns].concat();
        let from = cursor::decode_optional::<(String, Start)>(&identity, self.cursor.as_deref())?;
        let (pin, start) = from.unzip();
        let start = start.unwrap_or(Start::Message(0));
        let (repository, id) = open::at_commit(call, path, &self.commit, pin.as_deref())?;

        let mut commit = repository.commit(id)?;
        let changes = commit.as_mut().map(|commit| std::mem::take(&mut commit.changes));
        let changes = repository.select(changes.unwrap_or_default(), path)?;
        let Some(mut commit) = commit else { return Ok(withheld(id)) };
        commit.changes = patches::matching(changes, &glob);
        let total_files = commit.changes.len();
        let mut shown = ShownCommit { commit: Commit::of(&commit), total_files, ..ShownCommit::default() };
        let mut page = paging::page(call);
        let rest = shown.fill(&mut page, &repository, &commit, start)?;
        if rest == Some(start) {
            return Err(paging::no_room(&page));
        }

        shown.next_cursor = rest.map(|rest| cursor::encode(&identity, &(id.to_string(), rest)));
        let closing = match &shown.next_cursor {
            Some(next) if shown.continues => Some(Note::more("the message is cut", next)),
            Some(next) => Some(Note::more(patches::summary(&shown.files, total_files), next)),
            None if total_files == 0 && !glob.is_empty() => {
                Some(Note::new("it changed none of those documents"))
            }
            None if total_files == 0 => {
                Some(Note::new(format!("it changed no document at {}", text::inline(path, 100))))
            }
            None => None,
        };
        let gaps = paging::gap_notes(repository.gaps());
        shown.notes = paging::plain(&gaps);
        let (text, notes) = paging::finish(page, gaps, closing);
        Ok(Reply::new(text, shown).with_notes(notes))
    }
}

fn withheld(id: CommitId) -> Reply<ShownCommit> {
    let commit = Commit { hash: id.to_hex(), ..Commit::default() };
    let note = Note::new(format!("commit {id} changed no document in scope"));
    Reply::new("", ShownCommit { commit, ..ShownCommit::default() })
        .with_note(note.with_remedy(Remedy::call("list those that did", "git_log")))
}

impl ShownCommit {
    /// Puts on the page what fits from `start` on, and returns where the next one starts.
    fn fill(
        &mut self,
        page: &mut Page,
        repository: &Repository,
        commit: &history::Commit,
        start: Start,
    ) -> Result<Option<Start>> {
        let first_page = start == Start::Message(0);
        page.push(&if first_page { self.title(commit) } else { format!("commit {} [continued]", commit.id) });
        let from = match start {
            Start::File(position) => Some(position),
            Start::Message(offset) => {
                let body = paging::rest_of(&commit.message, offset)?;
                let taken = if body.is_empty() { 0 } else { patches::put(page, "\n", body).unwrap_or(0) };
                (self.message, self.continues) = (body[..taken].to_owned(), taken < body.len());
                if self.continues {
                    return Ok(Some(Start::Message(offset + taken)));
                }
                None
            }
        };
        let style = Style { detail: Detail::Lines, below_title: true };
        let rest;
        (self.files, rest) = patches::fill(page, repository, &commit.changes, from, style)?;
        Ok(rest.map(Start::File))
    }

    fn title(&self, commit: &history::Commit) -> String {
        let Commit { author, email, date, .. } = &self.commit;
        let who = text::inline(&format!("{author} <{email}>"), usize::MAX);
        let parent = commit.parents.first().filter(|_| commit.is_merge());
        let merge = parent.map(|parent| format!("\n[merge, against its first parent {parent}]"));
        format!("commit {}\n{who} {date}{}", commit.id, merge.unwrap_or_default())
    }
}
