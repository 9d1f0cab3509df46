//! What `arc_artifact` and `arc_browser_screenshot` share: from bytes to a receipt and a message.

use serde_json::Value;

use super::{CapturedPage, Receipt, wording};
use crate::error::{Error, Result};
use crate::event::EventKind;
use crate::store::{Draft, Image, RequestKey};
use crate::tools::arguments::length_within;
use crate::tools::{Call, Reply};

const MAX_ALT_CHARS: usize = 200;
const MAX_DESCRIPTION_CHARS: usize = 2000;
const MAX_REQUEST_ID_CHARS: usize = 256;
/// A page chooses its own address and title, so they are cut rather than refused.
const MAX_URL_CHARS: usize = 2000;
const MAX_TITLE_CHARS: usize = 300;

/// What a caller says about an image.
#[derive(Debug, Clone)]
pub(crate) struct Evidence {
    pub alt: String,
    pub description: Option<String>,
    pub request_id: Option<String>,
    /// The tool's name and its other arguments, which a repeated `request_id` must repeat too.
    /// Saved requests depend on its shape, so that must never change.
    pub fingerprint: Value,
}

impl Evidence {
    /// Checks the limits, and returns the request if the caller named one.
    pub(crate) fn checked(&self) -> Result<Option<RequestKey>> {
        if self.alt.trim().is_empty() {
            return Err(
                Error::argument("alt", "is empty").with_hint("say in a few words what the image shows")
            );
        }
        length_within("alt", &self.alt, 1..=MAX_ALT_CHARS)?;
        let description = self.description.as_deref().unwrap_or_default();
        length_within("description", description, 0..=MAX_DESCRIPTION_CHARS)?;
        let Some(id) = &self.request_id else { return Ok(None) };
        length_within("request_id", id, 1..=MAX_REQUEST_ID_CHARS)?;
        Ok(Some(RequestKey::new(id, &serde_json::json!([self.fingerprint, self.alt, description]))))
    }
}

/// Checks the arguments, and gives the first reply again if the `request_id` has been used. Call it
/// before the work of making an image.
#[cfg(feature = "browser")]
pub(crate) async fn replay(call: &Call, evidence: &Evidence) -> Result<Option<Reply<Receipt>>> {
    let Some(request) = evidence.checked()? else { return Ok(None) };
    let first = call.clone().blocking(move |call| call.room.services.store.replay(&call.room.id, &request));
    Ok(first.await?.map(wording::saved))
}

/// Saves a screenshot. If a racing call with the same `request_id` has won, gives its receipt.
#[cfg(feature = "browser")]
pub(crate) async fn save(
    call: &Call,
    evidence: Evidence,
    bytes: Vec<u8>,
    page: CapturedPage,
) -> Result<Reply<Receipt>> {
    call.clone().blocking(move |call| keep(call, evidence, Image::new(bytes)?, Some(page))).await
}

/// Blocks. The message is posted from here, so that it is not lost if the caller has gone.
pub(super) fn keep(
    call: &Call,
    evidence: Evidence,
    image: Image,
    page: Option<CapturedPage>,
) -> Result<Reply<Receipt>> {
    let room = &call.room;
    let draft = Draft {
        request: evidence.checked()?,
        image,
        alt: evidence.alt,
        description: evidence.description.filter(|text| !text.is_empty()),
        agent: call.caller.name.to_string(),
        message_id: room.feed.new_message_id(),
        page: page.map(|page| CapturedPage {
            url: crate::text::shorten(&page.url, MAX_URL_CHARS),
            title: crate::text::shorten(&page.title, MAX_TITLE_CHARS),
            ..page
        }),
    };
    let wanted = || room.ensure_open().and_then(|()| call.cancel.check());
    let receipt = room.services.store.save(&room.id, &draft, wanted)?;
    if !receipt.replayed {
        let Draft { agent, alt, message_id, .. } = draft;
        let artifact_id = receipt.artifact_id.clone();
        room.feed.post_as(message_id, EventKind::ArtifactSaved { agent, artifact_id, alt });
    }
    Ok(wording::saved(receipt))
}
