//! Test passwords that are typed by name.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use parking_lot::RwLock;

use crate::error::{Code, Error, Remedy, Result};
use crate::text;

const MAX_SECRETS: usize = 100;
const MAX_NAME_CHARS: usize = 100;
/// Masking a shorter one would blot out parts of ordinary words, and so give it away.
const MIN_VALUE_CHARS: usize = 4;
const MAX_VALUE_CHARS: usize = 1000;

/// Test passwords by name, in memory. Clones share them. See [`Page::set_secrets`](super::Page::set_secrets).
#[derive(Clone, Default)]
pub struct Secrets(Arc<RwLock<BTreeMap<String, String>>>);

impl Secrets {
    /// None yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Gives a password of 4 to 1,000 characters a name, in place of any other that had it.
    pub fn set(&self, name: &str, value: &str) -> Result<()> {
        check_name("name", name)?;
        if !(MIN_VALUE_CHARS..=MAX_VALUE_CHARS).contains(&value.chars().count()) {
            let problem = format!("must have {MIN_VALUE_CHARS} to {MAX_VALUE_CHARS} characters");
            return Err(Error::argument("value", problem).with_hint("a very short one could not be masked"));
        }
        if value.contains(char::is_control) {
            return Err(Error::argument("value", "has a line break or another control character")
                .with_hint("a password field takes one line"));
        }
        let mut secrets = self.0.write();
        if secrets.len() >= MAX_SECRETS && !secrets.contains_key(name) {
            return Err(Error::new(Code::TooLarge, format!("there are already {MAX_SECRETS} secrets"))
                .with_hint("remove one that is no longer needed"));
        }
        secrets.insert(name.into(), value.into());
        Ok(())
    }

    /// Returns whether there was one of that name.
    pub fn remove(&self, name: &str) -> bool {
        self.0.write().remove(name).is_some()
    }

    /// The names, in order.
    pub fn names(&self) -> Vec<String> {
        self.0.read().keys().cloned().collect()
    }

    pub(crate) fn value(&self, name: &str) -> Result<String> {
        check_name("secret", name)?;
        let value = self.0.read().get(name).cloned();
        value.ok_or_else(|| {
            let others = Some(self.names().join(", ")).filter(|names| !names.is_empty());
            let others = others.map(|names| format!("; there are {names}")).unwrap_or_default();
            Error::new(Code::SecretMissing, format!("there is no secret called {name}{others}"))
                .with_remedy(Remedy::operator("set it", format!("arc secret set {name}")))
        })
    }

    /// Each name with its value.
    pub(crate) fn all(&self) -> BTreeMap<String, String> {
        self.0.read().clone()
    }
}

impl fmt::Debug for Secrets {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Secrets").field(&self.names()).finish()
    }
}

/// A wrong name is not repeated, since it may be the password itself.
fn check_name(argument: &str, name: &str) -> Result<()> {
    let is_plain = name.chars().all(|c| c.is_alphanumeric() || "-_.".contains(c));
    if is_plain && !name.starts_with('-') && (1..=MAX_NAME_CHARS).contains(&name.chars().count()) {
        return Ok(());
    }
    let rule = format!(
        "must be a name of up to {}, digits, dots, hyphens and underscores",
        text::counted(MAX_NAME_CHARS, "letter")
    );
    Err(Error::argument(argument, rule).with_hint("such as admin-password"))
}
