use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

/// A next step as data, so that each interface can word it: a model is told of tools, and a person
/// at a shell of commands. `Display` gives the words for a model.
///
/// ```
/// use arc_core::Remedy;
///
/// let remedy = Remedy::call("answer it", "arc_browser_act").with("action", "dialog");
/// assert_eq!(remedy.to_string(), r#"answer it with `arc_browser_act` action "dialog""#);
/// ```
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Remedy {
    /// Words that suit every reader.
    #[non_exhaustive]
    Advice {
        /// What to do.
        text: String,
    },
    /// A call that the agent can make.
    #[non_exhaustive]
    Call {
        /// What the call is for, such as "look again".
        goal: String,
        /// The tool's name.
        tool: String,
        /// The arguments that matter. `null` stands for a value of the caller's choice.
        #[serde(default, skip_serializing_if = "Map::is_empty")]
        arguments: Map<String, Value>,
    },
    /// The same call again, with some arguments added or changed.
    #[non_exhaustive]
    Repeat {
        /// What that gives, such as "more".
        goal: String,
        /// The arguments to add. `null` stands for a value of the caller's choice.
        arguments: Map<String, Value>,
    },
    /// Something that only the operator can do.
    #[non_exhaustive]
    Operator {
        /// What it is for, such as "start the next turn".
        goal: String,
        /// The command that does it, such as `arc room new-turn`.
        command: String,
    },
}

impl Remedy {
    /// Words that name no tool, argument or command.
    pub fn advice(text: impl Into<String>) -> Self {
        Self::Advice { text: text.into() }
    }

    /// Reads "`goal` with `tool`".
    pub fn call(goal: impl Into<String>, tool: impl Into<String>) -> Self {
        Self::Call { goal: goal.into(), tool: tool.into(), arguments: Map::new() }
    }

    /// Reads "`goal` with `argument` `value`".
    pub fn repeat(goal: impl Into<String>, argument: &str, value: impl Into<Value>) -> Self {
        Self::Repeat { goal: goal.into(), arguments: Map::new() }.with(argument, value)
    }

    /// Reads "ask the operator to `goal` (`command`)".
    pub fn operator(goal: impl Into<String>, command: impl Into<String>) -> Self {
        Self::Operator { goal: goal.into(), command: command.into() }
    }

    /// Adds an argument to a [`call`](Self::call) or a [`repeat`](Self::repeat). `()` leaves its value open.
    #[must_use]
    pub fn with(mut self, argument: &str, value: impl Into<Value>) -> Self {
        if let Self::Call { arguments, .. } | Self::Repeat { arguments, .. } = &mut self {
            arguments.insert(argument.to_owned(), value.into());
        }
        self
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arguments = match self {
            Self::Advice { text } => return f.write_str(text),
            Self::Operator { goal, command } => return write!(f, "ask the operator to {goal} ({command})"),
            Self::Call { goal, tool, arguments } => write!(f, "{goal} with `{tool}`").map(|()| arguments),
            Self::Repeat { goal, arguments } => write!(f, "{goal} with").map(|()| arguments),
        };
        for (index, (name, value)) in arguments?.iter().enumerate() {
            f.write_str(if index == 0 { " " } else { " and " })?;
            match value {
                Value::Null | Value::Bool(true) => write!(f, "`{name}`")?,
                value => write!(f, "{name} {value}")?,
            }
        }
        Ok(())
    }
}
