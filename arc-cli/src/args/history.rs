//! The history commands.

use clap::Subcommand;
use serde_json::json;

use super::Plan;
use super::documents::{Lines, Paging, Within};

#[derive(Debug, Subcommand)]
pub enum Command {
    /// List the commits that changed documents, newest first
    #[command(after_help = "Examples:\n  arc log\n  arc log plan.md -n 5")]
    Log {
        /// A file, which is followed through renames, or a folder
        path: Option<String>,
        /// How many commits on a page, at most 500 [default: 20]
        #[arg(short = 'n', long, value_name = "N")]
        limit: Option<u64>,
        #[command(flatten)]
        paging: Paging,
    },
    /// Show a commit's message and its changes to documents
    #[command(after_help = "Examples:\n  arc show HEAD\n  arc show 1a2b3c4 plan.md")]
    Show {
        /// A hash of at least 7 digits, HEAD or HEAD~n
        commit: String,
        #[command(flatten)]
        within: Within,
        #[command(flatten)]
        paging: Paging,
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
    #[command(after_help = "Examples:\n  arc history \"Release date\"\n  arc history deadline plan.md")]
    History {
        /// The exact text
        text: String,
        #[command(flatten)]
        within: Within,
        /// How many commits on a page, at most 500 [default: 20]
        #[arg(short = 'n', long, value_name = "N")]
        limit: Option<u64>,
        #[command(flatten)]
        paging: Paging,
    },
}

impl Command {
    pub fn plan(self) -> Plan {
        match self {
            Self::Log { path, limit, paging } => {
                paging.call("git_log", json!({ "path": path, "limit": limit }))
            }
            Self::Show { commit, within, paging } => {
                paging.call("show_commit", json!({ "commit": commit, "path": within.path() }))
            }
            Self::Cat { mut commit, mut lines } => {
                // A commit has no dot and a document does, so either order can be understood.
                if commit.contains('.') && !lines.place.path.contains('.') {
                    let Ok(place) = commit.parse();
                    commit = std::mem::replace(&mut lines.place, place).path;
                }
                lines.call("file_at_commit", Some(commit))
            }
            Self::History { text, within, limit, paging } => {
                paging.call("search_history", json!({ "text": text, "path": within.path(), "limit": limit }))
            }
        }
    }
}
