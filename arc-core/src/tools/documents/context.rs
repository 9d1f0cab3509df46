use std::collections::HashSet;

use serde::Serialize;

use super::compose::{ContextReason, Omission, StartingContext, Wanted, compose};
use super::lookup::Lookup;
use super::mentions;
use super::search_documents::MAX_QUERY_CHARS;
use crate::error::{Code, Result};
use crate::search::{Hit, Index};
use crate::text;
use crate::tools::arguments::length_within;
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};

/// A question may have a log pasted into it. Only its start is searched for.
const MAX_QUESTION_CHARS: usize = 1_000_000;
/// More could not each have a useful share of a reply.
const MAX_ATTACHMENTS: usize = 50;
/// Of these, some may turn out to be shown already as part of a file.
const CANDIDATE_SECTIONS: usize = 50;
/// This many of the named files' own best sections come before those of the folder.
const OWN_SECTIONS: usize = 4;

/// The starting context for a question: the files that it attaches with `@path`, the document that
/// is open, and the sections that match it best, as numbered lines within the agent's budget.
///
/// It is for the operator, and is in no tool list. With the room's folder switched off it holds only
/// the attached and open documents.
#[derive(Debug, Clone, Serialize)]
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

impl Tool for Context {
    type Output = StartingContext;

    const SPEC: Spec = Spec::new("context", "").needs(Needs::Budget).effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<StartingContext>> {
        length_within("question", &self.question, 0..=MAX_QUESTION_CHARS)?;
        call.blocking(move |call| {
            let (lookup, (attached, words)) = (Lookup::new(call)?, mentions::split(&self.question));
            let (files, unread) = named_files(&lookup, attached, self.open_document);
            let sections = best_sections(call, &lookup, &files, &words)?;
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
            Ok(document) if files.iter().any(|other| other.document.path() == document.path()) => {}
            Ok(document) => {
                files.push(Wanted { lines: 1..=text::lines(document.text()).count(), document, reason })
            }
            Err(error) if error.code() == Code::OutOfScope => omit(path, "out of scope".to_owned()),
            Err(error) => omit(path, error.reason().unwrap_or_else(|| error.to_string())),
        }
    }
    unread.dedup();
    (files, unread)
}

/// A named file may be cut, and its part that the question is about matters more than any other file.
fn best_sections(call: &Call, lookup: &Lookup, files: &[Wanted], words: &str) -> Result<Vec<Wanted>> {
    let words: String = words.chars().take(MAX_QUERY_CHARS).collect();
    if !words.contains(char::is_alphanumeric) {
        return Ok(Vec::new());
    }
    let mut own = Index::new(call.settings.language);
    own.set_documents(files.iter().map(|file| file.document.clone()).collect(), &call.cancel)?;
    let mut hits: Vec<_> = own.search(&words).take(OWN_SECTIONS).collect();
    if call.settings.folder {
        let is_new = |hit: &Hit| !hits.iter().any(|own| own.path == hit.path && own.lines == hit.lines);
        let others: Vec<_> = lookup
            .with_index(|index| index.search(&words).take(CANDIDATE_SECTIONS).filter(is_new).collect())?;
        hits.extend(others);
    }
    let wanted = |Hit { document, lines, .. }| Wanted { document, lines, reason: ContextReason::Search };
    Ok(hits.into_iter().filter(|hit| !hit.text().is_empty()).map(wanted).collect())
}
