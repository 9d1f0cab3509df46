//! The document commands.

use std::convert::Infallible;
use std::str::FromStr;

use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::{Plan, Then};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List the documents, with their headings
    #[command(after_help = "Examples:\n  arc ls\n  arc ls docs/decisions")]
    Ls {
        /// A file or a folder
        path: Option<String>,
        #[command(flatten)]
        paging: Paging,
    },
    /// Find the sections that best match some words
    #[command(
        after_help = "Examples:\n  arc search launch date\n  arc search TICKET-0412 --path meetings -n 3"
    )]
    Search {
        /// Words that are likely to be in the text
        #[arg(required = true)]
        words: Vec<String>,
        /// Search only this file or folder
        #[arg(short, long)]
        path: Option<String>,
        /// How many sections, at most 50 [default: 8]
        #[arg(short = 'n', long, value_name = "N")]
        limit: Option<u64>,
    },
    /// Find every line that holds an exact text
    #[command(
        after_help = "Examples:\n  arc grep \"3 March\"\n  arc grep -i -C 2 todo docs\n  arc grep -- --force"
    )]
    Grep {
        /// The text. It is not a pattern
        text: String,
        #[command(flatten)]
        within: Within,
        /// Match in any letter case
        #[arg(short, long)]
        ignore_case: bool,
        /// Show this many lines around each match
        #[arg(short = 'C', long, value_name = "N")]
        context: Option<u64>,
        #[command(flatten)]
        paging: Paging,
    },
    /// Print a document's lines, numbered
    #[command(
        after_help = "Examples:\n  arc read plan.md\n  arc read plan.md:10-40\n  arc read plan.md:200-"
    )]
    Read {
        #[command(flatten)]
        lines: Lines,
    },
    /// Check that a quotation stands where it is said to
    #[command(after_help = "Example:\n  arc quote plan.md:12 \"Launch is on 3 March\"")]
    Quote {
        /// Where it is said to start
        #[arg(value_name = "PATH:LINE")]
        place: Place,
        /// The quotation
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Check the document as it was at this commit
        #[arg(long)]
        commit: Option<String>,
    },
}

/// A path that narrows a command, as git takes it or as `arc search` does.
#[derive(Debug, Args)]
pub struct Within {
    /// Only this file or folder
    path: Option<String>,
    #[arg(short = 'p', long = "path", hide = true, conflicts_with = "path")]
    flag: Option<String>,
}

#[derive(Debug, Args)]
pub struct Paging {
    /// Go on from the end of an earlier page
    #[arg(long)]
    cursor: Option<String>,
    /// Print every page
    #[arg(long)]
    all: bool,
}

#[derive(Debug, Args)]
pub struct Lines {
    /// A document, with one line or a range of them if not all
    #[arg(value_name = "PATH[:FROM[-TO]]")]
    pub(super) place: Place,
    #[command(flatten)]
    paging: Paging,
}

/// `plan.md`, `plan.md:12`, `plan.md:10-40`, `plan.md:10-` or `plan.md:-40`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Place {
    pub(super) path: String,
    first: Option<u64>,
    last: Option<u64>,
}

impl FromStr for Place {
    type Err = Infallible;

    /// A document's name ends in its extension, so a colon in the name is never taken for a range.
    fn from_str(given: &str) -> Result<Self, Infallible> {
        let ranged = || {
            // The second colon is that of a line copied from `arc grep`.
            let (path, range) = given.strip_suffix(':').unwrap_or(given).rsplit_once(':')?;
            let (first, last) = range.split_once('-').unwrap_or((range, range));
            let number = |text: &str| if text.is_empty() { Some(None) } else { text.parse().ok().map(Some) };
            Some(Self { path: path.into(), first: number(first)?, last: number(last)? })
        };
        Ok(ranged().unwrap_or_else(|| Self { path: given.into(), first: None, last: None }))
    }
}

impl Within {
    pub(super) fn path(self) -> Option<String> {
        self.path.or(self.flag)
    }
}

impl Paging {
    pub(super) fn call(self, tool: &str, mut arguments: Value) -> Plan {
        arguments["cursor"] = self.cursor.into();
        Plan::call(tool, arguments).then(self.all.then_some(Then::FollowCursor))
    }
}

impl Lines {
    pub(super) fn call(self, tool: &str, commit: Option<String>) -> Plan {
        let Place { path, first, last } = self.place;
        self.paging
            .call(tool, json!({ "path": path, "commit": commit, "start_line": first, "end_line": last }))
    }
}

impl Command {
    pub fn plan(self) -> Plan {
        match self {
            Self::Ls { path, paging } => paging.call("list_files", json!({ "path": path })),
            Self::Search { words, path, limit } => {
                Plan::call("search_documents", json!({ "query": words.join(" "), "path": path, "limit": limit }))
            }
            Self::Grep { text, within, ignore_case, context, paging } => paging.call(
                "search_text",
                json!({ "text": text, "path": within.path(), "ignore_case": ignore_case, "context": context }),
            ),
            Self::Read { lines } => lines.call("read_file", None),
            Self::Quote { place, text, commit } => Plan::call(
                "check_quotes",
                json!({ "quotes": [{ "path": place.path, "line": place.first.unwrap_or(1), "text": text, "commit": commit }] }),
            ),
        }
    }
}

#[test]
fn a_place_is_a_path_and_a_range() {
    for (given, path, first, last) in [
        ("a.md", "a.md", None, None),
        ("a.md:12", "a.md", Some(12), Some(12)),
        ("a.md:12:", "a.md", Some(12), Some(12)),
        ("a.md:10-40", "a.md", Some(10), Some(40)),
        ("a.md:10-", "a.md", Some(10), None),
        ("a.md:-40", "a.md", None, Some(40)),
        ("10:30-11.md", "10:30-11.md", None, None),
    ] {
        assert_eq!(given.parse(), Ok(Place { path: path.into(), first, last }));
    }
}
