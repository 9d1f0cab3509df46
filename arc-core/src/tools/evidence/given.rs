//! Which of a flat request's arguments belong to the action that it names.

use crate::error::{Error, Result};

/// The names of those `Option<String>` variables that hold something. Models fill the arguments
/// that they do not need with `""`.
macro_rules! present {
    ($($name:ident),*) => {
        [$($name.as_ref().filter(|value| !value.is_empty()).map(|_| stringify!($name))),*]
    };
}
pub(super) use present;

/// Refuses an argument that `action` would ignore.
pub(super) fn only(present: &[Option<&str>], action: &str, taken: &[&str]) -> Result<()> {
    let Some(stray) = present.iter().flatten().find(|name| !taken.contains(name)) else { return Ok(()) };
    let taken = if taken.is_empty() { "no other argument".to_owned() } else { taken.join(", ") };
    Err(Error::argument(stray, format!("does not go with {action}"))
        .with_hint(format!("{action} takes {taken}")))
}

pub(super) fn required<T>(value: Option<T>, name: &str, action: &str) -> Result<T> {
    value.ok_or_else(|| Error::argument(name, format!("is required for {action}")))
}
