//! One command's place in a seal: its files, and its port on the machine's loopback.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::builder::Files;
use super::handle::Seal;
use super::launch::{Launcher, NotRun};
use super::mirror::{Follower, Mirror};
use super::network::Network;
use super::protocol::{Plan, RUN_COMMAND};
use super::relay::Relay;
use super::view::{View, credentials};
use super::{shares, toolchains};
use crate::error::{Code, Error, Remedy};
use crate::platform::namespaces;
use crate::policy::{Hold, ReservedPort};
use crate::process;

/// A command as its caller gives it.
pub(crate) struct Order {
    pub argv: Vec<OsString>,
    pub cwd: PathBuf,
    /// The caller's variables, of which the command gets few.
    pub inherited: Vec<(OsString, OsString)>,
    /// Set for the command, and without effect on the seal.
    pub variables: Vec<(OsString, OsString)>,
}

#[derive(Debug)]
pub(crate) enum StartError {
    PortInUse,
    NotSealed(Error),
    NotRun(NotRun),
}

impl From<Error> for StartError {
    fn from(error: Error) -> Self {
        Self::NotSealed(error)
    }
}

impl From<io::Error> for StartError {
    fn from(cause: io::Error) -> Self {
        let error = Error::new(Code::StartFailed, format!("the seal could not be made: {cause}"));
        Self::NotSealed(if cause.kind() == io::ErrorKind::StorageFull {
            error.with_remedy(Remedy::operator("leave out large files", "arc room set --deny PATTERN"))
        } else {
            error.with_remedy(Remedy::operator("check the machine", "arc doctor"))
        })
    }
}

/// All of its methods block, and so does dropping it. The fields drop in this order.
#[derive(Debug)]
pub(crate) struct Sandbox {
    _published: (Relay, ReservedPort),
    follower: Option<Follower>,
    launcher: Launcher,
    network: Arc<Network>,
    seal: Seal,
    files: Arc<Files>,
    _hold: Hold,
}

impl Sandbox {
    /// Takes the port, and returns the launcher for a keeper to run.
    pub(crate) fn new(seal: &Seal, port: u16) -> Result<(Self, process::Command), StartError> {
        let ((files, _hold), network) = (seal.hold_files()?, seal.network()?);
        let reservation = seal.ports().published.reserve(port);
        let is_taken_inside = network.listeners().iter().any(|(address, _)| address.port() == port);
        let relay = match network.publish(port) {
            Ok(_) if is_taken_inside => return Err(StartError::PortInUse),
            Err(error) if error.kind() == io::ErrorKind::AddrInUse => return Err(StartError::PortInUse),
            relay => relay?,
        };
        let (launcher, channel) = Launcher::pair()?;
        let (_published, seal) = ((relay, reservation), seal.clone());
        let sandbox = Self { _published, follower: None, launcher, network, seal, files, _hold };
        Ok((sandbox, process::Command::helper(RUN_COMMAND, channel)))
    }

    /// Has the launcher, which now runs, start the command. `warn` gets a line for each edit that does not arrive.
    pub(crate) fn run(
        &mut self,
        order: Order,
        warn: impl Fn(String) + Send + 'static,
    ) -> Result<(), StartError> {
        let (files, folder) = (&self.files, self.files.scope.folder());
        self.network.admit(&self.launcher)?;
        let store = self.launcher.done()?.ok_or_else(|| io::Error::from(io::ErrorKind::InvalidData))?;
        let shares = files.shares();
        let mirror = Mirror::new(files, &shares, store.into())?;
        self.seal.note_withheld(folder, mirror.withheld());

        let Order { argv, cwd, mut inherited, variables } = order;
        inherited.retain(|(name, _)| toolchains::is_needed(name));
        let home = home_of(&inherited);
        let mut view = View::of_system([files.real_hidden(), credentials(&shares)].concat())?;
        if !home.starts_with(folder) {
            view.add_scratch(&home);
        }
        view.add_shares(&shares, folder)?;
        view.add_work_folder(files, &shares, &mirror.layers())?;
        inherited.push(("HOME".into(), home.into()));

        let (mounts, environment) = (view.into_mounts(), [inherited, variables].concat());
        let plan = Plan { mounts, has_own_pid_max: namespaces::has_own_pid_max(), argv, cwd, environment };
        self.launcher.run(&plan)?.map_err(StartError::NotRun)?;
        self.follower = Some(mirror.follow(warn)?);
        Ok(())
    }

    pub(crate) fn network(&self) -> &Arc<Network> {
        &self.network
    }
}

/// Where the command gets an empty home folder: at the caller's, so that shared toolchains lie in it.
fn home_of(inherited: &[(OsString, OsString)]) -> PathBuf {
    let given =
        inherited.iter().rfind(|(name, _)| name == "HOME").map(|(_, home)| shares::tidy(Path::new(home)));
    given
        .filter(|home| home.is_absolute() && home.parent().is_some() && home.is_dir())
        .unwrap_or("/tmp".into())
}
