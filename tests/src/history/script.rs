use std::collections::BTreeMap;
use std::io::Write;
use std::ops::Deref;
use std::process::Stdio;

use serde_json::Value;

use crate::{Calls, Fixture, Folder};

/// Noon on 1 March 2024 at +01:00.
const FIRST_TIME: i64 = 1_709_290_800;
const DAY: i64 = 86_400;

/// The files of one commit: the mode and the content at each path.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Files(pub BTreeMap<String, (&'static str, Vec<u8>)>);

/// A history of any shape, written by one `git fast-import`. Commits are numbered from 0, are a day
/// apart, and have the same hashes in every run. The last one is HEAD.
#[derive(Debug, Default)]
pub struct Script {
    stream: Vec<u8>,
    commits: Vec<Files>,
    /// Added to the times of the commits that follow, in days.
    pub clock_error: i64,
}

/// A room on a [`Script`]'s repository.
#[derive(Debug)]
pub struct Repo {
    pub fixture: Fixture,
    pub hashes: Vec<String>,
}

/// Twenty lines that are like no other topic's.
pub fn prose(topic: &str) -> String {
    (1..=20).map(|n| format!("Point {n} about {topic}.\n")).collect()
}

impl Files {
    pub fn put(&mut self, path: &str, content: impl Into<Vec<u8>>) -> &mut Self {
        self.with_mode(path, "100644", content)
    }

    pub fn link(&mut self, path: &str, target: &str) -> &mut Self {
        self.with_mode(path, "120000", target)
    }

    pub fn with_mode(&mut self, path: &str, mode: &'static str, content: impl Into<Vec<u8>>) -> &mut Self {
        self.0.insert(path.into(), (mode, content.into()));
        self
    }

    pub fn append(&mut self, path: &str, line: &str) -> &mut Self {
        writeln!(self.0.get_mut(path).expect(path).1, "{line}").unwrap();
        self
    }

    pub fn remove(&mut self, path: &str) -> &mut Self {
        self.0.remove(path).expect(path);
        self
    }

    pub fn rename(&mut self, from: &str, to: &str) -> &mut Self {
        let file = self.0.remove(from).expect(from);
        self.0.insert(to.into(), file);
        self
    }
}

impl Script {
    /// A commit on top of the last one.
    pub fn commit(&mut self, message: &str, edit: impl FnOnce(&mut Files) -> &mut Files) -> usize {
        self.commit_on(self.commits.len().checked_sub(1).as_slice(), message, edit)
    }

    /// A commit with these parents, whose files start as the first one's.
    pub fn commit_on(
        &mut self,
        parents: &[usize],
        message: &str,
        edit: impl FnOnce(&mut Files) -> &mut Files,
    ) -> usize {
        let before = parents.first().map(|&first| self.commits[first].clone()).unwrap_or_default();
        let mut files = before.clone();
        edit(&mut files);

        let (number, out) = (self.commits.len(), &mut self.stream);
        let time = FIRST_TIME + (number as i64 + self.clock_error) * DAY;
        writeln!(out, "reset refs/heads/main\ncommit refs/heads/main\nmark :{}", number + 1).unwrap();
        writeln!(out, "author Writer <writer@example.invalid> {time} +0100").unwrap();
        writeln!(out, "committer Test <test@example.invalid> {} +0000", time + 12 * 3600).unwrap();
        writeln!(out, "data {}\n{message}", message.len()).unwrap();
        for (index, parent) in parents.iter().enumerate() {
            writeln!(out, "{} :{}", if index == 0 { "from" } else { "merge" }, parent + 1).unwrap();
        }
        let quoted = |path: &str| format!("\"{}\"", path.replace('\n', "\\n"));
        for path in before.0.keys().filter(|path| !files.0.contains_key(*path)) {
            writeln!(out, "D {}", quoted(path)).unwrap();
        }
        for (path, (mode, content)) in files.0.iter().filter(|(path, file)| before.0.get(*path) != Some(file))
        {
            writeln!(out, "M {mode} inline {}\ndata {}", quoted(path), content.len()).unwrap();
            out.extend(content.iter().chain(b"\n"));
        }
        self.commits.push(files);
        number
    }

    pub fn files(&self, commit: usize) -> &Files {
        &self.commits[commit]
    }

    pub fn build(&self) -> Repo {
        self.build_with(&[])
    }

    /// With these options for `git init`.
    pub fn build_with(&self, options: &[&str]) -> Repo {
        let folder = Folder::empty();
        folder.git(&[&["init", "-q"], options].concat());
        let mut import = folder.git_command();
        import.args(["fast-import", "--quiet", "--force", "--export-marks=.git/marks"]).stdin(Stdio::piped());
        let mut import = import.spawn().expect("git is installed");
        import.stdin.take().unwrap().write_all(&self.stream).unwrap();
        assert!(import.wait().unwrap().success());
        folder.git(&["reset", "-q", "--hard"]);
        let marks = std::fs::read_to_string(folder.join(".git/marks")).unwrap();
        let hashes = marks.lines().map(|line| line.split_once(' ').unwrap().1.to_owned()).collect();
        Repo { fixture: Fixture::new(folder), hashes }
    }
}

impl Repo {
    /// The numbers of the commits on all the pages of `git_log` or `search_history`.
    pub async fn numbers(&self, tool: &str, arguments: Value) -> Vec<usize> {
        let number = |commit: &Value| self.hashes.iter().position(|hash| commit["hash"] == *hash).unwrap();
        self.agent.every(tool, "commits", arguments).await.iter().map(number).collect()
    }

    pub async fn deny(&self, globs: &[&str]) {
        let globs = globs.iter().map(|glob| glob.to_string()).collect();
        self.room.update(|settings| settings.deny = globs).await.unwrap();
    }
}

impl Deref for Repo {
    type Target = Fixture;

    fn deref(&self) -> &Fixture {
        &self.fixture
    }
}
