use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lookup::Lookup;
use super::search_documents::MAX_QUERY_CHARS;
use crate::error::{Code, Error, Remedy, Result};
use crate::search::QuoteFinder;
use crate::text;
use crate::tools::arguments::{at_least, length_within};
use crate::tools::{Call, Effect, Needs, Note, Reply, Spec, Tool, setters};

const MAX_QUOTES: usize = 500;
const MAX_NEAR_CHARS: usize = 600;

/// `check_quotes`: whether each quote is where it is said to be.
///
/// White space may differ and a quote may span lines; all else must be as in the document.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct CheckQuotes {
    quotes: Vec<Quote>,
}

impl CheckQuotes {
    /// Checks from 1 to 500 quotes.
    pub fn new(quotes: impl IntoIterator<Item = Quote>) -> Self {
        Self { quotes: quotes.into_iter().collect() }
    }
}

/// Some text, and the place that it is said to come from.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Quote {
    path: String,
    line: usize,
    text: String,
    commit: Option<String>,
}

impl Quote {
    /// Says that `text` starts on that line of the document.
    pub fn new(path: impl Into<String>, line: usize, text: impl Into<String>) -> Self {
        Self { path: path.into(), line, text: text.into(), commit: None }
    }

    setters! {
        /// Checks the document as it was at a commit: a hash, `HEAD` or `HEAD~n`.
        commit: impl Into<String>,
    }
}

/// The reply to [`CheckQuotes`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CheckedQuotes {
    /// One for each quote, in the same order, but for the last `omitted`.
    pub results: Vec<CheckedQuote>,
    /// How many results did not fit in the reply.
    pub omitted: usize,
}

/// What became of one quote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CheckedQuote {
    /// Whether it was found.
    pub status: QuoteStatus,
    /// The line on which it starts; of several, the nearest to the one given. If it is missing, that of `near`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// Why it is missing, if the document itself could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// If it is missing, the document's text where that is close to it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub near: Option<String>,
}

/// Whether a quote was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum QuoteStatus {
    /// It starts on the line given.
    Exact,
    /// It is in the document, and starts on another line.
    Moved,
    /// It is not in the document, or there is no such document.
    Missing,
}

impl Tool for CheckQuotes {
    type Output = CheckedQuotes;

    const SPEC: Spec = Spec::new(
        "check_quotes",
        "Verify quotes of documents, with markup, before citing: each is exact, moved or missing.",
    )
    .needs(Needs::Folder)
    .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<CheckedQuotes>> {
        self.validate()?;
        call.blocking(move |call| Ok(self.reply(call, self.check(call)?))).await
    }
}

impl CheckQuotes {
    fn validate(&self) -> Result<()> {
        if !(1..=MAX_QUOTES).contains(&self.quotes.len()) {
            let problem = format!("must hold from 1 to {MAX_QUOTES} quotes, not {}", self.quotes.len());
            return Err(Error::argument("quotes", problem));
        }
        for (index, quote) in self.quotes.iter().enumerate() {
            at_least(&format!("quotes[{index}].line"), quote.line, 1)?;
            length_within(&format!("quotes[{index}].text"), quote.text.trim(), 1..=MAX_QUERY_CHARS)?;
        }
        Ok(())
    }

    /// Reads each document once, and holds only one at a time.
    fn check(&self, call: &Call) -> Result<Vec<CheckedQuote>> {
        let (lookup, mut sources) = (Lookup::new(call)?, BTreeMap::<_, Vec<_>>::new());
        for (index, quote) in self.quotes.iter().enumerate() {
            sources.entry((&quote.path, &quote.commit)).or_default().push((index, quote));
        }
        let mut results = BTreeMap::new();
        for ((path, commit), quotes) in sources {
            let source = match commit {
                Some(commit) => committed(call, path, commit)?,
                None => current(&lookup, path)?,
            };
            let finder = source.as_deref().map(QuoteFinder::new);
            for (index, quote) in quotes {
                call.cancel.check()?;
                let unreadable = |reason: &&String| CheckedQuote {
                    status: QuoteStatus::Missing,
                    line: None,
                    reason: Some(reason.to_string()),
                    near: None,
                };
                results.insert(index, finder.as_ref().map_or_else(unreadable, |finder| quote.check(finder)));
            }
        }
        Ok(results.into_values().collect())
    }

    /// Gives each quote's place and near text if all of that fits, and else less.
    fn reply(&self, call: &Call, mut results: Vec<CheckedQuote>) -> Reply<CheckedQuotes> {
        let rows = |with_place: bool, with_near: bool| {
            (1..).zip(self.quotes.iter().zip(&results)).map(move |(number, (quote, result))| {
                let place = if with_place { format!(" {}", quote.place()) } else { String::new() };
                format!("{number}.{place} {}", result.describe(with_near))
            })
        };
        let mut page = call.page();
        page.reserve("[500 more quotes did not fit]");
        if [true, false]
            .into_iter()
            .any(|with_place| page.push(&rows(with_place, true).collect::<Vec<_>>().join("\n")))
        {
            return Reply::new(page.finish(), CheckedQuotes { results, omitted: 0 });
        }
        let shown = rows(false, false).take_while(|row| page.push(row)).count();
        let omitted = results.drain(shown..).count();
        results.iter_mut().for_each(|result| result.near = None);
        let note =
            (omitted > 0).then(|| Note::new(format!("{} did not fit", text::counted(omitted, "more quote"))));
        Reply::new(page.finish(), CheckedQuotes { results, omitted }).with_notes(note)
    }
}

/// A document's text, or why it has none. That makes its quotes missing, and spoils no others.
type Text = Result<String, String>;

fn current(lookup: &Lookup, path: &str) -> Result<Text> {
    match lookup.read(path) {
        Ok(document) => Ok(Ok(document.text().to_owned())),
        Err(error) => error.reason().map(Err).ok_or_else(|| lookup.refusal(error)),
    }
}

fn committed(call: &Call, path: &str, commit: &str) -> Result<Text> {
    let path = call.room.scope()?.document(path)?;
    #[cfg(feature = "git")]
    match crate::tools::history::read_at(call, &path, commit) {
        Ok(text) => return Ok(Ok(text)),
        Err(error) if error.code() == Code::NotFound => return Ok(Err("no such file".to_owned())),
        Err(error) if error.code() != Code::ToolUnavailable => return Err(error),
        Err(_) => {}
    }
    let problem =
        format!("{path} cannot be read at {}: this room has no Git history", text::inline(commit, 64));
    Err(Error::new(Code::InvalidRevision, problem)
        .with_remedy(Remedy::advice("name no commit, to check the document as it is now")))
}

impl Quote {
    fn check(&self, finder: &QuoteFinder) -> CheckedQuote {
        let (status, line, near) = match finder.find(&self.text, self.line) {
            Some(line) => {
                (if line == self.line { QuoteStatus::Exact } else { QuoteStatus::Moved }, Some(line), None)
            }
            None => {
                let (line, near) = finder.nearest(&self.text, self.line).unzip();
                (QuoteStatus::Missing, line, near.map(|near| text::shorten(&near, MAX_NEAR_CHARS)))
            }
        };
        CheckedQuote { status, line, reason: None, near }
    }

    fn place(&self) -> String {
        let commit = self.commit.as_ref().map(|commit| format!(" at {}", text::inline(commit, 40)));
        format!("{}:{}{}", text::inline(&self.path, 200), self.line, commit.unwrap_or_default())
    }
}

impl CheckedQuote {
    fn describe(&self, with_near: bool) -> String {
        match (self.status, self.line, self.near.as_ref().filter(|_| with_near), &self.reason) {
            (QuoteStatus::Exact, ..) => "exact".to_owned(),
            (QuoteStatus::Moved, Some(line), ..) => format!("moved to line {line}"),
            (_, Some(line), Some(near), _) => {
                format!("missing; line {line} has: {}", text::inline(near, usize::MAX))
            }
            (_, Some(line), None, _) => format!("missing; see line {line}"),
            (_, None, _, Some(reason)) => format!("missing ({reason})"),
            (_, None, _, None) => "missing".to_owned(),
        }
    }
}
