//! The life of one browser. It has a thread and a runtime of its own, since it outlives the call,
//! and may outlive the runtime, that started it.

use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::oneshot;

use super::driver::Driver;
use super::install::Programs;
use super::options::Options;
use super::startup::StartError;
use crate::browser::devtools::{Connection, Pump};
use crate::browser::error::{CloseReason, Error, Result};
use crate::browser::location::Location;
use crate::policy::FullAccess;

const START_TIMEOUT: Duration = Duration::from_secs(45);
/// How often a driver may pick a port. Among 1,000 listeners about one pick in 15 is taken.
const PORT_PICKS: usize = 8;

/// Whoever keeps track of a browser. Both methods run on the browser's thread.
pub(crate) trait Owner: Send + Sized + 'static {
    /// Returns when the browser has gone unused for too long.
    fn idle(&self) -> impl Future<Output = ()> {
        std::future::pending()
    }

    /// Called when the processes and files have gone, with no reason if the browser never came up.
    fn closed(self, _reason: Option<CloseReason>) {}
}

impl Owner for () {}

/// Watches or ends a browser while its page is in use elsewhere.
#[derive(Debug, Clone)]
pub(crate) struct BrowserHandle(Arc<Connection>);

impl BrowserHandle {
    pub(crate) fn location(&self) -> Location {
        self.0.state().location()
    }

    pub(crate) fn close_reason(&self) -> Option<CloseReason> {
        self.0.close_reason()
    }

    /// Tells the browser to end, and returns at once.
    pub(crate) fn close(&self) {
        self.0.close(CloseReason::Closed);
    }

    /// Waits until its processes and files have gone.
    pub(crate) async fn gone(&self) {
        self.0.gone.cancelled().await;
    }
}

/// Says whether the browser came up and, if so, whether its driver is private.
#[derive(Debug)]
pub(crate) struct Started(oneshot::Receiver<Result<bool>>);

impl Started {
    pub(crate) async fn wait(self) -> Result<bool> {
        self.0.await.unwrap_or(Err(Error::Closed(CloseReason::Crashed)))
    }
}

type StartReport = Option<oneshot::Sender<Result<bool>>>;

pub(super) struct Launch {
    pub connection: Arc<Connection>,
    pub options: Options,
    pub permit: FullAccess,
}

impl Launch {
    pub(super) fn spawn(self, owner: impl Owner) -> Result<(BrowserHandle, Started)> {
        let (handle, hold) = (BrowserHandle(Arc::clone(&self.connection)), self.permit.hold()?);
        let (report, started) = oneshot::channel();
        let thread = std::thread::Builder::new().name("arc-browser".into());
        let run = move || {
            self.run(owner, Some(report));
            drop(hold);
        };
        thread.spawn(run).map_err(Error::Launch)?;
        Ok((handle, Started(started)))
    }

    fn run(self, owner: impl Owner, mut report: StartReport) {
        let failure = match tokio::runtime::Builder::new_current_thread().enable_all().build() {
            Ok(runtime) => {
                let life = AssertUnwindSafe(|| runtime.block_on(self.supervise(&owner, &mut report)));
                std::panic::catch_unwind(life).unwrap_or(Error::Closed(CloseReason::Crashed))
            }
            Err(error) => Error::Launch(error),
        };
        let reason = self.connection.close(CloseReason::Crashed);
        owner.closed(report.is_none().then_some(reason));
        report.map(|report| report.send(Err(failure)));
        self.connection.gone.cancel();
    }

    /// Returns, with the reason, when the browser has ended and its processes have gone.
    async fn supervise(&self, owner: &impl Owner, report: &mut StartReport) -> Error {
        let programs = match Programs::find(&self.options).await {
            Ok(programs) => programs,
            Err(error) => return error,
        };
        let mut preload = true;
        for _ in 0..PORT_PICKS {
            match self.run_driver(&programs, preload, owner, report).await {
                StartError::PortTaken => {}
                StartError::Unguarded => {
                    tracing::warn!("chromedriver did not load its guard, so other users can reach it");
                    preload = false;
                }
                StartError::Fatal(error) => return error,
            }
        }
        Error::ExitedAtStart {
            source: "chromedriver found no free port on loopback".into(),
            output: String::new(),
        }
    }

    /// The life of one driver.
    async fn run_driver(
        &self,
        programs: &Programs,
        preload: bool,
        owner: &impl Owner,
        report: &mut StartReport,
    ) -> StartError {
        let (mut driver, output) = match Driver::start(programs, &self.options, &self.permit, preload).await {
            Ok(started) => started,
            Err(error) => return error.into(),
        };
        let serve = async {
            let start = async {
                match driver.connect(output, &programs.chrome, &self.options).await {
                    Ok(client) => Pump::start(client, &self.connection).await.map_err(|error| {
                        Error::ExitedAtStart { source: error.into(), output: String::new() }.into()
                    }),
                    // A faulty installation is the likelier cause, and has a better remedy.
                    Err(StartError::Fatal(error)) => {
                        Err(programs.clone().check(&self.options).await.err().unwrap_or(error).into())
                    }
                    Err(retry) => Err(retry),
                }
            };
            let slow = |_| {
                Error::NotInstalled(format!("the browser did not start in {} s", START_TIMEOUT.as_secs()))
            };
            let pump = tokio::time::timeout(START_TIMEOUT, start).await.map_err(slow)??;
            report.take().map(|report| report.send(Ok(driver.is_private())));
            tokio::select! {
                () = pump.run() => Ok(CloseReason::Crashed),
                () = owner.idle() => Ok(CloseReason::Idle),
            }
        };
        let outcome = tokio::select! {
            biased;
            () = self.permit.revoked() => Ok(CloseReason::Revoked),
            reason = self.connection.closing() => Ok(reason),
            outcome = serve => outcome,
        };
        let ended =
            outcome.map_or_else(|error| error, |reason| Error::Closed(self.connection.close(reason)).into());
        driver.stop().await;
        ended
    }
}
