//! Runs one command in a seal.
//!
//! The launcher stays outside the new pid namespace, where it stands for the command to the keeper, and ends
//! as the command does. Its child is that namespace's init, with whose end the kernel ends all the rest.

use std::ffi::c_int;
use std::fs::File;
use std::io::{self, BufReader, PipeReader, PipeWriter, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use super::channel::Channel;
use super::protocol::{DONE, Plan};
use super::{during, privileges, root, sys};

/// How long processes have after TERM once the host has gone, should their keeper have gone too.
const GRACE: Duration = Duration::from_secs(3);
const EINVAL: i32 = 22;

static HAS_STARTED: AtomicBool = AtomicBool::new(false);
/// Many servers take a second TERM as an order to abort.
static WAS_ASKED: AtomicBool = AtomicBool::new(false);

pub(super) fn run(host: &Channel) -> io::Result<()> {
    for kind in [sys::NEW_USERS, sys::NEW_NETWORK] {
        sys::enter(host.receive_descriptor()?, kind).map_err(during("entering the seal's network"))?;
    }
    sys::unshare(sys::NEW_MOUNTS | sys::NEW_PIDS | sys::NEW_IPC | sys::NEW_HOST_NAME | sys::NEW_CGROUP)
        .map_err(during("making namespaces"))?;
    privileges::forbid_tracing()?;
    sys::on_signal(sys::SIGTERM, Some(pass_on_term));
    let (ending, report) = io::pipe()?;
    if sys::fork()?.is_none() {
        return init(host, report);
    }
    drop(report);
    end_like_the_command(ending)
}

/// Both processes get the keeper's TERM. The command has a session of its own, and gets it from init.
extern "C" fn pass_on_term(_: c_int) {
    if std::process::id() != 1 {
        return;
    }
    if !HAS_STARTED.load(Ordering::Relaxed) {
        sys::exit_at_once(1);
    }
    if !WAS_ASKED.swap(true, Ordering::Relaxed) {
        sys::kill(-1, sys::SIGTERM);
        sys::kill(-1, sys::SIGCONT);
    }
}

fn end_like_the_command(mut ending: PipeReader) -> ! {
    let mut report = [0; 5];
    let reported = ending.read_exact(&mut report).is_ok();
    let [left_others, status @ ..] = report;
    // An init that outlives this process shows the keeper that the command has detached.
    let of_init = if left_others == 1 { 0 } else { sys::reap(true).map_or(0, |(_, status)| status) };
    let status = ExitStatus::from_raw(if reported { i32::from_ne_bytes(status) } else { of_init });
    if let Some(signal) = status.signal() {
        sys::on_signal(signal, None);
        sys::kill(std::process::id().cast_signed(), signal);
    }
    sys::exit_at_once(status.code().unwrap_or(1))
}

fn init(host: &Channel, mut report: PipeWriter) -> io::Result<()> {
    // The host fills the store with its copy of the work folder, and only then knows what else to mount.
    host.send(DONE, Some(root::make_store()?.as_fd()))?;
    let plan = Plan::read(&mut BufReader::new(host.stream()))?;
    root::build(&plan)?;
    privileges::give_up().map_err(during("giving up privileges"))?;
    let Some((program, arguments)) = plan.argv.split_first() else { return host.send(DONE, None) };

    let mut command = Command::new(program);
    command.args(arguments).current_dir(&plan.cwd).env_clear().envs(plan.environment.iter().cloned());
    let head = match sys::in_new_session(&mut command).spawn() {
        Ok(child) => child.id().cast_signed(),
        Err(error) => {
            // The host looks for the reason among the files that the command would have had.
            host.send(error.raw_os_error().unwrap_or(EINVAL) as u8, Some(File::open("/")?.as_fd()))?;
            return host.stream().read(&mut [0]).map(drop);
        }
    };
    HAS_STARTED.store(true, Ordering::Relaxed);
    let mut watched = host.stream().try_clone()?;
    std::thread::Builder::new().spawn(move || {
        _ = watched.read_exact(&mut [0]);
        pass_on_term(sys::SIGTERM);
        std::thread::sleep(GRACE);
        sys::exit_at_once(1)
    })?;
    host.send(DONE, None)?;

    while let Some((pid, status)) = sys::reap(true) {
        if pid == head {
            let left_others = std::iter::from_fn(|| sys::reap(false)).any(|(pid, _)| pid == 0);
            _ = report.write_all(&[&[u8::from(left_others)][..], &status.to_ne_bytes()].concat());
        }
    }
    Ok(())
}
