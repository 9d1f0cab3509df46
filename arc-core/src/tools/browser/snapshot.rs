use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{WebPage, diagnostics, reply};
use crate::browser::{Outcome, Ref, TreeQuery};
use crate::budget::cursor;
use crate::error::Result;
use crate::tools::{Call, Effect, Needs, Reply, Spec, Tool, setters};

/// `arc_browser_snapshot`: reads the page again. It is no action, so earlier refs stay valid.
#[derive(Debug, Clone, Default, Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    /// Only what has this text.
    find: Option<String>,
    /// Only this subtree.
    #[serde(rename = "ref")]
    within: Option<String>,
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
        /// Goes on from the `next_cursor` of any browser tool's reply.
        cursor: impl Into<String>,
    }
}

impl Tool for Snapshot {
    type Output = WebPage;

    const SPEC: Spec = Spec::new(
        "arc_browser_snapshot",
        "Read the current page's tree. Earlier refs stay valid. On a long page prefer find.",
    )
    .needs(Needs::FullAccess)
    .effect(Effect::ReadOnly);

    async fn run(self, call: Call) -> Result<Reply<WebPage>> {
        let mut view = TreeQuery {
            find: self.find.map(|text| reply::sought("find", text)).transpose()?,
            within: self.within.map(|given| Ref::parse("ref", &given)).transpose()?,
            ..TreeQuery::default()
        };
        if let Some(given) = self.cursor {
            // The cursor knows which listing it is in.
            view =
                TreeQuery { cursor: Some(cursor::decode(&Self::SPEC.name, &given)?), ..TreeQuery::default() };
        }
        let mut tab = call.room.sessions.page(&call.caller.name).await?;
        tab.refresh().await.map_err(|error| diagnostics::with_server_log(&call, error))?;
        reply::compose(&call, &mut tab, Outcome::default(), Some(view)).await
    }
}
