use std::fmt;
use std::sync::Arc;

use super::{Needs, Spec};
use crate::blocking;
use crate::budget::Page;
use crate::cancel::Cancel;
use crate::environment::Environment;
use crate::error::{Code, Error, Result};
use crate::policy::{FullAccess, Scope};
use crate::room::{RoomState, Settings};

/// What a [`Tool`](super::Tool) is given once the room has allowed it: who asks, and the permissions
/// that its [`Needs`] declare, with which it can use the engines.
#[derive(Debug, Clone)]
pub struct Call {
    pub(crate) room: Arc<RoomState>,
    pub(crate) caller: Caller,
    pub(crate) spec: Spec,
    /// As they were when the door checked them.
    pub(crate) settings: Arc<Settings>,
    pub(crate) cancel: Cancel,
    pub(crate) allowance: usize,
}

/// Who is calling, as far as one [`Agent`](crate::Agent) handle says.
#[derive(Clone)]
pub(crate) struct Caller {
    pub name: Arc<str>,
    pub environment: Environment,
    /// For its targets. `None` stands for this process's.
    pub umask: Option<u32>,
    pub nice: Option<i32>,
    pub progress: Option<Arc<OnProgress>>,
    pub budgeted: bool,
}

type OnProgress = dyn Fn(&str) + Send + Sync;

impl Call {
    /// The name of the agent that asks.
    pub fn agent(&self) -> &str {
        &self.caller.name
    }

    /// The id of its room.
    pub fn room_id(&self) -> &str {
        &self.room.id
    }

    /// The tokens that the reply's text may have: 6,000, or what is left of the budget. A longer one is cut.
    pub fn allowance(&self) -> usize {
        self.allowance
    }

    /// Is cancelled at the deadline, and when the caller has gone. Pass it to synchronous work.
    pub fn cancel(&self) -> &Cancel {
        &self.cancel
    }

    /// What the room may read, for a tool that needs [`Needs::Folder`] or [`Needs::Repository`].
    pub fn scope(&self) -> Result<Scope> {
        self.declared(&[Needs::Folder, Needs::Repository])?;
        self.room.scope().map(|scope| Scope::clone(&scope))
    }

    /// The room's permit, for a tool that needs [`Needs::FullAccess`]. What is started with it ends
    /// when the room goes back to Safe. The room's `commands` setting is for the tool to check.
    pub fn full_access(&self) -> Result<FullAccess> {
        self.declared(&[Needs::FullAccess])?;
        self.room.permit(self.spec.obeys_seal)
    }

    /// The room's settings, as they were when the call was allowed.
    pub fn settings(&self) -> &Settings {
        &self.settings
    }

    fn declared(&self, any_of: &[Needs]) -> Result<()> {
        if any_of.contains(&self.spec.needs) {
            return Ok(());
        }
        Err(Error::new(Code::Internal, format!("{} asked for more than it declares", self.spec.name))
            .with_hint(format!("give its `Spec` `Needs::{:?}`", any_of[0])))
    }

    /// An empty page as large as this reply may be.
    pub(crate) fn page(&self) -> Page {
        Page::new(self.room.services.counter.clone(), self.allowance)
    }

    /// Tells the caller what a call that may take over a second is doing, in a few lowercase words.
    pub fn progress(&self, doing: &str) {
        if let Some(report) = &self.caller.progress {
            report(doing);
        }
    }

    /// Runs synchronous work on a blocking thread. Long work should check [`cancel`](Self::cancel).
    pub async fn blocking<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        blocking::run(move || work(&self)).await
    }
}

impl fmt::Debug for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Caller").field("name", &self.name).finish_non_exhaustive()
    }
}
