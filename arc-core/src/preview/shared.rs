//! What a server's handle and its task both hold.

use std::sync::Arc;

use parking_lot::Mutex;
use tokio::sync::{oneshot, watch};
use tokio_util::sync::CancellationToken;

use super::command::Command;
use super::error::{Error, ErrorKind};
use super::logs::Logs;
use super::ports;
use super::probe::Endpoint;
use super::status::{ServerState, ServerStatus};
use crate::policy::FullAccess;
use crate::seal::{Failure, Seal};

/// How many log lines go with an error.
const ERROR_LINES: usize = 40;

/// Answered once the restart has begun, or has been refused.
pub(super) type RestartRequest = oneshot::Sender<Result<(), Error>>;

#[derive(Debug)]
pub(super) struct Shared {
    pub command: Arc<Command>,
    pub logs: Logs,
    pub access: FullAccess,
    pub stop: CancellationToken,
    /// Written before a change is reported, so that whoever hears of it finds it here.
    pub status: Mutex<ServerStatus>,
    /// Written after a change is reported, so that whoever waits for it finds the report made.
    pub published: watch::Sender<Published>,
}

#[derive(Debug, Clone)]
pub(super) struct Published {
    pub status: ServerStatus,
    /// Why it has failed, or did not stop cleanly.
    pub error: Option<Error>,
}

impl Shared {
    pub(super) fn new(command: Command, logs: Logs, access: FullAccess) -> Self {
        let status = ServerStatus {
            state: ServerState::Starting,
            url: Endpoint { address: ports::loopback(command.port)[0], tls: false }.url(),
            pid: None,
            healthy: false,
            restarts: 0,
            detail: None,
            warnings: Vec::new(),
        };
        let published = watch::Sender::new(Published { status: status.clone(), error: None });
        let (command, status) = (Arc::new(command), Mutex::new(status));
        Self { command, logs, access, stop: CancellationToken::new(), status, published }
    }

    pub(super) fn is_stopping(&self) -> bool {
        self.stop.is_cancelled() || self.access.is_revoked()
    }

    pub(super) async fn stopping(&self) {
        self.stop.run_until_cancelled(self.access.revoked()).await;
    }

    pub(super) fn with_output(&self, error: Error) -> Error {
        error.with_output(|| self.logs.tail(ERROR_LINES).lines)
    }

    /// The error with the output and, in a seal, with what the server probably lacks.
    pub(super) async fn diagnosed(&self, error: Error) -> Error {
        use ErrorKind::{NoFolder, NoInterpreter, NoProgram};
        let (error, command) = (self.with_output(error), Arc::clone(&self.command));
        let was_not_found = matches!(error.kind(), NoFolder(_) | NoProgram(_) | NoInterpreter(_));
        let Some(seal) = command.seal.clone().filter(|_| was_not_found || error.output().is_some()) else {
            return error;
        };
        let output = error.output().map(<[_]>::to_vec);
        let guess = move || {
            let search_path = command.inherited.iter().rfind(|(name, _)| name == "PATH");
            seal.missing(&Failure {
                argv: &command.argv,
                cwd: &command.cwd,
                port: command.port,
                values: command.env.iter().map(|(_, value)| value.to_string_lossy().into_owned()).collect(),
                search_path: search_path.map(|(_, value)| value.clone()).unwrap_or_default(),
                output: output.as_deref(),
            })
        };
        error.lacking(tokio::task::spawn_blocking(guess).await.unwrap_or_default())
    }

    /// Resolves when the seal's files change, counted from this call, unless the server has failed by then.
    pub(super) fn resealed(&self) -> impl Future<Output = ()> + Send {
        let changed = self.command.seal.as_ref().map(Seal::changed);
        async move {
            if let Some(changed) = changed {
                changed.await;
                if self.status.lock().state != ServerState::Failed {
                    return;
                }
            }
            // Only a request revives a failed server, and its task then asks anew.
            std::future::pending().await
        }
    }
}
