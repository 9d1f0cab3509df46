//! `arc_ui_command`.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::text_file::read_text_file;
use crate::error::{Code, Error, Remedy, Result};
use crate::event::{EventKind, Presentation, Preview, RailTab, UiVerb};
use crate::policy::LoopbackUrl;
use crate::store::Key;
use crate::text::{counted, inline};
use crate::tools::arguments::{length_within, unused};
use crate::tools::{Call, Effect, Needs, Note, Reply, Spec, Tool, setters};

const MAX_LABEL_CHARS: usize = 200;

/// `arc_ui_command`: asks the operator's interface to show something.
///
/// It reaches whoever listens now, as an [`EventKind::UiCommand`], and is never stored or replayed.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct UiCommand {
    verb: Verb,
    /// On localhost.
    url: Option<String>,
    artifact_id: Option<String>,
    /// A text file.
    path: Option<String>,
    label: Option<String>,
    message_id: Option<String>,
    #[schemars(schema_with = "tab_schema", default)]
    tab: Option<RailTab>,
}

#[derive(Debug, Clone, Copy, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Verb {
    OpenPreview,
    OpenRoom,
    OpenArtifact,
    FocusMessage,
    OpenRailTab,
}

fn tab_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    let tabs = [RailTab::People, RailTab::Work, RailTab::Receipts, RailTab::Files, RailTab::Flows];
    schemars::json_schema!({"type": "string", "enum": tabs})
}

impl UiCommand {
    /// `open_preview` of a page on loopback.
    pub fn preview_url(url: impl Into<String>) -> Self {
        Self { url: Some(url.into()), ..Self::bare(Verb::OpenPreview) }
    }

    /// `open_preview` of one of the room's artifacts.
    pub fn preview_artifact(artifact_id: impl Into<String>) -> Self {
        Self { artifact_id: Some(artifact_id.into()), ..Self::bare(Verb::OpenPreview) }
    }

    /// `open_preview` of a text file, up to 2 MB of UTF-8. Only the operator sees what it holds.
    pub fn preview_file(path: impl Into<String>) -> Self {
        Self { path: Some(path.into()), ..Self::bare(Verb::OpenPreview) }
    }

    /// Brings the agent's room to the front.
    pub fn open_room() -> Self {
        Self::bare(Verb::OpenRoom)
    }

    /// Shows an artifact with its receipt.
    pub fn open_artifact(artifact_id: impl Into<String>) -> Self {
        Self { artifact_id: Some(artifact_id.into()), ..Self::bare(Verb::OpenArtifact) }
    }

    /// Points at a message in the timeline. A receipt's `message_id` works for as long as the receipt lasts.
    pub fn focus_message(message_id: impl Into<String>) -> Self {
        Self { message_id: Some(message_id.into()), ..Self::bare(Verb::FocusMessage) }
    }

    /// Shows one of the room's lists.
    pub fn open_rail_tab(tab: RailTab) -> Self {
        Self { tab: Some(tab), ..Self::bare(Verb::OpenRailTab) }
    }

    setters! {
        /// Names a preview for the operator, in up to 200 characters.
        label: impl Into<String>,
    }

    fn bare(verb: Verb) -> Self {
        Self { verb, url: None, artifact_id: None, path: None, label: None, message_id: None, tab: None }
    }

    /// Names the arguments that were given and belong to other verbs.
    fn unused(&self) -> Option<Note> {
        let used: &[&str] = match self.verb {
            Verb::OpenPreview => &["url", "artifact_id", "path", "label"],
            Verb::OpenRoom => &[],
            Verb::OpenArtifact => &["artifact_id"],
            Verb::FocusMessage => &["message_id"],
            Verb::OpenRailTab => &["tab"],
        };
        let mut given = serde_json::to_value(self).ok()?;
        let given = given.as_object_mut()?;
        let verb = given.shift_remove("verb")?;
        given.retain(|name, value| !value.is_null() && *value != "" && !used.contains(&name.as_str()));
        unused(verb.as_str()?, &Vec::from_iter(given.keys()))
    }

    /// The command as listeners get it, and the message that it points at.
    fn resolve(self, call: &Call) -> Result<(UiVerb, Option<String>)> {
        let Self { verb, url, artifact_id, path, label, message_id, tab } = self;
        let required = |name, verb| Error::argument(name, format!("is required for {verb}"));
        let verb = match verb {
            Verb::OpenPreview => open_preview(
                call,
                [url, artifact_id, path, label].map(|text| text.filter(|t| !t.is_empty())),
            )?,
            Verb::OpenRoom => UiVerb::OpenRoom,
            Verb::OpenArtifact => {
                let id = artifact_id.ok_or_else(|| required("artifact_id", "open_artifact"))?;
                UiVerb::OpenArtifact { artifact_id: owned(call, &id)? }
            }
            Verb::FocusMessage => {
                let id = message_id.ok_or_else(|| required("message_id", "focus_message"))?;
                return Ok((focus_message(call, &id)?, Some(id)));
            }
            Verb::OpenRailTab => {
                UiVerb::OpenRailTab { tab: tab.ok_or_else(|| required("tab", "open_rail_tab"))? }
            }
        };
        Ok((verb, None))
    }

    fn send(self, call: &Call) -> Result<Reply<Delivery>> {
        let unused = self.unused();
        let (verb, message_id) = self.resolve(call)?;
        let presentation = match verb {
            UiVerb::OpenPreview { presentation, .. } => Some(presentation),
            _ => None,
        };
        call.cancel.check()?;
        let event = EventKind::UiCommand { agent: call.caller.name.to_string(), verb };
        let delivery = Delivery { delivered: call.room.feed.announce(event, message_id), presentation };
        let unseen = (delivery.delivered == 0)
            .then(|| Note::new("say it in words").with_remedy(Remedy::operator("open the desk", "arc desk")));
        Ok(Reply::new(delivery.text(), delivery).with_notes(unseen).with_notes(unused))
    }
}

fn open_preview(call: &Call, [url, artifact_id, path, label]: [Option<String>; 4]) -> Result<UiVerb> {
    length_within("label", label.as_deref().unwrap_or_default(), 0..=MAX_LABEL_CHARS)?;
    let (preview, may_open) = match (url, artifact_id, path) {
        (Some(url), None, None) => {
            let url = LoopbackUrl::parse(&url, &call.room.services.reserved_ports)?;
            (Preview::Page { url: url.as_str().to_owned() }, is_running_target(call, &url))
        }
        (None, Some(id), None) => (Preview::Artifact { artifact_id: owned(call, &id)? }, true),
        (None, None, Some(path)) => {
            (Preview::File(read_text_file(&call.room, call.settings.access, &path)?), true)
        }
        _ => {
            let message = "open_preview needs exactly one of `url`, `artifact_id` and `path`";
            return Err(
                Error::new(Code::InvalidArgument, message).with_hint("make one call for each thing to show")
            );
        }
    };
    let opens = may_open && call.settings.auto_preview;
    let presentation = if opens { Presentation::Opened } else { Presentation::Offered };
    Ok(UiVerb::OpenPreview { preview, label, presentation })
}

#[cfg(feature = "preview")]
fn is_running_target(call: &Call, url: &LoopbackUrl) -> bool {
    // The operator's browser is not sealed, so a sealed target's page is only ever offered.
    call.room.previews.runs_at(url)
        && [&call.settings, &call.room.settings()].iter().all(|now| now.access == crate::Access::Full)
}

#[cfg(not(feature = "preview"))]
fn is_running_target(_: &Call, _: &LoopbackUrl) -> bool {
    false
}

fn owned(call: &Call, artifact_id: &str) -> Result<String> {
    Ok(call.room.services.store.receipt(&call.room.id, artifact_id)?.artifact_id)
}

fn focus_message(call: &Call, message_id: &str) -> Result<UiVerb> {
    let receipt = call.room.services.store.find(&call.room.id, Key::Message(message_id))?;
    if receipt.is_none() && !call.room.feed.has_message(message_id) {
        return Err(Error::new(
            Code::NotFound,
            format!("this room has no message {}", inline(message_id, 80)),
        )
        .with_remedy(Remedy::call("get a receipt's message", "arc_artifact").with("action", "get")));
    }
    Ok(UiVerb::FocusMessage { artifact_id: receipt.map(|receipt| receipt.artifact_id) })
}

/// The reply to [`UiCommand`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Delivery {
    /// How many listeners got the command. If none did, nobody ever will.
    pub delivered: usize,
    /// For a preview, whether the operator is asked first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub presentation: Option<Presentation>,
}

impl Delivery {
    fn text(&self) -> String {
        let listeners = counted(self.delivered, "listener");
        match (self.delivered, self.presentation) {
            (0, _) => "Nobody saw it: no desk is open, and it will not be shown later.".to_owned(),
            (_, Some(Presentation::Offered)) => {
                format!("Offered to the operator, who may or may not open it ({listeners}).")
            }
            (_, Some(Presentation::Opened)) => format!("Opened for the operator ({listeners})."),
            (_, None) => format!("Sent to the operator ({listeners})."),
        }
    }
}

impl Tool for UiCommand {
    type Output = Delivery;

    const SPEC: Spec = Spec::new(
        "arc_ui_command",
        "Show something on the operator's desk, if it is open. open_preview takes one of url, \
                      artifact_id or path, and a label; open_artifact artifact_id; focus_message a receipt's \
                      message_id; open_rail_tab tab.",
    )
    .needs(Needs::Nothing)
    .effect(Effect::Additive);

    async fn run(self, call: Call) -> Result<Reply<Delivery>> {
        call.blocking(|call| self.send(call)).await
    }
}
