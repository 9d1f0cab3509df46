use std::ffi::OsString;
use std::sync::Arc;

use serde_json::{Map, Value, json};

use super::Envelope;
use super::door::{self, Request};
use crate::environment::Environment;
use crate::error::{Code, Error, Result};
use crate::event::Invocation;
use crate::room::RoomState;
use crate::text;
use crate::tools::entry::{self, Run};
use crate::tools::registry::Registry;
use crate::tools::{Caller, INSTRUCTIONS, Reply, Spec, Tool, ToolInfo, redact};

const MAX_NAME_CHARS: usize = 64;

/// A name in a room, which can call tools and do nothing else. Hand this to the model's loop.
///
/// Handles with the same room and name share a browser session and a budget. Cloning one is cheap,
/// and dropping one closes nothing.
#[derive(Debug, Clone)]
pub struct Agent {
    pub(super) room: Arc<RoomState>,
    tools: Arc<Registry>,
    caller: Caller,
}

impl Agent {
    pub(super) fn new(room: Arc<RoomState>, tools: Arc<Registry>, name: &str) -> Self {
        let name = Self::shown_name(name).into();
        Self {
            room,
            caller: Caller {
                name,
                environment: Environment::Inherited,
                umask: None,
                nice: None,
                progress: None,
                budgeted: true,
            },
            tools,
        }
    }

    /// Names stand in replies and on the desk, so they are one line and of bounded length. Two
    /// long names that start alike still name two agents.
    pub(super) fn shown_name(name: &str) -> String {
        let shown = text::inline(name, MAX_NAME_CHARS);
        if shown.chars().count() <= MAX_NAME_CHARS {
            return shown;
        }
        format!("{}{}", text::inline(&shown, MAX_NAME_CHARS - 9), text::short_hash(name.as_bytes()))
    }

    /// The agent's name.
    pub fn name(&self) -> &str {
        &self.caller.name
    }

    /// The id of the agent's room.
    pub fn room_id(&self) -> &str {
        &self.room.id
    }

    /// Sets the environment in which this handle's targets run and its browser is looked for.
    /// By default it is this process's.
    #[must_use]
    pub fn with_environment(
        mut self,
        variables: impl IntoIterator<Item = (impl Into<OsString>, impl Into<OsString>)>,
    ) -> Self {
        let variables = variables.into_iter().map(|(name, value)| (name.into(), value.into()));
        self.caller.environment = Environment::Given(variables.collect());
        self
    }

    /// Sets the umask of this handle's targets, such as `0o022`. By default it is this process's.
    #[must_use]
    pub fn with_umask(mut self, umask: u32) -> Self {
        self.caller.umask = Some(umask);
        self
    }

    /// Sets the nice value of this handle's targets. By default it is this process's.
    ///
    /// A value below this process's needs a privilege. Without it a target keeps the higher value, and
    /// has a warning.
    #[must_use]
    pub fn with_nice(mut self, nice: i32) -> Self {
        self.caller.nice = Some(nice);
        self
    }

    /// Has this handle's slow calls say what they are doing. `report` must not block.
    #[must_use]
    pub fn with_progress(mut self, report: impl Fn(&str) + Send + Sync + 'static) -> Self {
        self.caller.progress = Some(Arc::new(report));
        self
    }

    /// The tools that the room offers now.
    pub fn tools(&self) -> Vec<ToolInfo> {
        let settings = self.room.settings();
        self.tools.list(|spec| door::offered(&self.room, &settings, spec).is_ok())
    }

    /// The same as an envelope, with `data.tools`, and `data.instructions` for the model's system prompt.
    pub fn tools_json(&self) -> Envelope {
        let tools = self.tools();
        let lines: Vec<_> =
            tools.iter().map(|tool| format!("{}\n    {}", tool.name, tool.description)).collect();
        Envelope::done(lines.join("\n"), json!({ "tools": tools, "instructions": INSTRUCTIONS }))
    }

    /// Calls a tool with a typed request.
    ///
    /// The future needs a tokio runtime with its timer and I/O enabled. Dropping it cancels the call.
    pub async fn call<T: Tool>(&self, request: T) -> Result<Reply<T::Output>> {
        let mut arguments = T::SPEC.selecting_argument();
        if let Ok(Value::Object(fields)) = serde_json::to_value(&request) {
            arguments.extend(fields);
        }
        let invocation = self.invocation(T::SPEC.name, redact::checked(&arguments.into(), T::SPEC.private));
        let request = Request { deadline: request.deadline(), note: None, run: |call| request.run(call) };
        let request = self.tools.allow::<T>().map(|()| (T::SPEC, Ok(request)));
        door::pass(&self.room, &self.caller, invocation, request).await
    }

    /// Calls a tool by name, with arguments as a model wrote them. A refusal is an envelope too.
    pub async fn call_json(&self, tool: &str, arguments: Value) -> Envelope {
        let mut invocation = self.invocation(tool, json!({}));
        let request = self.read(tool, arguments, &mut invocation.arguments);
        door::pass(&self.room, &self.caller, invocation, request).await.into()
    }

    /// Turns JSON into a request for the door, and sets `recorded` to what may be shown of it.
    fn read(
        &self,
        tool: &str,
        arguments: Value,
        recorded: &mut Value,
    ) -> Result<(Spec, Result<Request<Run>>)> {
        let entries = self.tools.find(tool)?;
        let arguments = self.without_room_id(arguments)?;
        let parsed;
        (*recorded, parsed) = entry::parse(&entries, arguments);
        Ok(match parsed {
            Ok(entry::Parsed { spec, deadline, unused, run }) => {
                (spec, Ok(Request { deadline, note: unused, run }))
            }
            Err(error) => (entries[0].spec, Err(error)),
        })
    }

    fn invocation(&self, tool: &str, arguments: Value) -> Invocation {
        Invocation {
            room_id: self.room.id.clone(),
            agent: self.name().to_owned(),
            tool: tool.to_owned(),
            arguments,
        }
    }

    pub(super) fn unbudgeted(mut self) -> Self {
        self.caller.budgeted = false;
        self
    }

    fn without_room_id(&self, arguments: Value) -> Result<Map<String, Value>> {
        let mut arguments = match arguments {
            Value::Object(arguments) => arguments,
            Value::Null => Map::new(),
            _ => {
                return Err(Error::new(Code::InvalidArgument, "the arguments must be a JSON object")
                    .with_hint(r#"such as {"path": "README.md"}"#));
            }
        };
        match arguments.shift_remove("room_id") {
            None | Some(Value::Null) => Ok(arguments),
            Some(Value::String(id)) if id.is_empty() || id == self.room.id => Ok(arguments),
            Some(Value::String(_)) => {
                Err(Error::new(Code::RoomForbidden, "`room_id` is not this agent's room")
                    .with_hint(format!("leave it out, or pass {}", self.room.id)))
            }
            Some(_) => Err(Error::argument("room_id", "must be a string")),
        }
    }
}
