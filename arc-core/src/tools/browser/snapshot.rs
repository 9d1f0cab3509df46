use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::content::{Content, overview};
use super::reply::WebPage;
use super::tree::{self, Position, SNAPSHOT_TOOL, Style};
use super::{failure, reply};
use crate::browser::{Locator, Outcome, TreeQuery};
use crate::budget::cursor;
use crate::error::{Error, Result};
use crate::tools::{Call, Effect, Reply, Spec, Tool, setters};

/// `arc_browser_snapshot`: reads the page again. It is no action, so earlier refs stay valid.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    /// Only what has this text.
    find: Option<String>,
    /// Only this subtree.
    #[serde(rename = "ref")]
    within: Option<String>,
    /// The same, by a description.
    on: Option<String>,
    /// Add each node's [x,y widthxheight], and the shapes of drawings.
    boxes: Option<bool>,
    cursor: Option<String>,
}

impl Snapshot {
    /// Reads the whole page or, if that does not fit, the viewport first.
    pub fn new() -> Self {
        Self::default()
    }

    setters! {
        /// Shows only the nodes that hold this text, in any letter case, with their ancestors.
        find: impl Into<String>,
        /// Shows only what lies in the node with this ref, or under it if it is a heading.
        within: impl Into<String>,
        /// The same, for the node that a description such as `dialog "Share"` matches.
        on: impl Into<String>,
        /// Adds each node's place and size, and the shapes and colours of drawings.
        boxes: bool,
        /// Goes on from the `next_cursor` of any browser tool's reply.
        cursor: impl Into<String>,
    }
}

impl Tool for Snapshot {
    type Output = WebPage;

    const SPEC: Spec = Spec::new(
        SNAPSHOT_TOOL,
        "Read the current page's tree. Earlier refs stay valid. On a long page prefer find.",
    )
    .starts_processes()
    .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<WebPage>> {
        let find = self.find.map(|text| reply::sought("find", text)).transpose()?;
        let within = match (self.within, self.on) {
            (Some(given), Some(on)) if given != on => {
                return Err(
                    Error::argument("on", "names another part than `ref` does").with_hint("give one of them")
                );
            }
            (_, Some(given)) => Some(Locator::parse("on", &given)?),
            (given, None) => given.map(|given| Locator::parse("ref", &given)).transpose()?,
        };
        let position: Option<Position> =
            self.cursor.map(|given| cursor::decode(&SNAPSHOT_TOOL, &given)).transpose()?;
        let style = Style {
            whole_page: find.is_none() && within.is_none(),
            boxes: self.boxes == Some(true),
            ..Style::default()
        };
        let query = overview(&call).boxes(style.boxes);
        let query = find.into_iter().fold(query, TreeQuery::find);
        let query = within.into_iter().fold(query, TreeQuery::within);

        let mut tab = call.room.sessions.page(&call.caller.name).await?;
        tab.refresh().await.map_err(|error| failure::explained(&call, error))?;
        let content = Content::unless_halted(match position {
            // The cursor knows which listing it is in.
            Some(position) => {
                tree::resume(&mut tab, position).await.map(|listing| Content::More(listing, position.1))
            }
            None => tab.read(query).await.map(|tree| Content::Tree(tree, style)),
        })?;
        reply::compose_with(&call, &mut tab, Outcome::default(), content).await
    }
}
