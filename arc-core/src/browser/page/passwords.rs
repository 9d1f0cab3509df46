//! Keeping a secret out of every field but a password's, and noting which texts went into one.

use std::fmt;

use serde::Deserialize;
use serde_json::json;

use super::memory::Element;
use super::state::Page;
use crate::browser::{Result, Secrets};
use crate::error::{Code, Error};

/// What to put in a field. Any string converts into it.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum FieldText {
    /// This text.
    Plain(String),
    /// The [secret](Secrets) of this name, which goes only into a field that hides what it holds.
    Secret(String),
}

impl<T: Into<String>> From<T> for FieldText {
    fn from(text: T) -> Self {
        Self::Plain(text.into())
    }
}

impl fmt::Debug for FieldText {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Plain(_) => f.write_str("Plain(..)"),
            Self::Secret(name) => f.debug_tuple("Secret").field(name).finish(),
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Secrecy {
    None,
    /// It is for a password, which it now shows.
    Revealed,
    Hidden,
}

impl Page {
    /// Lets [`FieldText::Secret`] name these. To keep them out of trees too, use [`set_mask`](Self::set_mask).
    pub fn set_secrets(&mut self, secrets: &Secrets) {
        self.memory.passwords.secrets = secrets.clone();
    }

    /// Which fields of the last typing or filling were for passwords, counted from 0.
    pub(crate) fn take_password_fields(&mut self) -> Vec<usize> {
        std::mem::take(&mut self.memory.passwords.entered)
    }

    /// The characters to enter, and whether they are a secret's.
    pub(super) fn resolve_text(&mut self, text: FieldText) -> Result<(String, bool)> {
        self.memory.passwords.entered.clear();
        Ok(match text {
            FieldText::Plain(text) => (text, false),
            FieldText::Secret(name) => (self.memory.passwords.secrets.value(&name)?, true),
        })
    }

    /// Call it before text goes into the field with this index, or to the focus.
    pub(super) async fn check_password(
        &mut self,
        field: Option<&Element>,
        index: usize,
        is_secret: bool,
    ) -> Result<()> {
        let mut secrecy: Secrecy =
            self.call_reader("secrecyOf", json!([field]), field.cloned().as_slice()).await?;
        for frame in self.memory.worlds.iter().skip(1).filter(|_| field.is_none()) {
            secrecy = secrecy
                .max(self.call_world(frame, "secrecyOf", &json!([null]), &[]).await.unwrap_or(Secrecy::None));
        }
        if is_secret && secrecy != Secrecy::Hidden {
            let field = field.map_or("what has the focus".into(), ToString::to_string);
            let problem =
                if secrecy == Secrecy::None { "is not a password field" } else { "shows what it holds" };
            return Err(Error::new(
                Code::NotActionable,
                format!("{field} {problem}, so the secret was not typed"),
            )
            .with_hint("a secret goes only into a field that hides its content")
            .into());
        }
        self.memory.passwords.entered.extend((secrecy != Secrecy::None).then_some(index));
        Ok(())
    }
}
