use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::lookup::Lookup;
use super::search_documents::MAX_QUERY_CHARS;
use crate::error::{Code, Error, Result};
use crate::search::Quotable;
use crate::text;
use crate::tools::arguments::{at_least, length_within};
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};
use crate::workspace::Fault;

const MAX_QUOTES: usize = 500;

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
    /// Where it starts.
    line: usize,
    text: String,
    /// To check an old version.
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
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CheckedQuotes {
    /// One for each quote, in the same order, but for the last `omitted`.
    pub results: Vec<CheckedQuote>,
    /// How many results did not fit in the reply.
    pub omitted: usize,
}

/// What became of one quote.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CheckedQuote {
    /// Whether it was found.
    pub status: QuoteStatus,
    /// The line on which it starts; of several, the nearest to the one given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<usize>,
    /// Why it is missing, if the document itself could not be read.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

/// Whether a quote was found.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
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
        "Verify quotes before you cite them. Each is exact, moved (with its true line) or missing. \
            White space may differ.",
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
                Some(commit) => committed(call, &lookup, path, commit)?,
                None => current(&lookup, path)?,
            };
            for (index, quote) in quotes {
                call.cancel.check()?;
                let line = source.as_ref().ok().and_then(|text| text.find(&quote.text, quote.line));
                let status = match line {
                    Some(line) if line == quote.line => QuoteStatus::Exact,
                    Some(_) => QuoteStatus::Moved,
                    None => QuoteStatus::Missing,
                };
                results.insert(
                    index,
                    CheckedQuote { status, line, reason: source.as_ref().err().map(Fault::to_string) },
                );
            }
        }
        Ok(results.into_values().collect())
    }

    /// Names each quote's place if all of that fits, and else only its number.
    fn reply(&self, call: &Call, mut results: Vec<CheckedQuote>) -> Reply<CheckedQuotes> {
        let rows = |with_place: bool| {
            (1..).zip(self.quotes.iter().zip(&results)).map(move |(number, (quote, result))| {
                let place = if with_place { format!(" {}", quote.place()) } else { String::new() };
                format!("{number}.{place} {}", result.describe())
            })
        };
        let mut page = call.page();
        page.reserve("[500 more quotes did not fit]");
        if page.push(&rows(true).collect::<Vec<_>>().join("\n")) {
            return Reply::new(page.finish(""), CheckedQuotes { results, omitted: 0 });
        }
        let shown = rows(false).take_while(|row| page.push(row)).count();
        let omitted = results.drain(shown..).count();
        let footer = match omitted {
            0 => String::new(),
            left_out => format!("[{} did not fit]", text::counted(left_out, "more quote")),
        };
        Reply::new(page.finish(&footer), CheckedQuotes { results, omitted })
    }
}

/// A document's text, or why it has none. That makes its quotes missing, and spoils no others.
type Source = Result<Quotable, Fault>;

fn current(lookup: &Lookup, path: &str) -> Result<Source> {
    match lookup.read(path)? {
        Err(fault @ (Fault::NotPlain | Fault::FolderGone)) => Err(lookup.refusal(fault, path)),
        read => Ok(read.map(|document| Quotable::new(&document.text))),
    }
}

fn committed(call: &Call, lookup: &Lookup, path: &str, commit: &str) -> Result<Source> {
    let path = lookup.scope.document(path)?;
    #[cfg(feature = "git")]
    if call.room.in_repository() {
        return match crate::tools::history::read_at(call, &path, commit) {
            Ok(text) => Ok(Ok(Quotable::new(&text))),
            Err(error) if error.code() == Code::NotFound => Ok(Err(Fault::Missing)),
            Err(error) => Err(error),
        };
    }
    #[cfg(not(feature = "git"))]
    let _ = call;
    let problem =
        format!("{path} cannot be read at {}: this room has no Git history", text::inline(commit, 64));
    Err(Error::new(Code::InvalidRevision, problem)
        .with_hint("leave `commit` out to check the document as it is now"))
}

impl Quote {
    fn place(&self) -> String {
        let commit = self.commit.as_ref().map(|commit| format!(" at {}", text::inline(commit, 40)));
        format!("{}:{}{}", text::inline(&self.path, 200), self.line, commit.unwrap_or_default())
    }
}

impl CheckedQuote {
    fn describe(&self) -> String {
        match (self.status, self.line, &self.reason) {
            (QuoteStatus::Exact, ..) => "exact".to_owned(),
            (_, Some(line), _) => format!("moved to line {line}"),
            (_, None, Some(reason)) => format!("missing ({reason})"),
            (_, None, None) => "missing".to_owned(),
        }
    }
}
