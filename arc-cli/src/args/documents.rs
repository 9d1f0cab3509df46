//! The document commands.

use std::convert::Infallible;
use std::str::FromStr;

use arc_core::{Code, Error, Result};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::{Globals, Plan, Then};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the documents, with their headings
    #[command(
        after_help = "Examples:\n  arc ls\n  arc ls docs/decisions\n  arc ls -l --where tags=budget --sort newest"
    )]
    Ls {
        /// Files or folders
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        #[command(flatten)]
        filters: Filters,
        /// Print only the paths
        #[arg(short = 'l', long, short_alias = '1')]
        no_headings: bool,
        /// The order of the documents [default: path]
        #[arg(long, value_parser = ["path", "newest"])]
        sort: Option<String>,
        /// At most this many documents on a page
        #[arg(short = 'n', long, value_name = "N")]
        limit: Option<u64>,
        #[command(flatten)]
        paging: Paging,
    },
    /// Find the sections that best match some words
    #[command(
        after_help = "Examples:\n  arc search launch date\n  arc search TICKET-0412 --path meetings -n 3\n  arc search refunds --where 'status!=done'"
    )]
    Search {
        /// Words that are likely to be in the text
        #[arg(required = true)]
        words: Vec<String>,
        /// Search only this file or folder. It can be repeated
        #[arg(short, long)]
        path: Vec<String>,
        #[command(flatten)]
        filters: Filters,
        /// How many sections, at most 50 [default: 8]
        #[arg(short = 'n', long, value_name = "N")]
        limit: Option<u64>,
        #[command(flatten)]
        status: Status,
    },
    /// Find every line that holds an exact text
    #[command(
        after_help = "Examples:\n  arc grep \"3 March\"\n  arc grep -i -C 2 todo docs meetings/*.md\n  arc grep -l --sort newest Lisbon\n  arc grep -e 'TICKET-\\d+'\n  arc grep -- --force"
    )]
    Grep(Grep),
    /// Print a document's lines, numbered
    #[command(
        after_help = "Examples:\n  arc read plan.md\n  arc read plan.md:10-40\n  arc read plan.md:200-\n  arc read plan.md#dates"
    )]
    Read {
        /// Documents, each whole or with a line, a range of lines or a #section
        #[arg(required = true, value_name = "PATH[:FROM[-TO]]")]
        places: Vec<Place>,
        /// Only the section with this heading or anchor, and its subsections
        #[arg(long, value_name = "HEADING")]
        section: Option<String>,
        #[command(flatten)]
        paging: Paging,
    },
    /// Check a quotation against the file and line that it cites
    #[command(after_help = "Example:\n  arc quote plan.md:12 \"Launch is on 3 March\"")]
    Quote {
        /// The file, and the line at which the quotation should start
        #[arg(value_name = "PATH:LINE")]
        place: Place,
        /// The quotation
        #[arg(allow_hyphen_values = true)]
        text: String,
        /// Check the document as it was at this commit
        #[arg(long)]
        commit: Option<String>,
        #[command(flatten)]
        status: Status,
    },
    /// List the links from a document, the links to it, or the broken ones
    #[command(after_help = "Examples:\n  arc links plan.md\n  arc links --in plan.md\n  arc links --broken")]
    Links(Links),
}

#[derive(Debug, Args)]
pub struct Grep {
    /// The text. It is not a pattern
    #[arg(required_unless_present = "patterns")]
    text: Option<String>,
    /// Only these files or folders
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    #[arg(short, long = "path", hide = true)]
    p: Vec<String>,
    /// A regular expression in the place of TEXT. It can be repeated
    #[arg(short = 'e', long = "regexp", value_name = "PATTERN", allow_hyphen_values = true)]
    patterns: Vec<String>,
    /// Read TEXT as a regular expression
    #[arg(short = 'E', long)]
    regex: bool,
    /// Read each -e as plain text
    #[arg(short = 'F', long)]
    fixed_strings: bool,
    /// Match in any letter case
    #[arg(short, long)]
    ignore_case: bool,
    /// Match only whole words
    #[arg(short, long, alias = "word-regexp")]
    word: bool,
    /// Show this many lines around each match
    #[arg(short = 'C', long, value_name = "N")]
    context: Option<u64>,
    /// grep's -A and -B, which show those lines on both sides.
    #[arg(short = 'A', short_alias = 'B', hide = true)]
    one_side: Vec<u64>,
    /// Print only the paths that match
    #[arg(short = 'l', long, alias = "files-with-matches")]
    files_only: bool,
    /// Print each path that matches, with its number of matching lines
    #[arg(short, long)]
    count: bool,
    #[command(flatten)]
    filters: Filters,
    /// The order of the documents [default: path]
    #[arg(long, value_parser = ["path", "newest"])]
    sort: Option<String>,
    /// At most this many matches, or paths, on a page
    #[arg(long, value_name = "N")]
    limit: Option<u64>,
    /// Accepted from habit, as are -r and -H: Arc always does what they ask for
    #[arg(short = 'n', long, short_aliases = ['r', 'R', 'H'], aliases = ["recursive", "with-filename"], action = clap::ArgAction::Count)]
    line_number: u8,
    #[command(flatten)]
    status: Status,
    #[command(flatten)]
    paging: Paging,
}

#[derive(Debug, Args)]
#[command(group = clap::ArgGroup::new("which").args(["incoming", "out", "broken", "direction"]))]
pub struct Links {
    /// Documents or folders [default: the work folder]
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// The links that lead to it
    #[arg(long = "in")]
    incoming: bool,
    /// The links that it holds, which is the default
    #[arg(long)]
    out: bool,
    /// The links that it holds, and whose document or anchor is missing
    #[arg(long)]
    broken: bool,
    #[arg(long, hide = true, value_parser = DIRECTIONS)]
    direction: Option<String>,
    #[command(flatten)]
    paging: Paging,
}

const DIRECTIONS: [&str; 3] = ["in", "out", "broken"];

#[derive(Debug, Args)]
pub struct Filters {
    /// Only paths that match, as with rg; ! excludes. It can be repeated
    #[arg(short, long)]
    glob: Vec<String>,
    /// Only documents whose front matter has KEY, KEY=VALUE, KEY!=VALUE or KEY>=VALUE. It can be repeated
    #[arg(long = "where", value_name = "CONDITION")]
    conditions: Vec<String>,
}

#[derive(Debug, Args)]
pub struct Status {
    /// Exit with 1 if nothing is found
    #[arg(long)]
    exit_status: bool,
}

#[derive(Debug, Clone, Args)]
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

/// `plan.md`, `plan.md:12`, `plan.md:10-40`, `plan.md:10-` or `plan.md:-40`, or as sed and GitHub
/// write a range: `plan.md:10,40` and `plan.md#L10-L40`.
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
            let given = given.strip_suffix(':').unwrap_or(given);
            let (path, range) = given.rsplit_once("#L").or_else(|| given.rsplit_once(':'))?;
            let (first, last) = range.split_once(['-', ',']).unwrap_or((range, range));
            let last = last.strip_prefix('L').unwrap_or(last);
            let number = |text: &str| if text.is_empty() { Some(None) } else { text.parse().ok().map(Some) };
            Some(Self { path: path.into(), first: number(first)?, last: number(last)? })
        };
        Ok(ranged().unwrap_or_else(|| Self { path: given.into(), first: None, last: None }))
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

impl Status {
    fn apply(self, plan: Plan) -> Plan {
        let all = matches!(plan, Plan::Call { then: Then::FollowCursor, .. });
        plan.then(self.exit_status.then_some(Then::FailOnMiss { all }))
    }
}

impl Filters {
    fn add_to(self, mut arguments: Value, mut paths: Vec<String>) -> Value {
        match paths.len() {
            1 => arguments["path"] = paths.pop().into(),
            _ => arguments["paths"] = paths.into(),
        }
        (arguments["glob"], arguments["where"]) = (self.glob.into(), self.conditions.into());
        arguments
    }
}

impl Command {
    pub fn plan(self, globals: &Globals) -> Result<Plan> {
        Ok(match self {
            Self::Ls { paths, filters, no_headings, sort, limit, paging } => {
                let arguments = json!({ "headings": !no_headings, "sort": sort, "limit": limit });
                paging.call("list_files", filters.add_to(arguments, paths))
            }
            Self::Search { words, path, filters, limit, status } => {
                let arguments = filters.add_to(json!({ "query": words.join(" "), "limit": limit }), path);
                status.apply(Plan::call("search_documents", arguments))
            }
            Self::Grep(grep) => grep.plan(),
            Self::Read { places, section, paging } => {
                let read = |Place { path, first, last }| {
                    let arguments =
                        json!({ "path": path, "start_line": first, "end_line": last, "section": section });
                    paging.clone().call("read_file", arguments)
                };
                in_turn(places.into_iter().map(read).collect(), globals)?
            }
            Self::Quote { place, text, commit, status } => {
                let quote = json!({ "path": place.path, "line": place.first.unwrap_or(1), "text": text, "commit": commit });
                status.apply(Plan::call("check_quotes", json!({ "quotes": [quote] })))
            }
            Self::Links(links) => links.plan(globals)?,
        })
    }
}

impl Grep {
    fn plan(mut self) -> Plan {
        let (text, regex) = match self.patterns.as_slice() {
            [] => (self.text.take().unwrap_or_default(), self.regex && !self.fixed_strings),
            [only] => (only.clone(), !self.fixed_strings),
            several => {
                let branch = |text: &String| {
                    format!("(?:{})", if self.fixed_strings { escape(text) } else { text.clone() })
                };
                (several.iter().map(branch).collect::<Vec<_>>().join("|"), true)
            }
        };
        let arguments = json!({
            "text": text, "regex": regex, "ignore_case": self.ignore_case, "word": self.word,
            "context": self.one_side.iter().copied().chain(self.context).max(), "context_paths": true, "sort": self.sort, "limit": self.limit,
            "files_only": self.files_only || self.count, "counts": !self.files_only,
        });
        // After -e, the first word is a path too.
        let paths = self.text.into_iter().chain(self.paths).chain(self.p).collect();
        self.status.apply(self.paging.call("search_text", self.filters.add_to(arguments, paths)))
    }
}

/// A regular expression for exactly the text.
fn escape(text: &str) -> String {
    text.chars().flat_map(|c| r"\.+*?()|[]{}^$".contains(c).then_some('\\').into_iter().chain([c])).collect()
}

impl Links {
    fn plan(mut self, globals: &Globals) -> Result<Plan> {
        let flagged =
            DIRECTIONS.into_iter().zip([self.incoming, self.out, self.broken]).find(|(_, is_set)| *is_set);
        let is_named = self.paths.first().is_some_and(|word| DIRECTIONS.contains(&word.as_str()));
        let direction = (flagged.map(|(name, _)| name.to_owned()).or(self.direction))
            .unwrap_or_else(|| if is_named { self.paths.remove(0) } else { "out".to_owned() });
        self.paths.resize(self.paths.len().max(1), String::new());
        let list =
            |path| self.paging.clone().call("list_links", json!({ "direction": direction, "path": path }));
        in_turn(self.paths.iter().map(list).collect(), globals)
    }
}

fn in_turn(mut plans: Vec<Plan>, globals: &Globals) -> Result<Plan> {
    match plans.len() {
        1 => Ok(plans.remove(0)),
        _ if globals.json => {
            Err(Error::new(Code::InvalidArgument, "--json prints one envelope, and so takes one path")
                .with_hint("run the command once for each path"))
        }
        _ => Ok(Plan::InTurn(plans)),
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
        ("a.md:10,40", "a.md", Some(10), Some(40)),
        ("a.md#L10-L40", "a.md", Some(10), Some(40)),
        ("a.md#Launch", "a.md#Launch", None, None),
        ("10:30-11.md", "10:30-11.md", None, None),
    ] {
        assert_eq!(given.parse(), Ok(Place { path: path.into(), first, last }));
    }
}
