use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lookup::{Lookup, nothing_in, shown, unsearched};
use crate::budget::{Page, Placed};
use crate::error::{Error, Result};
use crate::policy::Selection;
use crate::search::{Index, Query, Ranked};
use crate::text;
use crate::tools::arguments::{length_within, within};
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};
use crate::workspace::Snapshot;

pub(super) const MAX_QUERY_CHARS: usize = 10_000;
const DEFAULT_HITS: usize = 8;
const MAX_HITS: usize = 50;
const MAX_HEADING_CHARS: usize = 200;
/// In an index this small, near spellings cost too little to be kept for when nothing is found.
const FEW_SECTIONS: usize = 20_000;

/// `search_documents`: the sections that best match some words, by BM25.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct SearchDocuments {
    query: String,
    /// A folder or a file.
    path: Option<String>,
    /// Default 8.
    #[schemars(range(min = 1, max = MAX_HITS))]
    limit: Option<usize>,
}

impl SearchDocuments {
    /// Searches for words or a question of up to 10,000 characters. There are no operators.
    pub fn new(query: impl Into<String>) -> Self {
        Self { query: query.into(), path: None, limit: None }
    }

    setters! {
        /// Narrows the hits to a folder or a file. Their scores stay the same.
        path: impl Into<String>,
        /// The most hits to give, from 1 to 50. The default is 8.
        limit: usize,
    }
}

/// The reply to [`SearchDocuments`].
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Hits {
    /// Best first; equal scores are in order of path and line.
    pub hits: Vec<Hit>,
    /// The first few words of the query that no document has.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unknown_words: Vec<UnknownWord>,
}

/// A section that matched: a heading with its text, or a piece of a long one.
#[derive(Debug, Clone, PartialEq, Serialize)]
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
}

/// A word of a query that no document has.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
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
        "Find the Markdown sections that best match some words, an identifier or a question, best first, \
            with line numbers. Start here. Words are stemmed; there are no operators.",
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
            let selection = lookup.scope.selection(self.path.as_deref())?;
            let found = lookup
                .with_index(|index, snapshot| Found::new(index, snapshot, &self.query, &selection, limit))?;
            if found.is_nowhere {
                lookup.ensure_exists(&selection)?;
            }
            Ok(found.reply(call.page(), &selection))
        })
        .await
    }
}

/// All that is needed of the index, so that the reply can be written without holding it.
struct Found {
    query: Query,
    ranked: Vec<Ranked>,
    unknown_words: Vec<UnknownWord>,
    /// Set only without hits: the selection holds nothing; there are hits outside it; its skipped files.
    is_nowhere: bool,
    is_elsewhere: bool,
    skipped: usize,
}

impl Found {
    fn new(index: &Index, snapshot: &Snapshot, text: &str, selection: &Selection, limit: usize) -> Self {
        let scoring = tracing::trace_span!("scoring").entered();
        let mut query = Query::new(text, index);
        let ranked = index.search(&query, selection, limit);
        drop(scoring);
        let unknown_words = (index
            .unknown_words(&mut query, ranked.is_empty() || index.sections() < FEW_SECTIONS))
        .into_iter()
        .map(|(word, nearest)| UnknownWord { word: text::inline(&word, 80), nearest })
        .collect();
        let mut found =
            Self { query, ranked, unknown_words, is_nowhere: false, is_elsewhere: false, skipped: 0 };
        if found.ranked.is_empty() {
            found.skipped = snapshot.skipped.iter().filter(|skipped| selection.covers(&skipped.path)).count();
            found.is_nowhere =
                found.skipped == 0 && !snapshot.documents.iter().any(|d| selection.contains(&d.path));
            found.is_elsewhere = !index.search(&found.query, &Selection::default(), 1).is_empty();
        }
        found
    }

    fn reply(mut self, mut page: Page, selection: &Selection) -> Reply<Hits> {
        let unknown: Vec<_> = self.unknown_words.iter().map(UnknownWord::describe).collect();
        if self.ranked.is_empty() {
            let text = self.no_hits(&unknown, selection) + &unsearched(self.skipped);
            return Reply::new(text, Hits { hits: Vec::new(), unknown_words: self.unknown_words });
        }
        page.reserve("[50 more hits did not fit]");
        let snippet_bytes = if self.ranked.len() > 25 { 200 } else { 320 };
        let mut hits = Vec::new();
        for ranked in &self.ranked {
            let mut hit = Hit::new(ranked, self.query.snippet(ranked, snippet_bytes));
            let title = format!("{}{}\n", if hits.is_empty() { "" } else { "\n" }, hit.title());
            match page.place(&title, &hit.snippet) {
                Placed::Whole => hits.push(hit),
                Placed::Part(bytes) => {
                    hit.snippet.truncate(bytes);
                    hits.push(hit);
                    break;
                }
                Placed::Nothing => break,
            }
        }
        if !unknown.is_empty() {
            page.push(&format!("\n[no document has {}]", unknown.join(", ")));
        }
        let footer = match self.ranked.len() - hits.len() {
            0 => String::new(),
            left_out => format!("[{} did not fit]", text::counted(left_out, "more hit")),
        };
        Reply::new(page.finish(&footer), Hits { hits, unknown_words: self.unknown_words })
    }

    fn no_hits(&self, unknown: &[String], selection: &Selection) -> String {
        if self.is_nowhere {
            nothing_in(selection)
        } else if self.is_elsewhere {
            format!("no hits in {}; there are some elsewhere, without `path`", shown(selection.as_str()))
        } else if self.query.is_wordless() || unknown.is_empty() {
            "no hits: the query has no words; `search_text` finds punctuation and symbols".to_owned()
        } else if self.unknown_words.iter().any(|word| !word.nearest.is_empty()) {
            format!("no hits: no document has {}", unknown.join(", "))
        } else {
            let next = "try other words, `search_text` for part of a word, or `list_files` for the headings";
            format!("no hits: no document has {}; {next}", unknown.join(", "))
        }
    }
}

impl Hit {
    fn new(Ranked { document, section, score }: &Ranked, snippet: String) -> Self {
        let trail = document.outline().trail(section).into_iter();
        Self {
            path: document.path.as_str().to_owned(),
            headings: trail.map(|heading| text::inline(&heading.text, MAX_HEADING_CHARS)).collect(),
            start_line: section.start_line as usize,
            end_line: section.end_line as usize,
            score: f64::from(*score),
            snippet,
        }
    }

    fn title(&self) -> String {
        let headings: Vec<_> = self.headings.iter().map(|heading| text::inline(heading, 80)).collect();
        let title =
            format!("{}:{}-{} {}", shown(&self.path), self.start_line, self.end_line, headings.join(" > "));
        title.trim_end().to_owned()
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
