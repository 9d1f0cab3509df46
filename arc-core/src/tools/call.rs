use std::fmt;
use std::sync::Arc;

use crate::budget::Page;
use crate::cancel::Cancel;
use crate::environment::Environment;
use crate::error::{Error, Result};
use crate::room::{RoomState, Settings};

/// What the door hands to a tool that it has let through.
#[derive(Debug, Clone)]
pub struct Call {
    pub(crate) room: Arc<RoomState>,
    pub(crate) caller: Caller,
    /// As they were when the door checked them.
    pub(crate) settings: Arc<Settings>,
    pub(crate) cancel: Cancel,
    /// The tokens that the reply's text may have.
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
    /// An empty page as large as this reply may be.
    pub(crate) fn page(&self) -> Page {
        Page::new(self.room.services.counter.clone(), self.allowance)
    }

    /// Tells the caller what a call that may take over a second is doing, in a few lowercase words.
    pub(crate) fn progress(&self, doing: &str) {
        if let Some(report) = &self.caller.progress {
            report(doing);
        }
    }

    /// Runs synchronous work on a blocking thread. Long work checks `call.cancel`.
    pub(crate) async fn blocking<T: Send + 'static>(
        self,
        work: impl FnOnce(&Self) -> Result<T> + Send + 'static,
    ) -> Result<T> {
        tokio::task::spawn_blocking(move || work(&self)).await.map_err(Error::internal)?
    }
}

impl fmt::Debug for Caller {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Caller").field("name", &self.name).finish_non_exhaustive()
    }
}
