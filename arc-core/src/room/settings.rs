//! What the operator decides about a room. This is also the form in which it is saved.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use crate::error::{Error, Result};
use crate::policy::{Deny, DenyRule, Language};

const MAX_GLOBS: usize = 1000;
const MAX_GLOB_BYTES: usize = 1024;
const MAX_COMMANDS: usize = 100;

/// A room's settings. Change them with [`Room::update`](crate::Room::update).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Settings {
    /// Whether previews and the browser are allowed.
    pub access: Access,
    /// Whether the document and history tools are offered. On by default.
    #[serde(with = "switch")]
    pub folder: bool,
    /// Whether artifacts, files and running targets' pages open on the desk without being offered first.
    #[serde(with = "switch")]
    pub auto_preview: bool,
    /// A cap, for each agent and turn, on the tokens of documents, history and starting context.
    pub budget: Option<usize>,
    /// Globs, as in `.gitignore`, that are hidden from the document and history tools.
    pub deny: Vec<String>,
    /// What the room may start when its access is full.
    pub commands: Commands,
    /// The stems and stop words of the room's search.
    pub language: Language,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            access: Access::Safe,
            folder: true,
            auto_preview: false,
            budget: None,
            deny: Vec::new(),
            commands: Commands::Any,
            language: Language::English,
        }
    }
}

impl Settings {
    pub(crate) fn validate(&self, folder: &Path) -> Result<()> {
        // In a glob a leading slash is the work folder, so an absolute path would silently match nothing.
        let inside = self.deny.iter().find_map(|glob| Path::new(glob).strip_prefix(folder).ok());
        if let Some(inside) = inside.filter(|_| folder.parent().is_some()) {
            let hint = format!("write it from the work folder: /{}", inside.display());
            return Err(Error::argument("deny", "has an absolute path").with_hint(hint));
        }
        if self.deny.len() > MAX_GLOBS || self.deny.iter().any(|glob| glob.len() > MAX_GLOB_BYTES) {
            let problem = format!("may have at most {MAX_GLOBS} globs of {MAX_GLOB_BYTES} bytes each");
            return Err(Error::argument("deny", problem));
        }
        Deny::new(&[DenyRule { way_down: String::new(), globs: self.deny.clone() }])?;
        let Commands::Only(commands) = &self.commands else { return Ok(()) };
        if commands.len() > MAX_COMMANDS {
            return Err(Error::argument("commands", format!("may list at most {MAX_COMMANDS} commands")));
        }
        if commands.iter().any(|c| c.argv.is_empty() || !c.cwd.is_absolute() || c.cwd.to_str().is_none()) {
            return Err(Error::argument(
                "commands",
                "needs an absolute UTF-8 `cwd` and an `argv` in each entry",
            ));
        }
        Ok(())
    }
}

/// How much a room's agents may do.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Access {
    /// Read documents and history, and show things to the operator.
    #[default]
    Safe,
    /// Also start previews and use the browser. With [`Commands::Any`] this is as strong as a shell.
    Full,
}

/// What a room with [`Access::Full`] may start.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase", expecting = r#""any", "none" or a list of {cwd, argv}"#)]
#[non_exhaustive]
pub enum Commands {
    /// Any program.
    #[default]
    Any,
    /// Nothing but the browser.
    None,
    /// Exactly these commands, with no added environment variables.
    #[serde(untagged)]
    Only(Vec<AllowedCommand>),
}

impl Commands {
    /// Adds a command to the list. If any command was allowed, only this one now is.
    pub fn allow(&mut self, command: AllowedCommand) {
        match self {
            Self::Only(commands) if commands.contains(&command) => {}
            Self::Only(commands) => commands.push(command),
            Self::Any | Self::None => *self = Self::Only(vec![command]),
        }
    }

    /// Whether a target may be started so. Two spellings of one folder are the same folder.
    pub(crate) fn permits(&self, cwd: &Path, argv: &[String], sets_env: bool) -> bool {
        let same =
            |a: &Path| a == cwd || a.canonicalize().is_ok_and(|a| cwd.canonicalize().is_ok_and(|b| a == b));
        match self {
            Self::Any => true,
            Self::None => false,
            Self::Only(commands) => !sets_env && commands.iter().any(|c| c.argv == argv && same(&c.cwd)),
        }
    }
}

/// One entry of [`Commands::Only`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct AllowedCommand {
    /// The absolute folder that it runs in.
    pub cwd: PathBuf,
    /// The program and its arguments.
    pub argv: Vec<String>,
}

impl AllowedCommand {
    /// `argv`, run in the absolute folder `cwd`.
    pub fn new(cwd: impl Into<PathBuf>, argv: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { cwd: cwd.into(), argv: argv.into_iter().map(Into::into).collect() }
    }
}

/// A `bool` that is spelled `"on"` or `"off"`.
pub(crate) mod switch {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(on: &bool, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(if *on { "on" } else { "off" })
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
        match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::Bool(on) => Ok(on),
            word if word == "on" || word == "off" => Ok(word == "on"),
            _ => Err(de::Error::custom(r#"expected "on" or "off""#)),
        }
    }
}
