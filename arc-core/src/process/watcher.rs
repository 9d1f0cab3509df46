//! The host's thread for one keeper. It needs no runtime, so the keeper is reaped and the hold
//! released even after the runtime that started them has gone.

use std::io::{self, Write};
use std::net::Shutdown;
use std::process::Child;
use std::sync::Arc;

use tempfile::{TempDir, TempPath};
use tokio::sync::watch;

use super::exit::Exit;
use super::protocol::{Order, Report};
use crate::platform::processes::{self, Channel};
use crate::policy::Hold;

const STACK_BYTES: usize = 256 << 10;

/// What the keeper has reported. The channel closes when everything has gone.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Progress {
    /// The pid of `argv`, or the `errno` that kept it from running.
    pub start: Option<Result<u32, i32>>,
    pub exit: Option<Exit>,
}

/// Dropping it stops the keeper and waits for it. The fields then drop in this order.
pub(super) struct Watcher {
    pub keeper: Child,
    pub socket: Arc<Channel>,
    pub program_file: Option<TempPath>,
    /// The keeper removes it, unless it never got its order or was killed.
    pub _scratch: Option<TempDir>,
    pub _hold: Hold,
    pub progress: watch::Sender<Progress>,
}

impl Watcher {
    pub(super) fn spawn(self, order: Order) -> io::Result<()> {
        let thread = std::thread::Builder::new().name("arc-keeper".into()).stack_size(STACK_BYTES);
        thread.spawn(move || self.watch(&order)).map(drop)
    }

    fn watch(mut self, order: &Order) {
        // If this fails the keeper was stopped or has died, and the reports end at once.
        _ = (&*self.socket).write_all(&order.encode());
        while let Ok(report) = Report::read(&mut &*self.socket) {
            self.program_file = None;
            let exit = |status, detached| Some(Exit { status: processes::exit_status(status), detached });
            self.progress.send_modify(|progress| match report {
                Report::Started(pid) => progress.start = Some(Ok(pid.cast_unsigned())),
                Report::Refused(errno) => progress.start = Some(Err(errno)),
                Report::Exited(status) => progress.exit = exit(status, false),
                Report::Detached(status) => progress.exit = exit(status, true),
            });
        }
        // Someone killed the keeper just now. The command's group is all that can still be found.
        if let Progress { start: Some(Ok(pid)), exit: None } = *self.progress.borrow() {
            processes::kill_group(pid);
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        request_stop(&self.socket);
        // Fails, once the keeper has gone, in a host that reaps every child itself.
        _ = self.keeper.wait();
    }
}

/// Unlike closing the socket, this is seen even if a forked host holds a copy of it.
pub(super) fn request_stop(socket: &Channel) {
    _ = socket.shutdown(Shutdown::Write);
}
