use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{checks, errors, spec, wording};
use crate::error::{Error, Result};
use crate::preview::{Command, Supervisor};
use crate::room::Access;
use crate::room::previews::{Identity, Target, TargetError, Wait};
use crate::room::sealing::Grant;
use crate::tools::arguments::within;
use crate::tools::{Call, Reply, Spec, Tool, setters};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// For a start that goes on without its caller, who expects it to be slow.
const DEFAULT_DETACHED_TIMEOUT: Duration = Duration::from_secs(600);

/// `arc_preview_target`, `register`: starts a server and returns once it is healthy.
///
/// From then on the server is probed, restarted if it crashes, and ended with its room or host.
/// Registering the same target again returns it, or starts it afresh if it has failed. Dropping the
/// call stops a server that is still starting, unless it has a [`wait`](Self::wait).
///
/// ```no_run
/// # async fn example(agent: arc_core::Agent) -> arc_core::Result<()> {
/// use arc_core::tools::RegisterTarget;
///
/// let request = RegisterTarget::new("web", "/srv/app", ["npm", "run", "dev"], 5173);
/// let target = agent.call(request.env("NODE_ENV", "development")).await?;
/// println!("{}", target.url);
/// # Ok(()) }
/// ```
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
pub struct RegisterTarget {
    /// Lowercase letters, digits, hyphens.
    name: String,
    /// Absolute folder.
    cwd: PathBuf,
    /// Foreground command, no shell: ["npm","run","dev"].
    argv: Vec<String>,
    /// Also set as PORT.
    #[schemars(range(min = 1024, max = 65535))]
    port: u16,
    /// Default /.
    #[serde(skip_serializing_if = "Option::is_none")]
    health_path: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 200, max = 599))]
    health_status: Option<u16>,
    /// Default 30.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.1))]
    timeout_seconds: Option<f64>,
    /// Reply by then; the start goes on.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(range(min = 0.1))]
    wait_seconds: Option<f64>,
    /// ["KEY=value"].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    env: Vec<String>,
}

impl RegisterTarget {
    /// Runs `argv`, with no shell, in the absolute folder `cwd`, and expects it to listen on `port`.
    pub fn new(
        name: impl Into<String>,
        cwd: impl Into<PathBuf>,
        argv: impl IntoIterator<Item = impl Into<String>>,
        port: u16,
    ) -> Self {
        Self {
            name: name.into(),
            cwd: cwd.into(),
            argv: argv.into_iter().map(Into::into).collect(),
            port,
            health_path: None,
            health_status: None,
            timeout_seconds: None,
            wait_seconds: None,
            env: Vec::new(),
        }
    }

    setters! {
        /// The path that is probed. The default is `/`.
        health_path: impl Into<String>,
        /// The status with which a healthy server answers. The default is 200.
        health_status: u16,
    }

    /// How long each start may take to become healthy. The default is 30 s, or 600 s with a [`wait`](Self::wait).
    #[must_use]
    pub fn timeout(self, timeout: Duration) -> Self {
        Self { timeout_seconds: Some(timeout.as_secs_f64()), ..self }
    }

    /// Returns after this long even if the target is still starting. The start then goes on, as it does
    /// if the call is dropped.
    #[must_use]
    pub fn wait(self, wait: Duration) -> Self {
        Self { wait_seconds: Some(wait.as_secs_f64()), ..self }
    }

    /// Sets a variable on top of the caller's environment. A value that looks secret is masked in replies.
    #[must_use]
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push(format!("{name}={value}"));
        self
    }

    /// Checks the arguments that are wrong in any room and on any disk.
    pub(in crate::tools) fn check(&self) -> Result<()> {
        checks::name(&self.name)?;
        checks::argv(&self.argv)?;
        within("port", self.port, 1024..=u16::MAX)?;
        spec::seconds("timeout_seconds", self.timeout_seconds)?;
        checks::variables(&self.env).map(drop)
    }

    fn identity(self, call: &Call) -> Result<Identity> {
        self.check()?;
        let (port, env) = (self.port, checks::variables(&self.env)?);
        if !self.cwd.is_absolute() {
            let hint = format!("the work folder is {}", call.room.folder().display());
            return Err(Error::argument("cwd", "must be an absolute path").with_hint(hint));
        }
        // On the disk, `x/..` would tell a sealed room whether `x` exists.
        let is_sealed = call.settings.access != Access::Full;
        let cwd = if is_sealed { crate::seal::tidy(&self.cwd) } else { self.cwd };
        // Before `cwd` is looked at, so that a room with no shell cannot ask which folders exist.
        if !call.settings.commands.permits(&cwd, &self.argv, !env.is_empty()) {
            return Err(checks::refusal(&call.settings.commands, !env.is_empty()));
        }
        Ok(Identity {
            name: self.name,
            cwd: if is_sealed {
                checks::sealed_folder(&cwd, &*call.room.scope()?)?
            } else {
                checks::folder(&cwd)?
            },
            argv: self.argv,
            port,
            health_path: self.health_path.unwrap_or_else(|| "/".into()),
            health_status: self.health_status.unwrap_or(200),
            env,
        })
    }
}

/// Leaves out `env`, whose values are often secrets.
impl fmt::Debug for RegisterTarget {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut shown = f.debug_struct("RegisterTarget");
        shown.field("name", &self.name).field("cwd", &self.cwd).field("argv", &self.argv);
        shown.field("port", &self.port).finish_non_exhaustive()
    }
}

impl Tool for RegisterTarget {
    type Output = Target;

    const SPEC: Spec = spec::SPEC.action("register").private(&["env"]);

    fn deadline(&self) -> Duration {
        spec::deadline(self.wait_seconds.or(self.timeout_seconds).unwrap_or(DEFAULT_TIMEOUT.as_secs_f64()))
    }

    async fn run(self, call: Call) -> Result<Reply<Target>> {
        let wait = spec::seconds("wait_seconds", self.wait_seconds)?;
        let timeout = spec::seconds("timeout_seconds", self.timeout_seconds)?.unwrap_or(if wait.is_some() {
            DEFAULT_DETACHED_TIMEOUT
        } else {
            DEFAULT_TIMEOUT
        });
        let identity = Arc::new(call.clone().blocking(|call| self.identity(call)).await?);
        let command = command(&call, &identity).timeout(timeout);
        command.validate()?;
        let (Grant { permit, seal }, services) = (call.room.grant()?, &call.room.services);
        checks::not_in_reach(&call, identity.port)?;
        let supervisor =
            seal.iter().fold(Supervisor::new(&permit), Supervisor::seal).port_claims(&services.preview_ports);

        call.progress(&format!("waiting for {} to answer on port {}", identity.name, identity.port));
        let wait = wait.map_or(Wait::Attached(timeout), Wait::Detached);
        call.room.previews.register(supervisor, identity, command, wait).await.map(wording::started).map_err(
            |error| {
                let remedies = match &error {
                    TargetError::Server(error) => errors::other_arguments(error),
                    _ => Vec::new(),
                };
                remedies.into_iter().fold(errors::of_start(&call, error), Error::with_remedy)
            },
        )
    }
}

/// Runs as its caller would have run it, for as long as the room's settings allow it.
fn command(call: &Call, identity: &Arc<Identity>) -> Command {
    let (settings, guarded) = (call.room.watch_settings(), Arc::clone(identity));
    let command = Command::new(&identity.argv[0])
        .args(&identity.argv[1..])
        .current_dir(&identity.cwd)
        .port(identity.port)
        .health_path(&identity.health_path)
        .health_status(identity.health_status)
        .inherit(call.caller.environment.variables())
        .guard(move || {
            let settings = Arc::clone(&settings.borrow());
            settings.commands.permits(&guarded.cwd, &guarded.argv, !guarded.env.is_empty())
        });
    let command = call.caller.umask.into_iter().fold(command, Command::umask);
    let command = call.caller.nice.into_iter().fold(command, Command::nice);
    identity.env.iter().fold(command, |command, (name, value)| command.env(name, value))
}
