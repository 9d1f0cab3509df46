use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lookup::Lookup;
use super::narrowing::{Narrowing, filter_setters};
use super::wording::{self, shown};
use crate::budget::{Page, Placed};
use crate::error::{Error, Remedy, Result};
use crate::search::{self, Index};
use crate::text;
use crate::tools::arguments::{length_within, within};
use crate::tools::{Call, Effect, Needs, Note, Reply, Spec, Tool, setters};

pub(super) const MAX_QUERY_CHARS: usize = 10_000;
const DEFAULT_HITS: usize = 8;
const MAX_HITS: usize = 50;
const MAX_UNKNOWN_WORDS: usize = 5;
const MAX_HEADING_CHARS: usize = 200;
/// In an index this small, near spellings cost too little to be kept for when nothing is found.
const FEW_SECTIONS: usize = 20_000;

/// `search_documents`: the sections that best match some words, by BM25.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SearchDocuments {
    query: String,
    path: Option<String>,
    #[schemars(extend("unlisted" = true))]
    paths: Option<Vec<String>>,
    glob: Option<Vec<String>>,
    #[serde(rename = "where")]
    conditions: Option<Vec<String>>,
    #[schemars(range(min = 1, max = MAX_HITS))]
    limit: Option<usize>,
}

impl SearchDocuments {
    /// Searches for words or a question of up to 10,000 characters. There are no operators.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), path: None, paths: None, glob: None, conditions: None, limit: None }
    }

    filter_setters!();

    setters! {
        /// Narrows the hits to a folder or a file.
        path: impl Into<String>,
        /// The most hits to give, from 1 to 50. The default is 8.
        limit: usize,
    }
}

/// The reply to [`SearchDocuments`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hits {
    /// Best first; equal scores are in order of path and line.
    pub hits: Vec<Hit>,
    /// The first few words of the query that no document has.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unknown_words: Vec<UnknownWord>,
}

/// A section that matched: a heading with its text, or a piece of a long one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Hit {
    /// The document's path, relative to the work folder.
    pub path: String,
    /// The headings above the section, outermost first, ending with its own.
    pub headings: Vec<String>,
    /// The section's first line.
    pub start_line: usize,
    /// Its last line that is not blank.
    pub end_line: usize,
    /// Higher is better. It means nothing outside this reply.
    pub score: f64,
    /// The lines that matched, each after its number.
    pub snippet: String,
    /// The document's [title](crate::workspace::Document::title).
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// The document's [date](crate::workspace::Document::date), as `2025-01-31`.
    #[serde(default)]
    pub date: String,
    /// The `status` in the document's front matter.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub status: Option<String>,
}

/// A word of a query that no document has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct UnknownWord {
    /// The word as the query has it.
    pub word: String,
    /// The nearest spellings that documents do have, nearest first.
    pub nearest: Vec<String>,
}

impl Tool for SearchDocuments {
    type Output = Hits;

    const SPEC: Spec = Spec::new(
        "search_documents",
        "Find the sections that best match words or a question. Start here. No operators.",
    )
    .needs(Needs::Folder)
    .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<Hits>> {
        length_within("query", &self.query, 1..=MAX_QUERY_CHARS)?;
        if self.query.trim().is_empty() {
            return Err(Error::argument("query", "is blank")
                .with_hint("give words that are likely to be in the text"));
        }
        let limit = within("limit", self.limit.unwrap_or(DEFAULT_HITS), 1..=MAX_HITS)?;
        call.blocking(move |call| {
            let lookup = Lookup::new(call)?;
            let narrowing = Narrowing::new(&lookup, &self.path, [&self.paths, &self.glob, &self.conditions])?;
            lookup.with_index(|index| self.search(index, narrowing, limit, call.page()))
        })
        .await
    }
}

impl SearchDocuments {
    fn search(&self, index: &Index, narrowing: Narrowing, limit: usize, mut page: Page) -> Reply<Hits> {
        let scoring = tracing::trace_span!("scoring").entered();
        let mut search = index.search_in(&self.query, &narrowing.filter);
        let best: Vec<_> = search.by_ref().take(limit).collect();
        drop(scoring);

        let suggest = best.is_empty() || index.section_count() < FEW_SECTIONS;
        let unknown = search.unknown_words().into_iter().take(MAX_UNKNOWN_WORDS).map(|word| UnknownWord {
            nearest: if suggest { search.nearest_words(&word) } else { Vec::new() },
            word: text::inline(&word, 80),
        });
        let mut data = Hits { hits: Vec::new(), unknown_words: unknown.collect() };
        let unknown = data.unknown_words.iter().map(UnknownWord::describe).collect::<Vec<_>>().join(", ");
        if best.is_empty() {
            let skipped = index
                .documents()
                .skipped()
                .iter()
                .filter(|file| narrowing.filter.matches_path(&file.path))
                .count();
            let note = if skipped == 0 && !index.documents().iter().any(|d| narrowing.filter.matches(d)) {
                narrowing.nothing()
            } else if index.search(&self.query).next().is_some() {
                let place = narrowing.only_path().filter(|_| !narrowing.is_filtered());
                Note::new(format!(
                    "no hits in {}; there are some elsewhere",
                    place.map_or("those documents".into(), shown)
                ))
            } else {
                no_hits(&data.unknown_words, &unknown)
            };
            return Reply::new("", data)
                .with_note(note)
                .with_notes(wording::skipped(skipped))
                .with_notes(narrowing.notes);
        }

        let mut notes = narrowing.notes;
        notes.extend(narrowing.paths.is_empty().then(|| self.path_as_word(index)).flatten());
        notes.extend((!unknown.is_empty()).then(|| Note::new(format!("no document has {unknown}"))));
        wording::reserve(&mut page, &notes, &Note::new("50 more hits did not fit"));
        let snippet_bytes = if best.len() > 25 { 200 } else { 320 };
        for found in &best {
            let mut hit = Hit::new(found, &search.snippet(found, snippet_bytes));
            let gap = if data.hits.is_empty() { "" } else { "\n" };
            let newline = if hit.snippet.is_empty() { "" } else { "\n" };
            match page.place(&format!("{gap}{}{newline}", place(found)), &hit.snippet) {
                Placed::Whole => data.hits.push(hit),
                Placed::Part(bytes) => {
                    hit.snippet.truncate(bytes);
                    data.hits.push(hit);
                    break;
                }
                Placed::Nothing => break,
            }
        }
        let left_out = best.len() - data.hits.len();
        notes.extend(
            (left_out > 0).then(|| Note::new(format!("{} did not fit", text::counted(left_out, "more hit")))),
        );
        Reply::new(page.finish(), data).with_notes(notes)
    }

    /// The note for a query that ends in a path, as one for grep would.
    fn path_as_word(&self, index: &Index) -> Option<Note> {
        let (words, last) = self.query.trim().rsplit_once(' ')?;
        let (path, documents) = (last.trim_start_matches("./").trim_end_matches('/'), index.documents());
        let first_from =
            |start: &str| documents.get(documents.partition_point(|document| document.path() < start));
        let folder = format!("{path}/");
        let exists = first_from(path).is_some_and(|document| document.path() == path)
            || first_from(&folder).is_some_and(|document| document.path().starts_with(&folder));
        // At the end of a sentence, a folder's plain name is just a word.
        (exists && (last.contains(['/', '.']) || words.split(' ').count() <= 3)).then(|| {
            Note::new(format!("{} was taken as a word", text::inline(last, 200))).with_remedy(Remedy::repeat(
                "search only there",
                "path",
                path,
            ))
        })
    }
}

fn no_hits(unknown_words: &[UnknownWord], described: &str) -> Note {
    if unknown_words.is_empty() {
        return Note::new("no hits: the query has no words")
            .with_remedy(Remedy::call("find symbols", "search_text"));
    }
    let note = Note::new(format!("no hits: no document has {described}"));
    if unknown_words.iter().any(|word| !word.nearest.is_empty()) {
        return note;
    }
    note.with_remedy(Remedy::call(
        "try other words, or find part of a word or a link's target",
        "search_text",
    ))
}

/// The line that opens a hit.
fn place(hit: &search::Hit) -> String {
    let headings: Vec<_> = hit.headings.iter().map(|heading| text::inline(heading, 80)).collect();
    let place =
        format!("{}:{}-{} {}", shown(&hit.path), hit.lines.start(), hit.lines.end(), headings.join(" > "));
    let label = wording::label(&hit.document, hit.headings.first().map(String::as_str), false);
    format!("{}{label}{}", place.trim_end(), if hit.text().is_empty() { " (empty)" } else { "" })
}

impl Hit {
    fn new(hit: &search::Hit, snippet: &[(usize, String)]) -> Self {
        let status = hit.document.property("status").find(|status| !status.is_empty());
        Self {
            path: hit.path.clone(),
            headings: hit.headings.iter().map(|heading| text::inline(heading, MAX_HEADING_CHARS)).collect(),
            start_line: *hit.lines.start(),
            end_line: *hit.lines.end(),
            score: hit.score.into(),
            snippet: snippet
                .iter()
                .map(|(line, text)| format!("{line}: {text}"))
                .collect::<Vec<_>>()
                .join("\n"),
            title: wording::title(&hit.document),
            date: hit.document.date().to_string(),
            status: status.map(|status| text::shorten(status, 40)),
        }
    }
}

impl UnknownWord {
    fn describe(&self) -> String {
        match self.nearest.as_slice() {
            [] => format!("\"{}\"", self.word),
            nearest => format!("\"{}\" (nearest: {})", self.word, nearest.join(", ")),
        }
    }
}
