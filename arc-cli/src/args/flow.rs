//! The `flow`, `report` and `secret` commands.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use arc_core::flow::Flow;
use arc_core::{Code, Error, Result};
use clap::{ArgGroup, Args, Subcommand};
use serde_json::{Value, json};

use super::{Plan, browser, input};
use crate::platform;

const TOOL: &str = "arc_flow";

pub const EXAMPLES: &str = "\
Examples:
  arc flow save add-note                   what was done with `arc browser` since the last save
  arc flow run add-note
  arc flow show add-note > add-note.toml
  arc flow run flows/*.toml --junit junit.xml

Exit status of run: 0 if every run passed, and 1 if one failed or none was made.";

pub const SECRET_EXAMPLES: &str = "\
Examples:
  printenv TEST_PASSWORD | arc secret set admin
  arc browser type 'textbox \"Password\"' --secret admin

A secret belongs to its room, and lasts until the daemon stops.";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Save what this agent has done in its browser since it last saved
    Save {
        /// The flow's name, such as add-note
        name: String,
        /// These steps instead: a JSON list, a file that holds one, or - for stdin
        #[arg(long, value_name = "JSON|FILE")]
        steps: Option<String>,
        /// This flow file instead, with its targets
        #[arg(long, value_name = "FILE", conflicts_with_all = ["steps", "targets"])]
        from: Option<PathBuf>,
        /// A target that it needs although no page asks for it
        #[arg(long, alias = "target", value_name = "NAME")]
        targets: Vec<String>,
    },
    /// Replay flows, each in a fresh browser
    Run {
        /// Saved flows, or TOML files, or - for stdin [default: every saved flow]
        #[arg(value_name = "NAME|FILE")]
        names: Vec<PathBuf>,
        /// Also write the results as JUnit XML
        #[arg(long, value_name = "FILE")]
        junit: Option<PathBuf>,
        /// Give up after this long [default: 3600]
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<f64>,
    },
    /// List the flows, each with its latest run and whether that is stale
    List,
    /// List the runs that are kept of a flow, newest first
    Runs {
        /// The flow
        name: String,
    },
    /// Print a flow as a TOML file to commit
    #[command(alias = "get")]
    Show {
        /// The flow
        name: String,
    },
    /// Remove a flow with its runs and their screenshots
    Remove {
        /// The flow
        name: String,
    },
}

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("where").required(true).multiple(true))]
pub struct Report {
    /// Write one HTML file that needs no network
    #[arg(short, long, value_name = "FILE", group = "where")]
    pub output: Option<PathBuf>,
    /// Write report.md and its images into this folder, for a pull request
    #[arg(long, value_name = "DIR", group = "where")]
    pub markdown: Option<PathBuf>,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Secret {
    /// Give a name to the password on stdin, less one final newline
    Set {
        /// The name, such as admin
        name: String,
    },
    /// List the names
    List,
    /// Forget one
    Remove {
        /// Its name
        name: String,
    },
}

/// What is done with a reply about flows, beyond printing it.
#[derive(Debug)]
pub enum FlowPlan {
    Show {
        name: String,
    },
    /// A file that cannot be read is a result too, which the JUnit file must have.
    Run {
        arguments: Result<Value>,
        junit: Option<PathBuf>,
    },
    Report(Report),
}

impl Command {
    pub fn plan(self) -> Result<Plan> {
        Ok(match self {
            Self::Save { name, steps, from, targets } => {
                let (steps, flow) =
                    (steps.map(browser::read_steps).transpose()?, from.as_deref().map(read).transpose()?);
                Plan::call(
                    TOOL,
                    json!({ "action": "save", "name": name, "steps": steps, "flow": flow, "targets": targets }),
                )
            }
            Self::Run { names, junit, timeout } => {
                let flows: Result<Vec<_>> = names.iter().map(|word| name_or_flow(word)).collect();
                let arguments = flows.map(|flows| match &flows[..] {
                    [name @ Value::String(_)] => {
                        json!({ "action": "run", "name": name, "timeout_seconds": timeout })
                    }
                    _ => json!({ "action": "run", "flows": flows, "timeout_seconds": timeout }),
                });
                Plan::Flow(FlowPlan::Run { arguments, junit })
            }
            Self::List => Plan::call(TOOL, json!({ "action": "list" })),
            Self::Runs { name } => Plan::Operate(json!({ "op": "flow.runs", "name": name })),
            Self::Show { name } => Plan::Flow(FlowPlan::Show { name }),
            Self::Remove { name } => Plan::Operate(json!({ "op": "flow.remove", "name": name })),
        })
    }
}

fn name_or_flow(word: &Path) -> Result<Value> {
    let is_file = |text: &str| {
        text.contains('/')
            || text.to_lowercase().ends_with(".toml")
            || text == "-"
            || (text.contains('.') && word.is_file())
    };
    match word.to_str().filter(|text| !text.is_empty() && !is_file(text)) {
        Some(name) => Ok(name.into()),
        None => read(word).map(|flow| json!(flow)),
    }
}

fn read(file: &Path) -> Result<Flow> {
    if file == Path::new("-") { Flow::from_toml(input::bytes(file)?) } else { Flow::read(file) }
}

impl Secret {
    pub fn plan(self) -> Result<Plan> {
        Ok(Plan::Operate(match self {
            Self::Set { name } => json!({ "op": "secret.set", "name": name, "value": password()? }),
            Self::List => json!({ "op": "secret.list" }),
            Self::Remove { name } => json!({ "op": "secret.remove", "name": name }),
        }))
    }
}

fn password() -> Result<String> {
    let text = if std::io::stdin().is_terminal() {
        platform::prompt_hidden("password: ")
            .map_err(|error| Error::new(Code::Unreadable, format!("cannot read stdin: {error}")))?
    } else {
        input::stdin_text()?
    };
    let text = text.trim_start_matches('\u{feff}');
    Ok(text.strip_suffix("\r\n").or_else(|| text.strip_suffix('\n')).unwrap_or(text).into())
}
