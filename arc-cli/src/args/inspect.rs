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
    /// Print an element's box, how much of it is clipped, its contrast and its styles
    Element {
        /// A ref such as @e3, or a description such as 'button "Save"'
        on: String,
        /// These CSS properties in place of the usual ones, such as color,gap,--accent
        #[arg(
            short,
            long,
            visible_alias = "style",
            value_name = "NAMES",
            value_delimiter = ',',
            allow_hyphen_values = true
        )]
        styles: Vec<String>,
    },
    /// Try the page at phone to desktop widths, and print what overlaps, is cut off or cannot be read
    Layout {
        /// Only these widths in pixels, such as 375,768 [default: 320 to 1440, with the page's breakpoints]
        #[arg(short, long, visible_alias = "width", value_name = "PIXELS", value_delimiter = ',')]
        widths: Vec<u32>,
    },
}

impl Inspect {
    pub fn plan(self) -> Plan {
        match self {
            Self::Element { on, styles } => {
                Plan::call(TOOL, json!({ "what": "element", "on": on, "styles": styles }))
            }
            Self::Layout { widths } => Plan::call(TOOL, json!({ "what": "layout", "widths": widths })),
            Self::Requests { find, paging } => paging.call(TOOL, json!({ "what": "requests", "find": find })),
            Self::Request { id, paging } => paging.call(TOOL, json!({ "what": "request", "id": id })),
            Self::Console { find, paging } => paging.call(TOOL, json!({ "what": "console", "find": find })),
        }
    }
}
