use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::actions::Target;
use super::step::step_from;
use super::{failure, journal};
use crate::browser::{Area, Capture, Overrides, Page, address};
use crate::error::{Error, Remedy, Result};
use crate::store::MAX_IMAGE_BYTES;
use crate::tools::evidence::{Evidence, replay, save};
use crate::tools::{Call, CapturedPage, Effect, Note, Receipt, Reply, Spec, Tool, setters};

/// `arc_browser_screenshot`: saves a PNG of the page as evidence. It is no action, so refs stay valid.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct Screenshot {
    /// What it shows, at most 200 characters.
    alt: String,
    description: Option<String>,
    full_page: Option<bool>,
    #[serde(flatten)]
    element: Target,
    /// Makes a retry safe.
    request_id: Option<String>,
}

step_from!(Screenshot, Some("screenshot"));

impl Screenshot {
    /// Captures the viewport. `alt` says in up to 200 characters what it shows.
    pub fn new(alt: impl Into<String>) -> Self {
        Self {
            alt: alt.into(),
            description: None,
            full_page: None,
            element: Target::default(),
            request_id: None,
        }
    }

    setters! {
        /// A longer account, of up to 2,000 characters.
        description: impl Into<String>,
        /// Captures the page from top to bottom.
        full_page: bool,
        /// Names the request, so that repeating it gives the first receipt again.
        request_id: impl Into<String>,
    }

    /// Captures only the element with this ref or description.
    #[must_use]
    pub fn element(self, element: impl Into<String>) -> Self {
        Self { element: Target::new(element), ..self }
    }

    pub(super) fn plan(self) -> Result<Shot> {
        let Self { alt, description, full_page, element, request_id } = self;
        let (full_page, element) = (full_page == Some(true), element.parse()?);
        let fingerprint = json!([Self::SPEC.name, full_page, element.as_ref().map(ToString::to_string)]);
        let area = match (element, full_page) {
            (None, false) => Area::Viewport,
            (None, true) => Area::FullPage,
            (Some(element), false) => Area::Element(element),
            (Some(_), true) => {
                return Err(Error::argument("on", "and `ref` cannot go with `full_page`")
                    .with_remedy(Remedy::advice("give one of them")));
            }
        };
        let evidence = Evidence { alt, description, request_id, fingerprint };
        evidence.checked()?;
        Ok(Shot { area, evidence })
    }
}

impl Tool for Screenshot {
    type Output = Receipt;

    const SPEC: Spec = Spec::new("arc_browser_screenshot", "Save a PNG of the page, or of on, as evidence.")
        .starts_processes()
        .effect(Effect::Additive);

    async fn run(self, call: Call) -> Result<Reply<Receipt>> {
        let shot = self.clone().plan()?;
        if let Some(first) = shot.replay(&call).await? {
            return Ok(first);
        }
        let mut tab = call.room.sessions.page(call.agent()).await?;
        call.progress("taking the screenshot");
        let noted = journal::before(&mut tab, self.into()).await;
        shot.take(&call, &mut tab).await.inspect(|_| noted.done(&call, Some(&mut tab)))
    }
}

/// A screenshot whose arguments have been checked.
pub(super) struct Shot {
    area: Area,
    evidence: Evidence,
}

impl Shot {
    /// The first reply again, if its `request_id` has been used.
    pub(super) async fn replay(&self, call: &Call) -> Result<Option<Reply<Receipt>>> {
        replay(call, &self.evidence).await
    }

    pub(super) async fn take(self, call: &Call, tab: &mut Page) -> Result<Reply<Receipt>> {
        let capture = self.capture(call, tab).await?;
        self.keep(call, tab, capture).await
    }

    pub(super) async fn capture(&self, call: &Call, tab: &mut Page) -> Result<Capture> {
        tab.screenshot_within(self.area.clone(), MAX_IMAGE_BYTES)
            .await
            .map_err(|error| failure::explained(call, error))
    }

    pub(super) async fn keep(self, call: &Call, tab: &mut Page, capture: Capture) -> Result<Reply<Receipt>> {
        let Capture { png, cut_at, overflows_horizontally, visible, scroller } = capture;
        let (location, problems, masker) = (tab.location(), tab.problems(), call.room.previews.masker());
        let Overrides { conditions, lifted, mocked_requests } = tab.overrides();
        let page = CapturedPage {
            url: masker.mask(&location.url).into_owned(),
            title: masker.mask(&location.title).into_owned(),
            console_errors: problems.console_errors,
            blocked_requests: problems.blocked_requests,
            overflows_horizontally,
            cut_at,
            visible_percent: Some((visible * 100.0).round().max(1.0) as u8).filter(|&percent| percent < 100),
            scrolled_out: scroller.as_ref().map(|scroller| scroller.pixels),
            viewport: Some(tab.viewport()),
            conditions: Some(conditions),
            lifted_conditions: lifted,
            failed_requests: Some(problems.failed_requests),
            mocked_requests: Some(mocked_requests),
        };
        let note = scroller.map(|scroller| {
            Note::new(format!("{} scrolls on its own", address(&masker.mask(&scroller.selector), 80)))
                .with_remedy(Remedy::advice("scroll it and take another"))
                .with_remedy(Remedy::call("or make the window larger", "arc_browser_open").with("height", ()))
        });
        Ok(save(call, self.evidence, png, page).await?.with_notes(note))
    }
}
