//! What the actions share.

use schemars::{Schema, SchemaGenerator, json_schema};

use crate::tools::{Effect, Needs, Spec};

pub(super) const SPEC: Spec = Spec::new(
    "arc_flow",
    "Replayable proof. save(name) keeps your good browser steps since the last save, with the targets used; after \
     debugging, pass steps. Include an expect. run(name?) starts targets that are not running, replays in a fresh \
     browser and compares screenshots with the last pass: do it after each fix. list shows stale runs. get(name).",
)
.starts_processes()
.effect(Effect::Unbounded)
.private(&["text", "flow", "flows"]);

/// For the actions that start nothing, so that evidence can be read once the room is Safe again.
pub(super) const READING: Spec = SPEC.needs(Needs::Nothing).effect(Effect::ReadOnly);

/// For an argument that serves the CLI and Rust.
pub(super) fn unlisted(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"unlisted": true})
}
