use std::collections::HashSet;

use serde::Serialize;

use super::compose::{Wanted, compose};
use super::lookup::Lookup;
use super::mentions;
use super::search_documents::MAX_QUERY_CHARS;
use crate::error::{Code, Result};
use crate::policy::Selection;
use crate::search::{Query, Ranked};
use crate::text;
use crate::tools::arguments::length_within;
use crate::tools::{Call, Effect, Line, Needs, Reply, Spec, Tool, setters};
use crate::workspace::Fault;

/// A question may have a log pasted into it. Only its start is searched for.
const MAX_QUESTION_CHARS: usize = 1_000_000;
/// More could not each have a useful share of a reply.
const MAX_ATTACHMENTS: usize = 50;
/// Of these, some may turn out to be shown already as part of a file.
const CANDIDATE_SECTIONS: usize = 50;

/// The starting context for a question: the files that it attaches with `@path`, the document that
/// is open, and the sections that match it best, as numbered lines within the agent's budget.
///
/// It is for the operator, and is in no tool list. With the room's folder switched off it holds only
/// the attached and open documents.
#[derive(Debug, Clone, serde::Serialize)]
pub struct Context {
    question: String,
    open_document: Option<String>,
}

impl Context {
    /// The context for what the user has asked. `@"a b.md"` attaches a path with spaces.
    pub fn new(question: impl Into<String>) -> Self {
        Self { question: question.into(), open_document: None }
    }

    setters! {
        /// The document that the user is looking at.
        open_document: impl Into<String>,
    }
}

/// The reply to [`Context`].
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct StartingContext {
    /// What the text holds, in its order. No line is in two parts.
    pub parts: Vec<ContextPart>,
    /// What would have been in it, and is not.
    pub omitted: Vec<Omission>,
}

/// Consecutive lines of one document.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ContextPart {
    /// The document's path, relative to the work folder.
    pub path: String,
    /// The first line.
    pub start_line: usize,
    /// The last line; 0 for an empty document.
    pub end_line: usize,
    /// Why it is here.
    pub reason: ContextReason,
    /// The lines. If the last one `continues`, the rest of it is omitted.
    pub lines: Vec<Line>,
}

/// Why a part is in the starting context.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ContextReason {
    /// The question names it with `@`.
    Attached,
    /// It is the open document.
    Open,
    /// It is among the sections that match the question best.
    Search,
}

/// Something that the starting context leaves out.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Omission {
    /// The path, as it was given if it names no document.
    pub path: String,
    /// The first line left out, unless the document was not read at all.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start_line: Option<usize>,
    /// The last line left out, likewise.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end_line: Option<usize>,
    /// Why, in words.
    pub reason: String,
}

impl Tool for Context {
    type Output = StartingContext;

    const SPEC: Spec = Spec::new("context", "").needs(Needs::Budget).effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<StartingContext>> {
        length_within("question", &self.question, 0..=MAX_QUESTION_CHARS)?;
        call.blocking(move |call| {
            let (lookup, (attached, words)) = (Lookup::new(call)?, mentions::split(&self.question));
            let (files, unread) = named_files(&lookup, attached, self.open_document);
            let sections = if call.settings.folder { best_sections(&lookup, &words)? } else { Vec::new() };
            Ok(compose(call, &files, &sections, &unread))
        })
        .await
    }
}

/// The named documents, each once. One that cannot be had is an omission, not a refusal.
fn named_files(
    lookup: &Lookup,
    mut attached: Vec<String>,
    open: Option<String>,
) -> (Vec<Wanted>, Vec<Omission>) {
    let (mut files, mut unread, mut seen) = (Vec::<Wanted>::new(), Vec::new(), HashSet::new());
    let mut omit = |path: &str, reason: String| {
        unread.push(Omission { path: text::inline(path, 200), start_line: None, end_line: None, reason });
    };
    attached.retain(|path| seen.insert(path.clone()));
    if let Some(first) = attached.get(MAX_ATTACHMENTS) {
        omit(first, format!("it and any after it are over {MAX_ATTACHMENTS} attachments"));
    }
    let attached = attached.iter().take(MAX_ATTACHMENTS).map(|path| (path, ContextReason::Attached));
    for (path, reason) in attached.chain(open.iter().map(|path| (path, ContextReason::Open))) {
        match lookup.read(path) {
            Ok(Ok(document)) if files.iter().any(|other| other.document.path == document.path) => {}
            Ok(Ok(document)) => {
                files.push(Wanted { lines: 1..=text::lines(&document.text).count(), document, reason })
            }
            Err(error) if error.code() != Code::OutOfScope => omit(path, error.message().to_owned()),
            Err(_) | Ok(Err(Fault::NotPlain)) => omit(path, "out of scope".to_owned()),
            Ok(Err(fault)) => omit(path, fault.to_string()),
        }
    }
    unread.dedup();
    (files, unread)
}

fn best_sections(lookup: &Lookup, words: &str) -> Result<Vec<Wanted>> {
    let words: String = words.chars().take(MAX_QUERY_CHARS).collect();
    if !words.contains(char::is_alphanumeric) {
        return Ok(Vec::new());
    }
    let ranked = lookup.with_index(|index, _| {
        index.search(&Query::new(&words, index), &Selection::default(), CANDIDATE_SECTIONS)
    })?;
    let wanted = |Ranked { document, section, .. }| Wanted {
        document,
        lines: section.start_line as usize..=section.end_line as usize,
        reason: ContextReason::Search,
    };
    Ok(ranked.into_iter().map(wanted).collect())
}
