//! What the operator decides about a room. This is also the form in which it is saved.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::{Value, json};

use crate::error::{Error, Result};
use crate::policy::{Deny, DenyRule, Language};

const MAX_GLOBS: usize = 1000;
const MAX_GLOB_BYTES: usize = 1024;
const MAX_COMMANDS: usize = 100;
const MAX_REACH: usize = 32;
const MAX_SHARES: usize = 100;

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
    #[serde(deserialize_with = "tokens_or_none")]
    pub budget: Option<usize>,
    /// Globs, as in `.gitignore`, that are hidden from the document and history tools, and from sealed targets.
    pub deny: Vec<String>,
    /// What the room may start when it is not Safe.
    pub commands: Commands,
    /// The stems and stop words of the room's search.
    pub language: Language,
    /// The loopback ports outside the room that a sealed room reaches, such as a database's.
    pub reach: Vec<u16>,
    /// More files and folders that a sealed room's targets can read. Sealing a room adds the toolchains that it finds.
    ///
    /// A relative path starts at the work folder, and is saved as an absolute one.
    pub share: Vec<PathBuf>,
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
            reach: Vec::new(),
            share: Vec::new(),
        }
    }
}

impl Settings {
    /// Whether anything is less allowed than in a new room: `deny`, `budget`, `folder` or `commands`.
    pub fn has_restrictions(&self) -> bool {
        let mut restricted = Self::default();
        restricted.restrict_by(self);
        restricted != Self::default()
    }

    /// Whether anything is more allowed than in a new room.
    pub(crate) fn has_grants(&self) -> bool {
        self.access != Access::Safe || self.auto_preview || !self.reach.is_empty() || !self.share.is_empty()
    }

    pub(crate) fn drop_grants(&mut self) {
        (self.access, self.auto_preview) = (Access::Safe, false);
        (self.reach, self.share) = Default::default();
    }

    /// Adds the restrictions of `other`, so that whatever either forbids is forbidden.
    pub(crate) fn restrict_by(&mut self, other: &Self) {
        // Spelled out, so that whoever adds a setting decides whether it restricts.
        let Self {
            folder,
            budget,
            deny,
            commands,
            access: _,
            auto_preview: _,
            language: _,
            reach: _,
            share: _,
        } = other;
        self.folder &= folder;
        self.budget = self.budget.into_iter().chain(*budget).min();
        if self.deny.is_empty() {
            self.deny.clone_from(deny);
        } else if self.deny != *deny {
            // The last pattern that matches decides, so theirs go last, and without their exceptions.
            let added: Vec<_> = deny.iter().filter(|glob| !glob.starts_with('!')).cloned().collect();
            self.deny.retain(|glob| !added.contains(glob));
            self.deny.extend(added);
        }
        match (&mut self.commands, commands) {
            (Commands::None, _) | (_, Commands::Any) => {}
            (Commands::Only(own), Commands::Only(theirs)) => own.retain(|command| theirs.contains(command)),
            (own, theirs) => own.clone_from(theirs),
        }
    }

    /// For settings that were worked out from `base`, while the room's have since become `now`.
    pub(crate) fn keep_restrictions_since(&mut self, base: &Self, now: &Self) {
        if now.access == Access::Safe && base.access != Access::Safe {
            self.access = Access::Safe;
        }
        self.auto_preview &= now.auto_preview || !base.auto_preview;
        self.reach.retain(|port| now.reach.contains(port) || !base.reach.contains(port));
        self.share.retain(|path| now.share.contains(path) || !base.share.contains(path));
        let Self { access, auto_preview, reach, share, .. } = base.clone();
        if *base != (Self { access, auto_preview, reach, share, ..now.clone() }) {
            self.restrict_by(now);
        }
    }

    /// Has the commands and the shares that were in a folder be in it where it is now.
    pub(crate) fn follow_move(&mut self, from: &Path, to: &Path) {
        let commands =
            if let Commands::Only(commands) = &mut self.commands { &mut commands[..] } else { &mut [] };
        for path in commands.iter_mut().map(|command| &mut command.cwd).chain(&mut self.share) {
            let moved = path.strip_prefix(from).map(|inside| to.iter().chain(inside).collect::<PathBuf>());
            // Saved as JSON, so it has to be text.
            match moved {
                Ok(moved) if moved.to_str().is_some() => *path = moved,
                _ => {}
            }
        }
    }

    /// The settings' names in JSON.
    pub(crate) fn names() -> Vec<String> {
        json!(Self::default()).as_object().into_iter().flatten().map(|(name, _)| name.clone()).collect()
    }

    /// Changes one setting from JSON.
    pub(crate) fn set(&mut self, name: &str, value: Value) -> serde_json::Result<()> {
        let mut all = serde_json::to_value(&*self)?;
        all[name] = value;
        *self = Self::deserialize(all)?;
        Ok(())
    }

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
        if self.reach.len() > MAX_REACH || self.reach.contains(&0) {
            return Err(Error::argument(
                "reach",
                format!("may list at most {MAX_REACH} ports, from 1 to 65535"),
            ));
        }
        if self.share.len() > MAX_SHARES
            || self.share.iter().any(|path| path.to_str().is_none_or(str::is_empty))
        {
            return Err(Error::argument(
                "share",
                format!("may list at most {MAX_SHARES} paths, in UTF-8 and not empty"),
            ));
        }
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
    /// Between the two: previews and the browser, confined to the work folder and the room's own network.
    ///
    /// [`Settings::reach`] and [`Settings::share`] widen it. It needs Linux, and setting it elsewhere gets `unsupported`.
    Sealed,
}

/// What a room with [`Access::Full`] or [`Access::Sealed`] may start.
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

/// A number, also as a string, or `"none"`.
fn tokens_or_none<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<usize>, D::Error> {
    let word = match Value::deserialize(deserializer)? {
        Value::Null => return Ok(None),
        Value::String(word) if word == "none" => return Ok(None),
        Value::String(word) => word,
        other => other.to_string(),
    };
    word.parse().map(Some).map_err(|_| de::Error::custom(r#"expected a number of tokens, or "none""#))
}

/// A `bool` that is spelled `"on"` or `"off"`.
mod switch {
    use super::*;

    pub(super) fn serialize<S: Serializer>(on: &bool, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(if *on { "on" } else { "off" })
    }

    pub(super) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<bool, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::Bool(on) => Ok(on),
            word if word == "on" || word == "off" => Ok(word == "on"),
            _ => Err(de::Error::custom(r#"expected "on" or "off""#)),
        }
    }
}
