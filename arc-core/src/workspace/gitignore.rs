//! The .gitignore files in force in a folder. They apply whether or not there is a repository.

use std::path::Path;
use std::sync::Arc;

use cap_std::fs::Dir;
use ignore::Match;
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::open::Opened;
use super::paths::{ancestors, join};
use crate::policy::escape_braces;

pub(super) const IGNORE_FILE: &str = ".gitignore";
/// Marks the top of a repository, above which no rule counts.
pub(super) const REPOSITORY: &str = ".git";

/// Outermost first.
#[derive(Debug, Clone, Default)]
pub(super) struct Rules(Arc<[Level]>);

#[derive(Debug, Clone)]
struct Level {
    place: Place,
    source: Arc<str>,
    globs: Arc<Gitignore>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
enum Place {
    /// In the work folder or below it, at a relative path of this many bytes with its slash.
    Inside(usize),
    /// Above the work folder, with the way down to it.
    Above(String),
}

/// The .gitignore files between the top of a repository and a work folder inside it, outermost
/// first: each one's way down to the work folder, and its text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Outer(Vec<(String, String)>);

impl Outer {
    pub(super) fn read(folder: &Path) -> Self {
        let Some(top) = folder.ancestors().position(|above| above.join(REPOSITORY).exists()) else {
            return Self(Vec::new());
        };
        let file = |above: &Path| {
            let dir = Dir::open_ambient_dir(above, cap_std::ambient_authority()).ok()?;
            Some((folder.strip_prefix(above).ok()?.to_string_lossy().into_owned(), read(&dir)?))
        };
        let mut files: Vec<_> = folder.ancestors().skip(1).take(top).filter_map(file).collect();
        files.reverse();
        Self(files)
    }

    /// If they ignore the work folder itself, none of them applies: the operator chose it on purpose.
    pub(super) fn compile(&self) -> Rules {
        let level =
            |(way_down, source): &(String, String)| Level::new(Place::Above(way_down.clone()), source);
        let levels: Vec<_> = self.0.iter().map(level).collect();
        let hides_all = levels.iter().zip(&self.0).any(|(level, (way_down, _))| {
            let mut folders = ancestors(way_down).chain([way_down.as_str()]).filter(|path| !path.is_empty());
            folders.any(|folder| level.globs.matched(folder, true).is_ignore())
        });
        if hides_all { Rules::default() } else { Rules(levels.into()) }
    }
}

pub(super) fn read(dir: &Dir) -> Option<String> {
    Opened::at(dir, IGNORE_FILE).and_then(Opened::decode).ok().map(|decoded| decoded.text)
}

impl Rules {
    /// These rules and those of `folder`'s own file. Compiling is slow, so what the folder had
    /// `before` is used again if the text is the same.
    pub(super) fn with(&self, folder: &str, source: &str, before: Option<&Self>) -> Self {
        let place = Place::Inside(join(folder, "").len());
        let kept =
            before.and_then(|rules| rules.0.last()).filter(|l| l.place == place && *l.source == *source);
        let own = kept.cloned().unwrap_or_else(|| Level::new(place, source));
        Self(self.0.iter().cloned().chain([own]).collect())
    }

    /// Whether the path itself is ignored. The folders on the way to it are the caller's to check.
    pub(super) fn ignore(&self, path: &str, is_folder: bool) -> bool {
        let verdict = |level: &Level| {
            let found = match &level.place {
                Place::Inside(length) => level.globs.matched(path.get(*length..)?, is_folder),
                Place::Above(way_down) => level.globs.matched(join(way_down, path), is_folder),
            };
            (!matches!(found, Match::None)).then(|| found.is_ignore())
        };
        self.0.iter().rev().find_map(verdict).unwrap_or(false)
    }
}

impl Level {
    fn new(place: Place, source: &str) -> Self {
        let mut builder = GitignoreBuilder::new(".");
        for line in source.lines() {
            // Git, too, passes over a line that it cannot read.
            let _ = builder.add_line(None, &escape_braces(line));
        }
        Self {
            place,
            source: source.into(),
            globs: Arc::new(builder.build().unwrap_or_else(|_| Gitignore::empty())),
        }
    }
}
