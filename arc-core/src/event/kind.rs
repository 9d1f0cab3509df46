use serde::Serialize;

use super::{CallEvent, UiVerb};

/// The type of an [`Event`](super::Event), with its own fields.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[serde(tag = "type", rename_all = "snake_case")]
#[non_exhaustive]
pub enum EventKind {
    /// A target's process was started, for the first time or again.
    TargetStarted(TargetEvent),
    /// A target's health path answered 200, for the first time or after it had not.
    TargetHealthy(TargetEvent),
    /// A running target's health path stopped answering 200.
    TargetUnhealthy(TargetEvent),
    /// A target's process ended by itself.
    TargetCrashed(TargetEvent),
    /// A target will be started again after a delay.
    TargetRestarting(TargetEvent),
    /// A target did not start, or crashed too often to be tried again.
    TargetFailed(TargetEvent),
    /// A target was stopped and removed.
    TargetStopped(TargetEvent),
    /// An agent opened a page.
    #[non_exhaustive]
    PageOpened {
        /// The agent's name.
        agent: String,
        /// The page's address.
        url: String,
        /// The page's title, which is the page's own text.
        title: String,
    },
    /// An agent's browser session ended.
    #[non_exhaustive]
    SessionClosed {
        /// The agent's name.
        agent: String,
        /// Why.
        reason: SessionEnd,
    },
    /// An image was saved as evidence.
    #[non_exhaustive]
    ArtifactSaved {
        /// The agent's name.
        agent: String,
        /// The artifact's id.
        artifact_id: String,
        /// What the agent says that it shows.
        alt: String,
    },
    /// The operator removed an artifact.
    #[non_exhaustive]
    ArtifactRemoved {
        /// The id that it had.
        artifact_id: String,
    },
    /// The operator posted text.
    #[non_exhaustive]
    Posted {
        /// The text.
        text: String,
    },
    /// An agent asks the operator's interface to show something. It is never stored or replayed.
    #[non_exhaustive]
    UiCommand {
        /// The agent's name.
        agent: String,
        /// What it asks for.
        #[serde(flatten)]
        verb: UiVerb,
    },
    /// The room's settings changed.
    #[non_exhaustive]
    RoomChanged,
    /// The room was removed.
    #[non_exhaustive]
    RoomRemoved,
    /// This listener fell behind, and events were dropped for it alone.
    #[non_exhaustive]
    Lagged {
        /// How many.
        missed: u64,
    },
    /// An agent's call has ended. Only a listener [that asks](super::Events::include_calls) gets these.
    Call(CallEvent),
    /// A flow was saved.
    #[non_exhaustive]
    FlowSaved {
        /// The agent's name.
        agent: String,
        /// The flow's name.
        name: String,
    },
    /// The operator removed a flow with its runs.
    #[non_exhaustive]
    FlowRemoved {
        /// The name that it had.
        name: String,
    },
    /// A flow began to run.
    #[non_exhaustive]
    RunStarted {
        /// The agent that asked for it.
        agent: String,
        /// The flow's name.
        name: String,
        /// The id that the run has if it is recorded.
        run_id: String,
    },
    /// A run ended, and the processes that it started have gone.
    #[non_exhaustive]
    RunEnded {
        /// The agent that asked for it.
        agent: String,
        /// The flow's name.
        name: String,
        /// The id that it started with.
        run_id: String,
        /// Whether it was recorded as passing.
        passed: bool,
        /// Its verdict in words, or why it was not recorded.
        detail: String,
    },
}

/// Why a browser session ended.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum SessionEnd {
    /// Its agent or the operator closed it.
    Closed,
    /// It went unused for too long.
    Idle,
    /// The browser died, or its page froze.
    Crashed,
    /// The room lost Full Access.
    Revoked,
}

/// What every event about a preview target says.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct TargetEvent {
    /// The target's name.
    pub name: String,
    /// Its address.
    pub url: String,
    /// The circumstances in words, such as an exit status or the delay before a restart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub detail: Option<String>,
}
