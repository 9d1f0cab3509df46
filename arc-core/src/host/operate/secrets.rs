//! The operations on a room's secrets.

use serde_json::{Value, json};

use super::{Fields, Outcome};
use crate::tools::Reply;

pub(super) async fn set(mut fields: Fields<'_>) -> Outcome {
    let name: String = fields.required("name")?;
    // Serde would repeat a value of the wrong type in its complaint.
    let value =
        fields.read("value", |value| value.as_str().map(str::to_owned).ok_or("it must be a string"))?;
    fields.room().await?.set_secret(&name, &value.unwrap_or_default())?;
    Ok(Reply::new(format!("set the secret {name}, which is kept in memory only"), json!({ "name": name })))
}

pub(super) async fn list(fields: Fields<'_>) -> Outcome {
    let names = fields.room().await?.secrets();
    Ok(Reply::new(
        if names.is_empty() { "no secrets".into() } else { names.join("\n") },
        json!({ "secrets": names }),
    ))
}

pub(super) async fn remove(mut fields: Fields<'_>) -> Outcome {
    let name: String = fields.required("name")?;
    fields.room().await?.remove_secret(&name)?;
    Ok(Reply::new(format!("removed the secret {name}"), Value::Null))
}
