//! The command line, and its translation into a [`Plan`].

mod actions;
mod browser;
mod conditions;
mod documents;
mod evidence;
mod flow;
mod history;
mod input;
mod inspect;
mod operator;
mod preview;

use std::path::PathBuf;

use arc_core::{Code, Error, Result};
use clap::{Args, CommandFactory, Parser, Subcommand};
use serde_json::{Value, json};

use crate::request::RoomName;

pub use flow::FlowPlan;

/// The agent that a person at a shell is. It has no budget.
pub const SHELL: &str = "shell";

const EXAMPLES: &str = "\
Examples:
  arc search launch date
  arc read plan.md:10-40
  arc history \"Launch is\"
  arc room set --access sealed
  arc preview start docs --port 8765 -- python3 -m http.server 8765
  arc browser open localhost:8765
  arc browser click 'link \"README.md\"'
  arc browser screenshot \"The front page\"

Exit status: 0 done, 1 refused or failed, 2 wrong usage.
Environment: ARC_HOME (the state directory), ARC_CHROME, ARC_CHROMEDRIVER.";

/// Search Markdown and its history, and operate a local web app, under a policy
#[derive(Debug, Parser)]
#[command(name = "arc", version, after_help = EXAMPLES, max_term_width = 100)]
pub struct Cli {
    #[command(flatten)]
    pub globals: Globals,
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Global options")]
pub struct Globals {
    /// Use this folder as the work folder, not the current one
    #[arg(short = 'C', value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub directory: Option<PathBuf>,
    /// Use the room with this id
    #[arg(long, global = true, value_name = "ID")]
    pub room: Option<String>,
    /// Act as this agent, with its own browser and budget [default: shell]
    #[arg(long = "as", global = true, value_name = "NAME", value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub acting_as: Option<String>,
    /// Keep settings and evidence in this folder [default: ARC_HOME]
    #[arg(long, global = true, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    pub state_dir: Option<PathBuf>,
    /// Print one JSON envelope, for errors too
    #[arg(long, global = true)]
    pub json: bool,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    #[command(flatten)]
    Documents(documents::Command),
    #[command(flatten)]
    History(history::Command),
    /// Run a development server under supervision
    #[command(subcommand, after_help = preview::EXAMPLES)]
    Preview(preview::Command),
    /// Operate a page on loopback in Chromium
    #[command(subcommand, after_help = browser::EXAMPLES)]
    Browser(browser::Command),
    /// Save browser steps, replay them, and see which runs are stale
    #[command(subcommand, after_help = flow::EXAMPLES)]
    Flow(flow::Command),
    /// Export the latest runs and the receipts for a reviewer
    #[command(
        after_help = "Examples:\n  arc report -o /tmp/report.html\n  arc report --markdown /tmp/evidence"
    )]
    Report(flow::Report),
    /// Name test passwords, which agents can have typed but cannot read
    #[command(subcommand, after_help = flow::SECRET_EXAMPLES)]
    Secret(flow::Secret),
    /// Keep images as evidence
    #[command(subcommand, after_help = evidence::ARTIFACT_EXAMPLES)]
    Artifact(evidence::Artifact),
    /// Show something on the operator's desk
    #[command(subcommand, after_help = evidence::UI_EXAMPLES)]
    Ui(evidence::Ui),
    /// Call any tool with JSON arguments
    #[command(
        after_help = "Examples:\n  arc call read_file '{\"path\": \"README.md\"}'\n  arc --json call search_text - < arguments.json"
    )]
    Call {
        /// A name from `arc tools`
        tool: String,
        /// A JSON object, or - to read one from stdin
        #[arg(value_name = "JSON")]
        arguments: Option<String>,
    },
    /// List the room's tools; with --json, also their schemas
    Tools,
    #[command(flatten)]
    Operator(operator::Command),
    /// Print the room's events as JSON lines, until interrupted
    Events {
        /// Also print each call that an agent makes
        #[arg(long)]
        calls: bool,
    },
    /// Serve the operator's page on loopback and open it
    Desk {
        /// Only print the page's URL
        #[arg(long)]
        no_open: bool,
    },
    /// Serve the room's tools to an MCP client on stdio
    #[command(after_help = "Example, as the command of a client's MCP server:\n  arc -C ~/notes mcp")]
    Mcp {
        /// Serve the room of this folder
        #[arg(short = 'C', id = "mcp_directory", value_name = "DIR")]
        directory: Option<PathBuf>,
        /// Send receipts and alt text only, for a model that cannot see images
        #[arg(long)]
        no_images: bool,
        /// Offer only these groups of tools, to save the model's tokens [default: all]
        #[arg(long, value_name = "GROUP,…", value_delimiter = ',', value_parser = tool_groups())]
        tools: Vec<String>,
    },
    /// Start, stop or check the background process that runs previews and browsers
    #[command(subcommand)]
    Daemon(Daemon),
    /// Check the browser, the state directory and the daemon, and say how to fix each
    Doctor,
    /// Print a shell's completion script
    #[command(
        after_help = "Examples:\n  source <(arc completions bash)\n  arc completions zsh > ~/.zfunc/_arc\n  arc completions fish | source"
    )]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Subcommand)]
#[command(defer = true)]
pub enum Daemon {
    /// Start it now. Commands that need it do so themselves
    Start,
    /// Say whether it runs
    Status,
    /// Stop it, with every preview and browser
    Stop,
    /// Be the daemon
    #[command(hide = true)]
    Run,
}

/// What a command line asks for.
#[derive(Debug)]
pub enum Plan {
    Call {
        tool: String,
        arguments: Value,
        then: Then,
    },
    /// One after another, until one is refused.
    InTurn(Vec<Plan>),
    Tools,
    /// One of `Host::operate`'s operations, on the command's room.
    Operate(Value),
    /// One that names its room itself, or has none.
    OperateOnHost(Value),
    Flow(FlowPlan),
    FollowLogs {
        name: String,
        tail: usize,
    },
    Events {
        calls: bool,
    },
    Desk {
        open: bool,
    },
    Mcp {
        images: bool,
        /// Empty for all.
        groups: Vec<String>,
    },
    Daemon(Daemon),
    Doctor,
    Completions(clap_complete::Shell),
}

/// What follows a tool's reply.
#[derive(Debug, PartialEq, Eq)]
pub enum Then {
    Nothing,
    FollowCursor,
    /// Exits with 1 if nothing was found. With `all` it follows the cursor too.
    FailOnMiss {
        all: bool,
    },
    /// Copies the image that the receipt is for.
    SaveImage(PathBuf),
}

impl Plan {
    fn call(tool: &str, arguments: Value) -> Self {
        Self::Call { tool: tool.into(), arguments, then: Then::Nothing }
    }

    fn then(mut self, next: Option<Then>) -> Self {
        if let (Self::Call { then, .. }, Some(next)) = (&mut self, next) {
            *then = next;
        }
        self
    }
}

impl Command {
    /// Reads stdin or a file if the command calls for it.
    pub fn plan(self, globals: &mut Globals) -> Result<Plan> {
        Ok(match self {
            Self::Documents(command) => command.plan(globals)?,
            Self::History(command) => command.plan(globals)?,
            Self::Preview(command) => command.plan(globals)?,
            Self::Browser(command) => command.plan()?,
            Self::Flow(command) => command.plan()?,
            Self::Report(to) => Plan::Flow(FlowPlan::Report(to)),
            Self::Secret(command) => command.plan()?,
            Self::Artifact(command) => command.plan()?,
            Self::Ui(command) => command.plan(),
            Self::Operator(command) => command.plan(globals)?,
            Self::Call { tool, arguments } => {
                Plan::call(&tool, arguments.map_or(Ok(json!({})), input::json)?)
            }
            Self::Tools => Plan::Tools,
            Self::Events { calls } => Plan::Events { calls },
            Self::Desk { no_open } => Plan::Desk { open: !no_open },
            Self::Mcp { directory, no_images, tools } => {
                globals.directory = directory.or(globals.directory.take());
                Plan::Mcp { images: !no_images, groups: tools }
            }
            Self::Daemon(command) => Plan::Daemon(command),
            Self::Doctor => Plan::Doctor,
            Self::Completions { shell } => Plan::Completions(shell),
        })
    }
}

impl Globals {
    pub fn agent(&self) -> &str {
        self.acting_as.as_deref().unwrap_or(SHELL)
    }

    /// `-C`, or the current folder, as an absolute path.
    pub fn folder(&self) -> Result<PathBuf> {
        self.directory.as_ref().map_or_else(std::env::current_dir, std::path::absolute).map_err(|error| {
            Error::new(Code::NotFound, format!("cannot tell which folder to use: {error}"))
                .with_hint("name an existing one with -C DIR")
        })
    }

    pub fn room_name(&self) -> Result<RoomName> {
        match &self.room {
            Some(id) => Ok(RoomName::Id(id.clone())),
            None => Ok(RoomName::Folder(self.folder()?.into_os_string().into())),
        }
    }

    /// A folder given relative to `-C`, as the tools want it: absolute, and a string.
    fn resolve(&self, folder: Option<PathBuf>) -> Result<String> {
        let folder = self.folder()?.join(folder.unwrap_or_default());
        folder.canonicalize().unwrap_or(folder).into_os_string().into_string().map_err(|folder| {
            Error::new(Code::InvalidArgument, format!("{} is not UTF-8", folder.display()))
                .with_hint("use a folder with another name")
        })
    }
}

fn tool_groups() -> clap::builder::PossibleValuesParser {
    let mut groups: Vec<_> = arc_core::tools::built_in().map(|(group, _)| group).collect();
    groups.dedup();
    groups.into()
}

pub fn command() -> clap::Command {
    Cli::command()
}

#[test]
fn the_definition_is_consistent() {
    command().debug_assert();
}
