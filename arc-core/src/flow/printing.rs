//! Writing a flow as TOML with a line for each step, and a step as words.

use serde_json::{Value, json};
use toml_writer::{ToTomlKey, ToTomlValue, TomlStringBuilder};

use super::definition::Flow;
use crate::text;

const MAX_WORD_CHARS: usize = 200;

impl Flow {
    /// The flow as a file to commit, which [`from_toml`](Self::from_toml) reads back.
    pub fn to_toml(&self) -> String {
        let list = |key: &str, items: Vec<String>| match &items[..] {
            [] => String::new(),
            [only] if key == "targets" => format!("{key} = [{only}]\n"),
            _ => format!(
                "{key} = [\n{}]\n",
                items.iter().flat_map(|item| ["  ", item, ",\n"]).collect::<String>()
            ),
        };
        let targets = list("targets", self.targets.iter().map(|target| toml(&json!(target))).collect());
        format!(
            "name = {}\n{targets}{}",
            string(&self.name),
            list("steps", self.steps.iter().map(toml).collect())
        )
    }
}

fn toml(value: &Value) -> String {
    match value {
        Value::Null => string(""),
        Value::String(text) => string(text),
        Value::Bool(_) | Value::Number(_) => value.to_string(),
        Value::Array(items) => format!("[{}]", items.iter().map(toml).collect::<Vec<_>>().join(", ")),
        Value::Object(fields) => {
            let given = fields.iter().filter(|(_, value)| !value.is_null());
            let pairs: Vec<_> =
                given.map(|(key, value)| format!("{} = {}", key.to_toml_key(), toml(value))).collect();
            format!("{{ {} }}", pairs.join(", "))
        }
    }
}

/// On one line, so that an editor which changes the line endings changes no text.
fn string(text: &str) -> String {
    let styles = TomlStringBuilder::new(text);
    styles
        .as_basic_pretty()
        .or_else(|| styles.as_literal())
        .unwrap_or_else(|| styles.as_basic())
        .to_toml_value()
}

/// A step's arguments on one line, such as `textbox "Note" text "Buy milk"`, with or without what it enters.
pub(crate) fn step_line(step: &Value, with_text: bool) -> String {
    let enters = matches!(step["action"].as_str(), Some("type" | "fill" | "dialog"));
    text::inline(&words(step, enters && !with_text), 3 * MAX_WORD_CHARS)
}

fn words(arguments: &Value, hides_text: bool) -> String {
    let word = |(key, value): (&String, &Value)| {
        Some(match (key.as_str(), value) {
            ("action" | "description", _) | (_, Value::Null) => return None,
            ("text", _) if hides_text => return None,
            ("url", Value::String(url)) if arguments["action"] == "open" => {
                text::shorten(url, MAX_WORD_CHARS)
            }
            ("on" | "key", Value::String(text)) => text::shorten(text, MAX_WORD_CHARS),
            ("to", Value::String(text)) => format!("to {}", text::shorten(text, MAX_WORD_CHARS)),
            ("alt", _) => value.to_string(),
            ("fields", Value::Array(fields)) => {
                fields.iter().map(|field| words(field, hides_text)).collect::<Vec<_>>().join("; ")
            }
            (_, Value::Bool(true)) => key.clone(),
            _ => format!("{key} {}", text::shorten(&value.to_string(), MAX_WORD_CHARS)),
        })
    };
    arguments.as_object().into_iter().flatten().filter_map(word).collect::<Vec<_>>().join(", ")
}
