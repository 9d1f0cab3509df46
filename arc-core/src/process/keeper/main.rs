//! The keeper: a small program that runs one command and outlives all that the command starts.
//!
//! Its stdin is a socket to the host, and its stdout the pipe for the command's output. The build
//! script compiles it with nothing but `std`. It has one thread, so a child that it has not reaped
//! keeps its pid, and a signal can never reach a stranger who was given the same number.
//!
//! With an argument the program is a seal's launcher instead.

mod family;
#[cfg(target_os = "linux")]
#[path = "../../seal/launcher/mod.rs"]
mod launcher;
#[cfg(not(test))]
#[path = "../protocol.rs"]
mod protocol;
mod sys;

use std::io::{self, Write};
use std::os::fd::AsFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::{CommandExt, parent_id};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

#[cfg(test)]
use super::protocol;
use family::Family;
use protocol::{Order, Report};
use sys::Signals;

/// A host that has forked leaves the socket open when it dies, so its pid is watched as well.
const HOST_CHECK: Duration = Duration::from_millis(250);
/// Adopting an orphan raises no signal, so a stop looks for new ones this often.
const ORPHAN_CHECK: Duration = Duration::from_millis(10);
/// What KILL has not ended by now is stuck in the kernel or is another user's: look less often.
const STUCK: Duration = Duration::from_secs(2);

fn main() -> io::Result<()> {
    let host_pid = parent_id();
    sys::leave_the_host_behind(protocol::NAME);
    #[cfg(target_os = "linux")]
    if let Some(role) = std::env::args().nth(1) {
        return launcher::main(&role);
    }
    let signals = Signals::catch()?;
    let mut host = UnixStream::from(io::stdin().as_fd().try_clone_to_owned()?);
    let order = Order::read(&mut host)?;
    // A host that cannot be told has died, which the watch below notices.
    let report = |report: Report| drop((&host).write_all(&report.encode()));

    match start(&order) {
        // The child is kept to the end, since it holds the command's stdin open.
        Ok(child) => {
            let mut family = Family::new(&child);
            report(Report::Started(family.head()));
            while family.reap().is_none() && parent_id() == host_pid {
                if signals.wait(Some(host.as_fd()), HOST_CHECK) {
                    break;
                }
            }
            let early = family.reap();
            if let Some(status) = early {
                report(if family.is_gone() { Report::Exited(status) } else { Report::Detached(status) });
            }
            end(&mut family, &signals, order.grace);
            if let (None, Some(status)) = (early, family.reap()) {
                report(Report::Exited(status));
            }
        }
        Err(error) => report(Report::Refused(error.raw_os_error().unwrap_or(sys::EINVAL))),
    }
    order.scratch.map_or(Ok(()), std::fs::remove_dir_all)
}

fn start(order: &Order) -> io::Result<Child> {
    let (program, arguments) = order.argv.split_first().ok_or(io::ErrorKind::InvalidInput)?;
    order.umask.into_iter().for_each(sys::set_umask);
    order.nice.into_iter().for_each(sys::set_nice);
    let mut command = Command::new(program);
    command.args(arguments).current_dir(&order.cwd).env_clear().envs(order.environment.iter().cloned());
    if !order.inherits_stderr {
        command.stderr(io::stdout());
    }
    // In a group of its own, a script's `kill 0` does not reach the keeper.
    command.stdin(Stdio::piped()).process_group(0);
    sys::die_with_keeper(&mut command);
    command.spawn()
}

/// Returns when no process of the family is left.
fn end(family: &mut Family, signals: &Signals, grace: Duration) {
    let began = Instant::now();
    while !family.is_gone() {
        let waited = began.elapsed();
        if waited < grace {
            family.ask_to_end();
        } else {
            family.kill();
        }
        signals.wait(None, if waited < grace + STUCK { ORPHAN_CHECK } else { HOST_CHECK });
    }
}
