//! Guesses what a command that failed in a seal was lacking.
//!
//! The command chooses what it prints, so a path outside the work folder is named whether or not it exists.

use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use super::builder::Files;
use super::handle::Seal;
use super::shares::tidy;
use super::toolchains::CREDENTIALS;
use super::view::is_system;
use crate::error::Remedy;
use crate::text::inline;

const MAX_GUESSES: usize = 3;
/// In lower case, like the next.
const NO_FILE: [&str; 14] = [
    "no such file",
    "enoent",
    "cannot find",
    "can't find",
    "could not find",
    "not found",
    "can't open",
    "cannot open",
    "unable to open",
    "does not exist",
    "no module named",
    "could not resolve",
    "failed to resolve",
    "failed to load",
];
const NO_CONNECTION: [&str; 8] = [
    "refused",
    "could not connect",
    "couldn't connect",
    "failed to connect",
    "can't connect",
    "cannot connect",
    "unable to connect",
    "can't reach",
];
const NO_INTERNET: [&str; 6] = [
    "eai_again",
    "enetunreach",
    "network is unreachable",
    "failure in name resolution",
    "could not resolve host",
    "couldn't resolve host",
];
const BEFORE_A_PORT: [&str; 4] = ["127.0.0.1", "localhost", "::1", "port"];
/// A command can print any path, and must not have Arc ask the operator for these on its behalf.
const NEVER_SUGGESTED: [&str; 10] = [
    ".ssh",
    ".gnupg",
    ".aws",
    ".azure",
    ".kube",
    ".docker",
    ".password-store",
    ".config",
    ".mozilla",
    "keyrings",
];

/// What a sealed server that did not start probably lacks.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Missing {
    /// A file or folder, which [`share`](super::SealBuilder::share) grants.
    Path(PathBuf),
    /// A port on loopback, which [`reach`](super::SealBuilder::reach) grants. `None` if nothing says which.
    Port(Option<u16>),
    /// Another machine, which nothing grants.
    Internet,
}

impl fmt::Display for Missing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Path(path) => f.write_str(&inline(&path.to_string_lossy(), 200)),
            Self::Port(Some(port)) => write!(f, "port {port}"),
            Self::Port(None) => f.write_str("a port that it connects to"),
            Self::Internet => f.write_str("the internet"),
        }
    }
}

impl Missing {
    /// The operator's command that grants it, if any does.
    pub(crate) fn command(&self) -> Option<String> {
        let flag = match self {
            Self::Path(_) => {
                let path = self.to_string();
                let is_plain = path.chars().all(|c| c.is_ascii_alphanumeric() || "/._-+@".contains(c));
                let word = if is_plain { path } else { format!("'{}'", path.replace('\'', r"'\''")) };
                format!("--share {word}")
            }
            Self::Port(Some(port)) => format!("--reach {port}"),
            Self::Port(None) => "--reach PORT".into(),
            Self::Internet => return None,
        };
        Some(format!("arc room set {flag}"))
    }

    pub(crate) fn remedy(&self) -> Remedy {
        let goal = if matches!(self, Self::Path(_)) { "share it" } else { "let the room reach it" };
        match self.command() {
            Some(command) => Remedy::operator(goal, command),
            None => Remedy::advice(
                "no setting grants that, so what it downloads must be installed outside the room first",
            ),
        }
    }
}

/// A start that failed.
pub(crate) struct Failure<'a> {
    pub argv: &'a [OsString],
    pub cwd: &'a Path,
    pub port: u16,
    /// The values of the variables that were set for it.
    pub values: Vec<String>,
    /// The caller's own `PATH`.
    pub search_path: OsString,
    /// `None` if the program could not be run.
    pub output: Option<&'a [String]>,
}

impl Seal {
    /// Likeliest first. It blocks.
    pub(crate) fn missing(&self, failure: &Failure<'_>) -> Vec<Missing> {
        if lines_with(failure.output.unwrap_or_default(), &NO_INTERNET).next().is_some() {
            return vec![Missing::Internet];
        }
        let paths = missing_paths(&self.files(), &self.withheld(), failure).into_iter().map(Missing::Path);
        let mut guesses = Vec::new();
        for guess in self.missing_ports(failure).into_iter().map(Missing::Port).chain(paths) {
            if guesses.len() < MAX_GUESSES && !guesses.contains(&guess) {
                guesses.push(guess);
            }
        }
        guesses
    }

    fn missing_ports(&self, failure: &Failure<'_>) -> Vec<Option<u16>> {
        let output = failure.output.unwrap_or_default();
        let refusals: Vec<_> = lines_with(output, &NO_CONNECTION).cloned().collect();
        if refusals.is_empty() {
            return Vec::new();
        }
        let argv = failure.argv.iter().map(|word| word.to_string_lossy().into_owned());
        let given: Vec<_> = argv.chain(failure.values.iter().cloned()).collect();
        let ports_of = |texts: &[String]| texts.iter().flat_map(|text| ports_in(text)).collect::<Vec<_>>();
        let others = [&refusals[..], output, &given].into_iter().map(ports_of).map(|mut ports| {
            ports.retain(|port| *port != failure.port);
            ports
        });
        let Some(named) = others.into_iter().find(|ports| !ports.is_empty()) else { return vec![None] };
        let ports = self.ports();
        let can_be_granted = |port: &u16| {
            !self.reaches(*port) && !ports.reserved.contains(*port) && !ports.published.contains(*port)
        };
        named.into_iter().filter(can_be_granted).map(Some).collect()
    }
}

fn lines_with<'a>(lines: &'a [String], signs: &[&str]) -> impl Iterator<Item = &'a String> {
    lines.iter().rev().filter(|line| {
        let line = line.to_lowercase();
        // A server's log of requests has paths that are no files.
        signs.iter().any(|sign| line.contains(sign)) && !line.contains("404")
    })
}

/// The numbers that stand right after a loopback address or the word "port".
fn ports_in(text: &str) -> Vec<u16> {
    let text = text.to_lowercase();
    let after = BEFORE_A_PORT
        .iter()
        .flat_map(|sign| text.match_indices(sign).map(|(at, _)| &text[at + sign.len()..]));
    let number = |rest: &str| {
        let digits = rest.trim_start_matches([':', '=', ',', ' ', '"', '\'', ']', '`']);
        digits.split(|c: char| !c.is_ascii_digit()).next().filter(|_| digits.len() < rest.len())?.parse().ok()
    };
    after.filter_map(number).filter(|port| *port != 0).collect()
}

fn missing_paths(files: &Files, withheld: &[PathBuf], failure: &Failure<'_>) -> Vec<PathBuf> {
    let (folder, shares) = (files.scope.folder(), files.shares());
    let is_outside = |path: &Path| {
        !path.starts_with(folder)
            && !is_system(path)
            && !shares.iter().any(|share| path.starts_with(&share.path) || path.starts_with(&share.real))
    };
    let program = failure.argv[0].to_string_lossy();
    let words: Vec<&str> = match failure.output {
        Some(output) => lines_with(output, &NO_FILE).flat_map(|line| words(line)).collect(),
        None if failure.cwd.starts_with(folder) => vec![&program],
        // The work folder has been renamed, which no share would fix.
        None => return Vec::new(),
    };

    let mut found = Vec::new();
    found.extend(withheld.iter().filter(|path| failure.cwd.starts_with(path)).cloned());
    for word in &words {
        let path = tidy(&failure.cwd.join(word));
        let as_module = failure.cwd.join(word.replace('.', "/"));
        let is_meant =
            |own: &&PathBuf| path.starts_with(own) || [&path, &as_module].contains(&&own.with_extension(""));
        found.extend(withheld.iter().filter(is_meant).cloned());
        if path.starts_with(folder) {
            // A link may lead out, as a virtual environment's Python does.
            // Only the first step out is resolved, so that nothing tells what exists beyond it.
            let steps = path.ancestors().take_while(|step| step.starts_with(folder));
            let way_out = steps.flat_map(Path::canonicalize).filter(|real| !real.starts_with(folder)).last();
            let is_open = |real: &PathBuf| files.forbids(&path).is_none() && is_outside(real);
            found.extend(way_out.filter(is_open).map(installation));
        } else if is_outside(&path) {
            found.push(installation(path));
        }
        if !word.contains('/') {
            let mut programs = std::env::split_paths(&failure.search_path).map(|folder| folder.join(word));
            let places = programs.find(|program| program.is_absolute() && program.is_file());
            let places = places.into_iter().flat_map(|program| [program.canonicalize().ok(), Some(program)]);
            found.extend(places.flatten().filter(|place| is_outside(place)).map(installation));
        }
    }
    if found.is_empty() && !words.is_empty() {
        // Node.js also looks for packages in the folders above.
        let packages = failure.cwd.ancestors().flat_map(|above| above.join("node_modules").canonicalize());
        found.extend(packages.filter(|packages| is_outside(packages)).take(1));
    }
    if found.is_empty()
        && lines_with(failure.output.unwrap_or_default(), &["environ", "env var", ".env"]).next().is_some()
    {
        found.extend(
            withheld.iter().filter(|path| path.ends_with(".env") || path.ends_with(".env.local")).cloned(),
        );
    }
    // A link in the work folder is shared by where it leads.
    let led_to =
        |path: PathBuf| path.canonicalize().ok().filter(|_| withheld.contains(&path)).unwrap_or(path);
    let may_be_suggested = |path: &PathBuf| {
        files.forbids(path).is_none() && !is_credential(path.strip_prefix(folder).unwrap_or(path))
    };
    found.into_iter().map(led_to).filter(may_be_suggested).collect()
}

fn is_credential(path: &Path) -> bool {
    path.starts_with("/etc")
        || path.iter().any(|name| NEVER_SUGGESTED.iter().chain(&CREDENTIALS).any(|secret| name == *secret))
}

/// What may be a path or a program's name in a line of output. A quoted text counts whole, since a path may have spaces.
fn words(line: &str) -> impl Iterator<Item = &str> {
    let quoted = line.split(['\'', '"']).skip(1).step_by(2).filter(|text| text.contains(' '));
    let bare = line.split(|c: char| c.is_whitespace() || "'\"`()[]<>,;‘’".contains(c));
    let words =
        quoted.chain(bare).map(|word| word.trim_start_matches("file://").trim_end_matches([':', '.']));
    words.filter(|word| word.len() > 1).take(100)
}

/// A program in a `bin` needs the libraries beside that, unless the folder above is one of the user's own.
fn installation(path: PathBuf) -> PathBuf {
    let above = path.parent().filter(|parent| parent.ends_with("bin")).and_then(Path::parent);
    let is_own = |above: &Path| {
        above.components().count() < 3
            || above.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."))
            || std::env::home_dir().is_some_and(|home| home == above)
    };
    above.filter(|above| !is_own(above)).map(Path::to_owned).unwrap_or(path)
}
