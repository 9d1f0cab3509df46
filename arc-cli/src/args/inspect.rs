//! The subcommands of `arc browser inspect`.

use clap::Subcommand;
use serde_json::json;

use super::Plan;
use super::documents::Paging;

const TOOL: &str = "arc_browser_inspect";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Inspect {
    /// List the session's requests, oldest first
    Requests {
        /// Only those whose method, URL, status or kind has this text, such as /api, 422, fetch or failed
        #[arg(short, long, value_name = "TEXT")]
        find: Option<String>,
        #[command(flatten)]
        paging: Paging,
    },
    /// Print what one request sent, and what came back
    Request {
        /// As the list of requests, or a failed request's line, gives it
        id: u64,
        #[command(flatten)]
        paging: Paging,
    },
    /// Print whole console messages, with stack frames in your own sources
    Console {
        /// Only those whose level, text or source has this text
        #[arg(short, long, value_name = "TEXT")]
        find: Option<String>,
        #[command(flatten)]
        paging: Paging,
    },
}

impl Inspect {
    pub fn plan(self) -> Plan {
        match self {
            Self::Requests { find, paging } => paging.call(TOOL, json!({ "what": "requests", "find": find })),
            Self::Request { id, paging } => paging.call(TOOL, json!({ "what": "request", "id": id })),
            Self::Console { find, paging } => paging.call(TOOL, json!({ "what": "console", "find": find })),
        }
    }
}
