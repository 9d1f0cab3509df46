//! The `artifact` and `ui` commands.

use std::path::PathBuf;

use arc_core::Result;
use base64::Engine;
use clap::{ArgGroup, Args, Subcommand};
use serde_json::{Value, json};

use super::documents::Paging;
use super::{Plan, Then, input};

pub const ARTIFACT_EXAMPLES: &str = "\
Examples:
  arc artifact add chart.png \"Sign-ups by week\"
  arc artifact list
  arc artifact verify";

pub const UI_EXAMPLES: &str = "\
Examples:
  arc ui open-preview --url localhost:5173 --label \"The new form\"
  arc ui open-rail-tab receipts

A command reaches the desks that are open now (arc desk), and is not kept for later.";

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Artifact {
    /// Store a PNG, JPEG, GIF or WebP
    Add {
        /// The image, or - for stdin
        file: PathBuf,
        #[command(flatten)]
        caption: Caption,
    },
    /// List the room's receipts
    List {
        #[command(flatten)]
        paging: Paging,
    },
    /// Show one receipt
    Get {
        /// The artifact's id
        id: String,
        /// Also write a copy of the image here
        #[arg(short, long, value_name = "FILE")]
        output: Option<PathBuf>,
    },
    /// Count the pixels in which two PNGs differ, and say where
    Compare {
        /// One artifact's id
        id: String,
        /// The other's
        with: String,
    },
    /// Remove an artifact
    Remove {
        /// The artifact's id
        id: String,
    },
    /// Check every image against its SHA-256
    Verify,
}

#[derive(Debug, Args)]
pub struct Caption {
    /// What the image shows, in up to 200 characters
    #[arg(required_unless_present = "alt_flag")]
    alt: Option<String>,
    #[arg(long = "alt", hide = true, conflicts_with = "alt")]
    alt_flag: Option<String>,
    /// More about it, in up to 2,000 characters
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    /// Makes a repeated command return the first receipt
    #[arg(long, value_name = "ID")]
    request_id: Option<String>,
}

#[derive(Debug, Subcommand)]
#[command(defer = true)]
pub enum Ui {
    /// Offer a page, an image or a text file in the split pane
    #[command(alias = "open_preview", group = ArgGroup::new("what").required(true))]
    OpenPreview {
        /// A page on loopback
        #[arg(long, group = "what")]
        url: Option<String>,
        /// An artifact
        #[arg(long, group = "what", value_name = "ID", alias = "artifact-id")]
        artifact: Option<String>,
        /// A text file
        #[arg(long, group = "what")]
        path: Option<String>,
        /// A title for it
        #[arg(long, value_name = "TEXT")]
        label: Option<String>,
    },
    /// Bring this room to the front
    #[command(alias = "open_room")]
    OpenRoom,
    /// Show an artifact with its receipt
    #[command(alias = "open_artifact")]
    OpenArtifact {
        /// The artifact's id
        id: String,
    },
    /// Point at a message in the timeline
    #[command(alias = "focus_message")]
    FocusMessage {
        /// The message's id
        id: String,
    },
    /// Switch the rail's tab
    #[command(alias = "open_rail_tab")]
    OpenRailTab {
        /// The tab
        #[arg(value_parser = ["people", "work", "receipts", "files", "flows"])]
        tab: String,
    },
}

impl Caption {
    pub(super) fn add_to(self, mut arguments: Value) -> Value {
        arguments["alt"] = self.alt.or(self.alt_flag).into();
        arguments["description"] = self.description.into();
        arguments["request_id"] = self.request_id.into();
        arguments
    }
}

impl Artifact {
    pub fn plan(self) -> Result<Plan> {
        const TOOL: &str = "arc_artifact";
        Ok(match self {
            Self::Add { file, caption } => {
                let data = base64::engine::general_purpose::STANDARD.encode(input::bytes(&file)?);
                Plan::call(TOOL, caption.add_to(json!({ "action": "put", "data_base64": data })))
            }
            Self::List { paging } => paging.call(TOOL, json!({ "action": "list" })),
            Self::Get { id, output } => Plan::call(TOOL, json!({ "action": "get", "artifact_id": id }))
                .then(output.map(Then::SaveImage)),
            Self::Compare { id, with } => {
                Plan::call(TOOL, json!({ "action": "compare", "artifact_id": id, "with": with }))
            }
            Self::Remove { id } => Plan::Operate(json!({ "op": "artifact.remove", "artifact_id": id })),
            Self::Verify => Plan::Operate(json!({ "op": "artifact.verify" })),
        })
    }
}

impl Ui {
    pub fn plan(self) -> Plan {
        let arguments = match self {
            Self::OpenPreview { url, artifact, path, label } => {
                json!({ "verb": "open_preview", "url": url, "artifact_id": artifact, "path": path, "label": label })
            }
            Self::OpenRoom => json!({ "verb": "open_room" }),
            Self::OpenArtifact { id } => json!({ "verb": "open_artifact", "artifact_id": id }),
            Self::FocusMessage { id } => json!({ "verb": "focus_message", "message_id": id }),
            Self::OpenRailTab { tab } => json!({ "verb": "open_rail_tab", "tab": tab }),
        };
        Plan::call("arc_ui_command", arguments)
    }
}
