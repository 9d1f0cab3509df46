//! A call's arguments as they may be recorded.

use serde_json::Value;

const HIDDEN: &str = "…";

/// Arguments that have been checked, less what is absent and with the `private` ones hidden.
pub(crate) fn checked(arguments: &Value, private: &[&str]) -> Value {
    match arguments {
        Value::Object(fields) => (fields.iter())
            .filter(|(_, value)| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()))
            .map(|(name, value)| {
                (name, if private.contains(&name.as_str()) { HIDDEN.into() } else { checked(value, private) })
            })
            .collect(),
        Value::Array(items) => (items.iter())
            .map(|item| match item.as_str().and_then(assigned_variable) {
                Some(name) => format!("{name}={HIDDEN}").into(),
                None => checked(item, private),
            })
            .collect(),
        plain => plain.clone(),
    }
}

/// The name in `NAME=value`, which a model may put in a command as it would for a shell. A value that a
/// shell would run is none, since the operator has to see it.
fn assigned_variable(word: &str) -> Option<&str> {
    let (name, value) = word.split_once('=')?;
    let is_name = name.bytes().all(|byte| matches!(byte, b'A'..=b'Z' | b'0'..=b'9' | b'_'));
    let is_code = value.contains(|c: char| c.is_whitespace() || "$`;&|<>()".contains(c));
    (is_name && !is_code).then_some(name)
}

/// The same for arguments as a model wrote them. A password may be under a misspelt name, or inside
/// a list that came as a string, so only a value that has its place in `schema` shows.
pub(crate) fn given(arguments: &Value, schema: &Value, private: &[&str]) -> Value {
    checked(&known(arguments, schema), private)
}

fn known(value: &Value, schema: &Value) -> Value {
    match (value, schema["type"].as_str()) {
        (Value::Null, _) => Value::Null,
        (Value::Object(fields), Some("object")) => {
            fields.iter().map(|(name, value)| (name, known(value, &schema["properties"][name]))).collect()
        }
        (Value::Array(items), Some("array")) => {
            items.iter().map(|item| known(item, &schema["items"])).collect()
        }
        (Value::Object(_) | Value::Array(_), _) | (_, None | Some("object" | "array")) => HIDDEN.into(),
        (plain, _) => plain.clone(),
    }
}
