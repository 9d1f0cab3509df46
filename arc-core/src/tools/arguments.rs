//! Reading arguments as models write them, and naming the one that is wrong.

use std::fmt::Display;
use std::ops::RangeInclusive;

use serde_json::{Map, Number, Value};

use super::Note;
use crate::error::{Error, Result};
use crate::screening::check_json_size;
use crate::text;

/// Checks arguments against a request's schema. `"12"` means 12, and what is [empty](is_empty) is absent.
pub(crate) fn conform(schema: &Value, arguments: Map<String, Value>) -> Result<Value> {
    conform_object(schema, arguments, "")
}

fn conform_object(schema: &Value, given: Map<String, Value>, prefix: &str) -> Result<Value> {
    let known = || -> Vec<_> {
        schema["properties"].as_object().into_iter().flat_map(Map::keys).map(String::as_str).collect()
    };
    let required = || schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str);
    let mut object = Map::new();
    for (key, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
        let name = format!("{prefix}{}", text::inline(&key, 80));
        let value = match schema["properties"].get(&key) {
            Some(field) if is_empty(field, &value) && required().all(|name| name != key) => continue,
            Some(field) => conform_value(field, value, &name)?,
            None if schema["additionalProperties"] == true => value,
            None => {
                let hint = suggest(&key, &known(), "the arguments");
                return Err(Error::argument(&name, "is not an argument").with_hint(hint));
            }
        };
        object.insert(key, value);
    }
    match required().find(|key| !object.contains_key(*key)) {
        Some(key) => Err(Error::argument(&format!("{prefix}{key}"), "is required")
            .with_hint(format!("the arguments are {}", known().join(", ")))),
        None => Ok(object.into()),
    }
}

/// Whether an optional argument is only a placeholder. Some models send every one: as `""`, as `[]`,
/// or as a 0 that the argument does not allow.
fn is_empty(schema: &Value, value: &Value) -> bool {
    let refuses_zero = schema["minimum"].as_f64().is_some_and(|minimum| minimum > 0.0);
    match value {
        Value::String(text) if schema["type"] == "string" => text.is_empty() && schema["minLength"] != 0,
        Value::String(text) => matches!(text.as_str(), "" | "[]") || (text == "0" && refuses_zero),
        Value::Array(items) => items.is_empty(),
        Value::Number(number) => number.as_f64() == Some(0.0) && refuses_zero,
        _ => false,
    }
}

/// Whether a value says nothing, so that to ignore it needs no mention.
pub(super) fn is_blank(value: &Value) -> bool {
    value.is_null() || *value == false || is_empty(&serde_json::json!({ "minimum": 1 }), value)
}

/// The note on arguments that were given, and that `action` does not use.
pub(crate) fn unused(action: &str, names: &[impl AsRef<str>]) -> Option<Note> {
    let names: Vec<_> = names.iter().map(|name| format!("`{}`", name.as_ref())).collect();
    (!names.is_empty()).then(|| Note::new(format!("{action} does not use {}", names.join(", "))))
}

/// Which of `choices` a required argument holds.
pub(crate) fn choice(name: &str, given: Option<Value>, choices: &[&str]) -> Result<usize> {
    match given.filter(|given| !is_blank(given)) {
        Some(Value::String(word)) => {
            choices.iter().position(|choice| *choice == word).ok_or_else(|| {
                Error::argument(name, format!("cannot be \"{}\"", text::inline(&word, 60)))
                    .with_hint(suggest(&word, choices, "the choices"))
            })
        }
        other => Err(Error::argument(name, if other.is_some() { "must be a string" } else { "is required" })
            .with_hint(format!("the choices are {}", choices.join(", ")))),
    }
}

fn conform_value(schema: &Value, value: Value, name: &str) -> Result<Value> {
    let kind = schema["type"].as_str().unwrap_or_default();
    let value = match value {
        any if kind.is_empty() || schema["checkedByTool"] == true => return Ok(any),
        // Some clients send every argument as a string, even a list.
        Value::String(text) if kind != "string" => {
            check_json_size(text.as_bytes())?;
            serde_json::from_str(&text).unwrap_or(Value::String(text))
        }
        value => value,
    };
    match (kind, value) {
        ("object", Value::Object(fields)) => conform_object(schema, fields, &format!("{name}.")),
        ("array", Value::Array(items)) => (items.into_iter().enumerate())
            .map(|(index, item)| conform_value(&schema["items"], item, &format!("{name}[{index}]")))
            .collect(),
        ("string", Value::String(word)) => conform_choice(schema, word, name),
        ("integer", Value::Number(number)) => conform_integer(schema, &number, name),
        ("number", value @ Value::Number(_)) | ("boolean", value @ Value::Bool(_)) => Ok(value),
        (_, value) => {
            let article = if kind.starts_with(['a', 'i', 'o']) { "an" } else { "a" };
            // The value itself may be a password or a token, so it is not repeated.
            let found = match value {
                Value::Null => "null",
                Value::Bool(_) => "a boolean",
                Value::Number(_) => "a number",
                Value::String(_) => "a string",
                Value::Array(_) => "an array",
                Value::Object(_) => "an object",
            };
            Err(Error::argument(name, format!("must be {article} {kind}, not {found}")))
        }
    }
}

fn conform_choice(schema: &Value, word: String, name: &str) -> Result<Value> {
    let choices: Vec<_> = schema["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect();
    if !choices.is_empty() {
        choice(name, Some(word.as_str().into()), &choices)?;
    }
    Ok(word.into())
}

fn conform_integer(schema: &Value, number: &Number, name: &str) -> Result<Value> {
    let whole = number.as_i64().or_else(|| number.as_f64().filter(|n| n.fract() == 0.0).map(|n| n as i64));
    let whole =
        whole.ok_or_else(|| Error::argument(name, format!("must be a whole number, not {number}")))?;
    let (min, max) = (schema["minimum"].as_i64().unwrap_or(i64::MIN), schema["maximum"].as_i64());
    match max {
        Some(max) => within(name, whole, min..=max).map(Value::from),
        None => at_least(name, whole, min).map(Value::from),
    }
}

/// The value if it lies in the range. Tools check their limits with this, so typed calls obey them too.
pub(crate) fn within<N: PartialOrd + Display>(name: &str, value: N, range: RangeInclusive<N>) -> Result<N> {
    if range.contains(&value) {
        return Ok(value);
    }
    Err(Error::argument(name, format!("must be from {} to {}, not {value}", range.start(), range.end())))
}

pub(crate) fn at_least<N: PartialOrd + Display>(name: &str, value: N, min: N) -> Result<N> {
    if value >= min {
        Ok(value)
    } else {
        Err(Error::argument(name, format!("must be at least {min}, not {value}")))
    }
}

/// Checks how many characters a text has.
pub(crate) fn length_within(name: &str, text: &str, range: RangeInclusive<usize>) -> Result<()> {
    match text.chars().count() {
        length if range.contains(&length) => Ok(()),
        0 => Err(Error::argument(name, "is empty")),
        length => Err(Error::argument(
            name,
            format!("must have {} to {} characters, not {length}", range.start(), range.end()),
        )),
    }
}

/// A hint that names the choice nearest to `given`, or else all of them.
pub(crate) fn suggest(given: &str, choices: &[&str], what: &str) -> String {
    let given = text::inline(given, 80).to_lowercase();
    let scored =
        choices.iter().map(|choice| (strsim::normalized_damerau_levenshtein(&given, choice), choice));
    match scored.max_by(|a, b| a.0.total_cmp(&b.0)) {
        Some((likeness, nearest)) if likeness >= 0.7 => format!("did you mean {nearest}?"),
        Some(_) => format!("{what} are {}", choices.join(", ")),
        None => "leave it out".into(),
    }
}
