//! What a flow is.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use crate::error::{Error, Result};
use crate::text;

pub(crate) const MAX_FLOW_BYTES: usize = 1 << 20;
pub(crate) const MAX_STEPS: usize = 1000;
const MAX_NAME_CHARS: usize = 64;

/// A name, the servers that it needs, and steps that hold no refs.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Flow {
    /// Names it, and its runs, in a room.
    pub name: String,
    /// What a run starts, in this order, unless it is running.
    #[serde(default)]
    pub targets: Vec<FlowTarget>,
    /// Each is a JSON object: a step of `arc_browser_steps`.
    pub steps: Vec<Value>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(super) source: Option<Source>,
}

/// A server that a flow needs, with the arguments of [`RegisterTarget`](crate::tools::RegisterTarget).
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct FlowTarget {
    /// Its name in the room.
    pub name: String,
    /// Its folder, from the work folder.
    #[serde(default = "work_folder")]
    pub cwd: String,
    /// The program and its arguments.
    pub argv: Vec<String>,
    /// The port that it listens on.
    pub port: u16,
    /// The path that is probed, unless that is `/`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub health_path: Option<String>,
    /// The status of a healthy answer, unless that is 200.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub health_status: Option<u16>,
    /// How long it may take to start, unless that is 120 s.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<f64>,
    /// Each is `KEY=value`, or `KEY` alone for a variable whose value comes from whoever runs the flow.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub env: Vec<String>,
}

fn work_folder() -> String {
    ".".into()
}

/// Where a flow was read, so that a mistake that is found later can be placed.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct Source {
    /// The file's absolute path.
    pub file: Option<String>,
    pub targets: Vec<Lines>,
    pub steps: Vec<Lines>,
}

/// The line of a table, and that of each of its keys.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Lines(pub usize, pub BTreeMap<String, usize>);

/// A target or a step, by its index.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Part {
    Target(usize),
    Step(usize),
}

impl Flow {
    pub(crate) fn new(name: String, targets: Vec<FlowTarget>, steps: Vec<Value>) -> Self {
        Self { name, targets, steps, source: None }
    }

    /// The file that it was read from.
    pub(crate) fn file(&self) -> Option<&str> {
        self.source.as_ref()?.file.as_deref()
    }

    /// Is the same for two flows that do the same, however their files are laid out.
    pub(crate) fn digest(&self) -> String {
        let mut content = json!([self.name, self.targets, self.steps]);
        content.sort_all_objects();
        text::hex(&Sha256::digest(content.to_string()))
    }

    /// An error about one part, with that part's number and, if the flow has them, its file and line.
    pub(crate) fn mistake(&self, part: Part, error: Error) -> Error {
        let source = self.source.as_ref();
        let (lines, what) = match part {
            Part::Target(index) => {
                (source.and_then(|s| s.targets.get(index)), format!("target {}", index + 1))
            }
            Part::Step(index) => (source.and_then(|s| s.steps.get(index)), format!("step {}", index + 1)),
        };
        // A message about an argument starts with its name.
        let key = error.message().strip_prefix('`').and_then(|rest| rest.split(['`', '[', '.']).next());
        let line = lines.map(|Lines(first, keys)| *key.and_then(|key| keys.get(key)).unwrap_or(first));
        let message = format!("{}{what}: {}", place(self.file(), line), error.message());
        match part {
            Part::Target(_) => error.with_message(message),
            Part::Step(index) => error.with_message(message).with_step(index + 1),
        }
    }
}

/// Leaves out the steps, whose text may be a password.
impl fmt::Debug for Flow {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Flow").field("name", &self.name).finish_non_exhaustive()
    }
}

/// What a message about a file starts with, such as `/srv/app/add.toml, line 7: `.
pub(super) fn place(file: Option<&str>, line: Option<usize>) -> String {
    match (file.map(|file| text::inline(file, 300)), line) {
        (Some(file), Some(line)) => format!("{file}, line {line}: "),
        (Some(file), None) => format!("{file}: "),
        (None, Some(line)) => format!("line {line}: "),
        (None, None) => String::new(),
    }
}

/// A name is one line, which a command line can tell from a file's name and from a flag.
pub(crate) fn check_name(name: &str) -> Result<()> {
    let problem = if name.is_empty() || text::inline(name, MAX_NAME_CHARS) != name {
        format!("must be one line of 1 to {MAX_NAME_CHARS} characters")
    } else if name.contains('/') || name.to_lowercase().ends_with(".toml") {
        "cannot have a slash or end in .toml".into()
    } else if name.starts_with(['-', '.']) || name.trim() != name {
        "cannot start with a hyphen, a dot or a space, or end with a space".into()
    } else {
        return Ok(());
    };
    Err(Error::argument("name", format!("{problem}: \"{}\"", text::inline(name, 80)))
        .with_hint("such as add-note"))
}
