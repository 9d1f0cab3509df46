//! A host's tools, with their types erased for callers that speak JSON.

use std::any::TypeId;
use std::time::Duration;

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Call, Effect, Note, Reply, Spec, Tool, arguments, redact, schema};
use crate::error::{Code, Error, Result};
use crate::text;

/// What clients add to a call for their own use. Gemini CLI orders its calls with this one.
const CLIENT_ARGUMENTS: [&str; 1] = ["wait_for_previous"];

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

/// One request type: a whole tool, or one action of a tool.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub spec: Spec,
    request: TypeId,
    schema: Schema,
    parse: fn(Value) -> Result<(Duration, Run)>,
}

#[derive(Debug, Clone)]
enum Schema {
    /// Made when it is needed, since a short-lived host calls one tool.
    Derived(fn() -> Value),
    Given(Value),
}

/// A request whose arguments have been read, and which has yet to pass the door.
pub(crate) struct Parsed {
    pub spec: Spec,
    pub deadline: Duration,
    /// Names the arguments that only other actions use.
    pub unused: Option<Note>,
    pub run: Run,
}

pub(crate) type Run = Box<dyn FnOnce(Call) -> BoxFuture<'static, Result<Reply<Value>>> + Send>;

impl Entry {
    /// A built-in request. Its reply can be deserialised, for a program that gets it as JSON.
    pub(crate) const fn of<T: Tool<Output: DeserializeOwned> + DeserializeOwned + JsonSchema>() -> Self {
        Self::with::<T>(Schema::Derived(schema::of::<T>))
    }

    /// An embedder's request, with any JSON Schema that describes it.
    pub(crate) fn custom<T: Tool + DeserializeOwned>(schema: &Value) -> Result<Self> {
        let schema = schema::reduce(schema).map_err(|problem| {
            Error::new(Code::InvalidArgument, format!("the schema of {} {problem}", T::SPEC.name))
                .with_hint("describe the request as one object whose fields each have one type")
        })?;
        Ok(Self::with::<T>(Schema::Given(schema)))
    }

    const fn with<T: Tool + DeserializeOwned>(schema: Schema) -> Self {
        Self { spec: T::SPEC, request: TypeId::of::<T>(), schema, parse: erase::<T> }
    }

    /// The same request, as one action among others.
    pub(crate) fn into_action(self, action: &'static str) -> Self {
        Self { spec: self.spec.action(action), ..self }
    }

    pub(crate) fn schema(&self) -> Value {
        match &self.schema {
            Schema::Derived(derive) => derive(),
            Schema::Given(schema) => schema.clone(),
        }
    }
}

/// A request from arguments that have been checked against its schema.
pub(crate) fn read<T: DeserializeOwned>(arguments: Value) -> Result<T> {
    serde_json::from_value(arguments).map_err(|error| Error::new(Code::InvalidArgument, error.to_string()))
}

fn erase<T: Tool + DeserializeOwned>(arguments: Value) -> Result<(Duration, Run)> {
    let request: T = read(arguments)?;
    Ok((request.deadline(), Box::new(|call| Box::pin(async { request.run(call).await?.into_json() }))))
}

/// Reads a call of the tool that has these entries. It also gives the arguments as they may be recorded.
pub(crate) fn parse(entries: &[&Entry], mut arguments: Map<String, Value>) -> (Value, Result<Parsed>) {
    let private: Vec<_> = entries.iter().flat_map(|entry| entry.spec.private).copied().collect();
    if CLIENT_ARGUMENTS.iter().any(|name| arguments.contains_key(*name)) {
        let known = flat_schema(entries)["properties"].take();
        arguments.retain(|name, _| !CLIENT_ARGUMENTS.contains(&name.as_str()) || known.get(name).is_some());
    }
    let given = Value::from(arguments.clone());
    let read = || {
        let (entry, unused) = choose(entries, &mut arguments)?;
        let schema = entry.schema();
        let conformed = arguments::conform(&schema, arguments)?;
        let mut recorded = entry.spec.selecting_argument();
        if let Value::Object(fields) = redact::given(&conformed, &schema, entry.spec.private) {
            recorded.extend(fields);
        }
        let (deadline, run) = (entry.parse)(conformed)?;
        Ok((recorded.into(), Parsed { spec: entry.spec, deadline, unused, run }))
    };
    match read() {
        Ok((recorded, parsed)) => (recorded, Ok(parsed)),
        Err(error) => (redact::given(&given, &flat_schema(entries), &private), Err(error)),
    }
}

/// Picks the request that `arguments` ask for among one tool's entries, of which there is at least one.
///
/// It takes the selector out of them, and those that only other actions use. The note names the latter.
pub(crate) fn choose<'a>(
    entries: &[&'a Entry],
    arguments: &mut Map<String, Value>,
) -> Result<(&'a Entry, Option<Note>)> {
    let actions: Vec<_> = entries.iter().filter_map(|entry| entry.spec.action).collect();
    if actions.is_empty() {
        return Ok((entries[0], None));
    }
    let selector = entries[0].spec.selector;
    let index = arguments::choice(selector, arguments.shift_remove(selector), &actions)?;
    let own = entries[index].schema();
    if arguments.keys().all(|key| own["properties"].get(key).is_some()) {
        return Ok((entries[index], None));
    }
    let all = flat_schema(entries);
    let mut unused = Vec::new();
    arguments.retain(|key, value| {
        let is_anothers = own["properties"].get(key).is_none() && all["properties"].get(key).is_some();
        if is_anothers && !arguments::is_blank(value) {
            unused.push(key.clone());
        }
        !is_anothers
    });
    Ok((entries[index], arguments::unused(actions[index], &unused)))
}

fn flat_schema(entries: &[&Entry]) -> Value {
    match entries {
        [only] if only.spec.action.is_none() => only.schema(),
        _ => schema::flatten(
            entries[0].spec.selector,
            entries.iter().filter_map(|entry| Some((entry.spec.action?, entry.schema()))),
        ),
    }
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
