//! The history tools as whole processes, beside `git` on the same repository.

use std::path::Path;
use std::process::Command;
use std::time::Duration;

use arc_tests::cli::Cli;
use arc_tests::history::{documents, git_log, git_search, logged, searched};
use serde_json::{Value, json};

use crate::{Bound, Figure, Row, Setup, median, race, run_quietly, timed};

/// In a handful of commits, so that both programs must go through the whole history.
const RARE_WORD: &str = "Kleene";
/// The corpus has only `.md` files, and each further pattern would slow Git down.
const PATHSPEC: [&str; 3] = [":(glob)**/*.md", ":(glob,exclude)**/.*", ":(glob,exclude)**/.*/**"];
const SAMPLED_FILES: usize = 12;

pub fn run(setup: &Setup) -> Vec<Row> {
    let cli = Cli::of(setup.arc(), &setup.corpus("rfcs"));
    let mut rows = vec![folder_log(&cli)];
    rows.extend(file_logs(&cli));
    rows.push(search(&cli));
    assert_eq!(cli.daemon_pid(), None);
    cli.text(&["daemon", "start"]);
    rows.extend(paging(&cli));
    rows.push(search_agreement(&cli));
    rows
}

fn git(folder: &Path, words: &[&str]) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).env("GIT_CONFIG_GLOBAL", "/dev/null").env("GIT_CONFIG_NOSYSTEM", "1").args(words);
    git
}

fn compare(cli: &Cli, rounds: usize, ours: &[&str], theirs: &[&str]) -> [Duration; 2] {
    let run = |mut command: Command| drop(run_quietly(&mut command));
    race(rounds, [&mut || run(cli.command(ours)), &mut || run(git(&cli.folder, theirs))])
}

fn timing(what: impl Into<String>, peer: &str, [ours, theirs]: [Duration; 2], at_most: f64) -> Row {
    Row::new(what, Figure::Time(ours), peer, Figure::Time(theirs), Bound::AtMost(at_most))
}

fn folder_log(cli: &Cli) -> Row {
    let theirs = [&["log", "-20", "--name-status", "--"], &PATHSPEC[..]].concat();
    timing("Folder log, the first 20 commits", "`git log`", compare(cli, 50, &["log"], &theirs), 1.0)
}

fn file_logs(cli: &Cli) -> [Row; 2] {
    let files = run_quietly(&mut git(&cli.folder, &[&["ls-files"], &PATHSPEC[..]].concat()));
    let files: Vec<_> = files.lines().collect();
    let sample = files.iter().step_by(files.len().div_ceil(SAMPLED_FILES)).chain(&["README.md"]);
    let time = |file: &&str| {
        compare(cli, 5, &["log", file], &["log", "-20", "--name-status", "--follow", "--", file])
    };
    let mut times: Vec<_> = sample.map(time).collect();
    times.sort_by(|a, b| a[0].div_duration_f64(a[1]).total_cmp(&b[0].div_duration_f64(b[1])));
    [("median", times.len() / 2), ("worst", times.len() - 1)].map(|(which, index)| {
        let what = format!("One file's log, the {which} ratio of {} files", times.len());
        timing(what, "`git log --follow`", times[index], 1.0)
    })
}

fn search(cli: &Cli) -> Row {
    let found = cli.data(&["history", RARE_WORD]);
    assert!(
        found["commits"] != json!([]) && found["next_cursor"].is_null(),
        "{RARE_WORD} is not rare: {found}"
    );
    let theirs = [&["log", "-G", RARE_WORD, "--"], &PATHSPEC[..]].concat();
    let times = compare(cli, 5, &["history", RARE_WORD], &theirs);
    timing("`search_history` for a rare word, the whole history", "`git log -G`", times, 0.5)
}

/// The commits of each page, and how long it took.
fn pages(cli: &Cli, tool: &str, mut arguments: Value) -> (Vec<Value>, Vec<Duration>) {
    let (mut commits, mut times) = (Vec::new(), Vec::new());
    loop {
        let (mut page, time) = timed(|| cli.data(&["call", tool, &arguments.to_string()]));
        commits.append(page["commits"].as_array_mut().unwrap());
        times.push(time);
        arguments["cursor"] = page["next_cursor"].take();
        if arguments["cursor"].is_null() {
            return (commits, times);
        }
    }
}

fn paging(cli: &Cli) -> [Row; 3] {
    let (commits, times) = pages(cli, "git_log", json!({}));
    // The pages of one pass, since the daemon would answer a repeated first page from the walk that it remembers.
    let [first, last] =
        [&times[..times.len() / 10], &times[times.len() * 9 / 10..]].map(|tenth| median(tenth.to_vec()));
    let what = format!("Paging with the daemon, the last tenth of {} pages", times.len());

    let (ours, theirs) = (logged(&commits), git_log(&cli.folder, &[], &documents("")));
    let hashes = |lines: &[String]| {
        lines.iter().map(|line| line.split('|').take(5).collect()).collect::<Vec<String>>()
    };
    let same_commits = format!("Of {} commits, the same in the same place", theirs.len());
    [
        timing(what, "the first tenth", [last, first], 1.0),
        agreement(same_commits, &hashes(&ours), &hashes(&theirs), Bound::AtLeast(1.0)),
        agreement("With the same files and renames too", &ours, &theirs, Bound::None),
    ]
}

fn search_agreement(cli: &Cli) -> Row {
    const COMMON_WORD: &str = "lifetime elision";
    let (commits, _) = pages(cli, "search_history", json!({"text": COMMON_WORD}));
    let theirs = git_search(&cli.folder, COMMON_WORD, &[], &documents(""));
    let what = format!("Of {} changed lines with a text, the same in the same place", theirs.len());
    agreement(what, &searched(&commits), &theirs, Bound::None)
}

fn agreement(what: impl Into<String>, ours: &[String], theirs: &[String], bound: Bound) -> Row {
    let differences: Vec<_> = ours.iter().zip(theirs).filter(|(ours, theirs)| ours != theirs).collect();
    for (ours, theirs) in differences.iter().take(5) {
        eprintln!("arc: {ours:.400}\ngit: {theirs:.400}");
    }
    let same = ours.len().min(theirs.len()) - differences.len();
    let percent = 100.0 * same as f64 / ours.len().max(theirs.len()) as f64;
    Row::new(what, Figure::Percent(percent), "git", Figure::Percent(100.0), bound)
}
