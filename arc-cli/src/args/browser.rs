use std::path::PathBuf;

use arc_core::Result;
use clap::Subcommand;
use serde_json::{Value, json};

use super::documents::Paging;
use super::{Plan, Then, input};

pub const EXAMPLES: &str = "\
Examples:
  arc browser open localhost:5173
  arc browser type 'textbox \"Note\"' 'Buy milk'
  arc browser click 'button \"Add\"'
  arc browser expect 'checkbox (in \"Buy milk\")' --clean
  arc browser screenshot 'The list with one item' -o list.png

An ELEMENT is a description or a ref. A description is a line of the tree without its ref, of which any
part may be left out. A ref such as @e4 works until the next action.";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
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
    #[command(flatten)]
    Act(super::actions::Action),
    /// Do several things as one call, and stop at the first refusal
    #[command(after_help = STEPS_EXAMPLE)]
    Steps {
        /// A JSON list of steps, a file that holds one, or - for stdin
        steps: String,
        /// What to print of the page afterwards
        #[arg(long)]
        view: Option<super::actions::View>,
    },
    /// Save a PNG as evidence
    Screenshot {
        #[command(flatten)]
        caption: super::evidence::Caption,
        /// The whole page, not only the viewport
        #[arg(long)]
        full_page: bool,
        /// Only this element
        #[arg(long, visible_alias = "ref", value_name = "ELEMENT")]
        on: Option<String>,
        /// Also write a copy here
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Set the size, dark mode, touch, locale, clock or mocks, without a reload
    #[command(after_help = super::conditions::EXAMPLES)]
    Set(Box<super::conditions::Conditions>),
    /// See why: requests, the console, an element's styles, or faults of the layout
    #[command(subcommand)]
    Inspect(super::inspect::Inspect),
    /// Close this agent's browser
    Close,
}

const STEPS_EXAMPLE: &str = r#"Example:
  arc browser steps '[{"action": "open", "url": "localhost:5173"},
                      {"action": "click", "on": "button \"Add\""},
                      {"action": "expect", "text": "Added"},
                      {"action": "screenshot", "alt": "One item"}]'

A step has the arguments of arc_browser_act, or the action open, set or screenshot and that tool's arguments."#;

/// The list, which may also come under `steps` in an object.
pub(super) fn read_steps(given: String) -> Result<Value> {
    let is_inline = given == "-" || given.trim_start().starts_with(['[', '{']);
    let text =
        if is_inline { given } else { String::from_utf8_lossy(&input::bytes(given.as_ref())?).into_owned() };
    let mut steps = input::json(text)?;
    Ok(steps.get_mut("steps").map(Value::take).unwrap_or(steps))
}

impl Command {
    pub fn plan(self) -> Result<Plan> {
        Ok(match self {
            Self::Open { url, width, height } => {
                Plan::call("arc_browser_open", json!({ "url": url, "width": width, "height": height }))
            }
            Self::Snapshot { find, r#ref, on, boxes, paging } => paging.call(
                "arc_browser_snapshot",
                json!({ "find": find, "ref": r#ref, "on": on, "boxes": boxes.then_some(true) }),
            ),
            Self::Act(action) => action.plan()?,
            Self::Steps { steps, view } => {
                Plan::call("arc_browser_steps", json!({ "steps": read_steps(steps)?, "view": view }))
            }
            Self::Screenshot { caption, full_page, on, output } => {
                let arguments = caption.add_to(json!({ "full_page": full_page.then_some(true), "on": on }));
                Plan::call("arc_browser_screenshot", arguments).then(output.map(Then::SaveImage))
            }
            Self::Set(conditions) => conditions.plan()?,
            Self::Inspect(inspect) => inspect.plan(),
            Self::Close => Plan::call("arc_browser_close", json!({})),
        })
    }
}
