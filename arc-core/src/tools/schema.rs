//! A request type's JSON Schema, reduced to what every model API accepts.
//!
//! They reject references, unions and nullable types, and warn of formats such as `uint16`.

use schemars::JsonSchema;
use serde_json::{Map, Value, json};

const PUBLISHED: [&str; 8] =
    ["type", "description", "enum", "minimum", "maximum", "items", "properties", "required"];
/// Read when arguments are checked, and not shown. `minLength: 0` makes `""` a value where it would
/// mean absent, and `additionalProperties` lets an object hold fields that are not spelled out.
/// An `unlisted` argument serves the CLI and Rust, and would cost a model tokens for nothing.
/// A value with `checkedByTool` reaches its tool as it came.
const UNPUBLISHED: [&str; 4] = ["minLength", "additionalProperties", "unlisted", "checkedByTool"];
/// A schema that nests deeper than this refers to itself.
const MAX_DEPTH: usize = 32;

pub(super) fn of<T: JsonSchema>() -> Value {
    reduce(schemars::schema_for!(T).as_value()).expect("a built-in request is an object of plain fields")
}

/// Fails with what is wrong with the schema.
pub(super) fn reduce(root: &Value) -> Result<Value, &'static str> {
    let mut reduced = reduce_node(root, root, false, 0)?;
    // The schema of a struct with no fields at all.
    if reduced["type"] == "null" {
        reduced = json!({ "type": "object", "properties": {} });
    }
    if reduced["type"] == "object" { Ok(reduced) } else { Err("is not that of an object") }
}

/// A type's own documentation is for Rust programmers, so only a field's description is `described`.
fn reduce_node(root: &Value, schema: &Value, described: bool, depth: usize) -> Result<Value, &'static str> {
    let mut node = resolve(root, schema, depth)?;
    if !described {
        node.remove("description");
    }
    let mut reduced = Map::new();
    for (key, value) in PUBLISHED.iter().chain(&UNPUBLISHED).filter_map(|&key| Some((key, node.get(key)?))) {
        let value = match (key, value) {
            ("type", Value::Array(types)) => types.iter().find(|t| *t != "null").cloned().unwrap_or_default(),
            ("description", Value::String(words)) => words.replace('\n', " ").trim_end_matches('.').into(),
            ("enum", Value::Array(values)) => values.iter().filter(|v| !v.is_null()).cloned().collect(),
            ("items", items) => reduce_node(root, items, false, depth + 1)?,
            ("properties", Value::Object(fields)) => (fields.iter())
                .map(|(name, field)| Ok((name.clone(), reduce_node(root, field, true, depth + 1)?)))
                .collect::<Result<_, &'static str>>()?,
            ("additionalProperties", others) => (*others != false).into(),
            _ => value.clone(),
        };
        reduced.insert(key.into(), value);
    }
    if reduced.get("type").is_some_and(|kind| kind == "object") {
        reduced.entry("properties").or_insert(json!({}));
    }
    Ok(reduced.into())
}

/// Follows a reference, turns "this or null" into this, and a choice of constants into one `enum`.
fn resolve(root: &Value, schema: &Value, depth: usize) -> Result<Map<String, Value>, &'static str> {
    if depth > MAX_DEPTH {
        return Err("refers to itself");
    }
    let mut node = schema.as_object().cloned().unwrap_or_default();
    if let Some(constant) = node.remove("const") {
        node.insert("enum".into(), json!([constant]));
    }
    let referred = schema["$ref"].as_str().map(|reference| {
        reference.strip_prefix('#').and_then(|path| root.pointer(path)).ok_or("refers to another document")
    });
    let unions = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten();
    for branch in unions.chain(referred.transpose()?).filter(|branch| branch["type"] != "null") {
        for (key, value) in resolve(root, branch, depth + 1)? {
            match (key.as_str(), node.get_mut(&key), value) {
                ("description", ..) => {}
                ("enum", Some(Value::Array(known)), Value::Array(more)) => known.extend(more),
                ("type" | "properties", Some(known), other) if *known != other => {
                    return Err("has a choice between different shapes");
                }
                (_, Some(_), _) => {}
                (_, None, value) => drop(node.insert(key, value)),
            }
        }
    }
    Ok(node)
}

/// One object for all of a tool's actions. An argument has its first description, and the widest bounds.
pub(super) fn flatten<'a>(selector: &str, actions: impl Iterator<Item = (&'a str, Value)>) -> Value {
    let (names, schemas): (Vec<_>, Vec<_>) = actions.unzip();
    let mut fields = Map::from_iter([(selector.into(), json!({ "type": "string", "enum": names }))]);
    for (name, field) in schemas.iter().filter_map(|schema| schema["properties"].as_object()).flatten() {
        let Value::Object(known) = fields.entry(name).or_insert_with(|| field.clone()) else { continue };
        if let Some(description) = field.get("description") {
            known.entry("description").or_insert_with(|| description.clone());
        }
        for (bound, outwards) in [("minimum", -1.0), ("maximum", 1.0)] {
            match (known.get(bound).and_then(Value::as_f64), field[bound].as_f64()) {
                (Some(old), Some(new)) if (new - old) * outwards > 0.0 => known[bound] = field[bound].clone(),
                (Some(_), None) => drop(known.shift_remove(bound)),
                _ => {}
            }
        }
    }
    json!({ "type": "object", "properties": fields, "required": [selector] })
}

/// The schema as a model gets it.
pub(super) fn publish(mut schema: Value) -> Value {
    let Some(node) = schema.as_object_mut() else { return schema };
    node.retain(|key, value| PUBLISHED.contains(&key.as_str()) && !(key == "minimum" && *value == 0));
    for (key, value) in node {
        match (key.as_str(), value) {
            ("items", items) => *items = publish(items.take()),
            ("properties", Value::Object(fields)) => {
                fields.retain(|_, field| field["unlisted"] != true);
                fields.values_mut().for_each(|field| *field = publish(field.take()));
            }
            _ => {}
        }
    }
    schema
}
