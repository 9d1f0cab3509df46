//! The history commands.

use arc_core::{Code, Error, Result};
use clap::{Args, Subcommand};
use serde_json::{Value, json};

use super::documents::{Lines, Paging};
use super::{Globals, Plan};

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// List the commits that changed documents, newest first
    #[command(
        allow_negative_numbers = true,
        after_help = "Examples:\n  arc log\n  arc log plan.md -n 5\n  arc log --since 2024-03 --until 2024-03 --author ada"
    )]
    Log {
        #[command(flatten)]
        paths: Paths,
        #[command(flatten)]
        filters: Filters,
        /// Only commits with this in their message, in any letter case
        #[arg(long, visible_alias = "grep", value_name = "TEXT")]
        message: Option<String>,
        /// Only commits that added or removed a line with this text, as `arc history` finds them
        #[arg(short = 'G', short_alias = 'S', value_name = "TEXT", conflicts_with = "message")]
        text: Option<String>,
        #[arg(short, long, hide = true)]
        ignore_case: bool,
        /// What Git needs to be told, and a log here always does.
        #[arg(long, hide = true, aliases = ["name-status", "name-only", "oneline"], action = clap::ArgAction::Count)]
        follow: u8,
        #[command(flatten)]
        paging: Paging,
    },
    /// Show a commit's message and its changes to documents
    #[command(after_help = "Examples:\n  arc show\n  arc show 1a2b3c4 plan.md\n  arc show HEAD~3:plan.md")]
    Show {
        /// A hash of at least 7 digits, HEAD or HEAD~n. COMMIT:PATH prints that document [default: HEAD]
        commit: Option<String>,
        #[command(flatten)]
        paths: Paths,
        #[command(flatten)]
        paging: Paging,
    },
    /// Show what has changed since a commit, or between two
    #[command(
        override_usage = "arc diff [OPTIONS] [FROM [TO]] [PATH]...",
        after_help = "Examples:\n  arc diff\n  arc diff --words plan.md\n  arc diff HEAD~5 docs\n  arc diff 1a2b3c4..HEAD"
    )]
    Diff {
        #[command(flatten)]
        paths: Paths,
        /// The commit to start at [default: HEAD]
        #[arg(long, value_name = "COMMIT")]
        from: Option<String>,
        /// The commit to compare it with [default: the folder as it is now]
        #[arg(long, value_name = "COMMIT")]
        to: Option<String>,
        /// Show only the changed words, however the lines are wrapped
        #[arg(long, visible_alias = "word-diff", alias = "color-words")]
        words: bool,
        /// Show only the documents, with their numbers of added and removed lines
        #[arg(long, visible_alias = "stat", alias = "name-status")]
        files_only: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Show who wrote each line, ignoring commits that only reformat it
    #[command(
        after_help = "Examples:\n  arc blame plan.md\n  arc blame plan.md:10-40\n  arc blame -L 10,40 plan.md"
    )]
    Blame {
        #[command(flatten)]
        lines: Lines,
        /// The lines, as Git takes them: 10,40 or 10,+5 or 10,
        #[arg(short = 'L', value_name = "FROM,TO", value_parser = git_range)]
        range: Option<(Option<u64>, Option<u64>)>,
    },
    /// Print a document as it was at a commit
    #[command(after_help = "Examples:\n  arc cat HEAD~3 plan.md\n  arc cat 1a2b3c4 plan.md:10-40")]
    Cat {
        /// A hash of at least 7 digits, HEAD or HEAD~n
        commit: String,
        #[command(flatten)]
        lines: Lines,
    },
    /// Find who added or removed a text, and when
    #[command(
        after_help = "Examples:\n  arc history \"Release date\"\n  arc history -i deadline plan.md --since 2024"
    )]
    History {
        /// The exact text
        text: String,
        #[command(flatten)]
        paths: Paths,
        /// Match in any letter case
        #[arg(short, long)]
        ignore_case: bool,
        #[command(flatten)]
        filters: Filters,
        #[command(flatten)]
        paging: Paging,
    },
}

#[derive(Debug, Args)]
pub struct Paths {
    /// Only these files or folders. A single file is followed through renames
    #[arg(id = "paths", value_name = "PATH")]
    given: Vec<String>,
    #[arg(short = 'p', long, hide = true)]
    path: Vec<String>,
    /// Only paths that match, as for rg. ! excludes
    #[arg(short, long, value_name = "PATTERN")]
    glob: Vec<String>,
}

#[derive(Debug, Args)]
pub struct Filters {
    /// Only commits from then on: 2024-03-01, 2024-03, a time, or "2 weeks ago"
    #[arg(long, alias = "after", value_name = "DATE")]
    since: Option<String>,
    /// Only commits up to and including then
    #[arg(long, alias = "before", value_name = "DATE")]
    until: Option<String>,
    /// Only commits with this in their author's name or address, in any letter case
    #[arg(long, value_name = "TEXT")]
    author: Option<String>,
    /// How many commits on a page, at most 500 [default: 20, or with --since as many as fit]
    #[arg(short = 'n', long, alias = "max-count", value_name = "N")]
    limit: Option<u64>,
}

impl Command {
    pub fn plan(self, globals: &Globals) -> Result<Plan> {
        Ok(match self {
            Self::Log { mut paths, mut filters, message, text, ignore_case, paging, .. } => {
                // Git's `-5`.
                let count = |word: &String| word.strip_prefix('-')?.parse().ok();
                filters.limit = paths.given.iter().find_map(count).or(filters.limit);
                paths.given.retain(|word| count(word).is_none());
                paths.drop_head(globals)?;
                let (tool, arguments) = match text {
                    Some(text) => ("search_history", json!({ "text": text, "ignore_case": ignore_case })),
                    None => ("git_log", json!({ "message": message })),
                };
                paging.call(tool, paths.add_to(filters.add_to(arguments), globals)?)
            }
            Self::Show { commit, mut paths, paging } => {
                let mut commit = commit.unwrap_or_else(|| "HEAD".into());
                if let Some((commit, path)) = commit.split_once(':').filter(|_| paths.given.is_empty()) {
                    return Ok(paging.call("file_at_commit", json!({ "commit": commit, "path": path })));
                }
                if !is_commit(&commit) && globals.folder()?.join(&commit).exists() {
                    paths.given.push(std::mem::replace(&mut commit, "HEAD".into()));
                }
                paging.call("show_commit", paths.add_to(json!({ "commit": commit }), globals)?)
            }
            Self::Diff { mut paths, from, to, words, files_only, paging } => {
                let mut commits = take_commits(&mut paths.given).into_iter();
                let (from, to) = (from.or_else(|| commits.next()), to.or_else(|| commits.next()));
                if commits.next().is_some() {
                    return Err(Error::new(Code::InvalidArgument, "a diff is between two commits at most"));
                }
                paging.call(
                    "git_diff",
                    paths.add_to(
                        json!({ "from": from, "to": to, "words": words, "files_only": files_only }),
                        globals,
                    )?,
                )
            }
            Self::Blame { lines, range } => {
                let mut plan = lines.call("git_blame", None);
                if let (Plan::Call { arguments, .. }, Some((first, last))) = (&mut plan, range) {
                    (arguments["start_line"], arguments["end_line"]) = (first.into(), last.into());
                }
                plan
            }
            Self::Cat { mut commit, mut lines } => {
                // A commit has no dot and a document does, so either order can be understood.
                if commit.contains('.') && !lines.place.path.contains('.') {
                    let Ok(place) = commit.parse();
                    commit = std::mem::replace(&mut lines.place, place).path;
                }
                lines.call("file_at_commit", Some(commit))
            }
            Self::History { text, paths, ignore_case, filters, paging } => {
                let arguments = filters.add_to(json!({ "text": text, "ignore_case": ignore_case }));
                paging.call("search_history", paths.add_to(arguments, globals)?)
            }
        })
    }
}

impl Filters {
    fn add_to(self, mut arguments: Value) -> Value {
        arguments["since"] = self.since.into();
        arguments["until"] = self.until.into();
        arguments["author"] = self.author.into();
        arguments["limit"] = self.limit.into();
        arguments
    }
}

impl Paths {
    /// Git's log takes commits before its paths. This one always starts at HEAD.
    fn drop_head(&mut self, globals: &Globals) -> Result<()> {
        let folder = globals.folder()?;
        let Some(word) = self.given.first().filter(|word| !folder.join(word).exists()) else { return Ok(()) };
        if word == "HEAD" {
            self.given.remove(0);
        } else if word.contains(['~', '^', '.']) && !take_commits(&mut vec![word.clone()]).is_empty() {
            return Err(Error::new(Code::InvalidRevision, "a log starts at HEAD, and takes no other commit")
                .with_hint("narrow it with -n, --since or --until, or compare commits with `arc diff --stat FROM TO`"));
        }
        Ok(())
    }

    /// One plain path is the tool's `path`. Several, or a pattern that the shell left alone, become its `glob`.
    fn add_to(self, mut arguments: Value, globals: &Globals) -> Result<Value> {
        let (paths, folder) = ([self.given, self.path].concat(), globals.folder()?);
        let is_pattern = |path: &str| path.contains(['*', '?']) && !folder.join(path).exists();
        let mut patterns = Vec::new();
        match &paths[..] {
            [path] if !is_pattern(path) => arguments["path"] = path.as_str().into(),
            [_, ..] if self.glob.iter().any(|pattern| !pattern.starts_with('!')) => {
                return Err(Error::new(
                    Code::InvalidArgument,
                    "beside several paths, --glob can only exclude",
                )
                .with_hint("name one folder, or give patterns alone"));
            }
            _ => patterns.extend(paths.iter().map(|path| {
                match is_pattern(path) {
                    true => path.clone(),
                    false => literal_pattern(
                        std::path::Path::new(path)
                            .strip_prefix(&folder)
                            .ok()
                            .and_then(|inside| inside.to_str())
                            .unwrap_or(path),
                    ),
                }
            })),
        }
        arguments["glob"] = [patterns, self.glob].concat().into();
        Ok(arguments)
    }
}

/// The pattern for exactly this file or folder.
fn literal_pattern(path: &str) -> String {
    let mut pattern = String::new();
    for name in path.split('/').filter(|name| !matches!(*name, "" | ".")) {
        pattern.push('/');
        pattern.extend(
            name.chars().flat_map(|c| r"\*?[]{} ".contains(c).then_some('\\').into_iter().chain([c])),
        );
    }
    if pattern.is_empty() { "*".into() } else { pattern }
}

/// Whether a word is meant as a commit. The tool judges whether it is one.
fn is_commit(word: &str) -> bool {
    let (name, steps) = word.split_at(word.find(['~', '^']).unwrap_or(word.len()));
    !steps.contains('.')
        && (name == "HEAD" || (name.len() >= 7 && name.bytes().all(|byte| byte.is_ascii_hexdigit())))
}

/// Takes the commits off the front of the words. `A..B` is two, and a side that is left out is HEAD.
fn take_commits(words: &mut Vec<String>) -> Vec<String> {
    let commits = |word: &String| {
        let sides = word.split("..").map(|side| if side.is_empty() { "HEAD" } else { side }.to_owned());
        Some(sides.collect::<Vec<_>>())
            .filter(|sides| word != ".." && !word.is_empty() && sides.iter().all(|side| is_commit(side)))
    };
    let found: Vec<_> = words.iter().map_while(commits).collect();
    words.drain(..found.len());
    found.concat()
}

fn git_range(given: &str) -> Result<(Option<u64>, Option<u64>), std::num::ParseIntError> {
    let (first, last) = given.split_once(',').unwrap_or((given, ""));
    let number = |digits: &str| (!digits.is_empty()).then(|| digits.parse::<u64>()).transpose();
    let (first, count) = (number(first)?, last.starts_with('+'));
    let last = number(last)?
        .map(|last| if count { first.unwrap_or(1).saturating_add(last).saturating_sub(1) } else { last });
    Ok((first, last))
}
