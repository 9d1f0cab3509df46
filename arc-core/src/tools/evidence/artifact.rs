//! `arc_artifact`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::saving::{self, Evidence};
use super::{Receipt, encoding, given, wording};
use crate::budget::cursor;
use crate::error::Result;
use crate::store::Image;
use crate::text::counted;
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};

const SPEC: Spec = Spec::new(
    "arc_artifact",
    "This room's saved images. put stores data_base64 (PNG, JPEG, GIF or WebP, up to 8 MiB) \
                  with alt; get gives artifact_id's receipt; list is newest first.",
)
.needs(Needs::Nothing)
.effect(Effect::Additive);

/// More than a page can hold.
const FETCHED_FOR_A_PAGE: u32 = 400;

/// `arc_artifact` with `put`: keeps an image as evidence.
#[derive(Clone, serde::Serialize)]
pub struct PutArtifact {
    #[serde(skip)]
    bytes: Vec<u8>,
    alt: String,
    description: Option<String>,
    request_id: Option<String>,
}

impl PutArtifact {
    /// Saves a PNG, JPEG, GIF or WebP file of up to 8 MiB. `alt` says what it shows, in up to 200 characters.
    pub fn new(bytes: impl Into<Vec<u8>>, alt: impl Into<String>) -> Self {
        Self { bytes: bytes.into(), alt: alt.into(), description: None, request_id: None }
    }

    setters! {
        /// A longer account, of up to 2,000 characters.
        description: impl Into<String>,
        /// Makes the call safe to repeat: the same id with the same arguments gives the first receipt.
        request_id: impl Into<String>,
    }

    fn keep(self, call: &Call) -> Result<Reply<Receipt>> {
        let Self { bytes, alt, description, request_id } = self;
        let image = Image::new(bytes)?;
        let fingerprint = json!([SPEC.name, image.sha256()]);
        saving::keep(call, Evidence { alt, description, request_id, fingerprint }, image, None)
    }
}

impl fmt::Debug for PutArtifact {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bytes = self.bytes.len();
        f.debug_struct("PutArtifact").field("bytes", &bytes).field("alt", &self.alt).finish_non_exhaustive()
    }
}

impl Tool for PutArtifact {
    type Output = Receipt;
    const SPEC: Spec = SPEC;

    async fn run(self, call: Call) -> Result<Reply<Receipt>> {
        call.blocking(|call| self.keep(call)).await
    }
}

/// `arc_artifact` with `get`: the receipt of one of the room's artifacts.
#[derive(Debug, Clone, serde::Serialize)]
pub struct GetArtifact {
    artifact_id: String,
}

impl GetArtifact {
    /// Another room's artifact is `not_found`.
    pub fn new(artifact_id: impl Into<String>) -> Self {
        Self { artifact_id: artifact_id.into() }
    }
}

impl Tool for GetArtifact {
    type Output = Receipt;
    const SPEC: Spec = SPEC;

    async fn run(self, call: Call) -> Result<Reply<Receipt>> {
        let find = move |call: &Call| call.room.services.store.receipt(&call.room.id, &self.artifact_id);
        call.blocking(find).await.map(wording::whole)
    }
}

/// `arc_artifact` with `list`: the room's receipts, newest first.
#[derive(Debug, Clone, Default, serde::Serialize)]
pub struct ListArtifacts {
    cursor: Option<String>,
}

impl ListArtifacts {
    /// Lists as many as one reply holds.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Goes on from an earlier reply's `next_cursor`.
        cursor: impl Into<String>,
    }

    fn list(self, call: &Call) -> Result<Reply<Artifacts>> {
        let (store, room) = (&call.room.services.store, &call.room.id);
        let this_call = (SPEC.name, room);
        let before = self.cursor.map(|given| cursor::decode(&this_call, &given)).transpose()?;
        let (fetched, total) = (store.newest(room, before, FETCHED_FOR_A_PAGE)?, store.count(room)?);

        let mut page = call.page();
        let shown = fetched.iter().take_while(|(_, receipt)| page.push(&wording::listed(receipt))).count();
        let more = shown < fetched.len() || shown == FETCHED_FOR_A_PAGE as usize;
        let last = fetched.iter().take(shown).next_back().filter(|_| more);
        let next_cursor = last.map(|(position, _)| cursor::encode(&this_call, position));
        let footer = match &next_cursor {
            Some(next) => cursor::footer(&format!("{shown} of {}", counted(total, "artifact")), next),
            None if total == 0 => "This room has no artifacts.".to_owned(),
            None => format!("[{}]", counted(total, "artifact")),
        };
        let artifacts = fetched.into_iter().take(shown).map(|(_, receipt)| receipt).collect();
        Ok(Reply::new(page.finish(&footer), Artifacts { artifacts, total, next_cursor }))
    }
}

/// The reply to [`ListArtifacts`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Artifacts {
    /// The receipts on this page, newest first.
    pub artifacts: Vec<Receipt>,
    /// How many the room has.
    pub total: usize,
    /// Set when older ones remain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub next_cursor: Option<String>,
}

impl Tool for ListArtifacts {
    type Output = Artifacts;
    const SPEC: Spec = SPEC;

    async fn run(self, call: Call) -> Result<Reply<Artifacts>> {
        call.blocking(|call| self.list(call)).await
    }
}

/// The tool as the catalog has it.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct ArtifactCall {
    action: Action,
    data_base64: Option<String>,
    /// What it shows, up to 200 characters.
    alt: Option<String>,
    description: Option<String>,
    /// Makes a retried put save once.
    request_id: Option<String>,
    artifact_id: Option<String>,
    cursor: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
enum Action {
    Put,
    Get,
    List,
}

#[derive(Serialize)]
#[serde(untagged)]
pub(super) enum Answer {
    One(Box<Receipt>),
    Many(Artifacts),
}

impl Tool for ArtifactCall {
    type Output = Answer;
    const SPEC: Spec = SPEC;

    async fn run(self, call: Call) -> Result<Reply<Answer>> {
        let Self { action, data_base64, alt, description, request_id, artifact_id, cursor } = self;
        let present = given::present!(data_base64, alt, description, request_id, artifact_id, cursor);
        let one = |reply: Reply<Receipt>| reply.map(|receipt| Answer::One(receipt.into()));
        match action {
            Action::Put => {
                given::only(&present, "put", &["data_base64", "alt", "description", "request_id"])?;
                let data = given::required(data_base64, "data_base64", "put")?;
                let alt = given::required(alt, "alt", "put")?;
                let put = move |call: &Call| {
                    PutArtifact { bytes: encoding::decode(&data)?, alt, description, request_id }.keep(call)
                };
                call.blocking(put).await.map(one)
            }
            Action::Get => {
                given::only(&present, "get", &["artifact_id"])?;
                GetArtifact::new(given::required(artifact_id, "artifact_id", "get")?).run(call).await.map(one)
            }
            Action::List => {
                given::only(&present, "list", &["cursor"])?;
                Ok(ListArtifacts { cursor }.run(call).await?.map(Answer::Many))
            }
        }
    }
}
