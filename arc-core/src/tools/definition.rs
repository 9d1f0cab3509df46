//! What it takes to define a tool.

use std::time::Duration;

use serde::Serialize;

use super::{Call, Reply, Spec};
use crate::error::Result;

/// A request that [`Agent::call`](crate::Agent::call) can run.
///
/// Implement it for a type of your own, and pass that to [`HostBuilder::tool`](crate::HostBuilder::tool).
/// A request serialises to its arguments, which is how an observer learns what was asked.
pub trait Tool: Serialize + Send + Sized + 'static {
    /// The typed result, which is the envelope's `data` in JSON.
    type Output: Serialize + Send + 'static;

    /// Its name and description, and what it needs.
    const SPEC: Spec;

    /// How long the call may run before it gets `timeout`.
    fn deadline(&self) -> Duration {
        Duration::from_secs(120)
    }

    /// Does the work, once the room has allowed it. The future is dropped if the call is cancelled.
    fn run(self, call: Call) -> impl Future<Output = Result<Reply<Self::Output>>> + Send;
}

/// Inside an `impl` of a request, writes a chaining setter for each of its `Option` fields.
macro_rules! setters {
    ($($(#[$doc:meta])* $field:ident: $type:ty,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $field(mut self, $field: $type) -> Self {
            self.$field = Some($field.into());
            self
        }
    )*};
}
pub(crate) use setters;

/// The same for fields that are lists of strings.
macro_rules! list_setters {
    ($($(#[$doc:meta])* $field:ident,)*) => {$(
        $(#[$doc])*
        #[must_use]
        pub fn $field(mut self, $field: impl IntoIterator<Item = impl Into<String>>) -> Self {
            self.$field = Some($field.into_iter().map(Into::into).collect());
            self
        }
    )*};
}
pub(crate) use list_setters;
