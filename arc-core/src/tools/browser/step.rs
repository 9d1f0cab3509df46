//! One step of `arc_browser_steps`, as it was given.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::tools::redact;

/// One of [`Steps`](super::Steps): any action's request, an [`OpenPage`](super::OpenPage), a
/// [`SetConditions`](super::SetConditions) or a [`Screenshot`](super::Screenshot), each of which converts into it.
#[derive(Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Step(pub(super) Value);

impl Step {
    pub(super) fn of(action: Option<&str>, request: &impl Serialize) -> Self {
        let arguments = serde_json::to_value(request).unwrap_or_default();
        let given = arguments.as_object().into_iter().flatten().filter(|(_, value)| !value.is_null());
        let given = given.map(|(name, value)| (name.as_str(), value.clone()));
        Self([("action", action.into())].into_iter().chain(given).collect())
    }
}

/// Lets a request be a step, under its own action's name or under the one given.
macro_rules! step_from {
    ($name:ident) => {
        $crate::tools::browser::step::step_from!($name, <$name as $crate::tools::Tool>::SPEC.action);
    };
    ($name:ident, $action:expr) => {
        impl From<$name> for $crate::tools::browser::step::Step {
            fn from(request: $name) -> Self {
                Self::of($action, &request)
            }
        }
    };
}
pub(super) use step_from;

/// Leaves out the text, which may be a password.
impl fmt::Debug for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Step({})", redact::checked(&self.0, &["text"]))
    }
}

// It spells out the common arguments. Each step is checked against its own tool.
impl JsonSchema for Step {
    fn schema_name() -> Cow<'static, str> {
        "Step".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        let text = serde_json::json!({"type": "string"});
        json_schema!({
            "type": "object",
            "properties": {
                "action": text, "on": text, "text": text, "secret": text, "key": text, "url": text, "alt": text,
                "fields": {"type": "array", "items": {"type": "object", "properties": {"on": text, "text": text, "secret": text}}},
            },
            "required": ["action"],
            "checkedByTool": true,
        })
    }
}
