//! Finds Chromium and chromedriver.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::options::Options;
use crate::browser::error::{Error, Result};
use crate::environment::Environment;
use crate::platform::user::may_execute;

const VERSION_TIMEOUT: Duration = Duration::from_secs(20);

struct ProgramSearch {
    what: &'static str,
    variable: &'static str,
    /// In order of preference. An absolute one is a place of its own.
    names: &'static [&'static str],
}

/// The headless shell comes first, since it starts faster and in half the memory.
const CHROME: ProgramSearch = ProgramSearch {
    what: "Chromium",
    variable: "ARC_CHROME",
    names: &[
        "chromium-headless-shell",
        "chrome-headless-shell",
        "chromium",
        "google-chrome",
        "google-chrome-stable",
        "chromium-browser",
        "/opt/google/chrome/chrome",
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        "/Applications/Chromium.app/Contents/MacOS/Chromium",
    ],
};

const CHROMEDRIVER: ProgramSearch = ProgramSearch {
    what: "chromedriver",
    variable: "ARC_CHROMEDRIVER",
    names: &["chromedriver", "chromium.chromedriver", "/usr/lib/chromium-browser/chromedriver"],
};

/// Searched after `PATH`, which is short for a program that a desktop started.
const USUAL_FOLDERS: [&str; 4] = ["/usr/bin", "/usr/local/bin", "/opt/homebrew/bin", "/snap/bin"];

/// The browser and the driver that will be used. See [`BrowserBuilder::check`](crate::browser::BrowserBuilder::check).
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BrowserInstall {
    /// The browser's program.
    pub chrome: PathBuf,
    /// Its version, such as `140.0.7339.80`.
    pub chrome_version: String,
    /// The driver's program.
    pub chromedriver: PathBuf,
    /// Its version, which has the same major number.
    pub chromedriver_version: String,
    /// Whether Chromium runs in its own sandbox. It does not as root, or with `ARC_NO_SANDBOX=1`.
    pub sandbox: bool,
}

#[derive(Debug, Clone)]
pub(super) struct Programs {
    pub chrome: PathBuf,
    pub chromedriver: PathBuf,
}

impl Programs {
    pub(super) async fn find(options: &Options) -> Result<Self> {
        let Options { chrome, chromedriver, environment, .. } = options.clone();
        let search = move || {
            Ok(Self {
                chrome: CHROME.find(chrome.as_deref(), &environment)?,
                chromedriver: CHROMEDRIVER.find(chromedriver.as_deref(), &environment)?,
            })
        };
        tokio::task::spawn_blocking(search).await.map_err(crate::Error::internal)?
    }

    pub(super) async fn check(self, options: &Options) -> Result<BrowserInstall> {
        let Self { chrome, chromedriver } = self;
        let (chrome_version, chromedriver_version) =
            tokio::try_join!(version(&chrome), version(&chromedriver))?;
        if chrome_version.split('.').next() != chromedriver_version.split('.').next() {
            return Err(Error::NotInstalled(format!(
                "{} is version {chrome_version}, but {} is version {chromedriver_version}",
                chrome.display(),
                chromedriver.display()
            )));
        }
        Ok(BrowserInstall {
            chrome,
            chrome_version,
            chromedriver,
            chromedriver_version,
            sandbox: options.sandbox(),
        })
    }
}

impl ProgramSearch {
    fn find(&self, configured: Option<&Path>, environment: &Environment) -> Result<PathBuf> {
        let path = environment.get("PATH").unwrap_or_default();
        // A relative entry would let the work folder choose the program.
        let on_path = std::env::split_paths(&path).filter(|folder| folder.is_absolute());
        let folders: Vec<_> = on_path.chain(USUAL_FOLDERS.map(PathBuf::from)).collect();
        let search =
            |name: &Path| folders.iter().map(|folder| folder.join(name)).find(|path| may_execute(path));

        let named = environment.get(self.variable).filter(|name| !name.is_empty());
        let Some(given) = configured.map(OsString::from).or(named).map(PathBuf::from) else {
            let found = self.names.iter().find_map(|name| search(name.as_ref()));
            return found.ok_or_else(|| Error::NotInstalled(format!("{} is not installed", self.what)));
        };
        let found = match given.components().count() {
            1 => search(&given),
            _ => std::path::absolute(&given).ok().filter(|path| may_execute(path)),
        };
        let source = if configured.is_some() { "the host's configuration" } else { self.variable };
        found.ok_or_else(|| {
            Error::NotInstalled(format!("{source} names {}, which is no program", given.display()))
        })
    }
}

async fn version(program: &Path) -> Result<String> {
    let mut command = tokio::process::Command::new(program);
    command.arg("--version").stdin(Stdio::null()).kill_on_drop(true);
    let output = tokio::time::timeout(VERSION_TIMEOUT, command.output()).await.ok().and_then(Result::ok);
    let printed =
        output.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let is_version = |word: &&str| word.contains('.') && word.chars().all(|c| c.is_ascii_digit() || c == '.');
    let version = printed.split_whitespace().find(is_version).map(str::to_owned);
    version.ok_or_else(|| {
        Error::NotInstalled(format!("{} does not run, or prints no version", program.display()))
    })
}
