use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::{Bounds, ElementReport, Locator, address};
use crate::error::{Remedy, Result};
use crate::text::{self, counted};
use crate::tools::browser::failure;
use crate::tools::browser::reply::overrides_note;
use crate::tools::{Call, Note, Reply, Spec, Tool};

/// A style's value may hold a whole image.
const MAX_VALUE_CHARS: usize = 300;
const MAX_SELECTOR_CHARS: usize = 80;

/// `arc_browser_inspect` with `what: element`: one element's box, clipping, contrast and computed styles.
///
/// ```no_run
/// # async fn example(agent: arc_core::Agent) -> arc_core::Result<()> {
/// let save = agent.call(arc_core::tools::InspectElement::new(r#"button "Save""#)).await?;
/// println!("{} px wide, in {}", save.bounds.width, save.styles["color"]);
/// # Ok(()) }
/// ```
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub struct InspectElement {
    on: String,
    styles: Option<Vec<String>>,
}

impl InspectElement {
    /// Inspects the element with this ref or description, and gives its usual styles.
    pub fn new(on: impl Into<String>) -> Self {
        Self { on: on.into(), styles: None }
    }

    /// Gives these CSS properties in place of the usual ones.
    #[must_use]
    pub fn styles(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { styles: Some(names.into_iter().map(Into::into).collect()), ..self }
    }
}

/// The reply to [`InspectElement`].
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct InspectedElement {
    /// Its tag, with its id or first classes.
    pub selector: String,
    /// Its border box. In JSON it is `box`.
    #[serde(rename = "box")]
    pub bounds: Bounds,
    /// The share of it that is not clipped, from 0 to 1. What scrolling can bring into view is not clipped.
    pub visible: f64,
    /// The share of it that is in view now.
    pub in_viewport: f64,
    /// The selector of the box that clips it, unless that is the screen.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub clipped_by: Option<String>,
    /// The lowest WCAG ratio of its texts against what is behind them, from 1 to 21.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contrast: Option<f64>,
    /// Computed values by name.
    pub styles: BTreeMap<String, String>,
}

impl Tool for InspectElement {
    type Output = InspectedElement;

    const SPEC: Spec = super::spec("element");

    async fn run(self, call: Call) -> Result<Reply<InspectedElement>> {
        let on = Locator::parse("on", &self.on)?;
        let names: Vec<_> = self.styles.iter().flatten().map(|name| name.trim()).collect();
        let mut tab = call.room.sessions.page(call.agent()).await?;
        let report = tab.inspect(on, &names).await.map_err(|error| failure::explained(&call, error))?;

        let mut page = call.page();
        let staged = overrides_note(&tab);
        page.set_aside(&staged.iter().map(ToString::to_string).collect::<String>());
        page.push(&summary(&report));
        let ElementReport { selector, bounds, visible, in_viewport, clipped_by, contrast, styles, .. } =
            report;
        let asked = styles.len();
        let styles: BTreeMap<_, _> = (styles.into_iter())
            .map(|(name, value)| (name, text::shorten(&value, MAX_VALUE_CHARS)))
            .take_while(|(name, value)| {
                let shown =
                    if value.is_empty() { "(no value)".into() } else { text::inline(value, usize::MAX) };
                page.push(&format!("{name}: {shown}"))
            })
            .collect();
        let note = (styles.len() < asked).then(|| {
            Note::new(format!("{} did not fit", counted(asked - styles.len(), "style")))
                .with_remedy(Remedy::advice("ask for fewer"))
        });
        let (visible, in_viewport) = (percent(visible) / 100.0, percent(in_viewport) / 100.0);
        let contrast = contrast.map(|contrast| contrast.rounded());
        let data = InspectedElement { selector, bounds, visible, in_viewport, clipped_by, contrast, styles };
        Ok(Reply::new(page.finish(), data).with_notes(staged).with_notes(note))
    }
}

fn percent(share: f64) -> f64 {
    (share * 100.0).round()
}

fn summary(report: &ElementReport) -> String {
    let Bounds { x, y, width, height, .. } = report.bounds;
    let (visible, in_view) = (percent(report.visible), percent(report.in_viewport));
    let mut text = format!("{} [{x},{y} {width}x{height}], ", address(&report.selector, MAX_SELECTOR_CHARS));
    text += &match &report.clipped_by {
        _ if visible == 100.0 => "not clipped".into(),
        _ if width == 0 || height == 0 => "has no size".into(),
        Some(clipper) => format!("{visible}% visible, cut off by {}", address(clipper, MAX_SELECTOR_CHARS)),
        None => format!("{visible}% visible, cut off by the screen's edge"),
    };
    if in_view < visible {
        text += &format!(", {in_view}% in view without scrolling");
    }
    text.extend(report.contrast.map(|contrast| format!("\ncontrast {contrast}")));
    text
}
