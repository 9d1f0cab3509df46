use std::collections::BTreeMap;
use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{Target, logs, status};
use crate::budget::Counter;
use crate::error::{Code, Error, Result};
use crate::preview::{HealthPath, Plan, Refusal, Warrant};
use crate::room::Commands;
use crate::text;
use crate::tools::arguments::within;
use crate::tools::{Call, Reply, Spec, Tool, setters};

const MAX_NAME_CHARS: usize = 32;
/// Of `argv`, and of `env`.
const MAX_LIST_BYTES: usize = 256 << 10;
const DEFAULT_TIMEOUT_SECONDS: f64 = 30.0;
const MAX_TIMEOUT_SECONDS: f64 = 3600.0;
/// Time for a predecessor to go, and for a start that failed to be cleared away.
const CLEANING_UP: Duration = Duration::from_secs(45);
/// Leaves the cause room within what the door allows an error's message.
const LOG_TOKENS: usize = 3000;

/// `arc_preview_target`, `register`: starts a server and returns once its health path answers 200.
///
/// From then on the server is probed, restarted if it crashes, and ended with its room or host.
/// Registering the same target again returns it, or starts it afresh if it has failed.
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
#[derive(Clone, serde::Serialize)]
pub struct RegisterTarget {
    pub(super) name: String,
    pub(super) cwd: PathBuf,
    pub(super) argv: Vec<String>,
    pub(super) port: u16,
    pub(super) health_path: Option<String>,
    pub(super) timeout_seconds: Option<f64>,
    pub(super) env: Vec<String>,
}

impl RegisterTarget {
    /// Runs `argv`, with no shell, in the absolute folder `cwd`, and expects it to listen on `port`.
    pub fn new(
        name: impl Into<String>,
        cwd: impl Into<PathBuf>,
        argv: impl IntoIterator<Item = impl Into<String>>,
        port: u16,
    ) -> Self {
        let (name, cwd, argv) = (name.into(), cwd.into(), argv.into_iter().map(Into::into).collect());
        Self { name, cwd, argv, port, health_path: None, timeout_seconds: None, env: Vec::new() }
    }

    setters! {
        /// The path that must answer 200. The default is `/`.
        health_path: impl Into<String>,
    }

    /// How long each start may take to become healthy. The default is 30 s.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout_seconds = Some(timeout.as_secs_f64());
        self
    }

    /// Sets a variable on top of the caller's environment. Arc never shows its value.
    #[must_use]
    pub fn env(mut self, name: &str, value: &str) -> Self {
        self.env.push(format!("{name}={value}"));
        self
    }

    fn plan(self, call: &Call) -> Result<Plan> {
        check_name(&self.name)?;
        check_argv(&self.argv)?;
        let port = within("port", self.port, 1024..=u16::MAX)?;
        let health_path = HealthPath::parse(self.health_path.as_deref().unwrap_or("/"))?;
        let seconds = self.timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS);
        let timeout = Duration::from_secs_f64(within("timeout_seconds", seconds, 0.1..=MAX_TIMEOUT_SECONDS)?);
        let env = variables(&self.env)?;
        if !self.cwd.is_absolute() {
            let hint = format!("the work folder is {}", call.room.folder.display());
            return Err(Error::argument("cwd", "must be an absolute path").with_hint(hint));
        }
        // Before `cwd` is looked at, so that a room with no shell cannot ask which folders exist.
        if !call.settings.commands.permits(&self.cwd, &self.argv, !env.is_empty()) {
            return Err(refusal(&call.settings.commands, !env.is_empty()));
        }
        let (cwd, inherited) = (folder(&self.cwd)?, call.caller.environment.variables());
        Ok(Plan { name: self.name, cwd, argv: self.argv, port, health_path, timeout, env, inherited })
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

    const SPEC: Spec = super::SPEC;

    fn deadline(&self) -> Duration {
        deadline(self.timeout_seconds)
    }

    async fn run(self, call: Call) -> Result<Reply<Target>> {
        let plan = call.clone().blocking(|call| self.plan(call)).await?;
        let settings = call.room.watch_settings();
        let warrant = Warrant {
            access: call.room.full_access()?,
            ports: call.room.services.preview_ports.clone(),
            permits: Arc::new(move |plan| {
                let settings = Arc::clone(&settings.borrow());
                settings.commands.permits(&plan.cwd, &plan.argv, !plan.env.is_empty())
            }),
        };
        call.progress(&format!("waiting for {} to answer on port {}", plan.name, plan.port));
        match call.room.previews.register(plan, warrant).await {
            Ok(target) => Ok(Reply::new(status::describe(&target), target)),
            Err(refusal) => Err(with_logs(refusal, &call.room.services.counter)),
        }
    }
}

pub(super) fn deadline(timeout_seconds: Option<f64>) -> Duration {
    let seconds = timeout_seconds.unwrap_or(DEFAULT_TIMEOUT_SECONDS).min(MAX_TIMEOUT_SECONDS);
    Duration::try_from_secs_f64(seconds).unwrap_or_default() + CLEANING_UP
}

fn with_logs(Refusal { error, logs }: Refusal, counter: &Counter) -> Error {
    let message = match logs.map(|lines| logs::newest_that_fit(lines, counter, LOG_TOKENS)) {
        None => return error,
        Some(lines) if lines.is_empty() => format!("{}. It printed nothing", error.message()),
        Some(lines) => format!("{}. Its last output:{}", error.message(), logs::quoted(&lines)),
    };
    Error::new(error.code(), message).with_hint(error.hint().unwrap_or_default())
}

fn check_name(name: &str) -> Result<()> {
    let allowed = |c: char| c.is_ascii_lowercase() || c.is_ascii_digit() || c == '-';
    if (1..=MAX_NAME_CHARS).contains(&name.len()) && name.chars().all(allowed) {
        return Ok(());
    }
    let found = text::inline(name, 60);
    let problem =
        format!("must be 1 to {MAX_NAME_CHARS} lowercase letters, digits and hyphens, not \"{found}\"");
    Err(Error::argument("name", problem).with_hint("such as web or api-2"))
}

fn check_argv(argv: &[String]) -> Result<()> {
    if argv.first().is_none_or(|program| program.trim().is_empty()) {
        let hint = r#"such as ["npm", "run", "dev"]"#;
        return Err(Error::argument("argv", "must begin with a program").with_hint(hint));
    }
    check_list("argv", argv)
}

fn check_list(name: &str, items: &[String]) -> Result<()> {
    if items.iter().map(|item| item.len() + 1).sum::<usize>() > MAX_LIST_BYTES {
        return Err(Error::argument(name, format!("is longer than {MAX_LIST_BYTES} bytes"))
            .with_hint("pass large values in a file"));
    }
    match items.iter().position(|item| item.contains('\0')) {
        Some(index) => {
            Err(Error::argument(&format!("{name}[{index}]"), "holds a NUL, which no program can be given"))
        }
        None => Ok(()),
    }
}

/// A wrong entry is named by its index, since it may be a secret with no name before it.
fn variables(env: &[String]) -> Result<Vec<(String, String)>> {
    check_list("env", env)?;
    let split = |(index, entry): (usize, &String)| match entry.split_once('=') {
        Some((name, value)) if !name.is_empty() && !name.contains(char::is_whitespace) => {
            Ok((name.to_owned(), value.to_owned()))
        }
        _ => Err(Error::argument(&format!("env[{index}]"), "must have the form KEY=value")),
    };
    Ok(env.iter().enumerate().map(split).collect::<Result<BTreeMap<_, _>>>()?.into_iter().collect())
}

fn folder(cwd: &Path) -> Result<PathBuf> {
    let shown = text::inline(&cwd.to_string_lossy(), 200);
    match cwd.canonicalize() {
        Ok(folder) if folder.is_dir() => Ok(folder),
        Ok(_) => Err(Error::argument("cwd", format!("must be a folder, and {shown} is a file"))),
        Err(error) => {
            Err(Error::argument("cwd", format!("must be an existing folder: {shown}: {}", error.kind())))
        }
    }
}

/// Tells the agent what it may run, since it has no other way to find out.
fn refusal(commands: &Commands, sets_env: bool) -> Error {
    const ASK: &str = "ask the operator to allow it (arc room allow --cwd DIR -- ARGV)";
    let allowed = match commands {
        Commands::Only(allowed) if !allowed.is_empty() => allowed,
        _ => return Error::new(Code::CommandRefused, "this room may start no command").with_hint(ASK),
    };
    let mut message =
        format!("this room may start only these commands{}:", if sets_env { ", with no `env`" } else { "" });
    for command in allowed {
        let entry = serde_json::to_string(command).unwrap_or_default();
        message.extend(["\n  ", &text::inline(&entry, 1000)]);
    }
    Error::new(Code::CommandRefused, message).with_hint(format!("register one of them exactly, or {ASK}"))
}
