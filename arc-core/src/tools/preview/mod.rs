//! `arc_preview_target`: one tool for a model, and a typed request for each of its actions.

mod logs;
mod register;
mod status;
mod stop;

use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub use logs::{LogLines, ReadTargetLogs};
pub use register::RegisterTarget;
pub use status::{ListTargets, TargetList};
pub use stop::{StopTarget, StoppedTarget};

use super::registry::Entry;
use super::{Call, Effect, Needs, Reply, Spec, Tool};
use crate::error::{Error, Result};
pub use crate::preview::{Target, TargetState};

pub(super) const ENTRIES: &[Entry] = &[Entry::of::<PreviewTarget>()];

const SPEC: Spec = Spec::new(
    "arc_preview_target",
    "Run a local dev server. register (name, cwd, argv, port) starts it, returns its url once \
                  healthy, and restarts it after a crash. status lists targets. logs and stop take a name.",
)
.needs(Needs::FullAccess)
.effect(Effect::Unbounded);

#[derive(Serialize, Deserialize, JsonSchema)]
struct PreviewTarget {
    action: Action,
    /// Lowercase letters, digits, hyphens.
    name: Option<String>,
    /// Absolute folder.
    cwd: Option<String>,
    /// Foreground command, no shell: ["npm","run","dev"].
    argv: Option<Vec<String>>,
    /// Where it will listen; also set as PORT.
    #[schemars(range(min = 1024, max = 65535))]
    port: Option<u16>,
    /// Must answer 200. Default /.
    health_path: Option<String>,
    /// Default 30.
    timeout_seconds: Option<f64>,
    /// ["KEY=value"].
    env: Option<Vec<String>>,
    /// Log lines, default 100.
    tail: Option<usize>,
}

#[derive(Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Register,
    Status,
    Logs,
    Stop,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Outcome {
    Registered(Target),
    Status(TargetList),
    Logs(LogLines),
    Stopped(StoppedTarget),
}

impl Tool for PreviewTarget {
    type Output = Outcome;

    const SPEC: Spec = SPEC;

    fn deadline(&self) -> Duration {
        register::deadline(self.timeout_seconds)
    }

    async fn run(self, call: Call) -> Result<Reply<Outcome>> {
        let Self { action, name, cwd, argv, port, health_path, timeout_seconds, env, tail } = self;
        Ok(match action {
            Action::Register => {
                let request = RegisterTarget {
                    name: action.needs("name", name)?,
                    cwd: action.needs("cwd", cwd)?.into(),
                    argv: action.needs("argv", argv)?,
                    port: action.needs("port", port)?,
                    health_path,
                    timeout_seconds,
                    env: env.unwrap_or_default(),
                };
                request.run(call).await?.map(Outcome::Registered)
            }
            Action::Status => ListTargets { name }.run(call).await?.map(Outcome::Status),
            Action::Logs => {
                ReadTargetLogs { name: action.needs("name", name)?, tail }.run(call).await?.map(Outcome::Logs)
            }
            Action::Stop => {
                StopTarget::new(action.needs("name", name)?).run(call).await?.map(Outcome::Stopped)
            }
        })
    }
}

impl Action {
    fn needs<T>(self, argument: &str, value: Option<T>) -> Result<T> {
        let hint = match self {
            Self::Register => "register needs name, cwd, argv and port",
            _ => r#"action "status" lists the targets"#,
        };
        value.ok_or_else(|| Error::argument(argument, "is required").with_hint(hint))
    }
}
