use std::path::PathBuf;

use clap::{Args, Subcommand, ValueEnum};
use serde_json::{Value, json};

use super::documents::Paging;
use super::{Plan, Then};

pub const EXAMPLES: &str = "\
Examples:
  arc browser open localhost:5173
  arc browser type @e1 \"Buy milk\"
  arc browser press Enter --snapshot
  arc browser click @e4
  arc browser screenshot \"The list with one item\" -o list.png

A ref such as @e4 works until the next action. Every tree that is printed has new ones.";

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Open a page, and print its tree
    Open {
        /// On 127.0.0.1, localhost or [::1]
        url: String,
        /// The viewport's width [default: 1280]
        #[arg(long, value_name = "PIXELS")]
        width: Option<u64>,
        /// The viewport's height [default: 720]
        #[arg(long, value_name = "PIXELS")]
        height: Option<u64>,
    },
    /// Print the page's tree, or part of it
    Snapshot {
        /// Only the nodes that hold this text, with their ancestors
        #[arg(short, long, value_name = "TEXT")]
        find: Option<String>,
        /// Only this element's subtree
        #[arg(long)]
        r#ref: Option<String>,
        /// The same, by a description such as 'dialog "Share"'
        #[arg(long, value_name = "DESCRIPTION", conflicts_with = "ref")]
        on: Option<String>,
        /// Add each node's place and size, and the shapes and colours of drawings
        #[arg(long)]
        boxes: bool,
        #[command(flatten)]
        paging: Paging,
    },
    /// Click an element
    Click {
        /// The element, such as @e4
        r#ref: String,
    },
    /// Move the mouse over an element
    Hover {
        /// The element, such as @e4
        r#ref: String,
    },
    /// Replace a field's content
    Type(Entry),
    /// Choose an option of a select by its label or value
    Select(Entry),
    /// Fill many inputs, selects and checkboxes as one action
    #[command(after_help = "Example:\n  arc browser fill @e1=Lisbon @e2=\"2 nights\" @e3=true")]
    Fill {
        /// A checkbox takes true or false
        #[arg(required = true, value_name = "REF=TEXT", value_parser = field)]
        fields: Vec<Value>,
        #[command(flatten)]
        tree: Tree,
    },
    /// Press a key
    Press {
        /// Such as Enter, Escape, ArrowUp or Shift+Tab
        key: String,
        #[command(flatten)]
        tree: Tree,
    },
    /// Scroll the page, or an element in it
    #[command(allow_negative_numbers = true)]
    Scroll {
        /// Pixels to the right
        #[arg(long, value_name = "PIXELS")]
        dx: Option<i64>,
        /// Pixels down
        #[arg(long, value_name = "PIXELS")]
        dy: Option<i64>,
        /// The element that scrolls
        #[arg(long)]
        r#ref: Option<String>,
        #[command(flatten)]
        tree: Tree,
    },
    /// Go back in the history, or from a popup to its opener
    Back,
    /// Wait, and print the tree
    Wait {
        /// From 0.2 to 5 [default: 1, or 5 with --text]
        seconds: Option<f64>,
        /// Return as soon as this text shows
        #[arg(long)]
        text: Option<String>,
    },
    /// Answer an alert, a confirmation or a prompt
    Dialog {
        /// The answer
        answer: Answer,
        /// What to enter in a prompt
        text: Option<String>,
    },
    /// Save a PNG as evidence
    Screenshot {
        #[command(flatten)]
        caption: super::evidence::Caption,
        /// The whole page, not only the viewport
        #[arg(long)]
        full_page: bool,
        /// Only this element
        #[arg(long)]
        r#ref: Option<String>,
        /// Also write a copy here
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Close this agent's browser
    Close,
}

#[derive(Debug, Args)]
pub struct Entry {
    /// The element, such as @e4
    r#ref: String,
    /// The text
    #[arg(allow_negative_numbers = true)]
    text: String,
    #[command(flatten)]
    tree: Tree,
}

#[derive(Debug, Args)]
pub struct Tree {
    /// Print the page's tree afterwards, with new refs
    #[arg(short, long)]
    snapshot: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Answer {
    Accept,
    Dismiss,
}

fn field(given: &str) -> Result<Value, &'static str> {
    let (element, text) = given.split_once('=').ok_or("write it as REF=TEXT, such as @e1=Lisbon")?;
    Ok(json!({ "ref": element, "text": text }))
}

fn act(action: &str, mut arguments: Value) -> Plan {
    arguments["action"] = action.into();
    Plan::call("arc_browser_act", arguments)
}

impl Tree {
    fn act(self, action: &str, mut arguments: Value) -> Plan {
        arguments["snapshot"] = self.snapshot.then_some(true).into();
        act(action, arguments)
    }
}

impl Entry {
    fn act(self, action: &str) -> Plan {
        self.tree.act(action, json!({ "ref": self.r#ref, "text": self.text }))
    }
}

impl Command {
    pub fn plan(self) -> Plan {
        match self {
            Self::Open { url, width, height } => {
                Plan::call("arc_browser_open", json!({ "url": url, "width": width, "height": height }))
            }
            Self::Snapshot { find, r#ref, on, boxes, paging } => paging.call(
                "arc_browser_snapshot",
                json!({ "find": find, "ref": r#ref, "on": on, "boxes": boxes.then_some(true) }),
            ),
            Self::Click { r#ref } => act("click", json!({ "ref": r#ref })),
            Self::Hover { r#ref } => act("hover", json!({ "ref": r#ref })),
            Self::Type(entry) => entry.act("type"),
            Self::Select(entry) => entry.act("select"),
            Self::Fill { fields, tree } => tree.act("fill", json!({ "fields": fields })),
            Self::Press { key, tree } => tree.act("press", json!({ "key": key })),
            Self::Scroll { dx, dy, r#ref, tree } => {
                tree.act("scroll", json!({ "dx": dx, "dy": dy, "ref": r#ref }))
            }
            Self::Back => act("back", json!({})),
            Self::Wait { seconds, text } => act("wait", json!({ "seconds": seconds, "text": text })),
            Self::Dialog { answer, text } => {
                act("dialog", json!({ "accept": answer == Answer::Accept, "text": text }))
            }
            Self::Screenshot { caption, full_page, r#ref, output } => {
                let arguments =
                    caption.add_to(json!({ "full_page": full_page.then_some(true), "ref": r#ref }));
                Plan::call("arc_browser_screenshot", arguments).then(output.map(Then::SaveImage))
            }
            Self::Close => Plan::call("arc_browser_close", json!({})),
        }
    }
}
