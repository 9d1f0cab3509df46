use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::browser::{Area, Locator};
use crate::error::{Error, Result};
use crate::store::MAX_IMAGE_BYTES;
use crate::tools::evidence::{Evidence, replay, save};
use crate::tools::{Call, CapturedPage, Effect, Needs, Receipt, Reply, Spec, Tool, setters};

/// `arc_browser_screenshot`: saves a PNG of the page as evidence. It is no action, so refs stay valid.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Screenshot {
    /// What it shows, at most 200 characters.
    alt: String,
    description: Option<String>,
    full_page: Option<bool>,
    /// Only this element.
    #[serde(rename = "ref")]
    element: Option<String>,
    /// Makes a retry safe.
    request_id: Option<String>,
}

impl Screenshot {
    /// Captures the viewport. `alt` says in up to 200 characters what it shows.
    pub fn new(alt: impl Into<String>) -> Self {
        Self { alt: alt.into(), description: None, full_page: None, element: None, request_id: None }
    }

    setters! {
        /// A longer account, of up to 2,000 characters.
        description: impl Into<String>,
        /// Captures the page from top to bottom.
        full_page: bool,
        /// Captures only the element with this ref.
        element: impl Into<String>,
        /// Names the request, so that repeating it gives the first receipt again.
        request_id: impl Into<String>,
    }
}

impl Tool for Screenshot {
    type Output = Receipt;

    const SPEC: Spec =
        Spec::new("arc_browser_screenshot", "Save a PNG of the page as evidence. Returns its receipt.")
            .needs(Needs::FullAccess)
            .effect(Effect::Additive);

    async fn run(self, call: Call) -> Result<Reply<Receipt>> {
        let Self { alt, description, full_page, element, request_id } = self;
        let (full_page, element) =
            (full_page == Some(true), element.map(|given| Locator::parse("ref", &given)).transpose()?);
        let area = match (element.clone(), full_page) {
            (None, false) => Area::Viewport,
            (None, true) => Area::FullPage,
            (Some(element), false) => Area::Element(element),
            (Some(_), true) => {
                return Err(
                    Error::argument("ref", "cannot go with `full_page`").with_hint("give one of them")
                );
            }
        };
        let fingerprint = json!([Self::SPEC.name, full_page, element.map(|element| element.to_string())]);
        let evidence = Evidence { alt, description, request_id, fingerprint };
        if let Some(first) = replay(&call, &evidence).await? {
            return Ok(first);
        }

        let mut tab = call.room.sessions.page(&call.caller.name).await?;
        call.progress("taking the screenshot");
        let capture = tab.capture(area, MAX_IMAGE_BYTES).await?;
        let location = tab.location();
        drop(tab);
        let page = CapturedPage {
            url: location.url,
            title: location.title,
            console_errors: capture.console_errors,
            blocked_requests: capture.blocked_requests,
            overflows_horizontally: capture.overflows_horizontally,
            cut_at: capture.cut_at,
        };
        save(&call, evidence, capture.png, page).await
    }
}
