//! One element's box, styles and contrast.

use serde::{Deserialize, Serialize};
use serde_json::json;

use super::capture::{Area, Rect};
use super::memory::{Element, World};
use super::state::Page;
use super::target::IntoLocator;
use crate::browser::contrast::{Contrast, Sample};
use crate::browser::quote::quoted;
use crate::browser::tree::{Bounds, Locator};
use crate::browser::{Error, Result};

const MAX_STYLES: usize = 100;
const MAX_NAME_BYTES: usize = 200;
/// How alike an unknown style's name must be to a known one for that to be suggested.
const SUGGESTED_FROM: f64 = 0.85;

/// What [`Page::inspect`] has found.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ElementReport {
    /// Its tag, with its id or first classes.
    pub selector: String,
    /// Its border box, whether or not all of that shows.
    pub bounds: Bounds,
    /// The share of it that is not clipped, from 0 to 1. What scrolling can bring into view is not clipped.
    pub visible: f64,
    /// The share of it that is in view now, from 0 to 1.
    pub in_viewport: f64,
    /// The selector of the innermost box that clips it. `None` if nothing does but the screen's edge.
    pub clipped_by: Option<String>,
    /// The lowest of its texts' contrasts. `None` if it shows no text, or an effect recolours that.
    pub contrast: Option<Contrast>,
    /// The names and computed values of its styles, in the order in which they were asked for.
    pub styles: Vec<(String, String)>,
}

/// See `Place` in the script's `place.js`.
#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Place {
    whole: Rect,
    showing: Rect,
    visible: f64,
    in_viewport: f64,
    clipped_by: Option<String>,
}

#[derive(Deserialize)]
struct Measures {
    selector: String,
    place: Place,
    contrast: Option<Contrast>,
    sample: Option<Sample>,
    styles: Vec<(String, String)>,
}

#[derive(Deserialize)]
struct UnknownStyle {
    name: String,
    known: Vec<String>,
}

impl Page {
    /// An element's box, how much of it is clipped, its contrast, and these computed styles or else the usual
    /// ones. It is no action, so refs stay valid.
    ///
    /// ```no_run
    /// # async fn example(page: &mut arc_core::browser::Page) -> arc_core::browser::Result<()> {
    /// let save = page.inspect(r#"button "Save""#, &["color", "--accent"]).await?;
    /// assert!(save.visible == 1.0 && save.contrast.is_some_and(|contrast| contrast.ratio >= 4.5));
    /// # Ok(()) }
    /// ```
    pub async fn inspect(&mut self, on: impl IntoLocator, styles: &[&str]) -> Result<ElementReport> {
        let locator = on.into_locator()?;
        self.begin_call().await?;
        self.check_styles(styles).await?;
        let element = self.find_element(&locator).await?;
        let world = self.layout_world(Some(&element)).await?;
        let Measures { selector, place, contrast, sample, styles } =
            self.call_on(&world, "inspectElement", json!([element, styles]), &element).await?;
        let Place { whole, visible, in_viewport, clipped_by, .. } =
            self.in_top_frame(&element, place).await?;
        let sampled = match sample {
            Some(sample) => self.sample(locator, sample).await?,
            None => None,
        };
        let [x, y, width, height] =
            [whole.x, whole.y, whole.width, whole.height].map(|side| side.round() as i64);
        let mask = |text| self.memory.mask.apply(text);
        Ok(ElementReport {
            selector: mask(selector),
            bounds: Bounds { x, y, width, height },
            visible,
            in_viewport,
            clipped_by: clipped_by.map(mask),
            contrast: contrast.into_iter().chain(sampled).min_by(|a, b| a.ratio.total_cmp(&b.ratio)),
            styles: styles.into_iter().map(|(name, value)| (name, mask(value))).collect(),
        })
    }

    /// Only the browser knows which styles there are.
    async fn check_styles(&mut self, names: &[&str]) -> Result<()> {
        if names.len() > MAX_STYLES {
            return Err(Error::argument(
                "styles",
                format!("may have at most {MAX_STYLES}, not {}", names.len()),
            ));
        }
        if let Some(long) = names.iter().find(|name| name.len() > MAX_NAME_BYTES) {
            return Err(unknown_style(long, &[]));
        }
        if names.is_empty() {
            return Ok(());
        }
        let world = self.layout_world(None).await?;
        match self.call_world(&world, "unknownStyle", &json!([names]), &[]).await? {
            Some(UnknownStyle { name, known }) => Err(unknown_style(&name, &known)),
            None => Ok(()),
        }
    }

    async fn in_top_frame(&self, element: &Element, mut place: Place) -> Result<Place> {
        for (world, frame) in self.frames_around(element) {
            self.load_layout_script(&world).await?;
            place = self.call_on(&world, "placeThroughFrame", json!([frame, place]), element).await?;
        }
        Ok(place)
    }

    async fn call_on<T: serde::de::DeserializeOwned>(
        &self,
        world: &World,
        name: &str,
        arguments: serde_json::Value,
        element: &Element,
    ) -> Result<T> {
        self.call_world(world, name, &arguments, std::slice::from_ref(element)).await
    }

    async fn sample(&mut self, locator: Locator, sample: Sample) -> Result<Option<Contrast>> {
        match self.screenshot(Area::Element(locator)).await {
            Ok(capture) => Ok(crate::blocking::run(move || Ok(sample.contrast_in(&capture.png))).await?),
            // What cannot be brought into view has no pixels.
            Err(Error::Refused { .. }) => Ok(None),
            Err(error) => Err(error),
        }
    }
}

fn unknown_style(name: &str, known: &[String]) -> Error {
    // Without hyphens and letter case, `fontSize` is `font-size`.
    let bare = |name: &str| name.replace(['-', '_'], "").to_lowercase();
    let likeness = known.iter().map(|known| (strsim::jaro_winkler(&bare(known), &bare(name)), known));
    let nearest = likeness.max_by(|a, b| a.0.total_cmp(&b.0)).filter(|(alike, _)| *alike >= SUGGESTED_FROM);
    let suggestion = nearest.map(|(_, known)| format!(" (the nearest is `{known}`)")).unwrap_or_default();
    Error::argument("styles", format!("has {}, which is no CSS property{suggestion}", quoted(name, 60)))
}
