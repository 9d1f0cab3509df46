//! What the actions of `arc_browser_act` share.

use std::time::Duration;

use futures_util::future::BoxFuture;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::browser::{self, FieldText, Locator, Outcome, Page, Point, Position};
use crate::error::{Error, Remedy, Result};
use crate::tools::arguments::{length_within, within};
use crate::tools::browser::content::Content;
use crate::tools::browser::reply::Extras;
use crate::tools::browser::view::View;
use crate::tools::browser::{Step, failure, journal, reply};
use crate::tools::{Call, Effect, Note, Reply, Spec};

const MAX_TEXT_CHARS: usize = 100_000;

pub(super) const SPEC: Spec = Spec::new(
    "arc_browser_act",
    "Act on the page and wait for the result. Each action ends all refs, so prefer a description in `on`, which \
     returns only the lines added (+) and removed (-). click(on, button?, count?, keys?), hover(on), drag(on; to | dx, dy | path), \
     type(on, text) replaces a field's content or sets a slider, and without on types at the focus, \
     select(on, text | options), fill(fields), press(key, count?), scroll(on?, dx?, dy?), back, forward, reload, \
     wait(seconds?, on? | text?), dialog(accept, text?), expect(on, count? | text | url | clean; absent?, seconds?) \
     fails unless the page is so. click, hover and drag take x, y.",
)
.starts_processes()
.effect(Effect::Unbounded)
.private(&["text"]);

/// One action of `arc_browser_act`, which can also be a step.
pub(in crate::tools::browser) trait Action {
    /// Checks the arguments.
    fn plan(self) -> Result<Plan>;
}

type Perform = Box<dyn for<'a> FnOnce(&'a mut Page) -> BoxFuture<'a, browser::Result<Outcome>> + Send>;

/// An action whose arguments have been checked.
pub(in crate::tools::browser) struct Plan {
    /// What the reply shows. Without one, it shows the tree only after a navigation.
    pub view: Option<View>,
    /// What the reply says if the action succeeds and is the whole call.
    pub success: Option<&'static str>,
    pub perform: Perform,
}

impl Plan {
    pub(super) fn new(
        view: Option<View>,
        perform: impl for<'a> FnOnce(&'a mut Page) -> BoxFuture<'a, browser::Result<Outcome>> + Send + 'static,
    ) -> Result<Self> {
        Ok(Self { view, success: None, perform: Box::new(perform) })
    }

    pub(super) async fn run(self, call: Call, step: Step) -> Result<Reply<reply::WebPage>> {
        let mut tab = call.room.sessions.page(call.agent()).await?;
        call.progress("waiting for the page");
        let noted = journal::before(&mut tab, step).await;
        let outcome = match (self.perform)(&mut tab).await {
            Ok(outcome) => outcome,
            Err(error) => return Err(failure::with_page(&call, &mut tab, error).await),
        };
        noted.done(&call, Some(&mut tab));
        let view = self.view.unwrap_or(if outcome.navigated { View::Tree } else { View::None });
        let content = Content::read(&call, &mut tab, view).await?;
        let extras = Extras { notes: self.success.map(Note::new).into_iter().collect(), ..Extras::default() };
        reply::compose_all(&call, &mut tab, outcome, content, extras).await
    }
}

/// Makes a request with a `shown` field an action of the tool.
macro_rules! action {
    ($name:ident, $action:literal) => {
        impl $crate::tools::Tool for $name {
            type Output = $crate::tools::browser::reply::WebPage;

            const SPEC: $crate::tools::Spec = super::common::SPEC.action($action);

            async fn run(
                self,
                call: $crate::tools::Call,
            ) -> $crate::Result<$crate::tools::Reply<Self::Output>> {
                super::common::Action::plan(self.clone())?.run(call, self.into()).await
            }
        }

        impl $name {
            /// What the reply shows of the page. After an action on a description, the default is its changes.
            #[must_use]
            pub fn view(mut self, view: $crate::tools::browser::view::View) -> Self {
                self.shown.view = Some(view);
                self
            }

            /// Whether the reply has the page's tree even if the action did not navigate.
            #[must_use]
            pub fn snapshot(mut self, wanted: bool) -> Self {
                self.shown.snapshot = Some(wanted);
                self
            }
        }
    };
}
pub(super) use action;

/// What a reply is asked to show.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(super) struct Shown {
    pub view: Option<View>,
    pub snapshot: Option<bool>,
}

impl Shown {
    /// For an action on these elements that otherwise shows the tree.
    pub(super) fn or_tree<'a>(&self, on: impl IntoIterator<Item = &'a Locator>) -> Option<View> {
        self.or_nothing(on).or(Some(View::Tree))
    }

    /// For one that otherwise shows nothing, unless it navigates.
    pub(super) fn or_nothing<'a>(&self, on: impl IntoIterator<Item = &'a Locator>) -> Option<View> {
        let is_described = on.into_iter().any(|locator| matches!(locator, Locator::Description(_)));
        let asked = self.view.or((self.snapshot == Some(true)).then_some(View::Tree));
        asked.or(is_described.then_some(View::Changes))
    }
}

/// An element, under either of its argument's names.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(in crate::tools::browser) struct Target {
    on: Option<String>,
    #[serde(rename = "ref")]
    reference: Option<String>,
}

impl Target {
    pub(in crate::tools::browser) fn new(on: impl Into<String>) -> Self {
        Self { on: Some(on.into()), reference: None }
    }

    /// `prefix` places the arguments in an error, as in `fields[2].`.
    pub(in crate::tools::browser) fn parse_in(&self, prefix: &str) -> Result<Option<Locator>> {
        let parse = |name: &str, given: &Option<String>| {
            let given = given.as_deref().filter(|given| !given.is_empty());
            given.map(|given| Locator::parse(&format!("{prefix}{name}"), given)).transpose()
        };
        match (parse("on", &self.on)?, parse("ref", &self.reference)?) {
            (Some(on), Some(reference)) if on != reference => {
                Err(Error::argument(&format!("{prefix}on"), "names another element than `ref` does")
                    .with_remedy(Remedy::advice("give one of them")))
            }
            (on, reference) => Ok(on.or(reference)),
        }
    }

    pub(in crate::tools::browser) fn parse(&self) -> Result<Option<Locator>> {
        self.parse_in("")
    }

    pub(super) fn required(&self) -> Result<Locator> {
        self.parse()?.ok_or_else(|| missing_target("on"))
    }
}

pub(super) fn missing_target(name: &str) -> Error {
    Error::argument(name, "or `ref` is required")
        .with_remedy(Remedy::advice(r#"give a ref such as @e3, or a description such as button "Save""#))
}

/// An element, a point in one, or a point in the viewport.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub(super) struct Spot {
    #[serde(flatten)]
    pub target: Target,
    /// Pixels from the top left of on, or of the viewport.
    pub x: Option<f64>,
    pub y: Option<f64>,
}

impl Spot {
    pub(super) fn on(on: impl Into<String>) -> Self {
        Self { target: Target::new(on), x: None, y: None }
    }

    pub(super) fn at(self, x: f64, y: f64) -> Self {
        Self { x: Some(x), y: Some(y), ..self }
    }

    /// The position, and the element that it is on.
    pub(super) fn parse(&self) -> Result<(Position, Option<Locator>)> {
        let point = match (self.x, self.y) {
            // Some models send every argument.
            (None | Some(0.0), None | Some(0.0)) => None,
            (Some(x), Some(y)) => Some(Point::new(x, y)),
            (Some(_), None) => return Err(Error::argument("y", "is required with `x`")),
            (None, Some(_)) => return Err(Error::argument("x", "is required with `y`")),
        };
        let on = self.target.parse()?;
        let position = match (on.clone(), point) {
            (Some(on), None) => Position::On(on),
            (Some(on), Some(point)) => Position::Within(on, point),
            (None, Some(point)) => Position::Viewport(point),
            (None, None) => return Err(missing_target("on")),
        };
        Ok((position, on))
    }
}

/// Text to enter. It may be a password, so `Debug` leaves it out.
#[derive(Clone, Serialize, Deserialize, JsonSchema)]
#[serde(transparent)]
pub(super) struct Typed(#[schemars(length(min = 0))] pub String);

impl Typed {
    pub(super) fn checked(self, name: &str) -> Result<String> {
        length_within(name, &self.0, 0..=MAX_TEXT_CHARS).map(|()| self.0)
    }
}

impl std::fmt::Debug for Typed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("..")
    }
}

/// What goes into a field.
#[derive(Debug, Clone, Serialize, Deserialize, JsonSchema)]
pub(super) struct FieldContent {
    pub text: Option<Typed>,
    /// A test password's name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub secret: Option<String>,
}

impl FieldContent {
    pub(super) fn text(text: impl Into<String>) -> Self {
        Self { text: Some(Typed(text.into())), secret: None }
    }

    pub(super) fn secret(name: impl Into<String>) -> Self {
        Self { text: None, secret: Some(name.into()) }
    }

    /// `prefix` places the arguments in an error, as in `fields[2].`.
    pub(super) fn checked(self, prefix: &str) -> Result<FieldText> {
        let name = format!("{prefix}text");
        match (self.text, self.secret) {
            (Some(Typed(text)), Some(_)) if !text.is_empty() => {
                Err(Error::argument(&name, "cannot go with `secret`"))
            }
            (_, Some(secret)) => Ok(FieldText::Secret(secret)),
            (Some(text), None) => text.checked(&name).map(FieldText::Plain),
            (None, None) => {
                Err(Error::argument(&name, "is required").with_hint("or name a password with `secret`"))
            }
        }
    }
}

pub(super) fn seconds(given: f64, most: f64) -> Result<Duration> {
    within("seconds", given, 0.2..=most).map(Duration::from_secs_f64)
}
