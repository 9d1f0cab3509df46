//! Git's answers and Arc's, each brought to the same lines of text.

use std::collections::HashMap;
use std::path::Path;

use serde_json::Value;

use crate::Folder;

/// The pathspec of the documents under `folder`, which is empty or ends in a slash.
pub fn documents(folder: &str) -> Vec<String> {
    let shown = ["md", "markdown", "mdx"].map(|ending| format!(":(glob,icase){folder}**/*.{ending}"));
    shown.into_iter().chain(["**/.*", "**/.*/**"].map(|hidden| format!(":(glob,exclude){hidden}"))).collect()
}

fn log(repository: &Path, options: &[&str], pathspec: &[String]) -> String {
    let repository = repository.to_str().unwrap();
    let pathspec: Vec<_> = pathspec.iter().map(String::as_str).collect();
    Folder::empty().git(&[&["-C", repository, "log"], options, &["--"], &pathspec].concat())
}

/// A line for each commit that `git log` gives: its hash, author, date, subject and first 20 files.
pub fn git_log(repository: &Path, options: &[&str], pathspec: &[String]) -> Vec<String> {
    let format = ["--format=%x00%H|%an|%ae|%aI|%s", "--name-status", "-M", "--diff-merges=first-parent"];
    let commit = |record: &str| {
        let mut lines = record.lines().filter(|line| !line.is_empty());
        let heading = lines.next().unwrap().replace("+00:00|", "Z|");
        let file = |line: &str| format!("|{} {}", &line[..1], line.split_once('\t').unwrap().1);
        heading + &lines.take(20).map(file).collect::<String>()
    };
    // Asked for the files of merges, Git stops simplifying, so the commits come from a run of their own.
    let described = log(repository, &[&format, options].concat(), pathspec);
    let described: HashMap<_, _> =
        described.split('\0').filter_map(|record| Some((record.split_once('|')?.0, record))).collect();
    let hashes = log(repository, &[&["--format=%H"], options].concat(), pathspec);
    hashes.lines().map(|hash| commit(described[hash])).collect()
}

/// The same lines for the commits that the `git_log` tool gave.
pub fn logged(commits: &[Value]) -> Vec<String> {
    let file = |file: &Value| {
        let source = file["old_path"].as_str().map(|old| format!("{old}\t")).unwrap_or_default();
        format!("|{} {source}{}", field(file, "status")[..1].to_uppercase(), field(file, "path"))
    };
    let commit = |commit: &Value| {
        let heading =
            ["hash", "author", "email", "date", "subject"].map(|name| field(commit, name)).join("|");
        heading + &commit["files"].as_array().unwrap().iter().map(file).collect::<String>()
    };
    commits.iter().map(commit).collect()
}

/// A line for each changed line holding `text` in the patches of `git log -G`.
pub fn git_search(repository: &Path, text: &str, options: &[&str], pathspec: &[String]) -> Vec<String> {
    let literal: String =
        text.chars().map(|c| if c.is_ascii_punctuation() { format!("[{c}]") } else { c.into() }).collect();
    let search = ["--format=%x00%H", "-p", "-U1", "-M", "-G", &literal];
    let (mut found, mut hash, mut paths, mut numbers) = (Vec::new(), "", ["", ""], None::<[usize; 2]>);
    let patches = log(repository, &[&search, options].concat(), pathspec);
    for line in patches.lines() {
        let side = ["-", "+"].iter().position(|sign| line.starts_with(sign));
        match (line.as_bytes().first(), side, &mut numbers) {
            (Some(0), ..) => hash = &line[1..],
            (Some(b'd'), ..) => numbers = None,
            (Some(b'@'), ..) => {
                let start = |word| line.split(' ').nth(word)?[1..].split(',').next()?.parse().ok();
                numbers = Some([1, 2].map(|word| start(word).unwrap()));
            }
            (Some(b' '), _, Some(numbers)) => *numbers = numbers.map(|number| number + 1),
            (_, Some(side), None) => paths[side] = line["--- a/".len()..].trim_end_matches('\t'),
            (_, Some(side), Some(numbers)) => {
                let (sign, content) = line.split_at(1);
                if content.contains(text) {
                    found.push(format!("{hash} {}:{} {sign}{content}", paths[side], numbers[side]));
                }
                numbers[side] += 1;
            }
            _ => {}
        }
    }
    found
}

/// The same lines for the commits that the `search_history` tool gave.
pub fn searched(commits: &[Value]) -> Vec<String> {
    let lines = commits.iter().flat_map(|commit| {
        commit["lines"].as_array().unwrap().iter().map(|line| {
            let [path, sign, text] = ["path", "sign", "text"].map(|name| field(line, name));
            format!("{} {path}:{} {sign}{text}", field(commit, "hash"), line["line"])
        })
    });
    lines.collect()
}

/// For each line of a file, the commit that `git blame` names.
pub fn git_blame(repository: &Path, path: &str) -> Vec<String> {
    let lines =
        Folder::empty().git(&["-C", repository.to_str().unwrap(), "blame", "-ls", "--root", "--", path]);
    lines.lines().map(|line| line.split(' ').next().unwrap().to_owned()).collect()
}

/// The same for the ranges that the `git_blame` tool gave.
pub fn blamed(ranges: &[Value]) -> Vec<String> {
    let lines = ranges.iter().flat_map(|range| {
        let [start, end] = ["start_line", "end_line"].map(|name| range[name].as_u64().unwrap());
        (start..=end).map(|_| range["commit"]["hash"].as_str().unwrap_or_default().to_owned())
    });
    lines.collect()
}

fn field<'a>(item: &'a Value, name: &str) -> &'a str {
    item[name].as_str().unwrap()
}
