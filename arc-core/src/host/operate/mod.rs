//! The operator's controls as JSON, for the CLI and the C ABI. Each is a thin call of the typed API.

mod fields;
#[cfg(feature = "browser")]
mod flows;
mod resources;
mod rooms;
#[cfg(feature = "browser")]
mod secrets;

use std::panic::AssertUnwindSafe;

use fields::Fields;
use futures_util::FutureExt;
use serde_json::Value;

use super::{Envelope, Host, door};
use crate::budget::MAX_REPLY_TOKENS;
use crate::error::{Error, Result};
use crate::text;
use crate::tools::Reply;
use crate::tools::arguments::suggest;

type Outcome = Result<Reply<Value>>;

macro_rules! operations {
    ($($(#[$feature:meta])* $name:literal => $run:path,)*) => {
        const NAMES: &[&str] = &[$($(#[$feature])* $name,)*];

        async fn dispatch(name: &str, fields: Fields<'_>) -> Outcome {
            match name.replace('_', "-").as_str() {
                $($(#[$feature])* $name => $run(fields).await,)*
                _ => Err(Error::argument("op", format!("cannot be \"{}\"", text::inline(name, 60)))
                    .with_hint(suggest(name, NAMES, "the operations"))),
            }
        }
    };
}

operations! {
    "room.set" => rooms::set,
    "room.allow" => rooms::allow,
    "room.show" => rooms::show,
    "room.list" => rooms::list,
    "room.remove" => rooms::remove,
    "room.new-turn" => rooms::new_turn,
    "room.post" => rooms::post,
    "room.timeline" => rooms::timeline,
    "calls" => resources::calls,
    "agent.end" => resources::end_agent,
    "buffer.open" => resources::open_buffer,
    "buffer.close" => resources::close_buffer,
    "context" => resources::context,
    #[cfg(feature = "preview")]
    "preview.stop" => resources::stop_target,
    #[cfg(feature = "browser")]
    "session.list" => resources::list_sessions,
    #[cfg(feature = "browser")]
    "session.close" => resources::close_session,
    #[cfg(feature = "store")]
    "artifact.remove" => resources::remove_artifact,
    #[cfg(feature = "store")]
    "artifact.verify" => resources::verify_artifacts,
    #[cfg(feature = "browser")]
    "flow.remove" => flows::remove,
    #[cfg(feature = "browser")]
    "flow.runs" => flows::runs,
    #[cfg(feature = "browser")]
    "report" => flows::report,
    #[cfg(feature = "browser")]
    "secret.set" => secrets::set,
    #[cfg(feature = "browser")]
    "secret.list" => secrets::list,
    #[cfg(feature = "browser")]
    "secret.remove" => secrets::remove,
}

impl Host {
    /// Runs one of the operator's commands from JSON, for a binding to another language.
    ///
    /// `op` names the command, and `workspace` or `room_id` its room. Never offer this to a model.
    ///
    /// ```
    /// # #[tokio::main] async fn main() -> arc_core::Result<()> {
    /// # let host = arc_core::Host::builder().build()?;
    /// let operation = serde_json::json!({"op": "room.set", "workspace": ".", "budget": 20000});
    /// let room = host.operate(operation).await.into_result()?;
    /// assert_eq!(room.data["budget"], 20000);
    /// # Ok(()) }
    /// ```
    pub async fn operate(&self, operation: Value) -> Envelope {
        let run = async {
            let mut fields = Fields::new(self, operation)?;
            dispatch(&fields.required::<String>("op")?, fields).await
        };
        let outcome = AssertUnwindSafe(run).catch_unwind().await;
        let counter = &self.rooms.services.counter;
        match outcome.unwrap_or_else(|_| Err(Error::internal("the operation panicked"))) {
            Ok(reply) => Ok(door::fitted(counter, reply, MAX_REPLY_TOKENS)).into(),
            Err(error) => door::capped(counter, error).into(),
        }
    }
}
