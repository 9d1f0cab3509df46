//! What an agent may ask the operator's interface to show.

use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

/// A request to the operator's interface. As JSON its fields are the event's own, beside `verb`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(tag = "verb", rename_all = "snake_case")]
#[non_exhaustive]
pub enum UiVerb {
    /// Show something beside the timeline.
    #[non_exhaustive]
    OpenPreview {
        /// What to show.
        #[serde(flatten)]
        preview: Preview,
        /// The agent's name for it.
        #[serde(skip_serializing_if = "Option::is_none")]
        label: Option<String>,
        /// Whether to ask the operator first.
        presentation: Presentation,
    },
    /// Bring the event's room to the front.
    #[non_exhaustive]
    OpenRoom,
    /// Show an artifact with its receipt.
    #[non_exhaustive]
    OpenArtifact {
        /// One of the room's artifacts.
        artifact_id: String,
    },
    /// Point at the message that the event's `message_id` names.
    #[non_exhaustive]
    FocusMessage {
        /// Set if the message is an artifact's. A receipt outlasts the timeline, so it may be all that is left.
        #[serde(skip_serializing_if = "Option::is_none")]
        artifact_id: Option<String>,
    },
    /// Show one of the room's lists.
    #[non_exhaustive]
    OpenRailTab {
        /// Which.
        tab: RailTab,
    },
}

/// What [`UiVerb::OpenPreview`] shows. It has passed the room's rules.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[serde(untagged)]
#[non_exhaustive]
pub enum Preview {
    /// A page, to be shown in a sandboxed frame.
    #[non_exhaustive]
    Page {
        /// An address on loopback.
        url: String,
    },
    /// An image.
    #[non_exhaustive]
    Artifact {
        /// One of the room's artifacts.
        artifact_id: String,
    },
    /// A file, to be shown as plain text.
    File(TextFile),
}

/// A text file for the operator's eyes. It is read when the command is given, so a listener opens nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TextFile {
    /// Relative to the work folder, or absolute if it lies outside.
    pub path: String,
    /// Its content, of at most 2,000,000 bytes.
    #[serde(serialize_with = "as_str")]
    pub text: Arc<str>,
}

fn as_str<S: Serializer>(text: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(text)
}

/// How a preview reaches the operator.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Presentation {
    /// As an offer. Load nothing until it is accepted.
    Offered,
    /// At once, which the room's `auto-preview` setting allows.
    Opened,
}

/// A list that the operator's interface shows for a room.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum RailTab {
    /// Agents and their browser sessions.
    People,
    /// Targets, with their health and logs.
    Work,
    /// Artifacts.
    Receipts,
    /// Documents.
    Files,
    /// Flows, with their latest runs.
    Flows,
}
