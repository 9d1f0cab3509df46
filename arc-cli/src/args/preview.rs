use std::path::PathBuf;

use arc_core::Result;
use clap::{Args, Subcommand};
use serde_json::json;

use super::{Globals, Plan};

pub const EXAMPLES: &str = "\
Examples:
  arc preview start docs --port 8765 -- python3 -m http.server 8765
  arc preview start app --port 5173 --cwd web -- npm run dev
  arc preview logs app -f
  arc preview logs app --find error
  arc preview restart app
  arc preview stop app";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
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
        /// The path that is probed [default: /]
        #[arg(long, value_name = "PATH")]
        health_path: Option<String>,
        /// The status with which it answers when it is healthy [default: 200]
        #[arg(long, value_name = "STATUS")]
        health_status: Option<u64>,
        /// How long it may take to become healthy [default: 30, or 600 with --wait]
        #[arg(long = "timeout", visible_alias = "timeout-seconds", value_name = "SECONDS")]
        timeout_seconds: Option<u64>,
        #[command(flatten)]
        wait: Wait,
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
        #[command(flatten)]
        wait: Wait,
    },
    /// Print a server's newest output
    Logs {
        /// The server's name
        name: String,
        /// How many lines
        #[arg(short = 'n', long, value_name = "N", default_value_t = 100)]
        tail: usize,
        /// Only the lines that hold this text, in any letter case
        #[arg(long, value_name = "TEXT", conflicts_with = "follow")]
        find: Option<String>,
        /// Go on printing lines as they come
        #[arg(short, long)]
        follow: bool,
    },
    /// End a server's processes, and start it as before
    Restart {
        /// The server's name
        name: String,
        #[command(flatten)]
        wait: Wait,
    },
    /// Stop a server and everything that it started
    Stop {
        /// The server's name
        name: String,
    },
}

#[derive(Debug, Args)]
pub struct Wait {
    /// Wait at most this long for the start, which then goes on
    #[arg(long = "wait", visible_alias = "wait-seconds", value_name = "SECONDS")]
    wait_seconds: Option<f64>,
}

impl Command {
    pub fn plan(self, globals: &Globals) -> Result<Plan> {
        let arguments = match self {
            Self::Start { name, port, cwd, health_path, health_status, timeout_seconds, wait, env, argv } => {
                json!({
                    "action": "register",
                    "name": name,
                    "cwd": globals.resolve(cwd)?,
                    "argv": argv,
                    "port": port,
                    "health_path": health_path,
                    "health_status": health_status,
                    "timeout_seconds": timeout_seconds,
                    "wait_seconds": wait.wait_seconds,
                    "env": Some(env).filter(|env| !env.is_empty()),
                })
            }
            Self::Status { name, wait } => {
                json!({ "action": "status", "name": name, "wait_seconds": wait.wait_seconds })
            }
            Self::Restart { name, wait } => {
                json!({ "action": "restart", "name": name, "wait_seconds": wait.wait_seconds })
            }
            Self::Logs { name, tail, follow: true, .. } => return Ok(Plan::FollowLogs { name, tail }),
            Self::Logs { name, tail, find, follow: false } => {
                json!({ "action": "logs", "name": name, "tail": tail, "find": find })
            }
            Self::Stop { name } => json!({ "action": "stop", "name": name }),
        };
        Ok(Plan::call("arc_preview_target", arguments))
    }
}
