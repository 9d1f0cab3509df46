//! `arc_artifact`.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::saving::{self, Evidence};
use super::{Receipt, encoding, wording};
use crate::budget::cursor;
use crate::error::Result;
use crate::store::Image;
use crate::text::counted;
use crate::tools::{Call, Effect, Needs, Note, Reply, Spec, Tool, setters};

pub(super) const SPEC: Spec = Spec::new(
    "arc_artifact",
    "This room's saved images. put stores data_base64 (PNG, JPEG, GIF or WebP, up to 8 MiB) \
                  with alt; get gives artifact_id's receipt; list is newest first; compare tells where PNGs artifact_id and with differ.",
)
.needs(Needs::Nothing)
.effect(Effect::Additive);

/// More than a page can hold.
const FETCHED_FOR_A_PAGE: u32 = 400;

/// `arc_artifact` with `put`: keeps an image as evidence.
#[derive(Clone, Serialize)]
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
    const SPEC: Spec = SPEC.action("put");

    async fn run(self, call: Call) -> Result<Reply<Receipt>> {
        call.blocking(|call| self.keep(call)).await
    }
}

/// [`PutArtifact`] as JSON has it, with the image in base64.
#[derive(Serialize, Deserialize, JsonSchema)]
pub(super) struct PutEncoded {
    data_base64: String,
    /// What it shows, up to 200 characters.
    alt: String,
    description: Option<String>,
    /// Makes a retried put save once.
    request_id: Option<String>,
}

impl Tool for PutEncoded {
    type Output = Receipt;
    const SPEC: Spec = PutArtifact::SPEC.private(&["data_base64"]);

    async fn run(self, call: Call) -> Result<Reply<Receipt>> {
        let Self { data_base64, alt, description, request_id } = self;
        let put = move |call: &Call| {
            PutArtifact { bytes: encoding::decode(&data_base64)?, alt, description, request_id }.keep(call)
        };
        call.blocking(put).await
    }
}

/// `arc_artifact` with `get`: the receipt of one of the room's artifacts.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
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
    const SPEC: Spec = SPEC.action("get");

    async fn run(self, call: Call) -> Result<Reply<Receipt>> {
        let find = move |call: &Call| call.room.services.store.receipt(&call.room.id, &self.artifact_id);
        call.blocking(find).await.map(wording::whole)
    }
}

/// `arc_artifact` with `list`: the room's receipts, newest first.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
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
        let before = cursor::decode_optional(&this_call, self.cursor.as_deref())?;
        let (fetched, total) = (store.newest(room, before, FETCHED_FOR_A_PAGE)?, store.count(room)?);

        let mut page = call.page();
        let shown = fetched.iter().take_while(|(_, receipt)| page.push(&wording::listed(receipt))).count();
        let more = shown < fetched.len() || shown == FETCHED_FOR_A_PAGE as usize;
        let last = fetched.iter().take(shown).next_back().filter(|_| more);
        let next_cursor = last.map(|(position, _)| cursor::encode(&this_call, position));
        let note = match &next_cursor {
            Some(next) => Note::more(format!("{shown} of {}", counted(total, "artifact")), next),
            None if total == 0 => Note::new("this room has no artifacts"),
            None => Note::new(counted(total, "artifact")),
        };
        let artifacts = fetched.into_iter().take(shown).map(|(_, receipt)| receipt).collect();
        Ok(Reply::new(page.finish(), Artifacts { artifacts, total, next_cursor }).with_note(note))
    }
}

/// The reply to [`ListArtifacts`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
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
    const SPEC: Spec = SPEC.action("list");

    async fn run(self, call: Call) -> Result<Reply<Artifacts>> {
        call.blocking(|call| self.list(call)).await
    }
}
