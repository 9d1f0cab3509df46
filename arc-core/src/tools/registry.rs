//! The built-in tools, and the tools that one host has.

use std::any::TypeId;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::entry::{Entry, flat_schema};
use super::{Effect, Spec, Tool, arguments, schema};
use crate::error::{Code, Error, Result};
use crate::text;

/// The built-in tools by group, in the order in which they are listed.
const GROUPS: &[(&str, &[Entry])] = &[
    ("documents", super::documents::ENTRIES),
    #[cfg(feature = "git")]
    ("history", super::history::ENTRIES),
    #[cfg(feature = "preview")]
    ("preview", super::preview::ENTRIES),
    #[cfg(feature = "browser")]
    ("browser", &[Entry::of::<super::OpenPage>()]),
    #[cfg(feature = "browser")]
    ("browser", super::browser::ACTIONS),
    #[cfg(feature = "browser")]
    ("browser", super::browser::ENTRIES),
    #[cfg(feature = "browser")]
    ("browser", super::browser::INSPECTIONS),
    #[cfg(feature = "browser")]
    ("browser", super::flow::ENTRIES),
    #[cfg(feature = "store")]
    ("evidence", super::evidence::ENTRIES),
];

/// What every built-in request declares, with its group: `documents`, `history`, `preview`, `browser`
/// or `evidence`. A tool with several actions comes once for each.
pub fn built_in() -> impl Iterator<Item = (&'static str, Spec)> {
    GROUPS.iter().flat_map(|(group, entries)| entries.iter().map(|entry| (*group, entry.spec)))
}

/// A tool as a model is told of it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ToolInfo {
    /// The name to pass to [`Agent::call_json`](crate::Agent::call_json).
    pub name: String,
    /// What it does and how to use it.
    pub description: String,
    /// A JSON Schema for its arguments, in the subset that model APIs accept.
    pub input_schema: Value,
    /// What it can do to the world.
    pub effect: Effect,
}

/// The tools that one host has.
#[derive(Debug)]
pub(crate) struct Registry {
    entries: Vec<Entry>,
    left_out: Vec<&'static str>,
}

impl Default for Registry {
    fn default() -> Self {
        let entries = GROUPS.iter().flat_map(|(_, entries)| entries.iter().cloned()).collect();
        Self { entries, left_out: Vec::new() }
    }
}

impl Registry {
    pub(crate) fn add(&mut self, entry: Entry) -> Result<()> {
        let Spec { name, action, needs, selector, .. } = entry.spec;
        let refusal = |problem: &str, hint: &str| {
            Err(Error::new(Code::InvalidArgument, format!("the tool \"{name}\" {problem}")).with_hint(hint))
        };
        let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"_-".contains(&byte);
        if !(1..=64).contains(&name.len()) || !name.bytes().all(is_plain) {
            return refusal("has a name that model APIs refuse", "use up to 64 letters, digits, _ and -");
        }
        for Entry { spec: other, .. } in self.entries.iter().filter(|other| other.spec.name == name) {
            if action.is_none() || other.action.is_none() || other.action == action {
                return refusal("is there already", "choose another name, or leave the other one out first");
            }
            if other.needs != needs {
                return refusal("has actions with different needs", "give them all the same `Needs`");
            }
            if other.selector != selector {
                return refusal("has actions with different selectors", "give them all the same selector");
            }
        }
        self.entries.push(entry);
        Ok(())
    }

    pub(crate) fn leave_out(&mut self, name: &str) -> Result<()> {
        if self.left_out.contains(&name) && self.find(name).is_err() {
            return Ok(());
        }
        let name = self.find(name)?[0].spec.name;
        self.entries.retain(|entry| entry.spec.name != name);
        self.left_out.push(name);
        Ok(())
    }

    /// The entries of one tool, of which there is at least one.
    pub(crate) fn find(&self, name: &str) -> Result<Vec<&Entry>> {
        let entries: Vec<_> = self.entries.iter().filter(|entry| entry.spec.name == name).collect();
        if entries.is_empty() { Err(self.unknown(name)) } else { Ok(entries) }
    }

    /// Refuses a typed request whose tool was left out. Any other may run, listed or not.
    pub(crate) fn allow<T: Tool>(&self) -> Result<()> {
        let is_listed = || self.entries.iter().any(|entry| entry.request == TypeId::of::<T>());
        if self.left_out.contains(&T::SPEC.name) && !is_listed() {
            return Err(self.unknown(T::SPEC.name));
        }
        Ok(())
    }

    /// The tools for which `offered` holds, as a model is told of them.
    pub(crate) fn list(&self, offered: impl Fn(Spec) -> bool) -> Vec<ToolInfo> {
        let describe = |entries: Vec<&Entry>| {
            let Spec { name, description, .. } = entries[0].spec;
            let effects = entries.iter().map(|entry| entry.spec.effect);
            ToolInfo {
                name: name.into(),
                description: description.into(),
                input_schema: schema::publish(flat_schema(&entries)),
                effect: effects.max_by_key(|effect| *effect as u8).unwrap_or(Effect::Unbounded),
            }
        };
        let tools = self.names().into_iter().filter_map(|name| self.find(name).ok());
        tools.filter(|entries| offered(entries[0].spec)).map(describe).collect()
    }

    fn names(&self) -> Vec<&'static str> {
        let mut names = Vec::new();
        for entry in &self.entries {
            if !names.contains(&entry.spec.name) {
                names.push(entry.spec.name);
            }
        }
        names
    }

    fn unknown(&self, name: &str) -> Error {
        Error::new(Code::UnknownTool, format!("there is no tool called \"{}\"", text::inline(name, 80)))
            .with_hint(arguments::suggest(name, &self.names(), "the tools"))
    }
}
