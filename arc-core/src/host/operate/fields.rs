use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::blocking;
use crate::error::{Code, Error, Result};
use crate::host::{Host, Room};
use crate::text;
use crate::tools::arguments::suggest;

/// The fields of an operation, taken one by one so that an error names its field.
///
/// The room is taken last, and only if no unknown field is left: a misspelt operation changes nothing.
pub(super) struct Fields<'a> {
    host: &'a Host,
    given: Map<String, Value>,
    known: Vec<String>,
}

impl<'a> Fields<'a> {
    pub(super) fn new(host: &'a Host, operation: Value) -> Result<Self> {
        let Value::Object(given) = operation else {
            return Err(Error::new(Code::InvalidArgument, "an operation must be a JSON object")
                .with_hint(r#"such as {"op": "room.show", "workspace": "."}"#));
        };
        let given = given.into_iter().filter(|(_, value)| !value.is_null());
        Ok(Self {
            host,
            given: given.map(|(key, value)| (key.replace('-', "_"), value)).collect(),
            known: Vec::new(),
        })
    }

    pub(super) fn read<T, E: std::fmt::Display>(
        &mut self,
        name: &str,
        parse: impl FnOnce(Value) -> Result<T, E>,
    ) -> Result<Option<T>> {
        self.known.push(name.to_owned());
        let wrong =
            |error: E| Error::argument(name, format!("is wrong: {}", text::inline(&error.to_string(), 400)));
        self.given.remove(name).map(parse).transpose().map_err(wrong)
    }

    pub(super) fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        self.read(name, T::deserialize)
    }

    pub(super) fn required<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| Error::argument(name, "is required"))
    }

    /// One string or a list of them.
    pub(super) fn strings(&mut self, name: &str) -> Result<Vec<String>> {
        let parse = |value| match value {
            Value::String(one) => Ok(vec![one]),
            many => Vec::deserialize(many),
        };
        Ok(self.read(name, parse)?.unwrap_or_default())
    }

    /// One port or a list of them, as numbers or as strings.
    pub(super) fn ports(&mut self, name: &str) -> Result<Vec<u16>> {
        let port = |value: &Value| {
            let port = value.as_str().map_or_else(|| u16::deserialize(value).ok(), |text| text.parse().ok());
            port.filter(|port| *port != 0).ok_or_else(|| format!("{value} is no port from 1 to 65535"))
        };
        let parse = |value: Value| {
            value.as_array().map_or(std::slice::from_ref(&value), Vec::as_slice).iter().map(port).collect()
        };
        Ok(self.read::<_, String>(name, parse)?.unwrap_or_default())
    }

    /// Ends an operation that concerns no one room.
    pub(super) fn host(self) -> Result<&'a Host> {
        match self.given.keys().next() {
            Some(key) => {
                Err(Error::argument(&text::inline(key, 80), "is not a field of this operation").with_hint(
                    suggest(key, &Vec::from_iter(self.known.iter().map(String::as_str)), "its fields"),
                ))
            }
            None => Ok(self.host),
        }
    }

    pub(super) async fn room(mut self) -> Result<Room> {
        let named = (self.optional::<PathBuf>("workspace")?, self.optional::<String>("room_id")?);
        let host = self.host()?;
        match named {
            (Some(workspace), None) => {
                let rooms = Arc::clone(&host.rooms);
                blocking::run(move || Ok(Room::new(rooms.by_folder(&workspace)?, &rooms))).await
            }
            (None, Some(id)) => host.room_by_id(&id),
            _ => Err(Error::argument("workspace", "or `room_id` must name the room, and only one of them")),
        }
    }
}
