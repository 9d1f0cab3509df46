//! The operator's commands, which no tool can give.

use std::path::PathBuf;

use arc_core::Result;
use clap::{Args, Subcommand};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Globals, Plan, SHELL, input};

const ROOM_EXAMPLES: &str = "\
Examples:
  arc room set --access sealed
  arc room set --reach 5432 --share .env.local
  arc room set --deny 'private/' --budget 20000
  arc room allow --cwd web -- npm run dev
  arc room show";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Print the starting context for a question
    #[command(
        after_help = "Examples:\n  arc context when is the launch\n  arc context \"is @plan.md still right?\" --open notes/today.md"
    )]
    Context {
        /// The question. @path attaches a document
        #[arg(required = true)]
        question: Vec<String>,
        /// The document that the user has open
        #[arg(long, value_name = "PATH")]
        open: Option<String>,
    },
    /// See and change what the room's agents may do
    #[command(subcommand, after_help = ROOM_EXAMPLES)]
    Room(Room),
    /// Show what agents asked for, read and were refused, oldest first
    #[command(
        after_help = "The daemon keeps each room's latest 1,000 calls. `arc events --calls` follows them."
    )]
    Calls,
    /// See and close agents' browser sessions
    #[command(subcommand)]
    Session(Session),
    /// Let an editor's unsaved text stand in for a file
    #[command(
        subcommand,
        after_help = "Example:\n  arc buffer open plan.md < unsaved.txt\n  arc buffer close plan.md"
    )]
    Buffer(Buffer),
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Room {
    /// Change settings
    #[command(after_help = ROOM_EXAMPLES, arg_required_else_help = true)]
    Set(Box<Settings>),
    /// Allow one exact command, and no others but those allowed this way
    Allow {
        /// The folder that it runs in [default: the current one]
        #[arg(long, value_name = "DIR")]
        cwd: Option<PathBuf>,
        /// The program and its arguments
        #[arg(last = true, required = true)]
        argv: Vec<String>,
    },
    /// Show the room's id and settings
    Show,
    /// List every room
    List,
    /// Stop what a room runs, and forget its settings and evidence
    Remove {
        /// A room other than the current one
        id: Option<String>,
    },
    /// Refill the budget of every agent, or of the one that --as names
    NewTurn,
    /// Add a note to the timeline
    Post {
        /// The note
        #[arg(required = true)]
        text: Vec<String>,
    },
    /// Print the timeline, newest first
    Timeline,
}

#[derive(Debug, Args, Serialize)]
pub struct Settings {
    /// Previews and the browser need sealed, which confines them, or full. A change ends them
    #[arg(long, value_parser = ["safe", "sealed", "full"])]
    access: Option<String>,
    /// Whether the document and history tools are offered
    #[arg(long, value_parser = ["on", "off"])]
    folder: Option<String>,
    /// Whether a running server's preview opens on the desk without being offered first
    #[arg(long, value_parser = ["on", "off"])]
    auto_preview: Option<String>,
    /// The tokens of documents and history that an agent gets in one turn
    #[arg(long, value_name = "N|none")]
    budget: Option<String>,
    /// Hide what a .gitignore pattern matches
    #[arg(long, value_name = "GLOB")]
    deny: Vec<String>,
    /// Take back a --deny
    #[arg(long, value_name = "GLOB")]
    undeny: Vec<String>,
    /// What a room that is not safe may start. See also `arc room allow`
    #[arg(long, value_parser = ["any", "none"])]
    commands: Option<String>,
    /// The language of stems and stop words, such as english or german
    #[arg(long)]
    language: Option<String>,
    /// Let a sealed room reach a loopback port outside it, such as a database's
    #[arg(long, value_name = "PORT")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    reach: Vec<String>,
    /// Take back a --reach
    #[arg(long, value_name = "PORT")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unreach: Vec<String>,
    /// Let a sealed room's targets read a file or folder, such as an SDK or .env.local
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    share: Vec<String>,
    /// Take back a --share
    #[arg(long, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    unshare: Vec<String>,
}

impl Settings {
    /// The daemon has neither this shell's folder nor its variables.
    fn operation(mut self, globals: &Globals) -> Result<Value> {
        let folder = globals.folder()?;
        for path in self.share.iter_mut().chain(&mut self.unshare) {
            let at_home = path.strip_prefix("~/").and_then(|rest| Some(std::env::home_dir()?.join(rest)));
            *path = at_home.unwrap_or_else(|| folder.join(&path)).to_string_lossy().into_owned();
        }
        let mut operation = json!(self);
        operation["op"] = "room.set".into();
        if self.access.as_deref() == Some("sealed") {
            let found = arc_core::seal::toolchains(std::env::vars_os());
            operation["toolchains"] = found.iter().filter_map(|path| path.to_str()).collect();
        }
        Ok(operation)
    }
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Session {
    /// List the room's sessions
    List,
    /// Close an agent's session
    Close {
        /// The agent [default: that of --as]
        agent: Option<String>,
    },
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Buffer {
    /// Set a document's text from stdin
    Open {
        /// The document, which need not exist on disk
        path: String,
    },
    /// Go back to the text on disk
    Close {
        /// The document
        path: String,
    },
}

impl Command {
    pub fn plan(self, globals: &Globals) -> Result<Plan> {
        Ok(Plan::Operate(match self {
            Self::Context { question, open } => {
                let agent = Some(globals.agent()).filter(|agent| *agent != SHELL);
                json!({ "op": "context", "question": question.join(" "), "open_document": open, "agent": agent })
            }
            Self::Calls => json!({ "op": "calls" }),
            Self::Room(Room::Set(settings)) => settings.operation(globals)?,
            Self::Room(Room::Allow { cwd, argv }) => {
                json!({ "op": "room.allow", "cwd": globals.resolve(cwd)?, "argv": argv })
            }
            Self::Room(Room::Show) => json!({ "op": "room.show" }),
            Self::Room(Room::List) => return Ok(Plan::OperateOnHost(json!({ "op": "room.list" }))),
            Self::Room(Room::Remove { id: None }) => json!({ "op": "room.remove" }),
            Self::Room(Room::Remove { id }) => {
                return Ok(Plan::OperateOnHost(json!({ "op": "room.remove", "room_id": id })));
            }
            Self::Room(Room::NewTurn) => json!({ "op": "room.new-turn", "agent": globals.acting_as }),
            Self::Room(Room::Post { text }) => json!({ "op": "room.post", "text": text.join(" ") }),
            Self::Room(Room::Timeline) => json!({ "op": "room.timeline" }),
            Self::Session(Session::List) => json!({ "op": "session.list" }),
            Self::Session(Session::Close { agent }) => {
                json!({ "op": "session.close", "agent": agent.as_deref().unwrap_or(globals.agent()) })
            }
            Self::Buffer(Buffer::Open { path }) => {
                json!({ "op": "buffer.open", "path": path, "text": input::stdin_text()? })
            }
            Self::Buffer(Buffer::Close { path }) => json!({ "op": "buffer.close", "path": path }),
        }))
    }
}
