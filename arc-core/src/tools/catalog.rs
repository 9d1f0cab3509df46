//! The list of tools, with their types erased for callers that speak JSON.

use std::time::Duration;

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::{Call, Effect, Reply, Spec, Tool, arguments, schema};
use crate::error::{Code, Error, Result};
use crate::text;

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

pub(crate) struct Entry {
    pub spec: Spec,
    schema: fn() -> Value,
    parse: fn(Value) -> Result<Parsed>,
}

/// A request whose arguments have been read, and which has yet to pass the door.
pub(crate) struct Parsed {
    pub deadline: Duration,
    pub run: Box<dyn FnOnce(Call) -> BoxFuture<'static, Result<Reply<Value>>> + Send>,
}

impl Entry {
    pub(crate) const fn of<T: Tool + DeserializeOwned + JsonSchema>() -> Self {
        Self { spec: T::SPEC, schema: schema::of::<T>, parse: parse::<T> }
    }

    pub(crate) fn info(&self) -> ToolInfo {
        let Spec { name, description, effect, .. } = self.spec;
        ToolInfo { name: name.into(), description: description.into(), input_schema: (self.schema)(), effect }
    }

    pub(crate) fn parse(&self, arguments: Map<String, Value>) -> Result<Parsed> {
        (self.parse)(arguments::conform(&(self.schema)(), arguments)?)
    }
}

fn parse<T: Tool + DeserializeOwned>(arguments: Value) -> Result<Parsed> {
    let request: T = serde_json::from_value(arguments)
        .map_err(|error| Error::new(Code::InvalidArgument, error.to_string()))?;
    let deadline = request.deadline();
    let run = move |call| -> BoxFuture<'static, _> {
        Box::pin(async move {
            let Reply { text, data } = request.run(call).await?;
            Ok(Reply::new(text, serde_json::to_value(data).map_err(Error::internal)?))
        })
    };
    Ok(Parsed { deadline, run: Box::new(run) })
}

/// Every tool of this build, in the order in which they are listed.
pub(crate) fn entries() -> impl Iterator<Item = &'static Entry> {
    const GROUPS: &[&[Entry]] = &[
        super::documents::ENTRIES,
        #[cfg(feature = "git")]
        super::history::ENTRIES,
        #[cfg(feature = "preview")]
        super::preview::ENTRIES,
        #[cfg(feature = "browser")]
        super::browser::ENTRIES,
        #[cfg(feature = "store")]
        super::evidence::ENTRIES,
    ];
    GROUPS.iter().copied().flatten()
}

pub(crate) fn find(name: &str) -> Result<&'static Entry> {
    entries().find(|entry| entry.spec.name == name).ok_or_else(|| {
        let names: Vec<_> = entries().map(|entry| entry.spec.name).collect();
        Error::new(Code::UnknownTool, format!("there is no tool called \"{}\"", text::inline(name, 80)))
            .with_hint(arguments::suggest(name, &names, "the tools"))
    })
}
