//! What agents do. A job panics on a wrong answer, and gives up at its first refusal.

mod browsing;
mod evidence;
mod flows;
mod reading;
mod serving;

use arc_core::Code::{self, *};
use arc_core::Result;
pub(super) use flows::endless_flow;

use super::agent::Agent;

#[derive(Debug, Clone, Copy)]
pub(super) enum Job {
    Flow,
    FailingFlow,
    Actions,
    Inspections,
    Refs,
    Server,
    Edits,
    Documents,
    Links,
    History,
    Evidence,
}

impl Job {
    pub(super) const ALL: [Self; 11] = [
        Self::Flow,
        Self::FailingFlow,
        Self::Actions,
        Self::Inspections,
        Self::Refs,
        Self::Server,
        Self::Edits,
        Self::Documents,
        Self::Links,
        Self::History,
        Self::Evidence,
    ];

    pub(super) async fn run(self, agent: &Agent) -> Result<()> {
        match self {
            Self::Flow => flows::passing(agent).await,
            Self::FailingFlow => flows::failing(agent).await,
            Self::Actions => browsing::actions(agent).await,
            Self::Inspections => browsing::inspections(agent).await,
            Self::Refs => browsing::refs(agent).await,
            Self::Server => serving::lifecycle(agent).await,
            Self::Edits => serving::edits(agent).await,
            Self::Documents => reading::documents(agent).await,
            Self::Links => reading::links(agent).await,
            Self::History => reading::history(agent).await,
            Self::Evidence => evidence::artifacts(agent).await,
        }
    }

    /// What the faults may rightly cause. Everything else must always work.
    pub(super) fn excuses(self) -> &'static [Code] {
        match self {
            Self::Documents | Self::Links | Self::History | Self::Evidence => &[],
            Self::Server | Self::Edits => &[FullAccessRequired, StartFailed, NotFound],
            _ => &[
                FullAccessRequired,
                StartFailed,
                NotFound,
                SessionLimit,
                NavigationFailed,
                BrowserCrashed,
                NoSession,
                Timeout,
                // A run whose sealed targets a change of `deny` has restarted.
                Cancelled,
            ],
        }
    }
}
