//! The subcommands of `arc browser` that are actions of `arc_browser_act`.

use arc_core::browser::Locator;
use arc_core::{Code, Error, Result};
use clap::{Args, Subcommand, ValueEnum};
use serde::Serialize;
use serde_json::{Value, json};

use super::Plan;

/// Each serialises to its arguments.
#[derive(Debug, Subcommand, Serialize)]
#[serde(tag = "action", rename_all = "lowercase")]
pub enum Action {
    /// Click an element, or a point
    Click {
        #[command(flatten)]
        #[serde(flatten)]
        spot: Spot,
        /// Which button [default: left]
        #[arg(long, value_parser = ["left", "right", "middle"])]
        button: Option<String>,
        /// From 1 to 3: 2 is a double click
        #[arg(long)]
        count: Option<u64>,
        /// Keys to hold meanwhile, such as Shift or Control+Alt
        #[arg(long)]
        keys: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        shown: Shown,
    },
    /// Move the mouse over an element, or to a point
    Hover {
        #[command(flatten)]
        #[serde(flatten)]
        spot: Spot,
        #[command(flatten)]
        #[serde(flatten)]
        shown: Shown,
    },
    /// Drag to an element, by a distance, or along a path
    #[command(after_help = DRAG_EXAMPLES)]
    Drag {
        #[command(flatten)]
        #[serde(flatten)]
        spot: Spot,
        /// The element to drop on
        #[arg(long, value_name = "ELEMENT")]
        to: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        distance: Distance,
        /// The points to go through, measured as --x and --y are. Write a negative X as --path=-5,10
        #[arg(long, value_name = "X,Y", num_args = 1.., value_parser = point)]
        path: Vec<Value>,
        #[command(flatten)]
        #[serde(flatten)]
        shown: Shown,
    },
    /// Replace a field's content or, with no element, type at the focus
    #[command(override_usage = "arc browser type [OPTIONS] [ELEMENT] <TEXT|--secret NAME>")]
    Type {
        /// A description such as 'textbox "Name"', or a ref such as @e4
        #[arg(value_name = "ELEMENT", allow_negative_numbers = true, required_unless_present = "secret")]
        on: Option<String>,
        /// The text
        #[arg(allow_negative_numbers = true)]
        text: Option<String>,
        /// In place of the text, the password that `arc secret set` has given this name
        #[arg(long, value_name = "NAME")]
        secret: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        shown: Shown,
    },
    /// Choose options of a select, a list box or a combobox
    Select {
        /// A description such as 'combobox "Size"', or a ref such as @e4
        #[arg(value_name = "ELEMENT")]
        on: String,
        /// Their labels or values
        #[arg(required = true, allow_negative_numbers = true, value_name = "OPTION")]
        options: Vec<String>,
        #[command(flatten)]
        #[serde(flatten)]
        shown: Shown,
    },
    /// Fill many inputs, selects and checkboxes as one action
    #[command(after_help = "Example:\n  arc browser fill 'textbox \"City\"=Lisbon' @e2='2 nights' @e3=true")]
    Fill {
        /// A checkbox takes true or false
        #[arg(required_unless_present = "secret", value_name = "ELEMENT=TEXT", value_parser = field)]
        fields: Vec<Value>,
        /// Then a password field, and the name that `arc secret set` has given its password
        #[arg(long, value_name = "ELEMENT=NAME", value_parser = field)]
        #[serde(skip)]
        secret: Vec<Value>,
        #[command(flatten)]
        #[serde(flatten)]
        shown: Shown,
    },
    /// Press a key
    Press {
        /// Such as Enter, Escape, ArrowUp or Shift+Tab
        key: String,
        /// How many times, up to 100
        #[arg(long)]
        count: Option<u64>,
        #[command(flatten)]
        #[serde(flatten)]
        shown: Shown,
    },
    /// Scroll the page, or an element in it
    Scroll {
        #[command(flatten)]
        #[serde(flatten)]
        distance: Distance,
        /// The element that scrolls, or that is to be brought into view
        #[arg(long, visible_alias = "ref", value_name = "ELEMENT")]
        on: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        shown: Shown,
    },
    /// Go back in the history, or from a popup to its opener
    Back(Shown),
    /// Go forward in the history
    Forward(Shown),
    /// Load the page again
    Reload(Shown),
    /// Wait, and print the page
    Wait {
        /// From 0.2 to 5, or to 60 with --text or --on [default: 1, or 5 with those]
        seconds: Option<f64>,
        /// Return as soon as this text shows
        #[arg(long)]
        text: Option<String>,
        /// Return as soon as a node matches this description
        #[arg(long, value_name = "ELEMENT")]
        on: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        shown: Shown,
    },
    /// Answer an alert, a confirmation or a prompt
    Dialog {
        /// The answer
        #[arg(value_name = "ANSWER")]
        accept: Answer,
        /// What to enter in a prompt
        text: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        shown: Shown,
    },
    /// Fail unless the page is so, within a few seconds
    Expect {
        /// A description that at least one node must match
        #[arg(value_name = "ELEMENT")]
        on: Option<String>,
        /// Exactly this many nodes match it
        #[arg(long)]
        count: Option<u64>,
        /// This text shows. What fields hold does not count
        #[arg(long)]
        text: Option<String>,
        /// No node matches, and the text does not show
        #[arg(long)]
        #[serde(skip_serializing_if = "is_false")]
        absent: bool,
        /// The address has this part
        #[arg(long, value_name = "PART")]
        url: Option<String>,
        /// There has been no console error and no failed request since the page loaded
        #[arg(long)]
        #[serde(skip_serializing_if = "is_false")]
        clean: bool,
        /// How long to wait for it, up to 60 [default: 5]
        #[arg(long)]
        seconds: Option<f64>,
        #[command(flatten)]
        #[serde(flatten)]
        shown: Shown,
    },
}

const DRAG_EXAMPLES: &str = "\
Examples:
  arc browser drag 'button \"Milk\"' --to 'region \"Done\"'
  arc browser drag slider --dx 120
  arc browser drag canvas --x 10 --y 10 --path 60,10 60,40";

#[derive(Debug, Args, Serialize)]
pub struct Spot {
    /// A description such as 'button "Save"', or a ref such as @e4
    #[arg(value_name = "ELEMENT", required_unless_present = "x")]
    on: Option<String>,
    /// From the left of the element, or of the viewport
    #[arg(long, value_name = "PIXELS", requires = "y", allow_negative_numbers = true)]
    x: Option<f64>,
    /// From its top
    #[arg(long, value_name = "PIXELS", requires = "x", allow_negative_numbers = true)]
    y: Option<f64>,
}

#[derive(Debug, Args, Serialize)]
pub struct Distance {
    /// Pixels to the right
    #[arg(long, value_name = "PIXELS", allow_negative_numbers = true)]
    dx: Option<f64>,
    /// Pixels down
    #[arg(long, value_name = "PIXELS", allow_negative_numbers = true)]
    dy: Option<f64>,
}

#[derive(Debug, Args, Serialize)]
pub struct Shown {
    /// What to print of the page afterwards [default: its changes, after a description]
    #[arg(long)]
    view: Option<View>,
    /// The same as --view tree
    #[arg(short, long, conflicts_with = "view")]
    #[serde(skip_serializing_if = "is_false")]
    snapshot: bool,
}

#[derive(Debug, Clone, Copy, ValueEnum, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum View {
    Tree,
    Changes,
    None,
    Brief,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum, Serialize)]
#[serde(into = "bool")]
pub enum Answer {
    Accept,
    Dismiss,
}

impl From<Answer> for bool {
    fn from(answer: Answer) -> Self {
        answer == Answer::Accept
    }
}

fn is_false(flag: &bool) -> bool {
    !flag
}

/// It splits at the first `=` that is not in one of the description's quoted texts.
fn field(given: &str) -> Result<Value, &'static str> {
    let (mut quoted, mut escaped) = (false, false);
    let splits = |c: char| {
        quoted ^= c == '"' && !escaped;
        escaped = c == '\\' && !escaped;
        c == '=' && !quoted
    };
    let (on, text) = given.split_once(splits).ok_or("write it as ELEMENT=TEXT, such as @e1=Lisbon")?;
    Ok(json!({ "on": on, "text": text }))
}

fn point(given: &str) -> Result<Value, &'static str> {
    let number = |text: &str| text.trim().parse::<f64>().ok();
    let (x, y) = given
        .split_once(',')
        .and_then(|(x, y)| number(x).zip(number(y)))
        .ok_or("write it as X,Y, such as 60,10")?;
    Ok(json!({ "x": x, "y": y }))
}

/// The one word of a `type`, unless it looks like an element whose text was forgotten.
fn lone_text(word: String) -> Result<String> {
    let names_an_element = match word.parse() {
        Ok(Locator::Ref(_)) => true,
        Ok(_) => word.contains('"') && !word.starts_with('"'),
        Err(_) => false,
    };
    if !names_an_element {
        return Ok(word);
    }
    Err(Error::new(Code::InvalidArgument, "the text to type is missing")
        .with_hint("give it after the element; to type this word at the focus, give '' as the element"))
}

impl Action {
    pub fn plan(mut self) -> Result<Plan> {
        match &mut self {
            Self::Type { on, text: text @ None, secret: None, .. } => {
                *text = on.take().map(lone_text).transpose()?
            }
            Self::Fill { fields, secret, .. } => {
                fields
                    .extend(secret.iter().map(|field| json!({ "on": field["on"], "secret": field["text"] })));
            }
            _ => {}
        }
        Ok(Plan::call("arc_browser_act", json!(self)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_field_splits_outside_quotes() {
        let split = field(r#"textbox "a=\"b=" (in "c\\")=d="e""#);
        assert_eq!(split, Ok(json!({ "on": r#"textbox "a=\"b=" (in "c\\")"#, "text": r#"d="e""# })));
    }
}
