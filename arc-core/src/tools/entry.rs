//! A request type, erased for callers that speak JSON, and the reading of its arguments.

use std::any::TypeId;
use std::time::Duration;

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use super::{Call, Note, Reply, Spec, Tool, arguments, redact, schema};
use crate::error::{Code, Error, Result};

/// What clients add to a call for their own use. Gemini CLI orders its calls with this one.
const CLIENT_ARGUMENTS: [&str; 1] = ["wait_for_previous"];

/// One request type: a whole tool, or one action of a tool.
#[derive(Debug, Clone)]
pub(crate) struct Entry {
    pub spec: Spec,
    pub request: TypeId,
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

pub(super) fn flat_schema(entries: &[&Entry]) -> Value {
    match entries {
        [only] if only.spec.action.is_none() => only.schema(),
        _ => schema::flatten(
            entries[0].spec.selector,
            entries.iter().filter_map(|entry| Some((entry.spec.action?, entry.schema()))),
        ),
    }
}
