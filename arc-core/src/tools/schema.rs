//! A request type's JSON Schema, reduced to what every model API accepts.
//!
//! They reject references, unions and nullable types, and warn of formats such as `uint16`.

use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

const KEPT: [&str; 8] =
    ["type", "description", "enum", "minimum", "maximum", "items", "properties", "required"];

pub(super) fn of<T: JsonSchema>() -> Value {
    let settings = SchemaSettings::draft07().with(|settings| settings.inline_subschemas = true);
    reduce(settings.into_generator().into_root_schema_for::<T>().as_value(), false)
}

/// A type's own documentation is for Rust programmers, so only a field's description is `described`.
fn reduce(schema: &Value, described: bool) -> Value {
    let mut node = merge_union(schema);
    if !described {
        node.remove("description");
    }
    let mut reduced = Map::new();
    for (key, value) in KEPT.into_iter().filter_map(|key| Some((key, node.get(key)?))) {
        let value = match (key, value) {
            ("type", Value::Array(types)) => types.iter().find(|t| *t != "null").cloned().unwrap_or_default(),
            ("description", Value::String(words)) => words.replace('\n', " ").trim_end_matches('.').into(),
            ("enum", Value::Array(values)) => values.iter().filter(|v| !v.is_null()).cloned().collect(),
            ("items", items) => reduce(items, false),
            ("properties", Value::Object(fields)) => {
                fields.iter().map(|(name, field)| (name.clone(), reduce(field, true))).collect()
            }
            ("minimum", zero) if zero == 0 => continue,
            _ => value.clone(),
        };
        reduced.insert(key.into(), value);
    }
    if reduced.get("type").is_some_and(|kind| kind == "object") {
        reduced.entry("properties").or_insert(json!({}));
    }
    reduced.into()
}

/// Turns "this or null" into this, and a choice of constants into one `enum`.
fn merge_union(schema: &Value) -> Map<String, Value> {
    let mut node = schema.as_object().cloned().unwrap_or_default();
    if let Some(constant) = node.remove("const") {
        node.insert("enum".into(), json!([constant]));
    }
    let branches = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    for branch in branches.filter(|branch| branch["type"] != "null") {
        for (key, value) in merge_union(branch).into_iter().filter(|(key, _)| key != "description") {
            match (node.get_mut(&key), value) {
                (Some(Value::Array(known)), Value::Array(more)) if key == "enum" => known.extend(more),
                (Some(_), _) => {}
                (None, value) => drop(node.insert(key, value)),
            }
        }
    }
    node
}
