use std::path::PathBuf;

use arc_core::Result;
use clap::Subcommand;
use serde_json::json;

use super::{Globals, Plan};

pub const EXAMPLES: &str = "\
Examples:
  arc preview start docs --port 8765 -- python3 -m http.server 8765
  arc preview start app --port 5173 --cwd web -- npm run dev
  arc preview logs app -f
  arc preview stop app";

#[derive(Debug, Subcommand)]
pub enum Command {
    /// Start a server, and wait until it is healthy
    #[command(after_help = EXAMPLES)]
    Start {
        /// Lowercase letters, digits and hyphens
        name: String,
        /// The port that it will listen on. It also gets this as PORT
        #[arg(short, long)]
        port: u64,
        /// The folder to run it in [default: the current one]
        #[arg(long, value_name = "DIR")]
        cwd: Option<PathBuf>,
        /// The path that answers 200 when it is healthy [default: /]
        #[arg(long, value_name = "PATH")]
        health_path: Option<String>,
        /// How long it may take to become healthy [default: 30]
        #[arg(long, value_name = "SECONDS")]
        timeout: Option<u64>,
        /// Add a variable to this shell's environment
        #[arg(short, long, value_name = "KEY=VALUE")]
        env: Vec<String>,
        /// The program and its arguments. No shell reads them
        #[arg(last = true, required = true)]
        argv: Vec<String>,
    },
    /// Show the state of one server or of all
    #[command(visible_alias = "list")]
    Status {
        /// The server's name
        name: Option<String>,
    },
    /// Print a server's newest output
    Logs {
        /// The server's name
        name: String,
        /// How many lines
        #[arg(short = 'n', long, value_name = "N", default_value_t = 100)]
        tail: usize,
        /// Go on printing lines as they come
        #[arg(short, long)]
        follow: bool,
    },
    /// Stop a server and everything that it started
    Stop {
        /// The server's name
        name: String,
    },
}

impl Command {
    pub fn plan(self, globals: &Globals) -> Result<Plan> {
        let arguments = match self {
            Self::Start { name, port, cwd, health_path, timeout, env, argv } => json!({
                "action": "register",
                "name": name,
                "cwd": globals.resolve(cwd)?,
                "argv": argv,
                "port": port,
                "health_path": health_path,
                "timeout_seconds": timeout,
                "env": Some(env).filter(|env| !env.is_empty()),
            }),
            Self::Status { name } => json!({ "action": "status", "name": name }),
            Self::Logs { name, tail, follow: true } => return Ok(Plan::FollowLogs { name, tail }),
            Self::Logs { name, tail, follow: false } => {
                json!({ "action": "logs", "name": name, "tail": tail })
            }
            Self::Stop { name } => json!({ "action": "stop", "name": name }),
        };
        Ok(Plan::call("arc_preview_target", arguments))
    }
}
